package plan

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/jsontree"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

// ToolName is the tool through which a model hands in a plan.
const ToolName = "apply_changes"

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
			p := Plan{Title: "Apply a plan", Summary: summary, ByModel: true, Parts: parts}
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

var reference = regexp.MustCompile(regexp.QuoteMeta(IDPrefix) + `[\w-]+`)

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
		if t.Needs != nil {
			step.Needs = t.Needs(args)
		}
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
