package verify

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
)

var (
	withPort = regexp.MustCompile(`^([^:]+):\d+$`)
	// untilTime is in a schedule's rule. AAP rewrites one with no zone in UTC.
	untilTime = regexp.MustCompile(`(?i)UNTIL=\w+`)
)

// tidied copies an object's fields, with what AAP rewrites in one form and without what it replaces.
// Both sides of a comparison go through it.
func tidied(fields map[string]any) map[string]any {
	fields = maps.Clone(fields)
	for field, value := range fields {
		switch field {
		case "rrule":
			fields[field] = onText(value, func(rule string) string {
				return strings.Join(strings.Fields(untilTime.ReplaceAllString(rule, "UNTIL")), " ")
			})
		case "content_type", "permissions":
			fields[field] = onText(value, withoutService)
		case "capacity_adjustment": // a decimal, which comes back as text such as "0.50"
			fields[field] = json.Number(model.ValueOf(value).Text())
		case "spec":
			fields[field] = onItems(value, model.TidyChoices)
		case "hosts":
			fields[field] = onItems(value, tidiedHost)
		}
	}
	if !isEmpty(fields["scm_type"]) {
		delete(fields, "local_path") // AAP names the folder of a checkout
	}
	return fields
}

// withoutService cuts what AAP puts in front of a role's type and permissions, as in "awx.view_inventory".
func withoutService(name string) string { return name[strings.LastIndex(name, ".")+1:] }

// tidiedHost is for a host that is named with its port, which AAP moves to the variables.
func tidiedHost(host map[string]any) {
	if name, hasPort := nameWithoutPort(host); hasPort {
		host["name"] = name
		delete(host, "variables")
	}
}

func nameWithoutPort(fields map[string]any) (name string, hasPort bool) {
	parts := withPort.FindStringSubmatch(strings.TrimSpace(model.ValueOf(fields["name"]).Text()))
	if parts == nil {
		return "", false
	}
	return parts[1], true
}

// onText rewrites a text, or the texts of a list.
func onText(value any, rewrite func(string) string) any {
	switch value := value.(type) {
	case string:
		return rewrite(value)
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = onText(item, rewrite)
		}
		return items
	}
	return value
}

// onItems copies a list, and has edit change each of its objects.
func onItems(value any, edit func(map[string]any)) any {
	items, isList := value.([]any)
	if !isList {
		return value
	}
	items = slices.Clone(items)
	for i, item := range items {
		if fields, isObject := item.(map[string]any); isObject {
			fields = maps.Clone(fields)
			edit(fields)
			items[i] = fields
		}
	}
	return items
}
