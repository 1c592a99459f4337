package main

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/approval"
)

// nouns are a preview's words for the kinds.
var nouns = map[string]string{
	organizations: "organization", inventories: "inventory", hosts: "host", groups: "group",
	sources: "inventory source", projects: "project", credentials: "credential", labels: "label",
	templates: "job template", workflows: "workflow template", nodes: "workflow node", schedules: "schedule",
	teams: "team", grants: "role assignment",
}

// A judge compares one preview with the dumps around its write.
type judge struct {
	preview       approval.Preview
	risk          approval.Risk
	before, after dump
	all           []difference
	shown         map[int]bool // by place in all
	faults        []string
}

func newJudge(question approval.Request, before, after dump) *judge {
	return &judge{
		preview: question.Preview, risk: question.Risk, before: before, after: after,
		all: differences(before, after), shown: map[int]bool{},
	}
}

func (j *judge) fault(format string, arguments ...any) {
	j.faults = append(j.faults, fmt.Sprintf(format, arguments...))
}

// allow counts the differences that fit as shown, and returns them.
func (j *judge) allow(fits func(difference) bool) (found []difference) {
	for i, d := range j.all {
		if fits(d) {
			j.shown[i] = true
			found = append(found, d)
		}
	}
	return found
}

// expect is allow for what has to happen.
func (j *judge) expect(claim string, fits func(difference) bool) []difference {
	found := j.allow(fits)
	if len(found) == 0 {
		j.fault("shown, but did not happen: %s", claim)
	}
	return found
}

// unshown ends the judging of a write.
func (j *judge) unshown() []string {
	for i, d := range j.all {
		if !j.shown[i] {
			j.fault("not shown: %s", d)
		}
	}
	return j.faults
}

func (j *judge) fact(label string) approval.Fact { return factOf(j.preview, label) }

func factOf(p approval.Preview, label string) approval.Fact {
	at := slices.IndexFunc(p.Facts, func(f approval.Fact) bool { return f.Label == label })
	if at < 0 {
		return approval.Fact{}
	}
	return p.Facts[at]
}

func (j *judge) warns(words string) bool {
	return slices.ContainsFunc(j.preview.Warnings, func(w string) bool { return strings.Contains(w, words) })
}

// isTarget reports the object that the title and the target name.
func (j *judge) isTarget(o *object) bool {
	named := strings.Contains(j.preview.Title, nouns[o.kind]) || strings.HasSuffix(j.preview.Title, "survey")
	return o.label == j.preview.Target && named
}

// names reports an object that has a fact of its own, such as the group that a host is added to.
func (j *judge) names(o *object) bool {
	return slices.ContainsFunc(j.preview.Facts, func(f approval.Fact) bool {
		return strings.EqualFold(f.Label, nouns[o.kind]) && strings.HasPrefix(f.Value+" ", o.label+" ")
	})
}

// sent is the body that the preview ends with.
func (j *judge) sent() (body fields) {
	_, text, _ := strings.Cut(j.preview.Sends, "\n")
	_ = json.Unmarshal([]byte(text), &body) // not every request has one
	return body
}

// objects judges what a write did to the organization.
func (j *judge) objects() []string {
	j.claims()
	j.laterRuns(j.fact(laterRunsLabel).Items)
	j.order()
	j.nextRun()
	return j.unshown()
}

// claims looks for what the preview says of objects.
func (j *judge) claims() {
	title := j.preview.Title
	switch verb, _, _ := strings.Cut(title, " "); {
	case strings.Contains(title, "access"):
		j.access()
	case verb == "Edit", verb == "Replace":
		j.edit()
	case verb == "Create":
		j.creation()
	case verb == "Copy":
		j.duplicate()
	case verb == "Add", verb == "Remove":
		j.link(verb == "Add")
	case verb == "Delete":
		j.deletion()
	case verb == "Make":
		j.approvalStep()
	case verb == "Sync":
		j.sync()
	}
	j.consequences()
}

func (j *judge) edit() {
	gate := j.fact("Approval that is deleted").Value
	if gate != "" {
		j.expect("the end of "+gate, func(d difference) bool {
			return j.isTarget(d.object) && d.object.label == gate && strings.HasPrefix(d.field, "approval.") && d.new == ""
		})
	}
	for _, change := range j.preview.Changes {
		if gate != "" && change.Field == "unified_job_template" {
			change.Old = "null" // a dump has an approval in a field of its own
		}
		claim := fmt.Sprintf("%s from %q to %q", change.Field, change.Old, change.New)
		isIt := func(d difference) bool { return d.how == changed && j.isTarget(d.object) && fits(change, d) }
		if change.Old != "$encrypted$" || change.New == "" { // no dump tells one stored secret from another
			j.expect(claim, isIt)
		}
		j.allow(isIt)
	}
	j.allow(func(d difference) bool {
		lost := len(d.new) < len(d.old) || len(d.new) == len(d.old) && d.new < d.old
		// A variable that is unset takes its own comment along.
		told := j.warns("comment") || strings.Contains(j.preview.Sends, "with only these changes")
		return j.isTarget(d.object) && strings.HasSuffix(d.field, commentLines) && (!lost || told)
	})
}

