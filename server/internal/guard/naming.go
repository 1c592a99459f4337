package guard

import (
	"bytes"
	"fmt"

	"github.com/tidwall/gjson"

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
	case !i.Named:
		return ""
	case i.Production:
		return fmt.Sprintf(" on the production instance %q", i.Label)
	}
	return fmt.Sprintf(" on the instance %q", i.Label)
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
		data = fmt.Appendf(nil, `{"result":%s}`, data)
	}
	object := bytes.TrimSpace(fit.JSON(data, budget-len(member+",")))
	members := bytes.TrimSpace(object[len("{"):]) // with the closing brace
	if string(members) != "}" {
		member += ","
	}
	return fmt.Appendf(nil, "{%s%s", member, members)
}
