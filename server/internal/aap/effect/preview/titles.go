package preview

import (
	"net/http"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/check"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/operation"
)

var matching = operation.AnyOf

var (
	assignment = matching(`\w+ (POST|DELETE) role_(user|team)_assignments(/#)?`)
	roleLink   = matching(`controller POST ((users|teams)/#/roles|roles/#/(users|teams))`)
	membership = matching(`(controller|gateway) POST (organizations|teams)/#/(users|admins)(/associate|/disassociate)?`)
)

// kinds are the operations whose title needs no argument. The first match
// counts, and a % in a title is the path's object.
var kinds = []struct {
	rule     operation.Rule
	title    string
	describe func(*view)
}{
	{operation.JobLaunch, "Launch a job template", (*view).launch},
	{operation.JobRelaunch, "Relaunch a job", (*view).relaunch},
	{operation.WorkflowLaunch, "Launch a workflow", (*view).workflowLaunch},
	{operation.WorkflowRelaunch, "Relaunch a workflow", (*view).workflowRelaunch},
	{operation.BulkLaunch, "Launch several templates", (*view).bulkLaunch},
	{operation.AdHoc, "Run an ad hoc command", (*view).adHoc},
	{operation.Approve, "Approve a workflow step", (*view).decision},
	{matching(`controller POST workflow_approvals/#/deny`), "Deny a workflow step", (*view).decision},
	{matching(`controller POST system_job_templates/#/launch`), "Run a cleanup job", (*view).general},
	{operation.BulkDelete, "Delete several hosts", (*view).bulkDelete},
	{operation.BulkCreate, "Create several hosts", (*view).general},
	{matching(`\w+ POST .*/webhook_key`), "Replace a webhook key", (*view).general},
	{matching(`\w+ GET .*/install_bundle`), "Make an install bundle", (*view).general},
	{matching(`\w+ POST .*(session|login)`), "Start a session", (*view).general},
	{
		matching(`\w+ POST (.*/)?(token|token/refresh|(personal_|authorized_)?tokens)`),
		"Create a token", (*view).general,
	},
	{operation.Trigger, "Trigger AAP's scheduler", (*view).general},
	{operation.SurveyEdit, "Replace a survey", (*view).edit},
	{matching(`controller DELETE .*/survey_spec`), "Delete a survey", (*view).deletion},
	{
		matching(`controller DELETE inventory_sources/#/hosts`),
		"Delete every host of an inventory source", (*view).deletion,
	},
	{
		matching(`controller DELETE inventory_sources/#/groups`),
		"Delete every group of an inventory source", (*view).deletion,
	},
	{matching(`\w+ DELETE settings/.*`), "Reset platform settings to their defaults", (*view).general},
	{matching(`\w+ (PUT|PATCH) settings/#`), "Change platform settings", (*view).edit},
	{matching(`controller DELETE config`), "Remove the subscription", (*view).general},
	{matching(`controller POST config(/attach)?`), "Change the subscription", (*view).general},
	{matching(`controller (PUT|PATCH) \w+/#/variable_data`), "Replace the variables of %", (*view).edit},
	{matching(`\w+ POST \w+/#/cancel`), "Cancel %", (*view).general},
	{matching(`\w+ POST \w+/#/copy`), "Copy %", (*view).duplicate},
	{matching(`\w+ POST \w+/#/test`), "Test %", (*view).general},
	{operation.InventorySync, "Sync %", (*view).sync},
	{operation.Mirror, "Sync a hub repository", (*view).mirror},
	{matching(`\w+ POST .*/#/(update|sync)`), "Sync %", (*view).general},
	{matching(`\w+ POST service_index/.*/assign`), "Give access", (*view).general},
	{matching(`\w+ POST service_index/.*/unassign`), "Take access away", (*view).general},
	{matching(`\w+ POST service_index/object_delete`), "Delete every role on an object", (*view).general},
	{matching(`controller POST instances/#/health_check`), "Check the health of an instance", (*view).general},
	{matching(`controller POST jobs/#/create_schedule`), "Make a schedule from a job", (*view).general},
	{matching(`controller POST .*/create_approval_template`), "Make a workflow node an approval step", (*view).general},
	{matching(`eda POST activations`), "Create a rulebook activation", (*view).newActivation},
	{matching(`eda POST activations/#/enable`), "Enable %", (*view).general},
	{matching(`eda POST activations/#/disable`), "Disable %", (*view).general},
	{matching(`eda POST activations/#/restart`), "Restart %", (*view).general},
	{
		matching(`controller POST \w+/#/(callback|github|gitlab|bitbucket_dc)`),
		"Trigger % from outside", (*view).general,
	},
}

// kindOf picks a write's title and the preview that fits it.
func kindOf(w *check.Write) (title string, describe func(*view)) {
	op := w.Op
	parent := operation.WithArticle(op.Kind)
	for _, kind := range kinds {
		if op.Is(kind.rule) {
			return strings.Replace(kind.title, "%", parent, 1), kind.describe
		}
	}
	member := operation.WithArticle(op.Subject())
	changesAccess := op.Is(assignment, roleLink) || op.Is(membership) && (w.Attaches() || w.Sent().Instances.Raw != nil)
	switch {
	case changesAccess && revokes(w):
		return "Take access away", (*view).access
	case changesAccess:
		return "Give access", (*view).access
	case op.Method == http.MethodDelete:
		return "Delete " + member, (*view).deletion
	case op.Edits():
		return "Edit " + member, (*view).edit
	case w.DeletesMember():
		return "Delete " + member, (*view).link
	case w.Detaches():
		return "Remove " + member + " from " + parent, (*view).link
	case op.Subject() == "disassociate":
		return "Remove links from " + parent, (*view).general
	case op.Subject() == "associate":
		return "Add links to " + parent, (*view).general
	case w.Attaches():
		return "Add " + member + " to " + parent, (*view).link
	case op.Creates():
		return "Create " + member, (*view).creation
	}
	return "Send a change to AAP", (*view).general
}
