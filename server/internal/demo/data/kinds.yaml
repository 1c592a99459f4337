# The kinds of object, by their place in a URL. See the type "kind" for the keys.
organizations:
  type: organization
  required: [name]
  fields: {name: "", description: "", max_hosts: 0, default_environment: null}
  roles: [Admin, Member, Auditor, Execute, Approval, Read]
  links: {galaxy_credentials: credentials, instance_groups: instance_groups, execution_environments: execution_environments}
users:
  type: user
  required: [username, password]
  fields: {username: "", email: "", first_name: "", last_name: "", password: $encrypted$, is_superuser: false, is_system_auditor: false}
  state: {last_login: null, external_account: null}
tokens:
  type: o_auth2_access_token
  state: {description: "", scope: write, user: null, application: null, expires: null, token: "************"}
teams:
  type: team
  owner: organization
  required: [name, organization]
  fields: {name: "", description: "", organization: null}
  roles: [Admin, Member, Read]
roles: {type: role}
role_definitions: {type: role_definition}
role_user_assignments: {type: role_user_assignment, owner: user, required: [user, role_definition], fields: {user: null, role_definition: null, object_id: null}}
role_team_assignments: {type: role_team_assignment, owner: team, required: [team, role_definition], fields: {team: null, role_definition: null, object_id: null}}

inventories:
  type: inventory
  owner: organization
  required: [name, organization]
  fields: {name: "", description: "", organization: null, kind: "", host_filter: null, variables: ""}
  state: {pending_deletion: false}
  roles: [Admin, Update, Ad Hoc, Use, Read]
hosts:
  type: host
  owner: inventory
  required: [name, inventory]
  fields: {name: "", description: "", inventory: null, enabled: true, instance_id: "", variables: ""}
  state: {has_active_failures: false, last_job: null, last_job_host_summary: null}
groups:
  type: group
  owner: inventory
  required: [name, inventory]
  fields: {name: "", description: "", inventory: null, variables: ""}
  links: {hosts: hosts, children: groups}
inventory_sources:
  type: inventory_source
  family: unified_job_templates
  runs: inventory_updates
  owner: inventory
  needs: [source_project]
  required: [name, inventory, source]
  fields: {name: "", description: "", inventory: null, source: "", source_project: null, source_path: "", source_vars: "", scm_branch: "",
    credential: null, host_filter: "", overwrite: false, overwrite_vars: false, update_on_launch: false, update_cache_timeout: 0, timeout: 0, execution_environment: null}
  state: &template {status: never updated, last_job: null, last_job_run: null, last_job_failed: false}
projects:
  type: project
  family: unified_job_templates
  runs: project_updates
  required: [name]
  fields: {name: "", description: "", organization: null, scm_type: "", scm_url: "", scm_branch: "", scm_refspec: "", credential: null,
    scm_clean: false, scm_delete_on_update: false, scm_track_submodules: false, scm_update_on_launch: false, scm_update_cache_timeout: 0,
    allow_override: false, timeout: 0, default_environment: null}
  state: {<<: *template, scm_revision: "", signature_validation_credential: null}
  roles: [Admin, Use, Update, Read]
  links: &notified {notification_templates_started: notification_templates, notification_templates_success: notification_templates,
    notification_templates_error: notification_templates}
