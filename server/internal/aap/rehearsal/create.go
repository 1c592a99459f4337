package rehearsal

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/operation"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
	"github.com/aap-mcp/aap-mcp/server/internal/vars"
)

// make gives the object of an event its id, and adds the event.
func (p *player) make(ctx context.Context, e event) ref {
	e.object.id = p.newID()
	e.fields["id"] = json.Number(e.object.id)
	e.fields["type"] = TypeOf(e.object.collection)
	p.add(ctx, e)

	kind := e.object.collection
	if e.object.service != "controller" {
		kind = e.object.service + "." + kind
	}
	name := cmp.Or(textOf(e.fields["name"]), textOf(e.fields["username"]))
	p.makes = append(p.makes, tool.Ref{Kind: kind, ID: e.object.id, Name: name})
	return e.object
}

// TypeOf is what AAP calls one object of a collection.
func TypeOf(collection string) string {
	if stem, isIrregular := strings.CutSuffix(collection, "ies"); isIrregular {
		return stem + "y"
	}
	return strings.TrimSuffix(collection, "s")
}

// create makes an object of a body, and of the fields that the path gives.
func (p *player) create(ctx context.Context, in ref, body, given object) ref {
	fields := defaultsOf(in)
	maps.Copy(fields, p.stored(ctx, in, body, given))
	maps.Copy(fields, given)
	return p.make(ctx, event{object: in, fields: fields})
}

// createBelow plays a POST to a collection, or to a sub-list that then has the new object.
func (p *player) createBelow(ctx context.Context, w write) {
	in := ref{w.Service, w.Collection(), ""}
	if w.Object == "" {
		p.create(ctx, in, w.body, nil)
		return
	}
	if field := ownerField(w.Operation); field != "" {
		p.create(ctx, in, w.body, object{field: json.Number(w.ID)})
		return
	}
	given := object{}
	parent, _ := p.fields(ctx, subjectOf(w.Operation)) // Check has read it
	switch in.collection {
	case "hosts", "groups":
		given["inventory"] = parent["inventory"]
	case nodes:
		given["workflow_job_template"] = parent["workflow_job_template"]
	}
	if hosts := p.namesakes(ctx, w); len(hosts) > 0 { // Check lets only a host in a group have one
		p.link(ctx, linked, w, ref{w.Service, "hosts", textOf(hosts[0]["id"])})
		return
	}
	p.link(ctx, linked, w, p.create(ctx, in, w.body, given))
}

// ownerField is the field by which the members of a sub-list point to its object. It is empty for a list of links.
func ownerField(op operation.Operation) string {
	switch {
	case op.Sub == "schedules" && op.Object != "":
		return "unified_job_template"
	case op.Pattern == "workflow_job_templates/#/workflow_nodes":
		return "workflow_job_template"
	case op.Kind == "inventories" && (op.Collection() == "hosts" || op.Collection() == "groups"),
		op.Pattern == "inventories/#/inventory_sources":
		return "inventory"
	case op.Kind == "credential_types":
		return "credential_type"
	case op.Kind == "organizations" && op.Sub == op.Collection() && op.Sub != "users" && op.Sub != "instance_groups":
		return "organization"
	}
	return ""
}

// copy plays a copy. AAP fills that of a workflow or an inventory later, in the background.
func (p *player) copy(ctx context.Context, source ref, body object) {
	fields, err := p.fields(ctx, source)
	if err != nil {
		fields = object{}
	}
	maps.Copy(fields, p.stored(ctx, source, body, fields))
	opaque := err != nil || source.collection == model.WorkflowTemplates || source.collection == "inventories"
	duplicate := p.make(ctx, event{object: source, fields: fields, opaque: opaque})
	if source.collection != model.JobTemplates && source.collection != model.WorkflowTemplates {
		return
	}
	survey, _ := p.survey(ctx, source) // what cannot be read now shows as a difference at the step's turn
	p.add(ctx, event{verb: surveyed, object: duplicate, fields: survey})
	if opaque {
		return
	}
	for _, list := range []string{"credentials", "labels", "instance_groups"} {
		rows, _ := p.rows(ctx, source.request(list))
		for _, row := range rows {
			member := ref{source.service, list, textOf(row["id"])}
			p.add(ctx, event{verb: linked, object: duplicate, list: list, member: member})
		}
	}
}

