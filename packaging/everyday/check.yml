- name: Check the site
  hosts: all
  gather_facts: false
  tasks:
    - name: Store the facts of a made-up machine
      ansible.builtin.set_fact:
        ansible_distribution: "{{ 'CentOS' if 'db02' in inventory_hostname else 'RedHat' }}"
        ansible_distribution_major_version: "{{ '7' if 'db02' in inventory_hostname else '9' }}"
        cacheable: true
