package demo_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server/internal/demo"
)

func send(h http.Handler, method, path, body string) *httptest.ResponseRecorder {
	r := httptest.NewRequest(method, "/api/v2/"+path, strings.NewReader(body))
	r.Header.Set("Authorization", "Bearer "+demo.Token)
	r.Header.Set("Accept", "application/json")
	w := httptest.NewRecorder()
	h.ServeHTTP(w, r)
	return w
}

// A step is a request, its status, and what a gjson path of the reply must hold.
type step struct {
	request    string // method, path and body; or "wait"
	status     int
	path, want string
}

// In the seeded history, run 7 is the failed deploy, 8 a workflow and 10 its waiting approval.
var stories = map[string][]step{
	"it says that it is a demo": {
		{"GET me/", 200, "results.#.username", `["demo-admin"]`},
		{"GET ping/", 200, "version", "24.6.1-demo"},
	},
	"lists": {
		{"GET hosts/?page_size=2&page=2&inventory=1", 200, "[count,next,results.#.name]", `[7,"/api/v2/hosts/?inventory=1\u0026page=3\u0026page_size=2",["old-web00","web01"]]`},
		{"GET hosts/?page=9", 404, "detail", "Invalid page."},
		{"GET hosts/?name__icontains=DB&order_by=-name&not__inventory__name=Staging", 200, "results.#.name", `["db02","db01"]`},
		{"GET hosts/?or__name=web01&or__id__gte=9", 200, "results.#.id", "[9,1]"},
		{"GET hosts/?last_job_host_summary__failed=true", 200, "results.#.name", `["db02","web03"]`},
		{"GET hosts/?host_filter=groups__name=db+and+inventory=2", 200, "results.#.name", `["stage-db01"]`},
		{"GET job_templates/?search=deploy+staging", 200, "results.#.id", "[4]"},
		{"GET unified_jobs/?finished__isnull=true", 200, "results.#.type", `["workflow_job","workflow_approval"]`},
		{"GET jobs/?colour=red", 400, "detail", "Job has no field named 'colour'"},
		{"GET jobs/8/", 404, "detail", "No Job matches the given query."},
		{"GET groups/1/all_hosts/", 200, "count", "4"},
		{"GET inventories/1/script/", 200, "[all.hosts,web.hosts,web.children]", `[[],["web02","web03","web04"],["canary"]]`},
		{"GET job_templates/?credentials=2", 200, "results.#.id", "[4]"},
		{"GET nothing/", 404, "", ""},
	},
	"a failure is traced, mended and retried": {
		{"GET jobs/7/", 200, "[status,host_status_counts]", `["failed",{"changed":3,"failures":1}]`},
		{"GET jobs/7/job_events/?failed=true&event=runner_on_failed", 200, "results.#.[host_name,task]", `[["web03","Start the shop"]]`},
		{"GET jobs/7/stdout/?format=json&start_line=-1", 200, "content", "web04                      : ok=6 changed=4 unreachable=0 failed=0 skipped=0 rescued=0 ignored=0\n"},
		{"GET jobs/7/stdout/?format=txt", 406, "", ""},
		{"GET hosts/3/activity_stream/", 200, "results.#.summary_fields.actor.username", `["demo-operator"]`},
		{`PATCH hosts/3/ {"variables":"ansible_host: 192.0.2.13"}`, 200, "variables", "ansible_host: 192.0.2.13"},
		{`POST jobs/7/relaunch/ {"hosts":"failed"}`, 201, "[id,limit,status]", `[13,"web03","pending"]`},
		{"DELETE job_templates/3/", 409, "active_jobs.0.id", "13"},
		{"wait", 0, "", ""},
		{"GET jobs/13/", 200, "[status,elapsed,event_processing_finished]", `["successful",3,true]`},
		{"POST jobs/13/cancel/", 405, "", ""},
		{`POST jobs/13/relaunch/ {"hosts":"failed"}`, 400, "", ""},
	},
	"an edit of a workflow erases the prompts that it leaves out": {
		{`PATCH workflow_job_templates/8/ {"limit":"web01","job_tags":"db"}`, 200, "[limit,job_tags]", `["web01","db"]`},
		{`PATCH workflow_job_templates/8/ {"job_tags":null}`, 200, "[limit,job_tags]", `["web01",null]`},
		{`PATCH workflow_job_templates/8/ {"scm_branch":"v2"}`, 200, "[limit,scm_branch]", `[null,"v2"]`},
	},
	"launch options": {
		{`POST job_templates/7/launch/ {"limit":"web01","job_type":"check"}`, 201, "[limit,job_type,ignored_fields]", `["web","run",{"job_type":"check","limit":"web01"}]`},
		{`POST job_templates/3/launch/ {"limit":"web:!canary","job_type":"check","extra_vars":{"release":"3"}}`, 201, "extra_vars.@fromstr.release", "3"},
		{`POST job_templates/3/launch/ {"limit":"nobody"}`, 201, "job", "15"},
		{"POST jobs/13/cancel/", 202, "", ""},
		{"wait", 0, "", ""},
		{"GET jobs/?id__gt=12", 200, "results.#.status", `["canceled","successful","failed"]`},
		{"GET jobs/14/job_host_summaries/", 200, "results.#.host_name", `["web02","web03","web04"]`},
		{`POST workflow_job_templates/8/launch/ {"limit":"web01"}`, 400, "limit.#", "1"},
	},
	"a relaunch takes the template as it is now, under what the job was given": {
		{`POST job_templates/3/launch/ {"limit":"web01"}`, 201, "[id,job_type]", `[13,"run"]`},
		{"wait", 0, "", ""},
		{`PATCH job_templates/3/ {"job_type":"check","limit":"db"}`, 200, "limit", "db"},
		{"GET jobs/13/create_schedule/", 200, "prompts.[limit,job_type]", `["web01"]`},
		{"POST jobs/13/relaunch/", 201, "[limit,job_type]", `["web01","check"]`},
	},
	"a survey": {
		{"GET job_templates/6/launch/", 200, "[variables_needed_to_start,ask_limit_on_launch]", `[["service"],true]`},
		{"POST job_templates/6/launch/", 400, "variables_needed_to_start.0", "'service' value missing"},
		{`POST job_templates/6/launch/ {"extra_vars":{"service":"moon","batch":"2"}}`, 400, "variables_needed_to_start.#", "2"},
		{`POST job_templates/6/launch/ {"extra_vars":{"service":"shop","status_password":"p","x":1}}`, 201, "[extra_vars.@fromstr,ignored_fields]",
			`[{"batch":1,"service":"shop","status_password":"$encrypted$"},{"extra_vars":{"x":1}}]`},
	},
	"a schedule fires without what its template no longer prompts for": {
		{`POST job_templates/5/schedules/ {"name":"Soon","limit":"db01",
			"rrule":"DTSTART:20000101T000003Z RRULE:FREQ=DAILY;INTERVAL=1"}`, 201, "next_run", "2000-01-01T00:00:03Z"},
		{`PATCH job_templates/5/ {"ask_limit_on_launch":false}`, 200, "next_job_run", "2000-01-01T00:00:03Z"},
		{"wait", 0, "", ""},
		{"GET jobs/?launch_type=scheduled", 200, "results.#.limit", `[""]`},
	},
	"a rule with an exclusion": {
		{`POST schedules/preview/ {"rrule":"DTSTART:20300101T020000Z RRULE:FREQ=DAILY;INTERVAL=1;COUNT=3 EXRULE:FREQ=WEEKLY;INTERVAL=1;BYDAY=WE"}`,
			200, "utc", `["2030-01-01T02:00:00Z","2030-01-03T02:00:00Z"]`},
	},
	"an approval": {
		{"POST workflow_approvals/10/approve/", 204, "", ""},
		{"POST workflow_approvals/10/deny/", 400, "", ""},
		{"wait", 0, "", ""},
		{"GET workflow_jobs/8/workflow_nodes/", 200, "results.#.summary_fields.job.status", `["successful","successful","successful"]`},
		{"GET jobs/13/", 200, "[limit,launch_type]", `["canary","workflow"]`},
		{"GET workflow_jobs/8/", 200, "status", "successful"},
	},
	"a denial": {
		{"POST workflow_approvals/10/deny/", 204, "", ""},
		{"GET workflow_jobs/8/", 200, "status", "failed"},
		{"GET workflow_jobs/8/workflow_nodes/", 200, "results.#.do_not_run", "[false,false,true]"},
	},
	"writes stick and are recorded": {
		{`POST hosts/ {"inventory":1}`, 400, "name.0", "This field is required."},
		{`POST hosts/ {"name":"web01","inventory":1}`, 400, "__all__.#", "1"},
		{`POST hosts/ {"name":"new","inventory":1,"variables":{}}`, 400, "variables.0", "Not a valid string."},
		{`POST hosts/ {"name":"new","inventory":1,"id":1}`, 201, "id", "10"},
		{`POST groups/2/hosts/ {"id":10}`, 204, "", ""},
		{`POST groups/2/hosts/ {"id":1,"disassociate":false}`, 204, "", ""},
		{"GET groups/2/hosts/", 200, "results.#.name", `["new"]`},
		{`POST groups/2/children/ {"id":1}`, 400, "error", "Cyclical Group association."},
		{"DELETE hosts/10/", 204, "", ""},
		{"GET activity_stream/?order_by=-id&page_size=4", 200, "results.#.operation", `["delete","disassociate","associate","create"]`},
		{`POST bulk/host_create/ {"inventory":2,"hosts":[{"name":"a"},{"name":"a"}]}`, 400, "", ""},
		{"GET inventories/2/", 200, "total_hosts", "2"},
		{"DELETE inventories/2/", 202, "", ""},
		{"GET hosts/7/", 404, "", ""},
		{"GET job_templates/4/", 200, "[inventory]", "[null]"},
		{`PATCH credentials/2/ {"inputs":{"username":"u","password":"p"}}`, 200, "inputs", `{"password":"$encrypted$","username":"u"}`},
		{`POST schedules/preview/ {"rrule":"DTSTART:20300101T020000Z RRULE:FREQ=DAILY;INTERVAL=2;COUNT=2"}`, 200, "utc", `["2030-01-01T02:00:00Z","2030-01-03T02:00:00Z"]`},
	},
	"access": {
		{"GET job_templates/3/access_list/?username=demo-operator", 200, "results.0.summary_fields.direct_access.#.role.[name,team_name]", `[["Execute","Operations"]]`},
		{"GET credentials/1/access_list/", 200, "results.#.username", `["demo-admin","demo-auditor","demo-contractor"]`},
		{"DELETE role_user_assignments/5/", 204, "", ""},
		{`POST organizations/1/admins/ {"id":3}`, 204, "", ""},
		{"GET credentials/1/access_list/", 200, "results.#.username", `["demo-admin","demo-auditor","demo-developer"]`},
		{"GET users/3/roles/", 200, "results.#.[name,summary_fields.resource_name]", `[["Admin","Example Shop"],["Member","Example Shop"],["Member","Developers"]]`},
		{"GET role_user_assignments/?user=5", 200, "results.#.summary_fields.content_object.name", `["Deploy web shop"]`},
		{"DELETE users/1/", 403, "", ""},
	},
}

