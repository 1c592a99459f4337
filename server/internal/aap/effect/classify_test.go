package effect_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/google/go-cmp/cmp"

	"github.com/aap-mcp/aap-mcp/assets"
	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/api"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/risk"
	"github.com/aap-mcp/aap-mcp/server/internal/testenv"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

var update = flag.Bool("update", false, "rewrite testdata/classes.txt")

type operation struct{ service, name, method, route string }

var controllerRoot = regexp.MustCompile(`^/api/(controller/)?v2/`)

func operations(t *testing.T) (all []operation) {
	for _, service := range []string{"controller", "gateway", "eda", "galaxy", "lightspeed"} {
		data, err := os.ReadFile(testenv.Shared(t, "aap/openapi/"+service+".json"))
		if err != nil {
			t.Fatal(err)
		}
		var spec struct {
			Paths map[string]map[string]struct{ OperationID string }
		}
		if err := json.Unmarshal(data, &spec); err != nil {
			t.Fatal(err)
		}
		for route, methods := range spec.Paths {
			if service == "eda" || service == "lightspeed" {
				route = "/api/" + service + "/v1" + route
			}
			for method, o := range methods {
				all = append(all, operation{service, service + "." + o.OperationID, strings.ToUpper(method), controllerRoot.ReplaceAllString(route, api.Controller)})
			}
		}
	}
	builtIn, err := openapi3.NewLoader().LoadFromData(assets.Controller)
	if err != nil {
		t.Fatal(err)
	}
	for route, item := range builtIn.Paths.Map() {
		for method, o := range item.Operations() {
			all = append(all, operation{"controller", "controller." + o.OperationID, method, controllerRoot.ReplaceAllString(route, api.Controller)})
		}
	}
	return all
}

func describe(c risk.Class) string {
	text := c.Risk.String()
	if c.Escalates {
		text += " escalates"
	}
	if c.AdminOnly {
		text += " admin"
	}
	return text
}

// The snapshot leaves out the GETs that are reads, so any other shows in it.
func TestClassesMatchTheSnapshot(t *testing.T) {
	var lines []string
	for _, o := range operations(t) {
		c := effect.Classify(o.service, o.method, o.route)
		if o.method != "GET" || c.Risk != approval.Read {
			lines = append(lines, fmt.Sprintf("%s %s", o.name, describe(c)))
		}
		if o.method == "DELETE" && c.Risk != approval.Destructive || c.Risk == approval.Read && c.AdminOnly {
			t.Errorf("%s is %s", o.name, describe(c))
		}
	}
	slices.Sort(lines)
	got := strings.Join(slices.Compact(lines), "\n") + "\n"
	if *update {
		if err := os.WriteFile("testdata/classes.txt", []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile("testdata/classes.txt")
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(strings.ReplaceAll(string(want), "\r", ""), got); diff != "" {
		t.Errorf("classes changed; check them, then run with -update:\n%s", diff)
	}
}

func TestClassify(t *testing.T) {
	for call, want := range map[string]string{
		"GET jobs/":                                         "read",
		"POST schedules/preview/":                           "read",
		"POST analytics/report/{slug}/":                     "read",
		"POST /api/lightspeed/v1/ai/chat/":                  "read",
		"POST /api/lightspeed/v1/ai/feedback/":              "write",
		"POST /api/galaxy/v3/plugin/ansible/search/x/":      "write",
		"GET /api/debug/task_manager/":                      "write",
		"GET instances/{id}/install_bundle/":                "destructive",
		"POST never_seen/":                                  "write",
		"PURGE never_seen/{id}/":                            "write",
		"POST hosts/":                                       "write",
		"POST jobs/{id}/cancel/":                            "write",
		"POST ad_hoc_commands/{id}/cancel/":                 "write",
		"POST workflow_approvals/{id}/deny/":                "write",
		"POST job_templates/{id}/launch/":                   "write escalates",
		"POST groups/{id}/hosts/":                           "write escalates",
		"PATCH schedules/{id}/":                             "write escalates",
		"POST groups/{id}/ad_hoc_commands/":                 "destructive",
		"POST ad_hoc_commands/{id}/relaunch/":               "destructive",
		"POST bulk/host_delete/":                            "destructive",
		"POST workflow_approvals/{id}/approve/":             "destructive",
		"POST roles/{id}/users/":                            "destructive",
		"POST teams/{id}/users/":                            "destructive",
		"PATCH users/{id}/":                                 "destructive",
		"POST users/{id}/personal_tokens/":                  "destructive",
		"POST job_templates/{id}/webhook_key/":              "destructive",
		"POST /api/eda/v1/service-index/object-delete/":     "destructive",
		"POST system_job_templates/{id}/schedules/":         "destructive admin",
		"PATCH settings/{category_slug}/":                   "destructive admin",
		"POST /api/gateway/v1/authenticator_maps/":          "destructive admin",
		"POST /api/gateway/v1/role_user_assignments/":       "destructive",
		"POST /api/gateway/v1/teams/{id}/admins/associate/": "destructive",
	} {
		method, route, _ := strings.Cut(call, " ")
		if route[0] != '/' {
			route = api.Controller + route
		}
		service := strings.Replace(strings.Split(route, "/")[2], "debug", "controller", 1)
		if got := describe(effect.Classify(service, method, route)); got != want {
			t.Errorf("%s is %s, want %s", call, got, want)
		}
	}
}

var placeholder = regexp.MustCompile(`\{\w+\}`)

// With an AAP that has nothing, every write is either refused or previewed.
func TestEveryWriteHasAPreview(t *testing.T) {
	a := start(t, "", nil)
	for _, o := range operations(t) {
		class := effect.Classify(o.service, o.method, o.route)
		if class.Risk == approval.Read {
			continue
		}
		r := api.Request{Service: o.service, Method: o.method, Route: o.route, Path: placeholder.ReplaceAllString(o.route, "7")}
		action, err := effect.Plan(t.Context(), a.session, r, &tool.Call{Window: true}, nil)
		if err != nil {
			// These rest on a read.
			if !strings.HasSuffix(o.route, "launch/") && !strings.Contains(err.Error(), "widens later runs") {
				t.Errorf("%s: %v", o.name, err)
			}
			continue
		}
		p := action.Preview(t.Context())
		if action.Risk < class.Risk || action.Risk > class.Risk && !class.Escalates {
			t.Errorf("%s is %s, but its plan is %s", o.name, describe(class), action.Risk)
		}
		if p.Title == "" || p.Instance != a.session.Base || !strings.HasPrefix(p.Sends, o.method+" /") {
			t.Errorf("%s: %+v", o.name, p)
		}
	}
	for _, request := range a.take() {
		if !strings.HasPrefix(request, "GET ") || strings.Contains(request, "install_bundle") || strings.Contains(request, "debug") {
			t.Errorf("planning sent %s", request)
		}
	}
}
