package preview

import (
	"cmp"
	"slices"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/api"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/check"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/hosts"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/lookup"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/operation"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/predict"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
	"github.com/aap-mcp/aap-mcp/server/internal/diff"
	"github.com/aap-mcp/aap-mcp/server/internal/headline"
)

const (
	noChanges     = "none: the request repeats the present values"
	presentValues = "The present values, and so what is replaced or dropped"
	runsField     = "unified_job_template"
)

func (v *view) edit() {
	if v.op.Kind == "settings" {
		v.target(string(v.op.ID))
	} else {
		v.inBackground(func(v *view) {
			object, _ := subject[model.Object](v)
			v.place(object)
		})
	}
	stored, err := v.reader.Fields(v.op.Path)
	if !v.known(err, presentValues) {
		v.changes(v.diff(nil, v.write.Fields))
		v.privileges(model.User{})
		return
	}
	v.write.Secrets.KeepStoredFromRecords(v.reader.Context(), v.reader.Known(v.op.Path))

	edit := predict.EditOf(v.op, v.write.Fields, stored)
	if v.op.Sub == "variable_data" {
		edit.Before = map[string]any{"variables": edit.Before}
		edit.After = map[string]any{"variables": edit.After}
	}
	v.editedFields(edit)
	_, setsLimit := edit.After["limit"]
	hadLimit := !hosts.Blank(model.ReadBody(edit.Before).Limit.Text())
	removesLimit := hadLimit && setsLimit && hosts.Blank(v.sent.Limit.Text())
	if removesLimit && !v.op.Is(operation.HolderEdit) { // such as a constructed inventory's
		v.warn("The limit is removed, so later runs may reach more hosts.")
	}
	if _, given := v.write.Fields[model.EDACredentials]; given && v.op.Service == "eda" {
		v.edaCredentials()
	}
	if v.op.Is(operation.SurveyEdit) {
		template, err := lookup.Get[model.Template](v.reader, v.op.Object)
		if v.known(err, "Whether the survey is turned on") && !template.SurveyEnabled {
			v.warn("The template's survey is off and stays off. Runs use it only once survey_enabled is set.")
		}
	}
	if v.op.Is(operation.StoresLaunch) {
		schedule, err := lookup.Get[model.Schedule](v.reader, v.op.Path) // a node is one with no rule
		if v.known(err, "What it runs") {
			v.storedLaunch(schedule)
		}
	}
	user, _ := lookup.Get[model.User](v.reader, v.op.Path) // if this fails, every flag counts as new
	v.privileges(user)
}

func (v *view) editedFields(edit predict.Edit) {
	changes := v.diff(edit.Before, edit.After)
	v.inBackground(func(v *view) {
		object, _ := lookup.Get[model.Object](v.reader, v.op.Path) // only for names
		replacesRuns := slices.ContainsFunc(changes, func(c approval.Change) bool { return c.Field == runsField })
		if runs := object.Summary.Template; replacesRuns && runs.RunType == "workflow_approval" {
			v.fact("Approval that is deleted", runs.Label())
			v.warn("This step stops being an approval. Its approvals that are waiting now are denied.")
		}
		named := slices.Clone(changes)
		lookup.SideBySide(len(named), func(i int) { named[i] = v.withNames(named[i], object) })
		v.changes(named)
	})
	dropped := 0
	for _, change := range changes {
		if change.New == "" {
			dropped++
		}
	}
	if dropped > 0 {
		v.warn("AAP replaces the whole value, so this drops " + headline.Count(dropped, "item") +
			" that the request leaves out.")
	}
	comments, err := predict.LostComments(v.reader, v.op, v.write.Fields)
	if v.known(err, "The comments in the stored text") && comments > 0 {
		v.warn("This drops " + headline.Count(comments, "comment line") + " from the stored text.")
	}
	if v.op.Edits() && !v.op.KeepsOmitted() && len(edit.Omitted) > 0 {
		v.warn("A PUT may set the fields that it leaves out back to their defaults.")
		v.list("Left out", "", edit.Omitted)
	} else if len(changes) == 0 && comments == 0 {
		v.fact("Changes", noChanges)
	}
}

// withNames turns a change of ids into one of names.
func (v *view) withNames(change approval.Change, object model.Object) approval.Change {
	if change.Field == runsField {
		return v.withTemplateNames(change, object.Summary.Template.Label())
	}
	for _, reference := range model.ReferencesOf(v.op.Service) {
		if reference.Field != change.Field {
			continue
		}
		if reference.In == nil {
			change.Old = v.nameAndID(reference.Collection, change.Old)
		} else if name := reference.In(object.Summary).Label(); name != "" {
			change.Old = name + " (id " + change.Old + ")"
		}
		change.New = v.nameAndID(reference.Collection, change.New)
	}
	return change
}

// withTemplateNames is withNames for what a schedule or a node runs, which may be of any kind.
func (v *view) withTemplateNames(change approval.Change, old string) approval.Change {
	if old != "" {
		change.Old = old + " (id " + change.Old + ")"
	}
	if runs, err := v.reader.Runnable(model.ID(change.New)); err == nil && runs.Name != "" {
		change.New = runs.Name + " (id " + change.New + ")"
	}
	return change
}

// nameAndID leaves a value that is no id as it is.
func (v *view) nameAndID(collection, value string) string {
	if !model.ID(value).Numeric() {
		return value
	}
	object, _ := lookup.ByID[model.Object](v.reader, collection, model.ID(value))
	return cmp.Or(object.Label(), "name unknown") + " (id " + value + ")"
}

func (v *view) diff(before, after map[string]any) []approval.Change {
	side := func(fields map[string]any) diff.Side {
		raw := model.OpenVariables(fields)
		return diff.Side{Raw: raw, Shown: v.visible(raw), Present: true}
	}
	return diff.Changes("", side(before), side(after))
}

func variablesTitle(w *check.Write) string {
	return "Edit the variables of " + operation.WithArticle(w.Op.Kind)
}

// VariablesPrompt is Prompt for an edit of single variables.
func VariablesPrompt(w *check.Write) string { return promptWith(variablesTitle(w), w) }

// OfVariables is Of for an edit of single variables of an object.
func OfVariables(
	r *lookup.Reader, session *api.Session, w *check.Write, object model.Object, changes []approval.Change,
) approval.Preview {
	v := newView(r, w)
	w.Secrets.KeepStoredFromRecords(r.Context(), r.Known(w.Op.Object))
	v.place(object)
	v.changes(changes)
	if len(changes) == 0 {
		v.fact("Changes", noChanges)
	}
	v.add(func(p *approval.Preview) {
		words := "Change " + headline.Count(len(changes), "variable") + " of the " + operation.Noun(w.Op.Kind) + " %s"
		v.lead.placed(headline.Of(words, p.Target)).Lead(p, "Change")
	})
	body := w.Op.VariablesField() + ": the stored text, with only these changes"
	return v.finish(approval.Preview{
		Title: variablesTitle(w), Instance: session.Base, Target: object.Label(),
		Sends: requestLine(r.Context(), session, w) + "\n" + body,
	})
}
