# Health, capacity, the audit trail, notifications and settings.
/api/v2/ping/:
  get: {operationId: ping_retrieve, description: 'Check that the controller is up, with its version and each node''s heartbeat.'}
/api/v2/dashboard/:
  get: {operationId: dashboard_retrieve, description: 'Get an overview: totals and failures of hosts, inventories and projects.'}
/api/v2/metrics/:
  get: {operationId: metrics_retrieve, description: 'Read the controller''s Prometheus metrics, such as running and pending jobs.'}
/api/v2/analytics/:
  get: {operationId: analytics_retrieve, description: List the Automation Analytics reports' endpoints.}
/api/v2/mesh_visualizer/:
  get: {operationId: mesh_visualizer_retrieve, description: 'Get the automation mesh''s topology: its nodes and their links.'}
/api/v2/instances/:
  get:
    operationId: instances_list
    description: List the controller's nodes, with their health, capacity and errors.
    parameters: [{$ref: '#/components/parameters/page'}, {$ref: '#/components/parameters/page_size'}, {$ref: '#/components/parameters/order_by'},
      {$ref: '#/components/parameters/search'}, {name: node_type, in: query, schema: {type: string}}, {name: node_state, in: query, schema: {type: string}}]
  post:
    operationId: instances_create
    description: Register an execution or hop node in the mesh.
    requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/NewInstance'}}}}
/api/v2/instances/{id}/:
  parameters: [{$ref: '#/components/parameters/id'}]
  get: {operationId: instances_retrieve, description: 'Get one node''s health, capacity and version.'}
  patch:
    operationId: instances_partial_update
    description: Enable or disable a node, or adjust its capacity.
    requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/Instance'}}}}
/api/v2/instances/{id}/health_check/:
  parameters: [{$ref: '#/components/parameters/id'}]
  get: {operationId: instances_health_check_retrieve, description: Read a node's last health check.}
  post: {operationId: instances_health_check_create, description: Run a health check on an execution node now.}
/api/v2/instances/{id}/jobs/:
  parameters: [{$ref: '#/components/parameters/id'}]
  get:
    operationId: instances_jobs_list
    description: List the runs that a node executed, newest first.
    parameters: [{$ref: '#/components/parameters/page'}, {$ref: '#/components/parameters/page_size'}, {$ref: '#/components/parameters/order_by'},
      {$ref: '#/components/parameters/status'}]
/api/v2/instance_groups/:
  get:
    operationId: instance_groups_list
    description: List instance groups, the pools that run jobs, with used and free capacity.
    parameters: [{$ref: '#/components/parameters/page'}, {$ref: '#/components/parameters/page_size'}, {$ref: '#/components/parameters/order_by'},
      {$ref: '#/components/parameters/search'}]
  post:
    operationId: instance_groups_create
    description: Create an instance group or container group.
    requestBody: {required: true, content: {application/json: {schema: {allOf: [{$ref: '#/components/schemas/InstanceGroup'}, {required: [name]}]}}}}
/api/v2/instance_groups/{id}/:
  parameters: [{$ref: '#/components/parameters/id'}]
  get: {operationId: instance_groups_retrieve, description: Get one instance group's capacity and policy.}
  patch:
    operationId: instance_groups_partial_update
    description: Edit an instance group's limits or policy.
    requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/InstanceGroup'}}}}
  delete: {operationId: instance_groups_destroy, description: Delete an instance group.}
/api/v2/instance_groups/{id}/instances/:
  parameters: [{$ref: '#/components/parameters/id'}]
  get:
    operationId: instance_groups_instances_list
    description: List the nodes in an instance group.
    parameters: [{$ref: '#/components/parameters/page'}, {$ref: '#/components/parameters/page_size'}]
  post:
    operationId: instance_groups_instances_create
    description: Add a node to an instance group, or remove it.
    requestBody: {$ref: '#/components/requestBodies/Link'}
/api/v2/activity_stream/:
  get:
    operationId: activity_stream_list
    description: List the audit trail of who changed what and when, newest first.
    parameters: [{$ref: '#/components/parameters/page'}, {$ref: '#/components/parameters/page_size'}, {$ref: '#/components/parameters/order_by'},
      {$ref: '#/components/parameters/operation'}, {$ref: '#/components/parameters/timestamp__gte'}, {name: object1, in: query, description: 'The kind of object, such as host or job_template.', schema: {type: string}},
      {name: actor__username, in: query, schema: {type: string}}]
/api/v2/activity_stream/{id}/:
  parameters: [{$ref: '#/components/parameters/id'}]
  get: {operationId: activity_stream_retrieve, description: 'Get one audit trail entry, with its old and new values.'}
/api/v2/notification_templates/:
  get:
    operationId: notification_templates_list
    description: 'List notification templates: email, Slack, webhook and other alerts.'
    parameters: [{$ref: '#/components/parameters/page'}, {$ref: '#/components/parameters/page_size'}, {$ref: '#/components/parameters/order_by'},
      {$ref: '#/components/parameters/search'}, {name: notification_type, in: query, schema: {type: string}}]
  post:
    operationId: notification_templates_create
    description: Create a notification template, such as an email, Slack or webhook alert.
    requestBody: {required: true, content: {application/json: {schema: {allOf: [{$ref: '#/components/schemas/NotificationTemplate'}, {required: [name, organization, notification_type, notification_configuration]}]}}}}
/api/v2/notification_templates/{id}/:
  parameters: [{$ref: '#/components/parameters/id'}]
  get: {operationId: notification_templates_retrieve, description: Get one notification template.}
  put:
    operationId: notification_templates_update
    description: Replace a notification template whole.
    requestBody: {required: true, content: {application/json: {schema: {allOf: [{$ref: '#/components/schemas/NotificationTemplate'}, {required: [name, organization, notification_type, notification_configuration]}]}}}}
  patch:
    operationId: notification_templates_partial_update
    description: Edit a notification template; fields left out stay as they are.
    requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/NotificationTemplate'}}}}
  delete: {operationId: notification_templates_destroy, description: Delete a notification template.}
/api/v2/notification_templates/{id}/test/:
  parameters: [{$ref: '#/components/parameters/id'}]
  post: {operationId: notification_templates_test_create, description: Send a test message through a notification template.}
/api/v2/notifications/:
  get:
    operationId: notifications_list
    description: List the notifications that were sent, or failed to send.
    parameters: [{$ref: '#/components/parameters/page'}, {$ref: '#/components/parameters/page_size'}, {$ref: '#/components/parameters/order_by'},
      {name: notification_template, in: query, schema: {type: integer}}]
/api/v2/config/:
  get: {operationId: config_retrieve, description: 'Get the controller''s version and its subscription (license), with expiry and host count.'}
  post:
    operationId: config_create
    description: Install a subscription manifest.
    requestBody: {required: true, content: {application/json: {schema: {type: object, required: [manifest], properties: {manifest: {type: string, description: 'The manifest''s zip file, in base64.'}}}}}}
/api/v2/settings/:
  get: {operationId: settings_list, description: List the categories of controller settings.}
/api/v2/settings/{category_slug}/:
  parameters: [{name: category_slug, in: path, required: true, description: 'Such as jobs, system, logging or changed.', schema: {type: string}}]
  get: {operationId: settings_retrieve, description: Read one category of controller settings.}
  patch:
    operationId: settings_partial_update
    description: Change controller settings, for every user.
    requestBody: {content: {application/json: {schema: {type: object, description: Setting names and their new values.}}}}
