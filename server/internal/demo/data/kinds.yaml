# The kinds of object, by their place in a URL. See the type "kind" for the keys.
organizations:
  type: organization
  required: [name]
  fields: {name: "", description: "", max_hosts: 0, default_environment: null}
  roles: [Admin, Member, Auditor, Execute, Approve, Read, Project Admin, Inventory Admin, Credential Admin, Job Template Admin,
    Workflow Admin, Notification Admin, Execution Environment Admin]
  links:
    <<: &notified {notification_templates_started: notification_templates, notification_templates_success: notification_templates,
      notification_templates_error: notification_templates}
    notification_templates_approvals: notification_templates
    galaxy_credentials: credentials
    instance_groups: instance_groups
  unique: [name]
  order: name
  lists: [users, inventories, execution_environments, projects, job_templates, workflow_job_templates, teams, credentials, notification_templates, activity_stream]
users:
  type: user
  required: [username, password]
  fields: {username: "", email: "", first_name: "", last_name: "", password: $encrypted$, is_superuser: false, is_system_auditor: false}
  state: {last_login: null, external_account: null}
  unique: [username]
  order: username
  lists: [teams, organizations, projects, credentials, roles, tokens, activity_stream]
tokens:
  type: o_auth2_access_token
  state: {description: "", scope: write, user: null, application: null, expires: null, token: "************"}
teams:
  type: team
  owner: organization
  required: [name, organization]
  fields: {name: "", description: "", organization: null}
  roles: [Admin, Member, Read]
  unique: [name, organization]
  order: organization__name,name
  lists: [projects, users, credentials, roles, activity_stream]
roles: {type: role, hidden: [created, modified, role_field], lists: [users, teams]}
role_definitions: {type: role_definition, hidden: [type]}
role_user_assignments: {type: role_user_assignment, hidden: [type, modified], owner: user, required: [user, role_definition], fields: {user: null, role_definition: null, object_id: null}}
role_team_assignments: {type: role_team_assignment, hidden: [type, modified], owner: team, required: [team, role_definition], fields: {team: null, role_definition: null, object_id: null}}

inventories:
  type: inventory
  owner: organization
  required: [name, organization]
  fields: {name: "", description: "", organization: null, kind: "", host_filter: null, variables: "", prevent_instance_group_fallback: false}
  state: {pending_deletion: false}
  roles: [Admin, Update, Ad Hoc, Use, Read]
  unique: [name, organization]
  order: name
  links: {labels: labels, instance_groups: instance_groups}
  copied: [instance_groups]
  choices: {kind: ["", smart, constructed]}
  lists: [hosts, groups, inventory_sources, job_templates, ad_hoc_commands, activity_stream]
hosts:
  type: host
  owner: inventory
  required: [name, inventory]
  fields: {name: "", description: "", inventory: null, enabled: true, instance_id: "", variables: ""}
  state: {has_active_failures: false, has_inventory_sources: false, last_job: null, last_job_host_summary: null}
  unique: [name, inventory]
  order: name
  lists: [groups, job_events, job_host_summaries, inventory_sources, ad_hoc_commands, activity_stream]
groups:
  type: group
  owner: inventory
  required: [name, inventory]
  fields: {name: "", description: "", inventory: null, variables: ""}
  links: {hosts: hosts, children: groups}
  unique: [name, inventory]
  order: name
  lists: [job_events, job_host_summaries, inventory_sources, ad_hoc_commands, activity_stream]
inventory_sources:
  type: inventory_source
  family: unified_job_templates
  runs: inventory_updates
  owner: inventory
  needs: [source_project]
  required: [name, inventory, source]
  fields: {name: "", description: "", inventory: null, source: "", source_project: null, source_path: "", source_vars: "", scm_branch: "",
    credential: null, host_filter: "", overwrite: false, overwrite_vars: false, update_on_launch: false, update_cache_timeout: 0, timeout: 0, execution_environment: null,
    enabled_var: "", enabled_value: "", limit: "", verbosity: 1}
  state: &template {status: never updated, last_job: null, last_job_run: null, last_job_failed: false}
  unique: [name, inventory]
  order: inventory__name,name
  links: *notified
  lists: [inventory_updates, schedules, credentials, groups, hosts, activity_stream]
projects:
  type: project
  family: unified_job_templates
  runs: project_updates
  required: [name]
  fields: {name: "", description: "", organization: null, scm_type: "", scm_url: "", scm_branch: "", scm_refspec: "", credential: null,
    scm_clean: false, scm_delete_on_update: false, scm_track_submodules: false, scm_update_on_launch: false, scm_update_cache_timeout: 0,
    allow_override: false, timeout: 0, default_environment: null, signature_validation_credential: null}
  state: {<<: *template, scm_revision: ""}
  roles: [Admin, Use, Update, Read]
  links: *notified
  unique: [name, organization]
  copied: []
  choices: {scm_type: ["", git, svn, insights, archive]}
  lists: [inventories, teams, project_updates, schedules, activity_stream]
