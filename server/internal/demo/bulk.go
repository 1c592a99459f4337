package demo

import (
	"cmp"
	"crypto/rand"
	"net/http"
	"strings"
)

// AWX's default sizes for one bulk request.
const (
	mostCreated  = 100
	mostDeleted  = 250
	mostLaunched = 100
)

// createHosts makes all the hosts or none. The activity stream gets only their number.
func (a *aap) createHosts(r request) reply {
	inventory := a.find("inventories", r.body["inventory"])
	hosts := objects(r.body["hosts"])
	switch {
	case inventory == nil:
		return invalid("inventory", "Give the id of an inventory.")
	case len(hosts) == 0 || len(hosts) > mostCreated:
		return invalid("hosts", "Give from 1 to %d hosts.", mostCreated)
	}
	var made []*row
	for _, host := range hosts {
		fields, refusal := a.check(a.kinds["hosts"], nil, merged(host, object{"inventory": inventory.id}))
		if refusal != nil {
			for _, host := range made {
				a.remove(host)
			}
			return *refusal
		}
		made = append(made, a.insert("hosts", fields))
	}
	before := number(inventory.fields["total_hosts"])
	a.record("update", object{"total_hosts": []any{before, before + len(made)}}, inventory)
	return reply{http.StatusCreated, object{"url": inventory.url(), "hosts": each(made, func(host *row) object {
		return merged(writable(host), object{"id": host.id, "url": host.url(), "inventory": inventory.url()})
	})}}
}

// deleteHosts deletes all the hosts or none, even under a running job.
func (a *aap) deleteHosts(r request) reply {
	hosts, found := a.findAll("hosts", r.body["hosts"])
	if !found || len(hosts) == 0 || len(hosts) > mostDeleted || len(union(nil, hosts...)) < len(hosts) {
		return invalid("hosts", "Give the ids of 1 to %d different hosts.", mostDeleted)
	}
	names := object{}
	for _, host := range hosts {
		names[text(host.id)] = "The host " + host.name() + " was deleted"
		a.discard(host)
	}
	return reply{http.StatusCreated, object{"hosts": names}}
}

// findAll returns the rows for a JSON list of ids, and whether each has one.
func (a *aap) findAll(list string, value any) (rows []*row, found bool) {
	ids, isList := value.([]any)
	for _, id := range ids {
		r := a.find(list, id)
		if r == nil {
			return nil, false
		}
		rows = append(rows, r)
	}
	return rows, isList
}

// launchMany starts a workflow that has no template. Its nodes' prompts are not checked,
// so what a template does not take is dropped with no sign.
func (a *aap) launchMany(r request) reply {
	jobs := objects(r.body["jobs"])
	if len(jobs) == 0 || len(jobs) > mostLaunched {
		return invalid("jobs", "Give from 1 to %d jobs.", mostLaunched)
	}
	shared, refusal := a.readConfig(a.kinds["workflow_job_templates"], r.body)
	if refusal != nil {
		return *refusal
	}
	var nodes []*row
	for _, job := range jobs {
		template := a.find("unified_job_templates", job["unified_job_template"])
		if template == nil || template.is("workflow_approval_templates") {
			return invalid("jobs", "Each job needs the id of a template, a project or a source.")
		}
		own, refusal := a.readConfig(a.kinds["job_templates"], merged(job, object{"extra_vars": job["extra_data"]}))
		if refusal != nil {
			return *refusal
		}
		nodes = append(nodes, &row{links: own.links, fields: merged(own.fields, object{
			"unified_job_template": template.id, "extra_data": own.vars,
			"identifier": cmp.Or(text(job["identifier"]), strings.ToLower(rand.Text())),
		})})
	}
	fields := merged(shared.fields, object{"name": "Bulk Job Launch"}, pick(r.body, "name", "description"))
	if r.body["extra_vars"] != nil {
		fields["extra_vars"] = asJSON(shared.vars)
	}
	workflow := a.queue("workflow_jobs", fields)
	workflow.vars = shared.vars
	a.addNodes(workflow, nodes)
	return reply{http.StatusCreated, a.view(workflow)}
}
