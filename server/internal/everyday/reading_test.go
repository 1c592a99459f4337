package everyday

import (
	"strings"
	"time"
)

// These jobs only read. Each starts from what a person would say: names, and a failed run's id.

func whatFailed(m *model, w *world) {
	night := m.call("summarize_runs", `{}`)
	disk := night.Get(`causes.#(task=="Check the free space")`)
	m.expect(disk, "[message,trend,run_count,templates,hosts]",
		`["Only 120 MB are free on /var","recurring",5,["~backup","~archive"],["~db01"]]`)
	port := night.Get(`causes.#(task=="Start the shop")`) // the demo's own deploy fails of it too
	m.expect(port, named(`[trend,runs.0,hosts.#(%"~*")#]`), `["new",%d,["~web03","~web04"]]`, w.ids["run of deploy"])
}

func whichHostsFail(m *model, _ *world) {
	week := m.call("summarize_runs", `{"since":"7d"}`)
	m.expect(week, `repeatedly_failing_hosts.#(host%"`+named("~*")+`")#.[host,failures]`, `[["~db01",5]]`)
}

func compareWithGood(m *model, w *world) {
	compared := m.call("compare_runs", `{"id":%d}`, w.ids["run of deploy"])
	m.expect(compared, "[with.id,variables]", `[%d,[{"field":"release","old":"1","new":"2"}]]`, w.ids["good deploy"])
	m.expect(compared, `hosts.#(new=="failed").names`, `["~web03","~web04"]`)
	m.expect(compared, "edits.#.[name,changes.0.field,changes.0.new]",
		`[["~eu","variables.http_port","80"],["~deploy","extra_vars.release","2"]]`)
}

func whichRunCentOS(m *model, _ *world) {
	hosts := m.call("hosts_list", `{"inventory":"~staging","host_filter":"ansible_facts__ansible_distribution=CentOS"}`)
	m.expect(hosts, "results.#.name", `["~db02"]`)
}

func effectiveVariables(m *model, _ *world) {
	host := m.call("describe_host", `{"id":"~web03"}`)
	m.expect(host, "variables.0.[source,values,overrides.#.value]", `["group ~eu",{"http_port":8083},[8081,8080]]`)
	m.expect(host, "variables.1.[values.workers,values.db_password,left_out]", `[8,"$masked$"]`)
}

func scheduledTonight(m *model, w *world) {
	m.search("what is scheduled to run tonight")
	ours := m.call("upcoming_runs", `{}`).Get(`runs.#(name%"` + named("~*") + `")#`)
	m.expect(ours, "#.[time,template,inventory,limit,count]",
		`[[%q,"~backup","~staging","~db"],[%[1]q,"~check","~staging",30]]`, w.tonight.Format(time.RFC3339))
}

func whoChanged(m *model, w *world) {
	m.search("who changed a job template")
	history := m.call("job_templates_activity_stream_list", `{"id":"~deploy"}`)
	m.expect(history, `results.#(operation=="update").[actor,changes]`,
		`[%s,{"extra_vars":[{"field":"release","old":"1","new":"2"}]}]`, w.get("me/").Get("results.0.username").Raw)
}

func whoCanRun(m *model, _ *world) {
	m.search("who can run a job template")
	users := m.call("job_templates_access_list_list", `{"id":"~deploy"}`)
	m.expect(users, `results.#(username=="`+named("~operator")+`").access.#.[name,team_name]`, `[["Execute","~ops"]]`)
}

func slowestTasks(m *model, _ *world) {
	m.search("find the slowest tasks of a job")
	timing := m.call("job_timing", `{"id":"~migrate"}`)
	m.expect(timing, "slowest_tasks.#.task", `["Rebuild the indexes","Change the tables"]`)
	if took := timing.Get("slowest_tasks.0.seconds").Float(); took < 90 || took > timing.Get("ran_seconds").Float() {
		m.t.Errorf("the task sleeps for 90 seconds: %s", timing.Raw)
	}
	if !strings.Contains(timing.Get("summary").Str, "Rebuild the indexes") {
		m.t.Errorf("the first sentence does not answer: %s", timing.Raw)
	}
}
