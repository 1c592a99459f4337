package runs

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/hosts"
)

// played is a job on the hosts a to e, whose events are in a short form. Those of the tests are in the order
// in which AWX 24.6.1 gave them.
//
//	PLAY       a batch begins
//	Stop:a,b   the task starts and ends on those hosts; -a is skipped, !a fails, and a… gives no result
//	GIVEUP     no hosts remain, as ansible-core 2.16 says
//	RECAP      the playbook ends
func played(script string) *mock {
	m := &mock{other: map[string]any{
		"inventories/2/script/": fields{"web": fields{"hosts": strings.Split("abcde", "")}},
		"inventories/2/hosts/":  fields{"results": []fields{}},
	}}
	m.detail = with(fields{"inventory": 2, "job_template": 3, "scm_revision": "abc"})
	recap := map[string]map[string]int{"failures": {}, "processed": {}}
	for _, step := range strings.Fields(script) {
		task, names, _ := strings.Cut(step, ":")
		switch task {
		case "PLAY":
			data := m.add(playStarted, "", "", nil)
			data["play"], data["play_pattern"], data["play_uuid"] = "Roll", "web", "roll"
		case "GIVEUP":
			m.add(noneLeft, "", "", nil)
		case "RECAP":
			m.recap = recap
		default:
			m.add(taskStarted, "", task, nil)["is_conditional"] = strings.HasSuffix(task, "Handler")
			m.playTask(task, strings.Split(names, ","), recap)
		}
	}
	return m
}

func (m *mock) playTask(task string, names []string, recap map[string]map[string]int) {
	for _, host := range names {
		m.add(hostStarted, strings.Trim(host, "-!…"), task, nil)
	}
	for _, marked := range names {
		host := strings.Trim(marked, "-!…")
		recap["processed"][host] = 1
		switch marked {
		case host:
			m.add(taskOK, host, task, nil)
		case "-" + host:
			m.add(taskSkipped, host, task, nil)
		case "!" + host:
			m.add(taskFailed, host, task, fields{"msg": "broke"})
			recap["failures"][host]++
		}
	}
}

// after gives a job an earlier one that succeeded.
func (m *mock) after(good string) *mock {
	events := slices.DeleteFunc(played(good).events, func(e fields) bool {
		return e["event"] != playStarted && e["event"] != taskStarted
	})
	slices.Reverse(events)
	m.other["jobs/"] = fields{"results": []fields{{"id": 9}}}
	m.other["jobs/9/job_events/"] = fields{"results": events}
	return m
}

// modern words its failures as ansible-core 2.20 does.
func (m *mock) modern() *mock {
	for _, e := range m.events {
		if e["event"] == taskFailed {
			e["stdout"] = "[ERROR]: Task failed: broke"
		}
	}
	return m
}

const (
	onAll      = ":a,b,c,d,e"
	fatalStart = "PLAY Stop" + onAll + " Upgrade:-a,!b,-c,-d,-e "
	freeStart  = "PLAY Stop" + onAll + " Wait:-a,b…,-c,d… Start:a,c Wait:-e "
	freeWhole  = "PLAY Stop" + onAll + " Wait:a,c Start:a,c Wait:b,d,e Start:b,d,e"
)

