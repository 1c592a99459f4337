package undo_test

import (
	"testing"

	"github.com/aap-mcp/aap-mcp/server/config"
	"github.com/aap-mcp/aap-mcp/server/internal/servertest"
	"github.com/aap-mcp/aap-mcp/server/internal/testenv"
)

// upkeep has a call for each thing that the toolset is there for.
var upkeep = []string{
	reversible["create host"], reversible["create schedule"], reversible["create template"],
	reversible["create credential"], reversible["edit template"], reversible["edit workflow"],
	reversible["edit schedule"], reversible["edit node"], reversible["edit credential"],
	reversible["link notification"], reversible["grant"], reversible["grant by role"],
	`groups_create {"name":"undo_new",` + inInv + `}`,
	`groups_partial_update {"id":"undo_new","description":"x"}`,
	`hosts_partial_update {"id":"undo-new","description":"x"}`,
	`inventories_create {"name":"undo-new",` + inOrg + `}`,
	`projects_create {"name":"undo-new",` + inOrg + `,"scm_type":"git","scm_url":"git://127.0.0.1:9418/live.git"}`,
	`workflow_job_templates_create {"name":"undo-new",` + inOrg + `}`,
	`workflow_job_templates_workflow_nodes_create {` + flow + `,"unified_job_template":<job_templates undo-check>}`,
	`job_templates_notification_templates_error_create {` + check + `,"requestBody":{"id":<notification_templates undo-chat>}}`,
	reversible["delete host"], reversible["delete group"], reversible["delete schedule"], reversible["delete node"],
	reversible["delete template"], reversible["delete workflow"],
}

func TestUpkeepAloneHasTheEverydayWrites(t *testing.T) {
	for _, description := range []string{"built-in", "controller.json", "controller-old.json"} {
		t.Run(description, func(t *testing.T) {
			t.Parallel()
			w := start(t, &servertest.Window{})
			w.options.Settings.ToolsetModes = nil
			if description != "built-in" {
				path := testenv.Shared(t, "aap/openapi/"+description)
				w.options.Settings.Services = []config.Service{{Name: "controller", Enabled: true, LocalPath: path}}
			}
			w.restart()
			w.client = w.server.Connect("/mcp/upkeep", servertest.Key)
			for _, call := range upkeep {
				w.change(call)
			}
		})
	}
}
