# Inventories, their hosts and groups, and the sources that fill them.
/api/v2/inventories/:
  get:
    operationId: inventories_list
    description: List Ansible inventories, with their host counts.
    parameters: [{$ref: '#/components/parameters/page'}, {$ref: '#/components/parameters/page_size'}, {$ref: '#/components/parameters/order_by'},
      {$ref: '#/components/parameters/search'}, {$ref: '#/components/parameters/name__icontains'}, {$ref: '#/components/parameters/organization'}]
  post:
    operationId: inventories_create
    description: Create an inventory.
    requestBody: {required: true, content: {application/json: {schema: {allOf: [{$ref: '#/components/schemas/Inventory'}, {required: [name, organization]}]}}}}
/api/v2/inventories/{id}/:
  parameters: [{$ref: '#/components/parameters/id'}]
  get: {operationId: inventories_retrieve, description: 'Get one inventory, with its variables and counts.'}
  patch:
    operationId: inventories_partial_update
    description: Edit an inventory; fields left out stay as they are.
    requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/Inventory'}}}}
  delete: {operationId: inventories_destroy, description: Delete an inventory with all its hosts and groups.}
/api/v2/inventories/{id}/hosts/:
  parameters: [{$ref: '#/components/parameters/id'}]
  get:
    operationId: inventories_hosts_list
    description: List the hosts in an inventory.
    parameters: [{$ref: '#/components/parameters/page'}, {$ref: '#/components/parameters/page_size'}, {$ref: '#/components/parameters/order_by'},
      {$ref: '#/components/parameters/search'}, {$ref: '#/components/parameters/name__icontains'}, {$ref: '#/components/parameters/enabled'}]
  post:
    operationId: inventories_hosts_create
    description: Create a host in this inventory; disassociating one here deletes it.
    requestBody: {required: true, content: {application/json: {schema: {allOf: [{$ref: '#/components/schemas/Host'}, {required: [name]}]}}}}
/api/v2/inventories/{id}/groups/:
  parameters: [{$ref: '#/components/parameters/id'}]
  get:
    operationId: inventories_groups_list
    description: List the groups in an inventory.
    parameters: [{$ref: '#/components/parameters/page'}, {$ref: '#/components/parameters/page_size'}, {$ref: '#/components/parameters/order_by'},
      {$ref: '#/components/parameters/search'}]
