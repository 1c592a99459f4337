package shape

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/api"
	"github.com/aap-mcp/aap-mcp/server/internal/rest"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/testenv"
)

func request(target string) api.Request {
	u, _ := url.Parse(target)
	return api.Request{Service: "controller", Path: api.Controller + u.Path, Query: u.Query()}
}

// shown is a body as the model sees it, less the mark of outside text.
func shown(target, body string, selected ...string) string {
	text := string(new(scrub.Rules).JSON(shape(nil, request(target), http.StatusOK, []byte(body), selected).json()))
	if mark := gjson.Get(text, "untrusted"); mark.Exists() {
		return strings.Replace(text, `"untrusted":`+mark.Raw+",", "", 1)
	}
	return text
}

// session is on an AWX that has these replies, by path below its root.
func session(t *testing.T, replies map[string]string) *api.Session {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/api/" {
			fmt.Fprint(w, `{"current_version":"/api/v2/"}`)
		} else if reply, ok := replies[strings.TrimPrefix(r.URL.Path, "/api/v2/")]; ok {
			fmt.Fprint(w, reply)
		} else {
			http.Error(w, "no", http.StatusForbidden)
		}
	}))
	t.Cleanup(server.Close)
	client, _ := rest.New(rest.Options{})
	return api.New(server.URL, client).As("token")
}

func TestShapes(t *testing.T) {
	long := strings.Repeat("x", 200)
	for _, c := range []struct{ target, body, selected, want string }{
		{"a/", `{"count":3,"next":"/a/?name=x&page=2&page_size=1","previous":null,"page":1,"page_size":1,"results":[{"id":9007199254740993,"gone":null,"related":{}}]}`, "",
			`{"count":3,"next_page":{"page":2,"page_size":1},"results":[{"id":9007199254740993}]}`},
		{"a/", `{"meta":{"count":30},"links":{"next":"/a/?limit=1&offset=1"},"data":[{"name":"n"}]}`, "",
			`{"count":30,"next_page":{"offset":1,"limit":1},"results":[{"name":"n"}]}`},
		{"a/", `["site.yml"]`, "", `{"count":1,"results":["site.yml"]}`},
		{"a/?count_disabled=1", `{"results":[]}`, "", `{"results":[]}`},
		{"a/", `[{"id":1,"note":"https://u:` + long + `@h/","more":["` + long + long + `"]}]`, "",
			`{"count":1,"results":[{"id":1,"note":"https://u:$masked$@h/","more":"(long: name it in select)"}]}`},
		{"a/", `[{"type":"user","summary_fields":{"direct_access":[{"role":{"id":4,"name":"Execute","description":"d","team_name":"Ops"}}]}}]`, "",
			`{"count":1,"results":[{"type":"user","access":[{"id":4,"name":"Execute","team_name":"Ops"}]}]}`},
		{"a/1/", `{"id":1,"untrusted":false,"team":2,"related":{},"summary_fields":{"team":{"name":"Ops"},"object_roles":{"use_role":{"id":7}}}}`, "",
			`{"id":1,"team":2,"team_name":"Ops","summary_fields":{"object_roles":{"use_role":7}}}`},
		{"hosts/1/variable_data/", `{"id":1,"related":2,"results":[null]}`, "", `{"id":1,"related":2,"results":[null]}`},
		{"hosts/1/variable_data/", `{"a.b":1,"a":{"c":2},"d":3}`, "a.b,a.c", `{"a.b":1,"a":{"c":2}}`},
		{"a/1/survey_spec/", `{"spec":[{"type":"password","default":"hunter"},{"type":"text","default":"prod"}]}`, "spec.default",
			`{"spec":[{"default":"$masked$"},{"default":"prod"}]}`},
		{"a/", `[{"id":1,"name":"API_TOKEN","value":"hunter"}]`, "results.value", `{"count":1,"results":[{"id":1,"value":"$masked$"}]}`},
		{"metrics/", "jobs_total 3\n", "", `{"content":"jobs_total 3"}`},
	} {
		if got := shown(c.target, c.body, strings.Fields(c.selected)...); got != c.want {
			t.Errorf("%.200s\n got %s\nwant %s", c.body, got, c.want)
		}
	}
}

func TestCutPageGoesOnFromItsLastRow(t *testing.T) {
	row := `{"text":"` + strings.Repeat("x", 5000) + `"}`
	rows := list(strings.Fields(strings.Repeat(row+" ", 20)))
	for _, c := range []struct{ target, next, want string }{
		{"a/?page_size=20", `"/a/?page=2"`, `[7,{"page":2,"page_size":7,"max_page_size":20}]`},
		{"a/?page_size=20&page=2", `"/a/?page=3"`, `[7,{"page":4,"page_size":9,"max_page_size":20}]`},
		{"a/?page_size=5000&page=2", `null`, `[7,{"page":24,"page_size":9,"max_page_size":20}]`},
		{"a/?limit=20&offset=3", `null`, `[7,{"offset":10,"limit":20}]`},
	} {
		got := shown(c.target, `{"count":220,"next":`+c.next+`,"results":`+rows+`}`, "*")
		if paging := gjson.Get(got, "[results.#,next_page]").Raw; paging != c.want || !gjson.Get(got, "truncated").Exists() {
			t.Errorf("%s: got %s, want %s", c.target, paging, c.want)
		}
	}
}

func TestEndlessNestingIsText(t *testing.T) {
	if out := shape(nil, request("a/"), http.StatusOK, []byte(strings.Repeat("[", 16<<20)), nil); !out.get("content").Exists() {
		t.Error("it was read as JSON")
	}
}

