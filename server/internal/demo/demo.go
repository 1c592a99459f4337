// Package demo is a small stateful AAP in plain AWX's layout, with made-up data.
// It runs no playbook and makes no connection.
package demo

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// Token is the token that the demo starts with.
const Token = "demo-token"

const (
	root    = "/api/v2/"
	version = "24.6.1-demo"
)

// Handler returns a new demo, whose changes last as long as it does.
func Handler() http.Handler { return WithClock(time.Now) }

// WithClock is Handler with another clock, for a test that does not want to wait for runs.
func WithClock(now func() time.Time) http.Handler {
	a := seed(now())
	a.clock = now
	return a
}

type request struct {
	method string
	path   string // below root
	query  url.Values
	accept string
	body   object

	readOnly bool // its token lacks the write scope
}

type reply struct {
	status int
	body   any // JSON, plain, html or nil
}

type (
	plain string
	html  string
)

var (
	noRoute   = reply{http.StatusNotFound, html("<!doctype html><title>Not Found</title>")}
	crashed   = reply{http.StatusInternalServerError, html("<!doctype html><title>Server Error (500)</title>")}
	noContent = reply{status: http.StatusNoContent}
)

func ok(body any) reply { return reply{http.StatusOK, body} }

func refuse(status int, format string, args ...any) reply {
	return reply{status, object{"detail": fmt.Sprintf(format, args...)}}
}

func invalid(field, format string, args ...any) reply {
	return reply{http.StatusBadRequest, object{field: []string{fmt.Sprintf(format, args...)}}}
}

// problem is a refusal in AWX's other form, one text under a key such as error or msg.
func problem(key, format string, args ...any) *reply {
	return &reply{http.StatusBadRequest, object{key: fmt.Sprintf(format, args...)}}
}

func (r request) notAllowed() reply {
	return refuse(http.StatusMethodNotAllowed, "Method %q not allowed.", r.method)
}

func (a *aap) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("X-API-Product-Name", "AWX")
	path, below := strings.CutPrefix(r.URL.Path, root)
	in := request{method: r.Method, path: path, query: r.URL.Query(), accept: r.Header.Get("Accept")}
	decoder := json.NewDecoder(http.MaxBytesReader(w, r.Body, 4<<20))
	decoder.UseNumber()
	badBody := decoder.Decode(&in.body)
	settleNumbers(in.body)
	public := path == "" || path == "ping/"
	scope := a.scopeOf(r)
	in.readOnly = scope == "read"

	switch {
	case !strings.HasSuffix(r.URL.Path, "/"):
		http.Redirect(w, r, r.URL.EscapedPath()+"/", http.StatusMovedPermanently)
	case r.URL.Path == "/api/":
		versions := object{"v2": root}
		ok(object{"description": "AWX REST API", "current_version": root, "available_versions": versions}).write(w)
	case !below:
		noRoute.write(w)
	case !public && scope == "":
		refuse(http.StatusUnauthorized, "The demo accepts the token %s.", Token).write(w)
	case scope == "read" && r.Method != http.MethodGet: // as in AWX, it cannot even delete itself
		refuse(http.StatusForbidden, "This needs the write scope.").write(w)
	case badBody != nil && !errors.Is(badBody, io.EOF):
		refuse(http.StatusBadRequest, "JSON parse error - %v", badBody).write(w)
	default:
		if !public {
			w.Header().Set("X-API-Product-Version", version)
		}
		a.handle(a.clock(), 1, in).write(w)
	}
}

// handle answers a user's request at a moment. The reply shares no memory with the store.
func (a *aap) handle(now time.Time, user int, r request) reply {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.advance(now)
	a.user = user
	a.readOnly = r.readOnly
	a.find("users", user).fields["last_login"] = a.stamp()
	a.tally()
	out := a.route(r)
	switch out.body.(type) {
	case nil, plain, html:
	default:
		data, err := json.Marshal(out.body)
		if err != nil {
			return refuse(http.StatusBadRequest, "This cannot be shown as JSON: %v", err)
		}
		out.body = json.RawMessage(data)
	}
	return out
}

func (r reply) write(w http.ResponseWriter) {
	switch body := r.body.(type) {
	case nil:
		w.WriteHeader(r.status)
	case plain, html:
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		if _, page := body.(html); page {
			w.Header().Set("Content-Type", "text/html; charset=utf-8")
		}
		w.WriteHeader(r.status)
		fmt.Fprint(w, body)
	default:
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(r.status)
		_ = json.NewEncoder(w).Encode(body) // fails only when the client has left
	}
}

