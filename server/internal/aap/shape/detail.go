package shape

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
)

// extras are the facts about an object that only summary_fields has.
func extras(fields, summary object) (out object) {
	switch fields.get("type").Str {
	case "workflow_job_node":
		out = object{{"job_status", summary.get("job").Get("status").Raw}}
	case "workflow_approval":
		workflow := summary.get("source_workflow_job")
		out = object{{"workflow_job", workflow.Get("id").Raw}, {"workflow_job_name", nameOf(workflow)}}
	case "activity_stream":
		for _, m := range summary {
			if v := gjson.Parse(m.raw); v.IsArray() {
				out = append(out, member{m.name, v.Get("#.{id,name,username}").Raw})
			}
		}
		out = append(out, member{"actor", nameOf(summary.get("actor"))})
	case "role":
		for _, name := range []string{"resource_type", "resource_id", "resource_name"} {
			out = append(out, member{name, summary.get(name).Raw})
		}
	case "user":
		var roles []string
		for _, grant := range slices.Concat(summary.get("direct_access").Array(), summary.get("indirect_access").Array()) {
			roles = append(roles, grant.Get("role.{id,name,resource_name,team_name}").Raw)
		}
		out = object{{"access", list(slices.DeleteFunc(roles, empty))}}
	default:
		out = object{{"object_name", nameOf(summary.get("content_object"))}}
		if fields.get("operation").Exists() { // the gateway's activity stream
			out = append(out, member{"actor", nameOf(summary.get("created_by"))})
		}
	}
	return out.withoutEmpty()
}

// detail is an object's own fields, with the few summaries that say something
// of their own.
func detail(fields object) object {
	summary := members(fields.get("summary_fields"))
	var kept object
	for _, m := range summary {
		switch v := gjson.Parse(m.raw); m.name {
		case "user_capabilities", "survey", "resource":
		case "created_by", "modified_by", "approved_or_denied_by":
			m.raw = nameOf(v)
		case "labels", "groups":
			m.raw = v.Get("results").Raw
		case "credentials":
			m.raw = v.Get("#.{id,name,kind}").Raw
		case "recent_jobs":
			m.raw = v.Get("#.{id,status}").Raw
		case "source_workflow_job", "last_job":
			m.raw = v.Get("{id,name,status}").Raw
		case "object_roles":
			roles := members(v)
			for i, role := range roles {
				roles[i].raw = gjson.Get(role.raw, "id").Raw
			}
			m.raw = roles.withoutEmpty().raw()
		default:
			continue
		}
		kept = append(kept, m)
	}
	isNested := func(m member) bool { return m.name == "related" || m.name == "summary_fields" }
	out := withNames(slices.DeleteFunc(slices.Clone(fields), isNested), summary)
	if i := slices.IndexFunc(out, func(m member) bool { return m.name == "job_env" }); i >= 0 {
		all := members(gjson.Parse(out[i].raw))
		if own := slices.DeleteFunc(all, standardVariable); len(own) < len(all) {
			out[i].raw = own.raw()
			out.set("job_env_note", "Ansible's and AAP's own settings are left out; select job_env gives them.")
		}
	}
	out = append(out, extras(fields, summary)...)
	kept = kept.withoutEmpty()
	if len(kept) > 0 {
		out = append(out, member{"summary_fields", kept.raw()})
	}
	return out
}

// standardVariable reports what is much the same in every run's environment.
func standardVariable(m member) bool {
	prefix, _, _ := strings.Cut(m.name, "_")
	return (prefix == "ANSIBLE" || prefix == "RUNNER" || prefix == "AWX") && !scrub.SecretKey(m.name)
}

// started is a run that a write has just begun, of which little is known yet.
func started(fields object) object {
	out := row(fields)
	const names = "job workflow_job project_update inventory_update extra_vars ignored_fields"
	for name := range strings.FieldsSeq(names) {
		if raw := fields.get(name).Raw; !empty(raw) && raw != `"{}"` {
			out = append(out, member{name, raw})
		}
	}
	out.set("next", "Call wait_for_job with this id.")
	return out.marked()
}
