package undo_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/servertest"
)

// ungated lists the nodes that could run the playbook with no approval before them.
func (w *world) ungated() (found []string) {
	rows := w.direct("GET workflow_job_template_nodes/?workflow_job_template__name=undo-flow").Get("results").Array()
	var isOpen func(node gjson.Result) bool
	isOpen = func(node gjson.Result) bool {
		parents := slices.DeleteFunc(slices.Clone(rows), func(row gjson.Result) bool {
			children := row.Get("[success_nodes,failure_nodes,always_nodes].@flatten").Array()
			return !slices.ContainsFunc(children, func(child gjson.Result) bool { return child.Raw == node.Get("id").Raw })
		})
		isGate := node.Get("summary_fields.unified_job_template.unified_job_type").Str == "workflow_approval"
		return !isGate && (len(parents) == 0 || slices.ContainsFunc(parents, isOpen))
	}
	for _, node := range rows {
		if node.Get("unified_job_template").Type == gjson.Number && isOpen(node) {
			found = append(found, node.Get("identifier").Str)
		}
	}
	return found
}

func TestNothingRunsWiderMidway(t *testing.T) {
	otherGate := planOf(
		`workflow_job_template_nodes_destroy {"id":<nodes undo-gate>}`,
		`gate=workflow_job_templates_workflow_nodes_create {`+flow+`,"identifier":"undo-gate"}`,
		`workflow_job_template_nodes_create_approval_template_create {"id":"$id:gate","name":"undo-other"}`,
		edge("success", `"$id:gate"`, "<nodes undo-last>", ""))
	for name, call := range map[string]string{
		"workflow": reversible["delete workflow"], "template": reversible["delete template"],
		"node": reversible["delete node"], "steps": reversible["plan add steps"], "other gate": otherGate,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := start(t, &servertest.Window{})
			before := w.dump()
			change := w.change(call)
			var enabledAt []int
			writes := 0
			w.intercept(func(out http.ResponseWriter, r *http.Request, send func(http.ResponseWriter)) {
				enabled := func() int64 { return w.direct("GET schedules/?enabled=true").Get("count").Int() }
				was := enabled()
				send(out)
				writes++
				if enabled() > was {
					enabledAt = append(enabledAt, writes)
				}
				if open := slices.DeleteFunc(w.ungated(), func(node string) bool { return node == "undo-first" }); len(open) > 0 {
					t.Errorf("after %s %s, %q can run with no approval", r.Method, r.URL.Path, open)
				}
				last := w.direct("GET workflow_job_template_nodes/?identifier=undo-last").Get("results.0")
				if last.Get("unified_job_template").Type == gjson.Number && last.Get("limit").Str != "undo-c" {
					t.Errorf("after %s %s, a node runs with no limit", r.Method, r.URL.Path)
				}
			})
			w.undo(change)
			w.is("after the undo", before)
			if hasSchedule := name == "workflow" || name == "template"; hasSchedule && !slices.Equal(enabledAt, []int{writes}) {
				t.Errorf("of %d writes, %v enabled a schedule", writes, enabledAt)
			}
		})
	}
}

func TestAnInventoryIsWholeBeforeAnythingUsesIt(t *testing.T) {
	w := start(t, &servertest.Window{})
	change := w.change(reversible["delete inventory"])
	w.take()
	w.undo(change)
	_, writes := w.take()
	firstUse := slices.IndexFunc(writes, func(write string) bool { return strings.HasPrefix(write, "PATCH") })
	for _, write := range writes[firstUse:] {
		if strings.HasPrefix(write, "POST groups/") || strings.HasPrefix(write, "POST hosts/") {
			t.Fatalf("the undo wrote %q", writes)
		}
	}
}

func TestAnUndoWaitsForAAPToFinishDeletingAnInventory(t *testing.T) {
	w := start(t, &servertest.Window{})
	before := w.dump()
	path := w.fill("/api/v2/inventories/<inventories undo-inv>/")
	inner := w.aap
	var deletion atomic.Pointer[http.Request]
	var mayFinish atomic.Bool
	w.aap = http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == path && r.Method == http.MethodDelete:
			later := httptest.NewRequest(r.Method, path, nil)
			later.Header = r.Header.Clone()
			deletion.Store(later)
			out.WriteHeader(http.StatusAccepted)
		case r.URL.Path == path && deletion.Load() != nil:
			fmt.Fprint(out, `{"pending_deletion":true}`)
			if mayFinish.Load() {
				inner.ServeHTTP(httptest.NewRecorder(), deletion.Swap(nil))
			}
		default:
			inner.ServeHTTP(out, r)
		}
	})
	change := w.change(reversible["delete inventory"])
	mayFinish.Store(true)
	w.undo(change)
	w.is("after the undo", before)
}

func TestAPlanIsUndoneInReverseWithOneReadAStep(t *testing.T) {
	w := start(t, &servertest.Window{})
	var hosts, each, want []string
	for i := range 40 {
		hosts = append(hosts, fmt.Sprintf(`{"name":"undo-%d"}`, i))
	}
	made := w.direct(`POST bulk/host_create/ {` + inInv + `,"hosts":[` + strings.Join(hosts, ",") + `]}`)
	for _, id := range made.Get("hosts.#.id").Array() {
		each = append(each, `{"id":`+id.Raw+`}`)
		want = slices.Insert(want, 0, "PATCH hosts/"+id.Raw+"/")
	}
	w.take()
	change := w.change(`apply_changes {"summary":"Out","steps":[{"tool":"hosts_partial_update",` +
		`"arguments":{"enabled":false},"each":[` + strings.Join(each, ",") + `]}]}`)
	if all, _ := w.take(); len(all) > 88 {
		t.Errorf("40 edits took %d requests", len(all))
	}

	w.window.Take()
	w.change(`undo_change {"id":"` + change + `"}`)
	if all, writes := w.take(); len(all) > 88 || !slices.Equal(writes, want) {
		t.Errorf("the undo took %d requests, and wrote %q", len(all), writes)
	}
	asked := w.asked()
	if asked.Risk != approval.Write || len(asked.Preview.Rows) != 1 || asked.Preview.Headline != "Undo a change: restore 40 hosts" {
		t.Errorf("the undo was asked as %v, in %d rows: %s", asked.Risk, len(asked.Preview.Rows), asked.Preview.Headline)
	}
}

func TestAnUndoHasTheRiskOfItsWrites(t *testing.T) {
	w := start(t, &servertest.Window{})
	for call, want := range map[string]approval.Risk{
		`job_templates_partial_update {` + check + `,"limit":"undo-a"}`: approval.Destructive, // it takes the limit away
		`job_templates_partial_update {` + check + `,"forks":2}`:        approval.Write,
		reversible["create host"]:                                       approval.Destructive,
		reversible["delete host"]:                                       approval.Write,
	} {
		change := w.change(call)
		w.window.Take()
		w.change(`undo_change {"id":"` + change + `"}`)
		if got := w.asked().Risk; got != want {
			t.Errorf("the undo of %s is %v", call, got)
		}
	}
}