job_templates:
  type: job_template
  family: unified_job_templates
  runs: jobs
  required: [name, project, playbook]
  fields: {name: "", description: "", job_type: run, inventory: null, project: null, playbook: "", scm_branch: "", forks: 0, limit: "", verbosity: 0,
    extra_vars: "", job_tags: "", skip_tags: "", timeout: 0, job_slice_count: 1, execution_environment: null, become_enabled: false,
    diff_mode: false, use_fact_cache: false, allow_simultaneous: false, survey_enabled: false, host_config_key: "",
    force_handlers: false, start_at_task: "", webhook_service: "", webhook_credential: null, prevent_instance_group_fallback: false,
    ask_variables_on_launch: false, ask_limit_on_launch: false, ask_job_type_on_launch: false, ask_diff_mode_on_launch: false,
    ask_inventory_on_launch: false, ask_credential_on_launch: false, ask_scm_branch_on_launch: false, ask_tags_on_launch: false,
    ask_skip_tags_on_launch: false, ask_verbosity_on_launch: false, ask_execution_environment_on_launch: false, ask_labels_on_launch: false,
    ask_forks_on_launch: false, ask_job_slice_count_on_launch: false, ask_timeout_on_launch: false, ask_instance_groups_on_launch: false}
  state: {<<: *template, organization: 1}
  roles: [Admin, Execute, Read]
  links: {<<: *notified, credentials: credentials, labels: labels, instance_groups: instance_groups}
  unique: [name, organization]
  order: name
  copied: [labels, instance_groups, credentials]
  choices: &choices {job_type: [run, check], verbosity: [0, 1, 2, 3, 4, 5], webhook_service: ["", github, gitlab, bitbucket_dc]}
  lists: [jobs, schedules, activity_stream]
workflow_job_templates:
  type: workflow_job_template
  family: unified_job_templates
  runs: workflow_jobs
  required: [name]
  fields: {name: "", description: "", organization: null, inventory: null, limit: null, extra_vars: "", scm_branch: null, job_tags: null,
    skip_tags: null, allow_simultaneous: false, survey_enabled: false, ask_variables_on_launch: false, ask_limit_on_launch: false,
    ask_inventory_on_launch: false, ask_scm_branch_on_launch: false, ask_tags_on_launch: false, ask_skip_tags_on_launch: false, ask_labels_on_launch: false,
    webhook_service: "", webhook_credential: null}
  state: *template
  roles: [Admin, Execute, Approve, Read]
  links: {<<: *notified, labels: labels, notification_templates_approvals: notification_templates}
  unique: [name, organization]
  copied: [labels]
  choices: *choices
  lists: [workflow_jobs, schedules, workflow_nodes, activity_stream]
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
    <<: &saved {inventory: null, limit: null, job_type: null, scm_branch: null, job_tags: null, skip_tags: null, diff_mode: null, verbosity: null,
      execution_environment: null, forks: null, job_slice_count: null, timeout: null}}
  links: {credentials: credentials, labels: labels, instance_groups: instance_groups,
    success_nodes: workflow_job_template_nodes, failure_nodes: workflow_job_template_nodes, always_nodes: workflow_job_template_nodes}
  unique: [identifier, workflow_job_template]
  choices: *choices
workflow_job_nodes:
  type: workflow_job_node
  hidden: [workflow_job_template]
  owner: workflow_job
  state: {<<: *node, workflow_job: null, job: null, do_not_run: false}
  links: {credentials: credentials, labels: labels, instance_groups: instance_groups,
    success_nodes: workflow_job_nodes, failure_nodes: workflow_job_nodes, always_nodes: workflow_job_nodes}
schedules:
  type: schedule
  owner: unified_job_template
  required: [name, rrule, unified_job_template]
  fields: {name: "", description: "", rrule: "", unified_job_template: null, enabled: true, extra_data: {}, <<: *saved}
  state: {next_run: null, dtstart: null, timezone: UTC, until: ""}
  links: {credentials: credentials, labels: labels, instance_groups: instance_groups}
  unique: [name, unified_job_template]
  choices: *choices
  lists: [jobs]
labels:
  type: label
  owner: organization
  required: [name, organization]
  fields: {name: "", organization: null}
  unique: [name, organization]
  order: organization__name,name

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
    job_slice_number: 0, force_handlers: false, start_at_task: "", use_fact_cache: false, allow_simultaneous: false,
    execution_environment: null, artifacts: {}, host_status_counts: null, event_processing_finished: false, result_traceback: "", passwords_needed_to_start: []}
  links: {credentials: credentials, labels: labels}
  lists: [job_host_summaries, job_events, notifications, activity_stream]
