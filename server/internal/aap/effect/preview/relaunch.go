package preview

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/check"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/lookup"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/predict"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
	"github.com/aap-mcp/aap-mcp/server/internal/distinct"
)

func (v *view) relaunch() {
	job, found := subject[model.Job](v)
	if !found {
		return
	}
	job.ID = v.op.ID
	var template predict.Template
	rerun := predict.Copied(predict.JobValues(job))
	if job.Template != "" {
		template, found = v.templateNow(model.JobTemplates, job.Template)
		if !found {
			return
		}
		rerun = template.Relaunch(v.reader, job)
	}
	if rerun.Copy {
		template.Template = model.Template{Object: job.Object, Playbook: job.Playbook, Project: job.Project}
	}
	if job.Slices > 1 {
		v.fact("Slice", fmt.Sprintf("%d of %d, so only that share of the hosts", job.Slice, job.Slices))
	}
	v.jobAgain(template.Template, rerun, job)
}

func (v *view) workflowRelaunch() {
	job, found := subject[model.WorkflowJob](v)
	if !found {
		return
	}
	v.fact("Organization", job.Summary.Organization.Label())
	switch {
	case job.Sliced:
		template, found := v.templateNow(model.JobTemplates, job.JobTemplate)
		if found {
			rerun, slice := template.RelaunchSlices(v.reader, job)
			v.fact("Slices", "all")
			v.jobAgain(template.Template, rerun, slice)
		}
	case job.Template == "":
		v.nodes(v.op.Object, predict.WorkflowJobValues(job))
		v.variables("Variables", job.ExtraVars.Variables())
	default:
		template, found := v.templateNow(model.WorkflowTemplates, job.Template)
		if found {
			rerun := template.RelaunchWorkflow(job)
			v.differences(rerun, map[string]any{}, map[string]any{})
			v.nodes(job.TemplatePath(), rerun.Values)
			v.variables("Variables", pickFields(rerun.Variables, rerun.UnsureVariables, false))
		}
	}
}

// templateNow reads what a relaunch starts from. The first run says nothing certain without it.
func (v *view) templateNow(collection string, id model.ID) (predict.Template, bool) {
	stored, err := lookup.ByID[model.Template](v.reader, collection, id)
	if !v.known(err, "The template as it is now, which decides the mode, the hosts and the variables") {
		return predict.Template{}, false
	}
	template, err := predict.WithSurvey(v.reader, model.Runnable{Collection: collection, ID: id}.Path(), stored)
	v.known(err, "The survey's default answers")
	return template, true
}

// jobAgain describes the relaunch of a job or of all its slices. first is zero if no slice ran.
func (v *view) jobAgain(template model.Template, rerun predict.Rerun, first model.Job) {
	onFailed := v.sent.Hosts.Raw == "failed"
	if onFailed && rerun.Copy {
		v.warn(check.CopyWarning)
		onFailed = false
	}
	if onFailed {
		rerun.First.Limit = rerun.Limit // it is replaced, whatever it was
	}
	then, now := map[string]any{}, map[string]any{}
	if first.ID != "" {
		then = jobFields(first.Playbook, first.Summary, rerun)
		now = jobFields(template.Playbook, template.Summary, rerun)
	}
	v.differences(rerun, then, now)

	if rerun.Knows("job_type") {
		v.mode(rerun.Options)
	} else {
		v.fact("Mode", "not known: it may be a real run")
		v.add(func(p *approval.Preview) { p.Mode = approval.RealRun })
		v.notRecorded()
	}
	switch {
	case onFailed && rerun.Knows("inventory"):
		v.inventory(rerun.Inventory)
		v.fact("Limit", "only the hosts that failed")
		v.inBackground(func(v *view) { v.failedHosts(rerun.Inventory) })
	case rerun.KnowsHosts():
		v.reach(rerun.Options, playbookNote)
	default:
		v.fact("Hosts", "not known")
	}
	v.playbook(template, rerun.Options)
	if len(rerun.Credentials) == 0 && !slices.Contains(rerun.Doubtful, "credentials") {
		v.login(template.Become, machineOnly(template.Summary.Credentials)...)
	} else {
		v.login(template.Become, model.IDs(rerun.Credentials)...)
	}
	v.names("Credentials", "", model.Labels(template.Summary.Credentials))
	v.names("Credentials given at first", "each replaces any of its type", model.Labels(rerun.Credentials))
	v.variables("Variables", pickFields(rerun.Variables, rerun.UnsureVariables, false))
}

