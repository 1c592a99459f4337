# Request bodies. Where create and edit share one, the create operation adds what is required.
Link:
  type: object
  required: [id]
  properties:
    id: {type: integer, description: The existing object to attach.}
    disassociate: {type: boolean, description: True detaches it instead.}
Launch:
  type: object
  properties:
    extra_vars: {type: object, description: Survey answers and extra variables.}
    limit: {type: string, description: 'Host pattern, such as web01 or web:!canary.'}
    job_type: {type: string, enum: [run, check], description: Check is a dry run.}
    diff_mode: {type: boolean}
    inventory: {type: integer}
    credentials: {type: array, items: {type: integer}}
    credential_passwords: {type: object, description: 'Passwords that a credential asks for, such as ssh_password.'}
    scm_branch: {type: string}
    job_tags: {type: string}
    skip_tags: {type: string}
    verbosity: {type: integer, minimum: 0, maximum: 5}
    execution_environment: {type: integer}
    labels: {type: array, items: {type: integer}}
    forks: {type: integer}
    job_slice_count: {type: integer}
    timeout: {type: integer}
    instance_groups: {type: array, items: {type: integer}}
AdHocCommand:
  type: object
  properties:
    module_name: {type: string, description: 'Such as ping, command, shell, service or setup.'}
    module_args: {type: string}
    credential: {type: integer, description: A machine credential.}
    limit: {type: string, description: 'Host pattern, such as web01 or web:!canary.'}
    job_type: {type: string, enum: [run, check], description: Check is a dry run.}
    become_enabled: {type: boolean}
    diff_mode: {type: boolean}
    extra_vars: {type: string, description: YAML or JSON text.}
    forks: {type: integer}
    verbosity: {type: integer, minimum: 0, maximum: 5}
    execution_environment: {type: integer}
