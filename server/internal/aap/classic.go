package aap

import "github.com/aap-mcp/aap-mcp/server/internal/tool"

// classicSets are the seven sample toolsets of ansible/aap-mcp-server, whose
// names clients have in their URLs.
func classicSets() []tool.Set {
	return []tool.Set{
		onDemand("job_management", "Launch, follow, cancel and relaunch jobs, workflows and ad hoc commands.", `
			controller: ad_hoc_commands_cancel_create ad_hoc_commands_create ad_hoc_commands_events_list
			ad_hoc_commands_list ad_hoc_commands_relaunch_create ad_hoc_commands_relaunch_retrieve
			ad_hoc_commands_retrieve ad_hoc_commands_stdout_retrieve analytics_retrieve
			groups_ad_hoc_commands_create hosts_ad_hoc_commands_create inventories_ad_hoc_commands_create
			job_templates_create job_templates_credentials_create job_templates_credentials_list
			job_templates_launch_create job_templates_launch_retrieve job_templates_list
			job_templates_notification_templates_error_create job_templates_notification_templates_started_create
			job_templates_notification_templates_success_create job_templates_retrieve
			job_templates_survey_spec_create jobs_cancel_create jobs_job_events_list jobs_job_host_summaries_list
			jobs_list jobs_relaunch_create jobs_relaunch_retrieve jobs_retrieve jobs_stdout_retrieve
			metrics_retrieve projects_create projects_list projects_playbooks_retrieve schedules_create
			unified_job_templates_list workflow_job_template_nodes_credentials_list
			workflow_job_templates_launch_create workflow_job_templates_list workflow_job_templates_retrieve
			workflow_jobs_cancel_create workflow_jobs_list workflow_jobs_relaunch_create workflow_jobs_retrieve
			workflow_jobs_workflow_nodes_list
			eda: activation_instances_list activation_instances_logs_list`),
		onDemand("inventory_management", "Inventories with their hosts, groups, facts and sources.", `
			controller: groups_create groups_list hosts_ansible_facts_retrieve hosts_create hosts_list
			hosts_retrieve hosts_variable_data_retrieve inventories_create inventories_inventory_sources_list
			inventories_list inventory_sources_create inventory_sources_list inventory_sources_update_create`),
		onDemand("system_monitoring", "The platform's status, nodes, instance groups and activity.", `
			controller: activity_stream_list activity_stream_retrieve instance_groups_create instance_groups_list
			instance_groups_retrieve instances_create instances_retrieve mesh_visualizer_retrieve
			gateway: activitystream_list activitystream_retrieve authenticators_list feature_flags_state_retrieve
			status_retrieve`),
		onDemand("user_management", "The gateway's users, teams, organizations, roles and login methods.", `
			controller: activity_stream_list users_activity_stream_list
			gateway: activitystream_list authenticator_maps_create authenticator_maps_list authenticators_create
			authenticators_destroy authenticators_list authenticators_retrieve authenticators_update me_list
			organizations_create organizations_destroy organizations_list organizations_retrieve
			organizations_update role_definitions_list role_team_assignments_list role_user_assignments_create
			role_user_assignments_destroy role_user_assignments_list teams_create teams_destroy teams_list
			teams_retrieve teams_update teams_users_list users_create users_destroy users_list users_retrieve
			users_teams_list users_update`),
		onDemand("security_compliance", "Credentials, their types and input sources, and the audit trail.", `
			controller: activity_stream_list credential_input_sources_list credential_types_create
			credential_types_destroy credential_types_list credential_types_retrieve credential_types_update
			credentials_create credentials_input_sources_create credentials_list credentials_retrieve
			credentials_test_create job_templates_credentials_list jobs_list
			gateway: activitystream_list`),
		onDemand("platform_configuration", "Settings, the subscription, execution environments and notifications.", `
			controller: config_create config_retrieve execution_environments_create
			execution_environments_destroy execution_environments_list execution_environments_retrieve
			execution_environments_update notification_templates_create notification_templates_destroy
			notification_templates_list notification_templates_retrieve notification_templates_update
			organizations_execution_environments_create organizations_galaxy_credentials_create
			organizations_instance_groups_create settings_list settings_partial_update settings_retrieve
			gateway: settings_getter settings_list settings_update`),
		onDemand("content_discovery", "Collections and execution environments in the hub, and AAP's documentation.", `
			galaxy: ansible_content_collections_index
			ansible_content_collections_index_versions_get_distro_base_pa
			execution_environments_repositories_get_repositories
			lightspeed: aap_rag_search`),
	}
}