// fits reports a difference that a change shows. What comes or goes whole is one change of several values.
func fits(change approval.Change, d difference) bool {
	for _, outer := range []string{"", "survey.", "variables.", "extra_vars."} {
		name := outer + change.Field
		if d.field != name && !strings.HasPrefix(d.field, name+".") {
			continue
		}
		side := func(shown string) string {
			var inner fields
			if json.Unmarshal([]byte(shown), &inner) != nil || inner == nil {
				return shown
			}
			flat := map[string]string{}
			flattenInto(flat, name, inner)
			return flat[d.field]
		}
		return agree(side(change.Old), d.old) && agree(side(change.New), d.new)
	}
	return false
}

func (j *judge) creation() {
	for _, name := range j.fact("Hosts").Items {
		j.expect("the new host "+name, func(d difference) bool { return d.how == created && d.object.name == name })
	}
	if j.preview.Title == "Create several hosts" {
		return
	}
	body := j.sent()
	made := j.expect(j.preview.Title, func(d difference) bool {
		isNamed := d.object.name == body["name"] || d.object.name == body["identifier"]
		return d.how == created && isNamed && strings.HasSuffix(j.preview.Title, nouns[d.object.kind])
	})
	for _, d := range made {
		has := flatten(d.object.fields)
		for field, value := range flatten(body) {
			if !agree(value, has[field]) {
				j.fault("shown, but did not happen: the new %s has %s %q, not %q", d.object, field, has[field], value)
			}
		}
		j.allow(func(link difference) bool { return link.member == d.object && j.names(link.object) })
	}
}

func (j *judge) duplicate() {
	name := j.sent()["name"]
	made := j.expect("a copy", func(d difference) bool { return d.how == created && d.object.name == name })
	for _, original := range where(j.before.all(templates), j.isTarget) {
		for _, d := range made {
			was, is := j.before.withNames(original), j.after.withNames(d.object)
			for _, field := range without(differing(was, is), []string{"name"}) {
				j.fault("not shown: the copy has %s %q, not %q", field, is[field], was[field])
			}
		}
		itsSchedules := labelsOf(j.before.within(schedules, "unified_job_template", original))
		j.sameNames("the schedules that are not copied", j.fact("Schedules not copied").Items, itsSchedules)
	}
}

func (j *judge) link(adds bool) {
	how := map[bool]string{true: attached, false: detached}[adds]
	j.expect(j.preview.Title+": "+j.preview.Target, func(d difference) bool {
		return d.how == how && d.member.label == j.preview.Target && j.names(d.object) &&
			strings.Contains(j.preview.Sends, "/"+d.field+"/")
	})
}

func (j *judge) access() {
	how, role := created, j.fact("Gains the role").Value
	if role == "" {
		how, role = deleted, j.fact("Loses the role").Value
	}
	on, _, _ := strings.Cut(j.fact("On").Value, " (")
	j.expect(role+" on "+on, func(d difference) bool {
		team := j.before.follow(d.object, "team")
		return d.how == how && team != nil && j.names(team) && d.object.name == role+" on "+on
	})
}

func (j *judge) approvalStep() {
	body := flatten(fields{"approval": j.sent()})
	j.expect("an approval step", func(d difference) bool {
		value, given := body[d.field]
		return j.isTarget(d.object) && strings.HasPrefix(d.field, "approval.") && (!given || value == d.new)
	})
}

// sync allows what a preview can only call unknown.
func (j *judge) sync() {
	mayDelete := j.warns("DELETED")
	mayChange := mayDelete || strings.Contains(j.fact("Hosts").Value, "may come")
	j.allow(func(d difference) bool {
		inventory := j.before.follow(d.object, "inventory")
		inside := inventory != nil && j.names(inventory) && (d.object.kind == hosts || d.object.kind == groups)
		return inside && mayChange && (d.how != deleted || mayDelete)
	})
}

func (j *judge) sameNames(what string, shown, real []string) {
	if !slices.Equal(slices.Sorted(slices.Values(shown)), slices.Sorted(slices.Values(real))) {
		j.fault("%s: shown %q, but really %q", what, shown, real)
	}
}

func labelsOf(objects []*object) (all []string) {
	for _, o := range objects {
		all = append(all, o.label)
	}
	return all
}
