package plan_test

import (
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server/approval"
)

func TestARackGoesOutAndComesBackWithOneClickEach(t *testing.T) {
	r := start(t)
	ids := r.addHosts(40)
	reply, asked := r.apply(1,
		`{"name":"out","tool":"groups_create","arguments":{"name":"maintenance","inventory":2}}`,
		`{"tool":"groups_hosts_create","arguments":{"id":"$id:out"},`+each(`{"requestBody":{"id":%d}}`, ids)+`}`,
		`{"tool":"hosts_partial_update","arguments":{"enabled":false},`+each(`{"id":%d}`, ids)+`}`)

	var rows []string
	for _, row := range asked[0].Preview.Rows {
		rows = append(rows, fmt.Sprint(row.Steps, " ", row.Preview.Title, " ", len(row.Targets)))
	}
	want := []string{"1 Create a group 1", "2 Add a host to a group 40", "3 Edit a host 40"}
	if !slices.Equal(rows, want) {
		t.Errorf("the rows are %q", rows)
	}
	has(t, told(asked[0].Preview), "rack000", "rack039", "maintenance", `"old":"true","new":"false"`, "<new in step 1>")
	has(t, asked[0].Preview.Headline, "Make 81 changes", "disable 40 hosts")
	has(t, asked[0].Preview.Rows[2].Preview.Headline, "Disable 40 hosts")
	if strings.Contains(asked[0].Preview.Headline, "A plan of a test") {
		t.Errorf("the model's summary is in the headline %q", asked[0].Preview.Headline)
	}
	has(t, reply, `"writes":81`, "change_id")
	group := gjson.Get(reply, "done.0.made.0").Raw
	if out := r.direct("GET groups/"+group+"/hosts/?enabled=false", "").Get("count").Int(); out != 40 {
		t.Errorf("%d hosts are out", out)
	}

	var steps []string
	for i := range ids {
		steps = append(steps, fmt.Sprintf(`{"tool":"hosts_partial_update","arguments":{"id":"rack%03d","enabled":true}}`, i))
	}
	reply, asked = r.apply(1, steps...)
	if len(reply) > 1000 || len(asked[0].Preview.Rows) != 1 {
		t.Errorf("40 like steps have %d rows, and a reply of %d bytes", len(asked[0].Preview.Rows), len(reply))
	}
	if back := r.direct("GET groups/"+group+"/hosts/?enabled=true", "").Get("count").Int(); back != 40 {
		t.Errorf("%d hosts are back", back)
	}
}

func onboarding() []string {
	var web, db []string
	for i := range 15 {
		web = append(web, fmt.Sprintf("pay-web%02d", i))
		db = append(db, fmt.Sprintf("pay-db%02d", i))
	}
	return []string{
		`{"name":"project","tool":"projects_create","wait":true,"arguments":{"name":"Pay","organization":1,
			"scm_type":"git","scm_url":"https://git.example/pay.git"}}`,
		`{"name":"inventory","tool":"inventories_create","arguments":{"name":"Pay hosts","organization":1}}`,
		`{"tool":"groups_create","arguments":{"inventory":"$id:inventory"},"each":[{"name":"pay_web"},{"name":"pay_db"}]}`,
		`{"tool":"groups_hosts_create","arguments":{"id":"pay_web"},` + each(`{"name":%q}`, web) + `}`,
		`{"tool":"hosts_create","arguments":{"inventory":"Pay hosts"},` + each(`{"name":%q}`, db) + `}`,
		`{"tool":"groups_hosts_create","arguments":{"id":"pay_db"},` + each(`{"requestBody":{"id":%q}}`, db) + `}`,
		`{"name":"key","tool":"credentials_create","arguments":{"name":"Pay SSH","organization":1,"credential_type":1,
			"inputs":{"username":"pay","password":"$ask"}}}`,
		`{"name":"template","tool":"job_templates_create","arguments":{"name":"Deploy pay","project":"$id:project",
			"inventory":"$id:inventory","playbook":"check.yml","limit":"pay_web","survey_enabled":true}}`,
		`{"tool":"job_templates_credentials_create","arguments":{"id":"$id:template","requestBody":{"id":"$id:key"}}}`,
		`{"tool":"job_templates_survey_spec_create","arguments":{"id":"Deploy pay","name":"","description":"","spec":[
			{"question_name":"Release","variable":"release","type":"text","required":true,"default":""}]}}`,
		`{"tool":"job_templates_schedules_create","arguments":{"id":"$id:template","name":"Nightly pay",
			"rrule":"DTSTART:20400101T030000Z RRULE:FREQ=DAILY;INTERVAL=1","extra_data":{"release":"1"}}}`,
		`{"tool":"job_templates_notification_templates_error_create",
			"arguments":{"id":"$id:template","requestBody":{"id":"On-call chat"}}}`,
		`{"tool":"role_team_assignments_create",
			"arguments":{"team":"Developers","role_definition":"JobTemplate Execute","object_id":"$id:template"}}`,
		`{"tool":"job_templates_launch_create","arguments":{"id":"$id:template","extra_vars":{"release":"2"}}}`,
	}
}

