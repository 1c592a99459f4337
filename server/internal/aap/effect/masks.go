package effect

import (
	"errors"
	"fmt"
	"maps"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/vars"
)

// masks puts the stored values back where an edit repeats a mask from a result.
func (c checker) masks() error {
	if credentialTest.has(c.op) && len(c.sent().Get("inputs").Map()) > 0 {
		c.escalate("The test joins these inputs with the stored secrets, and so may send those to another server.")
	}
	text := encode([]any{c.request.Body, expand(c.request.Body)}) // one may be in a comment, or escaped
	hasMask := strings.Contains(text, scrub.Mask)
	if !c.op.edits() && !surveyEdit.has(c.op) {
		if hasMask {
			return fmt.Errorf("the request holds %s, which stands for a stored value only in an edit. Leave that field out, copy the object, or pass \"$ask\" to have the user type the secret", scrub.Mask)
		}
		return nil
	}
	// AAP keeps the value behind its own mask, but not from going somewhere new.
	if !hasMask && !strings.Contains(text, encrypted) {
		return nil
	}

	object, err := c.get(c.op.ownPath(c.request.Path))
	if err != nil {
		return fmt.Errorf("cannot read the stored values that the masks stand for: %w", err)
	}
	field := ""
	if c.op.sub == "variable_data" {
		field = "variables"
	}
	restored, err := scrub.Restore(field, c.request.Body, vars.Decode(object.Raw))
	if err != nil && c.window {
		return fmt.Errorf("%w. With \"$ask\" in place of the mask, the user types the value", err)
	} else if err != nil {
		return err
	}
	fields, ok := restored.(map[string]any)
	if !ok {
		return errors.New("the body of an edit must be an object")
	}
	maps.Copy(c.body, fields)
	if hasMask {
		c.known = append(c.known, scrub.Secrets(scrub.Marshal(c.body))...)
	}
	return nil
}
