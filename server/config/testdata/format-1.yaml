# Every key of the settings format. Files like this exist on users' disks: add to it, never alter it.
base_url: "https://aap.example.com/tower/"
port: 3100
allow_write_operations: true
confirm: destructive
elicitation: false
ignore-certificate-errors: true
ca_file: certs/ca.pem
request_timeout: 45s
enable_metrics: true
default-page-size: 25
allowed_origins:
  - https://chat.example.com
audit_log: logs/audit.jsonl
analytics_key: unused
session_timeout: 600
record_api_queries: true
services:
  - name: controller
    url: https://specs.example.com/schema/?format=json
    local_path: specs/controller.json
    enabled: true
  - name: eda
    enabled: false
  - name: gateway
toolsets:
  jobs:
    - controller.jobs_list
    - controller.diagnose_job
  empty:
toolset_modes:
  jobs: on_demand
  everything: off
  essentials: listed
skills_path: skills
skills_uri_prefix: acme
skills_instructions: "off"
skills_disabled: [launch-safely]
woodpecker:
  enabled: true
  url: https://ci.example.com
  allow_write_operations: true
shell:
  enabled: true
  unasked_commands: [git status]
  unasked_folders: [~/src]
  banned_commands: ['git\s+push', 'a{1,2}b']
