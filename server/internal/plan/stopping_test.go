package plan_test

import (
	"context"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/config"
	"github.com/aap-mcp/aap-mcp/server/internal/demo"
	"github.com/aap-mcp/aap-mcp/server/internal/servertest"
)

const disableThree = `{"tool":"hosts_partial_update","arguments":{"enabled":false},"each":[{"id":1},{"id":2},{"id":3}]}`

func TestAPlanStopsAtTheFirstStepThatIsNotDoneAsPlanned(t *testing.T) {
	for outcome, reply := range map[string]struct {
		status int
		body   string
	}{
		"failed":                          {http.StatusForbidden, `{"detail":"No."}`},
		"unknown":                         {http.StatusBadGateway, `{}`},
		"done, with an unexpected effect": {http.StatusOK, `{"id":2,"name":"web02","enabled":true}`},
	} {
		r := start(t)
		r.intercept(func(request string, w http.ResponseWriter, pass func()) {
			if request != "PATCH hosts/2/" {
				pass()
				return
			}
			w.WriteHeader(reply.status)
			_, _ = io.WriteString(w, reply.body)
		})
		report := r.Fails("apply_changes", planOf(disableThree), "undo_change", "change_id")
		has(t, gjson.Get(report, "failed").Raw, `"step":"1.2"`, `"outcome":"`+outcome+`"`)
		has(t, gjson.Get(report, "done").Raw, `"steps":"1.1`)
		has(t, gjson.Get(report, "not_tried").Raw, `"steps":"1.3"`)
		if gjson.Get(report, "unexpected").Exists() != (reply.status == http.StatusOK) {
			t.Errorf("%s: %s", outcome, report)
		}
		r.expectWrites("PATCH hosts/1/", "PATCH hosts/2/")
	}
}

func TestASwitchStopsAPlanBetweenItsSteps(t *testing.T) {
	for reason, flip := range map[string]func(*rig){
		"stopped this change": func(r *rig) { r.StopChange(r.Changes()[0].ID) },
		"paused":              func(r *rig) { r.Pause("", true) },
		"writes are off":      func(r *rig) { r.settings.AllowWrites = false },
		"switched off": func(r *rig) {
			r.settings.ToolsetModes = map[string]config.Mode{"templates": config.Off, "upkeep": config.Off}
		},
	} {
		r := start(t)
		r.during("PATCH hosts/1/", func() {
			flip(r)
			if err := r.Apply(r.settings, server.Tokens{AAP: demo.Token}); err != nil {
				t.Error(err)
			}
		})
		r.Fails("apply_changes", planOf(disableThree, `{"tool":"labels_create","arguments":{"name":"x","organization":1}}`),
			reason, `"writes":1`)
		r.expectWrites("PATCH hosts/1/")
	}
}

func TestACanaryDecidesWhetherTheRestRuns(t *testing.T) {
	t.Parallel()
	r := start(t)
	canary := func(limit string) string {
		return `{"tool":"job_templates_launch_create","arguments":{"id":3,"limit":"` + limit + `"},"wait":true}`
	}
	report := r.Fails("apply_changes", planOf(canary("canary"), canary("web03"), launchCheck),
		`"writes":2`, `stopped at step 2`, "ended as", "diagnose_job")
	has(t, report, "!undo_change") // a run cannot be taken back
	r.expectQuestions(1)
	r.expectWrites("POST job_templates/3/launch/", "POST job_templates/3/launch/")
}

func TestStopEndsTheWaitForARun(t *testing.T) {
	r := start(t)
	r.intercept(func(request string, _ http.ResponseWriter, pass func()) {
		if strings.HasSuffix(request, "/") && strings.HasPrefix(request, "GET workflow_jobs/") {
			r.StopChange(r.Changes()[0].ID)
		}
		pass()
	})
	r.Fails("apply_changes",
		planOf(`{"tool":"workflow_job_templates_launch_create","arguments":{"id":8},"wait":true}`, launchCheck),
		"stopped this change", `"writes":1`)
	r.expectWrites("POST workflow_job_templates/8/launch/")
}

func withToken(arguments, refusal string) string {
	return `{"confirm_token":` + gjson.Get(refusal, "confirm_token").Raw + `,` + arguments[1:]
}

