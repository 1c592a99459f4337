package aap_test

import (
	"context"
	"reflect"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/api"
	"github.com/aap-mcp/aap-mcp/server/internal/servertest"
)

const (
	editWorkflow = "workflow_job_templates_partial_update"
	workflowPath = api.Controller + "workflow_job_templates/7/"
)

func TestAWorkflowEditKeepsThePromptsThatItLeavesOut(t *testing.T) {
	aap, window := record(t), &servertest.Window{}
	aap.store(workflowPath, `{"id": 7, "name": "Release", "limit": "web1", "scm_branch": "v1", "job_tags": "", "skip_tags": null}`)
	aap.store(workflowPath+"workflow_nodes/", `{"results": []}`)
	client := start(t, servertest.Settings(aap.URL, "controller."+editWorkflow), window).Connect("/mcp", servertest.Key)
	for _, c := range []struct {
		fields, want string
		change       approval.Change
	}{
		{`"scm_branch": "v2"`, `{"job_tags":"","limit":"web1","scm_branch":"v2"}`, approval.Change{Field: "scm_branch", Old: "v1", New: "v2"}},
		{`"limit": "web2"`, `{"job_tags":"","limit":"web2","scm_branch":"v1"}`, approval.Change{Field: "limit", Old: "web1", New: "web2"}},
		{`"limit": null`, `{"job_tags":"","limit":null,"scm_branch":"v1"}`, approval.Change{Field: "limit", Old: "web1", New: "null"}},
		{`"name": "Ship"`, `{"name":"Ship"}`, approval.Change{Field: "name", Old: "Release", New: "Ship"}},
	} {
		client.OK(editWorkflow, `{"id": 7, `+c.fields+`}`)
		if sent := aap.last(t).Body; sent != c.want {
			t.Errorf("%s: sent %s, want %s", c.fields, sent, c.want)
		}
		asked, _ := window.Take()
		if shown := asked[0].Preview.Changes; !reflect.DeepEqual(shown, []approval.Change{c.change}) {
			t.Errorf("%s: the preview shows %+v", c.fields, shown)
		}
	}
}

func TestAWorkflowsPromptsAreReadJustBeforeSending(t *testing.T) {
	for stored, want := range map[string]string{
		`{"id": 7, "limit": "web2"}`: `{"limit":"web2","scm_branch":"v2"}`,
		`<html>Bad gateway</html>`:   "",
	} {
		aap := record(t)
		aap.store(workflowPath, `{"id": 7, "limit": "web1"}`)
		window := &servertest.Window{Answer: func(context.Context, approval.Request) approval.Decision {
			aap.store(workflowPath, stored)
			return approval.Decision{Allow: true}
		}}
		client := start(t, servertest.Settings(aap.URL, "controller."+editWorkflow), window).Connect("/mcp", servertest.Key)
		result := client.Call(editWorkflow, `{"id": 7, "scm_branch": "v2"}`)
		if sent := aap.last(t).Body; sent != want || want == "" && !strings.Contains(result.Text, "cannot be read") {
			t.Errorf("with %s stored: sent %q, want %q; %s", stored, sent, want, result.Text)
		}
	}
}

func TestANodeWithNoTemplateTakesNoLimit(t *testing.T) {
	aap := record(t)
	aap.store(api.Controller+"workflow_job_template_nodes/3/", `{"id": 3, "unified_job_template": null}`)
	client := connect(t, aap.URL, builtIn(t))
	client.Fails("workflow_job_templates_workflow_nodes_create", `{"id": 7, "limit": "web1"}`, "would drop limit")
	client.Fails("workflow_job_template_nodes_partial_update", `{"id": 3, "skip_tags": "reboot"}`, "would drop skip_tags")
	client.OK("workflow_job_templates_workflow_nodes_create", `{"id": 7, "identifier": "approval"}`)
}

func onTheDemo(t *testing.T) *servertest.Client {
	settings := servertest.Settings("", "controller."+editWorkflow, "controller.job_templates_partial_update",
		"controller.job_templates_survey_spec_create", "controller.job_templates_launch_create")
	options := server.Options{Settings: settings, Demo: true, Approver: &servertest.Window{}, CacheDir: cacheDir}
	return servertest.Start(t, options).Connect("/mcp", servertest.Key)
}

func TestAWorkflowOfTheDemoKeepsItsLimit(t *testing.T) {
	client := onTheDemo(t)
	client.OK(editWorkflow, `{"id": "Release", "limit": "web01"}`)
	edited := client.OK(editWorkflow, `{"id": "Release", "scm_branch": "v2"}`)
	if got := gjson.Get(edited, "[limit,scm_branch]").Raw; got != `["web01","v2"]` {
		t.Errorf("the workflow has %s", got)
	}
}
