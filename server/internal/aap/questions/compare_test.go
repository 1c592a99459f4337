package questions_test

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

// play adds a job whose tasks take so many seconds each. The last host takes that long, and the others a second.
func (m *mock) play(age time.Duration, hosts int, tasks ...int) {
	id := m.job(1, age, nil)
	for i, took := range tasks {
		data := func(more fields) fields {
			more["task"], more["task_uuid"] = fmt.Sprint("Task ", i), fmt.Sprint(id, "-", i)
			return more
		}
		m.event(id, "playbook_on_task_start", age, data(fields{}))
		for host := range hosts - 1 {
			m.event(id, "runner_on_ok", age-time.Second, data(fields{"host": fmt.Sprint("web", host), "duration": 1}))
		}
		age -= time.Duration(took) * time.Second
		m.event(id, "runner_on_ok", age, data(fields{"host": "slow", "duration": took}))
	}
	m.event(id, "playbook_on_stats", age, fields{})
}

func TestOnlyMuchSlowerTasksAreNamed(t *testing.T) {
	m := newMock()
	m.play(2*time.Hour, 2, 1, 20, 2, 5)
	m.play(time.Hour, 2, 3, 30, 9, 25)
	m.connect(t).ask("compare_runs", `{"id":2}`).is("slower_tasks.#.[task,old_seconds,new_seconds]",
		`[["Task 3",5,25],["Task 2",2,9]]`)
}

func TestTimingALargeRun(t *testing.T) {
	m := newMock()
	m.play(time.Hour, 700, 2, 2, 40, 2, 9, 2, 2, 2, 2, 2, 2, 2)
	c := m.connect(t)
	m.requests.Store(0)
	got := c.ask("job_timing", `{"id":1}`)
	got.is("slowest_tasks.0", `{"task":"Task 2","seconds":40,"slowest_host":"slow","slowest_host_seconds":40}`)
	got.is("slowest_hosts.0.host", `"slow"`)
	got.says("notes", "2100 of the run's 8400 results", "2 faster tasks")
	if m.requests.Load() > 20 {
		t.Errorf("it took %d requests", m.requests.Load())
	}
}

func TestTimingHostsThatDoNotWaitForEachOther(t *testing.T) {
	m := newMock()
	id := m.job(1, time.Hour, nil, fields{"created": ago(time.Hour + 90*time.Second)})
	at := func(second time.Duration, kind, task, host string, took int) {
		m.event(id, kind, time.Hour-second*time.Second,
			fields{"task": task, "task_uuid": task, "host": host, "duration": took})
	}
	at(0, "playbook_on_task_start", "Download", "", 0)
	at(1, "runner_on_ok", "Download", "fast", 1)
	at(1, "playbook_on_task_start", "Ping", "", 0)
	at(2, "runner_on_ok", "Ping", "fast", 1)
	at(50, "runner_on_ok", "Download", "slow", 50)
	at(51, "runner_on_ok", "Ping", "slow", 1)
	got := m.connect(t).ask("job_timing", `{"id":1}`)
	got.is("slowest_tasks.#.[task,seconds]", `[["Download",50],["Ping",2]]`)
	got.is("waited_seconds", "90")
}

func TestAHugeComparisonFitsAndShowsNoSecret(t *testing.T) {
	m := newMock()
	side := func(word, message string, age time.Duration) {
		hosts, variables := results{}, "db_password: hunter-"+word+"\ndsn: user hunter-"+word+"\n"
		for i := range 900 {
			hosts[fmt.Sprint("web", i)] = message
			variables += fmt.Sprintf("v%d: %s\n", i, strings.Repeat(word, 40))
		}
		m.job(1, age, hosts, fields{"extra_vars": variables, "limit": strings.Repeat(word, 5000), "summary_fields": fields{
			"execution_environment": fields{"id": 1, "name": "EE", "image": "ee:" + word},
			"credentials":           []fields{{"id": len(word), "name": "SSH"}},
		}})
	}
	side("old", "", 2*time.Hour)
	side("néw€", "it broke", time.Hour)
	entry := func(path, operation, kind, name string, changes fields) {
		m.add(path, fields{
			"id": len(m.lists["inventories/1/activity_stream/"]) + 1, "timestamp": ago(90 * time.Minute), "operation": operation,
			"object1": kind, "changes": changes, "summary_fields": fields{kind: []fields{{"id": 1, "name": name}}},
		})
	}
	entry("inventories/1/activity_stream/", "update", "group", "web",
		fields{"variables": []string{"api_token: hunter-a", "api_token: hunter-b"}})
	for i := range 300 {
		entry("inventories/1/activity_stream/", "update", "host", fmt.Sprint("other", i),
			fields{"enabled": []bool{true, false}})
	}
	got := m.connect(t).ask("compare_runs", `{"id":2}`)
	got.is("variables.0", `{"field":"db_password","old":"$masked$","new":"$masked$ (a new value)"}`)
	got.is("options.#.field", `["execution_environment","limit","runs_as"]`)
	got.says("options.2.new", "SSH (id 7)")
	got.is("hosts.0.count", "900")
	got.is("edits.0.[name,changes.0.field]", `["web","variables.api_token"]`)
	got.says("notes", "more variables differ", "more edits are left out")
	if strings.Contains(got.Raw, "hunter") {
		t.Errorf("a secret shows: %s", got.Raw)
	}
}

func TestADeletedHostIsAnEdit(t *testing.T) {
	m := newMock()
	m.job(1, 2*time.Hour, results{"web01": "", "web02": ""})
	m.job(1, time.Hour, results{"web01": ""})
	for id, inventory := range []string{"Production-1", "Staging-11"} {
		m.add("activity_stream/", fields{"id": id, "timestamp": ago(90 * time.Minute), "operation": "delete",
			"object1": "host", "changes": fields{"name": "web02", "inventory": inventory},
			"summary_fields": fields{"actor": fields{"username": "ops"}}})
	}
	c := m.connect(t)
	got := c.ask("compare_runs", `{"id":2}`)
	got.is("hosts", `[{"old":"ok","new":"not in the run","count":1,"names":["web02"]}]`)
	got.is("edits.#.[actor,operation,name]", `[["ops","delete","web02"]]`)

	m.refused = "jobs/2/job_host_summaries"
	got = c.ask("compare_runs", `{"id":2}`)
	got.is("hosts", "") // what could not be read is no difference
	got.says("notes", "The hosts of run 2 could not be read")
	got.says("summary", "This is incomplete", "Call again")
}

func TestWhatARunGetsAtItsStartIsNoDifferenceBeforeThen(t *testing.T) {
	m := newMock()
	m.job(1, 2*time.Hour, results{"web01": ""}, fields{"scm_revision": "abc", "execution_node": "one", "limit": "web"})
	m.job(1, time.Hour, nil, fields{"status": "pending", "started": nil, "finished": nil})
	got := m.connect(t).ask("compare_runs", `{"id":2}`)
	got.is("options.#.field", `["limit"]`)
	got.says("notes", "has not ended")
}
