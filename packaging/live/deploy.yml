# Changes nothing. A host with http_port 80 fails, so that failure paths run too.
- name: Reach each host
  hosts: all
  connection: local
  gather_facts: false
  tasks:
    - name: Fail on port 80
      ansible.builtin.assert:
        that: http_port | default(0) | int != 80
      tags: always
