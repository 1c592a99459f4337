# Users, teams, organizations, and who holds which role.
/api/v2/me/:
  get: {operationId: me_list, description: 'Show who I am: the current user, and whether a superuser or auditor.'}
/api/v2/users/:
  get:
    operationId: users_list
    description: List user accounts, with their last login.
    parameters: [{$ref: '#/components/parameters/page'}, {$ref: '#/components/parameters/page_size'}, {$ref: '#/components/parameters/order_by'},
      {$ref: '#/components/parameters/search'}, {name: username, in: query, schema: {type: string}}, {name: is_superuser, in: query, schema: {type: boolean}}]
  post:
    operationId: users_create
    description: Create a user account.
    requestBody: {required: true, content: {application/json: {schema: {allOf: [{$ref: '#/components/schemas/User'}, {required: [username, password]}]}}}}
/api/v2/users/{id}/:
  parameters: [{$ref: '#/components/parameters/id'}]
  get: {operationId: users_retrieve, description: Get one user account.}
  patch:
    operationId: users_partial_update
    description: Edit a user, such as their email, password or superuser flag.
    requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/User'}}}}
  delete: {operationId: users_destroy, description: Delete a user account and all its access.}
/api/v2/users/{id}/teams/:
  parameters: [{$ref: '#/components/parameters/id'}]
  get:
    operationId: users_teams_list
    description: List the teams that a user belongs to.
    parameters: [{$ref: '#/components/parameters/page'}, {$ref: '#/components/parameters/page_size'}]
/api/v2/users/{id}/organizations/:
  parameters: [{$ref: '#/components/parameters/id'}]
  get:
    operationId: users_organizations_retrieve
    description: List the organizations that a user belongs to.
    parameters: [{$ref: '#/components/parameters/page'}, {$ref: '#/components/parameters/page_size'}]
/api/v2/users/{id}/roles/:
  parameters: [{$ref: '#/components/parameters/id'}]
  get:
    operationId: users_roles_list
    description: List the roles (permissions) given directly to a user.
    parameters: [{$ref: '#/components/parameters/page'}, {$ref: '#/components/parameters/page_size'}]
  post:
    operationId: users_roles_create
    description: Grant a user a role by its id, or revoke it.
    requestBody: {$ref: '#/components/requestBodies/Link'}
/api/v2/users/{id}/activity_stream/:
  parameters: [{$ref: '#/components/parameters/id'}]
  get:
    operationId: users_activity_stream_list
    description: List the changes made by a user or to their account.
    parameters: [{$ref: '#/components/parameters/page'}, {$ref: '#/components/parameters/page_size'}, {$ref: '#/components/parameters/order_by'},
      {$ref: '#/components/parameters/operation'}, {$ref: '#/components/parameters/timestamp__gte'}]
/api/v2/teams/:
  get:
    operationId: teams_list
    description: List teams.
    parameters: [{$ref: '#/components/parameters/page'}, {$ref: '#/components/parameters/page_size'}, {$ref: '#/components/parameters/order_by'},
      {$ref: '#/components/parameters/search'}, {$ref: '#/components/parameters/organization'}]
  post:
    operationId: teams_create
    description: Create a team in an organization.
    requestBody: {required: true, content: {application/json: {schema: {allOf: [{$ref: '#/components/schemas/Team'}, {required: [name, organization]}]}}}}
/api/v2/teams/{id}/:
  parameters: [{$ref: '#/components/parameters/id'}]
  get: {operationId: teams_retrieve, description: Get one team.}
  patch:
    operationId: teams_partial_update
    description: Edit or rename a team.
    requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/Team'}}}}
  delete: {operationId: teams_destroy, description: Delete a team; its members lose the access that it gave.}
/api/v2/teams/{id}/users/:
  parameters: [{$ref: '#/components/parameters/id'}]
  get:
    operationId: teams_users_list
    description: List a team's members.
    parameters: [{$ref: '#/components/parameters/page'}, {$ref: '#/components/parameters/page_size'}, {$ref: '#/components/parameters/order_by'},
      {$ref: '#/components/parameters/search'}]
  post:
    operationId: teams_users_create
    description: Add a user to a team, or remove them.
    requestBody: {$ref: '#/components/requestBodies/Link'}
/api/v2/teams/{id}/roles/:
  parameters: [{$ref: '#/components/parameters/id'}]
  get:
    operationId: teams_roles_list
    description: List the roles (permissions) that a team gives its members.
    parameters: [{$ref: '#/components/parameters/page'}, {$ref: '#/components/parameters/page_size'}]
  post:
    operationId: teams_roles_create
    description: Grant a team a role by its id, or revoke it.
    requestBody: {$ref: '#/components/requestBodies/Link'}
/api/v2/organizations/:
  get:
    operationId: organizations_retrieve
    description: List organizations.
    parameters: [{$ref: '#/components/parameters/page'}, {$ref: '#/components/parameters/page_size'}, {$ref: '#/components/parameters/order_by'},
      {$ref: '#/components/parameters/search'}]
  post:
    operationId: organizations_create
    description: Create an organization.
    requestBody: {required: true, content: {application/json: {schema: {allOf: [{$ref: '#/components/schemas/Organization'}, {required: [name]}]}}}}
