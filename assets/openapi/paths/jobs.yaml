# Playbook runs, ad hoc commands, and every kind of run together.
/api/v2/jobs/:
  get:
    operationId: jobs_list
    description: List Ansible (AAP, AWX) playbook jobs, newest first.
    parameters: [{$ref: '#/components/parameters/page'}, {$ref: '#/components/parameters/page_size'}, {$ref: '#/components/parameters/order_by'},
      {$ref: '#/components/parameters/search'}, {$ref: '#/components/parameters/status'}, {$ref: '#/components/parameters/name__icontains'},
      {$ref: '#/components/parameters/created__gte'}, {name: job_template, in: query, schema: {type: integer}}]
/api/v2/jobs/{id}/:
  parameters: [{$ref: '#/components/parameters/id'}]
  get: {operationId: jobs_retrieve, description: 'Get one Ansible job''s status, timing, template, inventory, limit and variables.'}
  delete: {operationId: jobs_destroy, description: 'Delete a finished job''s record, with its output.'}
/api/v2/jobs/{id}/stdout/:
  parameters: [{$ref: '#/components/parameters/id'}]
  get:
    operationId: jobs_stdout_retrieve
    description: Read a job's output log.
    parameters: [{$ref: '#/components/parameters/format'}, {$ref: '#/components/parameters/start_line'}, {$ref: '#/components/parameters/end_line'}]
/api/v2/jobs/{id}/job_events/:
  parameters: [{$ref: '#/components/parameters/id'}]
  get:
    operationId: jobs_job_events_list
    description: List a job's events, one for each task result on each host.
    parameters: [{$ref: '#/components/parameters/page'}, {$ref: '#/components/parameters/page_size'}, {$ref: '#/components/parameters/order_by'},
      {$ref: '#/components/parameters/event'}, {$ref: '#/components/parameters/failed'}, {$ref: '#/components/parameters/host_name'},
      {name: task__icontains, in: query, schema: {type: string}}]
/api/v2/jobs/{id}/job_host_summaries/:
  parameters: [{$ref: '#/components/parameters/id'}]
  get:
    operationId: jobs_job_host_summaries_list
    description: 'List each host''s recap in a job: ok, changed, failed and unreachable counts.'
    parameters: [{$ref: '#/components/parameters/page'}, {$ref: '#/components/parameters/page_size'}, {$ref: '#/components/parameters/order_by'},
      {$ref: '#/components/parameters/failed'}, {$ref: '#/components/parameters/host_name'}]
/api/v2/jobs/{id}/credentials/:
  parameters: [{$ref: '#/components/parameters/id'}]
  get:
    operationId: jobs_credentials_list
    description: List the credentials that a job ran with.
    parameters: [{$ref: '#/components/parameters/page'}, {$ref: '#/components/parameters/page_size'}]
/api/v2/jobs/{id}/activity_stream/:
  parameters: [{$ref: '#/components/parameters/id'}]
  get:
    operationId: jobs_activity_stream_list
    description: List the recorded changes to a job.
    parameters: [{$ref: '#/components/parameters/page'}, {$ref: '#/components/parameters/page_size'}, {$ref: '#/components/parameters/order_by'},
      {$ref: '#/components/parameters/operation'}, {$ref: '#/components/parameters/timestamp__gte'}]
/api/v2/jobs/{id}/cancel/:
  parameters: [{$ref: '#/components/parameters/id'}]
  post: {operationId: jobs_cancel_create, description: 'Cancel a job, to stop a playbook that is pending or running.'}
/api/v2/jobs/{id}/relaunch/:
  parameters: [{$ref: '#/components/parameters/id'}]
  get: {operationId: jobs_relaunch_retrieve, description: 'See what a job needs to run again, and how many of its hosts failed.'}
  post:
    operationId: jobs_relaunch_create
    description: Run a job again, on all its hosts or to retry only the failed ones.
    requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/Relaunch'}}}}
/api/v2/job_events/{id}/:
  parameters: [{$ref: '#/components/parameters/id'}]
  get: {operationId: job_events_retrieve, description: 'Get one job event, with the task''s whole result.'}
/api/v2/unified_jobs/:
  get:
    operationId: unified_jobs_list
    description: 'List runs of every kind, newest first: jobs, workflows, syncs and ad hoc commands.'
    parameters: [{$ref: '#/components/parameters/page'}, {$ref: '#/components/parameters/page_size'}, {$ref: '#/components/parameters/order_by'},
      {$ref: '#/components/parameters/search'}, {$ref: '#/components/parameters/status'}, {$ref: '#/components/parameters/type'},
      {$ref: '#/components/parameters/name__icontains'}, {$ref: '#/components/parameters/created__gte'}]
