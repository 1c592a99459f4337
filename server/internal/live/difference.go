package main

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// The ways in which two dumps differ.
const (
	created  = "created"
	deleted  = "deleted"
	changed  = "changed"
	attached = "attached"
	detached = "detached"
)

type difference struct {
	how      string
	object   *object // as it was, unless it is created
	field    string  // dotted, or the sub-list
	old, new string  // empty for none
	member   *object // of the sub-list
}

func (d difference) String() string {
	switch d.how {
	case changed:
		return fmt.Sprintf("%s: %s went from %q to %q", d.object, d.field, d.old, d.new)
	case attached, detached:
		return fmt.Sprintf("%s: %s was %s in %s", d.object, d.member, d.how, d.field)
	}
	return fmt.Sprintf("%s was %s", d.object, d.how)
}

// differences compares two dumps by id.
func differences(before, after dump) (found []difference) {
	for k, o := range after {
		if before[k] == nil {
			found = append(found, difference{how: created, object: o})
			for _, id := range o.links["hosts"] { // a plan can fill the group that it makes
				found = append(found, difference{how: attached, object: o, field: "hosts", member: after[key{hosts, id}]})
			}
		}
	}
	for k, o := range before {
		now := after[k]
		if now == nil {
			found = append(found, difference{how: deleted, object: o})
			continue
		}
		old, next := flatten(o.fields), flatten(now.fields)
		for _, field := range differing(old, next) {
			found = append(found, difference{how: changed, object: o, field: field, old: old[field], new: next[field]})
		}
		for sublist, kind := range linked {
			for _, id := range without(now.links[sublist], o.links[sublist]) {
				found = append(found, difference{how: attached, object: o, field: sublist, member: after[key{kind, id}]})
			}
			for _, id := range without(o.links[sublist], now.links[sublist]) {
				found = append(found, difference{how: detached, object: o, field: sublist, member: before[key{kind, id}]})
			}
		}
	}
	slices.SortFunc(found, func(a, b difference) int { return strings.Compare(a.String(), b.String()) })
	return found
}

// byName gives every value of a dump, with names in place of ids. Variables stay text.
func (d dump) byName() map[string]string {
	values := map[string]string{}
	for _, o := range d {
		name := d.fullName(o)
		values[name] = "exists"
		for field, value := range d.withNames(o) {
			values[name+": "+field] = value
		}
	}
	return values
}

func (d dump) withNames(o *object) map[string]string {
	values := map[string]string{}
	for field, value := range o.fields {
		flattenInto(values, field, value)
		if other := d.follow(o, field); other != nil {
			values[field] = other.name
		}
	}
	for sublist, kind := range linked {
		for _, id := range o.links[sublist] {
			values[fmt.Sprintf("%s has %s", sublist, d[key{kind, id}])] = "yes"
		}
	}
	return values
}

// differing lists the keys whose values differ, in order.
func differing(a, b map[string]string) []string {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(keys)
	return where(slices.Compact(keys), func(k string) bool { return a[k] != b[k] })
}

func without[T comparable](all, some []T) []T {
	return where(all, func(one T) bool { return !slices.Contains(some, one) })
}

var variableFields = []string{"variables", "extra_vars", "extra_data"}

// commentLines follows the name of a field of variables, for the number of comments in it.
const commentLines = "#comments"

// flatten gives each value under a dotted name. It opens variables and surveys.
func flatten(all fields) map[string]string {
	flat := map[string]string{}
	for field, value := range all {
		if !slices.Contains(variableFields, field) {
			flattenInto(flat, field, value)
			continue
		}
		flattenInto(flat, field, variablesIn(value))
		if text, _ := value.(string); strings.Contains(text, "# ") {
			flat[field+commentLines] = strconv.Itoa(strings.Count(text, "# "))
		}
	}
	return flat
}

func flattenInto(flat map[string]string, name string, value any) {
	if name == "survey.spec" {
		value = questionsIn(value)
	}
	inner, opens := value.(fields)
	if !opens {
		flat[name] = show(value)
	}
	for field, value := range inner {
		flattenInto(flat, name+"."+field, value)
	}
}

// questionsIn gives the questions of a survey's spec by their variables.
func questionsIn(spec any) fields {
	questions := fields{}
	all, _ := spec.([]any)
	for _, one := range all {
		question, _ := one.(fields)
		questions[show(question["variable"])] = question
	}
	return questions
}

// variablesIn reads an object, or JSON or YAML text.
func variablesIn(value any) fields {
	variables, _ := value.(fields)
	if text, isText := value.(string); isText && yaml.Unmarshal([]byte(text), &variables) != nil {
		return fields{"(unreadable)": text}
	}
	return variables
}

// show writes a value as a preview does: text as it is, and the rest as JSON.
func show(value any) string {
	if text, _ := value.(string); text != "" {
		return text
	}
	return encode(value)
}

// agree reports whether a preview's word for a value fits the value.
func agree(shown, real string) bool {
	hidden := strings.Contains(shown, "$masked$") && real != "" || shown != "" && real == "$encrypted$"
	return shown == real || hidden || strings.HasSuffix(shown, "(id "+real+")") || shown == encode(real)
}
