- name: Migrate the database
  hosts: all
  gather_facts: false
  tasks:
    - name: Change the tables
      ansible.builtin.command: sleep 20
    - name: Rebuild the indexes
      ansible.builtin.command: sleep 90
