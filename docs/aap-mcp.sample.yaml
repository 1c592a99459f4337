# Settings for aap-mcp. Every key is optional; settings.md is the reference.
# `aap-mcp serve` reads ./aap-mcp.yaml. The tray app reads the one in your config folder.
# No token belongs in this file.

base_url: https://aap.example.com
port: 3000

# Off: no tool that changes anything is offered.
allow_write_operations: false

# What waits for a person: every write ("writes"), or only "destructive" ones.
confirm: writes

# A name for this instance, and a mark that makes every write to it wait for a person.
# instance_name: production
# production: true

# Further instances, for the tray app. They inherit none of the switches here.
# instances:
#   staging:
#     url: https://awx.example.com
#     allow_write_operations: true
#     confirm: destructive

# A private certificate authority, as PEM. Prefer it to ignoring certificate errors.
# ca_file: company-ca.pem
ignore-certificate-errors: false

# A proxy for every request. Without it, HTTPS_PROXY applies.
# proxy: http://proxy.example.com:3128

request_timeout: 30s
default-page-size: 10
enable_metrics: false

# Variables to mask, or to show, whatever the built-in rules say; see masks.md.
# mask_names: [door_code, "*_seed"]
# show_names: [public_token_url]

# Browser origins that may call, beside localhost and base_url.
# allowed_origins:
#   - https://chat.example.com

# With a list, only the services that it names are on. With none, all five are.
services:
  - name: controller
    # local_path: specs/controller.json
    # url: https://aap.example.com/api/controller/v2/schema/
  - name: gateway
  - name: eda
  - name: galaxy
  - name: lightspeed
    enabled: false

# How each toolset is offered: listed, on_demand or off.
toolset_modes:
  essentials: listed
  user_management: on_demand

# Toolsets of your own are listed in place of the built-in ones.
# toolsets:
#   deploys:
#     - controller.job_templates_list
#     - controller.job_templates_launch_create
#     - controller.diagnose_job

# skills_path: skills
skills_uri_prefix: aap
skills_instructions: "on"

# Two further services of the tray app.
woodpecker:
  enabled: false
  url: https://ci.example.com
  allow_write_operations: false

shell:
  enabled: false
  # Read shell.md before you let any command run unasked.
  # unasked_commands: [git status]
  # unasked_folders: [~/src/playbooks]
  banned_commands:
    - 'git\s+push\s.*--force'
