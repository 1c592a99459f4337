package undo_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/config"
	"github.com/aap-mcp/aap-mcp/server/internal/servertest"
	"github.com/aap-mcp/aap-mcp/server/internal/testenv"
)

const (
	withAnswer  = `PATCH schedules/<schedules undo-nightly>/ {"extra_data":{"k":"made-up-answer"}}`
	withDefault = `POST job_templates/<job_templates undo-deploy>/survey_spec/ {"name":"","description":"","spec":[` +
		`{"question_name":"V","variable":"v","type":"text","required":false},` +
		`{"question_name":"K","variable":"k","type":"password","required":false,"default":"made-up-default"}]}`
	rotation = `credentials_partial_update {"id":"undo-ssh","inputs":{"username":"z","password":"made-up-new"}}`
)

func TestAPreviewSaysWhatIsLost(t *testing.T) {
	const partly, cannot = approval.Partly, approval.NotAtAll
	for name, c := range map[string]struct {
		first, call string
		extent      approval.Extent
		lost        string
	}{
		"launch":     {"", `job_templates_launch_create {` + check + `}`, cannot, "What a run does"},
		"credential": {"", `credentials_destroy {"id":"undo-ssh2"}`, cannot, "cannot bring back a credential"},
		"label":      {"", `labels_create {"name":"undo-new",` + inOrg + `}`, cannot, "cannot remove a label"},
		"history":    {"", `hosts_destroy {"id":"web01"}`, partly, "past runs"},
		"default":    {withDefault, reversible["delete template"], partly, "default of the survey password k"},
		"survey":     {withDefault, reversible["survey deleted"], partly, "default of the survey password k"},
		"webhook": {
			`PATCH job_templates/<job_templates undo-check>/ {"webhook_service":"github"}`,
			`job_templates_partial_update {` + check + `,"webhook_service":""}`, partly, "webhook key",
		},
		"ignored limit": {
			`PATCH job_templates/<job_templates undo-deploy>/ {"ask_limit_on_launch":false}`,
			reversible["delete template"], partly, `The limit of schedule "undo-nightly"`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := start(t, &servertest.Window{})
			if c.first != "" {
				w.direct(c.first)
			}
			change := w.change(c.call)
			promise := w.asked().Preview.Undo
			if promise.Extent != c.extent || !strings.Contains(strings.Join(promise.Lost, " "), c.lost) {
				t.Errorf("the preview says %v", promise)
			}
			if c.extent == cannot {
				w.refuses(change, c.lost)
			} else if reply := w.client.OK("undo_change", `{"id":"`+change+`"}`); !strings.Contains(reply, `"lost":[`) {
				t.Errorf("the reply is %s", reply)
			}
		})
	}
}

func TestWithNoSnapshotThePreviewSaysCannot(t *testing.T) {
	for reply, why := range map[string]string{
		"":                                    "could not be read",
		`{"count":5001,"results":[{"id":1}]}`: "at most 5,000 objects and links, or 8 MB",
	} {
		w := start(t, &servertest.Window{})
		inner := w.aap
		w.aap = http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
			if r.URL.Path != "/api/v2/groups/" || !r.URL.Query().Has("inventory") {
				inner.ServeHTTP(out, r)
				return
			}
			if reply == "" {
				out.WriteHeader(http.StatusForbidden)
			}
			fmt.Fprint(out, reply)
		})
		change := w.change(reversible["delete inventory"])
		if promise := w.asked().Preview.Undo; promise.Extent != approval.NotAtAll || !strings.Contains(promise.Lost[0], why) {
			t.Errorf("the preview says %v", promise)
		}
		w.refuses(change, why)
	}
}

