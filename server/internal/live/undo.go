package main

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/approval"
)

const undoTool = "undo_change"

// undo takes a change back, and reports whether the world then is as it was.
func (t *trial) undo(ctx context.Context, done *change) (restored bool, err error) {
	if !t.options.undo {
		return false, nil
	}
	if maps.Equal(done.before.byName(), t.state.byName()) { // the write repeated what was there
		return true, nil
	}
	promised := done.answer.question().Preview.Undo
	if promised.Extent != approval.Fully && promised.Extent != approval.Partly {
		t.report(done.write, done.answer, []string{"the preview does not say that it can be undone"})
		return false, nil
	}
	a, err := t.send(ctx, write{tool: undoTool, body: fields{"id": done.id}, flat: true})
	if err != nil {
		return false, err
	}
	if _, err := t.judgeNext(ctx, a); err != nil {
		return false, err
	}

	var faults []string
	if a.failed {
		faults = append(faults, "the undo failed")
	}
	was, is := done.before.byName(), t.state.byName()
	changed := differing(was, is)
	for _, name := range changed {
		if !isLost(promised, name) {
			faults = append(faults, fmt.Sprintf("not restored: %s was %q, and is %q", name, was[name], is[name]))
		}
	}
	t.report(write{tool: "the undo of " + done.write.tool, id: done.write.id, body: done.write.body}, a, faults)
	return len(changed) == 0, nil
}

// isLost reports a value of dump.byName that the preview gave up beforehand.
// It must have named the field, or the variable of a survey's question.
func isLost(promised approval.Undo, name string) bool {
	_, field, _ := strings.Cut(name, ": ")
	field = strings.TrimSuffix(field, ".default")
	word := field[strings.LastIndex(field, ".")+1:]
	return word != "" && slices.ContainsFunc(promised.Lost, func(lost string) bool { return strings.Contains(lost, word) })
}

// changeID finds the id of the write that was just made. Not every result has room for it.
func (t *trial) changeID(ctx context.Context, a answer) (any, error) {
	var reply struct {
		ID      any `json:"change_id"`
		Results []struct{ ID any }
	}
	if !t.options.undo || json.Unmarshal([]byte(a.text), &reply) == nil && reply.ID != nil {
		return reply.ID, nil
	}
	recent, err := t.session.call(ctx, "list_changes", fields{})
	if err != nil || json.Unmarshal([]byte(recent.text), &reply) != nil || len(reply.Results) == 0 {
		return nil, fmt.Errorf("list_changes has no change: %.300s: %w", recent.text, err)
	}
	return reply.Results[0].ID, nil
}
