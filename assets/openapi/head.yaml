# The parts that operations share. assets.Controller adds schemas.yaml and paths/.
openapi: 3.1.0
info: {title: Automation controller, version: '2'}
components:
  parameters:
    id: {name: id, in: path, required: true, schema: {type: integer}}
    page: {name: page, in: query, schema: {type: integer}}
    page_size: {name: page_size, in: query, schema: {type: integer}}
    order_by: {name: order_by, in: query, description: A field; a leading - reverses., schema: {type: string}}
    search: {name: search, in: query, description: Words in the name or description., schema: {type: string}}
    status: {name: status, in: query, description: 'Such as failed, error, successful, running or pending.', schema: {type: string}}
    name__icontains: {name: name__icontains, in: query, schema: {type: string}}
    created__gte: {name: created__gte, in: query, description: An ISO date or time., schema: {type: string}}
    format: {name: format, in: query, schema: {type: string, enum: [txt, json]}}
    start_line: {name: start_line, in: query, description: From 0; negative counts from the end., schema: {type: integer}}
    end_line: {name: end_line, in: query, schema: {type: integer}}
    event: {name: event, in: query, description: Such as runner_on_failed or runner_on_unreachable., schema: {type: string}}
    failed: {name: failed, in: query, schema: {type: boolean}}
    host_name: {name: host_name, in: query, schema: {type: string}}
    operation: {name: operation, in: query, schema: {type: string, enum: [create, update, delete, associate, disassociate]}}
    timestamp__gte: {name: timestamp__gte, in: query, description: An ISO date or time., schema: {type: string}}
    type: {name: type, in: query, description: 'Such as job, workflow_job or job_template.', schema: {type: string}}
    inventory: {name: inventory, in: query, schema: {type: integer}}
    project: {name: project, in: query, schema: {type: integer}}
    enabled: {name: enabled, in: query, schema: {type: boolean}}
    organization: {name: organization, in: query, schema: {type: integer}}
    object_id: {name: object_id, in: query, schema: {type: string}}
    role_definition: {name: role_definition, in: query, schema: {type: integer}}
  requestBodies:
    Link: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/Link'}}}}
