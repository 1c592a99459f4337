package guard

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/journal"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

func openJournal(dir string) *journal.Journal {
	j := journal.Open(dir, func(bool) (string, error) { return "a secret", nil })
	j.Load()
	return j
}

func keeping(extent approval.Extent) func(context.Context) tool.Snapshot {
	return func(context.Context) tool.Snapshot {
		return tool.Snapshot{Undo: approval.Undo{Extent: extent}, Before: []byte(`"old"`)}
	}
}

func TestTheJournal(t *testing.T) {
	inWorld(t, "has a write on the disk before it goes out", false, func(t *testing.T, w *world) {
		dir := t.TempDir()
		w.Journal = openJournal(dir)
		var atSending []journal.Change
		w.planWith(func(_ context.Context, step *tool.Step) {
			step.Keep = keeping(approval.Fully)
			step.Undoes = "chg-earlier"
			step.Send = func(context.Context, tool.Secrets) tool.Outcome {
				atSending = openJournal(dir).Recent(9, nil)
				return tool.Outcome{Status: tool.Done, After: []byte(`"new"`), Result: tool.Result{Data: []byte(`{}`)}}
			}
		})
		id := changeID(w.call("a", one, w.unasked()).expect(t, ""))
		if len(atSending) != 1 || atSending[0].ID != id || atSending[0].Steps[0].Status != tool.Unknown {
			t.Fatalf("it had %+v", atSending)
		}
		c, _ := w.Journal.Find(id)
		step := c.Steps[0]
		if c.State != journal.Done || c.Owner != "a" || c.Undoes != "chg-earlier" || c.Summary != "host 1, version 0" ||
			step.Tool != "test.change" || string(step.Before)+string(step.After) != `"old""new"` {
			t.Errorf("it has %+v", c)
		}
	})
	inWorld(t, "that cannot be written lets nothing out", false, func(t *testing.T, w *world) {
		blocked := filepath.Join(t.TempDir(), "a file")
		if err := os.WriteFile(blocked, nil, 0o600); err != nil {
			t.Fatal(err)
		}
		w.Journal = openJournal(blocked)
		w.call("a", one, w.unasked()).expect(t, "journal cannot be written")
		w.expect(t, 0, 0)
		if len(w.records) != 1 || w.records[0].Outcome != "not_run" {
			t.Errorf("recorded %+v", w.records)
		}
	})
	inWorld(t, "forgets a write that the audit log refused", false, func(t *testing.T, w *world) {
		w.diskFull = true
		reply := w.call("a", one, w.unasked()).expect(t, "audit log cannot be written")
		if changes := w.Journal.Recent(9, nil); len(changes) > 0 || changeID(reply) != "" {
			t.Errorf("it has %+v after %s", changes, reply.Text)
		}
	})
	inWorld(t, "has a write that failed", false, func(t *testing.T, w *world) {
		w.planWith(func(_ context.Context, step *tool.Step) {
			step.Send = func(context.Context, tool.Secrets) tool.Outcome {
				return tool.OutcomeOf(tool.Result{}, errors.New("name taken"))
			}
		})
		c, err := w.Journal.Find(changeID(w.call("a", one, w.unasked()).expect(t, "name taken")))
		if err != nil || c.State != journal.Failed || c.Steps[0].Error != "name taken" {
			t.Errorf("it has %+v, %v", c, err)
		}
	})
	inWorld(t, "must get the snapshot that the window promised", true, func(t *testing.T, w *world) {
		w.planWith(func(_ context.Context, step *tool.Step) {
			step.Keep = keeping(approval.NotAtAll)
			step.Preview = func(context.Context) approval.Preview {
				return approval.Preview{Undo: approval.Undo{Extent: approval.Fully}}
			}
		})
		call := w.call("a", one)
		w.open()[0].answer <- allow
		call.expect(t, "what an undo needs")
		w.expect(t, 0, 0)
	})
}
