package main

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/approval"
)

// prompts gives the template's switch for each option of a run.
var prompts = map[string]string{
	"inventory": "ask_inventory_on_launch", "job_type": "ask_job_type_on_launch", "limit": "ask_limit_on_launch",
	"job_tags": "ask_tags_on_launch", "skip_tags": "ask_skip_tags_on_launch",
}

// A laterRun is a job that a launch or a schedule would bring about. No dump holds
// these, so they are worked out here. Each workflow and schedule that really runs
// is compared with them, which keeps this account true.
type laterRun struct {
	way     []string // the names of its schedule, its workflows and its template
	options map[string]string
}

// runsOf adds the jobs of a template to runs, each under the paths of the objects that lead to it.
func (d dump) runsOf(runs map[string]laterRun, route string, way []string, template *object, given fields) {
	if template == nil || slices.Contains(way, template.name) {
		return
	}
	way = append(slices.Clone(way), template.name)
	used := fields{}
	for option, asks := range prompts {
		used[option] = template.fields[option]
		if given[option] != nil && template.fields[asks] == true {
			used[option] = given[option]
		}
	}
	if template.kind == templates {
		runs[route] = laterRun{way, d.optionWords(used)}
	}
	for _, node := range d.within(nodes, "workflow_job_template", template) {
		handed := maps.Clone(node.fields)
		for option, value := range used {
			if value != nil {
				handed[option] = value
			}
		}
		d.runsOf(runs, route+node.path(), way, d.follow(node, "unified_job_template"), handed)
	}
}

const none = "(none)"

func (d dump) optionWords(options fields) map[string]string {
	words := map[string]string{}
	for option := range prompts {
		words[option] = none
		if other := d.find(option, options[option]); other != nil {
			words[option] = other.name
		} else if text, _ := options[option].(string); text != "" {
			words[option] = text
		}
	}
	return words
}

func (d dump) laterRuns() map[string]laterRun {
	runs := map[string]laterRun{}
	for _, template := range d.all(templates, workflows) {
		d.runsOf(runs, template.path(), nil, template, nil)
	}
	for _, schedule := range d.all(schedules) {
		template := d.follow(schedule, "unified_job_template")
		d.runsOf(runs, schedule.path(), []string{schedule.name}, template, schedule.fields)
	}
	return runs
}

const laterRunsLabel = "Later runs that change"

var wayNouns = regexp.MustCompile(`(schedule|workflow template|job template) `)

// laterRuns judges lines such as "schedule A > job template B: limit from web to (none); ...".
func (j *judge) laterRuns(lines []string) {
	var shown, real []string
	for _, line := range lines {
		way, changes, _ := strings.Cut(line, ": ")
		changes, _, _ = strings.Cut(changes, "; ")
		for change := range strings.SplitSeq(changes, ", ") {
			if !strings.HasPrefix(change, "its ") {
				shown = append(shown, wayNouns.ReplaceAllString(way, "")+": "+change)
			}
		}
	}
	after := j.after.laterRuns()
	for route, was := range j.before.laterRuns() {
		is, remains := after[route]
		for _, option := range differing(was.options, is.options) {
			old, next := was.options[option], is.options[option]
			change := strings.Join(was.way, " > ") + ": " + option + " from " + old + " to " + next
			// A template whose inventory is deleted is listed as one that uses it, and cannot start.
			stops := option == "inventory" && next == none && !slices.Contains(shown, change)
			if !remains || stops {
				continue
			}
			real = append(real, change)
			widens := old == "check" || option == "limit" && next == none ||
				option == "inventory" && old != none && next != none
			if widens && j.risk != approval.Destructive {
				j.fault("not destructive, though it widens %s", change)
			}
		}
	}
	j.sameNames("the later runs that change", shown, real)
}

// order judges which steps come to start with their workflow.
func (j *judge) order() {
	var starting []string
	for _, node := range j.before.all(nodes) {
		if j.after[node.key] != nil && j.before.waits(node) && !j.after.waits(node) {
			starting = append(starting, node.label)
		}
	}
	j.sameNames("the steps that will start at once", j.fact("Steps that will start at once").Items, starting)
}

func (d dump) waits(node *object) bool {
	return slices.ContainsFunc(d.all(nodes), func(parent *object) bool {
		return slices.Contains(parent.children(), node.id)
	})
}

func (o *object) children() (all []int) {
	for _, edge := range edges {
		all = append(all, o.links[edge]...)
	}
	return all
}

// nextRun compares the first time that is shown for a schedule with AWX's own. The world's rules are in UTC.
func (j *judge) nextRun() {
	times := j.fact("Next runs").Items
	for _, schedule := range where(j.after.all(schedules), j.isTarget) {
		real := schedule.nextRun.UTC().Format("Mon 2 Jan 2006 15:04 MST")
		if len(times) > 0 && !schedule.nextRun.IsZero() && times[0] != real {
			j.fault("the next run: shown %s, but really %s", times[0], real)
		}
	}
}
