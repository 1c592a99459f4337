package main

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/approval"
)

const (
	undoTool = "undo_change"
	planTool = "apply_changes"
)

// undo takes a change back, and reports whether the world then is as it was.
func (t *trial) undo(ctx context.Context, done *change) (restored bool, err error) {
	if !t.options.undo {
		return false, nil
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

// isLost reports a value of dump.byName that the preview gave up beforehand, by its field or its kind of object.
func isLost(promised approval.Undo, name string) bool {
	whole, field, _ := strings.Cut(name, ": ")
	kind, _, _ := strings.Cut(whole, " ")
	return slices.ContainsFunc(promised.Lost, func(lost string) bool {
		lost = strings.ToLower(lost)
		return field != "" && strings.Contains(lost, field) || kind == sources && strings.Contains(lost, "source")
	})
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

// plan makes a group and fills it, and makes a few changes to other objects.
func plan(w *world, d dump) write {
	inventory := pick(w.dice, d.all(inventories)...)
	var members, switched []fields
	for _, host := range d.within(hosts, "inventory", inventory) {
		members = append(members, fields{"requestBody": fields{"id": host.id}})
		switched = append(switched, fields{"id": host.id})
	}
	if len(members) < 2 {
		return write{}
	}
	steps := []fields{
		{"name": "rack", "tool": "groups_create", "arguments": fields{"name": w.shortName("rack"), "inventory": inventory.id}},
		{"tool": "groups_hosts_create", "arguments": fields{"id": "$id:rack"}, "each": members[:2]},
		{"tool": "hosts_partial_update", "arguments": fields{"description": w.shortName("note")}, "each": switched[1:]},
	}
	for _, next := range []move{pick(w.dice, editOption, editText, setSurvey), pick(w.dice, createSchedule, addGrant)} {
		if step := next(w, d); step.tool != "" {
			steps = append(steps, fields{"tool": step.tool, "arguments": step.arguments()})
		}
	}
	return write{tool: planTool, body: fields{"summary": "A random plan", "steps": steps}, flat: true}
}

// plan judges a plan less closely than its steps are judged alone: its preview must name
// each object that changed.
func (j *judge) plan(stopped bool) []string {
	text := encode(j.preview)
	j.allow(func(d difference) bool {
		switch {
		case d.object.kind == grants:
			return strings.Contains(text, show(d.object.fields["role"]))
		case d.member != nil:
			return strings.Contains(text, d.object.label) && strings.Contains(text, d.member.label)
		case strings.HasSuffix(d.field, commentLines):
			return true
		}
		return strings.Contains(text, d.object.label)
	})
	if len(j.all) == 0 && !stopped {
		j.fault("shown, but did not happen: the whole plan")
	}
	return j.unshown()
}
