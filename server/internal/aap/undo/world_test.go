package undo_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/config"
	"github.com/aap-mcp/aap-mcp/server/internal/demo"
	"github.com/aap-mcp/aap-mcp/server/internal/servertest"
)

// backend gives the AAP to test against. Its clock races, so that no sync has to be waited for.
var backend = func() (handler http.Handler, token string) {
	var minutes atomic.Int64
	start := time.Now()
	return demo.WithClock(func() time.Time { return start.Add(time.Duration(minutes.Add(1)) * time.Minute) }), demo.Token
}

// world is an organization in AAP, and a client that reaches it through the product.
type world struct {
	t       *testing.T
	aap     http.Handler
	token   string
	front   *httptest.Server // where the product finds aap
	options server.Options
	server  *servertest.Server
	client  *servertest.Client
	window  *servertest.Window
	told    lockedText // the product's log, and all that it has replied and shown

	mu       sync.Mutex
	requests []string // the product's, such as "PATCH hosts/1/"
	// around, if set, stands in for each write of the product's.
	around func(w http.ResponseWriter, r *http.Request, send func(http.ResponseWriter))
}

const (
	hostVariables = "# the rack by the door\nrack: 4  # since spring\ndb_password: made-up-host-secret\nnote: $ask $id:x $masked$"
	rule          = `"rrule":"DTSTART:20450101T030000Z RRULE:FREQ=DAILY;INTERVAL=1"`
)

// seed builds the world. <kind name> stands for an object's id.
var seed = `
organizations/ {"name":"undo-org"}
users/ {"username":"undo-user","password":"made-up-user-secret"}
teams/ {"name":"undo-team","organization":<organizations undo-org>}
instance_groups/ {"name":"undo-east"}
instance_groups/ {"name":"undo-west"}
credentials/ {"name":"undo-ssh","organization":<organizations undo-org>,"credential_type":<credential_types Machine>,"inputs":{"username":"a","password":"made-up-ssh-secret"}}
credentials/ {"name":"undo-ssh2","organization":<organizations undo-org>,"credential_type":<credential_types Machine>,"inputs":{"username":"b"}}
notification_templates/ {"name":"undo-chat","organization":<organizations undo-org>,"notification_type":"webhook","notification_configuration":{"url":"http://127.0.0.1:9/","headers":{}}}
projects/ {"name":"undo-project","organization":<organizations undo-org>,"scm_type":"git","scm_url":"git://127.0.0.1:9418/live.git"}
inventories/ {"name":"undo-inv","organization":<organizations undo-org>,"variables":"# why\nenv: test"}
inventories/ {"name":"undo-spare","organization":<organizations undo-org>}
inventories/<inventories undo-inv>/instance_groups/ {"id":<instance_groups undo-east>}
inventory_sources/ {"name":"undo-source","inventory":<inventories undo-inv>,"source":"scm","source_project":<projects undo-project>,"source_path":"hosts.ini"}
groups/ {"name":"undo_top","inventory":<inventories undo-inv>}
groups/ {"name":"undo_other","inventory":<inventories undo-inv>}
groups/<groups undo_top>/children/ {"name":"undo_web","description":"front","variables":"# tuned\nworkers: 6"}
groups/<groups undo_web>/children/ {"name":"undo_leaf"}
groups/<groups undo_web>/children/ {"name":"undo_shared"}
groups/<groups undo_other>/children/ {"id":<groups undo_shared>}
groups/<groups undo_web>/hosts/ {"name":"undo-a","description":"first","variables":` + quote(hostVariables) + `}
groups/<groups undo_other>/hosts/ {"id":<hosts undo-a>}
groups/<groups undo_web>/hosts/ {"name":"undo-b","enabled":false}
groups/<groups undo_leaf>/hosts/ {"name":"undo-c"}
job_templates/ {"name":"undo-deploy","project":<projects undo-project>,"playbook":"deploy.yml","inventory":<inventories undo-inv>,"limit":"undo_web","extra_vars":"# keep\napi_token: made-up-template-secret","survey_enabled":true,"ask_limit_on_launch":true,"ask_inventory_on_launch":true,"ask_credential_on_launch":true,"ask_labels_on_launch":true}
job_templates/ {"name":"undo-check","project":<projects undo-project>,"playbook":"deploy.yml","inventory":<inventories undo-inv>}
job_templates/<job_templates undo-deploy>/survey_spec/ {"name":"","description":"","spec":[{"question_name":"V","variable":"v","type":"text","required":false,"default":"1"},{"question_name":"K","variable":"k","type":"password","required":false,"default":""}]}
job_templates/<job_templates undo-deploy>/credentials/ {"id":<credentials undo-ssh>}
job_templates/<job_templates undo-deploy>/labels/ {"name":"undo-label","organization":<organizations undo-org>}
job_templates/<job_templates undo-deploy>/instance_groups/ {"id":<instance_groups undo-west>}
job_templates/<job_templates undo-deploy>/instance_groups/ {"id":<instance_groups undo-east>}
job_templates/<job_templates undo-deploy>/notification_templates_error/ {"id":<notification_templates undo-chat>}
role_team_assignments/ {"team":<teams undo-team>,"role_definition":<role_definitions JobTemplate Execute>,"object_id":"<job_templates undo-deploy>"}
role_user_assignments/ {"user":<users undo-user>,"role_definition":<role_definitions Inventory Admin>,"object_id":"<inventories undo-inv>"}
schedules/ {"name":"undo-nightly","unified_job_template":<job_templates undo-deploy>,` + rule + `,"limit":"undo-a","inventory":<inventories undo-inv>,"extra_data":{"v":"2"}}
schedules/<schedules undo-nightly>/credentials/ {"id":<credentials undo-ssh2>}
workflow_job_templates/ {"name":"undo-flow","organization":<organizations undo-org>,"job_tags":"app"}
workflow_job_template_nodes/ {"identifier":"undo-last","workflow_job_template":<workflow_job_templates undo-flow>,"unified_job_template":<job_templates undo-deploy>,"limit":"undo-c"}
workflow_job_template_nodes/ {"identifier":"undo-gate","workflow_job_template":<workflow_job_templates undo-flow>}
workflow_job_template_nodes/ {"identifier":"undo-first","workflow_job_template":<workflow_job_templates undo-flow>,"unified_job_template":<job_templates undo-check>}
workflow_job_template_nodes/<nodes undo-gate>/create_approval_template/ {"name":"undo-approval","description":"Go on?","timeout":60}
workflow_job_template_nodes/<nodes undo-first>/success_nodes/ {"id":<nodes undo-gate>}
workflow_job_template_nodes/<nodes undo-gate>/success_nodes/ {"id":<nodes undo-last>}
workflow_job_template_nodes/<nodes undo-last>/credentials/ {"id":<credentials undo-ssh2>}
schedules/ {"name":"undo-weekly","unified_job_template":<workflow_job_templates undo-flow>,` + rule + `}`