/api/v2/inventories/{id}/variable_data/:
  parameters: [{$ref: '#/components/parameters/id'}]
  get: {operationId: inventories_variable_data_retrieve, description: Read an inventory's variables.}
/api/v2/inventories/{id}/inventory_sources/:
  parameters: [{$ref: '#/components/parameters/id'}]
  get:
    operationId: inventories_inventory_sources_list
    description: List the sources that fill an inventory.
    parameters: [{$ref: '#/components/parameters/page'}, {$ref: '#/components/parameters/page_size'}, {$ref: '#/components/parameters/order_by'}]
/api/v2/inventories/{id}/job_templates/:
  parameters: [{$ref: '#/components/parameters/id'}]
  get:
    operationId: inventories_job_templates_list
    description: List the job templates that use an inventory.
    parameters: [{$ref: '#/components/parameters/page'}, {$ref: '#/components/parameters/page_size'}, {$ref: '#/components/parameters/order_by'}]
/api/v2/inventories/{id}/activity_stream/:
  parameters: [{$ref: '#/components/parameters/id'}]
  get:
    operationId: inventories_activity_stream_list
    description: List who changed an inventory, and how.
    parameters: [{$ref: '#/components/parameters/page'}, {$ref: '#/components/parameters/page_size'}, {$ref: '#/components/parameters/order_by'},
      {$ref: '#/components/parameters/operation'}, {$ref: '#/components/parameters/timestamp__gte'}]
/api/v2/hosts/:
  get:
    operationId: hosts_list
    description: List or find hosts (servers, machines) across Ansible (AAP, AWX) inventories.
    parameters: [{$ref: '#/components/parameters/page'}, {$ref: '#/components/parameters/page_size'}, {$ref: '#/components/parameters/order_by'},
      {$ref: '#/components/parameters/search'}, {$ref: '#/components/parameters/name__icontains'}, {$ref: '#/components/parameters/inventory'},
      {$ref: '#/components/parameters/enabled'}, {name: last_job_host_summary__failed, in: query, description: True for hosts whose last job failed., schema: {type: boolean}}]
  post:
    operationId: hosts_create
    description: Add a host to an inventory.
    requestBody: {required: true, content: {application/json: {schema: {allOf: [{$ref: '#/components/schemas/Host'}, {properties: {inventory: {type: integer}}, required: [name, inventory]}]}}}}
/api/v2/hosts/{id}/:
  parameters: [{$ref: '#/components/parameters/id'}]
  get: {operationId: hosts_retrieve, description: 'Get one host, with its variables and last job.'}
  patch:
    operationId: hosts_partial_update
    description: Edit, rename, enable or disable a host; fields left out stay as they are.
    requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/Host'}}}}
  delete: {operationId: hosts_destroy, description: Delete a host from its inventory.}
/api/v2/hosts/{id}/variable_data/:
  parameters: [{$ref: '#/components/parameters/id'}]
  get: {operationId: hosts_variable_data_retrieve, description: Read a host's own variables.}
/api/v2/hosts/{id}/ansible_facts/:
  parameters: [{$ref: '#/components/parameters/id'}]
  get: {operationId: hosts_ansible_facts_retrieve, description: 'Read a host''s cached facts, such as operating system, memory and addresses.'}
/api/v2/hosts/{id}/all_groups/:
  parameters: [{$ref: '#/components/parameters/id'}]
  get:
    operationId: hosts_all_groups_list
    description: List the groups that a host is in, directly or through another group.
    parameters: [{$ref: '#/components/parameters/page'}, {$ref: '#/components/parameters/page_size'}]
/api/v2/hosts/{id}/groups/:
  parameters: [{$ref: '#/components/parameters/id'}]
  get:
    operationId: hosts_groups_list
    description: List the groups that hold a host directly.
    parameters: [{$ref: '#/components/parameters/page'}, {$ref: '#/components/parameters/page_size'}]
  post:
    operationId: hosts_groups_create
    description: Put this host into a group, or take it out.
    requestBody: {$ref: '#/components/requestBodies/Link'}
/api/v2/hosts/{id}/job_host_summaries/:
  parameters: [{$ref: '#/components/parameters/id'}]
  get:
    operationId: hosts_job_host_summaries_list
    description: List the jobs that ran on a host, newest first, with how it fared in each.
    parameters: [{$ref: '#/components/parameters/page'}, {$ref: '#/components/parameters/page_size'}, {$ref: '#/components/parameters/order_by'},
      {$ref: '#/components/parameters/failed'}]
/api/v2/hosts/{id}/activity_stream/:
  parameters: [{$ref: '#/components/parameters/id'}]
  get:
    operationId: hosts_activity_stream_list
    description: List who changed a host, and how.
    parameters: [{$ref: '#/components/parameters/page'}, {$ref: '#/components/parameters/page_size'}, {$ref: '#/components/parameters/order_by'},
      {$ref: '#/components/parameters/operation'}, {$ref: '#/components/parameters/timestamp__gte'}]
/api/v2/bulk/host_create/:
  post:
    operationId: bulk_host_create_create
    description: Add many hosts to an inventory at once, by default 100 at most.
    requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/BulkHostCreate'}}}}
/api/v2/bulk/host_delete/:
  post:
    operationId: bulk_host_delete_create
    description: Delete many hosts at once, by id.
    requestBody: {required: true, content: {application/json: {schema: {type: object, required: [hosts], properties: {hosts: {type: array, items: {type: integer}}}}}}}
/api/v2/groups/:
  get:
    operationId: groups_list
    description: List host groups across inventories.
    parameters: [{$ref: '#/components/parameters/page'}, {$ref: '#/components/parameters/page_size'}, {$ref: '#/components/parameters/order_by'},
      {$ref: '#/components/parameters/search'}, {$ref: '#/components/parameters/name__icontains'}, {$ref: '#/components/parameters/inventory'}]
  post:
    operationId: groups_create
    description: Create a host group in an inventory.
    requestBody: {required: true, content: {application/json: {schema: {allOf: [{$ref: '#/components/schemas/Group'}, {properties: {inventory: {type: integer}}, required: [name, inventory]}]}}}}
/api/v2/groups/{id}/:
  parameters: [{$ref: '#/components/parameters/id'}]
  get: {operationId: groups_retrieve, description: 'Get one host group, with its variables.'}
  patch:
    operationId: groups_partial_update
    description: Edit a host group; fields left out stay as they are.
    requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/Group'}}}}
  delete: {operationId: groups_destroy, description: 'Delete a host group, with the hosts and child groups that are in no other.'}
/api/v2/groups/{id}/hosts/:
  parameters: [{$ref: '#/components/parameters/id'}]
  get:
    operationId: groups_hosts_list
    description: List the hosts directly in a group.
    parameters: [{$ref: '#/components/parameters/page'}, {$ref: '#/components/parameters/page_size'}, {$ref: '#/components/parameters/order_by'},
      {$ref: '#/components/parameters/search'}]
  post:
    operationId: groups_hosts_create
    description: Add an existing host to this group, or remove it from the group.
    requestBody: {$ref: '#/components/requestBodies/Link'}
/api/v2/groups/{id}/all_hosts/:
  parameters: [{$ref: '#/components/parameters/id'}]
  get:
    operationId: groups_all_hosts_list
    description: List the hosts in a group and in all its child groups.
    parameters: [{$ref: '#/components/parameters/page'}, {$ref: '#/components/parameters/page_size'}, {$ref: '#/components/parameters/order_by'},
      {$ref: '#/components/parameters/search'}]
/api/v2/groups/{id}/children/:
  parameters: [{$ref: '#/components/parameters/id'}]
  get:
    operationId: groups_children_list
    description: List a group's child groups.
    parameters: [{$ref: '#/components/parameters/page'}, {$ref: '#/components/parameters/page_size'}]
  post:
    operationId: groups_children_create
    description: Nest an existing group in this one, or take it out.
    requestBody: {$ref: '#/components/requestBodies/Link'}
/api/v2/groups/{id}/variable_data/:
  parameters: [{$ref: '#/components/parameters/id'}]
  get: {operationId: groups_variable_data_retrieve, description: Read a host group's variables.}
/api/v2/groups/{id}/activity_stream/:
  parameters: [{$ref: '#/components/parameters/id'}]
  get:
    operationId: groups_activity_stream_list
    description: List who changed a host group, and how.
    parameters: [{$ref: '#/components/parameters/page'}, {$ref: '#/components/parameters/page_size'}, {$ref: '#/components/parameters/order_by'},
      {$ref: '#/components/parameters/operation'}, {$ref: '#/components/parameters/timestamp__gte'}]
/api/v2/inventory_sources/:
  get:
    operationId: inventory_sources_list
    description: List dynamic inventory sources, with the status of their last sync.
    parameters: [{$ref: '#/components/parameters/page'}, {$ref: '#/components/parameters/page_size'}, {$ref: '#/components/parameters/order_by'},
      {$ref: '#/components/parameters/search'}, {$ref: '#/components/parameters/inventory'}, {$ref: '#/components/parameters/status'}]
  post:
    operationId: inventory_sources_create
    description: Create a source that fills an inventory from a cloud or a project's file.
    requestBody: {required: true, content: {application/json: {schema: {allOf: [{$ref: '#/components/schemas/InventorySource'}, {properties: {inventory: {type: integer}}, required: [name, inventory, source]}]}}}}
/api/v2/inventory_sources/{id}/:
  parameters: [{$ref: '#/components/parameters/id'}]
  get: {operationId: inventory_sources_retrieve, description: Get one inventory source's settings and last sync.}
  patch:
    operationId: inventory_sources_partial_update
    description: Edit an inventory source; fields left out stay as they are.
    requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/InventorySource'}}}}
  delete: {operationId: inventory_sources_destroy, description: Delete an inventory source.}
/api/v2/inventory_sources/{id}/update/:
  parameters: [{$ref: '#/components/parameters/id'}]
  post: {operationId: inventory_sources_update_create, description: 'Sync an inventory source now, to refresh its hosts.'}
/api/v2/inventory_sources/{id}/inventory_updates/:
  parameters: [{$ref: '#/components/parameters/id'}]
  get:
    operationId: inventory_sources_inventory_updates_list
    description: List an inventory source's history of syncs, newest first.
    parameters: [{$ref: '#/components/parameters/page'}, {$ref: '#/components/parameters/page_size'}, {$ref: '#/components/parameters/order_by'},
      {$ref: '#/components/parameters/status'}]
/api/v2/inventory_updates/:
  get:
    operationId: inventory_updates_list
    description: List inventory syncs across sources, newest first.
    parameters: [{$ref: '#/components/parameters/page'}, {$ref: '#/components/parameters/page_size'}, {$ref: '#/components/parameters/order_by'},
      {$ref: '#/components/parameters/search'}, {$ref: '#/components/parameters/status'}, {name: inventory_source, in: query, schema: {type: integer}}]
/api/v2/inventory_updates/{id}/:
  parameters: [{$ref: '#/components/parameters/id'}]
  get: {operationId: inventory_updates_retrieve, description: Get one inventory sync's status.}
/api/v2/inventory_updates/{id}/stdout/:
  parameters: [{$ref: '#/components/parameters/id'}]
  get:
    operationId: inventory_updates_stdout_retrieve
    description: Read an inventory sync's output log.
    parameters: [{$ref: '#/components/parameters/format'}, {$ref: '#/components/parameters/start_line'}, {$ref: '#/components/parameters/end_line'}]
/api/v2/inventory_updates/{id}/cancel/:
  parameters: [{$ref: '#/components/parameters/id'}]
  post: {operationId: inventory_updates_cancel_create, description: Cancel an inventory sync that is pending or running.}
