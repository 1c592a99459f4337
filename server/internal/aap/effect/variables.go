package effect

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/api"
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

func variablesField(collection string) string {
	if strings.HasSuffix(collection, "job_templates") {
		return "extra_vars"
	}
	return "variables"
}

// variablesPlan is a VariableEdit that has been checked against the stored variables.
type variablesPlan struct {
	VariableEdit
	plan    *plan // its body is Set, under the name of the field
	session *api.Session
	op      operation
	field   string
	object  gjson.Result
	planned editedVariables
}

// PlanVariables checks an edit and returns the Step that makes it.
func PlanVariables(ctx context.Context, s *api.Session, edit VariableEdit, window bool) (*tool.Step, error) {
	op := parse(edit.Request.Service, http.MethodPatch, edit.Request.Route, edit.Request.Path)
	vp := &variablesPlan{VariableEdit: edit, session: s, op: op, field: variablesField(op.kind)}
	request := edit.Request
	request.Body = map[string]any{vp.field: edit.Set}
	vp.plan = newPlan(ctx, op, request, window)
	c := checker{vp.plan, newReader(ctx, s, op)}
	if err := c.bounded(); err != nil {
		return nil, err
	}
	if marker := fit.Marker(c.bodyText()); marker != "" {
		return nil, fmt.Errorf("set holds %.60q, a note that a result was cut. Name only the values to change, by dotted paths", marker)
	}

	var err error
	vp.object, err = vp.read(ctx)
	if err != nil {
		return nil, err
	}
	stored := readVariables(vp.plan.rules, vp.object.Get(vp.field).Str)
	vp.hideSecrets(ctx, stored)
	vp.planned, err = vp.apply(stored, edit.Set)
	if err != nil {
		return nil, c.withAskAdvice(err)
	}
	for _, secret := range vp.planned.newSecrets() {
		tool.Hide(ctx, secret)
	}
	c.asked.complete = func(body any) any {
		edited, _ := vp.apply(stored, vp.setOf(body)) // after a failure, no typed value counts as masked
		return map[string]any{vp.field: edited.text}
	}
	if err := c.asks(); err != nil {
		return nil, err
	}

	title := "Edit the variables of " + a(op.kind)
	return &tool.Step{
		Risk:    approval.Write,
		Prompt:  vp.plan.prompt(op, title),
		Secrets: c.asked.fields,
		Preview: func(ctx context.Context) approval.Preview { return vp.preview(ctx, title) },
		Send:    func(ctx context.Context, typed tool.Secrets) tool.Outcome { return tool.OutcomeOf(vp.run(ctx, typed)) },
	}, nil
}

func (vp *variablesPlan) read(ctx context.Context) (gjson.Result, error) {
	object, err := newReader(ctx, vp.session, vp.op).get(vp.op.object)
	if err == nil && object.Get(vp.field).Type != gjson.String {
		err = errUnexpected
	}
	if err != nil {
		return object, fmt.Errorf("cannot read the stored variables: %w", err)
	}
	return object, nil
}

// setOf takes Set out of the plan's body, or out of a copy with secrets in it.
func (vp *variablesPlan) setOf(body any) map[string]any {
	fields, _ := body.(map[string]any)
	set, _ := fields[vp.field].(map[string]any)
	return set
}

// hideSecrets keeps the values that replace secrets out of the audit log, also if
// the edit is then refused. A name such as env.0.value does not say that it is one.
func (vp *variablesPlan) hideSecrets(ctx context.Context, stored shownVariables) {
	for name, value := range vp.Set {
		path, err := vars.Locate(stored.raw, name)
		if text, isText := value.(string); isText && err == nil && stored.at(path).shown == scrub.Mask {
			tool.Hide(ctx, text)
		}
	}
}

// apply makes the edit, with the given values, on stored text.
func (vp *variablesPlan) apply(stored shownVariables, set map[string]any) (editedVariables, error) {
	if stored.err != nil {
		return editedVariables{}, fmt.Errorf("the stored variables cannot be edited until they are corrected: %w", stored.err)
	}
	var changes []vars.Change
	for i, name := range slices.Concat(keys(set), vp.Unset) {
		path, err := vars.Locate(stored.raw, name)
		if err != nil {
			return editedVariables{}, err
		}
		if strings.Contains(name, scrub.Mask) {
			return editedVariables{}, errors.New("a variable's name cannot hold a mask")
		}
		changes = append(changes, vars.Change{Path: path, Value: set[name], Unset: i >= len(set)})
	}
	text, err := restore.Variables(vp.plan.rules, stored.text, changes)
	if err != nil {
		return editedVariables{}, err
	}
	return compareVariables(stored, readVariables(vp.plan.rules, text), changes), nil
}

func (vp *variablesPlan) preview(ctx context.Context, title string) approval.Preview {
	v := &view{plan: vp.plan, reader: newReader(ctx, vp.session, vp.op)}
	preview := approval.Preview{
		Title: title, Instance: vp.session.Base, Target: nameOf(vp.object),
		Sends: v.requestLine() + "\n" + vp.field + ": the stored text, with only these changes",
	}
	v.keepStoredFromRecords(vp.object)
	v.place(vp.object)
	v.changes(vp.planned.forWindow(v, vp.field))
	if len(vp.planned.changed) == 0 {
		v.fact("Changes", "none: the request repeats the present values")
	}
	v.writeTo(&preview)
	return preview
}

// run makes the edit again on the variables as they are now, since AAP can only
// replace them whole, and someone may have changed others meanwhile.
func (vp *variablesPlan) run(ctx context.Context, typed map[string]string) (tool.Result, error) {
	body, known, err := vp.plan.asked.fill(vp.plan.request.Body, typed)
	if err != nil {
		return tool.Result{}, err
	}
	select {
	case vp.Turn <- struct{}{}:
		defer func() { <-vp.Turn }()
	case <-ctx.Done():
		return tool.Result{}, rest.NotSent(errors.New("other edits of variables took all of this call's time. Nothing was changed; call again"))
	}

	object, err := vp.read(ctx)
	if err != nil {
		return tool.Result{}, rest.NotSent(fmt.Errorf("%w. Nothing was changed", err))
	}
	edited := vp.planned
	if text := object.Get(vp.field).Str; text != vp.object.Get(vp.field).Str || len(typed) > 0 {
		edited, err = vp.apply(readVariables(vp.plan.rules, text), vp.setOf(body))
	}
	if err != nil || !edited.replacesSame(vp.planned) {
		return tool.Result{}, rest.NotSent(errors.New("someone changed these variables during the call. Nothing was changed; call again"))
	}
	result := tool.Result{Data: edited.forModel(object), Status: http.StatusOK, Known: known}
	if len(edited.changed) == 0 {
		return result, nil
	}
	request := vp.Request
	request.Body = map[string]any{vp.field: edited.text}
	if _, err := vp.session.Do(ctx, request); err != nil {
		sent := echoes{kept: vp.plan.rules.Secrets(scrub.Marshal(request.Body)), own: vp.plan.bodyText()}
		return tool.Result{}, sent.withhold(err, known)
	}
	return result, nil
}
