package catalog_test

import (
	"strings"
	"testing"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/config"
	"github.com/aap-mcp/aap-mcp/server/internal/catalog"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

func oneInstance(writes bool, tools ...*tool.Tool) []catalog.Instance {
	only := catalog.Instance{Tools: tools}
	only.AllowWrites = writes
	return []catalog.Instance{only}
}

// withStandIn has a tool, edit, that stands for whichever tool its argument names.
func withStandIn(modes map[string]config.Mode) *catalog.Catalog {
	edit := &tool.Tool{Service: "a", Name: "edit", Risk: approval.Write}
	edit.Needs = func(args map[string]any) []string {
		name, _ := args["for"].(string)
		return []string{name}
	}
	return catalog.New(catalog.Input{Modes: modes, Groups: []catalog.Group{
		{
			Instances: oneInstance(true, edit, &tool.Tool{Service: "a", Name: "patch", Risk: approval.Write}),
			Sets: []tool.Set{
				{Name: "main", Mode: config.Listed, Tools: []string{"a.edit"}},
				{Name: "patches", Mode: config.OnDemand, Tools: []string{"a.patch"}},
				{Name: "both", Mode: config.Off, Tools: []string{"a.edit", "a.patch"}},
			},
		},
		{Everywhere: true, Instances: oneInstance(false, &tool.Tool{Service: "locked", Name: "put", Risk: approval.Write})},
		{Everywhere: true, KeysOnly: true, Instances: oneInstance(false, &tool.Tool{Service: "private", Name: "get", Risk: approval.Read})},
	}})
}

func TestToolNeedsThoseItStandsFor(t *testing.T) {
	type modes = map[string]config.Mode
	for _, c := range []struct {
		name, route, needs string
		modes              modes
		refusal            string
	}{
		{name: "on demand", route: catalog.All, needs: "a.patch"},
		{name: "on the same route", route: "both", needs: "a.patch", modes: modes{"both": config.OnDemand}},
		{name: "off", route: catalog.All, needs: "a.patch", modes: modes{"patches": config.Off}, refusal: `"patches"`},
		{name: "on another route", route: "main", needs: "a.patch", refusal: "no toolset of this endpoint"},
		{name: "not loaded", route: catalog.All, needs: "a.absent", refusal: "does not offer"},
		{name: "its writes are off", route: catalog.All, needs: "locked.put", refusal: "writes are off"},
		{name: "not for this caller", route: catalog.All, needs: "private.get", refusal: "does not offer"},
	} {
		t.Run(c.name, func(t *testing.T) {
			// The tool is found under the default settings, which may change before it runs.
			before := catalog.View{Catalog: withStandIn(nil), Route: catalog.All}
			found, err := before.Find("edit", map[string]any{"for": c.needs})
			if err != nil {
				t.Fatal(err)
			}
			_, err = catalog.View{Catalog: withStandIn(c.modes), Route: c.route, AAPOnly: true}.Permit(found)
			if c.refusal == "" {
				if err != nil {
					t.Errorf("refused: %v", err)
				}
				return
			}
			if err == nil || !strings.Contains(err.Error(), c.refusal) || !strings.Contains(err.Error(), c.needs) {
				t.Errorf("got %v, want a refusal that has %s and %s", err, c.needs, c.refusal)
			}
		})
	}
}

func TestCallToolDoesNotGetRoundNeeds(t *testing.T) {
	view := catalog.View{Catalog: withStandIn(map[string]config.Mode{"main": config.OnDemand, "patches": config.Off})}
	view.Route = catalog.All
	found, err := view.Find("call_tool", map[string]any{"tool_name": "edit", "arguments": `{"for":"a.patch"}`})
	if err != nil {
		t.Fatal(err)
	}
	if _, err := view.Permit(found); err == nil || !strings.Contains(err.Error(), "needs the tool a.patch") {
		t.Errorf("got %v", err)
	}
}
