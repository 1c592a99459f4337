package preview

import (
	"cmp"
	"net/http"
	"path"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/api"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/check"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/lookup"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/operation"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
)

// contentTypes are where the objects that a role can be on live. Shared ones
// have another id on each service, so they are read where the request goes.
var contentTypes = map[string]string{
	"shared.organization":       "organizations",
	"shared.team":               "teams",
	"awx.credential":            api.Controller + "credentials",
	"awx.executionenvironment":  api.Controller + "execution_environments",
	"awx.instancegroup":         api.Controller + "instance_groups",
	"awx.inventory":             api.Controller + "inventories",
	"awx.jobtemplate":           api.Controller + "job_templates",
	"awx.notificationtemplate":  api.Controller + "notification_templates",
	"awx.project":               api.Controller + "projects",
	"awx.workflowjobtemplate":   api.Controller + "workflow_job_templates",
	"eda.activation":            api.EDA + "activations",
	"eda.auditrule":             api.EDA + "audit-rules",
	"eda.credentialinputsource": api.EDA + "credential-input-sources",
	"eda.credentialtype":        api.EDA + "credential-types",
	"eda.decisionenvironment":   api.EDA + "decision-environments",
	"eda.edacredential":         api.EDA + "eda-credentials",
	"eda.eventstream":           api.EDA + "event-streams",
	"eda.project":               api.EDA + "projects",
	"eda.rulebook":              api.EDA + "rulebooks",
	"eda.rulebookprocess":       api.EDA + "activation-instances",
}

func revokes(w *check.Write) bool {
	return w.Op.Method == http.MethodDelete || w.Detaches() || w.Op.Subject() == "disassociate"
}

// access says who gains or loses which role on what.
func (v *view) access() {
	switch {
	case v.op.Method == http.MethodDelete:
		v.lostAssignment()
	case v.op.Is(assignment):
		v.inBackground((*view).assignee)
		v.definition()
	case v.op.Is(membership):
		v.inBackground(func(v *view) { v.members(append(v.sent.Instances.IDs(), v.sent.ID.IDs()...)) })
		if strings.HasPrefix(v.op.Sub, "admins") {
			v.role("Administrator")
		} else {
			v.role("Member")
		}
		v.scope(operation.Noun(v.op.Kind), v.nameByID(v.op.Kind, v.op.ID))
	case v.op.Kind == "roles":
		v.oldRole(v.op.ID, v.op.Sub, v.sent.ID.ID())
	default:
		v.oldRole(v.sent.ID.ID(), v.op.Kind, v.op.ID)
	}
}

func (v *view) lostAssignment() {
	held, err := lookup.Get[model.Assignment](v.reader, v.op.Object)
	if !v.known(err, "Who loses which role") {
		v.target("assignment " + string(v.op.ID))
		return
	}
	if team := held.Summary.Team.Label(); team != "" {
		v.holders("teams", team)
	} else {
		v.holders("users", held.Summary.User.Label())
	}
	v.role(held.Summary.RoleDefinition.Label())
	v.scope(held.ContentType, cmp.Or(held.Summary.ContentObject.Label(), string(held.ObjectID)))
}

func (v *view) holders(collection string, names ...string) {
	v.target(strings.Join(names, ", "))
	v.fact(capital(operation.Noun(collection)), strings.Join(names, ", "))
	if collection == "teams" {
		v.warn("This applies to every member of the team.")
	}
}

func (v *view) members(ids []model.ID) {
	names, err := lookup.Gather(ids, func(id model.ID) (string, error) {
		user, err := lookup.ByID[model.Object](v.reader, "users", id)
		return labelOrID(user, id), err
	})
	v.known(err, "The name of a user")
	v.holders("users", names...)
}

func (v *view) role(name string) {
	v.forHeadline(func(l *lead) { l.role = name })
	if revokes(v.write) {
		v.fact("Loses the role", name)
	} else {
		v.fact("Gains the role", name)
	}
}

const wholePlatform = "the whole platform"

// scope names what a role is on. With no type, it is on everything.
func (v *view) scope(kind, name string) {
	if kind == "" {
		v.fact("On", wholePlatform)
		v.forHeadline(func(l *lead) { l.everywhere = true })
		return
	}
	if collection, known := contentTypes[kind]; known {
		kind = operation.Noun(path.Base(collection))
	}
	v.fact("On", name+" ("+kind+")")
	v.forHeadline(func(l *lead) { l.scope = name })
}

func (v *view) assignee() {
	if strings.Contains(v.op.Pattern, "team") {
		v.holders("teams", v.byEitherID("teams", v.sent.Team.ID(), v.sent.TeamSharedID.Text()))
	} else {
		v.holders("users", v.byEitherID("users", v.sent.User.ID(), v.sent.UserSharedID.Text()))
	}
}

// byEitherID names an object by its id, or by the one that all services share.
func (v *view) byEitherID(collection string, id model.ID, shared string) string {
	if shared == "" {
		return v.nameByID(collection, id)
	}
	page, err := lookup.Get[api.Page[model.Resource]](v.reader, "service-index/resources/", "ansible_id", shared)
	v.known(err, "The name behind an ansible_id")
	if len(page.Results) > 0 && page.Results[0].SharedID == shared && page.Results[0].Name != "" {
		return page.Results[0].Name
	}
	return "ansible_id " + shared
}

func (v *view) definition() {
	id := v.sent.RoleDefinition.ID()
	eitherID := cmp.Or(v.sent.ObjectID.Text(), v.sent.ObjectSharedID.Text())
	definition, err := lookup.ByID[model.RoleDefinition](v.reader, "role_definitions", id)
	v.role(labelOrID(definition.Object, id))
	if !v.known(err, "The role, and what it is on") {
		v.fact("On the object with id", eitherID)
		return
	}
	name := "id " + eitherID
	if collection, known := contentTypes[definition.ContentType]; known {
		name = v.byEitherID(collection, v.sent.ObjectID.ID(), v.sent.ObjectSharedID.Text())
	}
	v.scope(definition.ContentType, name)
	v.names("Permissions", "", definition.Permissions)
}

// oldRole previews the roles/ API, where each object has roles of its own.
func (v *view) oldRole(id model.ID, holderCollection string, holder model.ID) {
	v.inBackground(func(v *view) { v.holders(holderCollection, v.nameByID(holderCollection, holder)) })
	role, err := lookup.ByID[model.Object](v.reader, "roles", id)
	v.role(labelOrID(role, id))
	if v.known(err, "The role, and what it is on") {
		v.scope(strings.ReplaceAll(role.Summary.ResourceType, "_", " "), role.Summary.ResourceName)
	}
}

// privileges warns of the flags that give a user everything.
func (v *view) privileges(before model.User) {
	if v.sent.Superuser.MayBeTrue() && !before.Superuser {
		v.warn("The user becomes a superuser, who can do anything on the platform.")
	}
	if v.sent.SystemAuditor.MayBeTrue() && !before.SystemAuditor ||
		v.sent.PlatformAuditor.MayBeTrue() && !before.PlatformAuditor {
		v.warn("The user becomes an auditor, who can read everything on the platform.")
	}
}
