package plan

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/jsontree"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

// ToolName is the tool through which a model hands in a plan.
const ToolName = "apply_changes"

// MaxWrites bounds such a plan.
const MaxWrites = 500

// NewTool declares apply_changes. stage gives the Plan.Stage for a call, and may be nil.
func NewTool(service string, stage func(*tool.Call) func() Stage) *tool.Tool {
	return &tool.Tool{
		Service: service, Name: ToolName, Risk: approval.Write, Escalates: true, Remarks: []string{"summary"},
		Description: "Make several writes, in order, under one approval. Prefer it to repeated calls. " +
			"All steps are checked first, and it stops at the first failure.",
		Keywords: "plan batch bulk many multiple several sequence together once canary rollout onboard",
		// The steps are checked one by one, so that all their errors come back together.
		Schema:     schema(&tool.Schema{Type: "object", Description: stepDescription}).JSON(),
		ListSchema: schema(stepSchema).JSON(),
		Steps: func(string, map[string]any) (*tool.Tool, error) {
			return nil, errors.New("no tools are offered as steps")
		},
		Plan: func(ctx context.Context, call *tool.Call) (*tool.Step, error) {
			parts, err := readSteps(call.Args["steps"])
			if err != nil {
				return nil, err
			}
			summary, _ := call.Args["summary"].(string)
			for i, part := range parts {
				parts[i].Tool = configName(call, part.Tool)
			}
			p := Plan{Title: "Apply a plan", Summary: summary, Parts: parts}
			if stage != nil {
				p.Stage = stage(call)
			}
			return Compose(ctx, call, p)
		},
	}
}

func schema(step *tool.Schema) *tool.Schema {
	return tool.Object(map[string]*tool.Schema{
		"summary": {Type: "string", Description: "One line for the user", MinLength: 1, MaxLength: 500},
		"steps":   {Type: "array", Items: step, MinItems: 1},
	}, "summary", "steps")
}

var stepSchema = tool.Object(map[string]*tool.Schema{
	"tool":      {Type: "string", Description: "A write tool, listed or not"},
	"arguments": {Type: "object"},
	"each":      {Type: "array", Items: &tool.Schema{Type: "object"}, Description: "Repeats it with further arguments"},
	"name":      {Type: "string", Description: `Later steps give "$id:NAME" for the id of what it makes`},
	"wait":      {Type: "boolean", Description: "Go on only once its run or first sync has succeeded"},
}, "tool")

const stepDescription = `{"tool", "arguments", "each", "name", "wait"}. tool is any write tool, listed or not. ` +
	`each is a list of further arguments, and repeats the step with each of them. ` +
	`With a name, later steps may give "$id:NAME" as the whole value of a field, for the id of what this one makes; ` +
	`the object's own name works too. "wait": true goes on only once the run that the step starts, ` +
	`or a new project's first sync, has succeeded. A plan has at most 500 writes, all on one instance.`

// configName is the name as it was given, if that leads to no tool.
func configName(call *tool.Call, name string) string {
	t, err := call.Steps(name, nil)
	if err != nil {
		return name
	}
	return t.ConfigName()
}

var (
	validName = regexp.MustCompile(`^[\w-]{1,64}$`)
	reference = regexp.MustCompile(regexp.QuoteMeta(IDPrefix) + `[\w-]+`)
)

