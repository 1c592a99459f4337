package runs

import (
	"fmt"
	"net/http"
	"runtime"
	"slices"
	"strings"
	"testing"
)

// dryRun is a successful dry run with diffs, which has no events yet.
func dryRun() *mock {
	return &mock{
		detail: with(fields{"status": "successful", "job_type": "check", "diff_mode": true}),
		recap:  map[string]map[string]int{"processed": {}, "changed": {}},
	}
}

func fileChange(path, before, after string) fields {
	return fields{"changed": true, "diff": []fields{{"before": before, "after": after, "before_header": path}}}
}

func (m *mock) change(host, task, before, after string) {
	m.add(taskOK, host, task, fileChange("/etc/"+task, before, after))
	m.recap["processed"][host] = 1
	m.recap["changed"][host]++
}

func (m *mock) skip(host, task, module string) {
	m.add(taskSkipped, host, task, nil)["task_action"] = module
	m.recap["processed"][host] = 1
}

func (c *client) changes(args string) (rep ChangeReport, text string) {
	c.t.Helper()
	text = c.call("job_changes", args, &rep)
	if len(text) > 8000 || strings.Contains(text, "FAKE") || !strings.HasPrefix(text, `{"summary":`) {
		c.t.Errorf("the changes of %s have %d bytes, a secret or no sentence first: %s", args, len(text), text)
	}
	return rep, text
}

func TestARareChangeAmongManyHosts(t *testing.T) {
	padding := strings.Repeat("a line that all hosts get\n", 100)
	for name, own := range map[string]func(i int) string{
		"nothing":    func(int) string { return "" },
		"its name":   func(i int) string { return fmt.Sprintf("name = web%d\n", i) },
		"an address": func(i int) string { return fmt.Sprintf("listen 10.0.%d.%d\n", i/250, i%250) },
		"a number":   func(i int) string { return fmt.Sprintf("server_id = %d\n", i) },
		"a word":     func(i int) string { return "owner " + letters(i) + "\n" },
		"a long one": func(i int) string { return fmt.Sprintf("server_id = %d\n", i) + padding },
	} {
		t.Run("each host has of its own "+name, func(t *testing.T) {
			m := dryRun()
			for i := range 60 {
				workers := "workers = 8\n"
				if i == 45 {
					workers = "workers = 99\n"
				}
				m.change(fmt.Sprint("web", i), "app", "", own(i)+workers)
			}
			rep, text := m.connect(t).changes(`{"id":1}`)
			if len(rep.Changes) != 2 || rep.Changes[0].HostCount != 59 || !slices.Equal(rep.Changes[1].Hosts, []string{"web45"}) {
				t.Fatal(text)
			}
			contains(t, rep.Changes[1].Diff, "+workers = 99")
		})
	}
}

func TestATaskThatDiffersOnEveryHostCrowdsOutNoOther(t *testing.T) {
	m := dryRun()
	for i := range 100 {
		m.change(fmt.Sprint("web", i), "motd", "", letters(i)+" welcomes you\n")
	}
	m.change("web7", "sudoers", "", "bob ALL=(ALL) ALL\n")
	m.change("web8", "sudoers", "", "bob ALL=(ALL) ALL\n")
	_, text := m.connect(t).changes(`{"id":1}`)
	contains(t, text, "+bob ALL", `"change_count":101`, "call again with skip=")
}

func TestTheItemsOfALoopStayApart(t *testing.T) {
	m := dryRun()
	for _, host := range []string{"a", "b", "c"} {
		for i := range 12 {
			m.add(itemOK, host, "allow", fileChange("/etc/allow", "", fmt.Sprintf("allow 10.0.0.%d\n", i)))
		}
		m.add(taskOK, host, "allow", fields{"changed": true, "results": []fields{{"ansible_loop_var": "item"}}})
	}
	rep, text := m.connect(t).changes(`{"id":1}`)
	if len(rep.Changes) != 12 || strings.Count(text, `"host_count":3`) != 12 || strings.Contains(text, "varies") {
		t.Error(text)
	}
}