func TestAnAppIsOnboardedWithOneClick(t *testing.T) {
	t.Parallel()
	r := start(t)
	reply, asked := r.apply(1, onboarding()...)
	if asked[0].Risk != approval.Destructive || len(asked[0].Secrets) != 1 || len(asked[0].Preview.Unknown) > 0 {
		t.Errorf("the question has the risk %s, the secrets %v and the unknowns %q",
			asked[0].Risk, asked[0].Secrets, asked[0].Preview.Unknown)
	}
	has(t, hostsOf(lastRow(asked[0])), "pay-web00", "pay-web14", "!pay-db")
	has(t, told(asked[0].Preview), "15 of 30 hosts in Pay hosts", "Pay SSH", "Deploy pay (job template)")
	audit, _ := os.ReadFile(r.AuditFile)
	has(t, reply+string(audit), "!"+typed, "!887766")
	job := r.direct("GET jobs/"+gjson.Get(reply, "done.@reverse.0.runs.0").Raw+"/", "")
	has(t, job.Raw, "Pay SSH", "Pay hosts", "pay_web")
}

func TestOneWindowTakesTheSecretsOfAllSteps(t *testing.T) {
	r := start(t)
	_, asked := r.apply(1,
		`{"tool":"edit_variables","arguments":{"kind":"host","set":{"db_password":"$ask"}},"each":[{"id":1},{"id":2}]}`,
		`{"tool":"edit_variables","arguments":{"kind":"host","id":1,"set":{"port":1}}}`)
	has(t, fmt.Sprint(asked[0].Secrets), "step 1.1 (web01): variables.db_password", "step 1.2 (web02)")
	has(t, r.direct("GET hosts/1/", "").Get("variables").Str, typed+"0", "port: 1")
	has(t, r.direct("GET hosts/2/", "").Get("variables").Str, typed+"1")
}

func TestStepsShareARowOnlyIfTheyDifferInTheirTargetAlone(t *testing.T) {
	r := start(t)
	r.answerWith(func(approval.Request) bool { return false })
	r.Fails("apply_changes", planOf(
		`{"tool":"hosts_partial_update","arguments":{"enabled":false},"each":[{"id":1},{"id":9},{"id":2},{"id":7}]}`,
		`{"tool":"hosts_create","arguments":{"inventory":1},
			"each":[{"name":"a"},{"name":"b"},{"name":"c","variables":"x: 1"}]}`,
	), "denied")
	var rows []string
	for _, row := range r.expectQuestions(1)[0].Preview.Rows {
		rows = append(rows, row.Steps+": "+strings.Join(row.Targets, " "))
	}
	want := []string{"1.1, 1.3: web01 web02", "1.2: old-web00", "1.4: stage-web01", "2.1 to 2.2: a b", "2.3: c"}
	if !slices.Equal(rows, want) {
		t.Errorf("the rows are %q, want %q", rows, want)
	}
	r.expectWrites()
}