JobTemplate:
  type: object
  properties:
    name: {type: string}
    description: {type: string}
    project: {type: integer}
    playbook: {type: string, description: Its path in the project.}
    inventory: {type: integer}
    job_type: {type: string, enum: [run, check], description: Check is a dry run.}
    limit: {type: string, description: 'Host pattern, such as web01 or web:!canary.'}
    extra_vars: {type: string, description: YAML or JSON text; replaces all the variables.}
    scm_branch: {type: string}
    job_tags: {type: string}
    skip_tags: {type: string}
    forks: {type: integer}
    verbosity: {type: integer, minimum: 0, maximum: 5}
    timeout: {type: integer, description: 'Seconds, 0 for none.'}
    job_slice_count: {type: integer}
    execution_environment: {type: integer}
    become_enabled: {type: boolean}
    diff_mode: {type: boolean}
    use_fact_cache: {type: boolean}
    host_config_key: {type: string, description: The secret with which a host may start this job for itself; empty turns that off.}
    allow_simultaneous: {type: boolean}
    survey_enabled: {type: boolean}
    webhook_service: {type: string, description: 'One of github, gitlab and bitbucket_dc, or empty for no webhook.'}
    webhook_credential: {type: integer, description: For reporting a run's status back to that service.}
    ask_variables_on_launch: {type: boolean}
    ask_limit_on_launch: {type: boolean}
    ask_job_type_on_launch: {type: boolean}
    ask_diff_mode_on_launch: {type: boolean}
    ask_inventory_on_launch: {type: boolean}
    ask_credential_on_launch: {type: boolean}
    ask_scm_branch_on_launch: {type: boolean}
    ask_tags_on_launch: {type: boolean}
    ask_skip_tags_on_launch: {type: boolean}
    ask_verbosity_on_launch: {type: boolean}
    ask_execution_environment_on_launch: {type: boolean}
    ask_labels_on_launch: {type: boolean}
    ask_forks_on_launch: {type: boolean}
    ask_job_slice_count_on_launch: {type: boolean}
    ask_timeout_on_launch: {type: boolean}
    ask_instance_groups_on_launch: {type: boolean}
    start_at_task: {type: string}
    force_handlers: {type: boolean}
    prevent_instance_group_fallback: {type: boolean}
Survey:
  type: object
  required: [name, description, spec]
  additionalProperties: true
  properties:
    name: {type: string}
    description: {type: string}
    spec: {type: array, items: {$ref: '#/components/schemas/Question'}}
Question:
  type: object
  required: [question_name, variable, type, required]
  description: >-
    May also have question_description, default (of the answer's type), min, max,
    and choices (a list, or text with one on each line).
  additionalProperties: true
  properties:
    question_name: {type: string}
    variable: {type: string}
    type: {type: string, enum: [text, textarea, password, integer, float, multiplechoice, multiselect]}
    required: {type: boolean}
Schedule:
  type: object
  properties:
    name: {type: string}
    description: {type: string}
    rrule: {type: string, description: 'Such as DTSTART;TZID=UTC:20300101T020000 RRULE:FREQ=DAILY;INTERVAL=1'}
    enabled: {type: boolean}
    extra_data: {type: object, description: Survey answers and extra variables.}
    limit: {type: string, description: 'Host pattern, such as web01 or web:!canary.'}
    job_type: {type: string, enum: [run, check], description: Check is a dry run.}
    inventory: {type: integer}
    scm_branch: {type: string}
    job_tags: {type: string}
    skip_tags: {type: string}
    diff_mode: {type: boolean}
    verbosity: {type: integer, minimum: 0, maximum: 5}
    forks: {type: integer}
    job_slice_count: {type: integer}
    timeout: {type: integer}
    execution_environment: {type: integer}
Workflow:
  type: object
  properties:
    name: {type: string}
    description: {type: string}
    organization: {type: integer}
    inventory: {type: integer}
    limit: {type: string, description: 'Host pattern, such as web01 or web:!canary.'}
    extra_vars: {type: string, description: YAML or JSON text; replaces all the variables.}
    scm_branch: {type: string}
    job_tags: {type: string}
    skip_tags: {type: string}
    allow_simultaneous: {type: boolean}
    survey_enabled: {type: boolean}
    webhook_service: {type: string, description: 'One of github, gitlab and bitbucket_dc, or empty for no webhook.'}
    webhook_credential: {type: integer, description: For reporting a run's status back to that service.}
    ask_variables_on_launch: {type: boolean}
    ask_limit_on_launch: {type: boolean}
    ask_inventory_on_launch: {type: boolean}
    ask_scm_branch_on_launch: {type: boolean}
    ask_tags_on_launch: {type: boolean}
    ask_skip_tags_on_launch: {type: boolean}
    ask_labels_on_launch: {type: boolean}
Node:
  type: object
  properties:
    unified_job_template: {type: integer, description: 'The template, project or inventory source to run.'}
    identifier: {type: string}
    all_parents_must_converge: {type: boolean}
    extra_data: {type: object, description: Survey answers and extra variables.}
    limit: {type: string, description: 'Host pattern, such as web01 or web:!canary.'}
    job_type: {type: string, enum: [run, check], description: Check is a dry run.}
    inventory: {type: integer}
    scm_branch: {type: string}
    job_tags: {type: string}
    skip_tags: {type: string}
    diff_mode: {type: boolean}
    verbosity: {type: integer, minimum: 0, maximum: 5}
    forks: {type: integer}
    job_slice_count: {type: integer}
    timeout: {type: integer}
    execution_environment: {type: integer}
Inventory:
  type: object
  properties:
    name: {type: string}
    description: {type: string}
    organization: {type: integer}
    variables: {type: string, description: YAML or JSON text; replaces all the variables.}
    kind: {type: string, description: 'Empty, or smart with a host_filter.'}
    host_filter: {type: string}
    prevent_instance_group_fallback: {type: boolean}
Host:
  type: object
  properties:
    name: {type: string}
    description: {type: string}
    enabled: {type: boolean, description: Jobs skip a disabled host.}
    variables: {type: string, description: YAML or JSON text; replaces all the variables.}
    instance_id: {type: string}
Group:
  type: object
  properties:
    name: {type: string}
    description: {type: string}
    variables: {type: string, description: YAML or JSON text; replaces all the variables.}
InventorySource:
  type: object
  properties:
    name: {type: string}
    description: {type: string}
    source: {type: string, description: 'Such as scm, ec2, azure_rm, gce or vmware.'}
    source_project: {type: integer}
    source_path: {type: string}
    source_vars: {type: string, description: YAML or JSON text; replaces all the variables.}
    scm_branch: {type: string}
    credential: {type: integer}
    host_filter: {type: string}
    overwrite: {type: boolean, description: Deletes hosts and groups that the source no longer has.}
    overwrite_vars: {type: boolean}
    update_on_launch: {type: boolean}
    update_cache_timeout: {type: integer}
    timeout: {type: integer}
    execution_environment: {type: integer}
    limit: {type: string}
    enabled_var: {type: string}
    enabled_value: {type: string}
    verbosity: {type: integer, minimum: 0, maximum: 2}
Project:
  type: object
  properties:
    name: {type: string}
    description: {type: string}
    organization: {type: integer}
    scm_type: {type: string, description: 'One of git, svn, archive and insights, or empty for a manual project.'}
    scm_url: {type: string}
    scm_branch: {type: string}
    scm_refspec: {type: string}
    credential: {type: integer}
    scm_clean: {type: boolean}
    scm_delete_on_update: {type: boolean}
    scm_track_submodules: {type: boolean}
    scm_update_on_launch: {type: boolean}
    scm_update_cache_timeout: {type: integer}
    allow_override: {type: boolean, description: Lets templates choose another branch.}
    timeout: {type: integer}
    default_environment: {type: integer}
    local_path: {type: string}
    signature_validation_credential: {type: integer}
Credential:
  type: object
  properties:
    name: {type: string}
    description: {type: string}
    credential_type: {type: integer}
    organization: {type: integer}
    inputs: {type: object, description: 'The fields of its credential type, replaced whole; $encrypted$ keeps a stored secret.'}
CredentialType:
  type: object
  properties:
    name: {type: string}
    description: {type: string}
    kind: {type: string, enum: [cloud, net]}
    inputs: {type: object, description: 'Its fields, and which are required.'}
    injectors: {type: object, description: 'How jobs get the fields, by env, extra_vars or file.'}
ExecutionEnvironment:
  type: object
  properties:
    name: {type: string}
    description: {type: string}
    image: {type: string, description: With its registry and tag.}
    pull: {type: string, description: 'One of always, missing and never, or empty for the default.'}
    credential: {type: integer, description: A registry credential.}
    organization: {type: integer}
User:
  type: object
  properties:
    username: {type: string}
    password: {type: string}
    email: {type: string}
    first_name: {type: string}
    last_name: {type: string}
    is_superuser: {type: boolean}
    is_system_auditor: {type: boolean}
Team:
  type: object
  properties:
    name: {type: string}
    description: {type: string}
    organization: {type: integer}
Organization:
  type: object
  properties:
    name: {type: string}
    description: {type: string}
    max_hosts: {type: integer}
    default_environment: {type: integer}
InstanceGroup:
  type: object
  properties:
    name: {type: string}
    max_concurrent_jobs: {type: integer}
    max_forks: {type: integer}
    policy_instance_minimum: {type: integer}
    policy_instance_percentage: {type: integer}
    is_container_group: {type: boolean}
    credential: {type: integer}
    pod_spec_override: {type: string}
NotificationTemplate:
  type: object
  properties:
    name: {type: string}
    description: {type: string}
    organization: {type: integer}
    notification_type: {type: string, enum: [awssns, email, grafana, irc, mattermost, pagerduty, rocketchat, slack, twilio, webhook]}
    notification_configuration: {type: object, description: 'The settings of its type, replaced whole.'}
    messages: {type: object, description: 'Custom texts for started, success, error and workflow_approval.'}
Relaunch:
  type: object
  properties:
    hosts: {type: string, enum: [all, failed]}
    credential_passwords: {type: object, description: 'Passwords that a credential asks for, such as ssh_password.'}
Label:
  type: object
  required: [name, organization]
  properties:
    name: {type: string}
    organization: {type: integer}
WorkflowLaunch:
  type: object
  properties:
    extra_vars: {type: object, description: Survey answers and extra variables.}
    limit: {type: string, description: 'Host pattern, such as web01 or web:!canary.'}
    inventory: {type: integer}
    scm_branch: {type: string}
    job_tags: {type: string}
    skip_tags: {type: string}
    labels: {type: array, items: {type: integer}}
ApprovalStep:
  type: object
  required: [name]
  properties:
    name: {type: string}
    description: {type: string}
    timeout: {type: integer, description: 'Seconds until it is denied, 0 for never.'}
BulkHostCreate:
  type: object
  required: [inventory, hosts]
  properties:
    inventory: {type: integer}
    hosts: {type: array, items: {$ref: '#/components/schemas/Host'}}
CredentialTest:
  type: object
  properties:
    inputs: {type: object, description: Values to try instead of the stored ones.}
    metadata: {type: object, description: 'Where the secret is in the store, such as its path and key.'}
InputSource:
  type: object
  required: [input_field_name, source_credential]
  properties:
    input_field_name: {type: string}
    source_credential: {type: integer, description: The secret store's credential.}
    metadata: {type: object, description: 'Where the secret is in the store, such as its path and key.'}
    description: {type: string}
UserAssignment:
  type: object
  required: [user, role_definition]
  properties:
    user: {type: integer}
    role_definition: {type: integer}
    object_id: {type: string, description: The object's id; left out for a system-wide role.}
TeamAssignment:
  type: object
  required: [team, role_definition]
  properties:
    team: {type: integer}
    role_definition: {type: integer}
    object_id: {type: string, description: The object's id; left out for a system-wide role.}
NewInstance:
  type: object
  required: [hostname, node_type]
  properties:
    hostname: {type: string}
    node_type: {type: string, enum: [execution, hop]}
    listener_port: {type: integer}
    peers_from_control_nodes: {type: boolean}
    enabled: {type: boolean}
    managed_by_policy: {type: boolean}
Instance:
  type: object
  properties:
    enabled: {type: boolean, description: False stops new jobs from going to it.}
    capacity_adjustment: {type: string, description: From 0 (the lower of its CPU and memory limits) to 1 (the higher).}
    managed_by_policy: {type: boolean}
