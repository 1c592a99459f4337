package everyday

import (
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"
)

// world is an organization with a night of runs behind it. It reaches AAP directly, and not through aap-mcp.
type world struct {
	t           *testing.T
	url, token  string
	playbooks   string        // a Git address
	poll        time.Duration // between two looks at a run
	waitSeconds int           // the real time that 45 seconds take there

	ids     map[string]int64 // by name, without the prefix
	tonight time.Time        // when the nightly schedule fires next
}

// in is the world for a job's own test.
func (w *world) in(t *testing.T) *world {
	own := *w
	own.t = t
	return &own
}

// try sends a request such as "GET hosts/1/", and gives its status and reply.
func (w *world) try(request, body string) (int, gjson.Result) {
	w.t.Helper()
	method, path, _ := strings.Cut(named(request), " ")
	r, err := http.NewRequest(method, w.url+"/api/v2/"+path, strings.NewReader(named(body)))
	if err != nil {
		w.t.Fatal(err)
	}
	r.Header = http.Header{"Authorization": {"Bearer " + w.token}, "Content-Type": {"application/json"}}
	response, err := http.DefaultClient.Do(r)
	if err != nil {
		w.t.Fatal(err)
	}
	defer response.Body.Close()
	reply, _ := io.ReadAll(response.Body) // a part of it fails the check that follows
	return response.StatusCode, gjson.ParseBytes(reply)
}

func (w *world) do(request, format string, args ...any) gjson.Result {
	w.t.Helper()
	status, reply := w.try(request, fmt.Sprintf(format, args...))
	if status >= http.StatusMultipleChoices {
		w.t.Fatalf("%s: %d %.500s", request, status, reply.Raw)
	}
	return reply
}

func (w *world) get(format string, args ...any) gjson.Result {
	w.t.Helper()
	return w.do("GET "+fmt.Sprintf(format, args...), "")
}

// find reads the one object of a name, or gives nothing.
func (w *world) find(collection, name string) gjson.Result {
	return w.get("%s/?name=%s", collection, url.QueryEscape(named("~"+name))).Get("results.0")
}

// at is the path of an object that was made here.
func (w *world) at(collection, name string) string {
	return fmt.Sprintf("%s/%d/", collection, w.ids[name])
}

func (w *world) create(path, name, format string, args ...any) {
	w.t.Helper()
	w.ids[name] = w.do("POST "+path, `{"name":"~%s",%s}`, name, fmt.Sprintf(format, args...)).Get("id").Int()
}

func (w *world) attach(path, name string) { w.do("POST "+path, `{"id":%d}`, w.ids[name]) }

func (w *world) await(what string, done func() bool) {
	w.t.Helper()
	for deadline := time.Now().Add(15 * time.Minute); !done(); time.Sleep(w.poll) {
		if time.Now().After(deadline) {
			w.t.Fatal("still waiting for " + what)
		}
	}
}

// settle waits until all runs have ended, and their results are stored.
func (w *world) settle() {
	w.await("the runs", func() bool {
		return w.get("unified_jobs/?name__startswith=~&status__in=new,pending,waiting,running").Get("count").Int() == 0
	})
	for _, id := range w.get("jobs/?name__startswith=~").Get("results.#.id").Array() {
		w.await("the events", func() bool { return w.get("jobs/%s/", id).Get("event_processing_finished").Bool() })
	}
}

// launch starts templates, and notes the last run of each as "run of NAME".
func (w *world) launch(templates ...string) {
	for _, name := range templates {
		w.ids["run of "+name] = w.do("POST "+w.at("job_templates", name)+"launch/", "{}").Get("id").Int()
	}
	w.settle()
}

func (w *world) build() {
	w.ids = map[string]int64{}
	if w.get("organizations/?name__startswith=~").Get("count").Int() > 0 {
		w.t.Fatalf("an organization's name begins with %s already; give another -prefix", named("~"))
	}
	if *disposable {
		w.t.Cleanup(w.remove)
	}
	w.create("organizations/", "shop", `"description":"Made by packaging/everyday.sh"`)
	w.create("projects/", "playbooks", `"organization":%d,"scm_type":"git","scm_url":%q`, w.ids["shop"], w.playbooks)
	w.buildInventories()
	w.settle()
	w.buildTemplates()
	w.buildAccess()

	// The night: ten runs. Between the two deploys, someone edits a group and the template.
	w.launch("deploy", "backup", "archive", "check", "legacy-report")
	w.ids["good deploy"] = w.ids["run of deploy"]
	w.do("PATCH "+w.at("groups", "eu"), `{"variables":"http_port: 80"}`)
	w.do("PATCH "+w.at("job_templates", "deploy"), `{"extra_vars":"release: 2\napi_token: made-up-token"}`)
	w.launch("deploy", "backup", "archive", "check", "backup")
}

// tuning is a commented document of 9 kB.
func tuning() string {
	text := "# The web tier. Do not reorder.\nhttp_port: 8081 # behind the proxy\n" +
		"workers: 4\ndb_password: made-up-password\n"
	for i := 0; len(text) < 9000; i++ {
		text += fmt.Sprintf("# Knob %d is explained in section %[1]d of the runbook.\nknob_%03[1]d: {size: %[1]d}\n", i)
	}
	return text
}

