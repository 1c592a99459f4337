# Job templates, their surveys, and schedules.
/api/v2/job_templates/:
  get:
    operationId: job_templates_list
    description: List Ansible (AAP, AWX) job templates, the playbooks that can be launched.
    parameters: [{$ref: '#/components/parameters/page'}, {$ref: '#/components/parameters/page_size'}, {$ref: '#/components/parameters/order_by'},
      {$ref: '#/components/parameters/search'}, {$ref: '#/components/parameters/name__icontains'}, {$ref: '#/components/parameters/project'},
      {$ref: '#/components/parameters/inventory'}, {name: role_level, in: query, description: Only those on which I hold this role., schema: {type: string, enum: [admin_role, execute_role, read_role]}}]
  post:
    operationId: job_templates_create
    description: Create a job template from a project's playbook.
    requestBody: {required: true, content: {application/json: {schema: {allOf: [{$ref: '#/components/schemas/JobTemplate'}, {required: [name, project, playbook]}]}}}}
/api/v2/job_templates/{id}/:
  parameters: [{$ref: '#/components/parameters/id'}]
  get: {operationId: job_templates_retrieve, description: 'Get one job template''s playbook, inventory, variables and prompts.'}
  patch:
    operationId: job_templates_partial_update
    description: Edit a job template; fields left out stay as they are.
    requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/JobTemplate'}}}}
  delete: {operationId: job_templates_destroy, description: Delete a job template and its schedules.}
/api/v2/job_templates/{id}/launch/:
  parameters: [{$ref: '#/components/parameters/id'}]
  get: {operationId: job_templates_launch_retrieve, description: 'See what a job template prompts for and requires at launch, and its defaults.'}
  post:
    operationId: job_templates_launch_create
    description: Launch an Ansible (AAP, AWX) job template to run its playbook; it takes only options it prompts for.
    requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/Launch'}}}}
/api/v2/job_templates/{id}/webhook_key/:
  parameters: [{$ref: '#/components/parameters/id'}]
  get: {operationId: job_templates_webhook_key_retrieve, description: See whether a job template has a webhook key; the key itself is masked.}
  post: {operationId: job_templates_webhook_key_create, description: 'Replace a job template''s webhook key, which only the user is shown.'}
