package plan

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

// echo is a tool that would send its arguments as they are.
var echo = &tool.Tool{
	Schema: (&tool.Schema{Type: "object", Open: true}).JSON(),
	Plan: func(_ context.Context, call *tool.Call) (*tool.Step, error) {
		return &tool.Step{Request: scrub.Marshal(call.Args)}, nil
	},
}

var echoing = &tool.Call{Steps: func(string, map[string]any) (*tool.Tool, error) { return echo, nil }}

func TestARepeatKeepsWhatTheStepsHaveInCommon(t *testing.T) {
	const want = `{"id":1,"requestBody":{"disassociate":true,"id":4}}`
	for _, step := range []string{
		`"arguments":{"id":1,"requestBody":{"disassociate":true}},"each":[{"requestBody":{"id":4}}]`,
		`"arguments":{"id":2,"requestBody":"{\"disassociate\":true}"},"each":{"id":1,"requestBody":{"id":4}}`,
		`"arguments":"{\"requestBody\":{\"disassociate\":true}}","each":[{"id":1,"requestBody":"{\"id\":4}"}]`,
	} {
		args, _ := tool.ParseArgs([]byte(`{"steps":[{"tool":"echo",` + step + `}]}`))
		parts, err := readSteps(args["steps"])
		if err != nil {
			t.Fatal(err)
		}
		if planned, err := parts[0].Plan(t.Context(), echoing); err != nil || string(planned.Request) != want {
			t.Errorf("%s gave %+v, %v", step, planned, err)
		}
	}
}

// Whatever is handed in, a plan that passes keeps its limits and its order, and sends nothing that is reserved.
func FuzzSteps(f *testing.F) {
	for _, steps := range []string{
		`[{"name":"a","tool":"x","arguments":{"b":{"c":1}},"each":[{"b":{"d":2}},{"b":"{\"c\":3}"}],"wait":true}]`,
		`"[{\"tool\":\"x\",\"arguments\":\"{}\"}]"`,
		`{"tool":"x","each":{"aap_instance":"other"}}`,
		`[{"tool":"x","arguments":{"confirm_token":"t"}}]`,
		`[{"name":"a","tool":"x"},{"name":"a","tool":"y","arguments":{"id":"$id:a"}}]`,
		`[{"tool":"x","arguments":{"id":8877660000000001}}]`,
		`[null,4,{"tool":5,"each":[]},{"tool":"x","each":[null]}]`,
		`[{"tool":"x","each":[{}` + strings.Repeat(",{}", maxWrites) + `]}]`,
	} {
		f.Add(steps)
	}
	apply := NewTool("test", nil)
	f.Fuzz(func(t *testing.T, steps string) {
		given, err := tool.ParseArgs([]byte(`{"summary":"s","steps":` + steps + `}`))
		if err != nil {
			return
		}
		announced := ToolsOf(given)
		call := *echoing
		call.Args, err = tool.CheckArgs(apply.Schema, given)
		if err != nil {
			return
		}
		call.Steps = func(name string, _ map[string]any) (*tool.Tool, error) {
			if name != "" && !slices.Contains(announced, name) {
				t.Errorf("%q is used, and the switches were checked for %q", name, announced)
			}
			return echo, nil
		}
		whole, err := apply.Plan(t.Context(), &call)
		if err != nil {
			return
		}
		parts := whole.Parts.List()
		inOrder := slices.IsSortedFunc(parts, func(a, b tool.Part) int { return a.Step - b.Step })
		if len(parts) == 0 || len(parts) > maxWrites || !inOrder {
			t.Fatalf("the parts are %v", parts)
		}
		for n := range parts {
			step, err := whole.Parts.Plan(t.Context(), &call, n)
			if err != nil || !whole.Parts.Covers(n, step, nil) {
				t.Fatalf("part %d is another at its turn: %v", n, err)
			}
			sent, _ := tool.ParseArgs(step.Request)
			if sent[tool.InstanceArg] != nil || sent[tool.ConfirmToken] != nil ||
				reference.Match(step.Request) || placeholder.Match(step.Request) {
				t.Fatalf("part %d sends %s", n, step.Request)
			}
		}
	})
}
