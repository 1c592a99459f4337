package main

import (
	"maps"
	"slices"
	"strings"
)

// A write is one call of a tool.
type write struct {
	tool string
	id   int    // in the path, or 0
	body fields // nil for none
	flat bool   // the tool takes the body's fields as its own arguments
}

func (w write) arguments() fields {
	arguments := fields{}
	if w.flat {
		maps.Copy(arguments, w.body)
	} else if w.body != nil {
		arguments["requestBody"] = w.body
	}
	if w.id != 0 {
		arguments["id"] = w.id
	}
	return arguments
}

func (w write) String() string { return w.tool + " " + encode(w.arguments()) }

// A move makes up a write that suits the world as it is, or gives the zero write.
type move func(*world, dump) write

// changes are the moves that leave every object in place. One that is listed twice is twice as likely.
var changes = []move{
	editHost, editCredential, editText, editVariables, editVariables,
	editOption, editOption, editOption, flipPrompt, flipPrompt,
	editStored, editStored, editStored, editSchedule, editNode, setSurvey, flipSurvey, deleteSurvey,
	linkMember, linkMember, linkToTemplate, linkNodes, linkNodes, addGrant,
	createHost, createGroup, createTemplate, createSchedule, createNode, createNode, makeApproval,
}

func patch(o *object, body fields) write {
	return write{tool: o.kind + "_partial_update", id: o.id, body: body}
}

func post(o *object, sublist string, body fields) write {
	return write{tool: o.kind + "_" + sublist + "_create", id: o.id, body: body}
}

// on makes a move of what is done to a random object of some kinds.
func (w *world) on(among []*object, act func(*object) write) write {
	if len(among) == 0 {
		return write{}
	}
	return act(pick(w.dice, among...))
}

func editHost(w *world, d dump) write {
	return w.on(d.all(hosts), func(host *object) write {
		return patch(host, pick(w.dice, fields{"enabled": host.fields["enabled"] != true}, w.host()))
	})
}

func editCredential(w *world, d dump) write {
	return w.on(d.all(credentials), func(credential *object) write {
		inputs := fields{"username": w.shortName("user")}
		if w.oneIn(2) {
			inputs["become_password"] = "$ask"
		}
		return patch(credential, fields{"inputs": inputs})
	})
}

func variablesField(o *object) string {
	if o.kind == templates || o.kind == workflows {
		return "extra_vars"
	}
	return "variables"
}

func editText(w *world, d dump) write {
	return w.on(d.all(groups, inventories, templates, workflows), func(o *object) write {
		return patch(o, fields{variablesField(o): w.variablesText(nil), "description": w.value("color")})
	})
}

func editVariables(w *world, d dump) write {
	return w.on(d.all(hosts, groups, inventories, templates, workflows), func(o *object) write {
		kind := strings.TrimSuffix(strings.Replace(o.kind, "ies", "y", 1), "s")
		set := w.variables()
		body := fields{"kind": kind, "set": set}
		name := pick(w.dice, variableNames...)
		if variablesIn(o.fields[variablesField(o)])[name] != nil && set[name] == nil {
			body["unset"] = []string{name}
		}
		return write{tool: "edit_variables", id: o.id, body: body, flat: true}
	})
}

func editOption(w *world, d dump) write {
	return w.on(d.all(templates, workflows), func(o *object) write {
		option := pick(w.dice, optionNames...)
		if o.kind == workflows && option == "job_type" {
			return patch(o, fields{"limit": pick[any](w.dice, nil, "")})
		}
		return patch(o, fields{option: w.option(option, d)})
	})
}

func flipPrompt(w *world, d dump) write {
	return w.on(d.all(templates, workflows), func(o *object) write {
		name := pick(w.dice, switches(o.kind)...)
		return patch(o, fields{name: o.fields[name] != true})
	})
}

// editStored changes what a schedule or a node gives its template.
func editStored(w *world, d dump) write {
	return w.on(d.all(schedules, nodes), func(o *object) write {
		template := d.follow(o, "unified_job_template")
		if template == nil {
			return write{}
		}
		body := w.given(d, template, "extra_data")
		if option := pick(w.dice, optionNames...); o.fields[option] != nil || len(body) == 0 {
			body[option] = nil
		}
		return patch(o, body)
	})
}

func editSchedule(w *world, d dump) write {
	return w.on(d.all(schedules), func(o *object) write {
		return patch(o, pick(w.dice, fields{"rrule": w.rule()}, fields{"enabled": o.fields["enabled"] != true}))
	})
}

// newStep picks a job template that a workflow does not run yet, or nil.
func (w *world) newStep(d dump, workflow *object) *object {
	steps := labelsOf(d.within(nodes, "workflow_job_template", workflow))
	return pick(w.dice, where(d.all(templates), func(o *object) bool { return !slices.Contains(steps, o.name) })...)
}

func editNode(w *world, d dump) write {
	return w.on(d.all(nodes), func(node *object) write {
		template := w.newStep(d, d.follow(node, "workflow_job_template"))
		if template == nil || w.oneIn(2) {
			const converges = "all_parents_must_converge"
			return patch(node, fields{converges: node.fields[converges] != true})
		}
		return patch(node, fields{"unified_job_template": template.id})
	})
}