/api/v2/job_templates/{id}/survey_spec/:
  parameters: [{$ref: '#/components/parameters/id'}]
  get: {operationId: job_templates_survey_spec_retrieve, description: 'Read a job template''s survey questions, with their types and choices.'}
  post:
    operationId: job_templates_survey_spec_create
    description: Replace a job template's whole survey.
    requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/Survey'}}}}
  delete: {operationId: job_templates_survey_spec_destroy, description: Delete a job template's survey.}
/api/v2/job_templates/{id}/copy/:
  parameters: [{$ref: '#/components/parameters/id'}]
  post:
    operationId: job_templates_copy_create
    description: Copy a job template, without its schedules, notifications or granted roles.
    requestBody: {required: true, content: {application/json: {schema: {type: object, required: [name], properties: {name: {type: string}}}}}}
/api/v2/job_templates/{id}/jobs/:
  parameters: [{$ref: '#/components/parameters/id'}]
  get:
    operationId: job_templates_jobs_list
    description: List a job template's history of runs, newest first.
    parameters: [{$ref: '#/components/parameters/page'}, {$ref: '#/components/parameters/page_size'}, {$ref: '#/components/parameters/order_by'},
      {$ref: '#/components/parameters/status'}]
/api/v2/job_templates/{id}/credentials/:
  parameters: [{$ref: '#/components/parameters/id'}]
  get:
    operationId: job_templates_credentials_list
    description: List the credentials attached to a job template.
    parameters: [{$ref: '#/components/parameters/page'}, {$ref: '#/components/parameters/page_size'}]
  post:
    operationId: job_templates_credentials_create
    description: Attach a credential to a job template, or detach it.
    requestBody: {$ref: '#/components/requestBodies/Link'}
/api/v2/job_templates/{id}/labels/:
  parameters: [{$ref: '#/components/parameters/id'}]
  get:
    operationId: job_templates_labels_list
    description: List a job template's labels.
    parameters: [{$ref: '#/components/parameters/page'}, {$ref: '#/components/parameters/page_size'}]
  post:
    operationId: job_templates_labels_create
    description: Put an existing label on a job template, or take it off.
    requestBody: {$ref: '#/components/requestBodies/Link'}
/api/v2/job_templates/{id}/schedules/:
  parameters: [{$ref: '#/components/parameters/id'}]
  get:
    operationId: job_templates_schedules_list
    description: List a job template's schedules.
    parameters: [{$ref: '#/components/parameters/page'}, {$ref: '#/components/parameters/page_size'}, {$ref: '#/components/parameters/order_by'}]
  post:
    operationId: job_templates_schedules_create
    description: Schedule a job template to run later or repeatedly.
    requestBody: {required: true, content: {application/json: {schema: {allOf: [{$ref: '#/components/schemas/Schedule'}, {required: [name, rrule]}]}}}}
/api/v2/job_templates/{id}/notification_templates_started/:
  parameters: [{$ref: '#/components/parameters/id'}]
  post:
    operationId: job_templates_notification_templates_started_create
    description: Attach or detach a notification for when a job template starts.
    requestBody: {$ref: '#/components/requestBodies/Link'}
/api/v2/job_templates/{id}/notification_templates_success/:
  parameters: [{$ref: '#/components/parameters/id'}]
  post:
    operationId: job_templates_notification_templates_success_create
    description: Attach or detach a notification for when a job template succeeds.
    requestBody: {$ref: '#/components/requestBodies/Link'}
/api/v2/job_templates/{id}/notification_templates_error/:
  parameters: [{$ref: '#/components/parameters/id'}]
  get:
    operationId: job_templates_notification_templates_error_list
    description: List the notifications sent when a job template fails.
    parameters: [{$ref: '#/components/parameters/page'}, {$ref: '#/components/parameters/page_size'}]
  post:
    operationId: job_templates_notification_templates_error_create
    description: Attach or detach a notification for when a job template fails.
    requestBody: {$ref: '#/components/requestBodies/Link'}
/api/v2/job_templates/{id}/activity_stream/:
  parameters: [{$ref: '#/components/parameters/id'}]
  get:
    operationId: job_templates_activity_stream_list
    description: List who changed a job template, and how.
    parameters: [{$ref: '#/components/parameters/page'}, {$ref: '#/components/parameters/page_size'}, {$ref: '#/components/parameters/order_by'},
      {$ref: '#/components/parameters/operation'}, {$ref: '#/components/parameters/timestamp__gte'}]
/api/v2/unified_job_templates/:
  get:
    operationId: unified_job_templates_list
    description: 'List all that can be started: job templates, workflows, projects and inventory sources.'
    parameters: [{$ref: '#/components/parameters/page'}, {$ref: '#/components/parameters/page_size'}, {$ref: '#/components/parameters/order_by'},
      {$ref: '#/components/parameters/search'}, {$ref: '#/components/parameters/type'}, {$ref: '#/components/parameters/name__icontains'}]
/api/v2/schedules/:
  get:
    operationId: schedules_list
    description: List schedules; order by next_run to see what is due to run next.
    parameters: [{$ref: '#/components/parameters/page'}, {$ref: '#/components/parameters/page_size'}, {$ref: '#/components/parameters/order_by'},
      {$ref: '#/components/parameters/search'}, {$ref: '#/components/parameters/enabled'}, {name: unified_job_template, in: query, schema: {type: integer}}]
  post:
    operationId: schedules_create
    description: Schedule a template, project update or inventory sync to run later or repeatedly.
    requestBody: {required: true, content: {application/json: {schema: {allOf: [{$ref: '#/components/schemas/Schedule'}, {properties: {unified_job_template: {type: integer}}, required: [name, rrule, unified_job_template]}]}}}}
/api/v2/schedules/{id}/:
  parameters: [{$ref: '#/components/parameters/id'}]
  get: {operationId: schedules_retrieve, description: 'Get one schedule''s rule, next run and launch options.'}
  patch:
    operationId: schedules_partial_update
    description: Edit a schedule, or pause or resume it with enabled.
    requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/Schedule'}}}}
  delete: {operationId: schedules_destroy, description: Delete a schedule.}
/api/v2/schedules/{id}/jobs/:
  parameters: [{$ref: '#/components/parameters/id'}]
  get:
    operationId: schedules_jobs_list
    description: List the runs that a schedule started, newest first.
    parameters: [{$ref: '#/components/parameters/page'}, {$ref: '#/components/parameters/page_size'}, {$ref: '#/components/parameters/order_by'},
      {$ref: '#/components/parameters/status'}]
/api/v2/schedules/preview/:
  post:
    operationId: schedules_preview_create
    description: Preview the next dates of a recurrence rule, saving nothing.
    requestBody: {required: true, content: {application/json: {schema: {type: object, required: [rrule], properties: {rrule: {type: string, description: 'Such as DTSTART;TZID=UTC:20300101T020000 RRULE:FREQ=DAILY;INTERVAL=1'}}}}}}
/api/v2/labels/:
  get:
    operationId: labels_list
    description: List labels.
    parameters: [{$ref: '#/components/parameters/page'}, {$ref: '#/components/parameters/page_size'}, {$ref: '#/components/parameters/order_by'},
      {$ref: '#/components/parameters/search'}]
  post:
    operationId: labels_create
    description: Create a label.
    requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/Label'}}}}
