package secret

import (
	"context"
	"net/url"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/operation"
	"github.com/aap-mcp/aap-mcp/server/internal/diff"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
	"github.com/aap-mcp/aap-mcp/server/internal/vars"
)

var (
	// code is a template, or shell syntax with a command after it.
	code = operation.Lazy("(?s)\\{\\{.*\\}\\}|\\{%.*%\\}|(?-s:(\\$\\(|[`;|&]).*[ \t]\\S)")
	// steering are the environment variables that decide what a job loads and runs.
	steering = operation.Lazy(`^(ANSIBLE_|LD_|PYTHON|GIT_|SSH_|BASH_|ENV$)`)
)

// Visible is a body, or fields of one, as a person may see it. It is masked
// like a result, except that a mask never hides what will be executed or the
// server that something goes to.
func (s *Set) Visible(ctx context.Context, value any) any {
	return s.unhide(ctx, "", "", value, s.rules.View(value))
}

// unhide goes through a value and its scrubbed copy together.
func (s *Set) unhide(ctx context.Context, parent, key string, raw, scrubbed any) any {
	switch raw := raw.(type) {
	case map[string]any:
		fields := make(map[string]any, len(raw))
		for name, value := range raw {
			hidden := diff.ShownField(scrubbed, name)
			if strings.HasSuffix(key, "_TASK_ENV") && steering().MatchString(name) {
				onItsOwn := diff.ShownField(s.rules.View(map[string]any{name: value}), name)
				s.keepFromRecords(ctx, onItsOwn, hidden)
				hidden = onItsOwn
			}
			fields[name] = s.unhide(ctx, key, name, value, hidden)
		}
		return fields
	case []any:
		items := make([]any, len(raw))
		scrubbedItems, _ := scrubbed.([]any)
		for i, item := range raw {
			var hidden any = scrub.Mask
			if i < len(scrubbedItems) {
				hidden = scrubbedItems[i]
			}
			items[i] = s.unhide(ctx, key, "", item, hidden)
		}
		return items
	case string:
		if vars.InField(parent) && s.passwords[key] || parent == "" && key != "" && key == s.field {
			scrubbed = scrub.Mask
		}
		masked, _ := scrubbed.(string)
		shown := unhideText(key, raw, masked)
		s.keepFromRecords(ctx, shown, masked)
		return shown
	}
	return scrubbed
}

// keepFromRecords tells the guard of the secrets in a text that the window shows
// and a result would mask.
func (s *Set) keepFromRecords(ctx context.Context, shown, scrubbed any) {
	text, _ := shown.(string)
	masked, _ := scrubbed.(string)
	switch {
	case text == masked || !strings.Contains(masked, scrub.Mask) || text == tool.Ask || text == scrub.Encrypted:
	case masked == scrub.Mask:
		tool.Hide(ctx, text)
	default:
		for _, value := range s.rules.Hidden(scrub.Clean(text)) {
			tool.Hide(ctx, value)
		}
	}
}

// KeepStoredFromRecords tells the guard of an object's secrets. In a comparison of
// its variables, a YAML alias can bring one under a harmless name.
func (s *Set) KeepStoredFromRecords(ctx context.Context, object []byte) {
	for _, value := range s.rules.ForAudit().Secrets(object) {
		tool.Hide(ctx, value)
	}
}

func unhideText(key, raw, masked string) string {
	// Where nothing was masked, the original keeps the control characters that
	// scrubbing drops, for the window to show escaped.
	noSecret := raw == "" || raw == tool.Ask || raw == scrub.Encrypted
	if noSecret || !strings.Contains(masked, scrub.Mask) || key == "module_args" {
		return raw
	}
	lines := strings.Split(raw, "\n")
	shown := strings.Split(masked, "\n")
	if len(lines) > 1 && len(lines) == len(shown) {
		for i, line := range lines {
			shown[i] = unhideText("", line, shown[i])
		}
		return strings.Join(shown, "\n")
	}
	if code().MatchString(raw) {
		return raw
	}
	address, err := url.Parse(raw)
	if masked == scrub.Mask && err == nil && address.Host != "" && strings.HasPrefix(address.Scheme, "http") {
		return address.Scheme + "://" + address.Host + "/" + scrub.Mask
	}
	return masked
}
