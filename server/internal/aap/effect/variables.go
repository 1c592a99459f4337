package effect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/api"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/check"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/lookup"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/operation"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/preview"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/secret"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/undo"
	"github.com/aap-mcp/aap-mcp/server/internal/fit"
	"github.com/aap-mcp/aap-mcp/server/internal/rest"
	"github.com/aap-mcp/aap-mcp/server/internal/restore"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
	"github.com/aap-mcp/aap-mcp/server/internal/vars"
)

// VariableEdit changes some of an object's variables, and leaves the rest of their text.
type VariableEdit struct {
	Request api.Request    // a PATCH of the object, with no body
	Set     map[string]any // by dotted name
	Unset   []string
	// Turn has room for one value. It is held from reading the variables to
	// sending them, so that calls side by side do not undo each other.
	Turn chan struct{}
}

// variablesPlan is a VariableEdit that has been checked against the stored variables.
type variablesPlan struct {
	edit    VariableEdit
	session *api.Session
	rules   *scrub.Rules
	write   *check.Write // its body is Set, under the name of the field
	field   string

	stored  shownVariables
	planned editedVariables
}

// PlanVariables checks an edit and returns the Step that makes it.
func PlanVariables(ctx context.Context, s *api.Session, edit VariableEdit, window bool) (*tool.Step, error) {
	op := operation.Parse(edit.Request.Service, http.MethodPatch, edit.Request.Route, edit.Request.Path)
	p := &variablesPlan{edit: edit, session: s, rules: scrub.RulesOf(ctx), field: op.VariablesField()}
	request := edit.Request
	request.Body = map[string]any{p.field: edit.Set}
	p.write = check.NewWrite(ctx, op, request)
	if err := check.Size(request.Body); err != nil {
		return nil, err
	}
	if marker := fit.Marker(p.write.BodyText()); marker != "" {
		return nil, fmt.Errorf("set holds %.60q, a note that a result was cut. "+
			"Name only the values to change, by dotted paths", marker)
	}

	reader := lookup.New(ctx, s, op)
	object, text, err := p.read(reader)
	if err != nil {
		return nil, err
	}
	p.stored = readVariables(p.rules, text)
	p.hideReplacedSecrets(ctx)
	p.planned, err = p.apply(p.stored, edit.Set)
	if err != nil {
		return nil, check.WithAskAdvice(err, window)
	}
	for _, value := range p.planned.newSecrets() {
		tool.Hide(ctx, value)
	}
	if err := p.write.Secrets.Ask(reader, p.write.Request, window, p.asStored); err != nil {
		return nil, err
	}

	// The Step holds the edit and not the merged text, so that a change to another variable is no change to it.
	change := expectation{Set: edit.Set, Unset: edit.Unset}
	request.Body = change
	kept := p.snapshot(object, text, p.planned.text)
	return &tool.Step{
		Risk:    p.write.Risk,
		Request: requestOf(request),
		Touches: []tool.Ref{refOf(op.Service, op.Kind, op.ID, object.Label())},
		Before:  p.planned.replaced(),
		Expects: change.encode(),
		Prompt:  preview.VariablesPrompt(p.write) + " " + undoWords[kept.Undo.Extent],
		Secrets: p.write.Secrets.Fields(),
		Preview: func(ctx context.Context) approval.Preview {
			changes := p.planned.forWindow(ctx, p.write.Secrets, p.field)
			shown := preview.OfVariables(reader.Continue(ctx), s, p.write, object, changes)
			shown.Undo = kept.Undo
			return shown
		},
		Keep: func(context.Context) tool.Snapshot { return kept },
		Send: func(ctx context.Context, typed tool.Secrets) tool.Outcome {
			return p.send(ctx, typed)
		},
	}, nil
}

// read gives the object and the text of its variables.
func (p *variablesPlan) read(r *lookup.Reader) (model.Object, string, error) {
	holder, err := lookup.Get[model.VariableHolder](r, p.write.Op.Object)
	variables := holder.Variables
	if p.field == "extra_vars" {
		variables = holder.ExtraVars
	}
	if !variables.Set {
		return model.Object{}, "", fmt.Errorf("cannot read the stored variables: %w", cmp.Or(err, model.ErrUnexpected))
	}
	return holder.Object, variables.Text, nil
}

func (p *variablesPlan) snapshot(object model.Object, before, after string) tool.Snapshot {
	ref := undo.Ref{Kind: p.write.Op.Kind, ID: string(p.write.Op.ID)}
	return undo.OfVariables(ref, object.Label(), p.field, before, after)
}