func quote(text string) string {
	quoted, _ := json.Marshal(text)
	return string(quoted)
}

// build makes the world's objects.
var build = func(w *world) {
	for line := range strings.Lines(strings.TrimSpace(seed)) {
		w.direct("POST " + line)
		if w.t.Failed() {
			w.t.FailNow()
		}
	}
}

// start makes a world. With no window, it is as under serve.
func start(t *testing.T, window *servertest.Window) *world {
	w := &world{t: t, window: window}
	w.aap, w.token = backend()
	build(w)
	w.front = httptest.NewServer(http.HandlerFunc(w.serve))
	t.Cleanup(w.front.Close)
	w.options = server.Options{
		Settings: servertest.Settings(w.front.URL), Tokens: server.Tokens{AAP: w.token},
		Logger: slog.New(slog.NewTextHandler(&w.told, &slog.HandlerOptions{Level: slog.LevelDebug})),
	}
	w.options.Settings.ToolsetModes = map[string]config.Mode{"everything": config.OnDemand}
	if window != nil {
		w.options.Approver = window
	}
	w.restart()
	return w
}

// restart starts the product with the present options.
func (w *world) restart() {
	if w.server != nil {
		w.server.Close()
	}
	w.server = servertest.Start(w.t, w.options)
	w.client = w.server.Connect("/mcp", servertest.Key)
}

func journalKey(bool) (string, error) { return "made-up journal key", nil }

// restartOn starts the product with a journal on the disk.
func (w *world) restartOn(dir string) {
	w.options.JournalDir = dir
	w.options.JournalKey = journalKey
	w.restart()
}

type lockedText struct {
	mu   sync.Mutex
	text []byte
}

func (l *lockedText) Write(more []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.text = append(l.text, more...)
	return len(more), nil
}

