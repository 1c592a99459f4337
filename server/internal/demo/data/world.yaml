# A made-up shop. Addresses are from the ranges reserved for examples, and no secret is real.

# What exists at the start. Ids count from 1 in each list, unless one is given.
objects:
  organizations:
    - {name: Example Shop, description: The demo's made-up company}
  users:
    - {username: demo-admin, email: admin@shop.example, is_superuser: true}
    - {username: demo-operator, email: operator@shop.example}
    - {username: demo-developer, email: developer@shop.example}
    - {username: demo-auditor, email: auditor@shop.example, is_system_auditor: true}
    - {username: demo-contractor, email: contractor@agency.example}
  teams:
    - {name: Operations, description: Runs production, organization: 1}
    - {name: Developers, description: Builds the shop, organization: 1}
  instances:
    - {hostname: control-1, node_type: hybrid, node_state: ready, version: 24.6.1-demo, capacity: 61, cpu: "4.0", memory: 8589934592}
    - {hostname: worker-1, node_state: ready, version: ansible-runner-2.4.0, capacity: 137, cpu: "8.0", memory: 17179869184}
    - {hostname: worker-2, node_state: unavailable, version: ansible-runner-2.4.0, cpu: "8.0", memory: 17179869184, errors: The node did not answer its health check.}
  instance_groups:
    - {name: controlplane, instances: [1]}
    - {name: default, instances: [2, 3]}
  execution_environments:
    - {name: Shop runtime, image: "registry.example/shop/runtime:3", pull: missing}
  credential_types:
    - {name: Machine, kind: ssh, namespace: ssh, managed: true, inputs: {fields: [{id: username, type: string}, {id: password, type: string, secret: true},
        {id: ssh_key_data, type: string, secret: true, multiline: true}, {id: become_method, type: string}, {id: become_password, type: string, secret: true},
        {id: become_username, type: string}, {id: ssh_key_unlock, type: string, secret: true}]}}
    - {name: Source Control, kind: scm, namespace: scm, managed: true, inputs: {fields: [{id: username, type: string}, {id: password, type: string, secret: true},
        {id: ssh_key_data, type: string, secret: true, multiline: true}, {id: ssh_key_unlock, type: string, secret: true}]}}
    - {name: Vault, kind: vault, namespace: vault, managed: true, inputs: {fields: [{id: vault_password, type: string, secret: true}, {id: vault_id, type: string}]}}
  credentials:
    - {name: Production SSH, organization: 1, credential_type: 1, kind: ssh, inputs: {username: deploy, ssh_key_data: $encrypted$}}
    - {name: Staging SSH, organization: 1, credential_type: 1, kind: ssh, inputs: {username: deploy, password: $encrypted$}}
    - {name: Git reader, organization: 1, credential_type: 2, kind: scm, inputs: {username: automation, password: $encrypted$}}
  inventories:
    - {name: Production, description: Serves customers, organization: 1, variables: "env: production\nhttp_port: 8080\n"}
    - {name: Staging, description: For trying releases, organization: 1, variables: "env: staging\nhttp_port: 8080\n"}
  hosts:
    - {name: web01, inventory: 1, variables: "ansible_host: 192.0.2.11\n"}
    - {name: web02, inventory: 1, variables: "ansible_host: 192.0.2.12\n"}
    - {name: web03, inventory: 1, variables: "ansible_host: 192.0.2.13\n"}
    - {name: web04, inventory: 1, variables: "ansible_host: 192.0.2.14\n"}
    - {name: db01, description: Primary database, inventory: 1, variables: "ansible_host: 192.0.2.21\nansible_become_password: demo-secret-become\n"}
    - {name: db02, description: Replica, inventory: 1, variables: "ansible_host: 192.0.2.22\nansible_port: 2222\n"}
    - {name: stage-web01, inventory: 2, variables: "ansible_host: 198.51.100.11\n"}
    - {name: stage-db01, inventory: 2, variables: "ansible_host: 198.51.100.21\n"}
    - {name: old-web00, description: Retired and safe to delete, inventory: 1, enabled: false}
  groups:
    - {name: web, inventory: 1, hosts: [2, 3, 4], children: [2]}
    - {name: canary, description: Gets a release first, inventory: 1, hosts: [1]}
    - {name: db, inventory: 1, hosts: [5, 6], variables: "db_name: shop\ndb_password: demo-secret-database\n"}
    - {name: web, inventory: 2, hosts: [7]}
    - {name: db, inventory: 2, hosts: [8]}
  labels:
    - {name: production, organization: 1}
  notification_templates:
    - {name: On-call chat, organization: 1, notification_type: webhook, notification_configuration: {url: "https://chat.example/hooks/demo-secret-hook", http_method: POST, headers: {}}}
  projects:
    - {id: 1, name: Shop playbooks, organization: 1, scm_type: git, scm_url: "https://git.example/shop/playbooks.git", scm_branch: main, credential: 3}
  inventory_sources:
    - {id: 2, name: Staging from Git, inventory: 2, source: scm, source_project: 1, source_path: inventory/staging.yml}
  job_templates:
    - {id: 3, name: Deploy web shop, description: Installs a release on the production web servers, project: 1, playbook: deploy.yml, inventory: 1, limit: web,
       extra_vars: "release: 2.4.0\napi_token: demo-secret-api\n", execution_environment: 1, credentials: [1], labels: [1], notification_templates_error: [1],
       ask_limit_on_launch: true, ask_job_type_on_launch: true, ask_diff_mode_on_launch: true, ask_variables_on_launch: true}
    - {id: 4, name: Deploy to staging, project: 1, playbook: deploy.yml, inventory: 2, limit: web, extra_vars: "release: 2.4.1\n", credentials: [2], ask_variables_on_launch: true}
    - {id: 5, name: Patch servers, description: Applies security updates, project: 1, playbook: patch.yml, inventory: 1, become_enabled: true, credentials: [1],
       ask_limit_on_launch: true, ask_job_type_on_launch: true}
    - {id: 6, name: Restart a service, project: 1, playbook: restart.yml, inventory: 1, limit: web, credentials: [1], survey_enabled: true, ask_limit_on_launch: true}
    - {id: 7, name: Check the site, description: Changes nothing and takes no options, project: 1, playbook: check.yml, inventory: 1, limit: web, credentials: [1]}
    - {id: 10, name: Upgrade web servers, description: "The canary first, then two at a time", project: 1, playbook: upgrade.yml, inventory: 1, limit: web,
       credentials: [1], ask_limit_on_launch: true, ask_job_type_on_launch: true}
  workflow_job_templates:
    - {id: 8, name: Release, description: "Staging, an approval, then the canary", organization: 1}
  workflow_approval_templates:
    - {id: 9, name: Release to production, description: "Staging passed. Go on to the canary?"}
  workflow_job_template_nodes:
    - {workflow_job_template: 8, unified_job_template: 4, identifier: staging, success_nodes: [2]}
    - {workflow_job_template: 8, unified_job_template: 9, identifier: approval, success_nodes: [3]}
    - {workflow_job_template: 8, unified_job_template: 3, identifier: canary, limit: canary, extra_data: {release: 2.4.1}}
  schedules:
    - {name: Weekly patching, unified_job_template: 5, rrule: "DTSTART:20250105T030000Z RRULE:FREQ=WEEKLY;INTERVAL=1"}
    - {name: Nightly sync, unified_job_template: 2, rrule: "DTSTART;TZID=Europe/Berlin:20250101T013000 RRULE:FREQ=DAILY;INTERVAL=1"}

# Requests that are played at start-up, so that jobs, output and the activity stream agree.
history:
  - {ago: 700h, user: 1, post: teams/1/users/, body: {id: 2}}
  - {ago: 700h, user: 1, post: teams/2/users/, body: {id: 3}}
  - {ago: 700h, user: 1, post: organizations/1/users/, body: {id: 2}}
  - {ago: 700h, user: 1, post: organizations/1/users/, body: {id: 3}}
  - {ago: 699h, user: 1, post: role_team_assignments/, body: {team: 1, role_definition: JobTemplate Execute, object_id: 3}}
  - {ago: 699h, user: 1, post: role_team_assignments/, body: {team: 1, role_definition: JobTemplate Execute, object_id: 5}}
  - {ago: 699h, user: 1, post: role_team_assignments/, body: {team: 1, role_definition: Inventory Admin, object_id: 1}}
  - {ago: 699h, user: 1, post: role_team_assignments/, body: {team: 1, role_definition: WorkflowJobTemplate Approve, object_id: 8}}
  - {ago: 699h, user: 1, post: role_team_assignments/, body: {team: 2, role_definition: WorkflowJobTemplate Execute, object_id: 8}}
  - {ago: 699h, user: 1, post: role_team_assignments/, body: {team: 2, role_definition: JobTemplate Read Compat, object_id: 3}}
  - {ago: 650h, user: 1, post: role_user_assignments/, body: {user: 5, role_definition: Credential Admin, object_id: 1}}
  - {ago: 650h, user: 1, post: role_user_assignments/, body: {user: 5, role_definition: JobTemplate Admin, object_id: 3}}
  - ago: 600h
    user: 1
    post: job_templates/6/survey_spec/
    body:
      name: ""
      description: ""
      spec:
        - {question_name: Service, variable: service, type: multiplechoice, choices: [shop, nginx], required: true, default: ""}
        - {question_name: Hosts at a time, variable: batch, type: integer, min: 1, max: 4, required: false, default: 1}
        - {question_name: Status page password, variable: status_password, type: password, min: 0, max: 64, required: false, default: ""}
  - {ago: 96h, user: 1, post: projects/1/update/}
  - {ago: 95h, user: 1, post: inventory_sources/2/update/}
  - {ago: 72h, user: 2, post: job_templates/3/launch/}
  - {ago: 50h, user: 2, post: job_templates/5/launch/}
  - {ago: 49h, user: 2, post: ad_hoc_commands/, body: {inventory: 1, credential: 1, module_name: ping, limit: db}}
  - {ago: 26h, user: 2, patch: hosts/3/, body: {variables: "ansible_host: 192.0.2.13\nhttp_port: 80\n"}}
  - {ago: 5h, user: 1, patch: job_templates/3/, body: {extra_vars: "release: 2.4.1\napi_token: demo-secret-api\n"}}
  - {ago: 4h, user: 1, post: job_templates/7/launch/}
  - {ago: 2h, user: 2, post: job_templates/3/launch/}
  - {ago: 20m, user: 3, post: workflow_job_templates/8/launch/}
  - {ago: 15m, user: 2, post: job_templates/3/launch/, body: {job_type: check, diff_mode: true, extra_vars: {release: 2.5.0}}}
  - {ago: 10m, user: 2, post: job_templates/10/launch/}

# A host fails a task while its variables match "when", so that mending them mends the job.
unreachable:
  when: {ansible_port: 2222}
  result: {unreachable: true, msg: "Failed to connect to the host via ssh: ssh: connect to host port 2222: Connection refused"}
playbooks:
  deploy.yml:
    play: Deploy the web shop
    tasks:
      - {name: Fetch the release, action: get_url, changes: true}
      - {name: Warm the image cache, action: command, ignored: true, when: {ansible_host: 192.0.2.12},
         result: {msg: non-zero return code, rc: 1, stderr: the cache is already being warmed}}
      - name: Write the configuration
        action: template
        changes: true
        notify: Reload nginx
        file:
          path: /etc/shop/shop.conf
          before: "name = $host\nrelease = 2.3.9\nport = 8080\napi_token = demo-secret-old\n"
          after: "name = $host\nrelease = $release\nport = $http_port\napi_token = demo-secret-api\n"
      - {name: Start the shop, action: command, changes: true, when: {http_port: 80},
         result: {msg: non-zero return code, rc: 1, cmd: [/opt/shop/bin/start], stderr: "cannot listen on port 80: address already in use by nginx"}}
      - {name: Wait for the health page, action: uri}
      - {name: Reload nginx, action: service, changes: true, handler: true}
  upgrade.yml:
    play: Upgrade the web servers
    serial: [1, 2]
    tasks:
      - {name: Stop the shop, action: service, changes: true}
      - {name: Upgrade the runtime, action: command, changes: true, when: {http_port: 80},
         result: {msg: non-zero return code, rc: 1, cmd: [/opt/shop/bin/upgrade], stderr: "the new runtime cannot use port 80"}}
      - {name: Start the shop, action: service, changes: true}
  patch.yml:
    play: Patch servers
    tasks:
      - {name: Refresh the package lists, action: dnf}
      - {name: Apply security updates, action: dnf, changes: true}
  restart.yml:
    play: Restart a service
    tasks: [{name: Restart the service, action: service, changes: true}]
  check.yml:
    play: Check the site
    tasks: [{name: Load the front page, action: uri}]
  project_update.yml:
    play: Update the source tree
    tasks: [{name: Fetch from Git, action: git, changes: true}]

notifiers:
  webhook: {url: null, headers: null, http_method: POST, disable_ssl_verification: false, username: "", password: ""}
  slack: {token: null, channels: null}
  mattermost: {mattermost_url: null, mattermost_no_verify_ssl: null}
  email: {host: null, port: null, username: null, password: null, use_tls: null, use_ssl: null, sender: null, recipients: null, timeout: 30}

settings:
  jobs: {AD_HOC_COMMANDS: [command, shell, ping, service, setup, yum, apt, user, group, mount], DEFAULT_JOB_TIMEOUT: 0, MAX_FORKS: 200, SCHEDULE_MAX_JOBS: 10, AWX_TASK_ENV: {}}
  system: {ACTIVITY_STREAM_ENABLED: true, ACTIVITY_STREAM_ENABLED_FOR_INVENTORY_SYNC: false, TOWER_URL_BASE: "https://aap.example"}
  logging: {LOG_AGGREGATOR_ENABLED: false, LOG_AGGREGATOR_HOST: null, LOG_AGGREGATOR_LEVEL: INFO}
