package woodpecker

import (
	"context"
	"maps"

	"github.com/aap-mcp/aap-mcp/server/internal/diff"
	"github.com/aap-mcp/aap-mcp/server/internal/jsontree"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

// describeEdit shows the old and new values of what an edit alters. It takes shownBody's answer.
func (p *preview) describeEdit(ctx context.Context, body object) {
	c := p.call
	current := c.current
	if !current.Exists() {
		var err error
		current, err = c.fetchCurrent(ctx)
		if err != nil {
			p.Unknown = append(p.Unknown, "Could not read the current values.")
		}
	}
	// The audit log must not get a stored secret that the preview shows under a harmless name.
	for _, secret := range c.rules.ForAudit().Secrets([]byte(current.Raw)) {
		tool.Hide(ctx, secret)
	}
	for _, field := range c.merged {
		delete(body, field)
	}
	old := replacedBy(body, asObject(current.Raw))
	for field, value := range body {
		// Comparing a secret would show the stored one, if Woodpecker ever sent it.
		if value == scrub.Mask || value == tool.Ask {
			delete(old, field)
		}
	}
	before, after := sideOf(old), sideOf(body)
	if c.has("variables") { // compared as they are, and shown masked
		before.Shown = c.rules.ForAudit().View(old)
		raw := maps.Clone(body)
		raw["variables"] = c.args["variables"]
		after.Raw = raw
	}
	p.Changes = diff.Changes("", before, after)
}

// sideOf leaves out the blank fields, since to Woodpecker they are the same as absent ones.
func sideOf(fields object) diff.Side {
	maps.DeleteFunc(fields, func(_ string, value any) bool { return value == nil || value == "" })
	return diff.Side{Raw: fields, Shown: fields, Present: true}
}

// shownBody is the request's body with its secrets masked, and nothing else altered.
func (c *call) shownBody() object {
	body := asObject(string(scrub.Marshal(c.request.body)))
	if len(body) == 0 {
		return nil
	}
	// What is stored goes to the audit log with the preview, so show_names does not apply.
	rules := c.rules.ForAudit()
	stored := asObject(string(rules.JSON([]byte(c.current.Raw))))
	for _, field := range c.merged {
		body[field] = stored[field]
	}
	body, _ = jsontree.Rewrite(body, func(key string, leaf any) any {
		if rules.SecretKey(key) {
			return scrub.Mask
		}
		return leaf
	}).(object)
	for _, a := range c.op.args {
		if !a.secret || !c.has(a.name) {
			continue
		}
		body[a.name] = scrub.Mask
		if c.arg(a.name) == tool.Ask {
			body[a.name] = tool.Ask
		}
	}
	return body
}