// setOf takes Set out of the write's body, or out of a copy with secrets in it.
func (p *variablesPlan) setOf(body any) map[string]any {
	fields, _ := body.(map[string]any)
	set, _ := fields[p.field].(map[string]any)
	return set
}

// asStored is the object's field once such a body is applied to it.
func (p *variablesPlan) asStored(body any) any {
	edited, _ := p.apply(p.stored, p.setOf(body)) // after a failure, no typed value counts as masked
	return map[string]any{p.field: edited.text}
}

// hideReplacedSecrets keeps the values that replace secrets out of the audit log, also
// if the edit is then refused. A name such as env.0.value does not say that it is one.
func (p *variablesPlan) hideReplacedSecrets(ctx context.Context) {
	for name, value := range p.edit.Set {
		place, err := vars.Locate(p.stored.raw, name)
		if text, isText := value.(string); isText && err == nil && p.stored.at(place).Shown == scrub.Mask {
			tool.Hide(ctx, text)
		}
	}
}

// apply makes the edit, with the given values, on stored text.
func (p *variablesPlan) apply(stored shownVariables, set map[string]any) (editedVariables, error) {
	if stored.err != nil {
		return editedVariables{}, fmt.Errorf("the stored variables cannot be edited "+
			"until they are corrected: %w", stored.err)
	}
	var changes []vars.Change
	for i, name := range slices.Concat(slices.Sorted(maps.Keys(set)), p.edit.Unset) {
		place, err := vars.Locate(stored.raw, name)
		if err != nil {
			return editedVariables{}, err
		}
		if strings.Contains(name, scrub.Mask) {
			return editedVariables{}, errors.New("a variable's name cannot hold a mask")
		}
		changes = append(changes, vars.Change{Path: place, Value: set[name], Unset: i >= len(set)})
	}
	text, err := restore.Variables(p.rules, stored.text, changes)
	if err != nil {
		return editedVariables{}, err
	}
	return compareVariables(stored, readVariables(p.rules, text), changes), nil
}

var (
	errNoTurn  = errors.New("other edits of variables took all of this call's time. Nothing was changed; call again")
	errChanged = errors.New("someone changed these variables during the call. Nothing was changed; call again")
)

// send makes the edit again on the variables as they are now, since AAP can only
// replace them whole, and someone may have changed others meanwhile.
func (p *variablesPlan) send(ctx context.Context, typed tool.Secrets) tool.Outcome {
	body, known, err := p.write.Secrets.Fill(p.write.Request.Body, typed)
	if err != nil {
		return tool.OutcomeOf(tool.Result{}, err)
	}
	select {
	case p.edit.Turn <- struct{}{}:
		defer func() { <-p.edit.Turn }()
	case <-ctx.Done():
		return tool.OutcomeOf(tool.Result{}, rest.NotSent(errNoTurn))
	}

	object, text, err := p.read(lookup.New(ctx, p.session, p.write.Op))
	if err != nil {
		return tool.OutcomeOf(tool.Result{}, rest.NotSent(fmt.Errorf("%w. Nothing was changed", err)))
	}
	edited := p.planned
	if text != p.stored.text || len(typed) > 0 {
		edited, err = p.apply(readVariables(p.rules, text), p.setOf(body))
	}
	if err != nil || !edited.replacesSame(p.planned) {
		return tool.OutcomeOf(tool.Result{}, rest.NotSent(errChanged))
	}
	result := tool.Result{Data: edited.forModel(object), Status: http.StatusOK, Known: known}
	outcome := tool.OutcomeOf(result, nil)
	if len(edited.changed) == 0 {
		outcome.After = p.snapshot(object, text, text).Before
		return outcome
	}
	request := p.edit.Request
	fields := map[string]any{p.field: edited.text}
	request.Body = fields
	reply, err := p.session.Do(ctx, request)
	if err != nil {
		echoes := secret.Echoes{Kept: p.rules.Secrets(scrub.Marshal(request.Body)), CallerText: p.write.BodyText()}
		return tool.OutcomeOf(tool.Result{}, echoes.Withhold(err, known))
	}
	outcome.After = p.snapshot(object, text, edited.text).Before
	aftercheck{session: p.session, op: p.write.Op, expected: expectation{Fields: fields}}.run(ctx, reply, &outcome)
	return outcome
}
