// Package undo keeps what a write to AAP replaces, and works out the requests that bring it back.
//
// A Keeper makes the record of one write: objects and links, each as it was before and after.
// Reverse folds the records of a change into one, compares that with what AAP has now, and
// lists the requests in an order that is safe at every point. The package only reads.
package undo

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
	"strconv"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/operation"
	"github.com/aap-mcp/aap-mcp/server/internal/distinct"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
)

// recordVersion is the format of a record in the journal.
const recordVersion = 1

// record is what one write did.
type record struct {
	Version int       `json:"version"`
	Objects []*object `json:"objects,omitempty"`
	Links   []*link   `json:"links,omitempty"`
	Sought  *sought   `json:"sought,omitempty"`
	Lost    []string  `json:"lost,omitempty"`
}

// fields are an object's values, as decoded JSON. Its survey, its ordered
// lists and a node's approval count among them.
type fields = map[string]any

// object is one that a write made, edited or deleted. An edit has only the fields that changed.
type object struct {
	Ref
	Name   string `json:"name,omitempty"`
	Before fields `json:"before"` // nil if the write made it
	After  fields `json:"after"`  // nil if the write deleted it

	// Indirect marks what AAP did by itself: a reference that it emptied, or
	// the assignment with which it mirrors a role of the older API.
	Indirect bool `json:"indirect,omitempty"`
	// Was is the id of the deleted object that an undo made this one for.
	Was string `json:"was,omitempty"`
	// Modified is AAP's timestamp, the only sign that a secret has been replaced.
	Modified string `json:"modified,omitempty"`
	// Unused are the options of a deleted schedule or node that its template did not take.
	Unused []string `json:"unused,omitempty"`
	// Prompts are the options that a node had when its template was deleted.
	Prompts fields `json:"prompts,omitempty"`
	// Admins got their role on the object when it was made.
	Admins []Ref `json:"admins,omitempty"`

	step int // its place among the writes of a change
}

func (o *object) made() bool    { return o.Before == nil && o.After != nil }
func (o *object) deleted() bool { return o.Before != nil && o.After == nil }

func (o *object) String() string { return describe(o.Ref, o.Name) }

// link is a member of an object's list, such as a host of a group.
type link struct {
	linkKey
	OwnerName  string `json:"owner_name,omitempty"`
	MemberName string `json:"member_name,omitempty"`
	Before     bool   `json:"before"`
	After      bool   `json:"after"`

	step int
}

type linkKey struct {
	Owner  Ref    `json:"owner"`
	List   string `json:"list"`
	Member Ref    `json:"member"`
}

func (l *link) String() string {
	return describe(l.Member, l.MemberName) + " " + listWords(l.List) + " " + describe(l.Owner, l.OwnerName)
}

// sought says how to find what a write made, if its reply never came.
type sought struct {
	Kind    string   `json:"kind"`
	Path    string   `json:"path"`    // of a list that has it
	Highest string   `json:"highest"` // the kind's last id before the write
	Sent    []fields `json:"sent"`
	Was     string   `json:"was,omitempty"` // as object.Was
}

// describe names an object for a person.
func describe(ref Ref, name string) string {
	noun := operation.Noun(ref.collection())
	if ref.Kind == runnables {
		noun = "template"
	}
	if name == "" {
		return noun + " " + ref.ID
	}
	return noun + " " + strconv.Quote(name)
}

func (r *record) lose(what string) {
	r.Lost = distinct.Append(r.Lost, what)
}

// forget takes out an object that cannot come back, with its parts, its links and what pointed to it.
func (r *record) forget(ref Ref) {
	var parts []Ref
	r.Objects = slices.DeleteFunc(r.Objects, func(o *object) bool {
		if o.deleted() && ownerOf(o.Kind, o.Before).key() == ref.key() {
			parts = append(parts, o.Ref)
		}
		pointed := o.Indirect && slices.Contains(refsIn(o.Kind, o.Before), ref.key())
		return o.Ref == ref || pointed
	})
	r.Links = slices.DeleteFunc(r.Links, func(l *link) bool { return l.Owner == ref || l.Member == ref })
	for _, part := range parts {
		r.forget(part)
	}
}

func (r *record) encode() json.RawMessage {
	r.Version = recordVersion
	return scrub.Marshal(r)
}

var errFormat = errors.New("the snapshot of this change is damaged, or was written by a newer aap-mcp")

func decodeRecord(data []byte) (*record, error) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	var decoded record
	err := decoder.Decode(&decoded)
	if err != nil || decoded.Version != recordVersion {
		return nil, errFormat // the decoder's error may quote the snapshot
	}
	return &decoded, nil
}