job_templates:
  type: job_template
  family: unified_job_templates
  runs: jobs
  required: [name, project, playbook]
  fields: {name: "", description: "", job_type: run, inventory: null, project: null, playbook: "", scm_branch: "", forks: 0, limit: "", verbosity: 0,
    extra_vars: "", job_tags: "", skip_tags: "", timeout: 0, job_slice_count: 1, execution_environment: null, become_enabled: false,
    diff_mode: false, use_fact_cache: false, allow_simultaneous: false, survey_enabled: false, host_config_key: "",
    ask_variables_on_launch: false, ask_limit_on_launch: false, ask_job_type_on_launch: false, ask_diff_mode_on_launch: false,
    ask_inventory_on_launch: false, ask_credential_on_launch: false, ask_scm_branch_on_launch: false, ask_tags_on_launch: false,
    ask_skip_tags_on_launch: false, ask_verbosity_on_launch: false, ask_execution_environment_on_launch: false, ask_labels_on_launch: false,
    ask_forks_on_launch: false, ask_job_slice_count_on_launch: false, ask_timeout_on_launch: false, ask_instance_groups_on_launch: false}
  state: {<<: *template, organization: 1}
  roles: [Admin, Execute, Read]
  links: {<<: *notified, credentials: credentials, labels: labels, instance_groups: instance_groups}
workflow_job_templates:
  type: workflow_job_template
  family: unified_job_templates
  runs: workflow_jobs
  required: [name]
  fields: {name: "", description: "", organization: null, inventory: null, limit: null, extra_vars: "", scm_branch: null, job_tags: null,
    skip_tags: null, allow_simultaneous: false, survey_enabled: false, ask_variables_on_launch: false, ask_limit_on_launch: false,
    ask_inventory_on_launch: false, ask_scm_branch_on_launch: false, ask_tags_on_launch: false, ask_skip_tags_on_launch: false, ask_labels_on_launch: false}
  state: *template
  roles: [Admin, Execute, Approval, Read]
  links: {<<: *notified, labels: labels, notification_templates_approvals: notification_templates}
workflow_approval_templates:
  type: workflow_approval_template
  family: unified_job_templates
  runs: workflow_approvals
  fields: {name: "", description: "", timeout: 0}
workflow_job_template_nodes:
  type: workflow_job_template_node
  owner: workflow_job_template
  required: [workflow_job_template]
  fields: &node {workflow_job_template: null, unified_job_template: null, identifier: "", all_parents_must_converge: false, extra_data: {},
    inventory: null, limit: null, job_type: null, scm_branch: null, job_tags: null, skip_tags: null}
  links: {credentials: credentials, labels: labels, instance_groups: instance_groups,
    success_nodes: workflow_job_template_nodes, failure_nodes: workflow_job_template_nodes, always_nodes: workflow_job_template_nodes}
workflow_job_nodes:
  type: workflow_job_node
  owner: workflow_job
  state: {<<: *node, workflow_job: null, job: null, do_not_run: false}
  links: {success_nodes: workflow_job_nodes, failure_nodes: workflow_job_nodes, always_nodes: workflow_job_nodes}
schedules:
  type: schedule
  owner: unified_job_template
  required: [name, rrule, unified_job_template]
  fields: {name: "", description: "", rrule: "", unified_job_template: null, enabled: true, extra_data: {}, inventory: null, limit: null,
    job_type: null, scm_branch: null, job_tags: null, skip_tags: null, diff_mode: null, verbosity: null}
  state: {next_run: null}
  links: {credentials: credentials, labels: labels, instance_groups: instance_groups}
labels: {type: label, owner: organization, required: [name, organization], fields: {name: "", organization: null}}

# A run takes from its template each field that it shares with it.
system_jobs:
  type: system_job
  family: unified_jobs
  state: &run {name: "", description: "", status: pending, failed: false, started: null, finished: null, canceled_on: null, elapsed: 0,
    launch_type: manual, job_explanation: "", unified_job_template: null, schedule: null, execution_node: ""}
jobs:
  type: job
  family: unified_jobs
  state: {<<: *run, job_template: null, organization: null, inventory: null, project: null, playbook: "", job_type: run, limit: "", extra_vars: "",
    scm_branch: "", scm_revision: "", job_tags: "", skip_tags: "", forks: 0, verbosity: 0, timeout: 0, job_slice_count: 1, diff_mode: false,
    execution_environment: null, artifacts: {}, host_status_counts: null, event_processing_finished: false, result_traceback: "", passwords_needed_to_start: []}
  links: {credentials: credentials, labels: labels}