workflow_jobs:
  type: workflow_job
  hidden: [execution_node, organization]
  family: unified_jobs
  state: {<<: *run, workflow_job_template: null, inventory: null, limit: null, extra_vars: "", scm_branch: null, job_tags: null, skip_tags: null,
    organization: null, job_template: null, is_sliced_job: false, allow_simultaneous: false}
  links: {labels: labels}
  lists: [workflow_nodes, notifications, activity_stream]
workflow_approvals:
  type: workflow_approval
  hidden: [execution_node, timeout, workflow_approval_template]
  family: unified_jobs
  state: {<<: *run, workflow_approval_template: null, timeout: 0, can_approve_or_deny: true, approval_expiration: null, timed_out: false}
project_updates:
  type: project_update
  hidden: [playbook]
  family: unified_jobs
  state: {<<: *run, project: null, scm_type: "", scm_url: "", scm_branch: "", scm_revision: "", playbook: project_update.yml,
    host_status_counts: null, event_processing_finished: false, result_traceback: ""}
  owner: project
  lists: [events, notifications]
inventory_updates:
  type: inventory_update
  family: unified_jobs
  state: {<<: *run, inventory_source: null, inventory: null, source: "", source_path: "", credential: null, overwrite: false,
    overwrite_vars: false, event_processing_finished: false, result_traceback: ""}
  owner: inventory_source
  lists: [events, notifications, credentials]
ad_hoc_commands:
  type: ad_hoc_command
  family: unified_jobs
  required: [inventory, credential, module_name]
  fields: {inventory: null, credential: null, module_name: "", module_args: "", limit: "", job_type: run, become_enabled: false,
    diff_mode: false, extra_vars: "", forks: 0, verbosity: 0, execution_environment: null}
  state: {<<: *run, host_status_counts: null, event_processing_finished: false, result_traceback: ""}
  choices: *choices
  lists: [events, notifications, activity_stream]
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
  state: {managed: false, namespace: null}
  unique: [name, kind]
  lists: [credentials, activity_stream]
credentials:
  type: credential
  needs: [organization]
  required: [name, credential_type]
  fields: {name: "", description: "", organization: null, credential_type: null, inputs: {}}
  state: {managed: false, kind: "", cloud: false, kubernetes: false}
  roles: [Admin, Use, Read]
  unique: [name, organization, credential_type]
  order: name
  copied: []
  lists: [input_sources, activity_stream]
credential_input_sources:
  type: credential_input_source
  owner: target_credential
  needs: [source_credential]
  required: [input_field_name, target_credential, source_credential]
  fields: {description: "", input_field_name: "", target_credential: null, source_credential: null, metadata: {}}
  unique: [target_credential, input_field_name]
execution_environments:
  type: execution_environment
  needs: [organization]
  required: [name, image]
  fields: {name: "", description: "", image: "", pull: "", organization: null, credential: null}
  unique: [name]
  copied: []
  lists: [activity_stream]
notification_templates:
  type: notification_template
  owner: organization
  required: [name, organization, notification_type]
  fields: {name: "", description: "", organization: null, notification_type: "", notification_configuration: {},
    messages: {started: null, success: null, error: null, workflow_approval: null}}
  unique: [name, organization]
  order: name
  copied: []
  choices: {notification_type: [awssns, email, grafana, irc, mattermost, pagerduty, rocketchat, slack, twilio, webhook]}
  lists: [notifications]
notifications:
  type: notification
  owner: notification_template
  state: {notification_template: null, notification_type: "", status: successful, error: "", notifications_sent: 1, subject: ""}
instances:
  type: instance
  required: [hostname]
  fields: {hostname: "", node_type: execution, enabled: true, managed_by_policy: true, capacity_adjustment: "1.00", listener_port: null, peers_from_control_nodes: false}
  state: {node_state: installed, version: "", capacity: 0, cpu: "0.0", memory: 0, errors: "", last_seen: null, last_health_check: null}
  unique: [hostname]
  lists: [jobs, instance_groups]
instance_groups:
  type: instance_group
  required: [name]
  fields: {name: "", max_concurrent_jobs: 0, max_forks: 0, policy_instance_minimum: 0, policy_instance_percentage: 0,
    is_container_group: false, credential: null, pod_spec_override: ""}
  links: {instances: instances}
  unique: [name]
  lists: [jobs]
activity_stream:
  type: activity_stream
  hidden: [created, modified]
  state: {timestamp: null, operation: "", changes: {}, object1: "", object2: "", object_association: "", object_type: "", actor: null}