func TestSlicesWithTheSameChangeAreOneEntry(t *testing.T) {
	m := &mock{other: map[string]any{
		"unified_jobs/":    fields{"results": []fields{{"type": "workflow_job"}}},
		"workflow_jobs/2/": fields{"status": "successful", "is_sliced_job": true},
	}}
	var nodes []fields
	for id := 10; id < 13; id++ {
		slice, host := &mock{}, fmt.Sprint("web", id)
		event := slice.add(taskOK, host, "app", fileChange("/etc/app", "", "name "+host+"\n"))
		event["task_path"] = fmt.Sprintf("/tmp/awx_%d_k2_x/project/site.yml:3", id)
		m.other[fmt.Sprintf("jobs/%d/", id)] = fields{"status": "successful", "diff_mode": true}
		m.other[fmt.Sprintf("jobs/%d/job_events/", id)] = fields{"results": slice.events}
		nodes = append(nodes, fields{"id": id, "summary_fields": fields{"job": fields{"id": id, "type": "job"}}})
	}
	m.other["workflow_jobs/2/workflow_nodes/"] = fields{"count": len(nodes), "results": nodes}
	_, text := m.connect(t).changes(`{"id":2}`)
	contains(t, text, "3 hosts in 1 task", `"change_count":1`, `"source":"site.yml:3","host_count":3`)
}

func TestFilesAreScrubbedWhole(t *testing.T) {
	far := strings.Repeat("  FAKEsameLineOfTheSecret\n", 8)
	for path, file := range map[string]string{
		"value":       "port = 80\ndb_password = FAKE-%s\n",
		"yaml":        "api_token: |\n" + far + "  FAKE-%s\n" + far + "port: 80\n",
		"pem":         "-----BEGIN PRIVATE KEY-----\n" + far + "FAKE%s\n" + far + "-----END PRIVATE KEY-----\n",
		"short-pem":   "-----BEGIN PRIVATE KEY-----\nFAKEsame\nFAKE%s\n-----END PRIVATE KEY-----\n",
		"pem-value":   "key: |\n  -----BEGIN RSA PRIVATE KEY-----\n  FAKE%s\n  -----END RSA PRIVATE KEY-----\n",
		"list":        "passwords:\n  - FAKE-same\n  - FAKE-%s\n",
		"repeated":    "password: FAKE-%[1]s-pw\n" + strings.Repeat("#\n", 9) + "greeting FAKE-%[1]s-pw\n",
		"url":         "db = postgres://app:FAKE-%s@db/shop\n",
		"tls.key":     "FAKE%s\n",
		"db_password": "FAKE-%s",
	} {
		m := dryRun()
		m.change("web", path, fmt.Sprintf(file, "old"), fmt.Sprintf(file, "new"))
		rep, text := m.connect(t).changes(`{"id":1}`)
		for _, sign := range []string{"-", "+"} {
			masked := func(line string) bool { return strings.HasPrefix(line, sign) && strings.Contains(line, "$masked$") }
			if !slices.ContainsFunc(strings.Split(rep.Changes[0].Diff, "\n"), masked) {
				t.Errorf("%s: no masked line is marked %s in %s", path, sign, text)
			}
		}
		contains(t, text, "has changed, though both look alike")
	}
}

func TestAMaskHidesNoOtherChange(t *testing.T) {
	for _, secret := range []string{"password:\n  FAKE-value\n", "token: |\n  FAKE-a\n  FAKE-b\n", "secrets:\n  - FAKE-a\n", "password =\n",
		"-----BEGIN PRIVATE KEY-----\nFAKEa\n-----END PRIVATE KEY-----\n"} {
		m := dryRun()
		m.change("web", "app", secret+"workers: 4\nport: 80\n", secret+"workers: 8\nport: 80\n")
		rep, _ := m.connect(t).changes(`{"id":1}`)
		contains(t, rep.Changes[0].Diff, "\n-workers: 4\n+workers: 8\n port: 80\n")
	}
}

func TestUncheckedIsNotUnchanged(t *testing.T) {
	for module, want := range map[string]string{
		"ansible.builtin.shell": "1 task could not be checked",
		"acme.cloud.server":     "1 task could not be checked",
		"template":              "a condition skipped 1 task", // such as "when: not ansible_check_mode"
		"include_tasks":         "a condition skipped 1 task",
	} {
		m := dryRun()
		m.skip("web", "Migrate", module)
		rep, text := m.connect(t).changes(`{"id":1}`)
		contains(t, rep.Summary, "in what it could check", want)
		contains(t, text, "Migrate")
	}

	m := dryRun()
	m.change("web", "app", "a\n", "b\n")
	m.recap["changed"]["web"]++
	c := m.connect(t)
	rep, _ := c.changes(`{"id":1}`)
	contains(t, rep.Summary, "1 change more than AAP has results for")
	rep, _ = c.changes(`{"id":1,"host":"wbe"}`)
	contains(t, rep.Summary, "No host of exactly that name")

	m = dryRun()
	m.detail = with(fields{"job_type": "check"})
	m.recap["failures"] = map[string]int{}
	m.fail("failures", "web", "Check", fields{"msg": "no"})
	_, text := m.connect(t).changes(`{"id":1}`)
	contains(t, text, "what was still to come is unchecked", `"task":"all later tasks"`)
}

