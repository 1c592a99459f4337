package undo

import (
	"fmt"
	"maps"
	"net/http"
	"slices"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
)

// recreate makes a deleted object again. Nothing can run until it is whole: a
// schedule starts disabled, and a node runs nothing until it has its place.
func (p *planner) recreate(o *object) {
	body := maps.Clone(o.Before)
	later := fields{}
	for field, value := range o.Before {
		enables := o.Kind == schedules && field == "enabled" && value == true
		waits := enables || o.Kind == nodes && !slices.Contains(emptyNode, field)
		if waits || apart(field) {
			delete(body, field)
		}
		if (waits || apart(field)) && value != nil && text(value) != "{}" {
			later[field] = value
		}
	}
	a := p.do(&Action{
		Verb: Create, Target: o.Name, method: http.MethodPost, subject: o.Ref, body: body,
		step: o.step, claims: uniqueNameOf(o.Kind, o.Before),
	})
	switch {
	case o.Kind == schedules:
		body["enabled"] = false
	case o.Kind == templates:
		delete(body, "organization") // it follows the project
	case isGrant(o.Kind) && p.restores(ownerOf(o.Kind, o.Before)):
		a.rank = admit
	}
	p.edit(o, later, nil)
}

// workflowPrompts share one column of a workflow, so an edit of one erases the others unless it has them too.
var workflowPrompts = []string{"limit", "scm_branch", "job_tags", "skip_tags"}

var emptyNode = []string{"workflow_job_template", "identifier", "all_parents_must_converge"}

// edit gives an object the target's values. have is nil for an object that the undo makes.
func (p *planner) edit(o *object, target, have fields) {
	plain := fields{}
	for _, field := range sortedKeys(target) {
		switch {
		case ordered(field):
			p.reorder(o, field, target[field], have)
		case field == surveyField:
			p.setSurvey(o, target[field], have)
		case field != approvalField:
			plain[field] = target[field]
		}
	}
	if _, changes := target[approvalField]; changes && target[runsField] == nil {
		p.setApproval(o, target[approvalField], have)
	}

	// No request empties some references, but the deletion of their target does.
	after := maps.Clone(have)
	var emptiedBy *Action
	if after != nil {
		maps.Copy(after, target)
		field := cannotEmpty(o.Kind, after)
		if _, edited := plain[field]; edited {
			delete(plain, field)
			emptiedBy = p.deletions[Ref{references[field], text(have[field])}.key()]
			p.emptied[o.key()] = true
		}
	}
	if value, edited := plain[runsField]; edited && value == nil {
		delete(plain, runsField) // its approval takes the template's place
	}
	if len(plain) == 0 {
		return
	}

	if o.Kind == workflows && len(pick(plain, workflowPrompts...)) > 0 {
		for field, value := range pick(after, workflowPrompts...) {
			plain[field] = value
			o.After[field] = have[field]
		}
	}
	a := p.change(o, http.MethodPatch, "", plain, have, sortedKeys(plain)...)
	switch {
	case o.Kind == nodes:
		a.rank = fill
	case o.Kind == schedules && plain["enabled"] == true:
		a.rank = enable
	case o.Kind == schedules && plain["enabled"] == false:
		a.rank = pause
	}
	if emptiedBy != nil {
		emptiedBy.after = append(emptiedBy.after, a)
	}
	if _, renames := plain[nameField(o.Kind)]; renames && have != nil {
		a.claims = uniqueNameOf(o.Kind, after)
		a.holder = o
		p.holders[uniqueNameOf(o.Kind, have)] = a
	}
}

// change adds a request that replaces the watched fields of an object.
func (p *planner) change(o *object, method, sub string, body, have fields, watched ...string) *Action {
	replaced := pick(have, watched...)
	a := p.do(&Action{
		Verb: Edit, Target: o.Name, method: method, subject: o.Ref, sub: sub, body: body, step: o.step,
		Replaces: replaced, frees: refsIn(o.Kind, replaced), check: unchanged(o, watched...),
	})
	if sub != "" {
		a.Replaces, _ = have[watched[0]].(fields)
	}
	if holds(replaced, scrub.Encrypted) && overwritesSecret(a.Replaces, body) {
		lost := "The present secrets of " + o.String() + ", which AAP does not reveal."
		a.Loses = approval.Undo{Extent: approval.Partly, Lost: []string{lost}}
	}
	return a
}

// unchanged makes the check that some fields are still as the change left them. It is nil for a deleted object.
func unchanged(o *object, watched ...string) func(source) (conflicts, error) {
	if o.deleted() {
		return nil
	}
	return func(s source) (conflicts, error) {
		row, err := s.row(o.Ref)
		if err != nil {
			return nil, err
		}
		if row == nil {
			return conflicts{fmt.Sprintf("%s has been deleted", o)}, nil
		}
		left := pick(o.After, watched...)
		have, err := s.present(o.Ref, row, left)
		return changedSince(o, left, pick(o.Before, watched...), have, row), err
	}
}

func (p *planner) setSurvey(o *object, survey any, have fields) {
	body, _ := survey.(fields)
	method := http.MethodPost
	if body == nil {
		method = http.MethodDelete
	}
	p.change(o, method, surveyField, body, have, surveyField)
}

func (p *planner) setApproval(o *object, approval any, have fields) {
	body, _ := approval.(fields)
	a := p.change(o, http.MethodPost, "create_approval_template", body, have, approvalField, runsField)
	a.rank = gate
	if body == nil {
		a.method = http.MethodDelete
		a.subject = Ref{"workflow_approval_templates", text(p.now[o.key()][runsField])}
		a.sub = ""
		a.rank = prune
	}
}

// reorder gives an ordered list its earlier members. One that is attached goes last, so those
// that belong behind it are attached anew. The list is never emptied on the way.
func (p *planner) reorder(o *object, list string, target any, have fields) {
	want, _ := target.([]any)
	present, _ := have[list].([]any)
	inPlace := 0
	for _, id := range present {
		if inPlace < len(want) && id == want[inPlace] {
			inPlace++
		}
	}

	var previous *Action
	request := func(id any, attach bool) {
		member := Ref{references[list], text(id)}
		l := &link{linkKey: linkKey{o.Ref, list, member}, OwnerName: o.Name, step: o.step}
		l.MemberName = nameOf(p.now[member.key()])
		a := attachment(l)
		if !attach {
			a = detachment(l, member.ID)
		}
		if previous == nil {
			a.check = unchanged(o, list)
		} else {
			a.after = []*Action{previous}
		}
		previous = p.do(a)
	}
	for _, id := range want[inPlace:] {
		if slices.Contains(present, id) {
			request(id, false)
		}
		request(id, true)
	}
	for _, id := range present {
		if !slices.Contains(want, id) {
			request(id, false)
		}
	}
}
