package effect

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/api"
)

// contentTypes are where the objects that a role can be on live. Shared ones
// have another id on each service, so they are read where the request goes.
var contentTypes = map[string]string{
	"shared.organization":      "organizations",
	"shared.team":              "teams",
	"awx.credential":           api.Controller + "credentials",
	"awx.executionenvironment": api.Controller + "execution_environments",
	"awx.instancegroup":        api.Controller + "instance_groups",
	"awx.inventory":            api.Controller + "inventories",
	"awx.jobtemplate":          api.Controller + "job_templates",
	"awx.notificationtemplate": api.Controller + "notification_templates",
	"awx.project":              api.Controller + "projects",
	"awx.workflowjobtemplate":  api.Controller + "workflow_job_templates",
	"eda.activation":           "/api/eda/v1/activations",
	"eda.project":              "/api/eda/v1/projects",
}

func (p *plan) revokes(op operation) bool {
	return op.method == http.MethodDelete || p.detaches() || op.subject() == "disassociate"
}

// access says who gains or loses which role on what.
func (v *view) access() {
	sent := v.sent()
	id := sent.Get("id").String()
	switch {
	case v.op.method == http.MethodDelete:
		held, err := v.get(v.op.object)
		if !v.known(err, "Who loses which role") {
			v.target("assignment " + v.op.id)
			return
		}
		if team := related(held, "team"); team != "" {
			v.holders("teams", team)
		} else {
			v.holders("users", related(held, "user"))
		}
		v.role(related(held, "role_definition"))
		v.scope(held.Get("content_type").Str, cmp.Or(related(held, "content_object"), held.Get("object_id").String()))
	case assignment.has(v.op):
		v.aside(func(v *view) { v.assignee(sent) })
		v.definition(sent)
	case membership.has(v.op):
		v.aside(func(v *view) { v.members(append(texts(sent.Get("instances")), texts(sent.Get("id"))...)) })
		if strings.HasPrefix(v.op.sub, "admins") {
			v.role("Administrator")
		} else {
			v.role("Member")
		}
		v.scope(noun(v.op.kind), v.nameByID(v.op.kind, v.op.id))
	case v.op.kind == "roles":
		v.oldRole(v.op.id, v.op.sub, id)
	default:
		v.oldRole(id, v.op.kind, v.op.id)
	}
}

func (v *view) holders(kind string, names ...string) {
	v.target(strings.Join(names, ", "))
	v.fact(capital(noun(kind)), strings.Join(names, ", "))
	if kind == "teams" {
		v.warn("This applies to every member of the team.")
	}
}

func (v *view) members(ids []string) {
	names := make([]string, len(ids))
	errs := make([]error, len(ids))
	sideBySide(len(ids), func(i int) {
		user, err := v.byID("users", ids[i])
		names[i], errs[i] = cmp.Or(nameOf(user), "id "+ids[i]), err
	})
	v.known(cmp.Or(errs...), "The name of a user")
	v.holders("users", names...)
}

func (v *view) role(name string) {
	if v.revokes(v.op) {
		v.fact("Loses the role", name)
	} else {
		v.fact("Gains the role", name)
	}
}

// scope names what a role is on. With no type, it is on everything.
func (v *view) scope(kind, name string) {
	if kind == "" {
		v.fact("On", "the whole platform")
		return
	}
	if path, ok := contentTypes[kind]; ok {
		kind = noun(path[strings.LastIndex(path, "/")+1:])
	}
	v.fact("On", name+" ("+kind+")")
}

func (v *view) assignee(sent gjson.Result) {
	field := "user"
	if strings.Contains(v.op.pattern, "team") {
		field = "team"
	}
	v.holders(field+"s", v.byEitherID(field+"s", sent.Get(field).String(), sent.Get(field+"_ansible_id").String()))
}

// byEitherID names an object by its id, or by the one that all services share.
func (v *view) byEitherID(collection, id, shared string) string {
	if shared == "" {
		return v.nameByID(collection, id)
	}
	resource, err := v.get("service-index/resources/", "ansible_id", shared)
	name := resource.Get("results.0.name").String()
	if v.known(err, "The name behind an ansible_id") && resource.Get("results.0.ansible_id").Str == shared && name != "" {
		return name
	}
	return "ansible_id " + shared
}

func (v *view) definition(sent gjson.Result) {
	id, object := sent.Get("role_definition").String(), sent.Get("object_id").String()
	shared := sent.Get("object_ansible_id").String()
	definition, err := v.byID("role_definitions", id)
	v.role(cmp.Or(nameOf(definition), "id "+id))
	if !v.known(err, "The role, and what it is on") {
		v.fact("On the object with id", cmp.Or(object, shared))
		return
	}
	kind, name := definition.Get("content_type").Str, "id "+cmp.Or(object, shared)
	if collection, ok := contentTypes[kind]; ok {
		name = v.byEitherID(collection, object, shared)
	}
	v.scope(kind, name)
	v.named("Permissions", "", texts(definition.Get("permissions")))
}

// oldRole previews the roles/ API, where each object has roles of its own.
func (v *view) oldRole(id, kind, holder string) {
	v.aside(func(v *view) { v.holders(kind, v.nameByID(kind, holder)) })
	role, err := v.byID("roles", id)
	v.role(cmp.Or(nameOf(role), "id "+id))
	if v.known(err, "The role, and what it is on") {
		on := role.Get("summary_fields")
		v.scope(strings.ReplaceAll(on.Get("resource_type").Str, "_", " "), on.Get("resource_name").Str)
	}
}

// privileges warns of the flags that give a user everything.
func (v *view) privileges(before gjson.Result) {
	sent := v.sent()
	gains := func(flag string) bool {
		value := sent.Get(flag)
		// AAP also takes words such as "yes" for true.
		return value.Exists() && value.Type != gjson.False && value.Type != gjson.Null && !before.Get(flag).Bool()
	}
	if gains("is_superuser") {
		v.warn("The user becomes a superuser, who can do anything on the platform.")
	}
	if gains("is_system_auditor") || gains("is_platform_auditor") {
		v.warn("The user becomes an auditor, who can read everything on the platform.")
	}
}
