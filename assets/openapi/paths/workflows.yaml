# Workflow templates, their nodes, their runs and approvals.
/api/v2/workflow_job_templates/:
  get:
    operationId: workflow_job_templates_list
    description: List Ansible workflow templates, which chain jobs and approvals.
    parameters: [{$ref: '#/components/parameters/page'}, {$ref: '#/components/parameters/page_size'}, {$ref: '#/components/parameters/order_by'},
      {$ref: '#/components/parameters/search'}, {$ref: '#/components/parameters/name__icontains'}, {$ref: '#/components/parameters/organization'}]
  post:
    operationId: workflow_job_templates_create
    description: Create an empty workflow template, to which nodes are then added.
    requestBody: {required: true, content: {application/json: {schema: {allOf: [{$ref: '#/components/schemas/Workflow'}, {required: [name]}]}}}}
/api/v2/workflow_job_templates/{id}/:
  parameters: [{$ref: '#/components/parameters/id'}]
  get: {operationId: workflow_job_templates_retrieve, description: Get one workflow template's variables and prompts.}
  patch:
    operationId: workflow_job_templates_partial_update
    description: Edit a workflow template; fields left out stay as they are.
    requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/Workflow'}}}}
  delete: {operationId: workflow_job_templates_destroy, description: 'Delete a workflow template, with its nodes and schedules.'}
/api/v2/workflow_job_templates/{id}/launch/:
  parameters: [{$ref: '#/components/parameters/id'}]
  get: {operationId: workflow_job_templates_launch_retrieve, description: See what a workflow template prompts for and requires at launch.}
  post:
    operationId: workflow_job_templates_launch_create
    description: Launch a workflow template; only options that it prompts for are accepted.
    requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/WorkflowLaunch'}}}}
/api/v2/workflow_job_templates/{id}/webhook_key/:
  parameters: [{$ref: '#/components/parameters/id'}]
  get: {operationId: workflow_job_templates_webhook_key_retrieve, description: See whether a workflow template has a webhook key; the key itself is masked.}
  post: {operationId: workflow_job_templates_webhook_key_create, description: 'Replace a workflow template''s webhook key, which only the user is shown.'}
/api/v2/workflow_job_templates/{id}/survey_spec/:
  parameters: [{$ref: '#/components/parameters/id'}]
  get: {operationId: workflow_job_templates_survey_spec_retrieve, description: Read a workflow template's survey questions.}
  post:
    operationId: workflow_job_templates_survey_spec_create
    description: Replace a workflow template's whole survey.
    requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/Survey'}}}}
  delete: {operationId: workflow_job_templates_survey_spec_destroy, description: Delete a workflow template's survey.}
/api/v2/workflow_job_templates/{id}/workflow_nodes/:
  parameters: [{$ref: '#/components/parameters/id'}]
  get:
    operationId: workflow_job_templates_workflow_nodes_list
    description: List a workflow template's steps and how they are linked.
    parameters: [{$ref: '#/components/parameters/page'}, {$ref: '#/components/parameters/page_size'}]
  post:
    operationId: workflow_job_templates_workflow_nodes_create
    description: Add a step (node) to a workflow template.
    requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/Node'}}}}
/api/v2/workflow_job_templates/{id}/workflow_jobs/:
  parameters: [{$ref: '#/components/parameters/id'}]
  get:
    operationId: workflow_job_templates_workflow_jobs_list
    description: List a workflow template's history of runs, newest first.
    parameters: [{$ref: '#/components/parameters/page'}, {$ref: '#/components/parameters/page_size'}, {$ref: '#/components/parameters/order_by'},
      {$ref: '#/components/parameters/status'}]
/api/v2/workflow_job_templates/{id}/schedules/:
  parameters: [{$ref: '#/components/parameters/id'}]
  get:
    operationId: workflow_job_templates_schedules_list
    description: List a workflow template's schedules.
    parameters: [{$ref: '#/components/parameters/page'}, {$ref: '#/components/parameters/page_size'}, {$ref: '#/components/parameters/order_by'}]
  post:
    operationId: workflow_job_templates_schedules_create
    description: Schedule a workflow template to run later or repeatedly.
    requestBody: {required: true, content: {application/json: {schema: {allOf: [{$ref: '#/components/schemas/Schedule'}, {required: [name, rrule]}]}}}}
/api/v2/workflow_job_templates/{id}/activity_stream/:
  parameters: [{$ref: '#/components/parameters/id'}]
  get:
    operationId: workflow_job_templates_activity_stream_list
    description: List who changed a workflow template, and how.
    parameters: [{$ref: '#/components/parameters/page'}, {$ref: '#/components/parameters/page_size'}, {$ref: '#/components/parameters/order_by'},
      {$ref: '#/components/parameters/operation'}, {$ref: '#/components/parameters/timestamp__gte'}]
/api/v2/workflow_job_templates/{id}/notification_templates_started/:
  parameters: [{$ref: '#/components/parameters/id'}]
  post:
    operationId: workflow_job_templates_notification_templates_started_create
    description: Attach or detach a notification for when a workflow starts.
    requestBody: {$ref: '#/components/requestBodies/Link'}
/api/v2/workflow_job_templates/{id}/notification_templates_success/:
  parameters: [{$ref: '#/components/parameters/id'}]
  post:
    operationId: workflow_job_templates_notification_templates_success_create
    description: Attach or detach a notification for when a workflow succeeds.
    requestBody: {$ref: '#/components/requestBodies/Link'}
/api/v2/workflow_job_templates/{id}/notification_templates_error/:
  parameters: [{$ref: '#/components/parameters/id'}]
  post:
    operationId: workflow_job_templates_notification_templates_error_create
    description: Attach or detach a notification for when a workflow fails.
    requestBody: {$ref: '#/components/requestBodies/Link'}
/api/v2/workflow_job_templates/{id}/notification_templates_approvals/:
  parameters: [{$ref: '#/components/parameters/id'}]
  post:
    operationId: workflow_job_templates_notification_templates_approvals_create
    description: Attach or detach a notification for when a workflow waits for an approval.
    requestBody: {$ref: '#/components/requestBodies/Link'}
/api/v2/workflow_job_template_nodes/:
  post:
    operationId: workflow_job_template_nodes_create
    description: Create a node in the workflow template that the body names.
    requestBody: {required: true, content: {application/json: {schema: {allOf: [{$ref: '#/components/schemas/Node'}, {properties: {workflow_job_template: {type: integer}}, required: [workflow_job_template]}]}}}}
/api/v2/workflow_job_template_nodes/{id}/:
  parameters: [{$ref: '#/components/parameters/id'}]
  get: {operationId: workflow_job_template_nodes_retrieve, description: Get one step of a workflow template.}
  patch:
    operationId: workflow_job_template_nodes_partial_update
    description: Edit a step of a workflow template.
    requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/Node'}}}}
  delete: {operationId: workflow_job_template_nodes_destroy, description: Remove a step from a workflow template.}
/api/v2/workflow_job_template_nodes/{id}/success_nodes/:
  parameters: [{$ref: '#/components/parameters/id'}]
  post:
    operationId: workflow_job_template_nodes_success_nodes_create
    description: Link or unlink the node that runs when this workflow step succeeds.
    requestBody: {$ref: '#/components/requestBodies/Link'}
/api/v2/workflow_job_template_nodes/{id}/failure_nodes/:
  parameters: [{$ref: '#/components/parameters/id'}]
  post:
    operationId: workflow_job_template_nodes_failure_nodes_create
    description: Link or unlink the node that runs when this workflow step fails.
    requestBody: {$ref: '#/components/requestBodies/Link'}
/api/v2/workflow_job_template_nodes/{id}/always_nodes/:
  parameters: [{$ref: '#/components/parameters/id'}]
  post:
    operationId: workflow_job_template_nodes_always_nodes_create
    description: Link or unlink the node that runs however this workflow step ends.
    requestBody: {$ref: '#/components/requestBodies/Link'}
/api/v2/workflow_job_template_nodes/{id}/create_approval_template/:
  parameters: [{$ref: '#/components/parameters/id'}]
  post:
    operationId: workflow_job_template_nodes_create_approval_template_create
    description: Make a workflow step an approval that waits for a person.
    requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/ApprovalStep'}}}}
/api/v2/workflow_job_template_nodes/{id}/credentials/:
  parameters: [{$ref: '#/components/parameters/id'}]
  get:
    operationId: workflow_job_template_nodes_credentials_list
    description: List the credentials that a workflow step passes to its job.
    parameters: [{$ref: '#/components/parameters/page'}, {$ref: '#/components/parameters/page_size'}]
/api/v2/workflow_jobs/:
  get:
    operationId: workflow_jobs_list
    description: List workflow runs, newest first.
    parameters: [{$ref: '#/components/parameters/page'}, {$ref: '#/components/parameters/page_size'}, {$ref: '#/components/parameters/order_by'},
      {$ref: '#/components/parameters/search'}, {$ref: '#/components/parameters/status'}, {name: workflow_job_template, in: query, schema: {type: integer}}]
/api/v2/workflow_jobs/{id}/:
  parameters: [{$ref: '#/components/parameters/id'}]
  get: {operationId: workflow_jobs_retrieve, description: Get one workflow run's status and variables.}
  delete: {operationId: workflow_jobs_destroy, description: Delete a finished workflow run's record.}
/api/v2/workflow_jobs/{id}/workflow_nodes/:
  parameters: [{$ref: '#/components/parameters/id'}]
  get:
    operationId: workflow_jobs_workflow_nodes_list
    description: List a workflow run's steps, with each one's job and status.
    parameters: [{$ref: '#/components/parameters/page'}, {$ref: '#/components/parameters/page_size'}]
/api/v2/workflow_jobs/{id}/cancel/:
  parameters: [{$ref: '#/components/parameters/id'}]
  post: {operationId: workflow_jobs_cancel_create, description: 'Cancel a running workflow, to stop it and its jobs.'}
/api/v2/workflow_jobs/{id}/relaunch/:
  parameters: [{$ref: '#/components/parameters/id'}]
  post: {operationId: workflow_jobs_relaunch_create, description: Run a workflow again from its start.}
/api/v2/workflow_approvals/:
  get:
    operationId: workflow_approvals_list
    description: List workflow approvals, newest first; those with status pending are waiting for a decision.
    parameters: [{$ref: '#/components/parameters/page'}, {$ref: '#/components/parameters/page_size'}, {$ref: '#/components/parameters/order_by'},
      {$ref: '#/components/parameters/search'}, {$ref: '#/components/parameters/status'}]
/api/v2/workflow_approvals/{id}/:
  parameters: [{$ref: '#/components/parameters/id'}]
  get: {operationId: workflow_approvals_retrieve, description: 'Get one workflow approval, and who decided it.'}
/api/v2/workflow_approvals/{id}/approve/:
  parameters: [{$ref: '#/components/parameters/id'}]
  post: {operationId: workflow_approvals_approve_create, description: 'Approve a waiting workflow approval, so that the workflow continues.'}
/api/v2/workflow_approvals/{id}/deny/:
  parameters: [{$ref: '#/components/parameters/id'}]
  post: {operationId: workflow_approvals_deny_create, description: 'Deny (reject) a waiting workflow approval, so that its step fails.'}