workflow_jobs:
  type: workflow_job
  family: unified_jobs
  state: {<<: *run, workflow_job_template: null, inventory: null, limit: null, extra_vars: "", scm_branch: null, job_tags: null, skip_tags: null}
workflow_approvals:
  type: workflow_approval
  family: unified_jobs
  state: {<<: *run, workflow_approval_template: null, can_approve_or_deny: true, approval_expiration: null, timed_out: false}
project_updates:
  type: project_update
  family: unified_jobs
  state: {<<: *run, project: null, scm_type: "", scm_url: "", scm_branch: "", scm_revision: "", playbook: project_update.yml,
    host_status_counts: null, event_processing_finished: false, result_traceback: ""}
inventory_updates:
  type: inventory_update
  family: unified_jobs
  state: {<<: *run, inventory_source: null, inventory: null, source: "", source_path: "", event_processing_finished: false, result_traceback: ""}
ad_hoc_commands:
  type: ad_hoc_command
  family: unified_jobs
  required: [inventory, credential, module_name]
  fields: {inventory: null, credential: null, module_name: "", module_args: "", limit: "", job_type: run, become_enabled: false,
    diff_mode: false, extra_vars: "", forks: 0, verbosity: 0, execution_environment: null}
  state: {<<: *run, host_status_counts: null, event_processing_finished: false, result_traceback: ""}
job_events:
  type: job_event
  owner: job
  state: {job: null, event: "", counter: 0, event_data: {}, failed: false, changed: false, host: null, host_name: "", playbook: "", play: "",
    task: "", role: "", stdout: "", start_line: 0, end_line: 0}
job_host_summaries:
  type: job_host_summary
  owner: job
  state: {job: null, host: null, host_name: "", ok: 0, changed: 0, failures: 0, dark: 0, skipped: 0, ignored: 0, rescued: 0, processed: 1, failed: false}

credential_types:
  type: credential_type
  required: [name, kind]
  fields: {name: "", description: "", kind: "", inputs: {}, injectors: {}}
  state: {managed: false}
credentials:
  type: credential
  needs: [organization]
  required: [name, credential_type]
  fields: {name: "", description: "", organization: null, credential_type: null, inputs: {}}
  state: {managed: false, kind: ""}
  roles: [Admin, Use, Read]
credential_input_sources:
  type: credential_input_source
  owner: target_credential
  needs: [source_credential]
  required: [input_field_name, target_credential, source_credential]
  fields: {description: "", input_field_name: "", target_credential: null, source_credential: null, metadata: {}}
execution_environments:
  type: execution_environment
  needs: [organization]
  required: [name, image]
  fields: {name: "", description: "", image: "", pull: "", organization: null, credential: null}
notification_templates:
  type: notification_template
  owner: organization
  required: [name, organization, notification_type, notification_configuration]
  fields: {name: "", description: "", organization: null, notification_type: "", notification_configuration: {}, messages: null}
notifications:
  type: notification
  owner: notification_template
  state: {notification_template: null, notification_type: "", status: successful, error: "", notifications_sent: 1, subject: ""}
instances:
  type: instance
  required: [hostname]
  fields: {hostname: "", node_type: execution, enabled: true, managed_by_policy: true, capacity_adjustment: "1.00", listener_port: null, peers_from_control_nodes: false}
  state: {node_state: installed, version: "", capacity: 0, cpu: "0.0", memory: 0, errors: "", last_seen: null, last_health_check: null}
instance_groups:
  type: instance_group
  required: [name]
  fields: {name: "", max_concurrent_jobs: 0, max_forks: 0, policy_instance_minimum: 0, policy_instance_percentage: 0,
    is_container_group: false, credential: null, pod_spec_override: ""}
  links: {instances: instances}
activity_stream:
  type: activity_stream
  state: {timestamp: null, operation: "", changes: {}, object1: "", object2: "", object_association: "", object_type: "", actor: null}
