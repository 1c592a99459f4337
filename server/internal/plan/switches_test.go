package plan_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/config"
	"github.com/aap-mcp/aap-mcp/server/internal/demo"
	"github.com/aap-mcp/aap-mcp/server/internal/servertest"
)

func TestAProductionMarkHoldsForAPlan(t *testing.T) {
	r := start(t, func(o *server.Options) {
		o.Settings.Confirm = config.ConfirmDestructive
		o.Settings.Production = true
	})
	if _, asked := r.apply(1, disableThree); !asked[0].Production || asked[0].CanGrant {
		t.Errorf("the question is %+v", asked[0])
	}
}

func TestOneDestructiveStepHasTheWholePlanAskedAbout(t *testing.T) {
	r := start(t, func(o *server.Options) { o.Settings.Confirm = config.ConfirmDestructive })
	r.answerWith(func(approval.Request) bool { return false })
	r.Fails("apply_changes", planOf(disableThree, `{"tool":"hosts_destroy","arguments":{"id":4}}`), "denied")
	if asked := r.expectQuestions(1)[0]; asked.Risk != approval.Destructive || asked.CanGrant {
		t.Errorf("the question is %+v", asked)
	}
	r.expectWrites()
}

func TestAPlanReachesOnlyWhatItsCallerDoes(t *testing.T) {
	woodpecker := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if request.Method != http.MethodGet {
			t.Errorf("Woodpecker received %s %s", request.Method, request.URL)
		}
		fmt.Fprint(w, `{"id":1,"login":"someone"}`)
	}))
	t.Cleanup(woodpecker.Close)
	other := start(t)
	r := start(t, func(o *server.Options) {
		o.Settings.Instances = []config.InstanceSettings{{Name: "frozen", URL: other.settings.BaseURL}}
		o.Settings.Woodpecker = config.Woodpecker{Enabled: true, URL: woodpecker.URL}
		o.Tokens.Woodpecker = "FAKE-woodpecker"
	})
	r.SetToken("frozen", demo.Token)
	on := func(instance, plan string) string { return fmt.Sprintf(`{"aap_instance":%q,%s`, instance, plan[1:]) }
	trigger := planOf(`{"tool":"trigger_pipeline","arguments":{"repo_id":1,"branch":"main"}}`)
	bearer := r.Connect("/mcp", demo.Token)

	r.Fails("apply_changes", on("frozen", planOf(disableThree)), "writes are off")
	r.Fails("apply_changes", trigger, "writes are off")
	r.Fails("call_read_tool", `{"tool_name":"apply_changes","arguments":`+on("default", planOf(disableThree))+`}`,
		"only reads")
	bearer.Fails("apply_changes", trigger, "unknown tool")
	bearer.Fails("apply_changes", on("frozen", planOf(disableThree)), "aap_instance")
	r.expectQuestions(0)
	r.expectWrites()
	other.expectWrites()
}

func TestAPlanStaysWithinTheToolsetOfItsRoute(t *testing.T) {
	r := start(t, func(o *server.Options) {
		url := o.Settings.BaseURL
		o.Settings = servertest.Settings(url, "controller.apply_changes", "controller.me_list")
		edits := servertest.Settings(url, "controller.hosts_partial_update").Toolsets[0]
		edits.Name = "edits"
		o.Settings.Toolsets = append(o.Settings.Toolsets, edits)
	})
	r.Connect("/mcp/test", servertest.Key).Fails("apply_changes", planOf(disableThree), "no toolset of this endpoint")
	r.expectWrites()
	r.apply(1, disableThree)
}

func TestTheUndoOfAPlanNeedsTheToolsThatItsStepsStoodFor(t *testing.T) {
	tools := []string{
		"controller.apply_changes", "controller.undo_change", "controller.me_list", "controller.edit_variables",
		"controller.hosts_partial_update",
	}
	r := start(t, func(o *server.Options) { o.Settings = servertest.Settings(o.Settings.BaseURL, tools...) })
	reply, _ := r.apply(1, `{"tool":"edit_variables","arguments":{"kind":"host","id":1,"set":{"a":1}}}`)
	if err := r.Apply(servertest.Settings(r.settings.BaseURL, tools[:4]...), server.Tokens{AAP: demo.Token}); err != nil {
		t.Fatal(err)
	}
	r.Fails("undo_change", `{"id":`+gjson.Get(reply, "change_id").Raw+`}`, "needs the tool")
}