func TestAHiddenChangeThatOnlyItsLineTellsOf(t *testing.T) {
	m := dryRun()
	for _, printed := range []string{"\x1b[0;33mchanged: [web] => (item=a)", "\x1b[0;33mchanged: [web] => (item=b)"} {
		m.add(itemOK, "web", "Keys", fields{"censored": "hidden"})
		m.events[len(m.events)-1]["stdout"] = printed
	}
	m.add(taskOK, "web", "Keys", fields{"censored": "hidden"})
	m.add(taskOK, "web", "Same", fields{"censored": "hidden"})
	m.recap["changed"]["web"] = 1
	for _, args := range []string{`{"id":1}`, `{"id":1,"host":"web"}`} {
		rep, text := m.connect(t).changes(args)
		if len(rep.Changes) != 1 || rep.Changes[0].NoDiff != diffHidden || strings.Contains(text, "recap") {
			t.Error(text)
		}
	}
}

func TestEveryChangeAndLineCanBeReached(t *testing.T) {
	m := dryRun()
	var long strings.Builder
	for i := range 600 {
		fmt.Fprintf(&long, "行 \"%d\" of a long file\n", i)
	}
	short, _, _ := strings.Cut(long.String(), `行 "30"`)
	for i := range 50 {
		m.change("web", letters(i), "", short)
	}
	m.change("web", "long", "", long.String())
	c := m.connect(t)
	seen := map[string]bool{}
	for range 51 {
		rep, _ := c.changes(fmt.Sprintf(`{"id":1,"skip":%d}`, len(seen)))
		for _, change := range rep.Changes {
			seen[change.Task] = true
		}
		if !strings.Contains(rep.More, fmt.Sprintf("skip=%d.", len(seen))) {
			break
		}
	}
	if len(seen) != 51 {
		t.Errorf("saw %d changes", len(seen))
	}

	whole := ""
	for rest := "start"; rest != ""; {
		from := strings.Count(whole, "\n")
		rep, _ := c.changes(fmt.Sprintf(`{"id":1,"task":"long","from_line":%d}`, from))
		whole += rep.Changes[0].Diff
		rest = rep.Changes[0].DiffRest
	}
	if got := strings.ReplaceAll(whole, "\n+", "\n"); got != "@@ -0,0 +1,600 @@\n"+long.String() {
		t.Errorf("the parts give %d bytes of %d", len(got), long.Len())
	}
}

func TestRequestsGrowWithTheChanges(t *testing.T) {
	requests := func(quietTasks int) int32 {
		m := dryRun()
		for i := range quietTasks {
			m.add(taskOK, "web", letters(i), fields{"changed": false})
			m.skip("web", "Optional", "copy")
		}
		m.change("web", "app", "a\n", "b\n")
		m.connect(t).changes(`{"id":1}`)
		return m.requests.Load()
	}
	if short, long := requests(1000), requests(5000); long != short || short > 8 {
		t.Errorf("%d requests for a short log, and %d for a long one", short, long)
	}
}

// BenchmarkChangesOf3000Hosts gives each host a file of 20 kB with an address of its own, before and after.
func BenchmarkChangesOf3000Hosts(b *testing.B) {
	live := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC() // the first only ages the stand-in's pooled buffers
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc) / (1 << 20)
	}
	m := dryRun()
	file := strings.Repeat("a line that stays as it was, 40 bytes.\n", 500)
	for i := range 3000 {
		m.change(fmt.Sprint("web", i), "app", file, fmt.Sprintf("%slisten 10.0.%d.%d\n", file, i/250, i%250))
	}
	var held float64
	m.broken = func(r *http.Request) bool {
		if strings.Contains(r.FormValue("event__in"), notified) { // all changes have been read by now
			held = live()
		}
		return false
	}
	c := m.connect(b)
	before := live()
	for b.Loop() {
		m.requests.Store(0)
		if rep, text := c.changes(`{"id":1}`); len(rep.Changes) != 1 || rep.Changes[0].HostCount != 3000 {
			b.Fatal(text)
		}
	}
	b.ReportMetric(float64(m.requests.Load()), "requests")
	b.ReportMetric(held-before, "MiB-held")
}
