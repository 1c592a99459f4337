package everyday

import "fmt"

func runAgain(m *model, w *world) {
	m.isAsked("Run job %d again on the hosts that failed.", w.ids["run of deploy"])
	w.do("PATCH "+w.at("groups", "eu"), `{"variables":"http_port: 8083"}`) // the person has mended the cause
	again := m.call("jobs_relaunch_create", `{"id":%d,"requestBody":{"hosts":"failed"}}`, w.ids["run of deploy"])
	m.expect(m.follow(again), "status", `"successful"`)
	w.settle()
	reached := w.get("jobs/%s/job_host_summaries/?order_by=host_name", again.Get("id"))
	m.expect(reached, "results.#.host_name", `["~web03","~web04"]`)
}

func dryRunFirst(m *model, w *world) {
	m.isAsked("Do a dry run of ~deploy, tell me what it would change, and then run it for real.")
	dry := m.call("job_templates_launch_create", `{"id":"~deploy","requestBody":{"job_type":"check","diff_mode":true}}`)
	m.expect(m.follow(dry), "status", `"successful"`)
	changes := m.call("job_changes", `{"id":%s}`, dry.Get("id"))
	for host, port := range map[string]int{"~web01": 8081, "~web02": 8081, "~web03": 8083, "~web04": 8083} {
		change := changes.Get(fmt.Sprintf(`changes.#(diff%%"*+port = %d*")`, port))
		m.expect(change, named(`[task,host_count,hosts.#(=="`+host+`")]`), `["Write the configuration",2,%q]`, host)
	}
	wet := m.call("jobs_relaunch_create", `{"id":%s,"requestBody":{"job_type":"run"}}`, dry.Get("id"))
	m.expect(m.follow(wet), "status", `"successful"`)
	m.expect(w.get("jobs/%s/", dry.Get("id")), "job_type", `"check"`)
	m.expect(w.get("jobs/%s/", wet.Get("id")), "[job_type,limit]", `["run","~web"]`)
}

func runWorkflow(m *model, w *world) {
	m.isAsked("Run the workflow ~release, and approve it when it asks.")
	workflow := m.call("workflow_job_templates_launch_create", `{"id":"~release"}`)
	gate := m.follow(workflow).Get(`related_runs.#(type=="workflow_approval").id`)
	m.find("approve a workflow's waiting approval", "workflow_approvals_approve_create")
	m.call("workflow_approvals_approve_create", `{"id":%s}`, gate)
	m.expect(m.follow(workflow), "status", `"successful"`)
	m.expect(w.get("workflow_jobs/%s/workflow_nodes/", workflow.Get("id")), "results.#.summary_fields.job.status",
		`["successful","successful"]`)
}

func followJob(m *model, w *world) {
	m.isAsked("Run ~migrate, and tell me when it is done.")
	job := m.call("job_templates_launch_create", `{"id":"~migrate"}`)
	m.expect(m.followEvery(job, w.waitSeconds), "[status,finished]", `["successful",true]`)
	w.settle()
	if elapsed := w.get("jobs/%s/", job.Get("id")).Get("elapsed").Float(); elapsed < 110 {
		m.t.Errorf("the job took only %v seconds", elapsed)
	}
}
