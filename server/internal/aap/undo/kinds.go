package undo

import (
	"slices"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
)

// The collections that have rules of their own.
const (
	hosts       = "hosts"
	groups      = "groups"
	inventories = "inventories"
	sources     = model.InventorySources
	templates   = model.JobTemplates
	workflows   = model.WorkflowTemplates
	nodes       = "workflow_job_template_nodes"
	schedules   = "schedules"
	credentials = "credentials"
	labels      = "labels"
	userGrants  = "role_user_assignments"
	teamGrants  = "role_team_assignments"
	runnables   = "unified_job_templates" // all that a schedule or a node can run
)

// The fields that have rules of their own. AAP keeps the last two at other paths.
const (
	runsField     = "unified_job_template"
	answersField  = "extra_data"
	grantField    = "object_id"
	surveyField   = "survey_spec"
	approvalField = "approval"
)

// kind is what undo knows of a collection. One that is not in kinds can only have its edits undone.
type kind struct {
	restorable bool   // a deleted one can be made again
	model      string // its name in a role assignment
	owner      string // the field that names what it is deleted with
	scope      string // the field within which its name is unique
	survey     bool

	lists      []string   // its links
	grantLists []string   // links that AAP also shows as role assignments, where it has those
	parts      []relation // what is deleted with it
	users      []relation // what points to it
}

// relation is the objects of a kind whose field, or list, names an object.
type relation struct{ kind, field string }

var (
	notifications = []string{
		"notification_templates_started", "notification_templates_success", "notification_templates_error",
	}
	withApprovals = append([]string{"notification_templates_approvals"}, notifications...)
	promptLists   = []string{credentials, labels, "instance_groups"}

	itsSchedules = relation{schedules, runsField}
	itsNodes     = relation{nodes, runsField}
)

var kinds = map[string]kind{
	hosts: {restorable: true, owner: "inventory", scope: "inventory"},
	groups: {
		restorable: true, owner: "inventory", scope: "inventory",
		lists: []string{hosts, "children"}, users: by("children", groups),
	},
	inventories: {
		restorable: true, model: "inventory", scope: "organization",
		lists: []string{labels, "instance_groups"},
		parts: by("inventory", groups, hosts, sources),
		users: append(by("inventory", templates, workflows, schedules, nodes),
			relation{inventories, "input_inventories"}),
	},
	sources: {
		restorable: true, owner: "inventory", scope: "inventory",
		lists: notifications, parts: []relation{itsSchedules}, users: []relation{itsNodes},
	},
	templates: {
		restorable: true, model: "jobtemplate", scope: "organization", survey: true,
		lists: slices.Concat(promptLists, notifications),
		parts: []relation{itsSchedules}, users: []relation{itsNodes},
	},
	workflows: {
		restorable: true, model: "workflowjobtemplate", scope: "organization", survey: true,
		lists: append([]string{labels}, withApprovals...),
		parts: []relation{{nodes, "workflow_job_template"}, itsSchedules}, users: []relation{itsNodes},
	},
	nodes: {
		restorable: true, owner: "workflow_job_template", scope: "workflow_job_template",
		lists: slices.Concat(promptLists, model.Edges),
	},
	schedules:                  {restorable: true, owner: runsField, scope: runsField, lists: promptLists},
	userGrants:                 {restorable: true, owner: grantField},
	teamGrants:                 {restorable: true, owner: grantField},
	gateway + userGrants:       {restorable: true},
	gateway + teamGrants:       {restorable: true},
	"credential_input_sources": {restorable: true, owner: "target_credential"},

	// These are here so that the undo of their creation deletes nothing of others.
	model.Projects: {
		model: "project", scope: "organization", lists: notifications,
		parts: []relation{itsSchedules, {sources, "source_project"}},
		users: []relation{itsNodes, {templates, "project"}},
	},
	credentials: {
		model: "credential",
		parts: []relation{
			{"credential_input_sources", "source_credential"}, {"credential_input_sources", "target_credential"},
		},
		users: slices.Concat(
			by(credentials, templates, schedules, nodes),
			by("credential", sources, model.Projects, "execution_environments", "instance_groups"),
			by("webhook_credential", templates, workflows),
			by("signature_validation_credential", model.Projects),
			by("galaxy_credentials", "organizations"),
		),
	},
	"credential_types": {users: by("credential_type", credentials)},
	"execution_environments": {
		users: slices.Concat(
			by("execution_environment", templates, sources, schedules, nodes),
			by("default_environment", model.Projects, "organizations"),
		),
	},
	"instance_groups": {
		model: "instancegroup", lists: []string{"instances"},
		users: by("instance_groups", templates, inventories, schedules, nodes, "organizations"),
	},
	"notification_templates": {
		scope: "organization",
		users: slices.Concat(
			by(notifications[0], templates, workflows, model.Projects, sources, "organizations"),
			by(notifications[1], templates, workflows, model.Projects, sources, "organizations"),
			by(notifications[2], templates, workflows, model.Projects, sources, "organizations"),
			by(withApprovals[0], workflows, "organizations"),
		),
	},
	"organizations": {
		model: "organization", grantLists: []string{"users", "admins"},
		lists: append([]string{"instance_groups", "galaxy_credentials"}, withApprovals...),
		parts: by("organization", inventories, credentials, "teams", "notification_templates",
			"execution_environments"),
		users: by("organization", model.Projects, workflows, labels),
	},
	"teams": {
		model: "team", scope: "organization", grantLists: []string{"users", "roles"}, parts: by("team", teamGrants),
	},
	"users": {grantLists: []string{"roles"}, parts: by("user", userGrants)},
}