func TestReadsAreSharedBetweenSteps(t *testing.T) {
	r := start(t)
	ids := r.addHosts(500)
	var names []string
	for i := range 250 {
		names = append(names, fmt.Sprintf("rack%03d", i))
	}
	trips := countRoundTrips(r)
	began := time.Now()
	var beforeWindow atomic.Int64
	r.answerWith(func(approval.Request) bool {
		t.Log("the window opened after", time.Since(began).Round(100*time.Millisecond))
		beforeWindow.Store(int64(trips()))
		r.intercept(nil)
		return true
	})
	r.apply(1,
		`{"tool":"hosts_partial_update","arguments":{"description":"moved"},`+each(`{"id":%q}`, names)+`}`,
		`{"tool":"hosts_partial_update","arguments":{"enabled":false},`+each(`{"id":%d}`, ids[250:])+`}`)
	requests := len(r.take())
	t.Logf("%d requests, and %d round trips before the window", requests, beforeWindow.Load())
	// At 300 ms each, fourteen leave time for the work between them.
	if requests > 1100 || beforeWindow.Load() > 14 {
		t.Error("that is too many for 500 edits")
	}
}

func TestTheWindowOpensAsSoonForLinksAndNewHosts(t *testing.T) {
	r := start(t)
	ids := r.addHosts(200)
	trips := countRoundTrips(r)
	r.answerWith(func(approval.Request) bool { return false })
	r.Fails("apply_changes", planOf(
		`{"tool":"groups_hosts_create","arguments":{"id":4},`+each(`{"requestBody":{"id":%d}}`, ids)+`}`,
		`{"tool":"groups_hosts_create","arguments":{"id":5},`+each(`{"name":"new%d"}`, ids)+`}`), "denied")
	requests := len(r.take())
	t.Logf("%d requests in %d round trips", requests, trips())
	if requests > 60 {
		t.Error("that is too many before the window")
	}
	if shown := r.expectQuestions(1)[0].Preview; len(shown.Rows) != 2 || shown.Undo.Extent != approval.Fully {
		t.Errorf("it has %d rows, and the undo %v", len(shown.Rows), shown.Undo)
	}
}

// countRoundTrips counts the longest chain of requests of which each began after the one before had ended.
func countRoundTrips(r *rig) func() int {
	var mu sync.Mutex
	longest := 0
	r.intercept(func(_ string, _ http.ResponseWriter, pass func()) {
		mu.Lock()
		own := longest + 1
		mu.Unlock()
		time.Sleep(300 * time.Millisecond) // so that those which are sent together overlap
		pass()
		mu.Lock()
		defer mu.Unlock()
		longest = max(longest, own)
	})
	return func() int {
		mu.Lock()
		defer mu.Unlock()
		return longest
	}
}

func TestTheReplyStaysSmallHoweverMuchIsMade(t *testing.T) {
	r := start(t)
	var lists []string
	for i := range 40 {
		lists = append(lists, fmt.Sprintf(`[{"name":"a%d"},{"name":"b%[1]d"},{"name":"c%[1]d"},{"name":"d%[1]d"}]`, i))
	}
	reply, _ := r.apply(1,
		`{"tool":"bulk_host_create_create","arguments":{"inventory":2},`+each(`{"hosts":%s}`, lists)+`}`)
	made := gjson.Get(reply, "done.0.made.#").Int()
	if len(reply) > 1000 || made < 100 || made+gjson.Get(reply, "done.0.more_ids").Int() != 160 {
		t.Errorf("the reply has %d bytes: %s", len(reply), reply)
	}
}