func TestStories(t *testing.T) {
	for name, steps := range stories {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				h := demo.Handler()
				for _, s := range steps {
					if s.request == "wait" {
						time.Sleep(5 * time.Second)
						continue
					}
					parts := strings.SplitN(s.request+" ", " ", 3)
					w := send(h, parts[0], parts[1], parts[2])
					if got := gjson.Get(w.Body.String(), s.path).String(); w.Code != s.status || got != s.want {
						t.Fatalf("%s: got %d and %s, want %d and %s\n%s", s.request, w.Code, got, s.status, s.want, w.Body)
					}
				}
			})
		})
	}
}

func TestOnlyItsTokenIsAccepted(t *testing.T) {
	h := demo.Handler()
	for path, want := range map[string]int{"/api/": 200, "/api/v2/ping/": 200, "/api/v2/me/": 401, "/api/gateway/v1/me/": 404} {
		r, w := httptest.NewRequest(http.MethodGet, path, nil), httptest.NewRecorder()
		r.Header.Set("Authorization", "Bearer wrong")
		if h.ServeHTTP(w, r); w.Code != want {
			t.Errorf("%s: got %d, want %d", path, w.Code, want)
		}
	}
}

// filled puts the id of a real object into an operation's path.
func filled(h http.Handler, op operation) string {
	path := strings.Replace(strings.TrimPrefix(op.path, "/api/v2/"), "{category_slug}", "jobs", 1)
	if list, _, found := strings.Cut(path, "{id}"); found {
		path = strings.Replace(path, "{id}", gjson.Get(send(h, http.MethodGet, list, "").Body.String(), "results.0.id").String(), 1)
	}
	return path
}