func (w *world) buildInventories() {
	const local = `"organization":%d,"variables":"ansible_connection: local\nhttp_port: 8080"`
	w.create("inventories/", "staging", local, w.ids["shop"])
	w.create("inventories/", "production", local, w.ids["shop"])
	group := func(name, inventory, variables string, hosts ...string) {
		w.create("groups/", name, `"inventory":%d,"variables":%q`, w.ids[inventory], variables)
		for _, host := range hosts {
			w.create(w.at("groups", name)+"hosts/", host, `"inventory":%d`, w.ids[inventory])
		}
	}
	group("web", "staging", tuning(), "web01", "web02")
	group("eu", "staging", "http_port: 8082", "web03", "web04")
	group("db", "staging", "", "db01", "db02")
	w.attach(w.at("groups", "web")+"children/", "eu")
	w.do("PATCH "+w.at("hosts", "db01"), `{"variables":%q}`, fullDisk)
	group("rack4", "production", "", numbered("node", 40)...)
}

const fullDisk = "# Ordered a larger one.\ndisk_free_mb: 120\nansible_become_password: made-up-become\n"

func numbered(stem string, n int) (names []string) {
	for i := range n {
		names = append(names, fmt.Sprintf("%s%02d", stem, i+1))
	}
	return names
}

func (w *world) buildTemplates() {
	template := func(name, playbook, limit, more string) {
		w.create("job_templates/", name, `"project":%d,"inventory":%d,"playbook":%q,"limit":%q%s`,
			w.ids["playbooks"], w.ids["staging"], playbook, limit, more)
	}
	template("deploy", "deploy.yml", "~web", `,"extra_vars":"release: 1\napi_token: made-up-token",`+
		`"ask_job_type_on_launch":true,"ask_diff_mode_on_launch":true,"ask_limit_on_launch":true`)
	template("backup", "backup.yml", "~db", "")
	template("archive", "backup.yml", "~db01", "")
	template("check", "check.yml", "", `,"use_fact_cache":true`)
	template("migrate", "migrate.yml", "~db02", "")
	for _, name := range []string{"legacy-report", "legacy-a", "legacy-b", "legacy-c"} {
		template(name, "check.yml", "~web01", "")
	}
	chat := httptest.NewServer(http.NotFoundHandler())
	w.t.Cleanup(chat.Close)
	w.create("notification_templates/", "chat", `"organization":%d,"notification_type":"webhook",`+
		`"notification_configuration":{"url":%q,"headers":{}}`, w.ids["shop"], chat.URL)
	// On a template that never runs here, so that nothing is sent.
	template("rollback", "deploy.yml", "~web", "")
	w.attach(w.at("job_templates", "rollback")+"notification_templates_error/", "chat")

	tokyo := time.FixedZone("", 9*60*60)
	w.tonight = time.Now().Add(5 * time.Hour).Truncate(time.Hour).UTC()
	start := "DTSTART;TZID=Asia/Tokyo:" + w.tonight.In(tokyo).Format("20060102T150405")
	w.create(w.at("job_templates", "backup")+"schedules/", "nightly", `"rrule":"%s RRULE:FREQ=DAILY;INTERVAL=1"`, start)
	w.create(w.at("job_templates", "check")+"schedules/", "often",
		`"rrule":"%s RRULE:FREQ=MINUTELY;INTERVAL=10;COUNT=30"`, start)

	w.create("workflow_job_templates/", "release", `"organization":%d`, w.ids["shop"])
	nodes := w.at("workflow_job_templates", "release") + "workflow_nodes/"
	gate := fmt.Sprintf("workflow_job_template_nodes/%s/", w.do("POST "+nodes, "{}").Get("id"))
	w.do("POST "+gate+"create_approval_template/", `{"name":"~go-ahead"}`)
	check := w.do("POST "+nodes, `{"unified_job_template":%d}`, w.ids["check"])
	w.do("POST "+gate+"success_nodes/", `{"id":%s}`, check.Get("id"))
}

func (w *world) buildAccess() {
	roleOf := func(path, role string) string {
		return "roles/" + w.get("%s", path).Get("summary_fields.object_roles."+role+".id").Raw + "/"
	}
	w.create("teams/", "ops", `"organization":%d`, w.ids["shop"])
	w.ids["operator"] = w.do("POST users/", `{"username":"~operator","password":%q}`, rand.Text()).Get("id").Int()
	w.attach(w.at("teams", "ops")+"users/", "operator")
	w.attach(roleOf(w.at("job_templates", "deploy"), "execute_role")+"teams/", "ops")
}

// remove deletes the organization, with all that is in it.
func (w *world) remove() {
	for _, collection := range []string{
		"workflow_jobs", "jobs", "workflow_job_templates", "job_templates", "projects", "inventories", "credentials",
		"notification_templates", "teams",
	} {
		owner := "organization"
		if collection == "workflow_jobs" {
			owner = "workflow_job_template__organization"
		}
		rows := w.get("%s/?page_size=200&%s=%d", collection, owner, w.ids["shop"])
		for _, id := range rows.Get("results.#.id").Array() {
			path := fmt.Sprintf("%s/%s/", collection, id)
			w.await("the deletion of "+path, func() bool {
				status, _ := w.try("DELETE "+path, "")
				if status == http.StatusForbidden { // it still runs
					w.try("POST "+path+"cancel/", "{}")
				}
				return status != http.StatusConflict && status != http.StatusForbidden
			})
		}
	}
	w.try("DELETE "+w.at("users", "operator"), "")
	w.do("DELETE "+w.at("organizations", "shop"), "")
}
