package effect

import (
	"net/http"
	"strings"
)

var (
	jobLaunch        = anyOf(`controller POST job_templates/#/launch`)
	workflowLaunch   = anyOf(`controller POST workflow_job_templates/#/launch`)
	bulkLaunch       = anyOf(`controller POST bulk/job_launch`)
	jobRelaunch      = anyOf(`controller POST jobs/#/relaunch`)
	workflowRelaunch = anyOf(`controller POST workflow_jobs/#/relaunch`)
	surveyEdit       = anyOf(`controller POST \w+/#/survey_spec`)
	// owning sub-lists delete what is disassociated from them.
	owning = anyOf(`controller POST (inventories/#/(hosts|groups|root_groups)|organizations/#/(teams|notification_templates|execution_environments))`)

	assignment = anyOf(`\w+ (POST|DELETE) role_(user|team)_assignments(/#)?`)
	roleLink   = anyOf(`controller POST ((users|teams)/#/roles|roles/#/(users|teams))`)
	membership = anyOf(`(controller|gateway) POST (organizations|teams)/#/(users|admins)(/associate|/disassociate)?`)
)

// kinds are the operations whose title needs no argument. The first match
// counts, and a % in a title is the path's object.
var kinds = []struct {
	rule
	title string
	build func(*view)
}{
	{jobLaunch, "Launch a job template", (*view).launch},
	{jobRelaunch, "Relaunch a job", (*view).relaunch},
	{workflowLaunch, "Launch a workflow", (*view).workflow},
	{workflowRelaunch, "Relaunch a workflow", (*view).workflow},
	{bulkLaunch, "Launch several templates", (*view).bulkLaunch},
	{adHoc, "Run an ad hoc command", (*view).adHoc},
	{approve, "Approve a workflow step", (*view).decision},
	{anyOf(`controller POST workflow_approvals/#/deny`), "Deny a workflow step", (*view).decision},
	{anyOf(`controller POST system_job_templates/#/launch`), "Run a cleanup job", (*view).general},
	{anyOf(`controller POST bulk/host_delete`), "Delete several hosts", (*view).bulkDelete},
	{anyOf(`controller POST bulk/host_create`), "Create several hosts", (*view).general},
	{anyOf(`\w+ POST .*/webhook_key`), "Replace a webhook key", (*view).general},
	{anyOf(`\w+ GET .*/install_bundle`), "Make an install bundle", (*view).general},
	{anyOf(`\w+ POST .*(session|login)`), "Start a session", (*view).general},
	{anyOf(`\w+ POST (.*/)?(token|token/refresh|(personal_|authorized_)?tokens)`), "Create a token", (*view).general},
	{triggers, "Trigger AAP's scheduler", (*view).general},
	{surveyEdit, "Replace a survey", (*view).edit},
	{anyOf(`controller DELETE .*/survey_spec`), "Delete a survey", (*view).deletion},
	{anyOf(`controller DELETE inventory_sources/#/hosts`), "Delete every host of an inventory source", (*view).deletion},
	{anyOf(`controller DELETE inventory_sources/#/groups`), "Delete every group of an inventory source", (*view).deletion},
	{anyOf(`\w+ DELETE settings/.*`), "Reset platform settings to their defaults", (*view).general},
	{anyOf(`\w+ (PUT|PATCH) settings/#`), "Change platform settings", (*view).edit},
	{anyOf(`controller DELETE config`), "Remove the subscription", (*view).general},
	{anyOf(`controller POST config(/attach)?`), "Change the subscription", (*view).general},
	{anyOf(`controller (PUT|PATCH) \w+/#/variable_data`), "Replace the variables of %", (*view).edit},
	{anyOf(`\w+ POST \w+/#/cancel`), "Cancel %", (*view).general},
	{anyOf(`\w+ POST \w+/#/copy`), "Copy %", (*view).general},
	{anyOf(`\w+ POST \w+/#/test`), "Test %", (*view).general},
	{anyOf(`\w+ POST .*/#/(update|sync|update_inventory_sources)`), "Sync %", (*view).general},
	{anyOf(`\w+ POST service_index/.*/assign`), "Give access", (*view).general},
	{anyOf(`\w+ POST service_index/.*/unassign`), "Take access away", (*view).general},
	{anyOf(`\w+ POST service_index/object_delete`), "Delete every role on an object", (*view).general},
	{anyOf(`controller POST instances/#/health_check`), "Check the health of an instance", (*view).general},
	{anyOf(`controller POST jobs/#/create_schedule`), "Make a schedule from a job", (*view).general},
	{anyOf(`controller POST .*/create_approval_template`), "Make a workflow node an approval step", (*view).general},
	{anyOf(`eda POST activations/#/enable`), "Enable %", (*view).general},
	{anyOf(`eda POST activations/#/disable`), "Disable %", (*view).general},
	{anyOf(`eda POST activations/#/restart`), "Restart %", (*view).general},
	{anyOf(`controller POST \w+/#/(callback|github|gitlab|bitbucket_dc)`), "Trigger % from outside", (*view).general},
}

// describe picks a call's title and the preview that fits it.
func (p *plan) describe(op operation) (title string, build func(*view)) {
	for _, kind := range kinds {
		if kind.has(op) {
			return strings.Replace(kind.title, "%", a(op.kind), 1), kind.build
		}
	}
	attaches := op.links() && p.body["id"] != nil
	switch {
	case assignment.has(op) || roleLink.has(op) || membership.has(op) && (attaches || p.body["instances"] != nil):
		if p.revokes(op) {
			return "Take access away", (*view).access
		}
		return "Give access", (*view).access
	case op.method == http.MethodDelete:
		return "Delete " + a(op.subject()), (*view).deletion
	case op.edits():
		return "Edit " + a(op.subject()), (*view).edit
	case p.detaches() && owning.has(op):
		return "Delete " + a(op.subject()), (*view).link
	case p.detaches():
		return "Remove " + a(op.subject()) + " from " + a(op.kind), (*view).link
	case op.subject() == "disassociate":
		return "Remove links from " + a(op.kind), (*view).general
	case op.subject() == "associate":
		return "Add links to " + a(op.kind), (*view).general
	case attaches:
		return "Add " + a(op.subject()) + " to " + a(op.kind), (*view).link
	case op.method == http.MethodPost && op.sub != "" && noun(op.subject()) != "object":
		return "Create " + a(op.subject()), (*view).creation
	}
	return "Send a change to AAP", (*view).general
}
