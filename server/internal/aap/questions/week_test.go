package questions_test

import (
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server/internal/testenv"
)

func TestOnARecordedWeek(t *testing.T) {
	replay := testenv.StartReplay(t, "week")
	c := connect(t, replay.URL)

	night := c.ask("summarize_runs", `{"since":"2026-12-26T09:52:00+01:00","until":"2026-12-26T08:56:00Z"}`)
	night.is("causes.0.{task,trend,runs,hosts}",
		`{"task":"Check free disk","trend":"recurring","runs":[19,14,10,8,7],"hosts":["stg-web03"]}`)
	night.is("causes.0.templates", `["Patch (staging)","Deploy web (staging)"]`)
	night.is("causes.1.{trend,hosts}", `{"trend":"new","hosts":["stg-web01","stg-web05","stg-web07"]}`)
	night.is("causes.#(unreachable==true)#.runs", `[[14,8]]`)
	night.is("repeatedly_failing_hosts.#.host", `["stg-web03","rep-node1","stg-lb02"]`)
	c.ask("summarize_runs", `{"since":"2026-12-26","until":"2026-12-27"}`).is("statuses", `{"failed":34,"successful":43}`)
	one := c.ask("summarize_runs",
		`{"since":"2026-12-26T08:54:38","until":"2026-12-27","template":"Deploy web (staging)"}`)
	one.is("causes.#.[trend,runs]", `[["new",[10]],["recurring",[10]]]`) // the disk was full in run 7, before the period

	compared := c.ask("compare_runs", `{"id":10}`)
	compared.is("with.id", "5")
	compared.is("variables", `[{"field":"app_version","old":"1.0.1","new":"1.1.0"},{"field":"warm_seconds","new":"1"}]`)
	compared.is("options.#.field", `["forks","scm_revision"]`)
	compared.is("hosts.#.[new,count]", `[["failed",4]]`)
	compared.is("edits.#.[actor,name]", `[["admin","stg-web03"],["bob","web_eu"],["bob","Deploy web (staging)"]]`)
	compared.is("edits.1.changes", `[{"field":"variables.app_workers","old":"6","new":"32"}]`)
	c.ask("compare_runs", `{"id":7,"with":10}`).is("edits.#.entry", `[144,145]`)
	c.ask("compare_runs", `{"id":45}`).is("with.id", "5") // 44 is a dry run
	c.ask("compare_runs", `{"id":"Deploy web (staging)"}`).is("[run.id,with.id]", "[67,45]")
	c.ask("compare_runs", `{"id":84,"with":81}`).is("steps.0",
		`{"old":"not in the run","new":"failed","count":1,"names":["lab rescue"]}`)

	// Depth comes before priority, so the canary's value loses.
	host := c.ask("describe_host", `{"id":"stg-web01"}`)
	host.is("[groups,parent_groups]", `[["canary","web_eu"],["app","web"]]`)
	host.is("variables.0.{source,values.app_workers}", `{"source":"group web_eu","app_workers":32}`)
	host.is("variables.0.overrides.#.[source,value]", `[["group web",4],["group canary",1],["inventory Staging",2]]`)
	host.is("variables.1.[values.db_password,values.knob_119.size]", `["$masked$",833]`)
	host.is("recent_results.#(dry_run==true)#.[job,time]", `[[46,"2026-12-26T09:02:20Z"]]`)
	host.says("notes", "Playbook and role variables are not included")

	tonight := c.ask("upcoming_runs", `{"from":"2026-12-26T23:00:00Z","until":"3h"}`)
	tonight.is("runs.#.[time,schedule,inventory]",
		`[["2026-12-27T00:00:00Z",8,"Staging"],["2026-12-27T00:30:00Z",6,"Staging"],`+
			`["2026-12-27T02:00:00Z",7,"Staging"],["2026-12-27T02:00:00Z",8,"Staging"]]`)

	timing := c.ask("job_timing", `{"id":10}`)
	timing.is("slowest_tasks.0.[task,seconds,hosts]", `["webapp : Write app config",9.3,7]`)
	timing.is("[waited_seconds,slowest_hosts.0.host]", `[0.3,"stg-web06"]`)
	c.ask("job_timing", `{"id":"Release"}`).is("slowest_steps.#.run", `[50,51,49]`)

	for _, id := range gjson.Get(c.OK("unified_jobs_list", `{"page_size":200,"select":["id"]}`), "results.#.id").Array() {
		c.ask("job_timing", `{"id":%s}`, id)
	}
	if writes := replay.TakeWrites(); len(writes) > 0 {
		t.Errorf("it wrote: %v", writes)
	}
}

func TestAnEditOfVariablesIsADiff(t *testing.T) {
	c := connect(t, testenv.StartReplay(t, "week").URL)
	for id, want := range map[string]string{
		"254": `{"variables":[{"field":"knob_077.size","old":"539","new":"540"}]}`, // in 9 kB
		"145": `{"extra_vars":[{"field":"warm_seconds","new":"1"}],"forks":[0,3]}`,
		"348": `{"description":["","x"],` +
			`"variables":[{"field":"db_password","old":"$masked$"},{"field":"rack","old":"1","new":"2"}]}`,
	} {
		answer{gjson.Parse(c.OK("activity_stream_list", `{"id":`+id+`}`)), t}.is("results.0.changes", want)
		answer{gjson.Parse(c.OK("activity_stream_retrieve", `{"id":`+id+`}`)), t}.is("changes", want)
	}
	survey := answer{gjson.Parse(c.OK("activity_stream_retrieve", `{"id":373}`)), t}
	survey.is("changes.survey_spec.#.field", `["spec.k","spec.v"]`)
	whole := c.OK("activity_stream_retrieve", `{"id":254,"select":["changes"]}`)
	if !strings.Contains(whole, "Do not reorder") {
		t.Errorf("select does not give the whole texts: %.300s", whole)
	}
	if edits := c.OK("activity_stream_list", `{"operation":"update","page_size":200}`); strings.Contains(edits, "FAKE-") {
		t.Errorf("a secret shows: %s", edits)
	}
}
