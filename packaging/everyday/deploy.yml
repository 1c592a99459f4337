- name: Deploy the web shop
  hosts: all
  gather_facts: false
  tasks:
    - name: Write the configuration
      ansible.builtin.copy:
        dest: "{{ playbook_dir }}/{{ inventory_hostname }}.conf" # in the job's own copy of the project
        content: "port = {{ http_port }}\n"
        mode: "0644"
    - name: Start the shop
      ansible.builtin.fail:
        msg: "cannot listen on port 80: address already in use by nginx"
      when: http_port == 80
