package undo

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/api"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/lookup"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/operation"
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
	Target string // its object in words, such as: host "web01"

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

// IDs gives the id that an object has now, by the name that Action.Makes has for it.
// For an object that no earlier Action makes, it gives "".
type IDs func(name string) (string, error)

func partName(ref Ref) string { return ref.key().Kind + "-" + ref.ID }

// Makes names the object that the request makes, or is empty.
func (a *Action) Makes() string {
	if a.Verb != Create {
		return ""
	}
	return partName(a.subject)
}

// Kind is the collection of its object.
func (a *Action) Kind() string { return a.subject.collection() }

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

// Request makes the request, with the ids that earlier ones have given to objects.
func (a *Action) Request(ids IDs) (request api.Request, err error) {
	current := func(ref Ref) string {
		id, failure := ids(partName(ref))
		if failure != nil {
			err = failure
		}
		if id == "" {
			return ref.ID
		}
		return id
	}
	request = api.Request{Service: "controller", Method: a.method, Path: absolute(listPath(a.subject.Kind))}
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
		return request, err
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
	return request, err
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
	if isEdge(l.List) {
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
	if isEdge(l.List) {
		a.rank = prune
	}
	return a
}

// deletion is the request that deletes an object which the change made.
func (p *planner) deletion(o *object) *Action {
	a := &Action{
		Verb: Delete, Target: o.String(), method: http.MethodDelete, subject: o.Ref,
		step: o.step, frees: refsIn(o.Kind, o.After), holder: o,
		rank: map[string]rank{schedules: pause, nodes: prune}[o.Kind],
	}
	a.check = func(s source) (conflicts, error) {
		row, err := s.existing(o.Ref)
		if err != nil {
			return nil, fmt.Errorf("cannot read the %s: %w", operation.Noun(o.collection()), err)
		}
		return p.additions(s, o, row, true)
	}
	return a
}
