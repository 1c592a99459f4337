package guard

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/aap-mcp/aap-mcp/server/activity"
	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

// planWith has adjust change each step that the world's tool plans.
func (w *world) planWith(adjust func(context.Context, *tool.Step)) {
	w.tool.Plan = func(ctx context.Context, call *tool.Call) (*tool.Step, error) {
		step, err := w.plan(ctx, call)
		adjust(ctx, step)
		return step, err
	}
}

// previewWith gives the world's tool another preview.
func (w *world) previewWith(preview func(context.Context) approval.Preview) {
	w.planWith(func(_ context.Context, step *tool.Step) { step.Preview = preview })
}

// kept is all that outlasts the window, as JSON.
func (w *world) kept() (text string) {
	synctest.Wait()
	grants := w.Grants()
	var described []string
	for _, change := range w.Journal.Recent(100, nil) {
		described = append(described, fmt.Sprint(change.Summary, change.Steps))
	}
	open := w.Changes()
	w.locked(func() { text = string(scrub.Marshal([]any{w.records, grants, described, open})) })
	return text
}

// showEverywhere puts a value in each part of a preview, as it is and encoded.
func showEverywhere(value string) approval.Preview {
	document := string(scrub.Marshal(map[string]string{"note": value}))
	htmlSafe, _ := json.Marshal(value)
	return approval.Preview{
		Target: value, Warnings: []string{value}, Unknown: []string{value},
		Sends: "PATCH /hosts/1/\n" + string(scrub.Marshal(map[string]string{"a": value, "nested": document})),
		Facts: []approval.Fact{
			{Label: "Stored", Value: "note: " + value, Items: []string{string(htmlSafe), "kept-in-clear"}},
			{Label: "Quoted", Value: "note: '" + strings.ReplaceAll(value, "'", "''") + "'"},
			{Label: "Indented", Value: "note: |\n  " + strings.ReplaceAll(value, "\n", "\n  ")},
		},
		Changes: []approval.Change{{Field: "note", Old: value, New: document}},
	}
}

// Every piece of each secret has a tilde, and nothing else in a record has.
var shownSecrets = map[string]string{
	"plain":      "~salt & ~pepper 42~",
	"quotes":     `~it's "~a" & b~`,
	"escapes":    "~a\\n\t<~b> & \\u0026 ~",
	"lines":      "~a; b\n~\n~ & c~\n  ~fi\r\n~the last line",
	"control":    "~a\x1b[0m & \r~b\u200b~",
	"short":      ";~",
	"one":        "~",
	"short pair": `~"`,
	"long":       strings.Repeat("~a & b", 3000) + "~end",
}

func TestWhatOnlyTheWindowShowsIsInNoRecord(t *testing.T) {
	for name, secret := range shownSecrets {
		inWorld(t, name, true, func(t *testing.T, w *world) {
			w.previewWith(func(ctx context.Context) approval.Preview {
				tool.Hide(ctx, secret)
				return showEverywhere(secret)
			})
			args := fmt.Sprintf(`{"id":1,"kind":%s}`, scrub.Quote(secret))
			w.call("a", args).expect(t, "has not answered yet")
			if shown := w.open()[0].Preview.Target; shown != secret {
				t.Errorf("the window shows %.100q", shown)
			}
			w.open()[0].answer <- approval.Decision{Allow: true, Grant: true}
			w.expect(t, 0, 1)
			w.call("a", args).expect(t, "") // collects the result, and makes no preview of its own
			w.call("a", args).expect(t, "") // under the grant

			kept := w.kept()
			if at := strings.Index(kept, "~"); at >= 0 {
				t.Errorf("the secret is kept in %s", kept[max(0, at-100):min(len(kept), at+100)])
			}
			if len(w.Grants()) != 1 || !strings.Contains(kept, "kept-in-clear") {
				t.Errorf("too little is kept: %.2000s", kept)
			}
		})
	}
}

func TestAChangeIsJudgedByItsField(t *testing.T) {
	inWorld(t, "though the preview hid nothing", true, func(t *testing.T, w *world) {
		w.previewWith(func(context.Context) (p approval.Preview) {
			for _, field := range []string{"password", "variables.db_password", "inputs.anything", "variables.api.key"} {
				p.Changes = append(p.Changes, approval.Change{Field: field, Old: "~old & worn", New: "~Zx9FAKEq7Lm2Pw"})
			}
			p.Changes = append(p.Changes, approval.Change{Field: "variables.port", Old: "8080", New: "8443"})
			return p
		})
		w.call("a", one)
		if kept := w.kept(); strings.Contains(kept, "~") || !strings.Contains(kept, `"old":"8080","new":"8443"`) {
			t.Errorf("kept %s", kept)
		}
	})
}

func TestALateAnswerEndsItsCallsRecords(t *testing.T) {
	inWorld(t, "under one id", true, func(t *testing.T, w *world) {
		w.call("a", one).expect(t, "has not answered yet")
		w.open()[0].answer <- approval.Decision{}
		w.expect(t, 0, 0)
		first, last := w.records[0], w.records[len(w.records)-1]
		if last.ID != first.ID || last.Decision != activity.Denied || last.DecidedBy != "window" {
			t.Errorf("records: %+v", w.records)
		}
	})
}
