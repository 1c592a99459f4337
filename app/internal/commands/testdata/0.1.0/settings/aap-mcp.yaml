base_url: http://aap.invalid
woodpecker:
  url: http://ci.invalid
  enabled: true
  allow_write_operations: true
allow_write_operations: true
confirm: destructive
shell:
  enabled: true
services:
  - name: controller
  - name: gateway
  - name: eda
  - name: galaxy
  - name: lightspeed
    enabled: false