// withholdUse has the user lack the Use role on all objects of some kinds.
func (w *world) withholdUse(kinds ...string) {
	inner := w.aap
	w.aap = http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		switch withheld := slices.Contains(kinds, path.Base(r.URL.Path)); {
		case withheld && r.URL.Query().Get("role_level") == "use_role":
			fmt.Fprint(out, `{"count":0,"results":[]}`)
		case withheld && r.Method == http.MethodPost:
			out.WriteHeader(http.StatusForbidden)
		default:
			inner.ServeHTTP(out, r)
		}
	})
}

func TestWhatTheUserMayNotUseIsLostAndStopsNothing(t *testing.T) {
	w := start(t, &servertest.Window{})
	w.withholdUse("instance_groups", "credentials")
	change := w.change(reversible["delete template"])
	promise := w.asked().Preview.Undo
	if promise.Extent != approval.Partly || len(promise.Lost) != 4 {
		t.Errorf("the preview says %v", promise)
	}
	reply := w.client.OK("undo_change", `{"id":"`+change+`"}`)
	if lost := gjson.Get(reply, "lost"); lost.Get("#").Int() != 4 || !strings.Contains(lost.Raw, "may not use") {
		t.Errorf("the reply is %s", reply)
	}

	w.window.Take()
	w.withholdUse("projects")
	change = w.change(`job_templates_destroy {` + check + `}`)
	if promise := w.asked().Preview.Undo; promise.Extent != approval.NotAtAll {
		t.Errorf("with no use of the project, the preview says %v", promise)
	}
	w.refuses(change, "no Use role on project")
}

func TestInstanceGroupsThatTheUserCannotSeeAreLost(t *testing.T) {
	w := start(t, &servertest.Window{})
	inner := w.aap
	w.aap = http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		if path.Base(r.URL.Path) == "instance_groups" {
			fmt.Fprint(out, `{"count":0,"results":[]}`)
			return
		}
		inner.ServeHTTP(out, r)
	})
	for name, want := range map[string]approval.Extent{"undo-inv": approval.Partly, "undo-spare": approval.Fully} {
		w.change(`inventories_destroy {"id":"` + name + `"}`)
		if promise := w.asked().Preview.Undo; promise.Extent != want {
			t.Errorf("the preview for %s says %v", name, promise)
		}
	}
}

func TestTheRestOfAPlanWithALaunchIsUndone(t *testing.T) {
	w := start(t, &servertest.Window{})
	before := w.dump()
	change := w.change(planOf(reversible["edit variables"], `job_templates_launch_create {`+check+`}`))
	if reply := w.client.OK("undo_change", `{"id":"`+change+`"}`); !strings.Contains(reply, "What a run does") {
		t.Errorf("the reply is %s", reply)
	}
	w.is("after the undo", before)
}

// bodies collects what the product writes.
func (w *world) bodies() *strings.Builder {
	var all strings.Builder
	w.intercept(func(out http.ResponseWriter, r *http.Request, send func(http.ResponseWriter)) {
		r.Body = io.NopCloser(io.TeeReader(r.Body, &all))
		send(out)
	})
	return &all
}

func TestAHiddenSecretIsAskedFor(t *testing.T) {
	w := start(t, &servertest.Window{Answer: func(_ context.Context, r approval.Request) approval.Decision {
		typed := map[string]string{}
		for _, field := range r.Secrets {
			typed[field.Name] = "made-up-typed"
		}
		return approval.Decision{Allow: true, Secrets: typed}
	}})
	w.direct(withAnswer)
	before := w.dump()
	for call, want := range map[string]string{
		rotation: `"password":"made-up-typed"`, reversible["delete template"]: `"k":"made-up-typed"`,
	} {
		w.window.Take()
		change := w.change(call)
		if promise := w.asked().Preview.Undo; promise.Extent != approval.Partly || !strings.Contains(promise.Lost[0], "asks you") {
			t.Errorf("the preview says %v", promise)
		}
		sent := w.bodies()
		w.undo(change)
		w.is("after the undo", before)
		if !strings.Contains(sent.String(), want) {
			t.Errorf("the undo sent %s", sent)
		}
	}
}