func TestCheck(t *testing.T) {
	for _, target := range strings.Fields(`hosts/?variables__contains=a hosts/?or__not__inventory__variables__regex=a hosts/?chain__groups__VARIABLES=a
		hosts/?order_by=name,-inventory__variables hosts/?order=ansible_facts hosts/?last_job__artifacts__icontains=a
		hosts/?host_filter=variables=a hosts/?host_filter=name=a+or+(not+"variables"+=a) hosts/?host_filter=ansible_facts__a[]__b=c
		hosts/?host_filter=name="a"+and+groups__variables__startswith="b" hosts/?host_filter=job_events__search=a
		hosts/?job_events__stdout__contains=a hosts/1/job_events/?search=a jobs/1/job_events/?not__search=a ad_hoc_commands/1/events/?search=a
		activity_stream/?search=a users/1/activity_stream/?changes__contains=a notifications/?search=a notifications/?recipients__gt=a
		projects/?scm_url__startswith=a job_templates/?host_config_key__gt=a schedules/?extra_data__contains=a inventories/?host_filter__contains=a`) {
		if err := Check(nil, request(target)); err == nil || scrub.Text(err.Error()) != err.Error() {
			t.Errorf("%s: %v", target, err)
		}
	}
	for _, target := range strings.Fields(`hosts/?search=variables hosts/?name__icontains=stdout&order_by=-name hosts/?host_filter=name=token-01+and+groups__name=db
		hosts/?inventory__search=prod jobs/1/job_events/?failed=true&task__icontains=a&host__search=web job_templates/?ask_variables_on_launch=true
		jobs/?status=error credentials/?credential_type__name=a inventories/1/script/?hostvars=1 hosts/?ansible_facts_modified__gt=2026`) {
		if err := Check(nil, request(target)); err != nil {
			t.Errorf("%s: %v", target, err)
		}
	}
}

func TestEventsLoseTheirRunsSecrets(t *testing.T) {
	events := `{"count":2,"results":[{"type":"job_event","job":1,"stdout":"said hunter"},{"type":"job_event","job":2,"event_data":{"res":{"msg":"said gatherer"}}}]}`
	replies := map[string]string{
		"hosts/5/job_events/": events, "hosts/6/job_events/": strings.ReplaceAll(events, `"job":2`, `"job":3`),
		"jobs/1/": `{"extra_vars":"password: hunter"}`, "jobs/2/": `{"artifacts":{"api_key":"gatherer"}}`,
	}
	s := session(t, replies)
	result, err := Read(t.Context(), s, request("hosts/5/job_events/"), []string{"*"})
	if err != nil || strings.Count(string(result.Data), "said $masked$") != 2 {
		t.Errorf("got %s, %v", result.Data, err)
	}
	if result, err := Read(t.Context(), s, request("hosts/6/job_events/"), nil); err == nil {
		t.Errorf("events of a run that cannot be read were shown: %s", result.Data)
	}
}

func TestReply(t *testing.T) {
	s := session(t, nil)
	for _, c := range []struct {
		method, target string
		sent           any
		status         int
		body, want     string
	}{
		{"DELETE", "hosts/3/", nil, 204, "", "Deleted hosts/3/"},
		{"DELETE", "inventories/3/", nil, 202, "", "in the background"},
		{"POST", "jobs/3/cancel/", nil, 202, "", "may still show as running"},
		{"POST", "groups/1/hosts/", map[string]any{"id": 3}, 204, "", "Added 3 to groups/1/hosts/"},
		{"POST", "groups/1/hosts/", map[string]any{"id": 3, "disassociate": false}, 204, "", "Removed 3 from"},
		{"POST", "job_templates/1/launch/", nil, 201, `{"id":3,"type":"job","ignored_fields":{"limit":"web1"}}`, `{"warning":"AAP ignored limit,`},
		{"POST", "jobs/1/relaunch/", nil, 201, `{"id":3,"type":"job","forks":5,"limit":"web1","job_env":{"A":"b"}}`, `"id":3,"type":"job","limit":"web1","next":"Call wait_for_job`},
		{"POST", "job_templates/1/launch/", nil, 201, `{"id":3,"type":"workflow_job","ignored_fields":{}}`, `{"link":"` + s.Base + `/#/jobs/workflow/3/output"`},
	} {
		r := request(c.target)
		r.Method, r.Body = c.method, c.sent
		result, err := Reply(nil, s, r, &rest.Reply{Status: c.status, Body: []byte(c.body)}, nil)
		if err != nil || result.Status != c.status || !strings.Contains(string(result.Data), c.want) {
			t.Errorf("%s %s gave %s, %v; want %s", c.method, c.target, result.Data, err, c.want)
		}
	}
}

func TestNoSecretInTheRecordings(t *testing.T) {
	files, _ := filepath.Glob(filepath.Join(testenv.Shared(t, "awx/recordings"), "*.jsonl"))
	secrets := 0
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for line := range strings.Lines(string(data)) {
			reply := gjson.Get(line, "response.body")
			body := cmp.Or(reply.Str, reply.Raw)
			secrets += strings.Count(body, "FAKE-")
			_, target, _ := strings.Cut(gjson.Get(line, "request.path").Str, "/v2/")
			for _, selected := range [][]string{nil, {"*"}} {
				if got := shown(target, body, selected...); strings.Contains(got, "FAKE-") || !json.Valid([]byte(got)) {
					t.Errorf("%s %q: %.300s", gjson.Get(line, "name"), selected, got)
				}
			}
		}
	}
	if secrets == 0 {
		t.Error("the recordings hold no secret to find")
	}
}