// toldNoSecret looks for the world's secrets in all that the product has put out.
func (w *world) toldNoSecret() {
	w.t.Helper()
	audit, _ := os.ReadFile(w.server.AuditFile)
	fmt.Fprint(&w.told, string(audit), w.client.OK("list_changes", `{}`), w.server.Changes())
	w.told.mu.Lock()
	defer w.told.mu.Unlock()
	if at := bytes.Index(w.told.text, []byte("made-up-")); at >= 0 {
		w.t.Errorf("a secret came out after %s", w.told.text[max(0, at-300):at])
	}
}

func (w *world) serve(out http.ResponseWriter, r *http.Request) {
	w.mu.Lock()
	w.requests = append(w.requests, r.Method+" "+strings.TrimPrefix(r.URL.Path, "/api/v2/"))
	around := w.around
	w.mu.Unlock()
	send := func(out http.ResponseWriter) { w.aap.ServeHTTP(out, r) }
	if around == nil || r.Method == http.MethodGet {
		send(out)
		return
	}
	around(out, r, send)
}

func (w *world) intercept(around func(http.ResponseWriter, *http.Request, func(http.ResponseWriter))) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.around = around
}

// take gives the product's requests since the last call, and those of them that write.
func (w *world) take() (all, writes []string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	all = w.requests
	w.requests = nil
	return all, slices.DeleteFunc(slices.Clone(all), func(line string) bool { return strings.HasPrefix(line, "GET") })
}

// direct sends a request such as `PATCH hosts/<hosts undo-a>/ {...}` past the product, as a colleague would.
func (w *world) direct(line string) gjson.Result {
	w.t.Helper()
	parts := append(strings.SplitN(strings.TrimSpace(w.fill(line)), " ", 3), "")
	request := httptest.NewRequest(parts[0], "/api/v2/"+parts[1], strings.NewReader(parts[2]))
	request.Header.Set("Authorization", "Bearer "+w.token)
	request.Header.Set("Content-Type", "application/json")
	recorder := httptest.NewRecorder()
	w.aap.ServeHTTP(recorder, request)
	body, _ := io.ReadAll(recorder.Body)
	if recorder.Code >= http.StatusBadRequest {
		w.t.Errorf("%s: %d %s", line, recorder.Code, body)
	}
	return gjson.ParseBytes(body)
}

var named = regexp.MustCompile(`<(\w+) ([\w -]+)>`)

func (w *world) fill(text string) string {
	return named.ReplaceAllStringFunc(text, func(match string) string {
		found := named.FindStringSubmatch(match)
		list := map[string]string{"users": "users/?username=", "nodes": "workflow_job_template_nodes/?identifier="}[found[1]]
		if list == "" {
			list = found[1] + "/?name="
		}
		if found[1] == "role" { // such as <role undo-check execute_role>
			template, role, _ := strings.Cut(found[2], " ")
			return w.direct("GET job_templates/<job_templates " + template + ">/").Get("summary_fields.object_roles." + role + ".id").Raw
		}
		return w.direct("GET " + list + url.QueryEscape(found[2])).Get("results.0.id").Raw
	})
}

// change makes a call such as `hosts_destroy {"id":4}`, and gives the id of its change.
func (w *world) change(call string) string {
	w.t.Helper()
	name, arguments, _ := strings.Cut(w.fill(call), " ")
	reply := w.client.Call(name, arguments)
	if token := confirmToken.FindStringSubmatch(reply.Text); token != nil {
		reply = w.client.Call(name, strings.TrimSuffix(arguments, "}")+`,"confirm_token":"`+token[1]+`"}`)
	}
	fmt.Fprint(&w.told, reply.Text)
	id := changeID.FindString(reply.Text)
	if id == "" { // the reply is the user's own document
		id = changeID.FindString(w.client.OK("list_changes", `{}`))
	}
	if reply.IsError || id == "" || strings.Contains(reply.Text, "unexpected") {
		w.t.Fatalf("%s: %s", call, reply.Text)
	}
	return id
}

var (
	changeID     = regexp.MustCompile(`chg-\w+`)
	confirmToken = regexp.MustCompile(`confirm_token\W+([\w-]{16,})`)
)