func (a *aap) route(r request) reply {
	if out, found := a.platform(r); found {
		return out
	}
	parts := strings.Split(strings.TrimSuffix(r.path, "/"), "/")
	k := a.kinds[parts[0]]
	switch {
	case len(parts) == 1 && (k != nil || strings.HasPrefix(parts[0], "unified_") && a.all(parts[0]) != nil):
		if r.method == http.MethodGet {
			return a.list(r, a.all(parts[0]))
		}
		return a.create(r, k, nil, nil)
	case k == nil || len(parts) > 3 || number(parts[1]) == 0:
		return noRoute
	}
	it := a.find(k.name, parts[1])
	switch {
	case it == nil:
		return refuse(http.StatusNotFound, "No %s matches the given query.", k.model())
	case len(parts) == 3 && r.method == http.MethodGet:
		return a.read(r, it, parts[2])
	case len(parts) == 3:
		return a.act(r, it, parts[2])
	case r.method == http.MethodGet:
		return ok(a.view(it))
	case r.method == http.MethodDelete:
		return a.destroy(r, it)
	}
	return a.edit(r, it)
}

// read answers a GET below an object.
func (a *aap) read(r request, it *row, name string) reply {
	switch {
	case name == "launch" && it.prompts():
		return ok(a.launchOptions(it))
	case name == "survey_spec" && it.prompts():
		return ok(orEmpty(it.survey))
	case name == "webhook_key" && it.prompts():
		return ok(object{"webhook_key": it.hook})
	case name == "stdout" && it.fields["event_processing_finished"] != nil:
		return output(r, it)
	case name == "cancel" && it.isRun():
		return ok(object{"can_cancel": it.active()})
	case name == "create_schedule" && it.is("jobs"):
		return ok(object{"can_schedule": true, "prompts": a.savedPrompts(it)})
	case name == "copy" && it.kind.Copied != nil:
		return ok(object{"can_copy": true})
	case name == "update" && it.syncs():
		return ok(object{"can_update": true})
	case name == "relaunch" && it.isRun():
		return ok(object{"passwords_needed_to_start": passwords(it.links["credentials"]), "retry_counts": object{
			"all": len(a.children(it, "job_host_summaries")), "failed": len(a.failedHosts(it))}})
	case name == "variable_data" && it.fields["variables"] != nil:
		return ok(variables(it.fields["variables"]))
	case name == "script" && it.is("inventories"):
		return ok(a.script(it, r.query))
	case name == "ansible_facts" && it.is("hosts"):
		return ok(a.facts(it))
	case name == "playbooks" && it.is("projects"):
		return ok(a.playbooksOf(it))
	case name == "health_check" && it.is("instances"):
		return ok(pick(it.fields, "hostname", "version", "last_health_check", "errors", "cpu", "memory", "capacity"))
	}
	rows, found := a.sublist(it, name)
	if !found || !a.routed(it, name) {
		return noRoute
	}
	if name == "access_list" {
		return a.page(r, rows, func(user *row) object { return a.accessView(user, it) })
	}
	return a.list(r, rows)
}

// act answers a write below an object.
func (a *aap) act(r request, it *row, name string) reply {
	switch {
	case name == "survey_spec" && it.prompts():
		return a.setSurvey(r, it)
	case name == "variable_data" && it.fields["variables"] != nil:
		return a.replaceVariables(r, it)
	case r.method != http.MethodPost:
		return r.notAllowed()
	case name == "launch" && it.prompts():
		return a.launch(r, it)
	case name == "webhook_key" && it.prompts():
		it.hook = newKey()
		return reply{http.StatusCreated, object{"webhook_key": it.hook}}
	case name == "update" && it.syncs():
		return a.started(http.StatusAccepted, a.start(it, config{}, nil), nil)
	case name == "cancel" && it.active():
		a.cancel(it)
		return reply{status: http.StatusAccepted}
	case name == "cancel" && it.isRun():
		return r.notAllowed()
	case name == "relaunch" && it.isRun():
		return a.relaunch(r, it)
	case (name == "approve" || name == "deny") && it.is("workflow_approvals"):
		return a.decide(it, name == "approve")
	case name == "create_approval_template" && it.is("workflow_job_template_nodes"):
		return a.addApproval(r, it)
	case name == "copy" && it.kind.Copied != nil:
		return a.duplicate(r, it)
	case name == "health_check" && it.is("instances"):
		it.fields["last_health_check"] = a.stamp()
		return ok(object{"msg": "Health check is running for " + it.name() + "."})
	case name == "test" && it.is("notification_templates"):
		sent := a.insert("notifications", object{
			"notification_template": it.id, "notification_type": it.fields["notification_type"],
			"subject": "A test from the demo",
		})
		return a.started(http.StatusAccepted, sent, nil)
	case name == "test" && it.is("credentials"):
		return invalid("inputs", "The demo has no external secret store.")
	}
	return a.addTo(r, it, name)
}
