// Package check keeps a write from doing more than was meant. It refuses what AAP
// would carry out otherwise than asked, raises the risk where the arguments call
// for it, and mends the body. It makes only the reads that safety needs.
package check

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/api"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/lookup"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/operation"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/risk"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/secret"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
	"github.com/aap-mcp/aap-mcp/server/internal/distinct"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
)

// Write is one write that has passed its checks.
type Write struct {
	Op      operation.Operation
	Request api.Request    // its Body still has $ask where a secret will go
	Fields  map[string]any // that Body, when it is an object
	First   *model.Job     // the job that a launch repeats with edits, or nil

	Risk     approval.Risk
	Warnings []string // why the arguments raised the risk, in our own words
	Secrets  *secret.Set
	Echoes   secret.Echoes
}

// Sent is the body as it is now, for reading.
func (w *Write) Sent() model.Body { return model.ReadBody(w.Fields) }

// Detaches reports a POST that takes an object off a sub-list.
func (w *Write) Detaches() bool { return w.Fields["disassociate"] == true }

// Attaches reports a POST to a sub-list of an object that exists. It may also detach.
func (w *Write) Attaches() bool { return w.Op.Links() && w.Fields["id"] != nil }

// DeletesMember reports a disassociation that deletes the object.
func (w *Write) DeletesMember() bool { return w.Detaches() && w.Op.Is(operation.OwningList) }

// BodyText is all the text of the body. Variables are there twice, since a mask
// may stand in a comment, or be written with escapes.
func (w *Write) BodyText() string {
	return string(scrub.Marshal([]any{w.Request.Body, model.OpenVariables(w.Request.Body)}))
}

// escalate makes the call destructive.
func (w *Write) escalate(why string) {
	w.Risk = approval.Destructive
	w.Warnings = distinct.Append(w.Warnings, why)
}

// checker works on one Write.
type checker struct {
	write  *Write
	op     operation.Operation // the write's
	body   map[string]any      // the write's Fields
	reader *lookup.Reader
	rules  *scrub.Rules
	window bool // a person can see a preview and type secrets
}

// NewWrite is a write as it stands before any check. The caller's body stays as it is.
func NewWrite(ctx context.Context, op operation.Operation, request api.Request) *Write {
	class := risk.Of(op)
	w := &Write{Op: op, Request: request, Fields: map[string]any{}, Risk: max(class.Risk, approval.Write)}
	if fields, _ := request.Body.(map[string]any); fields != nil {
		w.Fields = maps.Clone(fields)
		w.Request.Body = w.Fields
	}
	w.Secrets = secret.New(ctx, op, class.Secret, w.Fields)
	return w
}

// All runs every check on w, in order.
func All(r *lookup.Reader, w *Write, window bool) error {
	if err := Size(w.Request.Body); err != nil {
		return err
	}
	c := checker{write: w, op: w.Op, body: w.Fields, reader: r, rules: scrub.RulesOf(r.Context()), window: window}
	checks := []func() error{
		c.uncut, c.minting, c.disassociation, c.testedInputs, c.mirror, c.signInMap,
		c.restoreStored, c.runs, c.strayMasks, c.laterRuns,
	}
	for _, check := range checks {
		if err := check(); err != nil {
			return err
		}
	}
	return w.Secrets.Ask(r, w.Request, window, nil)
}

// Restoring gives a request of an undo its risk. Its values come from AAP and not from a
// caller, so none is taken for a mask or a marker. What cannot be checked is destructive.
func Restoring(r *lookup.Reader, w *Write) {
	c := checker{write: w, op: w.Op, body: w.Fields, reader: r, rules: scrub.RulesOf(r.Context())}
	for _, check := range []func() error{c.disassociation, c.runs, c.laterRuns} {
		if w.Risk < approval.Destructive && check() != nil {
			w.escalate("What this does to later runs cannot be checked beforehand.")
		}
	}
}

func (c checker) minting() error {
	if !c.op.Is(operation.Minting) {
		return nil
	}
	if !c.window {
		return errors.New("this makes a new secret, which is shown only in the aap-mcp desktop window " +
			"and never in the chat, and this server has no window. Use the desktop app, or make it in AAP itself")
	}
	c.write.escalate("This makes a new secret. It is shown to you once, and never to the model.")
	return nil
}

// disassociation lets only true through, since AWX acts on the key alone.
func (c checker) disassociation() error {
	if c.op.Method != http.MethodPost {
		return nil
	}
	switch c.body["disassociate"] {
	case nil, false:
		delete(c.body, "disassociate")
		return nil
	case true:
		// With no id, AWX deletes the group whose children the path names.
		if !c.write.Sent().ID.ID().Numeric() {
			return errors.New("disassociate needs the numeric id of the object to remove, in the body")
		}
		c.write.Risk = approval.Destructive
		if c.write.DeletesMember() {
			c.write.escalate(fmt.Sprintf("The %s is deleted, not just removed from the %s.",
				operation.Noun(c.op.Subject()), operation.Noun(c.op.Kind)))
		}
		return nil
	}
	return errors.New("disassociate must be true to remove the link, or left out to add it; " +
		"AAP would take any other value as true")
}

// testedInputs warns of a test that would take a stored secret somewhere new.
func (c checker) testedInputs() error {
	if !c.op.Is(operation.CredentialTest) {
		return nil
	}
	if inputs, _ := c.write.Sent().Inputs.Raw.(map[string]any); len(inputs) > 0 {
		c.write.escalate("The test joins these inputs with the stored secrets, " +
			"and so may send those to another server.")
	}
	return nil
}

func sortedKeys(fields map[string]any) []string { return slices.Sorted(maps.Keys(fields)) }

func sameJSON(a, b any) bool { return bytes.Equal(scrub.Marshal(a), scrub.Marshal(b)) }
