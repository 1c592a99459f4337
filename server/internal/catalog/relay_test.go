package catalog_test

import (
	"context"
	"strings"
	"testing"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/config"
	"github.com/aap-mcp/aap-mcp/server/internal/catalog"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

func TestCallReadToolRefusesAReadThatEscalates(t *testing.T) {
	peek := &tool.Tool{Service: "a", Name: "peek", Risk: approval.Read, Escalates: true}
	peek.Plan = func(_ context.Context, call *tool.Call) (*tool.Step, error) {
		if call.Args["remove"] == true {
			return &tool.Step{Risk: approval.Destructive}, nil
		}
		return &tool.Step{Risk: approval.Read}, nil
	}
	view := catalog.View{Route: catalog.All, Catalog: catalog.New(catalog.Input{Groups: []catalog.Group{{
		Instances: oneInstance(true, peek),
		Sets:      []tool.Set{{Name: "all_of_a", Mode: config.OnDemand, Tools: []string{"a.peek"}}},
	}}})}
	plan := func(relay string, remove bool) error {
		found, err := view.Find(relay, map[string]any{"tool_name": "peek", "arguments": map[string]any{"remove": remove}})
		if err != nil {
			t.Fatal(err)
		}
		entry, err := view.Permit(found)
		if err != nil {
			t.Fatal(err)
		}
		_, err = entry.Plan(t.Context(), &tool.Call{Args: found.Args})
		return err
	}
	if err := plan("call_read_tool", true); err == nil || !strings.Contains(err.Error(), "only reads") {
		t.Errorf("the call that removes: %v", err)
	}
	if err := plan("call_read_tool", false); err != nil {
		t.Errorf("the call that reads: %v", err)
	}
	if err := plan("call_tool", true); err != nil {
		t.Errorf("through call_tool: %v", err)
	}
}