/api/v2/system_jobs/:
  get:
    operationId: system_jobs_list
    description: List runs of the built-in cleanup jobs, newest first.
    parameters: [{$ref: '#/components/parameters/page'}, {$ref: '#/components/parameters/page_size'}, {$ref: '#/components/parameters/order_by'},
      {$ref: '#/components/parameters/search'}, {$ref: '#/components/parameters/status'}]
/api/v2/ad_hoc_commands/:
  get:
    operationId: ad_hoc_commands_list
    description: List past and running ad hoc commands, newest first.
    parameters: [{$ref: '#/components/parameters/page'}, {$ref: '#/components/parameters/page_size'}, {$ref: '#/components/parameters/order_by'},
      {$ref: '#/components/parameters/search'}, {$ref: '#/components/parameters/status'}, {$ref: '#/components/parameters/inventory'},
      {name: module_name, in: query, schema: {type: string}}]
  post:
    operationId: ad_hoc_commands_create
    description: Run one Ansible module, such as ping or shell, on an inventory's hosts with no playbook.
    requestBody: {required: true, content: {application/json: {schema: {allOf: [{$ref: '#/components/schemas/AdHocCommand'}, {properties: {inventory: {type: integer}}, required: [inventory, credential, module_name]}]}}}}
/api/v2/ad_hoc_commands/{id}/:
  parameters: [{$ref: '#/components/parameters/id'}]
  get: {operationId: ad_hoc_commands_retrieve, description: 'Get one ad hoc command''s status, module and arguments.'}
  delete: {operationId: ad_hoc_commands_destroy, description: 'Delete a finished ad hoc command''s record, with its output.'}
/api/v2/ad_hoc_commands/{id}/stdout/:
  parameters: [{$ref: '#/components/parameters/id'}]
  get:
    operationId: ad_hoc_commands_stdout_retrieve
    description: Read an ad hoc command's output.
    parameters: [{$ref: '#/components/parameters/format'}, {$ref: '#/components/parameters/start_line'}, {$ref: '#/components/parameters/end_line'}]
/api/v2/ad_hoc_commands/{id}/events/:
  parameters: [{$ref: '#/components/parameters/id'}]
  get:
    operationId: ad_hoc_commands_events_list
    description: List an ad hoc command's result on each host.
    parameters: [{$ref: '#/components/parameters/page'}, {$ref: '#/components/parameters/page_size'}, {$ref: '#/components/parameters/order_by'},
      {$ref: '#/components/parameters/event'}, {$ref: '#/components/parameters/failed'}, {$ref: '#/components/parameters/host_name'}]
/api/v2/ad_hoc_commands/{id}/cancel/:
  parameters: [{$ref: '#/components/parameters/id'}]
  post: {operationId: ad_hoc_commands_cancel_create, description: Cancel an ad hoc command that is pending or running.}
/api/v2/ad_hoc_commands/{id}/relaunch/:
  parameters: [{$ref: '#/components/parameters/id'}]
  get: {operationId: ad_hoc_commands_relaunch_retrieve, description: See which passwords an ad hoc command needs to run again.}
  post: {operationId: ad_hoc_commands_relaunch_create, description: Run an ad hoc command again.}
/api/v2/inventories/{id}/ad_hoc_commands/:
  parameters: [{$ref: '#/components/parameters/id'}]
  post:
    operationId: inventories_ad_hoc_commands_create
    description: Run one Ansible module on the hosts of this inventory.
    requestBody: {required: true, content: {application/json: {schema: {allOf: [{$ref: '#/components/schemas/AdHocCommand'}, {required: [credential, module_name]}]}}}}
/api/v2/groups/{id}/ad_hoc_commands/:
  parameters: [{$ref: '#/components/parameters/id'}]
  post:
    operationId: groups_ad_hoc_commands_create
    description: Run one Ansible module on the hosts of this group.
    requestBody: {required: true, content: {application/json: {schema: {allOf: [{$ref: '#/components/schemas/AdHocCommand'}, {required: [credential, module_name]}]}}}}
/api/v2/hosts/{id}/ad_hoc_commands/:
  parameters: [{$ref: '#/components/parameters/id'}]
  post:
    operationId: hosts_ad_hoc_commands_create
    description: Run one Ansible module on this host.
    requestBody: {required: true, content: {application/json: {schema: {allOf: [{$ref: '#/components/schemas/AdHocCommand'}, {required: [credential, module_name]}]}}}}
