package main

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/approval"
)

// A promise is what a preview says of one job, or of all its slices.
type promise struct {
	mode      string            // "run", "check", or empty if it is not known
	amount    string            // such as "3 of 5", or empty if the hosts are not known
	hosts     []string          // all, unless there are more
	more      bool              // further hosts are counted, and not named
	options   map[string]string // inventory and tags
	variables map[string]string
	unsure    []string // the names of options and variables that are said to be unknown
	inherits  bool     // it does not list the template's own variables
}

func modeIn(words string) string {
	return map[string]string{"real run": "run", "check run (dry run)": "check"}[words]
}

// variablesShown gathers the variables of a launch from the lists with those labels, and from its changes.
func variablesShown(p approval.Preview, labels ...string) map[string]string {
	variables := map[string]string{}
	for _, label := range labels {
		addPairs(variables, factOf(p, label).Items)
	}
	for _, change := range p.Changes {
		variables[strings.TrimPrefix(change.Field, "extra_vars.")] = change.New
	}
	return variables
}

func addPairs(variables map[string]string, pairs []string) {
	for _, pair := range pairs {
		name, value, _ := strings.Cut(pair, ": ")
		variables[name] = value
	}
}

// launched is what a launch's own facts promise.
func (j *judge) launched() promise {
	inventory, _, _ := strings.Cut(j.fact("Inventory").Value, " (")
	amount, _, _ := strings.Cut(j.fact("Hosts").Value, " (")
	p := promise{
		mode: modeIn(j.fact("Mode").Value), amount: strings.TrimPrefix(amount, "not known"), hosts: j.fact("Hosts").Items,
		variables: variablesShown(j.preview, "The template's own variables", "The survey's default answers", "Variables"),
		options: map[string]string{
			"inventory": inventory, "job_tags": j.fact("Only tags").Value, "skip_tags": j.fact("Skipped tags").Value,
		},
	}
	for _, item := range j.fact("Differs, unless the first launch gave it").Items {
		name, _, _ := strings.Cut(strings.TrimPrefix(item, "extra_vars."), ":")
		p.unsure = append(p.unsure, name)
	}
	return p
}

// run judges a finished run by the preview of its launch.
func (j *judge) run(r *record) []string {
	whole := j.launched()
	switch {
	case j.fact("Runs").Value != "": // a schedule
		runs := j.fact("Runs")
		lines := parseSteps(append([]string{"1. at the start: " + runs.Value}, numberedBelow(runs.Items)...))
		j.steps(lines, "", &record{steps: []*record{r}}, promise{}, true)
	case r.isWorkflow():
		j.steps(parseSteps(j.fact("Nodes").Items), "", r, whole, true)
	default:
		j.job(r, whole)
		j.credentials(r)
	}
	return j.faults
}

func (j *judge) job(r *record, p promise) {
	var reached []string
	for _, job := range r.jobs() {
		if job.Status == "error" || job.Status == "canceled" {
			j.fault("%s of %s ended as %s", job.path(), job.Name, job.Status)
			return
		}
		reached = append(reached, job.hosts...)
		if p.mode != "" && p.mode != job.JobType {
			j.fault("the mode of %s: shown %s, but really %s", job.Name, p.mode, job.JobType)
		}
		if j.preview.Mode == approval.DryRun && job.JobType != "check" {
			j.fault("the headline has a dry run, but %s ran for real", job.Name)
		}
		real := j.before.optionWords(job.options())
		for option, shown := range p.options {
			isKnown := !slices.Contains(p.unsure, option) && (option != "inventory" || p.amount != "")
			if isKnown && cmp.Or(shown, none) != real[option] {
				j.fault("the %s of %s: shown %q, but really %q", option, job.Name, shown, real[option])
			}
		}
		j.variables(job, p)
	}
	slices.Sort(reached)
	switch {
	case p.amount == "", strings.Contains(p.amount, "for now"), slices.Contains(p.unsure, "limit"):
	case strings.HasPrefix(p.amount, "up to"), j.fact("Slice").Value != "":
		if further := without(reached, p.hosts); len(further) > 0 && !p.more {
			j.fault("the hosts of %s: %q were not shown", r.Name, further)
		}
	case p.more:
		if len(without(p.hosts, reached)) > 0 || !strings.HasPrefix(p.amount, show(len(reached))+" of") {
			j.fault("the hosts of %s: shown %s with %q, but really %q", r.Name, p.amount, p.hosts, reached)
		}
	default:
		j.sameNames("the hosts of "+r.Name, p.hosts, reached)
	}
}

func (j *judge) variables(job *record, p promise) {
	real := map[string]string{}
	for name, value := range variablesIn(job.ExtraVars) {
		real[name] = show(value)
	}
	for _, name := range without(differing(p.variables, real), p.unsure) {
		shown, isShown := p.variables[name]
		if !isShown && p.inherits && slices.Contains(j.ownValues(job, name), real[name]) || agree(shown, real[name]) {
			continue
		}
		j.fault("the variable %s of %s: shown %q, but really %q", name, job.Name, shown, real[name])
	}
}

// ownValues are those that a job's template has for a variable, in its text and in its survey.
func (j *judge) ownValues(job *record, name string) []string {
	template := j.before[key{templates, job.Template}]
	if template == nil {
		return nil
	}
	flat := flatten(template.fields)
	return []string{flat["extra_vars."+name], flat["survey.spec."+name+".default"]}
}

func (j *judge) credentials(r *record) {
	if r.Type != "job" {
		return
	}
	var shown, real []string
	for _, fact := range j.preview.Facts {
		switch fact.Label {
		case "Credential":
			shown = append(shown, fact.Value)
		case "Credentials", "Credentials given at first": // the world's are all of one type
			shown = fact.Items
		}
	}
	for _, credential := range r.Summary.Credentials {
		real = append(real, credential.Name)
	}
	j.sameNames("the credentials of "+r.Name, shown, real)
}

// account compares the jobs that a template or a schedule really ran with those that laterRuns goes by.
func (j *judge) account(r *record, state dump, given fields) {
	runs := map[string]laterRun{}
	state.runsOf(runs, "", nil, state.find("unified_job_template", r.Template), given)
	r.walk(nil, func(job *record, around []*record) {
		var way []string
		for _, outer := range where(around, (*record).isWorkflow) {
			way = append(way, outer.Name)
		}
		way = append(way, job.Name)
		real := state.optionWords(job.options())
		for _, expected := range runs {
			if job.Type == "job" && slices.Equal(expected.way, way) && !maps.Equal(expected.options, real) {
				j.fault("the judge's own account of %q is %v, but it ran with %v", way, expected.options, real)
			}
		}
	})
}