/api/v2/organizations/{id}/:
  parameters: [{$ref: '#/components/parameters/id'}]
  get: {operationId: organizations_retrieve_2, description: Get one organization.}
  patch:
    operationId: organizations_partial_update
    description: Edit or rename an organization.
    requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/Organization'}}}}
  delete: {operationId: organizations_destroy, description: 'Delete an organization, with its teams and inventories.'}
/api/v2/organizations/{id}/users/:
  parameters: [{$ref: '#/components/parameters/id'}]
  get:
    operationId: organizations_users_list
    description: List an organization's members.
    parameters: [{$ref: '#/components/parameters/page'}, {$ref: '#/components/parameters/page_size'}, {$ref: '#/components/parameters/order_by'},
      {$ref: '#/components/parameters/search'}]
  post:
    operationId: organizations_users_create
    description: Add a user to an organization, or remove them.
    requestBody: {$ref: '#/components/requestBodies/Link'}
/api/v2/organizations/{id}/admins/:
  parameters: [{$ref: '#/components/parameters/id'}]
  get:
    operationId: organizations_admins_list
    description: List an organization's administrators.
    parameters: [{$ref: '#/components/parameters/page'}, {$ref: '#/components/parameters/page_size'}]
  post:
    operationId: organizations_admins_create
    description: Make a user an organization's administrator, or end that.
    requestBody: {$ref: '#/components/requestBodies/Link'}
/api/v2/organizations/{id}/teams/:
  parameters: [{$ref: '#/components/parameters/id'}]
  get:
    operationId: organizations_teams_list
    description: List an organization's teams.
    parameters: [{$ref: '#/components/parameters/page'}, {$ref: '#/components/parameters/page_size'}]
/api/v2/organizations/{id}/execution_environments/:
  parameters: [{$ref: '#/components/parameters/id'}]
  post:
    operationId: organizations_execution_environments_create
    description: Attach an execution environment to an organization, or detach it.
    requestBody: {$ref: '#/components/requestBodies/Link'}
/api/v2/organizations/{id}/galaxy_credentials/:
  parameters: [{$ref: '#/components/parameters/id'}]
  post:
    operationId: organizations_galaxy_credentials_create
    description: Attach a Galaxy or hub credential to an organization, or detach it.
    requestBody: {$ref: '#/components/requestBodies/Link'}
/api/v2/organizations/{id}/instance_groups/:
  parameters: [{$ref: '#/components/parameters/id'}]
  post:
    operationId: organizations_instance_groups_create
    description: Let an organization's jobs run on an instance group, or end that.
    requestBody: {$ref: '#/components/requestBodies/Link'}
/api/v2/roles/:
  get:
    operationId: roles_list
    description: List roles, each of which is one level of access to one object.
    parameters: [{$ref: '#/components/parameters/page'}, {$ref: '#/components/parameters/page_size'}]
/api/v2/roles/{id}/:
  parameters: [{$ref: '#/components/parameters/id'}]
  get: {operationId: roles_retrieve, description: 'Get one role, and the object that it is on.'}
/api/v2/roles/{id}/users/:
  parameters: [{$ref: '#/components/parameters/id'}]
  get:
    operationId: roles_users_list
    description: List the users who hold a role directly.
    parameters: [{$ref: '#/components/parameters/page'}, {$ref: '#/components/parameters/page_size'}]
  post:
    operationId: roles_users_create
    description: Give one role on an object to a user, or take it away.
    requestBody: {$ref: '#/components/requestBodies/Link'}
/api/v2/roles/{id}/teams/:
  parameters: [{$ref: '#/components/parameters/id'}]
  get:
    operationId: roles_teams_list
    description: List the teams that hold a role.
    parameters: [{$ref: '#/components/parameters/page'}, {$ref: '#/components/parameters/page_size'}]
  post:
    operationId: roles_teams_create
    description: Give one role on an object to a team, or take it away.
    requestBody: {$ref: '#/components/requestBodies/Link'}
/api/v2/role_definitions/:
  get:
    operationId: role_definitions_list
    description: List role definitions, the named sets of permissions that can be assigned.
    parameters: [{$ref: '#/components/parameters/page'}, {$ref: '#/components/parameters/page_size'}, {$ref: '#/components/parameters/order_by'},
      {$ref: '#/components/parameters/name__icontains'}]
/api/v2/role_definitions/{id}/:
  parameters: [{$ref: '#/components/parameters/id'}]
  get: {operationId: role_definitions_retrieve, description: Get the permissions in one role definition.}
/api/v2/role_user_assignments/:
  get:
    operationId: role_user_assignments_list
    description: List which user has which role on which object.
    parameters: [{$ref: '#/components/parameters/page'}, {$ref: '#/components/parameters/page_size'}, {$ref: '#/components/parameters/order_by'},
      {$ref: '#/components/parameters/object_id'}, {$ref: '#/components/parameters/role_definition'}, {name: user, in: query, schema: {type: integer}}]
  post:
    operationId: role_user_assignments_create
    description: Give a user access to an object by assigning a role definition.
    requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/UserAssignment'}}}}