func setSurvey(w *world, d dump) write {
	return w.on(d.all(templates, workflows), func(o *object) write { return post(o, "survey_spec", w.survey()) })
}

func (d dump) surveyed() []*object {
	return where(d.all(templates, workflows), func(o *object) bool { return o.fields["survey"] != nil })
}

func flipSurvey(w *world, d dump) write {
	return w.on(d.surveyed(), func(o *object) write {
		return patch(o, fields{"survey_enabled": o.fields["survey_enabled"] != true})
	})
}

func deleteSurvey(w *world, d dump) write {
	return w.on(d.surveyed(), func(o *object) write { return write{tool: o.kind + "_survey_spec_destroy", id: o.id} })
}

// toggle attaches one of some objects, or detaches it if it is attached.
func (w *world) toggle(holder *object, sublist string, among []*object) write {
	return w.on(without(among, []*object{holder}), func(member *object) write {
		if slices.Contains(holder.links[sublist], member.id) {
			return post(holder, sublist, fields{"id": member.id, "disassociate": true})
		}
		return post(holder, sublist, fields{"id": member.id})
	})
}

func linkMember(w *world, d dump) write {
	return w.on(d.all(groups), func(group *object) write {
		sublist := pick(w.dice, "hosts", "hosts", "children")
		return w.toggle(group, sublist, d.within(linked[sublist], "inventory", d.follow(group, "inventory")))
	})
}

func linkToTemplate(w *world, d dump) write {
	return w.on(d.all(templates), func(template *object) write {
		sublist := pick(w.dice, credentials, labels)
		return w.toggle(template, sublist, d.all(sublist))
	})
}

func linkNodes(w *world, d dump) write {
	return w.on(d.all(nodes), func(node *object) write {
		edge := pick(w.dice, edges...)
		if len(node.links[edge]) > 0 {
			return w.toggle(node, edge, []*object{d[key{nodes, node.links[edge][0]}]})
		}
		// Links lead from older to newer nodes, and so make no cycle.
		free := where(d.within(nodes, "workflow_job_template", d.follow(node, "workflow_job_template")),
			func(o *object) bool { return o.name > node.name && !slices.Contains(node.children(), o.id) })
		return w.toggle(node, edge, free)
	})
}

func addGrant(w *world, d dump) write {
	ungranted := where(d.all(templates, workflows, inventories), func(o *object) bool {
		return !slices.ContainsFunc(d.all(grants), func(grant *object) bool { return grant.fields["on"] == o.name })
	})
	return w.on(ungranted, func(o *object) write { return write{tool: grants + "_create", body: w.grant(d, o)} })
}

func createHost(w *world, d dump) write {
	return w.on(d.all(inventories), func(inventory *object) write {
		switch w.IntN(4) {
		case 0:
			return post(inventory, "hosts", w.host())
		case 1:
			return w.on(d.within(groups, "inventory", inventory), func(group *object) write {
				return post(group, "hosts", w.host())
			})
		case 2:
			body := fields{"inventory": inventory.id, "hosts": []fields{w.host(), w.host()}}
			return write{tool: "bulk_host_create_create", body: body}
		}
		body := w.host()
		body["inventory"] = inventory.id
		return write{tool: "hosts_create", body: body}
	})
}

func createGroup(w *world, d dump) write {
	return w.on(d.all(inventories), func(inventory *object) write {
		body := fields{"name": w.shortName("rack"), "inventory": inventory.id, "variables": w.variablesText(nil)}
		return write{tool: "groups_create", body: body}
	})
}

func createTemplate(w *world, d dump) write {
	kind := pick(w.dice, templates, workflows, "")
	if kind != "" {
		return write{tool: kind + "_create", body: w.template(d, kind)}
	}
	return w.on(d.all(templates), func(o *object) write { return post(o, "copy", fields{"name": w.name("copy")}) })
}

func createSchedule(w *world, d dump) write {
	return w.on(d.all(templates, workflows), func(o *object) write { return post(o, "schedules", w.schedule(d, o)) })
}

func createNode(w *world, d dump) write {
	return w.on(d.all(workflows), func(workflow *object) write {
		template := pick(w.dice, w.newStep(d, workflow), w.newStep(d, workflow), nil)
		return post(workflow, "workflow_nodes", w.node(d, template))
	})
}

func makeApproval(w *world, d dump) write {
	empty := where(d.all(nodes), func(o *object) bool { return o.label == o.name })
	return w.on(empty, func(node *object) write {
		return post(node, "create_approval_template", fields{"name": w.name("gate")})
	})
}

// fewest says how many objects of each kind a deletion needs, so that a world with no undo stays rich.
var fewest = map[string]int{
	hosts: 6, groups: 6, templates: 4, workflows: 2, nodes: 4, schedules: 2, grants: 1, inventories: 2,
}

func deletion(w *world, d dump) write {
	kind := pick(w.dice, slices.Sorted(maps.Keys(fewest))...)
	all := d.all(kind)
	if len(all) < fewest[kind] {
		return write{}
	}
	if kind == hosts && w.oneIn(3) {
		at := w.IntN(len(all) - 1)
		return write{tool: "bulk_host_delete_create", body: fields{"hosts": []int{all[at].id, all[at+1].id}}}
	}
	return w.on(all, destroy)
}

func destroy(o *object) write { return write{tool: o.kind + "_destroy", id: o.id} }
