# Projects and their updates, credentials, and execution environments.
/api/v2/projects/:
  get:
    operationId: projects_list
    description: List projects, the repositories that hold playbooks, with their sync status.
    parameters: [{$ref: '#/components/parameters/page'}, {$ref: '#/components/parameters/page_size'}, {$ref: '#/components/parameters/order_by'},
      {$ref: '#/components/parameters/search'}, {$ref: '#/components/parameters/name__icontains'}, {$ref: '#/components/parameters/status'},
      {$ref: '#/components/parameters/organization'}]
  post:
    operationId: projects_create
    description: Create a project from a Git or other source repository.
    requestBody: {required: true, content: {application/json: {schema: {allOf: [{$ref: '#/components/schemas/Project'}, {required: [name, organization]}]}}}}
/api/v2/projects/{id}/:
  parameters: [{$ref: '#/components/parameters/id'}]
  get: {operationId: projects_retrieve, description: 'Get one project''s repository, branch, revision and sync status.'}
  patch:
    operationId: projects_partial_update
    description: Edit a project, such as its branch; fields left out stay as they are.
    requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/Project'}}}}
  delete: {operationId: projects_destroy, description: Delete a project; its job templates can no longer run.}
/api/v2/projects/{id}/playbooks/:
  parameters: [{$ref: '#/components/parameters/id'}]
  get: {operationId: projects_playbooks_retrieve, description: List the playbook files in a project.}
/api/v2/projects/{id}/update/:
  parameters: [{$ref: '#/components/parameters/id'}]
  post: {operationId: projects_update_create, description: 'Sync a project now, to pull the latest commits from Git.'}
/api/v2/projects/{id}/project_updates/:
  parameters: [{$ref: '#/components/parameters/id'}]
  get:
    operationId: projects_project_updates_list
    description: List a project's history of syncs, newest first, with each one's revision.
    parameters: [{$ref: '#/components/parameters/page'}, {$ref: '#/components/parameters/page_size'}, {$ref: '#/components/parameters/order_by'},
      {$ref: '#/components/parameters/status'}]
/api/v2/projects/{id}/activity_stream/:
  parameters: [{$ref: '#/components/parameters/id'}]
  get:
    operationId: projects_activity_stream_list
    description: List who changed a project, and how.
    parameters: [{$ref: '#/components/parameters/page'}, {$ref: '#/components/parameters/page_size'}, {$ref: '#/components/parameters/order_by'},
      {$ref: '#/components/parameters/operation'}, {$ref: '#/components/parameters/timestamp__gte'}]
/api/v2/project_updates/:
  get:
    operationId: project_updates_list
    description: List project syncs across projects, newest first.
    parameters: [{$ref: '#/components/parameters/page'}, {$ref: '#/components/parameters/page_size'}, {$ref: '#/components/parameters/order_by'},
      {$ref: '#/components/parameters/search'}, {$ref: '#/components/parameters/status'}, {$ref: '#/components/parameters/project'}]