// undo takes a change back with one click, and gives the undo's own id.
func (w *world) undo(id string) string {
	w.t.Helper()
	if w.window == nil {
		return w.change(`undo_change {"id":"` + id + `"}`)
	}
	w.window.Take()
	undo := w.change(`undo_change {"id":"` + id + `"}`)
	if headline := w.asked().Preview.Headline; !strings.HasPrefix(headline, "Undo a change: ") || len(headline) > 160 {
		w.t.Errorf("the undo's headline is %q", headline)
	}
	return undo
}

// asked is the one question since the last call.
func (w *world) asked() approval.Request {
	w.t.Helper()
	asked, _ := w.window.Take()
	if len(asked) != 1 {
		w.t.Fatalf("there were %d questions: %+v", len(asked), asked)
	}
	fmt.Fprint(&w.told, asked[0])
	return asked[0]
}

// refuses checks that an undo names some words, and sends nothing.
func (w *world) refuses(id string, words ...string) {
	w.t.Helper()
	w.take()
	refusal := gjson.Get(w.client.Fails("undo_change", `{"id":"`+id+`"}`), "error").Str
	for _, word := range words {
		if !strings.Contains(refusal, word) {
			w.t.Errorf("the refusal lacks %q: %s", word, refusal)
		}
	}
	if _, writes := w.take(); len(writes) > 0 || strings.Contains(refusal, "made-up") {
		w.t.Errorf("the refusal %s came with %q", refusal, writes)
	}
}

var (
	notifications = "notification_templates_started notification_templates_success notification_templates_error "
	// dumped has the lists of each kind.
	dumped = map[string]string{
		"inventories": "labels instance_groups", "inventory_sources": "", "hosts": "", "groups": "hosts children",
		"job_templates":          notifications + "credentials labels instance_groups survey_spec",
		"workflow_job_templates": "notification_templates_approvals survey_spec", "schedules": "credentials",
		"workflow_job_template_nodes": "credentials success_nodes failure_nodes always_nodes",
		"credentials":                 "", "projects": "", "teams": "users", "notification_templates": "",
	}
	volatile = regexp.MustCompile(`^(id|url|related|summary_fields|created|modified|status|last_.*|next_.*|total_.*|has_.*|` +
		`.*_nodes|.*_failures|scm_revision|local_path)$`)
)

// dump describes the world with no ids: a line for each field, list and role.
func (w *world) dump() (lines []string) {
	nameOf := func(row gjson.Result) string {
		return row.Get("name").Str + row.Get("identifier").Str + row.Get("username").Str
	}
	for kind, lists := range dumped {
		filter := "name__startswith=undo"
		if kind == "workflow_job_template_nodes" {
			filter = "workflow_job_template__name__startswith=undo"
		}
		for _, row := range w.direct("GET " + kind + "/?page_size=200&" + filter).Get("results").Array() {
			at := kind + " " + nameOf(row) + " of " + row.Get("summary_fields.workflow_job_template.name").Str + " "
			for field, value := range row.Map() {
				switch target := row.Get("summary_fields." + field); {
				case volatile.MatchString(field):
				case target.Exists() && value.Type == gjson.Number:
					lines = append(lines, at+field+" -> "+target.Get("[name,description,timeout]").Raw)
				default:
					lines = append(lines, fmt.Sprint(at, field, " = ", value.Value()))
				}
			}
			for list := range strings.FieldsSeq(lists) {
				if strings.HasSuffix(list, "_nodes") && len(row.Get(list).Array()) == 0 {
					continue
				}
				found := w.direct(fmt.Sprintf("GET %s/%s/%s/", kind, row.Get("id").Raw, list))
				if list == "survey_spec" {
					lines = append(lines, fmt.Sprint(at, list, " = ", found.Value()))
				}
				for i, member := range found.Get("results").Array() {
					if list != "instance_groups" {
						i = 0
					}
					lines = append(lines, fmt.Sprint(at, list, " ", i, " ", nameOf(member)))
				}
			}
		}
	}
	for _, grants := range []string{"team_assignments/?team=<teams undo-team>", "user_assignments/?user=<users undo-user>"} {
		for _, row := range w.direct("GET role_" + grants).Get("results").Array() {
			lines = append(lines, grants[:4]+row.Get("summary_fields.[role_definition.name,content_object.name]").Raw)
		}
	}
	slices.Sort(lines)
	return lines
}

func (w *world) is(when string, want []string) {
	w.t.Helper()
	if difference := cmp.Diff(want, w.dump()); difference != "" {
		w.t.Fatalf("%s, the world differs:\n%s", when, difference)
	}
}
