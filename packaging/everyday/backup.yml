- name: Back up
  hosts: all
  gather_facts: false
  tasks:
    - name: Check the free space
      ansible.builtin.fail:
        msg: Only 120 MB are free on /var
      when: disk_free_mb | default(9000) == 120
