package main

import (
	"slices"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/approval"
)

// plurals are a preview's words for lists of each kind.
var plurals = map[string]string{
	"Hosts": hosts, "Groups": groups, "Child groups": groups, "Sources": sources, "Inventory sources": sources,
	"Job templates": templates, "Workflows": workflows, "Nodes": nodes, "Workflow steps": nodes,
	"Schedules": schedules, "Inventories": inventories, "Credentials": credentials, "Teams": teams,
	"Labels": labels, "Projects": projects, "Role assignments": grants,
}

func (j *judge) deletion() {
	switch j.preview.Title {
	case "Delete a survey":
		j.expect("the survey's end", func(d difference) bool {
			question, inQuestion := strings.CutPrefix(d.field, "survey.spec.")
			question, _, _ = strings.Cut(question, ".")
			listed := !inQuestion || slices.Contains(j.fact("Questions deleted").Items, question)
			return j.isTarget(d.object) && strings.HasPrefix(d.field, "survey.") && d.new == "" && listed
		})
	case "Delete several hosts":
		for _, item := range j.fact("Hosts").Items {
			name, _, _ := strings.Cut(item, " (")
			j.expect("the end of "+item, func(d difference) bool { return d.how == deleted && d.object.name == name })
		}
	default:
		j.expect("the end of "+j.preview.Target, func(d difference) bool {
			return d.how == deleted && j.isTarget(d.object)
		})
	}
	// A place in a group or in a workflow cannot outlast the object.
	j.allow(func(d difference) bool {
		return d.how == detached && d.field != "credentials" && j.after[d.member.key] == nil
	})
}

// consequences judges the lists of other objects that go, or lose something.
func (j *judge) consequences() {
	for _, fact := range j.preview.Facts {
		for _, item := range fact.Items {
			if fits := j.consequence(fact, item); fits != nil {
				j.expect(fact.Label+": "+item, fits)
			}
		}
	}
	j.allow(func(d difference) bool {
		listed := slices.Contains(j.fact("Labels deleted unless something else has them").Items, d.object.label)
		return d.how == deleted && d.object.kind == labels && (listed || j.isTarget(d.object) && j.warns("is deleted if"))
	})
	// An organization's preview tells of what follows from its deletions in a sentence, and has no lists for it.
	j.allow(func(d difference) bool {
		inside := d.how == deleted && slices.Contains([]string{hosts, groups, sources, grants}, d.object.kind)
		return j.warns("Whatever uses one of these objects loses it") && (inside || j.losesDeleted(d))
	})
}

func (j *judge) consequence(fact approval.Fact, item string) func(difference) bool {
	label := fact.Label
	is := func(o *object, plural string) bool {
		return o.kind == plurals[plural] && j.listedAs(o, item)
	}
	if plural, found := strings.CutSuffix(label, " deleted with it"); found {
		return func(d difference) bool { return d.how == deleted && is(d.object, plural) }
	}
	if plural, found := strings.CutSuffix(label, " that use it"); found {
		return func(d difference) bool { return is(d.object, plural) && j.losesDeleted(d) }
	}
	if plural, found := strings.CutSuffix(label, " left without an organization"); found {
		return func(d difference) bool { return is(d.object, plural) && d.field == "organization" }
	}
	if plural, found := strings.CutSuffix(label, " that move up"); found {
		parents := strings.Split(strings.TrimPrefix(fact.Value, "to "), ", ")
		return func(d difference) bool {
			return d.how == attached && is(d.member, plural) && slices.Contains(parents, d.object.name)
		}
	}
	if label == "Workflows that lose a step" {
		return func(d difference) bool {
			workflow := j.before.follow(d.object, "workflow_job_template")
			return workflow != nil && workflow.name == item && d.field == "unified_job_template" && j.losesDeleted(d)
		}
	}
	return nil
}

func (j *judge) listedAs(o *object, item string) bool {
	switch o.kind {
	case nodes:
		return item == o.label || item == o.label+" in "+j.before.follow(o, "workflow_job_template").name
	case grants:
		return strings.Contains(item, show(o.fields["role"])) && strings.Contains(item, j.before.follow(o, "team").name)
	}
	return item == o.label
}

// losesDeleted reports a pointer or a link to an object that is gone.
func (j *judge) losesDeleted(d difference) bool {
	if d.how == detached {
		return j.after[d.member.key] == nil
	}
	if d.field == "playbook" {
		return j.warns("playbook")
	}
	other := j.before.follow(d.object, d.field)
	return d.new == "null" && other != nil && j.after[other.key] == nil
}
