package main

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
)

// madeUpSecret is every password in the world.
const madeUpSecret = "made-up-Zq7-secret"

// dice make up names and values.
type dice struct {
	*rand.Rand
	prefix string // starts the name of all but hosts, groups and nodes
	made   int
}

func pick[T any](d *dice, among ...T) (one T) {
	if len(among) == 0 {
		return one
	}
	return among[d.IntN(len(among))]
}

func (d *dice) oneIn(n int) bool { return d.IntN(n) == 0 }

// shortName is a new one. No name has a space, so that a preview's lines can be taken apart.
func (d *dice) shortName(stem string) string {
	d.made++
	return fmt.Sprintf("%s%02d", stem, d.made)
}

func (d *dice) name(stem string) string { return d.prefix + d.shortName(stem) }

var variableNames = []string{"color", "size", "tier", "zone"}

func (d *dice) value(variable string) any {
	if variable == "size" {
		return d.IntN(9)
	}
	return pick(d, "red", "green", "blue", "gold")
}

func (d *dice) variables() fields {
	variables := fields{}
	for range 1 + d.IntN(2) {
		name := pick(d, variableNames...)
		variables[name] = d.value(name)
	}
	return variables
}

// variablesText is JSON, or YAML with comments.
func (d *dice) variablesText(more fields) string {
	variables := d.variables()
	maps.Copy(variables, more)
	if d.oneIn(4) {
		return encode(variables)
	}
	lines := []string{"---"}
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		if d.oneIn(2) {
			lines = append(lines, "# About "+name)
		}
		lines = append(lines, name+": "+show(variables[name]))
	}
	return strings.Join(lines, "\n")
}

func (d *dice) hostVariables() string {
	more := pick(d, fields{}, fields{}, fields{"db_password": madeUpSecret}, fields{"http_port": 80})
	more["ansible_connection"] = "local"
	return d.variablesText(more)
}

func (d *dice) host() fields {
	return fields{"name": d.shortName(pick(d, "web", "db")), "variables": d.hostVariables(), "enabled": !d.oneIn(7)}
}

func (d *dice) limit() string {
	return pick(d, "front", "back", "canary", "site", "web*", "db*", "front,back", "site:!canary", "site:&front",
		"all:!db*", "!front", "~(web|db).[0-4]", "127.0.0.1", "front[0]", "")
}

// option is a value for one of prompts.
func (d *dice) option(name string, state dump) any {
	switch name {
	case "inventory":
		return pick(d, state.all(inventories)...).id
	case "job_type":
		return pick(d, "run", "check")
	case "limit":
		return d.limit()
	}
	return pick(d, "one", "two", "one,two", "")
}

var optionNames = slices.Sorted(maps.Keys(prompts))

// given makes up what a launch, a schedule or a node gives a template. Now and then the template does not take it.
func (d *dice) given(state dump, template *object, variablesField string) fields {
	body := fields{}
	for _, option := range optionNames {
		lacks := option == "inventory" && template.kind == templates && template.fields[option] == nil
		if template.fields[prompts[option]] == true && (d.oneIn(2) || lacks) || d.oneIn(60) {
			body[option] = d.option(option, state)
		}
	}
	variables := fields{}
	if template.fields["ask_variables_on_launch"] == true && !d.oneIn(3) {
		variables = d.variables()
	}
	flat := flatten(template.fields)
	for _, name := range variableNames {
		required, isAsked := flat["survey.spec."+name+".required"]
		if template.fields["survey_enabled"] == true && isAsked && (required == "true" || d.oneIn(3)) {
			variables[name] = d.value(name)
		}
	}
	if len(variables) > 0 {
		body[variablesField] = variables
	}
	return body
}

func (d *dice) survey() fields {
	var questions []fields
	for _, at := range d.Perm(len(variableNames))[:1+d.IntN(2)] {
		name := variableNames[at]
		question := fields{
			"question_name": "Which " + name, "variable": name, "required": d.oneIn(5),
			"type": "text", "min": 0, "max": 20, "default": pick(d, "", d.value(name)),
		}
		switch name {
		case "size":
			question["type"] = "integer"
		case "tier":
			question["type"] = "multiplechoice"
			question["choices"] = []string{"red", "green", "blue", "gold"}
		}
		questions = append(questions, question)
	}
	if d.oneIn(5) {
		questions = append(questions, fields{
			"question_name": "Password", "variable": "db_password", "required": false,
			"type": "password", "min": 0, "max": 40, "default": madeUpSecret,
		})
	}
	return fields{"name": "", "description": "", "spec": questions}
}

// switches are a template's prompts.
func switches(kind string) []string {
	all := []string{"ask_variables_on_launch"}
	for _, option := range optionNames {
		if option != "job_type" || kind == templates {
			all = append(all, prompts[option])
		}
	}
	if kind == templates {
		all = append(all, "ask_credential_on_launch")
	}
	return all
}

func (d *dice) template(state dump, kind string) fields {
	body := fields{"extra_vars": d.variablesText(nil), "allow_simultaneous": true}
	for _, name := range switches(kind) {
		body[name] = !d.oneIn(3)
	}
	for _, option := range optionNames {
		needed := kind == templates && (option == "inventory" || option == "job_type")
		if needed || option != "job_type" && d.oneIn(3) {
			body[option] = d.option(option, state)
		}
	}
	if kind == workflows {
		body["name"] = d.name("flow")
		body["organization"] = state.all(organizations)[0].id
		return body
	}
	body["name"] = d.name("job")
	body["project"] = state.all(projects)[0].id
	body["playbook"] = "deploy.yml"
	return body
}

// rule starts so far ahead that the schedule never fires.
func (d *dice) rule() string {
	repeats := pick(d, "DAILY;INTERVAL=1", "WEEKLY;INTERVAL=2;BYDAY=MO,TH", "MONTHLY;INTERVAL=1;BYMONTHDAY=15",
		"HOURLY;INTERVAL=6;COUNT=5", "MONTHLY;INTERVAL=3;BYDAY=FR;BYSETPOS=-1")
	return fmt.Sprintf("DTSTART:2090%02d%02dT%02d0000Z RRULE:FREQ=%s", 1+d.IntN(12), 1+d.IntN(28), d.IntN(24), repeats)
}

func (d *dice) schedule(state dump, template *object) fields {
	body := d.given(state, template, "extra_data")
	body["name"] = d.name("timer")
	body["rrule"] = d.rule()
	body["enabled"] = !d.oneIn(4)
	return body
}

// node runs a template, or with nil nothing.
func (d *dice) node(state dump, template *object) fields {
	body := fields{}
	if template != nil {
		body = d.given(state, template, "extra_data")
		body["unified_job_template"] = template.id
	}
	body["identifier"] = d.shortName("node")
	return body
}
