package guard

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/aap-mcp/aap-mcp/server/internal/fit"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

// inReply is the name that a result or an error carries. It is empty where there is only one instance.
func (i Instance) inReply() string {
	if !i.Named {
		return ""
	}
	return i.Label
}

// inQuestion is what follows the tool's name in a question that passes through the client.
func (i Instance) inQuestion() string {
	switch {
	case i.Named && i.Production:
		return fmt.Sprintf(" on the production instance %q", i.Label)
	case i.Named:
		return fmt.Sprintf(" on the instance %q", i.Label)
	case i.Production:
		return " on the production instance"
	}
	return ""
}

// hintMembers are the members of a result that may advise another call, in a text or a list of texts.
var hintMembers = []string{"error", "next", "more", "more_failures", "note", "notes"}

// advisesCall tells such advice from a service's own data of the same name, such as a host's fact.
var advisesCall = regexp.MustCompile(`\bCall (again|[a-z]+_[a-z_]+)|\b(start_line|call_tool)\b`)

// withInstanceInHints makes a result's hints lead back to its instance. A read
// that names none goes to the default one, where the same id is another object.
func withInstanceInHints(object []byte, name string) []byte {
	// The paths are fixed words and lead to values that exist, so setting them cannot fail.
	remind := func(path string, hint gjson.Result) {
		if advisesCall.MatchString(hint.Str) {
			reminded := fmt.Sprintf("%s. Pass %s=%s.", strings.TrimSuffix(hint.Str, "."), tool.InstanceArg, name)
			object, _ = sjson.SetRawBytes(object, path, []byte(scrub.Quote(reminded)))
		}
	}
	for _, member := range hintMembers {
		hint := gjson.GetBytes(object, member)
		if !hint.IsArray() {
			remind(member, hint)
			continue
		}
		for i, item := range hint.Array() {
			remind(fmt.Sprintf("%s.%d", member, i), item)
		}
	}
	if gjson.GetBytes(object, "next_page").IsObject() {
		object, _ = sjson.SetBytes(object, "next_page."+tool.InstanceArg, name)
	}
	return object
}

// fitNamedText cuts text to the budget, with a first line that names the instance unless name is empty.
func fitNamedText(text, name string, budget int) string {
	if name == "" {
		return fit.Text(text, budget)
	}
	heading := tool.InstanceArg + ": " + name + "\n"
	return heading + fit.Text(text, budget-len(heading))
}

// fitNamedJSON cuts data to the budget, with a first member that names the instance unless name
// is empty. What cannot take that member, such as a list or a document, goes under "result".
func fitNamedJSON(data []byte, isDocument bool, name string, budget int) []byte {
	if name == "" {
		return fit.JSON(data, budget)
	}
	member := scrub.Quote(tool.InstanceArg) + ":" + scrub.Quote(name)
	parsed := gjson.ParseBytes(data)
	if !parsed.Exists() {
		return []byte("{" + member + "}")
	}
	if isDocument || !parsed.IsObject() || parsed.Get(tool.InstanceArg).Exists() {
		data = fmt.Appendf(nil, `{%q:%s}`, tool.WrappedResult, data)
	} else {
		data = withInstanceInHints(data, name)
	}
	object := bytes.TrimSpace(fit.JSON(data, budget-len(member+",")))
	members := bytes.TrimSpace(object[len("{"):]) // with the closing brace
	if string(members) != "}" {
		member += ","
	}
	return fmt.Appendf(nil, "{%s%s", member, members)
}
