package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"time"
)

// A world is an organization with random contents.
type world struct {
	*dice
	awx     awx
	poll    time.Duration
	roleIDs map[string]int // by name
}

// builder keeps its first error, and does nothing after it.
type builder struct {
	*world
	ctx   context.Context
	state dump
	err   error
}

func (b *builder) post(path string, body fields) (made named) {
	if b.err == nil {
		b.err = b.awx.do(b.ctx, http.MethodPost, path, body, &made)
	}
	return made
}

// create makes an object, and notes enough of it for others to be made up from it.
func (b *builder) create(kind string, body fields) *object {
	made := b.post(kind+"/", body)
	o := &object{key: key{kind, made.ID}, name: made.Name, fields: body}
	b.state[o.key] = o
	return o
}

func (b *builder) link(holder *object, sublist string, member *object) {
	b.post(holder.path()+sublist+"/", fields{"id": member.id})
}

func (w *world) build(ctx context.Context, playbooks string) error {
	b := &builder{world: w, ctx: ctx, state: dump{}}
	organization := b.create(organizations, fields{"name": w.name("org")}).id
	project := b.create(projects, fields{
		"name": w.name("project"), "organization": organization, "scm_type": "git", "scm_url": playbooks,
	})
	b.create(teams, fields{"name": w.name("team"), "organization": organization})
	b.inventory(organization)
	synced := b.inventory(organization)
	b.credentials(organization)
	b.awaitSync(project)
	b.create(sources, fields{
		"name": w.name("source"), "inventory": synced.id, "source": "scm", "source_project": project.id,
		"source_path": "hosts.ini", "overwrite": w.oneIn(2),
	})

	var jobs []*object
	for i := range 4 {
		body := w.template(b.state, templates)
		body["job_slice_count"] = 1 + i/3
		jobs = append(jobs, b.template(templates, body))
		b.link(jobs[i], "credentials", pick(w.dice, b.state.all(credentials)...))
	}
	for _, job := range jobs[:2] {
		b.link(job, "labels", b.create(labels, fields{"name": w.name("label"), "organization": organization}))
	}
	inner := b.workflow(nil, pick(w.dice, jobs[:3]...))
	outer := b.workflow(inner, pick(w.dice, jobs...))
	for _, template := range []*object{jobs[0], pick(w.dice, jobs...), pick(w.dice, inner, outer)} {
		b.post(template.path()+"schedules/", b.accepted(template, w.schedule(b.state, template)))
	}
	b.grants(jobs[0], outer, synced)
	return b.err
}

func (b *builder) inventory(organization int) *object {
	inventory := b.create(inventories, fields{
		"name": b.name("inventory"), "organization": organization, "variables": b.variablesText(nil),
	})
	var all []*object
	for _, name := range []string{"site", "front", "back", "canary"} {
		all = append(all, b.create(groups, fields{"name": name, "inventory": inventory.id, "variables": b.variablesText(nil)}))
		if len(all) > 1 {
			b.link(pick(b.dice, all[:len(all)-1]...), "children", all[len(all)-1])
		}
	}
	for i := range 4 {
		body := b.host()
		body["inventory"] = inventory.id
		if i == 0 && b.oneIn(2) {
			body["name"] = "localhost"
		}
		host := b.create(hosts, body)
		for _, at := range b.Perm(len(all))[:1+b.IntN(2)] {
			b.link(all[at], "hosts", host)
		}
	}
	return inventory
}

// only finds the id of the one object that a query picks.
func (b *builder) only(kind, query string) int {
	rows, err := list[named](b.ctx, b.awx, kind, query)
	if len(rows) == 0 {
		b.err = errors.Join(b.err, err, fmt.Errorf("nothing is in %s/?%s", kind, query))
		return 0
	}
	return rows[0].ID
}

func (b *builder) credentials(organization int) {
	machine := b.only("credential_types", "name=Machine")
	for range 2 {
		b.create(credentials, fields{
			"name": b.name("login"), "organization": organization, "credential_type": machine,
			"inputs": fields{"username": "deploy"},
		})
	}
}

func (b *builder) awaitSync(project *object) {
	if b.err != nil {
		return
	}
	var now record
	b.err = until(b.ctx, b.poll, "the project's first sync", func() (bool, error) {
		err := b.awx.get(b.ctx, project.path(), &now)
		return !now.active(), err
	})
	if b.err == nil && now.Status != "successful" {
		b.err = fmt.Errorf("AWX cannot fetch the playbooks from that Git address: its sync ended as %s", now.Status)
	}
}

func (b *builder) template(kind string, body fields) *object {
	body["survey_enabled"] = b.oneIn(2)
	template := b.create(kind, body)
	if body["survey_enabled"] == true {
		survey := b.survey()
		b.post(template.path()+"survey_spec/", survey)
		body["survey"] = variablesIn(encode(survey))
	}
	return template
}

// accepted takes out of a body the options that its template does not prompt for.
func (b *builder) accepted(template *object, body fields) fields {
	maps.DeleteFunc(body, func(field string, _ any) bool {
		return prompts[field] != "" && template.fields[prompts[field]] != true
	})
	return body
}

// workflow makes a chain of steps. nil stands for an approval.
func (b *builder) workflow(steps ...*object) *object {
	workflow := b.template(workflows, b.dice.template(b.state, workflows))
	var last *object
	for _, runs := range steps {
		made := b.post(workflow.path()+"workflow_nodes/", b.accepted(runs, b.node(b.state, runs)))
		node := &object{key: key{nodes, made.ID}}
		if runs == nil {
			b.post(node.path()+"create_approval_template/", fields{"name": b.name("gate")})
		}
		if last != nil {
			b.link(last, pick(b.dice, "success_nodes", "success_nodes", "always_nodes"), node)
		}
		last = node
	}
	return workflow
}

// roles are those that the world grants on each kind of object.
var roles = map[string][]string{
	templates:   {"JobTemplate Execute", "JobTemplate Admin"},
	workflows:   {"WorkflowJobTemplate Execute", "WorkflowJobTemplate Admin"},
	inventories: {"Inventory Use", "Inventory Admin"},
}

func (b *builder) grants(objects ...*object) {
	all, err := list[named](b.ctx, b.awx, "role_definitions", "")
	b.err = errors.Join(b.err, err)
	b.roleIDs = map[string]int{}
	for _, role := range all {
		b.roleIDs[role.Name] = role.ID
	}
	for _, o := range objects {
		b.post(grants+"/", b.grant(b.state, o))
	}
}

func (w *world) grant(state dump, on *object) fields {
	role := w.roleIDs[pick(w.dice, roles[on.kind]...)]
	return fields{"team": state.all(teams)[0].id, "role_definition": role, "object_id": show(on.id)}
}
