package woodpecker

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/vars"
)

// serverOwned are the fields that Woodpecker, or an agent, keeps up by itself
// and that no edit changes. Some change every few seconds, and would have the
// person asked again for ever.
var serverOwned = []string{
	"id", "created", "updated", "org_id", "owner_id", "admin_env",
	"token", "last_contact", "last_work", "platform", "backend", "capacity", "version",
}

// changesByItself reports a field that moves on while nobody touches its object.
func changesByItself(field string) bool {
	prefix, _, _ := strings.Cut(field, "_")
	return slices.Contains([]string{"last", "next", "fail"}, prefix) ||
		slices.Contains([]string{"updated", "platform", "backend", "capacity", "version"}, field)
}

// readCurrent reads the object that the call edits or deletes into c.current, unless it is there.
func (c *call) readCurrent(ctx context.Context) error {
	if c.current.Exists() {
		return nil
	}
	current, err := c.fetchCurrent(ctx)
	if err == nil {
		c.current = current
	}
	return err
}

// readCurrentAs is readCurrent for a check.
func readCurrentAs[T any](ctx context.Context, c *call) (T, error) {
	err := c.readCurrent(ctx)
	return decode[T](c.current, err)
}

func (c *call) fetchCurrent(ctx context.Context) (gjson.Result, error) {
	switch c.op.kind() {
	case "organization":
		return c.org, nil
	case "agent":
		return c.agent(ctx)
	case "user":
		return c.get(ctx, userRoute)
	}
	return c.get(ctx, strings.TrimPrefix(c.request.route, "/api"))
}

// mergeCurrent prepares a PATCH that blanks what it is not sent: that of a forge, an agent or a user.
func mergeCurrent(ctx context.Context, c *call) error {
	if err := c.readCurrent(ctx); err != nil {
		return err
	}
	c.merge(c.current)
	return nil
}

// merge sends the stored fields along, those unknown to us too.
func (c *call) merge(stored gjson.Result) {
	for field, value := range stored.Map() {
		if value.Type != gjson.Null && c.request.body[field] == nil && !slices.Contains(serverOwned, field) {
			c.set(field, json.RawMessage(value.Raw))
			c.merged = append(c.merged, field)
		}
	}
}

// sentAlong are the stored secrets that an error may repeat from a merged body. One
// that an argument holds is left out, since its mask would confirm a guess. For that
// reason too, a result masks them only by their names, as a read of the object does.
func (c *call) sentAlong() []string {
	if len(c.merged) == 0 {
		return nil
	}
	given := scrub.Clean(fmt.Sprint(c.args))
	return slices.DeleteFunc(c.rules.Secrets([]byte(c.current.Raw)), func(secret string) bool {
		return strings.Contains(given, scrub.Clean(secret))
	})
}

// givenFields is a copy of the request's body, without what only repeats the stored object.
func (c *call) givenFields() object {
	fields := maps.Clone(c.request.body)
	for _, field := range c.merged {
		delete(fields, field)
	}
	return fields
}

// replacedBy picks from stored the values that an edit's fields take the place of.
func replacedBy(edit, stored object) object {
	replaced := object{}
	for field, value := range edit {
		old, found := stored[field]
		inner, isObject := value.(object)
		// A cron job's variables are replaced as a whole.
		if oldInner, wasObject := old.(object); isObject && wasObject && field != "variables" {
			old = replacedBy(inner, oldInner)
		}
		if found {
			replaced[field] = old
		}
	}
	return replaced
}

// asObject decodes JSON with its numbers as they are written. Anything but an object has no fields.
func asObject(text string) object {
	fields, _ := vars.Decode(text).(object)
	return fields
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
		if err := c.readCurrent(ctx); err != nil {
			return err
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
			restored[i] = alike[0]
			byShown[item] = alike[1:]
		}
	}
	return restored
}
