package effect_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/servertest"
)

const manySteps = 150

// largeWorkflow is workflow 1: a chain of steps, each with a template and a limit of its own, on one
// inventory in 50 groups. Each step has credentials of its own, which take a request to read.
func largeWorkflow(hosts int, limit func(step int) string) map[string]any {
	groups := map[string]map[string][]string{}
	for i := range hosts {
		group := fmt.Sprint("rack", i%50)
		if groups[group] == nil {
			groups[group] = map[string][]string{}
		}
		groups[group]["hosts"] = append(groups[group]["hosts"], fmt.Sprintf("web%05d.example.com", i))
	}
	replies := map[string]any{
		"GET me/":                               list(`{"username":"admin"}`),
		"GET workflow_job_templates/1/":         `{"name":"Everything","ask_limit_on_launch":true}`,
		"GET workflow_job_templates/1/launch/":  `{"ask_limit_on_launch":true}`,
		"POST workflow_job_templates/1/launch/": `{"id":9,"type":"workflow_job"}`,
		"GET inventories/4/":                    `{"id":4,"name":"Fleet"}`,
		"GET inventories/4/script/":             asJSON(groups),
	}
	var nodes, templates []string
	for step := 1; step <= manySteps; step++ {
		id := 100 + step
		next := fmt.Sprint(step + 1)
		if step == manySteps {
			next = ""
		}
		nodes = append(nodes, fmt.Sprintf(`{"id":%d,"type":"workflow_job_template_node","success_nodes":[%s],
			"limit":%q,"unified_job_template":%d,
			"summary_fields":{"unified_job_template":{"id":%[4]d,"name":"T%[4]d","unified_job_type":"job"}}}`,
			step, next, limit(step), id))
		template := fmt.Sprintf(`{"id":%d,"inventory":4,"playbook":"a.yml","job_type":"run",
			"ask_limit_on_launch":true,"ask_credential_on_launch":true}`, id)
		templates = append(templates, template)
		replies[fmt.Sprintf("GET job_templates/%d/", id)] = template
		replies[credentialsOfStep(step)] = list(`{"name":"Deploy"}`)
	}
	replies["GET workflow_job_templates/1/workflow_nodes/"] = list(nodes...)
	replies["GET job_templates/"] = list(templates...)
	return replies
}

func credentialsOfStep(step int) string {
	return fmt.Sprintf("GET workflow_job_template_nodes/%d/credentials/", step)
}

func oneRack(step int) string { return fmt.Sprint("rack", step%50) }

func TestALargeWorkflowReadsItsTemplatesAndItsInventoryOnce(t *testing.T) {
	a := start(t, "", largeWorkflow(50_000, oneRack))
	window := &servertest.Window{Answer: func(context.Context, approval.Request) approval.Decision {
		return approval.Decision{}
	}}
	_, client := connect(t, a, window, "workflow_job_templates_launch_create")
	client.Fails("workflow_job_templates_launch_create", `{"id":1,"limit":"rack7"}`, "denied")
	asked, _ := window.Take()
	if n := strings.Count(render(asked[0].Preview), "real run on 1000 of 50000 hosts in Fleet"); n != manySteps {
		t.Errorf("%d steps show their hosts", n)
	}
	requests := strings.Join(a.take(), "\n")
	if strings.Count(requests, "GET job_templates/") != 1 || strings.Count(requests, "/script/") != 1 {
		t.Errorf("the requests were:\n%s", requests)
	}
}

func TestATemplateThatItsListLacksIsReadByItself(t *testing.T) {
	a := start(t, "", largeWorkflow(50, oneRack))
	const call = "POST workflow_job_templates/1/launch/"
	whole := render(a.preview(t, call))
	for _, reply := range []any{list(), http.StatusBadRequest} {
		a.set("GET job_templates/", reply)
		contains(t, "the preview", render(a.preview(t, call)), whole)
	}
}

func TestAPreviewThatGetsFurtherOrLessFarIsNoChange(t *testing.T) {
	late := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "0")
		w.WriteHeader(http.StatusGatewayTimeout)
	})
	for name, c := range map[string]struct {
		answered  int    // how many steps' credentials AAP gives in time after Allow. Before, it is 100.
		first     string // the first step's credential after Allow
		questions int
	}{
		"further":                           {140, "Deploy", 1},
		"less far":                          {60, "Deploy", 1},
		"further, and a shown fact changed": {140, "Root", 2},
	} {
		a := start(t, "", largeWorkflow(50, oneRack))
		answer := func(steps int) {
			for step := 2; step <= manySteps; step++ {
				a.set(credentialsOfStep(step), list(`{"name":"Deploy"}`))
				if step > steps {
					a.set(credentialsOfStep(step), late)
				}
			}
		}
		answer(100)
		window := &servertest.Window{Answer: func(context.Context, approval.Request) approval.Decision {
			answer(c.answered)
			a.set(credentialsOfStep(1), list(fmt.Sprintf(`{"name":%q}`, c.first)))
			return approval.Decision{Allow: true}
		}}
		_, client := connect(t, a, window, "workflow_job_templates_launch_create")
		client.OK("workflow_job_templates_launch_create", `{"id":1}`)
		asked, _ := window.Take()
		if len(asked) != c.questions || strings.Count(a.writes(), "POST") != 1 {
			t.Errorf("%s: asked %d times, want %d", name, len(asked), c.questions)
		}
		contains(t, name, strings.Join(asked[0].Preview.Unknown, " "), "did not answer in time")
	}
}

// shownFor makes a call that the window allows, and gives its one preview.
func shownFor(t *testing.T, a *aap, tool, arguments string) string {
	t.Helper()
	window := &servertest.Window{}
	_, client := connect(t, a, window, tool)
	client.OK(tool, arguments)
	asked, _ := window.Take()
	if len(asked) != 1 {
		t.Fatalf("%s %s asked %d times", tool, arguments, len(asked))
	}
	return render(asked[0].Preview)
}

func TestALimitOfTheLoopbackAddressPicksLocalhost(t *testing.T) {
	a := recorded(t, map[string]any{"GET inventories/2/script/": `{"all":{"hosts":["localhost","stage01"]}}`})
	shown := shownFor(t, a, "job_templates_launch_create", `{"id":22,"limit":"127.0.0.1"}`)
	contains(t, "the preview", shown, "Hosts: 1 of 2", ") localhost\n")
}

func TestARelaunchTakesTheFailedHostsAsTheyAreNow(t *testing.T) {
	const relaunch = "jobs_relaunch_create"
	const arguments = `{"id":7,"hosts":"failed"}` // it failed on web03
	renamed := shop(t, `PATCH hosts/3/ {"name":"edge03"}`, `PATCH hosts/2/ {"name":"web03"}`)
	contains(t, "a renamed host", denied(t, renamed, relaunch+" "+arguments), "Hosts: 1 of", "edge03", "!web03")

	remade := shop(t, `DELETE hosts/3/ {}`, `POST hosts/ {"name":"web03","inventory":1}`)
	_, client := connect(t, remade, &servertest.Window{}, relaunch)
	contains(t, "a host that was made again", client.Fails(relaunch, arguments), "no failed host")
}
