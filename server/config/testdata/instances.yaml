# The keys that came after format-1.yaml. Files like this exist on users' disks: add to it, never alter it.
base_url: https://aap.example.com
instance_name: production
production: true
proxy: http://proxy.example.com:3128
notifications: false
mask_names: ["customer_*"]
show_names: [demo_password]
instances:
  staging:
    url: https://awx.example.com
    allow_write_operations: true
    confirm: destructive
  Plant-2:
    url: https://plant.example.com/awx/
    production: true
    ca_file: certs/plant.pem
    ignore-certificate-errors: true
    proxy: socks5://jump.example.com:1080
