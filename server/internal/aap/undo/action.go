package undo

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/api"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/lookup"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/operation"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
	"github.com/aap-mcp/aap-mcp/server/internal/jsontree"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

// Verb says what kind of request an Action is.
type Verb int

// The verbs.
const (
	Create Verb = iota
	Edit
	Link
	Unlink
	Delete
)

// Action is one request of an undo. It names a deleted object by the id that it had.
type Action struct {
	Verb   Verb
	Target string // the name of its object, or a link in words
	// Replaces has the present values of the fields that an edit sends.
	Replaces map[string]any
	// Loses is what an undo of this request would not bring back.
	Loses approval.Undo

	method  string
	subject Ref    // the object in the path, or the one that it makes
	sub     string // what follows that in the path
	body    fields // for a link, only what goes beside the member's id
	member  Ref    // of a link

	// check refuses the request if AAP has changed since the undo was planned. It may be nil.
	check func(s source) (conflicts, error)

	// These decide its place.
	step   int
	rank   rank
	frees  []Ref      // the keys of the objects that it stops using
	after  []*Action  // those that must come first
	claims uniqueName // the name that it gives to its object
	holder *object    // that object, if it gives up a name
	spares []*Action  // for the edges that it takes with it, should one be in the way earlier
}

func partName(ref Ref) string { return ref.key().Kind + "-" + ref.ID }

// Makes names the object that the request makes, or is empty.
func (a *Action) Makes() string {
	if a.Verb != Create {
		return ""
	}
	return partName(a.subject)
}

// Kind is the collection of the object that the request makes, or that its path names.
func (a *Action) Kind() string { return a.subject.collection() }

// Subject names the object in the request's path as Makes would.
func (a *Action) Subject() string { return partName(a.subject) }

// Asks reports whether the request has "$ask" for a secret that AAP did not reveal.
func (a *Action) Asks() bool { return holds(a.body, unrevealed) }

// Check refuses the request if someone has changed what it would overwrite or delete.
// It is for the request's turn, when all the earlier ones have been sent.
func (a *Action) Check(r *lookup.Reader) error {
	if a.check == nil {
		return nil
	}
	found, err := a.check(newSource(r))
	if err != nil {
		return err
	}
	return found.err()
}

// Request makes the request. newID gives the id of what an earlier Action makes, by its Makes, and otherwise "".
func (a *Action) Request(newID func(name string) string) api.Request {
	current := func(ref Ref) string { return cmp.Or(newID(partName(ref)), ref.ID) }
	request := api.Request{Service: "controller", Method: a.method, Path: absolute(listPath(a.subject.Kind))}
	if strings.HasPrefix(a.subject.Kind, gateway) {
		request.Service = "gateway"
	}
	request.Route = request.Path
	if a.Verb != Create {
		below := strings.TrimPrefix(a.sub+"/", "/")
		request.Path += current(a.subject) + "/" + below
		request.Route += "{id}/" + below
	}
	if a.method == http.MethodDelete {
		return request
	}

	body := a.body
	if a.sub == "" {
		body = withRefs(a.subject.Kind, body, current)
		delete(body, "content_type") // it only told the kind of object_id
	}
	body, _ = jsontree.RewriteStrings(body, func(value string) string {
		if value == unrevealed {
			return tool.Ask
		}
		return value
	}).(fields)
	if a.member.ID != "" && request.Service == "gateway" {
		body["instances"] = []any{a.member.ID}
	} else if a.member.ID != "" {
		body["id"] = json.Number(current(a.member))
	}
	request.Body = body
	return request
}

// needs lists the keys of the objects that the request names.
func (a *Action) needs() []Ref {
	var refs []Ref
	if a.sub == "" {
		refs = refsIn(a.subject.Kind, a.body)
	}
	if a.Verb != Create {
		refs = append(refs, a.subject.key(), a.member.key())
	}
	return refs
}

// attachment is the request that adds a link.
func attachment(l *link) *Action {
	a := &Action{
		Verb: Link, Target: l.String(), method: http.MethodPost,
		subject: l.Owner, sub: l.List, member: l.Member, body: fields{}, step: l.step,
	}
	switch {
	case l.List == labels:
		organization, name, _ := strings.Cut(l.Member.ID, "/")
		a.member = Ref{}
		a.body = fields{"name": name, "organization": json.Number(organization)}
	case strings.HasPrefix(l.Owner.Kind, gateway):
		a.sub += "/associate"
	}
	if model.IsEdge(l.List) {
		a.rank = connect
	} else if l.Owner.Kind == nodes {
		a.rank = fill
	}
	return a
}

// detachment is the request that removes a link to the member with that id.
func detachment(l *link, memberID string) *Action {
	a := attachment(l)
	a.Verb = Unlink
	a.member = Ref{l.Member.Kind, memberID}
	a.frees = []Ref{l.Owner.key(), l.Member.key()}
	a.body = fields{"disassociate": true}
	if strings.HasPrefix(l.Owner.Kind, gateway) {
		a.sub = l.List + "/disassociate"
		a.body = fields{}
	}
	if model.IsEdge(l.List) {
		a.rank = prune
	}
	return a
}

// deletion is the request that deletes an object which the change made.
func (p *planner) deletion(o *object) *Action {
	a := &Action{
		Verb: Delete, Target: o.Name, method: http.MethodDelete, subject: o.Ref,
		step: o.step, frees: refsIn(o.Kind, o.After), holder: o,
		rank: map[string]rank{schedules: pause, nodes: prune}[o.Kind],
	}
	a.check = func(s source) (conflicts, error) {
		row, err := s.existing(o.Ref)
		if err != nil {
			return nil, fmt.Errorf("cannot read the %s: %w", operation.Noun(o.collection()), err)
		}
		found, _, err := p.additions(s, o, row, true)
		return found, err
	}
	return a
}
