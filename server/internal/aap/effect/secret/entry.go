package secret

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/operation"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
	"github.com/aap-mcp/aap-mcp/server/internal/jsontree"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
	"github.com/aap-mcp/aap-mcp/server/internal/vars"
)

// entry is where in a body the person's secrets go.
//
// Each $ask gets a numbered marker, also inside JSON or YAML text. Parsing that
// text shows which variable a marker is, and the secret later replaces the
// marker as a quoted string, so the rest of the text stays as it was written.
type entry struct {
	rules    *scrub.Rules
	asStored func(body any) any // may be nil

	body    any               // with markers
	names   map[string]string // marker -> SecretField.Name; empty while it has no place
	fields  []approval.SecretField
	inClear []string // the names of variables, which only our mask protects
}

var (
	askInText    = operation.Lazy(`"\$ask"|'\$ask'|\$ask\b`)
	markerInText = operation.Lazy(`"\$ask-\d+"`)
)

const maxAsked = 20

// mark copies a body, with a marker for each $ask.
func (e *entry) mark(body any) (err error) {
	e.names = map[string]string{}
	nextMarker := func() string {
		marker := tool.Ask + "-" + strconv.Itoa(len(e.names))
		e.names[marker] = ""
		return marker
	}
	e.body = jsontree.Rewrite(body, func(key string, leaf any) any {
		text, _ := leaf.(string)
		switch {
		case text != "" && vars.InField(key):
			return askInText().ReplaceAllStringFunc(text, func(string) string { return `"` + nextMarker() + `"` })
		case text == tool.Ask:
			return nextMarker()
		case askWord().MatchString(text):
			err = errPartAsk
		}
		return leaf
	})
	if len(e.names) > maxAsked {
		return fmt.Errorf("one call can ask for at most %d secrets", maxAsked)
	}
	return err
}

// place names each marker by its dotted path.
func (e *entry) place() error {
	for steps, leaf := range jsontree.Leaves(model.OpenVariables(e.body)) {
		dotted := Dotted(steps)
		text, _ := leaf.(string)
		earlier, isMarker := e.names[text]
		switch {
		case askWord().MatchString(dotted), !isMarker && askWord().MatchString(text):
			return errPartAsk
		case !isMarker:
		case earlier != "", slices.Contains(e.fields, approval.SecretField{Name: dotted}):
			return errors.New("each $ask needs a place of its own, with no YAML alias to it")
		default:
			e.names[text] = dotted
			e.fields = append(e.fields, approval.SecretField{Name: dotted})
		}
	}
	return nil
}

// Dotted is the name of a place in a body, as a person sees it.
func Dotted(steps jsontree.Path) string {
	dotted := ""
	for _, step := range steps {
		dotted = strings.TrimPrefix(dotted+"."+step, ".")
	}
	return dotted
}

// standIns take the place of the secrets. Nothing but their place marks them as such.
func (e *entry) standIns() map[string]string {
	values := map[string]string{}
	for i, field := range e.fields {
		values[field.Name] = fmt.Sprintf("typed-%d-here", i)
	}
	return values
}

// laterRead is what reads would show of the values, in variables as text and as objects.
func (e *entry) laterRead(values map[string]string) []byte {
	body := e.bodyWith(values)
	if e.asStored != nil {
		body = e.asStored(body)
	}
	shown := model.OpenVariables(e.rules.View([]any{body, model.OpenVariables(body)}))
	// How a masked value is quoted, or that it is a block of lines, shows nothing of it.
	return scrub.Marshal(jsontree.RewriteStrings(shown, strings.TrimSpace))
}

// bodyWith puts values, by SecretField.Name, in place of the markers.
func (e *entry) bodyWith(values map[string]string) any {
	return jsontree.Rewrite(e.body, func(key string, leaf any) any {
		text, _ := leaf.(string)
		if name := e.names[text]; name != "" {
			return values[name]
		}
		if text == "" || !vars.InField(key) {
			return leaf
		}
		return markerInText().ReplaceAllStringFunc(text, func(quoted string) string {
			if name := e.names[strings.Trim(quoted, `"`)]; name != "" {
				return quote(values[name])
			}
			return tool.Ask // it stood in a comment
		})
	})
}

// check refuses a missing value, and one that later reads would show.
func (e *entry) check(typed tool.Secrets) error {
	for _, field := range e.fields {
		if typed[field.Name] == "" {
			return fmt.Errorf("no value was typed for %.200q", field.Name)
		}
	}
	// Some values, such as a path, are not masked under every name.
	for _, name := range e.inClear {
		values := e.standIns()
		hidden := e.laterRead(values)
		values[name] = typed[name]
		if !bytes.Equal(hidden, e.laterRead(values)) {
			return fmt.Errorf("the value typed for %.200q would not be masked on later reads; "+
				"keep it in a credential", name)
		}
	}
	return nil
}

// unprintable are characters that JSON allows in a string and YAML does not.
var unprintable = operation.Lazy(`[\x{7f}-\x{9f}\x{feff}\x{fffe}\x{ffff}]`)

// quote writes a string that JSON and YAML read alike.
func quote(s string) string {
	escape := func(character string) string { return fmt.Sprintf(`\u%04x`, []rune(character)[0]) }
	return unprintable().ReplaceAllStringFunc(string(scrub.Marshal(s)), escape)
}