// confirm runs a plan that must succeed with one token.
func (r *rig) confirm(steps ...string) {
	r.t.Helper()
	arguments := planOf(steps...)
	r.OK("apply_changes", withToken(arguments, r.Fails("apply_changes", arguments, "confirm_token")))
}

func TestWithNoWindowAnAppIsOnboardedWithOneToken(t *testing.T) {
	t.Parallel()
	start(t, headless).confirm(strings.Replace(strings.Join(onboarding(), ","), "$ask", typed, 1))
}

func TestWithNoWindowOneTokenCoversAPlan(t *testing.T) {
	r := start(t, headless)
	arguments := planOf(`{"name":"g","tool":"groups_create","arguments":{"name":"out","inventory":1}}`,
		`{"tool":"groups_hosts_create","arguments":{"id":"$id:g","requestBody":{"id":1}}}`, disableThree)
	question := r.Fails("apply_changes", arguments, "5 writes", "Edit a host, 3 times (id 1; id 2; id 3)")
	has(t, question, "!887766", "!A plan of a test", "!web01")
	r.expectWrites()
	r.OK("apply_changes", withToken(arguments, question))
	r.expectWrites("POST groups/", "POST groups/6/hosts/", "PATCH hosts/1/", "PATCH hosts/2/", "PATCH hosts/3/")

	arguments = planOf(`{"tool":"hosts_partial_update","arguments":{"id":5,"description":"x"}}`, launchCheck)
	r.during("PATCH hosts/5/", func() { r.direct("PATCH job_templates/7/", `{"limit":""}`) })
	r.Fails("apply_changes", withToken(arguments, r.Fails("apply_changes", arguments)), "no window in which to ask again")
	r.expectWrites("PATCH hosts/5/")
}

func TestWithNoWindowOneElicitationCoversAPlan(t *testing.T) {
	r := start(t, headless)
	for _, generation := range []string{servertest.Legacy, servertest.Modern} {
		var asked atomic.Int32
		client := servertest.Dial(t, r.URL+"/mcp", demo.Token, generation, &mcp.ClientOptions{
			ElicitationHandler: func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
				asked.Add(1)
				return &mcp.ElicitResult{Action: "accept", Content: map[string]any{"confirm": true}}, nil
			},
		})
		client.OK("apply_changes", planOf(disableThree))
		if asked.Load() != 1 {
			t.Errorf("%s: asked %d times", generation, asked.Load())
		}
		r.expectWrites("PATCH hosts/1/", "PATCH hosts/2/", "PATCH hosts/3/")
	}
}

func TestAnUnaskedPlanAsksOnceAStepHasBecomeDestructive(t *testing.T) {
	r := start(t, func(o *server.Options) { o.Settings.Confirm = config.ConfirmDestructive })
	r.apply(0, disableThree)
	r.during("PATCH hosts/5/", func() { r.direct("PATCH job_templates/7/", `{"limit":"db01"}`) })
	_, asked := r.apply(1, `{"tool":"hosts_partial_update","arguments":{"id":5,"description":"x"}}`,
		`{"tool":"job_templates_partial_update","arguments":{"id":7,"limit":"web04"}}`)
	has(t, told(asked[0].Preview), "reach hosts that their limit left out")
}

func TestAPlanGoesToTheInstanceThatItNames(t *testing.T) {
	t.Parallel()
	other := start(t)
	r := start(t, func(o *server.Options) {
		o.Settings.Instances = []config.InstanceSettings{{Name: "staging", URL: other.settings.BaseURL, AllowWrites: true}}
	})
	r.SetToken("staging", demo.Token)
	r.Fails("apply_changes", planOf(disableThree), "must say on which instance")
	has(t, r.OK("apply_changes", `{"aap_instance":"staging",`+planOf(disableThree)[1:]), `"aap_instance":"staging"`)
	if asked := r.expectQuestions(1)[0]; asked.Instance != "staging" || asked.Preview.Instance != other.settings.BaseURL {
		t.Errorf("the question is for %s at %s", asked.Instance, asked.Preview.Instance)
	}
	r.expectWrites()
	other.expectWrites("PATCH hosts/1/", "PATCH hosts/2/", "PATCH hosts/3/")

	failing := planOf(`{"tool":"job_templates_launch_create","arguments":{"id":3,"limit":"web03"},"wait":true}`)
	r.Fails("apply_changes", `{"aap_instance":"staging",`+failing[1:], "for the cause. Pass aap_instance=staging.")
}
