# What the everyday questions need. It is read after world.yaml, and adds to its maps.

playbooks:
  backup.yml:
    play: Back up
    tasks:
      - {name: Check the free space, action: assert, when: {disk_free_mb: 120}, result: {msg: Only 120 MB are free on /var}}
      - {name: Dump the databases, action: command, changes: true}
  migrate.yml:
    play: Migrate the database
    tasks:
      - {name: Change the tables, action: command, changes: true}
      - {name: Rebuild the indexes, action: command, changes: true}

# How long a task takes, if not its even share of a few seconds.
slow_tasks: {Change the tables: 20s, Rebuild the indexes: 90s}

facts:
  ansible_distribution: RedHat
  ansible_distribution_version: "9.4"
  ansible_distribution_major_version: "9"
  ansible_os_family: RedHat
  ansible_kernel: 5.14.0-427.el9.x86_64
  ansible_architecture: x86_64
  ansible_processor_vcpus: 4
  ansible_memtotal_mb: 7820
  ansible_env: {HOME: /home/deploy, API_TOKEN: demo-secret-environment}

# The facts that differ, for the hosts whose names have this in them.
odd_facts:
  db02: {ansible_distribution: CentOS, ansible_distribution_version: "7.9", ansible_distribution_major_version: "7",
    ansible_kernel: 3.10.0-1160.el7.x86_64, ansible_memtotal_mb: 31820}
