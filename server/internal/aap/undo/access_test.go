package undo_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server/config"
	"github.com/aap-mcp/aap-mcp/server/internal/servertest"
)

// acceptUsers has AAP take a token such as "ann.2" for one of the user ann.
func (w *world) acceptUsers() {
	inner := w.aap
	w.aap = http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		user, _, isMadeUp := strings.Cut(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "), ".")
		if isMadeUp && r.URL.Path == "/api/v2/me/" {
			fmt.Fprintf(out, `{"count":1,"results":[{"id":1,"username":%q}]}`, user)
			return
		}
		r.Header.Set("Authorization", "Bearer "+w.token)
		inner.ServeHTTP(out, r)
	})
}

// startWithUsers makes a world whose journal outlasts a restart, and whose stored token is one of ann's.
func startWithUsers(t *testing.T) *world {
	w := start(t, &servertest.Window{})
	w.server.Close()
	w.acceptUsers()
	w.options.Tokens.AAP = "ann.stored-token"
	w.restartOn(t.TempDir())
	return w
}

func (w *world) connectAs(bearer string) { w.client = w.server.Connect("/mcp", bearer) }

func (w *world) listed() string {
	return gjson.Get(w.client.OK("list_changes", `{}`), "results.#.id").Raw
}

func TestABearerSeesAndUndoesOnlyItsOwnChanges(t *testing.T) {
	w := startWithUsers(t)
	byKey := w.change(reversible["delete schedule"])
	w.connectAs("bob.first-token")
	bobs := w.change(reversible["delete host"])

	w.connectAs("ann.own-token")
	for _, id := range []string{byKey, bobs} {
		w.refuses(id, "there is no change")
		w.client.Fails("list_changes", `{"id":"`+id+`"}`, "there is no change")
	}
	if got := w.listed(); got != "[]" {
		t.Errorf("ann sees %s", got)
	}
	w.connectAs(servertest.Key)
	w.refuses(bobs, `made as "bob"`, `not as "ann"`)
	w.connectAs("bob.second-token")
	undo := w.undo(bobs)
	if got := w.listed(); got != fmt.Sprintf("[%q,%q]", undo, bobs) {
		t.Errorf("bob sees %s", got)
	}
}

func TestAChangeIsUndoneOnlyAsItsUser(t *testing.T) {
	w := startWithUsers(t)
	change := w.change(reversible["delete host"])
	w.options.Tokens.AAP = "bob.stored-token"
	w.restart()
	w.refuses(change, `made as "ann"`)
	w.options.Tokens.AAP = "ann.renewed-token"
	w.restart()
	w.undo(change)
}

func TestAChangeIsUndoneOnlyAtItsAddress(t *testing.T) {
	w := startWithUsers(t)
	byKey := w.change(reversible["delete host"])
	w.connectAs("bob.first-token")
	bobs := w.change(reversible["delete schedule"])

	other := httptest.NewServer(http.HandlerFunc(w.serve))
	t.Cleanup(other.Close)
	w.options.Settings.BaseURL = other.URL
	w.restart()
	w.refuses(byKey, "only at that address")
	w.connectAs("bob.first-token")
	w.refuses(bobs, "there is no change")
	if got := w.listed(); got != "[]" {
		t.Errorf("the bob of another server sees %s", got)
	}
}

func TestAnUndoNeedsTheToolsOfItsChange(t *testing.T) {
	w := start(t, &servertest.Window{})
	w.restartOn(t.TempDir())
	single := w.change(reversible["delete schedule"])
	plan := w.change(planOf(reversible["edit variables"], reversible["delete workflow"]))
	undo := w.undo(w.change(reversible["delete host"]))
	edit := w.change(`hosts_partial_update {"id":"undo-b","description":"x"}`)

	w.options.Settings.ToolsetModes = map[string]config.Mode{"upkeep": config.Off}
	w.restart()
	w.refuses(single, "needs the tool controller.schedules_destroy", `"upkeep"`)
	w.refuses(plan, "needs the tool controller.workflow_job_templates_destroy")
	w.refuses(undo, "needs the tool controller.hosts_destroy")
	w.undo(edit)
}

func TestOneChangeIsNotUndoneTwiceAtOnce(t *testing.T) {
	w := start(t, &servertest.Window{})
	change := w.change(reversible["delete group"])
	second := w.server.Connect("/mcp", servertest.Key+"2")
	w.intercept(func(out http.ResponseWriter, _ *http.Request, send func(http.ResponseWriter)) {
		w.intercept(nil)
		if reply := second.Call("undo_change", `{"id":"`+change+`"}`); !strings.Contains(reply.Text, "is being undone") {
			t.Errorf("the second client got %s", reply.Text)
		}
		send(out)
	})
	w.undo(change)
}
