package aap

import (
	"slices"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/config"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

// Sets returns the built-in toolsets. Of our own, only upkeep holds deletes.
func Sets() []tool.Set {
	essentials := onDemand("essentials", "Find, launch, follow and diagnose jobs, and look at inventories.", `
		controller: jobs_list jobs_retrieve diagnose_job wait_for_job job_changes job_output
		jobs_cancel_create jobs_relaunch_create
		job_templates_list job_templates_retrieve job_templates_launch_retrieve job_templates_launch_create
		workflow_job_templates_list workflow_job_templates_launch_create
		workflow_jobs_workflow_nodes_list workflow_approvals_list
		inventories_list hosts_list groups_list edit_variables
		apply_changes list_changes undo_change
		projects_list projects_update_create
		schedules_list me_list
		summarize_runs compare_runs describe_host
		aap: search_tools discover call_tool call_read_tool`)
	essentials.Mode = config.Listed
	// The list has no room for these, but programs call them where only essentials is on.
	essentials.Unlisted = configNames(`
		controller: jobs_job_host_summaries_list job_templates_survey_spec_retrieve workflow_jobs_list
		hosts_retrieve instances_list activity_stream_list ping_retrieve`)
	return slices.Concat([]tool.Set{essentials}, classicSets(), furtherSets(), []tool.Set{upkeep()})
}

func upkeep() tool.Set {
	set := onDemand("upkeep", "Create, edit and delete hosts, groups, schedules and templates, and grant roles.", `
		controller: hosts_create hosts_partial_update hosts_destroy bulk_host_create_create bulk_host_delete_create
		groups_create groups_partial_update groups_destroy groups_hosts_create groups_children_create
		schedules_create schedules_partial_update schedules_destroy
		job_templates_schedules_create workflow_job_templates_schedules_create
		workflow_job_template_nodes_create workflow_job_templates_workflow_nodes_create
		workflow_job_template_nodes_partial_update workflow_job_template_nodes_destroy
		job_templates_create job_templates_partial_update job_templates_destroy
		job_templates_survey_spec_create job_templates_credentials_create
		workflow_job_templates_create workflow_job_templates_partial_update workflow_job_templates_destroy
		inventories_create projects_create credentials_create credentials_partial_update
		notification_templates_list
		job_templates_notification_templates_started_create job_templates_notification_templates_success_create
		job_templates_notification_templates_error_create
		workflow_job_templates_notification_templates_started_create
		workflow_job_templates_notification_templates_success_create
		workflow_job_templates_notification_templates_error_create
		workflow_job_templates_notification_templates_approvals_create
		role_definitions_list role_user_assignments_create role_team_assignments_create
		roles_users_create roles_teams_create
		gateway: role_definitions_list role_user_assignments_create role_team_assignments_create`)
	set.Reopens = true
	return set
}

// furtherSets are the everyday work that the classic seven leave out.
func furtherSets() []tool.Set {
	return []tool.Set{
		onDemand("workflows", "Workflow templates and their nodes, and approvals.", `
			controller: workflow_approvals_list workflow_approvals_retrieve
			workflow_approvals_approve_create workflow_approvals_deny_create
			workflow_job_templates_create workflow_job_templates_partial_update
			workflow_job_templates_launch_retrieve workflow_job_templates_survey_spec_retrieve
			workflow_job_templates_survey_spec_create workflow_job_templates_workflow_jobs_list
			workflow_job_templates_workflow_nodes_list workflow_job_templates_workflow_nodes_create
			workflow_job_template_nodes_retrieve workflow_job_template_nodes_partial_update
			workflow_job_template_nodes_success_nodes_create workflow_job_template_nodes_failure_nodes_create
			workflow_job_template_nodes_always_nodes_create
			workflow_job_template_nodes_create_approval_template_create`),
		onDemand("templates", "Edit job templates, their surveys, labels and schedules.", `
			controller: job_templates_partial_update job_templates_copy_create job_templates_jobs_list
			job_templates_survey_spec_retrieve job_templates_labels_list job_templates_labels_create
			job_templates_notification_templates_error_list labels_list labels_create
			schedules_list schedules_retrieve schedules_partial_update schedules_jobs_list
			schedules_preview_create job_templates_schedules_list job_templates_schedules_create
			workflow_job_templates_schedules_list workflow_job_templates_schedules_create`),
		onDemand("updates", "Sync projects and inventory sources, and read those runs.", `
			controller: projects_retrieve projects_partial_update projects_update_create
			projects_project_updates_list project_updates_list project_updates_retrieve
			project_updates_stdout_retrieve project_updates_cancel_create
			inventory_sources_retrieve inventory_sources_partial_update
			inventory_sources_inventory_updates_list inventory_updates_list inventory_updates_retrieve
			inventory_updates_stdout_retrieve inventory_updates_cancel_create`),
		onDemand("hosts_and_groups", "Edit inventories, hosts and groups, and see what belongs where.", `
			controller: inventories_retrieve inventories_partial_update inventories_hosts_list
			inventories_groups_list inventories_variable_data_retrieve inventories_job_templates_list
			hosts_partial_update hosts_all_groups_list hosts_groups_list hosts_groups_create
			hosts_job_host_summaries_list bulk_host_create_create
			groups_retrieve groups_partial_update groups_hosts_list groups_hosts_create groups_all_hosts_list
			groups_children_list groups_children_create groups_variable_data_retrieve`),
		onDemand("health", "The controller's nodes, capacity, queue and notifications.", `
			controller: ping_retrieve dashboard_retrieve unified_jobs_list system_jobs_list
			instances_list instances_jobs_list instances_health_check_retrieve instances_health_check_create
			instance_groups_instances_list notifications_list notification_templates_test_create`),
		onDemand("history", "What changed an object, and what a job ran with.", `
			controller: job_templates_activity_stream_list workflow_job_templates_activity_stream_list
			inventories_activity_stream_list hosts_activity_stream_list groups_activity_stream_list
			projects_activity_stream_list credentials_activity_stream_list jobs_activity_stream_list
			jobs_credentials_list job_events_retrieve`),
		onDemand("timing", "What is scheduled to run, and where a run spent its time.", `
			controller: upcoming_runs job_timing`),
		onDemand("access_review", "The controller's users, teams, organizations, roles and access lists.", `
			controller: users_list users_retrieve users_teams_list users_organizations_retrieve users_roles_list
			teams_list teams_retrieve teams_users_list teams_roles_list
			organizations_retrieve organizations_retrieve_2 organizations_users_list organizations_admins_list
			organizations_teams_list roles_list roles_retrieve roles_users_list roles_teams_list
			role_definitions_list role_definitions_retrieve role_user_assignments_list role_team_assignments_list
			job_templates_access_list_list job_templates_object_roles_list
			workflow_job_templates_access_list_list workflow_job_templates_object_roles_list
			inventories_access_list_list inventories_object_roles_list
			projects_access_list_list projects_object_roles_list
			credentials_access_list_list credentials_object_roles_list
			organizations_access_list_list teams_access_list_list`),
		onDemand("event_driven", "Rulebook activations, why they fail, their logs, events and fired rules.", `
			eda: diagnose_activation activations_list activations_retrieve activations_instances_list
			activations_enable_create activations_disable_create activations_restart_create audit_rules_list
			audit_rules_retrieve audit_rules_actions_list rulebooks_list activation_instances_logs_list
			audit_rules_events_list event_streams_list event_streams_retrieve`),
	}
}

func onDemand(name, description, tools string) tool.Set {
	return tool.Set{Name: name, Description: description, Mode: config.OnDemand, Tools: configNames(tools)}
}

// configNames puts each name under the last "service:" before it.
func configNames(tools string) (names []string) {
	var service string
	for word := range strings.FieldsSeq(tools) {
		if next, ok := strings.CutSuffix(word, ":"); ok {
			service = next
		} else {
			names = append(names, service+"."+word)
		}
	}
	return names
}

// keywords are what people say when they want these tools, beyond the words of
// their names and descriptions.
var keywords = map[string]string{
	"controller.jobs_list":                "recent last latest failed running successful today",
	"controller.unified_jobs_list":        "recent running pending queue stuck",
	"controller.jobs_cancel_create":       "stuck hung",
	"controller.hosts_list":               "failing unreachable",
	"controller.ad_hoc_commands_create":   "run shell reboot service servers",
	"controller.activity_stream_list":     "audit log trail recent today yesterday deleted created",
	"controller.me_list":                  "current logged identity",
	"controller.users_teams_list":         "membership belongs",
	"controller.instances_list":           "cluster health load",
	"controller.credentials_create":       "ssh machine cloud token",
	"controller.inventory_sources_create": "dynamic cloud aws azure vmware",
	"eda.activation_instances_logs_list":  "output tail grep",
	"lightspeed.aap_rag_search":           "install configure help",
}
