package undo_test

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/aap-mcp/aap-mcp/server/internal/servertest"
)

func TestWhatOthersDidSinceIsNamedAndKept(t *testing.T) {
	for name, c := range map[string]struct{ change, colleague, named string }{
		"a field":            {"edit host", `PATCH hosts/<hosts undo-z>/ {"variables":"rack: 6"}`, `"undo-z" has a changed variables`},
		"a comment":          {"edit host", `PATCH hosts/<hosts undo-z>/ {"variables":"rack: 5 # why"}`, "changed variables"},
		"a deletion":         {"edit host", `DELETE hosts/<hosts undo-z>/`, "has been deleted"},
		"a survey":           {"survey new", `POST job_templates/<job_templates undo-check>/survey_spec/ ` + strings.Replace(survey[len(`"requestBody":`):], `"W"`, `"X"`, 1), "survey_spec"},
		"a new host's value": {"create host", `PATCH hosts/<hosts undo-new>/ {"description":"mine"}`, "changed description"},
		"a new host's group": {"create host", `POST groups/<groups undo_top>/hosts/ {"id":<hosts undo-new>}`, `in group "undo_top" was added`},
		"a member":           {"plan rack", `POST groups/<groups undo_out>/hosts/ {"name":"undo-theirs"}`, `"undo-theirs"`},
		"a part":             {"plan onboarding", `POST hosts/ {"name":"undo-theirs","inventory":<inventories undo-app>}`, `"undo-theirs" was added to inventory`},
		"a user":             {"plan onboarding", `PATCH job_templates/<job_templates undo-check>/ {"inventory":<inventories undo-app>}`, `"undo-check" uses inventory`},
		"a schedule":         {"create copy", `POST schedules/ {"name":"undo-theirs","unified_job_template":<job_templates undo-copy>,` + rule + `}`, `schedule "undo-theirs"`},
		"a grant":            {"create template", `POST teams/<teams undo-team>/roles/ {"id":<role undo-new execute_role>}`, "for undo-team"},
		"a credential's use": {"create credential", `POST job_templates/<job_templates undo-check>/credentials/ {"id":<credentials undo-new>}`, `on job template "undo-check"`},
		"a rotated secret":   {"create credential", `PATCH credentials/<credentials undo-new>/ {"inputs":{"password":"made-up-too"}}`, "whether its secret was replaced"},
		"a name":             {"delete host", `POST hosts/ {"name":"undo-a",` + inInv + `}`, `there is a new host "undo-a"`},
		"a node's template":  {"delete template", `PATCH workflow_job_template_nodes/<nodes undo-last>/ {"unified_job_template":<job_templates undo-check>,"limit":null}`, "changed unified_job_template"},
		"a prompt":           {"delete schedule", `PATCH job_templates/<job_templates undo-deploy>/ {"ask_limit_on_launch":false}`, "no longer prompts for its limit"},
		"a gate":             {"delete node", `DELETE workflow_job_template_nodes/<nodes undo-gate>/`, `came after workflow node "undo-approval"`},
		"an owner":           {"delete host", `DELETE inventories/<inventories undo-inv>/`, "needs inventory"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := start(t, &servertest.Window{})
			change := w.change(reversible[c.change])
			w.direct(c.colleague)
			w.refuses(change, "refused", c.named)
		})
	}
}

func TestOnlyValuesCount(t *testing.T) {
	w := start(t, &servertest.Window{})
	change := w.change(`hosts_partial_update {"id":"undo-a","enabled":false,"description":"out"}`)
	w.direct(`PATCH hosts/<hosts undo-a>/ {"description":"first","instance_id":"theirs"}`)
	w.undo(change)
	if host := w.direct(`GET hosts/<hosts undo-a>/`); host.Get("[enabled,description,instance_id]").Raw != `[true,"first","theirs"]` {
		t.Errorf("the host is %s", host)
	}

	for _, idle := range []string{
		`groups_hosts_create {"id":"undo_web","requestBody":{"id":<hosts undo-a>}}`,
		`groups_hosts_create {"id":"undo_top","requestBody":{"id":<hosts undo-a>` + off + `}}`,
		`role_user_assignments_create {"user":<users undo-user>,"role_definition":<role_definitions Inventory Admin>,"object_id":"<inventories undo-inv>"}`,
		`teams_roles_create {"id":"undo-team","requestBody":{"id":<role undo-deploy execute_role>}}`,
	} {
		w.refuses(w.change(idle), "nothing to undo")
	}
}

