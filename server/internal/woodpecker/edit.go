package woodpecker

import (
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// serverOwned are the fields that Woodpecker, or an agent, keeps up by itself
// and that no edit changes. Some change every few seconds, and would have the
// person asked again for ever.
var serverOwned = []string{
	"id", "created", "updated", "org_id", "owner_id", "admin_env",
	"token", "last_contact", "last_work", "platform", "backend", "capacity", "version",
}

// merge sends the stored fields along, those unknown to us too, for a PATCH that
// blanks what it is not sent: that of a forge, an agent or a user.
func (c *call) merge(stored gjson.Result) {
	c.current, c.merged = stored, nil
	for field, value := range stored.Map() {
		if value.Type != gjson.Null && c.request.body[field] == nil && !slices.Contains(serverOwned, field) {
			c.set(field, json.RawMessage(value.Raw))
			c.merged = append(c.merged, field)
		}
	}
	c.result.Known = append(c.result.Known, c.rules.Secrets([]byte(stored.Raw))...)
}

// restoreCleaned puts a stored text back where an edit repeats it as a result
// showed it, without its control characters or the white space around it.
func (c *call) restoreCleaned(ctx context.Context) error {
	if c.request.method != http.MethodPatch {
		return nil
	}
	for _, a := range c.op.args {
		sent := c.request.body[a.name]
		if sent == nil || !c.has(a.name) || !a.freeText() {
			continue
		}
		if !c.current.Exists() {
			var err error
			c.current, err = c.get(ctx, strings.TrimPrefix(c.request.route, "/api"))
			if err != nil {
				return err
			}
		}
		stored := c.current.Get(a.name).Array() // of one item, for a text
		items, isList := sent.([]any)
		if !isList {
			items = []any{sent}
		}
		restored := c.asStored(items, stored)
		if slices.Equal(restored, items) {
			continue
		}
		c.note("What %s repeats was kept as stored, with any white space or hidden characters.", a.name)
		if isList {
			c.set(a.name, restored)
		} else {
			c.set(a.name, restored[0])
		}
	}
	return nil
}

// asStored replaces each item with the stored text that shows as it, if any.
func (c *call) asStored(items []any, stored []gjson.Result) []any {
	byShown := map[any][]string{}
	for _, text := range stored {
		shown := strings.TrimSpace(c.rules.Text(text.Str))
		byShown[shown] = append(byShown[shown], text.Str)
	}
	restored := slices.Clone(items)
	for i, item := range items {
		if alike := byShown[item]; len(alike) > 0 {
			restored[i], byShown[item] = alike[0], alike[1:]
		}
	}
	return restored
}
