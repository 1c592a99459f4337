package guard

import (
	"encoding/json"
	"fmt"
	"maps"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/internal/fit"
	"github.com/aap-mcp/aap-mcp/server/internal/jsontree"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
	"github.com/aap-mcp/aap-mcp/server/internal/vars"
)

// learnSecrets notes the secrets among the arguments, so that no reply echoes one.
func (r *run) learnSecrets() {
	for _, name := range r.call.Hidden {
		if r.call.Args[name] != nil {
			r.secrets.add(fmt.Sprint(r.call.Args[name]))
		}
	}
	args := scrub.Marshal(jsontree.RewriteStrings(r.call.Args, visible))
	r.secrets.add(r.rules.Secrets(args)...)
	if strict := r.rules.ForAudit(); strict != r.rules {
		r.unrecordable.add(strict.Secrets(args)...)
	}
}

// recordArguments masks the arguments by all that is known so far.
func (r *run) recordArguments() {
	args := maps.Clone(r.call.Args)
	if !r.planned {
		maskUnplanned(args, r.call.Schema)
	}
	for _, name := range r.call.Hidden {
		if args[name] != nil && args[name] != tool.Ask {
			args[name] = scrub.Mask
		}
	}
	r.record.Arguments = fit.JSON(r.recordMask().arguments(args), maxAudited)
}

// maskUnplanned is for a call that failed before a plan could name its secrets. It masks
// arguments that the tool does not declare, such as misspelt ones, and the text inside
// variables, objects and lists, which may answer a survey's password question.
func maskUnplanned(args map[string]any, schema json.RawMessage) {
	var declared tool.Schema
	_ = json.Unmarshal(schema, &declared) // a broken schema declares nothing
	for name, value := range args {
		property := declared.Properties[name]
		scalar := property != nil && property.Type != "object" && property.Type != "array"
		text, isText := value.(string)
		plain := isText && !vars.InField(name) && strings.IndexAny(strings.TrimSpace(text), "{[") != 0
		if !scalar || !plain {
			args[name] = jsontree.RewriteStrings(value, func(string) string { return scrub.Mask })
		}
	}
}
