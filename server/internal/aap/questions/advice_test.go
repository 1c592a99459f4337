package questions_test

import (
	"strings"
	"testing"
)

// Each refusal is followed by the call that it advises.
func TestAdviceWorks(t *testing.T) {
	c := connect(t, "")
	for _, advice := range []struct{ wrong, says, right, gives string }{
		{`hosts_retrieve {"id":[1,2]}`, "id__in", `hosts_list {"id__in":[1,2]}`, `"count":2`},
		{`hosts_retrieve {"id":[1,2]}`, "one call for each", `hosts_retrieve {"id":2}`, "web02"},
		{`groups_list {"inventory":[1,2]}`, "inventory__in", `groups_list {"inventory__in":[1,2],"name":"web"}`, `"count":2`},
		{`jobs_list {"status":["failed","error"]}`, "commas", `jobs_list {"status":"failed,error"}`, `"failed"`},
		{`hosts_list {"order_by":["inventory","-name"]}`, "commas",
			`hosts_list {"order_by":"inventory,-name","page_size":1}`, "web04"},
		{`hosts_list {"search":["web01","db01"]}`, "one call for each", `hosts_list {"search":"db01"}`, "db01"},
		{`job_templates_launch_create {"id":3,"limit":["web01","web02"]}`, "commas",
			`job_templates_launch_create {"id":3,"limit":"web01,web02"}`, "web01,web02"},
		{`jobs_list {"status":"failure"}`, "status__in=failed,error", `jobs_list {"status__in":"failed,error"}`, `"failed"`},
		{`jobs_list {"limit":"web"}`, "limit__exact", `jobs_list {"limit__exact":"web"}`, "Deploy web shop"},
		{`jobs_list {"limit":1}`, "page_size", `jobs_list {"page_size":1}`, "next_page"},
		{`inventories_hosts_list {"id":2,"host_filter":"groups__name=db"}`, "hosts_list, where inventory=N",
			`hosts_list {"inventory":2,"host_filter":"groups__name=db"}`, `"count":1`},
		{`hosts_list {"variables__contains":"2222"}`, "select", `hosts_list {"select":["variables"]}`, "2222"},
		{`hosts_list {"ansible_facts__ansible_distribution":"RedHat"}`, `ansible_facts__ansible_distribution=\"CentOS\"`,
			`hosts_list {"host_filter":"ansible_facts__ansible_distribution=\"CentOS\""}`, "db02"},
		{`hosts_list {"host_filter":"ansible_facts__ansible_env__HOME=/root"}`, "hosts_ansible_facts_retrieve",
			`hosts_ansible_facts_retrieve {"id":"db02","select":["ansible_env"]}`, "HOME"},
		{`groups_retrieve {"id":"web"}`, `id 4`, `groups_retrieve {"id":4}`, "Staging"},
		{`summarize_runs {"since":"last night"}`, "12h", `summarize_runs {"since":"12h"}`, "port 80"},
		{`compare_runs {"id":"Check the site"}`, "as with", `compare_runs {"id":"Check the site","with":3}`, "playbook"},
		{`job_timing {"id":"Deploy"}`, "exact name of a template", `job_timing {"id":"Deploy web shop"}`, "waited"},
	} {
		tool, arguments, _ := strings.Cut(advice.wrong, " ")
		c.Fails(tool, arguments, advice.says)
		tool, arguments, _ = strings.Cut(advice.right, " ")
		if got := c.OK(tool, arguments); !strings.Contains(got, advice.gives) {
			t.Errorf("%s lacks %s: %s", advice.right, advice.gives, got)
		}
	}
}