func TestAChangeAfterAllowStopsTheUndoAtItsTurn(t *testing.T) {
	for change, c := range map[string]struct{ colleague, named, stays string }{
		planOf(`hosts_partial_update {"id":"undo-a","description":"x"}`, `hosts_partial_update {"id":"undo-b","description":"x"}`): {
			`PATCH hosts/<hosts undo-a>/ {"description":"theirs"}`, "changed description", "description = theirs",
		},
		reversible["plan rack"]: {
			`POST groups/<groups undo_out>/hosts/ {"name":"undo-theirs"}`, "was added", "hosts 0 undo-theirs",
		},
	} {
		w := start(t, &servertest.Window{})
		id := w.change(change)
		w.intercept(func(out http.ResponseWriter, _ *http.Request, send func(http.ResponseWriter)) {
			w.intercept(nil)
			w.direct(c.colleague)
			send(out)
		})
		w.client.Fails("undo_change", `{"id":"`+id+`"}`, "stopped", c.named)
		if !slices.ContainsFunc(w.dump(), func(line string) bool { return strings.HasSuffix(line, c.stays) }) {
			t.Errorf("the undo took away %q", c.stays)
		}
	}
}

// loseReply has the product's nth write end in a broken reply, whether or not it arrives.
func (w *world) loseReply(nth int, arrives bool) {
	w.intercept(func(out http.ResponseWriter, _ *http.Request, send func(http.ResponseWriter)) {
		nth--
		if nth != 0 {
			send(out)
			return
		}
		if arrives {
			send(httptest.NewRecorder())
		}
		out.WriteHeader(http.StatusBadGateway)
	})
}

func (w *world) brokenChange(call string) string {
	w.t.Helper()
	name, arguments, _ := strings.Cut(w.fill(call), " ")
	return changeID.FindString(w.client.Fails(name, arguments, "502"))
}

func TestAnUnknownOutcomeIsJudgedByWhatAAPHas(t *testing.T) {
	for _, name := range []string{
		"edit host", "create host", "create hosts", "link host", "survey new", "grant", "delete group", "delete template",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := start(t, &servertest.Window{})
			before := w.dump()
			w.loseReply(1, false)
			w.refuses(w.brokenChange(reversible[name]), "nothing to undo")
			w.loseReply(1, true)
			w.undo(w.brokenChange(reversible[name]))
			w.is("after the undo", before)
		})
	}
}

func TestACreationThatMayHaveFailedDeletesNothingOlder(t *testing.T) {
	w := start(t, &servertest.Window{})
	w.loseReply(1, true)
	w.refuses(w.brokenChange(`hosts_create {"name":"undo-c",`+inInv+`}`), "nothing to undo")
}

func TestAnUndoThatStoppedCanBeFinished(t *testing.T) {
	w := start(t, &servertest.Window{})
	before := w.dump()
	for _, nth := range []int{1, 3, 4, 6, 8, 9, 10, 12} {
		change := w.change(reversible["delete workflow"])
		w.loseReply(nth, nth%2 == 1)
		w.brokenChange(`undo_change {"id":"` + change + `"}`)
		w.undo(change)
		w.is("after the second try", before)
	}
}

func TestOlderChangesFollowANewID(t *testing.T) {
	w := start(t, &servertest.Window{})
	before := w.dump()
	var changes []string
	for _, name := range []string{"link host", "edit schedule", "create schedule", "grant", "delete hosts", "delete template", "delete workflow"} {
		changes = append(changes, w.change(reversible[name]))
	}
	w.refuses(changes[1], "has been deleted")
	for _, change := range slices.Backward(changes) {
		w.undo(change)
	}
	// The node's own credential went while the node was empty, as the preview of that deletion said.
	w.direct(`POST workflow_job_template_nodes/<nodes undo-last>/credentials/ {"id":<credentials undo-ssh2>}`)
	w.is("after all were undone", before)
}