const promptsOfBoth = `"ask_variables_on_launch": false, "ask_inventory_on_launch": false, "ask_limit_on_launch": false,
	"ask_scm_branch_on_launch": false, "ask_labels_on_launch": false, "ask_tags_on_launch": false,
	"ask_skip_tags_on_launch": false, "survey_enabled": false, "allow_simultaneous": false, "extra_vars": "",
	"inventory": null, "organization": null, "webhook_service": "", "webhook_credential": null`

const storedOptions = `"extra_data": {}, "inventory": null, "scm_branch": null, "job_type": null, "job_tags": null,
	"skip_tags": null, "limit": null, "diff_mode": null, "verbosity": null, "execution_environment": null,
	"forks": null, "job_slice_count": null, "timeout": null, "unified_job_template": null`

// defaults are what the controller gives the fields that a new object leaves out.
var defaults = map[string]string{
	"hosts":       `"enabled": true, "instance_id": "", "variables": ""`,
	"groups":      `"variables": ""`,
	"inventories": `"kind": "", "host_filter": null, "variables": "", "prevent_instance_group_fallback": false`,
	"credentials": `"organization": null, "inputs": {}`,
	"schedules":   storedOptions + `, "enabled": true`,
	nodes: storedOptions + `, "all_parents_must_converge": false,
		"success_nodes": [], "failure_nodes": [], "always_nodes": []`,
	model.Projects: `"scm_type": "", "scm_url": "", "scm_branch": "", "scm_refspec": "", "scm_clean": false,
		"scm_track_submodules": false, "scm_delete_on_update": false, "scm_update_on_launch": false,
		"scm_update_cache_timeout": 0, "allow_override": false, "timeout": 0, "credential": null,
		"default_environment": null, "signature_validation_credential": null`,
	model.InventorySources: `"source_path": "", "source_vars": "", "scm_branch": "", "credential": null, "limit": "",
		"enabled_var": "", "enabled_value": "", "host_filter": "", "overwrite": false, "overwrite_vars": false,
		"timeout": 0, "verbosity": 1, "update_on_launch": false, "update_cache_timeout": 0, "source_project": null`,
	model.WorkflowTemplates: promptsOfBoth + `, "limit": null, "scm_branch": null, "job_tags": null, "skip_tags": null`,
	model.JobTemplates: promptsOfBoth + `, "job_type": "run", "project": null, "playbook": "", "limit": "",
		"scm_branch": "", "job_tags": "", "skip_tags": "", "start_at_task": "", "forks": 0, "verbosity": 0, "timeout": 0,
		"job_slice_count": 1, "force_handlers": false, "use_fact_cache": false, "become_enabled": false,
		"diff_mode": false, "execution_environment": null, "host_config_key": "",
		"prevent_instance_group_fallback": false, "ask_diff_mode_on_launch": false, "ask_job_type_on_launch": false,
		"ask_verbosity_on_launch": false, "ask_credential_on_launch": false, "ask_forks_on_launch": false,
		"ask_execution_environment_on_launch": false, "ask_job_slice_count_on_launch": false,
		"ask_timeout_on_launch": false, "ask_instance_groups_on_launch": false`,
}

func defaultsOf(r ref) object {
	fields := object{}
	if r.service == "controller" {
		fields, _ = vars.Decode("{" + defaults[r.collection] + "}").(map[string]any)
	}
	if r.collection != nodes {
		fields["description"] = ""
	}
	return fields
}