func TestWithNoWindowAHiddenSecretIsLost(t *testing.T) {
	w := start(t, nil)
	reply := w.client.OK("undo_change", `{"id":"`+w.change(rotation)+`"}`)
	inputs := w.direct("GET credentials/<credentials undo-ssh>/").Get("inputs.[username,password]").Raw
	if inputs != `["a","$encrypted$"]` || !strings.Contains(reply, "The earlier inputs.password") {
		t.Errorf("the inputs are %s after %s", inputs, reply)
	}

	w.direct(withAnswer)
	w.undo(w.change(reversible["delete template"]))
	if schedule := w.direct("GET schedules/<schedules undo-nightly>/"); schedule.Get("[enabled,limit]").Raw != `[false,"undo-a"]` {
		t.Errorf("a schedule that has lost an answer is %s", schedule)
	}
}

func TestASnapshotReachesOnlyAAP(t *testing.T) {
	w := start(t, &servertest.Window{})
	change := w.change(reversible["delete inventory"])
	w.window.Take()
	replies := w.client.OK("list_changes", `{"id":"`+change+`"}`)
	w.intercept(func(out http.ResponseWriter, r *http.Request, send func(http.ResponseWriter)) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(strings.NewReader(string(body)))
		if !strings.Contains(string(body), "made-up") {
			send(out)
			return
		}
		out.WriteHeader(http.StatusBadRequest)
		fmt.Fprint(out, `{"detail":"cannot take made-up-host-se"}`)
	})
	replies += w.client.Fails("undo_change", `{"id":"`+change+`"}`, "withheld")
	w.intercept(nil)
	replies += w.client.OK("undo_change", `{"id":"`+change+`"}`) + w.client.OK("list_changes", `{}`)

	asked, _ := w.window.Take()
	shown, _ := json.Marshal(asked)
	if strings.Contains(string(shown), "made-up") || !strings.Contains(string(shown), "db_password") {
		t.Errorf("the window showed %s", shown)
	}
	audit, _ := os.ReadFile(w.server.AuditFile)
	for _, kept := range []string{"made-up", "db_password", "by the door", "workers"} {
		if strings.Contains(replies+string(audit), kept) {
			t.Errorf("%q is in a reply or the audit log", kept)
		}
	}
	if got := w.direct("GET hosts/<hosts undo-a>/").Get("variables").Str; got != hostVariables {
		t.Errorf("the variables are %q", got)
	}
}

// further are the changes that only a server's own description has tools for.
var further = map[string]string{
	"variable data":  `hosts_variable_data_partial_update {"id":"undo-a","requestBody":{"extra":1}}`,
	"put":            `hosts_update {"id":"undo-a","name":"undo-a",` + inInv + `}`,
	"order":          `job_templates_instance_groups_create {` + deploy + `,"requestBody":{"id":<instance_groups undo-west>` + off + `}}`,
	"group off":      `inventories_groups_create {"id":"undo-inv","requestBody":{"id":<groups undo_web>` + off + `}}`,
	"host by name":   `groups_hosts_create {"id":"undo_top","requestBody":{"name":"undo-c"}}`,
	"host in group":  `groups_hosts_create {"id":"undo_top","requestBody":{"name":"undo-new"}}`,
	"workflow copy":  `workflow_job_templates_copy_create {` + flow + `,"name":"undo-copy"}`,
	"inventory copy": `inventories_copy_create {"id":"undo-inv","name":"undo-copy"}`,
}

func TestFurtherKindsOfWrite(t *testing.T) {
	description := testenv.Shared(t, "aap/openapi/controller.json")
	w := start(t, &servertest.Window{})
	w.options.Settings.Services = []config.Service{{Name: "controller", Enabled: true, LocalPath: description}}
	w.restart()
	before := w.dump()
	for name, call := range further {
		w.undo(w.change(call))
		w.is("after the undo of "+name, before)
	}
}
