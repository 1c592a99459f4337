package check

import (
	"cmp"
	"fmt"

	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/vars"
)

// Size refuses a body that would take far more than its size to check and to
// show. It comes before anything else reads the body.
func Size(body any) error {
	b := budget{room: 1<<20 + 8*len(scrub.Marshal(body))}
	if err := b.spend("", body, 0, 0); err != nil {
		return fmt.Errorf("the request is refused, since %w", err)
	}
	return nil
}

// budget counts down the characters of a preview, which has a line for each
// value, with its indent or its dotted path.
type budget struct{ room int }

func (b *budget) spend(key string, value any, depth, pathLength int) (err error) {
	pathLength += len(key) + 2
	b.room -= pathLength
	if b.room < 0 || depth > vars.MaxDepth {
		return vars.ErrTooComplex
	}
	switch value := value.(type) {
	case map[string]any:
		for name, field := range value {
			err = cmp.Or(err, b.spend(name, field, depth+1, pathLength))
		}
	case []any:
		for _, item := range value {
			err = cmp.Or(err, b.spend("", item, depth+1, pathLength))
		}
	case string:
		b.room -= len(value)
		// Any text with a mask is opened, to put the stored value back.
		if !vars.InField(key) && !holdsMask(value) {
			return nil
		}
		variables, unreadable := vars.Read(value)
		if unreadable != nil {
			return vars.Check(value)
		}
		return b.spend("", variables, depth, pathLength)
	}
	return err
}