func TestEveryReadInTheDescriptionAnswers(t *testing.T) {
	h := demo.Handler()
	for _, op := range operations(t) {
		if op.method != http.MethodGet {
			continue
		}
		path := filled(h, op)
		queries := []string{""}
		for _, parameter := range op.Parameters {
			queries = append(queries, "?"+parameter.Value.Name+"="+map[string]string{"page": "1", "order_by": "-id", "format": "json"}[parameter.Value.Name])
		}
		for _, query := range queries {
			w := send(h, http.MethodGet, path+query, "")
			isList := gjson.Get(w.Body.String(), "results").IsArray()
			if w.Code != http.StatusOK || !gjson.Valid(w.Body.String()) || strings.HasSuffix(op.OperationID, "_list") && !isList {
				t.Errorf("%s%s: %d %s", path, query, w.Code, w.Body)
			}
		}
	}
}

// With a careless body a write may be refused, but it is routed, and what follows it still works.
func TestEveryWriteInTheDescriptionIsRouted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := demo.Handler()
		var deletes []string
		for _, op := range operations(t) {
			path := filled(h, op)
			if op.method == http.MethodDelete {
				deletes = append(deletes, path)
			}
			if op.method == http.MethodGet || op.method == http.MethodDelete || strings.HasSuffix(path, "/cancel/") {
				continue
			}
			body := `{"name":"x"}`
			if op.RequestBody != nil && op.RequestBody.Ref != "" {
				body = `{"id":1}`
			}
			if w := send(h, op.method, path, body); w.Code > http.StatusBadRequest {
				t.Errorf("%s %s: %d %s", op.method, path, w.Code, w.Body)
			}
		}
		for _, path := range deletes {
			if w := send(h, http.MethodDelete, path, ""); w.Code == http.StatusMethodNotAllowed {
				t.Errorf("DELETE %s: %s", path, w.Body)
			}
			time.Sleep(time.Second)
		}
	})
}
