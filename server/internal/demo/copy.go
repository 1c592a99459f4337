package demo

import (
	"maps"
	"net/http"
	"slices"
	"strings"
)

// duplicate answers copy/. Secrets go with the copy; schedules, notifications and grants do not.
func (a *aap) duplicate(r request, original *row) reply {
	name := strings.TrimSpace(text(r.body["name"]))
	switch name {
	case "":
		return invalid("name", "This field is required.")
	case original.name():
		return invalid("__all__", "A copy cannot have the name of its original.")
	}
	fields := merged(writable(original), pick(original.fields, "organization", "kind", "cloud"), object{"name": name})
	refusal := a.checkUnique(draft{row: &row{kind: original.kind, fields: fields}})
	if refusal != nil && original.kind.Family == "" { // AWX does not compare the names of copied templates
		return *refusal
	}
	made := a.add(original.kind, fields)
	made.survey = original.survey
	for _, list := range original.kind.Copied {
		made.links[list] = slices.Clone(original.links[list])
	}
	parts := a.children(original, "workflow_job_template_nodes")
	if original.is("inventories") {
		parts = slices.Concat(a.children(original, "hosts"), a.children(original, "groups"))
	}
	cloneAll(parts, func(part *row) *row {
		fields := merged(writable(part), object{part.kind.Owner: made.id})
		approval := a.find("workflow_approval_templates", fields["unified_job_template"])
		if approval != nil {
			twin := a.insert(approval.kind.name, merged(writable(approval), object{"name": approval.name() + " copy"}))
			fields["unified_job_template"] = twin.id
		}
		return a.insert(part.kind.name, fields)
	})
	a.tally()
	return reply{http.StatusCreated, a.view(made)}
}

func writable(r *row) object { return pick(r.fields, slices.Collect(maps.Keys(r.kind.Fields))...) }

// cloneAll clones rows with their links. A link from one of them to another joins their clones.
func cloneAll(rows []*row, clone func(*row) *row) {
	clones := map[*row]*row{}
	for _, r := range rows {
		clones[r] = clone(r)
	}
	for r, made := range clones {
		for name, others := range r.links {
			made.links[name] = each(others, func(other *row) *row {
				if clones[other] != nil {
					return clones[other]
				}
				return other
			})
		}
	}
}
