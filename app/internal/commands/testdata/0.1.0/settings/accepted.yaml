base_url: http://aap.invalid
woodpecker:
  enabled: true
  url: http://ci.invalid
  allow_write_operations: true
allow_write_operations: true
confirm: destructive
shell:
  enabled: true