// ToolsOf names the tools of a call's steps, each once. args need not have been checked.
func ToolsOf(args map[string]any) (names []string) {
	steps, _ := (&tool.Schema{Type: "array", Items: &tool.Schema{Type: "object"}}).Check("", args["steps"])
	list, _ := steps.([]any)
	for _, step := range list[:min(len(list), MaxWrites)] {
		fields, _ := step.(map[string]any)
		if name, isText := fields["tool"].(string); isText && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// readSteps gives a part for each write. A step that cannot be read gives one that fails.
func readSteps(steps any) (parts []Part, err error) {
	list, _ := steps.([]any)
	names := map[string]bool{}
	for i, given := range list {
		own, err := readStep(given, names)
		if err != nil {
			own = []Part{{Plan: func(context.Context, *tool.Call) (*tool.Step, error) { return nil, err }}}
		}
		for _, part := range own {
			part.Step = i + 1
			parts = append(parts, part)
		}
		if len(parts) > MaxWrites {
			return nil, fmt.Errorf("a plan has at most %d writes, and this one has more; make several", MaxWrites)
		}
	}
	return parts, nil
}

var errNoObject = errors.New(`a step, its "arguments" and every item of its "each" must be objects`)

// readStep adds the step's name to those that are taken.
func readStep(given any, taken map[string]bool) ([]Part, error) {
	checked, err := stepSchema.Check("step", given)
	if err != nil {
		return nil, err
	}
	fields, _ := checked.(map[string]any)
	toolName, _ := fields["tool"].(string)
	name, _ := fields["name"].(string)
	args, isObject := fields["arguments"].(map[string]any)
	each, repeats := fields["each"].([]any)
	switch {
	case fields == nil, !isObject && fields["arguments"] != nil:
		return nil, errNoObject
	case name != "" && !validName.MatchString(name):
		return nil, fmt.Errorf("the name %.80q must be at most 64 letters, digits, _ and -", name)
	case name != "" && taken[name]:
		return nil, fmt.Errorf("an earlier step is named %q too; give each a name of its own", name)
	case repeats && len(each) == 0:
		return nil, errors.New(`"each" is empty, so the step would do nothing; leave out "each" or the step`)
	}
	taken[name] = true

	part := Part{Name: name, Tool: toolName, Wait: fields["wait"] == true, Plan: calling(toolName, args)}
	if !repeats {
		return []Part{part}, nil
	}
	parts := make([]Part, len(each))
	for i, item := range each {
		further, isObject := item.(map[string]any)
		if !isObject {
			return nil, errNoObject
		}
		parts[i] = part
		parts[i].Repeat = i + 1
		parts[i].Plan = calling(toolName, merge(args, further))
	}
	return parts, nil
}

// merge joins objects that both have, such as requestBody. Of any other value, the further one counts.
func merge(common, further map[string]any) map[string]any {
	merged := map[string]any{}
	maps.Copy(merged, common)
	for name, value := range further {
		outer, wasObject := merged[name].(map[string]any)
		inner, isObject := value.(map[string]any)
		if wasObject && isObject {
			value = merge(outer, inner)
		}
		merged[name] = value
	}
	return merged
}

// calling makes the Plan of a part that calls a tool. It looks the tool up each time, since settings may change.
func calling(name string, given map[string]any) func(context.Context, *tool.Call) (*tool.Step, error) {
	return func(ctx context.Context, call *tool.Call) (*tool.Step, error) {
		args, _ := jsontree.Clone(given).(map[string]any)
		delete(args, tool.WaitForPrevious)
		t, err := call.Steps(name, args)
		if err != nil {
			return nil, err
		}
		hideSecrets(ctx, t, args)
		text := string(scrub.Marshal(args))
		if err := refuseReserved(args, text); err != nil {
			return nil, err
		}
		own := *call
		own.Steps = nil
		own.Args, err = tool.CheckArgs(t.Schema, args)
		if err != nil {
			return nil, err
		}
		step, err := t.Plan(ctx, &own)
		if err != nil {
			return nil, err
		}
		step.Risk = max(step.Risk, t.Risk)
		return step, refuseStray(reference.FindAllString(text, -1), step)
	}
}

// hideSecrets does for a step's arguments what the guard does for those of a call.
func hideSecrets(ctx context.Context, t *tool.Tool, args map[string]any) {
	for _, name := range t.Hidden {
		if args[name] != nil {
			tool.Hide(ctx, fmt.Sprint(args[name]))
		}
	}
	for _, secret := range scrub.RulesOf(ctx).Secrets(scrub.Marshal(args)) {
		tool.Hide(ctx, secret)
	}
}

func refuseReserved(args map[string]any, text string) error {
	for _, name := range []string{tool.InstanceArg, tool.ConfirmToken} {
		if _, given := args[name]; given {
			return fmt.Errorf("a step cannot set %s, which is for the whole plan; give it beside steps", name)
		}
	}
	if placeholder.MatchString(text) {
		return errors.New("the arguments hold a number of 16 digits that starts with 887766, " +
			"which a plan keeps for its own use; make this write in a call of its own")
	}
	return nil
}

// refuseStray is for a reference that the tool has not taken for an id, and would send as text.
func refuseStray(references []string, step *tool.Step) error {
	for _, text := range references {
		if strings.Contains(string(step.Request), text) {
			return fmt.Errorf("%.80q must be the whole value of a field that takes the id of such an object", text)
		}
	}
	return nil
}
