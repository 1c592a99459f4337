package eda

import (
	"fmt"
	"regexp"

	"github.com/tidwall/gjson"
)

// listed matches the routes that give objects with a page in the web interface, and names their collection.
var listed = regexp.MustCompile(`/(activations|(?:activation-)?instances|audit-rules|event-streams)/(?:\{\w+\}/)?$`)

// Link is the web page of an object that one of EDA's routes gave, or "" if it has none.
func Link(base, route string, object gjson.Result) string {
	match := listed.FindStringSubmatch(route)
	id, parent := object.Get("id").Int(), object.Get("activation_id").Int()
	switch {
	case match == nil || id == 0:
	case match[1] == "activations":
		return activationLink(base, id)
	case match[1] == "audit-rules":
		return fmt.Sprintf("%s/decisions/rule-audits/%d/details", base, id)
	case match[1] == "event-streams":
		return fmt.Sprintf("%s/decisions/event-streams/%d", base, id)
	case parent > 0:
		return fmt.Sprintf("%s/decisions/rulebook-activations/%d/history/%d/details", base, parent, id)
	}
	return ""
}

func activationLink(base string, id int64) string {
	return fmt.Sprintf("%s/decisions/rulebook-activations/%d/details", base, id)
}
