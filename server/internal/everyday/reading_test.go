package everyday

import (
	"strings"
	"time"
)

// These jobs only read.

func whatFailed(m *model, w *world) {
	m.isAsked("What failed overnight, and why?")
	night := m.call("summarize_runs", `{}`)
	disk := night.Get(`causes.#(task=="Check the free space")`)
	m.expect(disk, "[message,trend,run_count,templates,hosts]",
		`["Only 120 MB are free on /var","recurring",5,["~backup","~archive"],["~db01"]]`)
	port := night.Get(`causes.#(task=="Start the shop")`) // the demo's own deploy fails of it too
	m.expect(port, named(`[trend,runs.0,hosts.#(%"~*")#]`), `["new",%d,["~web03","~web04"]]`, w.ids["run of deploy"])
}

func whichHostsFail(m *model, _ *world) {
	m.isAsked("Which hosts have failed again and again this week?")
	week := m.call("summarize_runs", `{"since":"7d"}`)
	m.expect(week, `repeatedly_failing_hosts.#(host%"`+named("~*")+`")#.[host,failures]`, `[["~db01",5]]`)
}

func compareWithGood(m *model, w *world) {
	m.isAsked("What was different in job %d from the last good one?", w.ids["run of deploy"])
	compared := m.call("compare_runs", `{"id":%d}`, w.ids["run of deploy"])
	m.expect(compared, "[with.id,variables]", `[%d,[{"field":"release","old":"1","new":"2"}]]`, w.ids["good deploy"])
	m.expect(compared, `hosts.#(new=="failed").names`, `["~web03","~web04"]`)
	m.expect(compared, "edits.#.[name,changes.0.field,changes.0.new]",
		`[["~eu","variables.http_port","80"],["~deploy","extra_vars.release","2"]]`)
}

func whichRunCentOS(m *model, _ *world) {
	m.isAsked("Which hosts of ~staging run CentOS?")
	hosts := m.call("hosts_list", `{"inventory":"~staging","host_filter":"ansible_facts__ansible_distribution=CentOS"}`)
	m.expect(hosts, "results.#.name", `["~db02"]`)
}

func effectiveVariables(m *model, _ *world) {
	m.isAsked("Which variables does ~web03 get, and from where?")
	host := m.call("describe_host", `{"id":"~web03"}`)
	m.expect(host, "variables.0.[source,values,overrides.#.value]", `["group ~eu",{"http_port":8083},[8081,8080]]`)
	m.expect(host, "variables.1.[values.workers,values.db_password,left_out]", `[8,"$masked$"]`)
}

func scheduledTonight(m *model, w *world) {
	m.isAsked("What is scheduled tonight?")
	m.find("what is scheduled to run tonight", "upcoming_runs")
	ours := m.call("upcoming_runs", `{}`).Get(`runs.#(name%"` + named("~*") + `")#`)
	m.expect(ours, "#.[time,template,inventory,limit,count]",
		`[[%q,"~backup","~staging","~db"],[%[1]q,"~check","~staging",30]]`, w.tonight.Format(time.RFC3339))
}

func whoChanged(m *model, w *world) {
	m.isAsked("Who changed the template ~deploy?")
	m.find("who changed a job template", "job_templates_activity_stream_list")
	history := m.call("job_templates_activity_stream_list", `{"id":"~deploy","operation":"update"}`)
	m.expect(history, "results.#.[actor,changes]",
		`[[%s,{"extra_vars":[{"field":"release","old":"1","new":"2"}]}]]`, w.get("me/").Get("results.0.username").Raw)
}

func whoCanRun(m *model, _ *world) {
	m.isAsked("Who can run ~deploy?")
	m.find("who can run a job template", "job_templates_access_list_list")
	users := m.call("job_templates_access_list_list", `{"id":"~deploy"}`)
	m.expect(users, `results.#(username=="`+named("~operator")+`").access.#.[name,team_name]`, `[["Execute","~ops"]]`)
}

func slowestTasks(m *model, _ *world) {
	m.isAsked("Which tasks made ~migrate so slow?")
	m.find("find the slowest tasks of a job", "job_timing")
	timing := m.call("job_timing", `{"id":"~migrate"}`)
	m.expect(timing, "slowest_tasks.#.task", `["Rebuild the indexes","Change the tables"]`)
	if took := timing.Get("slowest_tasks.0.seconds").Float(); took < 90 || took > timing.Get("ran_seconds").Float() {
		m.t.Errorf("the task sleeps for 90 seconds: %s", timing.Raw)
	}
	if !strings.Contains(timing.Get("summary").Str, "Rebuild the indexes") {
		m.t.Errorf("the first sentence does not answer: %s", timing.Raw)
	}
}