func TestWhereAPlayLeftItsHosts(t *testing.T) {
	const notCut, unknown = "not cut", "unknown"
	for name, c := range map[string]struct {
		job  *mock
		want string // stopped hosts, unreached hosts and the limit
	}{
		"any_errors_fatal": {
			played(fatalStart + "GIVEUP RECAP"), "[{a Stop} {c Stop} {d Stop} {e Stop}] [] a,b,c,d,e",
		},
		"any_errors_fatal, unannounced": {played(fatalStart + "RECAP").modern(), unknown},
		"any_errors_fatal, unannounced, after a good run": {
			played(fatalStart + "RECAP").modern().after("PLAY Stop:a Upgrade:a Start:a"),
			"[{a Stop} {c Stop} {d Stop} {e Stop}] [] a,b,c,d,e",
		},
		"a failure in the last task":       {played(fatalStart + "RECAP"), notCut},
		"the same, unannounced, and known": {played(fatalStart + "RECAP").modern().after("PLAY Stop:a Upgrade:a"), notCut},
		"the others go on":                 {played(fatalStart + "Start:a,c,d,e RECAP").modern(), notCut},
		"a batch fails in its last task": {
			played("PLAY Deploy:a,b Verify:-a,-b PLAY Deploy:c,d Verify:-c,!d GIVEUP RECAP"), "[] [e] d,e",
		},
		"a batch of one, with an always section": {
			played("PLAY Upgrade:a Undrain:a PLAY Upgrade:!b Undrain:b RECAP"), "[] [c d e] b,c,d,e",
		},
		"a handler fails before another": {
			played("PLAY Config:a,b OneHandler:-a,-b TwoHandler:a,b PLAY Config:c,d OneHandler:!c,-d GIVEUP RECAP"),
			"[{d Config}] [e] c,d,e",
		},
		"no recap in the second batch": {
			played("PLAY Stop:a,b Copy:a,b Start:a,b PLAY Stop:c,d Copy:c,d…"), "[{c Copy} {d Stop}] [e] c,d,e",
		},
		"free, with a slow host last": {played(freeStart).after(freeWhole), "[{b Stop} {d Stop} {e Stop}] [] b,d,e"},
		"free, with a failure last": {
			played("PLAY Stop" + onAll + " Wait:a,c,d,e Start:a,c,d,e Wait:!b RECAP").after(freeWhole), notCut,
		},
	} {
		rep, text := c.job.connect(t).diagnose(1)
		got := fmt.Sprint(rep.StoppedHosts, " ", rep.UnreachedHosts, " ", rep.ResumeLimit)
		switch {
		case strings.Contains(rep.Next, "runs only the failed hosts"):
			got = notCut
		case rep.StoppedHostCount == nil && strings.Contains(text, "no resume_limit can be given"):
			got = unknown
		}
		if got != c.want {
			t.Errorf("%s: got %s, want %s\n%s", name, got, c.want, text)
		}
	}
}

func TestTheTaskUnderWayNeedNotBeTheNewest(t *testing.T) {
	m := played(freeStart + "Start:e")
	m.output = printing("TASK [Wait] ***\nTASK [Start] ***\n")
	m.detail = with(fields{"inventory": 2, "status": "canceled"})
	_, text := m.connect(t).diagnose(1)
	contains(t, text, `"interrupted_task":"Wait"`, "have in fact finished")

	m.detail = with(fields{"status": "running"})
	contains(t, m.connect(t).call("wait_for_job", `{"id":1,"timeout":0}`, &progress{}),
		`"running_task":"Wait","running_on":["b","d"]`)
}

func TestALimitForManyHostsFitsAndIsExact(t *testing.T) {
	var names []string
	for i := range 3000 {
		names = append(names, fmt.Sprintf("web%04d.example.com", i))
	}
	first, second := strings.Join(names[:150], ","), strings.Join(names[150:300], ",")
	m := played("PLAY Stop:" + first + " Start:" + first + " PLAY Stop:!" + second + " GIVEUP RECAP")
	m.other["inventories/2/script/"] = fields{"web": fields{"hosts": names}}
	rep, text := m.connect(t).diagnose(1)
	contains(t, text, `"stopped_host_count":149`, `"unreached_host_count":2700`, "150 hosts finished")
	picked, _ := hosts.New(map[string]hosts.Group{"web": {Hosts: names}}).Match(rep.ResumeLimit)
	if !slices.Equal(picked, names[150:]) {
		t.Errorf("%q picks %d hosts", rep.ResumeLimit, len(picked))
	}
}