// jobFields are what a job and its template have to compare, beside the options.
func jobFields(playbook string, summary model.Summary, rerun predict.Rerun) map[string]any {
	fields := map[string]any{"playbook": playbook, "project": summary.Project.Label()}
	if len(rerun.Credentials) == 0 {
		fields["credentials"] = strings.Join(slices.Sorted(slices.Values(model.Labels(summary.Credentials))), ", ")
	}
	return fields
}

// differences says how a relaunch differs from the first run. then and now start with any further fields.
func (v *view) differences(rerun predict.Rerun, then, now map[string]any) {
	for _, name := range model.OptionNames {
		if name != "job_type" || rerun.First.JobType.Set {
			then[name] = optionValue(rerun.First.Option(name))
			now[name] = optionValue(rerun.Option(name))
		}
	}
	v.inBackground(func(v *view) {
		if rerun.First.Inventory != rerun.Inventory {
			then["inventory"] = v.inventoryLabel(rerun.First.Inventory)
			now["inventory"] = v.inventoryLabel(rerun.Inventory)
		}
		changes := func(doubtful bool) (items []string) {
			side := func(fields, variables map[string]any) map[string]any {
				fields = pickFields(fields, rerun.Doubtful, doubtful)
				fields["extra_vars"] = pickFields(variables, rerun.DoubtfulVariables, doubtful)
				return fields
			}
			for _, c := range v.diff(side(then, rerun.First.Variables), side(now, rerun.Variables)) {
				items = append(items, c.Field+": "+cmp.Or(c.Old, "none")+" → "+cmp.Or(c.New, "none"))
			}
			return items
		}
		certain, doubtful := changes(false), changes(true)
		if len(certain) > 0 && v.write.First == nil {
			v.warn("The template has changed, so this differs from the first run.")
		}
		if len(doubtful) > 0 {
			v.notRecorded()
		}
		v.list("Differs from the first run", "", certain)
		v.list("Differs, unless the first launch gave it", "", doubtful)
	})
}

// optionValue keeps null apart from empty text, which erases the value of a workflow's steps.
func optionValue(option model.Optional) any {
	if !option.Set {
		return nil
	}
	return option.Text
}

func (v *view) inventoryLabel(id model.ID) any {
	if id == "" {
		return nil
	}
	return fmt.Sprintf("%s (id %s)", v.nameByID("inventories", id), id)
}

// pickFields copies the fields that are among names, or else those that are not.
func pickFields(fields map[string]any, names []string, among bool) map[string]any {
	kept := map[string]any{}
	maps.Copy(kept, fields)
	maps.DeleteFunc(kept, func(name string, _ any) bool { return slices.Contains(names, name) != among })
	return kept
}

func (v *view) notRecorded() {
	const text = "Which values the first launch gave, and so are kept in place of the template's: AAP does not say."
	v.add(func(p *approval.Preview) { p.Unknown = distinct.Append(p.Unknown, text) })
}

func (v *view) failedHosts(inventory model.ID) {
	failed, err := predict.FailedHosts(v.reader, v.op.Object)
	if !v.known(err, "Which hosts failed") {
		return
	}
	// The comma keeps a single name from being split at its colons.
	v.hosts(inventory, cmp.Or(strings.Join(failed, ","), "!all")+",", "")
}
