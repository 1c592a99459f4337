package effect

import (
	"net/url"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
	"github.com/aap-mcp/aap-mcp/server/internal/vars"
)

// code is a template, or shell syntax with a command after it.
var code = pattern("(?s)\\{\\{.*\\}\\}|\\{%.*%\\}|(?-s:(\\$\\(|[`;|&]).*[ \t]\\S)")

// visible is a body, or fields of one, as a person may see it. It is masked
// like a result, except that a mask never hides what will be executed or the
// server that something goes to.
func (v *view) visible(value any) any { return v.unhide("", "", value, v.rules.View(value)) }

// unhide goes through a value and its scrubbed copy together.
func (v *view) unhide(parent, key string, raw, safe any) any {
	switch raw := raw.(type) {
	case map[string]any:
		out := make(map[string]any, len(raw))
		for name, value := range raw {
			hidden := child(safe, name)
			if strings.HasSuffix(key, "_TASK_ENV") && steering().MatchString(name) {
				steers := child(v.rules.View(map[string]any{name: value}), name)
				v.keepFromRecords(steers, hidden)
				hidden = steers
			}
			out[name] = v.unhide(key, name, value, hidden)
		}
		return out
	case []any:
		out := make([]any, len(raw))
		items, _ := safe.([]any)
		for i, item := range raw {
			out[i] = scrub.Mask
			if i < len(items) {
				out[i] = items[i]
			}
			out[i] = v.unhide(key, "", item, out[i])
		}
		return out
	case string:
		if vars.InField(parent) && v.survey[key] || parent == "" && key != "" && key == v.secret {
			safe = scrub.Mask
		}
		shown := unhideText(key, raw, safe)
		v.keepFromRecords(shown, safe)
		return shown
	}
	return safe
}

// keepFromRecords tells the guard of the secrets in a text that the window shows
// and a result would mask.
func (v *view) keepFromRecords(shown, safe any) {
	text, _ := shown.(string)
	masked, _ := safe.(string)
	switch {
	case text == masked || !strings.Contains(masked, scrub.Mask) || text == tool.Ask || text == encrypted:
	case masked == scrub.Mask:
		tool.Hide(v.ctx, text)
	default:
		for _, secret := range v.rules.Hidden(scrub.Clean(text)) {
			tool.Hide(v.ctx, secret)
		}
	}
}

// keepStoredFromRecords tells the guard of an object's secrets. In a comparison of
// its variables, a YAML alias can bring one under a harmless name.
func (v *view) keepStoredFromRecords(object gjson.Result) {
	for _, secret := range v.rules.ForAudit().Secrets([]byte(object.Raw)) {
		tool.Hide(v.ctx, secret)
	}
}

// steering are the environment variables that decide what a job loads and runs.
var steering = pattern(`^(ANSIBLE_|LD_|PYTHON|GIT_|SSH_|BASH_|ENV$)`)

func unhideText(key, raw string, safe any) any {
	text, _ := safe.(string)
	// Where nothing was masked, the original keeps the control characters that
	// scrubbing drops, for the window to show escaped.
	if !strings.Contains(text, scrub.Mask) || key == "module_args" || raw == "" || raw == tool.Ask || raw == encrypted {
		return raw
	}
	if lines, shown := strings.Split(raw, "\n"), strings.Split(text, "\n"); len(lines) > 1 && len(lines) == len(shown) {
		for i, line := range lines {
			shown[i], _ = unhideText("", line, shown[i]).(string)
		}
		return strings.Join(shown, "\n")
	}
	if code().MatchString(raw) {
		return raw
	}
	if address, err := url.Parse(raw); text == scrub.Mask && err == nil && address.Host != "" && strings.HasPrefix(address.Scheme, "http") {
		return address.Scheme + "://" + address.Host + "/" + scrub.Mask
	}
	return text
}

// child is one field of a scrubbed object, which may have been masked whole.
func child(safe any, name string) any {
	fields, _ := safe.(map[string]any)
	if value, ok := fields[name]; ok {
		return value
	}
	if value, ok := fields[scrub.Clean(name)]; ok {
		return value
	}
	return scrub.Mask
}
