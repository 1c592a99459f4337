package check

import (
	"fmt"
	"maps"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/hosts"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

// IsEdit reports a field of a relaunch that changes the run.
// Clients send null or an empty value for one that they do not mean.
func IsEdit(field string, value any) bool {
	text, isText := value.(string)
	return model.IsOption(field) && value != nil && (!isEmpty(value) || isText && erases(field, text))
}

// Edited lays edits over the prompts of an earlier run. Variables are replaced one by one.
func Edited(prompts, edits map[string]any, window bool) (map[string]any, error) {
	body := maps.Clone(prompts)
	for field, value := range edits {
		if IsEdit(field, value) || !model.IsOption(field) {
			body[field] = value
		}
	}
	variables := map[string]any{}
	maps.Copy(variables, model.ValueOf(prompts["extra_vars"]).Variables())
	for name, value := range model.ValueOf(edits["extra_vars"]).Variables() {
		// A mask is what a read of the job showed in place of that very value.
		if _, had := variables[name]; !had || value != scrub.Mask {
			variables[name] = value
		}
	}
	for _, name := range sortedKeys(variables) {
		if variables[name] != scrub.Encrypted {
			continue
		}
		if !window {
			return nil, fmt.Errorf("AAP does not give back the survey password %.80q, and there is no window in which to "+
				"type it again. Use the aap-mcp desktop app, or relaunch with no edits; extra_vars also takes it, "+
				"but that puts it in the chat", name)
		}
		variables[name] = tool.Ask
	}
	body["extra_vars"] = variables
	return body, nil
}

var firstRunErasures = map[string]string{
	"limit":     "The first run had a limit and this one has none, so it reaches the whole inventory.",
	"job_tags":  "The first run had job tags and this one has none, so every task runs.",
	"skip_tags": "The first run skipped some tags and this one skips none.",
}

// widerThanFirst raises the risk of a relaunch that drops what narrowed the first run.
func (c checker) widerThanFirst(run model.Options) {
	for _, field := range []string{"limit", "job_tags", "skip_tags"} {
		if !hosts.Blank(c.write.First.Option(field).Text) && hosts.Blank(run.Option(field).Text) {
			c.write.escalate(firstRunErasures[field])
		}
	}
}
