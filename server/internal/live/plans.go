package main

import "strings"

const planTool = "apply_changes"

// plan makes a group and fills it, and makes a few changes to other objects.
func plan(w *world, d dump) write {
	inventory := pick(w.dice, d.all(inventories)...)
	var members, switched []fields
	for _, host := range d.within(hosts, "inventory", inventory) {
		members = append(members, fields{"requestBody": fields{"id": host.id}})
		switched = append(switched, fields{"id": host.id})
	}
	if len(members) < 2 {
		return write{}
	}
	rack := fields{"name": w.shortName("rack"), "inventory": inventory.id}
	steps := []fields{
		{"name": "rack", "tool": "groups_create", "arguments": rack},
		{"tool": "groups_hosts_create", "arguments": fields{"id": "$id:rack"}, "each": members[:2]},
		{"tool": "hosts_partial_update", "arguments": fields{"description": w.shortName("note")}, "each": switched[1:]},
	}
	for _, next := range []move{
		pick(w.dice, editOption, flipPrompt, editText, setSurvey, linkNodes),
		pick(w.dice, addGrant, createHost, linkToTemplate, editSchedule),
	} {
		if step := next(w, d); step.tool != "" {
			steps = append(steps, fields{"tool": step.tool, "arguments": step.arguments()})
		}
	}
	return write{tool: planTool, body: fields{"summary": "A random plan", "steps": steps}, flat: true}
}

// plan judges each step of a plan as if it were alone, by the dumps around the whole.
func (j *judge) plan() []string {
	rows := j.preview.Rows
	var later []string
	for _, row := range rows {
		for _, target := range row.Targets {
			j.preview = row.Preview
			j.preview.Target, _, _ = strings.Cut(target, " (")
			j.claims()
		}
		later = append(later, j.fact(laterRunsLabel).Items...)
	}
	j.laterRuns(later)
	return j.unshown()
}
