package check

import (
	"fmt"
	"maps"
	"slices"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/lookup"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
	"github.com/aap-mcp/aap-mcp/server/internal/vars"
)

// passwordsOf names the passwords that credentials prompt for. One that cannot
// be read is passed over, since AAP refuses a run that lacks a password.
func (c checker) passwordsOf(ids ...model.ID) (needed []string) {
	for _, id := range ids {
		credential, _ := lookup.ByID[model.Credential](c.reader, "credentials", id)
		needed = append(needed, credential.PasswordsNeeded()...)
	}
	return needed
}

// needPasswords has the person type those that the body lacks. They go in the
// named field, or with none at the top.
func (c checker) needPasswords(needed []string, field string) error {
	if len(needed) == 0 {
		return nil
	}
	into := c.body
	if field != "" {
		given, err := vars.Read(c.body[field])
		if err != nil {
			return fmt.Errorf("%s must be an object of passwords by name", field)
		}
		into = maps.Clone(given)
		c.body[field] = into
	}
	c.write.Request.Body = c.body // there may have been none
	needed = slices.DeleteFunc(needed, func(name string) bool { return into[name] != nil && into[name] != "" })
	if len(needed) > 0 && !c.window {
		return fmt.Errorf("the run needs the passwords %q, and there is no window in which to type them. "+
			"Start it from the aap-mcp desktop app or from AAP, or store them in the credential; "+
			"%s also takes them, but that puts them in the chat", needed, field)
	}
	for _, name := range needed {
		into[name] = tool.Ask
	}
	return nil
}