/api/v2/role_user_assignments/{id}/:
  parameters: [{$ref: '#/components/parameters/id'}]
  delete: {operationId: role_user_assignments_destroy, description: Revoke a user's access by removing one role assignment.}
/api/v2/role_team_assignments/:
  get:
    operationId: role_team_assignments_list
    description: List which team has which role on which object.
    parameters: [{$ref: '#/components/parameters/page'}, {$ref: '#/components/parameters/page_size'}, {$ref: '#/components/parameters/order_by'},
      {$ref: '#/components/parameters/object_id'}, {$ref: '#/components/parameters/role_definition'}, {name: team, in: query, schema: {type: integer}}]
  post:
    operationId: role_team_assignments_create
    description: Give a team access to an object by assigning a role definition.
    requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/TeamAssignment'}}}}
/api/v2/role_team_assignments/{id}/:
  parameters: [{$ref: '#/components/parameters/id'}]
  delete: {operationId: role_team_assignments_destroy, description: Revoke a team's access by removing one role assignment.}
/api/v2/job_templates/{id}/access_list/:
  parameters: [{$ref: '#/components/parameters/id'}]
  get:
    operationId: job_templates_access_list_list
    description: List who can see, run or edit a job template, and through which role.
    parameters: [{$ref: '#/components/parameters/page'}, {$ref: '#/components/parameters/page_size'}]
/api/v2/job_templates/{id}/object_roles/:
  parameters: [{$ref: '#/components/parameters/id'}]
  get:
    operationId: job_templates_object_roles_list
    description: List the roles that can be granted on a job template.
    parameters: [{$ref: '#/components/parameters/page'}, {$ref: '#/components/parameters/page_size'}]
/api/v2/workflow_job_templates/{id}/access_list/:
  parameters: [{$ref: '#/components/parameters/id'}]
  get:
    operationId: workflow_job_templates_access_list_list
    description: List who can see, run, approve or edit a workflow, and through which role.
    parameters: [{$ref: '#/components/parameters/page'}, {$ref: '#/components/parameters/page_size'}]
/api/v2/workflow_job_templates/{id}/object_roles/:
  parameters: [{$ref: '#/components/parameters/id'}]
  get:
    operationId: workflow_job_templates_object_roles_list
    description: List the roles that can be granted on a workflow template.
    parameters: [{$ref: '#/components/parameters/page'}, {$ref: '#/components/parameters/page_size'}]
/api/v2/inventories/{id}/access_list/:
  parameters: [{$ref: '#/components/parameters/id'}]
  get:
    operationId: inventories_access_list_list
    description: List who has access to an inventory, and through which role.
    parameters: [{$ref: '#/components/parameters/page'}, {$ref: '#/components/parameters/page_size'}]
/api/v2/inventories/{id}/object_roles/:
  parameters: [{$ref: '#/components/parameters/id'}]
  get:
    operationId: inventories_object_roles_list
    description: List the roles that can be granted on an inventory.
    parameters: [{$ref: '#/components/parameters/page'}, {$ref: '#/components/parameters/page_size'}]
/api/v2/projects/{id}/access_list/:
  parameters: [{$ref: '#/components/parameters/id'}]
  get:
    operationId: projects_access_list_list
    description: List who has access to a project, and through which role.
    parameters: [{$ref: '#/components/parameters/page'}, {$ref: '#/components/parameters/page_size'}]
/api/v2/projects/{id}/object_roles/:
  parameters: [{$ref: '#/components/parameters/id'}]
  get:
    operationId: projects_object_roles_list
    description: List the roles that can be granted on a project.
    parameters: [{$ref: '#/components/parameters/page'}, {$ref: '#/components/parameters/page_size'}]
/api/v2/credentials/{id}/access_list/:
  parameters: [{$ref: '#/components/parameters/id'}]
  get:
    operationId: credentials_access_list_list
    description: List who can use or edit a credential, and through which role.
    parameters: [{$ref: '#/components/parameters/page'}, {$ref: '#/components/parameters/page_size'}]
/api/v2/credentials/{id}/object_roles/:
  parameters: [{$ref: '#/components/parameters/id'}]
  get:
    operationId: credentials_object_roles_list
    description: List the roles that can be granted on a credential.
    parameters: [{$ref: '#/components/parameters/page'}, {$ref: '#/components/parameters/page_size'}]
/api/v2/organizations/{id}/access_list/:
  parameters: [{$ref: '#/components/parameters/id'}]
  get:
    operationId: organizations_access_list_list
    description: List who has access to an organization, and through which role.
    parameters: [{$ref: '#/components/parameters/page'}, {$ref: '#/components/parameters/page_size'}]
/api/v2/teams/{id}/access_list/:
  parameters: [{$ref: '#/components/parameters/id'}]
  get:
    operationId: teams_access_list_list
    description: List who belongs to or manages a team, and through which role.
    parameters: [{$ref: '#/components/parameters/page'}, {$ref: '#/components/parameters/page_size'}]
