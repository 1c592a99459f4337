package demo

import (
	"maps"
	"slices"
	"strconv"
	"strings"
)

// draft is an object as a write would leave it.
type draft struct {
	*row
	old  *row   // nil for a new object
	sent object // the fields that the body gave, tidied
	body object
}

// gives reports whether the write sets any of some fields. A new object's defaults count.
func (d draft) gives(names ...string) bool { return d.old == nil || len(pick(d.sent, names...)) > 0 }

// before is a field's value ahead of the write.
func (d draft) before(name string) any {
	if d.old == nil {
		return nil
	}
	return d.old.fields[name]
}

// check returns all the fields that an object has after a write, or why it is refused.
// As in AWX, unknown fields are dropped in silence. old is nil for a new object.
func (a *aap) check(k *kind, old *row, body object) (object, *reply) {
	sent, refusal := a.tidy(k, body)
	if refusal != nil {
		return nil, refusal
	}
	d := draft{row: &row{kind: k, fields: merged(k.Fields, sent)}, old: old, sent: sent, body: body}
	if old != nil {
		d.fields = merged(old.fields, sent)
	}
	for _, name := range k.Required {
		if text(d.fields[name]) == "" && d.gives(name) {
			return nil, new(invalid(name, "This field is required."))
		}
	}
	refusal = a.applyRules(d)
	if refusal != nil {
		return nil, refusal
	}
	return d.fields, a.checkUnique(d)
}

// tidy returns the fields of a body that a kind takes, each in its own type.
func (a *aap) tidy(k *kind, body object) (object, *reply) {
	sent := pick(body, slices.Collect(maps.Keys(k.Fields))...)
	for _, name := range slices.Sorted(maps.Keys(sent)) {
		value, fault := a.tidyField(k, name, sent[name])
		if fault != "" {
			return nil, new(invalid(name, "%s", fault))
		}
		sent[name] = value
	}
	return sent, nil
}

func (a *aap) tidyField(k *kind, name string, value any) (tidied any, fault string) {
	example := k.Fields[name]
	switch {
	case value == nil && example == nil, value == "" && references[name] != "":
		return nil, ""
	case references[name] != "" && a.find(references[name], value) == nil:
		return nil, "Invalid pk " + strconv.Quote(text(value)) + " - object does not exist."
	case references[name] != "":
		return number(value), ""
	case name == "job_type" && value == "" && example == nil:
		return "", ""
	case name == "extra_data":
		vars, err := parseVariables(value)
		if err != nil {
			return nil, notVariables
		}
		return vars, ""
	case example == nil: // a saved prompt has the type of the template's field
		example = a.kinds["job_templates"].Fields[name]
	}
	value, fault = convert(value, example)
	if fault != "" {
		return nil, fault
	}
	if (name == "forks" || name == "job_slice_count") && number(value) < 0 {
		return nil, "Ensure this value is greater than or equal to 0."
	}
	if k.Choices[name] != nil && !slices.Contains(k.Choices[name], value) {
		return nil, strconv.Quote(text(value)) + " is not a valid choice."
	}
	if name == "variables" || strings.HasSuffix(name, "_vars") && name != "overwrite_vars" {
		_, err := parseVariables(value)
		if err != nil {
			return nil, notVariables
		}
	}
	return value, ""
}

const notVariables = "Cannot parse as JSON or YAML."

var truths = map[string]bool{
	"true": true, "t": true, "yes": true, "y": true, "on": true, "1": true,
	"false": false, "f": false, "no": false, "n": false, "off": false, "0": false, "": false,
}

// convert gives a value the type of an example, as leniently as AWX does.
func convert(value, example any) (converted any, fault string) {
	switch example.(type) {
	case string:
		switch value.(type) {
		case object, []any, bool:
			return nil, "Not a valid string."
		}
		return strings.TrimSpace(text(value)), ""
	case bool:
		truth, known := truths[strings.ToLower(text(value))]
		if !known {
			return nil, "Must be a valid boolean."
		}
		return truth, ""
	case int:
		n, err := strconv.Atoi(strings.TrimSpace(text(value)))
		if err != nil {
			return nil, "A valid integer is required."
		}
		return n, ""
	}
	return value, ""
}

func (a *aap) checkUnique(d draft) *reply {
	names := d.kind.Unique
	// Templates are compared in code. The rest are left to the database, where null equals nothing.
	exempt := d.kind.Family == "" && slices.ContainsFunc(names, func(name string) bool { return d.fields[name] == nil })
	clashes := func(r *row) bool {
		differs := func(name string) bool { return r.fields[name] != d.fields[name] }
		return r != d.old && !slices.ContainsFunc(names, differs)
	}
	if names == nil || exempt || !slices.ContainsFunc(a.all(d.kind.name), clashes) {
		return nil
	}
	key := "__all__"
	if len(names) == 1 {
		key = names[0]
	}
	fields := strings.Join(names, " and ")
	return new(invalid(key, "%s with this %s already exists.", d.kind.model(), fields))
}