/api/v2/project_updates/{id}/:
  parameters: [{$ref: '#/components/parameters/id'}]
  get: {operationId: project_updates_retrieve, description: Get one project sync's status and revision.}
/api/v2/project_updates/{id}/stdout/:
  parameters: [{$ref: '#/components/parameters/id'}]
  get:
    operationId: project_updates_stdout_retrieve
    description: Read a project sync's output log.
    parameters: [{$ref: '#/components/parameters/format'}, {$ref: '#/components/parameters/start_line'}, {$ref: '#/components/parameters/end_line'}]
/api/v2/project_updates/{id}/cancel/:
  parameters: [{$ref: '#/components/parameters/id'}]
  post: {operationId: project_updates_cancel_create, description: Cancel a project sync that is pending or running.}
/api/v2/credentials/:
  get:
    operationId: credentials_list
    description: List credentials, without their secrets.
    parameters: [{$ref: '#/components/parameters/page'}, {$ref: '#/components/parameters/page_size'}, {$ref: '#/components/parameters/order_by'},
      {$ref: '#/components/parameters/search'}, {$ref: '#/components/parameters/name__icontains'}, {$ref: '#/components/parameters/organization'},
      {name: credential_type, in: query, schema: {type: integer}}]
  post:
    operationId: credentials_create
    description: Store a new credential, such as an SSH key, password or cloud token.
    requestBody: {required: true, content: {application/json: {schema: {allOf: [{$ref: '#/components/schemas/Credential'}, {properties: {user: {type: integer}, team: {type: integer}}, required: [name, credential_type]}]}}}}
/api/v2/credentials/{id}/:
  parameters: [{$ref: '#/components/parameters/id'}]
  get: {operationId: credentials_retrieve, description: 'Get one credential, without its secrets.'}
  patch:
    operationId: credentials_partial_update
    description: Edit a credential, or rotate its password or key.
    requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/Credential'}}}}
  delete: {operationId: credentials_destroy, description: Delete a credential; templates that use it lose it.}
/api/v2/credentials/{id}/test/:
  parameters: [{$ref: '#/components/parameters/id'}]
  post:
    operationId: credentials_test_create
    description: Test a look-up in an external secret store through its credential.
    requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/CredentialTest'}}}}
/api/v2/credentials/{id}/input_sources/:
  parameters: [{$ref: '#/components/parameters/id'}]
  get:
    operationId: credentials_input_sources_list
    description: List a credential's fields that come from an external secret store.
    parameters: [{$ref: '#/components/parameters/page'}, {$ref: '#/components/parameters/page_size'}]
  post:
    operationId: credentials_input_sources_create
    description: Have a credential's field looked up in an external secret store.
    requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/InputSource'}}}}
/api/v2/credentials/{id}/activity_stream/:
  parameters: [{$ref: '#/components/parameters/id'}]
  get:
    operationId: credentials_activity_stream_list
    description: List who changed a credential, and when.
    parameters: [{$ref: '#/components/parameters/page'}, {$ref: '#/components/parameters/page_size'}, {$ref: '#/components/parameters/order_by'},
      {$ref: '#/components/parameters/operation'}, {$ref: '#/components/parameters/timestamp__gte'}]
/api/v2/credential_input_sources/:
  get:
    operationId: credential_input_sources_list
    description: List all links from credential fields to external secret stores.
    parameters: [{$ref: '#/components/parameters/page'}, {$ref: '#/components/parameters/page_size'}, {$ref: '#/components/parameters/order_by'},
      {name: target_credential, in: query, schema: {type: integer}}]
/api/v2/credential_types/:
  get:
    operationId: credential_types_list
    description: List credential types, built in and custom.
    parameters: [{$ref: '#/components/parameters/page'}, {$ref: '#/components/parameters/page_size'}, {$ref: '#/components/parameters/order_by'},
      {$ref: '#/components/parameters/search'}, {name: kind, in: query, schema: {type: string}}]
  post:
    operationId: credential_types_create
    description: Define a custom credential type.
    requestBody: {required: true, content: {application/json: {schema: {allOf: [{$ref: '#/components/schemas/CredentialType'}, {required: [name, kind]}]}}}}
/api/v2/credential_types/{id}/:
  parameters: [{$ref: '#/components/parameters/id'}]
  get: {operationId: credential_types_retrieve, description: 'Get the input fields that a credential type takes, and its injectors.'}
  put:
    operationId: credential_types_update
    description: Replace a custom credential type whole.
    requestBody: {required: true, content: {application/json: {schema: {allOf: [{$ref: '#/components/schemas/CredentialType'}, {required: [name, kind]}]}}}}
  patch:
    operationId: credential_types_partial_update
    description: Edit a custom credential type; fields left out stay as they are.
    requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/CredentialType'}}}}
  delete: {operationId: credential_types_destroy, description: Delete a custom credential type that no credential uses.}
/api/v2/execution_environments/:
  get:
    operationId: execution_environments_list
    description: List execution environments, the container images that jobs run in.
    parameters: [{$ref: '#/components/parameters/page'}, {$ref: '#/components/parameters/page_size'}, {$ref: '#/components/parameters/order_by'},
      {$ref: '#/components/parameters/search'}]
  post:
    operationId: execution_environments_create
    description: Register a container image as an execution environment.
    requestBody: {required: true, content: {application/json: {schema: {allOf: [{$ref: '#/components/schemas/ExecutionEnvironment'}, {required: [name, image]}]}}}}
/api/v2/execution_environments/{id}/:
  parameters: [{$ref: '#/components/parameters/id'}]
  get: {operationId: execution_environments_retrieve, description: Get one execution environment's image and pull policy.}
  put:
    operationId: execution_environments_update
    description: Replace an execution environment whole.
    requestBody: {required: true, content: {application/json: {schema: {allOf: [{$ref: '#/components/schemas/ExecutionEnvironment'}, {required: [name, image]}]}}}}
  patch:
    operationId: execution_environments_partial_update
    description: Edit an execution environment; fields left out stay as they are.
    requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/ExecutionEnvironment'}}}}
  delete: {operationId: execution_environments_destroy, description: Delete an execution environment.}
