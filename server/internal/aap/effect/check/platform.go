package check

import (
	"maps"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/operation"
)

func (c checker) mirror() error {
	if c.op.Is(operation.Mirror) {
		c.write.escalate("The sync mirrors the remote: it removes from the repository whatever the remote " +
			"does not supply, content that was uploaded here included.")
	}
	return nil
}

var savesSignInMap = operation.AnyOf(`gateway (POST|PUT|PATCH) authenticator_maps(/#)?`)

// signInMap warns of an authenticator map that gives the whole platform away, or shuts everyone out.
func (c checker) signInMap() error {
	if !c.op.Is(savesSignInMap) {
		return nil
	}
	saved := map[string]any{}
	if c.op.Edits() {
		stored, err := c.reader.Fields(c.op.Object)
		if err != nil {
			c.write.escalate("The stored map cannot be read, so it may be one that makes users superusers.")
		}
		maps.Copy(saved, stored)
	}
	maps.Copy(saved, c.body)
	triggers, _ := saved["triggers"].(map[string]any)
	_, always := triggers["always"]
	_, never := triggers["never"]
	never = never && len(triggers) == 1
	who := "Each user whom the map's triggers match"
	if always || never {
		who = "Everyone who signs in through this authenticator"
	}
	switch kind := saved["map_type"]; {
	case kind == "allow" && never:
		c.write.escalate("Nobody can sign in through this authenticator, unless a later map allows them.")
	case kind == "is_superuser" && never:
		c.write.escalate(who + " stops being a superuser, unless a later map makes them one.")
	case kind == "is_superuser":
		c.write.escalate(who + " becomes a superuser, who can do anything on the platform.")
	case kind == "role" && saved["role"] == "Platform Auditor" && !never:
		c.write.escalate(who + " becomes an auditor, who can read everything on the platform.")
	}
	return nil
}