func by(field string, kinds ...string) []relation {
	relations := make([]relation, len(kinds))
	for i, kind := range kinds {
		relations[i] = relation{kind, field}
	}
	return relations
}

// references has the collection that a field points into, and that of a list's members.
var references = map[string]string{
	"organization": "organizations", "inventory": inventories, "workflow_job_template": workflows,
	"project": model.Projects, "source_project": model.Projects, runsField: runnables,
	"credential": credentials, "webhook_credential": credentials, "signature_validation_credential": credentials,
	"source_credential": credentials, "target_credential": credentials, "credential_type": "credential_types",
	"execution_environment": "execution_environments", "default_environment": "execution_environments",
	"user": "users", "team": "teams", "role_definition": "role_definitions",

	hosts: hosts, "children": groups, credentials: credentials, labels: labels, "instances": "instances",
	"instance_groups": "instance_groups", "galaxy_credentials": credentials, "input_inventories": inventories,
	"users": "users", "admins": "users", "roles": "roles",
	"success_nodes": nodes, "failure_nodes": nodes, "always_nodes": nodes,
	"notification_templates_started":   "notification_templates",
	"notification_templates_success":   "notification_templates",
	"notification_templates_error":     "notification_templates",
	"notification_templates_approvals": "notification_templates",
}

// mirrors are the lists that show a link from its other end, with the name that it has there.
var mirrors = map[relation]relation{
	{hosts, groups}:                  {groups, hosts},
	{"roles", "users"}:               {"users", "roles"},
	{"roles", "teams"}:               {"teams", "roles"},
	{"instances", "instance_groups"}: {"instance_groups", "instances"},
}

// ordered reports a list whose order matters. It is kept whole, as a field of its owner.
func ordered(list string) bool {
	return list == "instance_groups" || list == "galaxy_credentials" || list == "input_inventories"
}

// hasList reports a list to which objects are attached, and not one that owns them.
func hasList(kind, list string) bool {
	further := []relation{{inventories, "input_inventories"}, {sources, credentials}}
	return slices.Contains(kinds[kind].lists, list) || slices.Contains(kinds[kind].grantLists, list) ||
		slices.Contains(further, relation{kind, list})
}

func isGrant(kind string) bool { return strings.HasSuffix(kind, "_assignments") }

// kindOfModel takes a name such as "awx.jobtemplate" or "job_template". It gives "" for an unknown one.
func kindOfModel(name string) string {
	name = strings.ReplaceAll(name[strings.LastIndex(name, ".")+1:], "_", "")
	for collection, kind := range kinds {
		if name != "" && kind.model == name {
			return collection
		}
	}
	return ""
}

// nameField is the field that must be unique within a kind's scope.
func nameField(kind string) string {
	switch kind {
	case nodes:
		return "identifier"
	case "users", gateway + "users":
		return "username"
	}
	return "name"
}

// listWords go between the member and the owner of a link.
func listWords(list string) string {
	if event, found := strings.CutPrefix(list, "notification_templates_"); found {
		return "for the event " + event + " of"
	}
	switch list {
	case "success_nodes":
		return "after the success of"
	case "failure_nodes":
		return "after the failure of"
	case "always_nodes":
		return "after"
	case hosts, "children", "users", "instances":
		return "in"
	case "admins":
		return "as an administrator of"
	}
	return "on"
}
