package bridge

import (
	"strings"
	"testing"

	"github.com/aap-mcp/aap-mcp/app/internal/apptest"
	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/config"
)

// A client reads the instructions once, so a late app must not cost it them.
func TestTheStandInSaysWhatTheServerIs(t *testing.T) {
	eachGeneration(t, func(r *rig) {
		method, params := "server/discover", ""
		if !r.modern {
			method = "initialize"
			params = `"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"t","version":"1"}`
		}
		instructions := r.ask(method, params, `"result"`).get("result.instructions").Str
		if !strings.Contains(instructions, "Ansible") || !strings.Contains(instructions, "AWX") {
			r.Errorf("got %q", instructions)
		}
	})
}

func TestRelaysADirectCallOfAToolThatIsOnDemand(t *testing.T) {
	eachGeneration(t, func(r *rig) {
		app := r.startApp()
		r.connect()
		setMode := func(mode config.Mode) {
			app.Settings.ToolsetModes = map[string]config.Mode{"test": mode}
			r.check(app.Apply(app.Settings, server.Tokens{AAP: apptest.Token}))
		}
		setMode(config.OnDemand)
		if list := r.ask("tools/list", "", `"call_tool"`); strings.Contains(string(list), `"jobs_retrieve"`) {
			r.Fatal("the tool is listed")
		}
		r.ask("tools/call", readJob, "Deploy shop")
		setMode(config.Off)
		r.ask("tools/call", readJob, "switched off")
		r.received("GET /api/v2/jobs/4/", 1)
	})
}
