package demo

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
)

type playbook struct {
	Play   string
	Serial []int // the sizes of its batches, of which the last repeats; any failure then ends the play
	Tasks  []task
}

type task struct {
	Name, Action string
	Changes      bool
	File         *file  // what it writes
	Notify       string // the handler that its change calls for
	Handler      bool   // it runs only when notified
	When         object // the variables with which a host fails
	Result       object // that failure
	Ignored      bool
}

func (t task) fails(vars object) bool {
	for name, value := range t.When {
		if text(vars[name]) != text(value) {
			return false
		}
	}
	return t.When != nil
}

func (a *aap) playbooks() []string {
	names := slices.Sorted(maps.Keys(a.world.Playbooks))
	return slices.DeleteFunc(names, func(name string) bool { return name == "project_update.yml" })
}

// hostVariables are a host's variables in a run, in Ansible's order of precedence.
func (a *aap) hostVariables(run, host *row) object {
	groups, _ := a.sublist(host, "all_groups")
	vars := object{}
	for _, from := range without(slices.Concat([]*row{a.follow(host, "inventory")}, groups, []*row{host}), nil) {
		maps.Copy(vars, variables(from.fields["variables"]))
	}
	return merged(vars, variables(run.fields["extra_vars"]))
}

// emit adds an event to a run, with its lines of output.
func (a *aap) emit(run *row, event, stdout string, data, more object) {
	first := len(run.output)
	if stdout != "" {
		run.output = slices.AppendSeq(run.output, strings.Lines(stdout+"\n"))
	}
	a.insert("job_events", merged(pick(data, "playbook", "play", "task"), more, object{
		"job": run.id, "event": event, "counter": len(a.children(run, "job_events")) + 1, "event_data": data,
		"stdout": stdout, "start_line": first, "end_line": len(run.output),
	}))
}

func banner(title string) string {
	return "\n" + title + " " + strings.Repeat("*", max(3, 79-len(title)))
}

func coloured(colour int, line string) string {
	return fmt.Sprintf("\x1b[0;%dm%s\x1b[0m", colour, line)
}

// execute makes up a run's events and output, and returns its status.
func (a *aap) execute(run *row) string {
	book, hosts := a.world.Playbooks[text(run.fields["playbook"])], a.targets(run)
	switch {
	case run.is("inventory_updates"):
		source := cmp.Or(text(run.fields["source_path"]), "the source")
		a.emit(run, "verbose", "Read "+source+"; no host changed.", object{}, nil)
		return "successful"
	case run.is("project_updates"):
		hosts = []*row{{kind: a.kinds["hosts"], fields: object{"name": "localhost"}}}
	case run.is("ad_hoc_commands"):
		module := task{Name: run.name(), Action: run.name(), Changes: run.name() != "ping" && run.name() != "setup"}
		book = playbook{Play: "Ad hoc command", Tasks: []task{module}}
	}
	if hosts == nil && a.visible(run).hosts != nil { // with an empty inventory, Ansible only warns
		a.emit(run, "verbose", coloured(31, "ERROR! The limit leaves no host to run on."), object{}, nil)
		return "failed"
	}
	recap := map[*row]map[string]int{}
	var reached []*row
	for n, batch := range batches(hosts, book.Serial) {
		reached = append(reached, batch...)
		if !a.playBatch(run, book, n, batch, recap) {
			break
		}
	}
	return a.summarize(run, reached, recap)
}

// runTask emits a task's result on a host, and names the recap's counts that it adds to.
func (a *aap) runTask(run, host *row, t task, data object) (counts []string) {
	event, result, counts := "runner_on_ok", object{"changed": t.Changes}, []string{"ok"}
	line := coloured(32, "ok: ["+host.name()+"]")
	fatal := func(word string) string {
		shown, _ := json.Marshal(result)
		return coloured(31, fmt.Sprintf("fatal: [%s]: %s! => %s", host.name(), word, shown))
	}
	switch vars := a.hostVariables(run, host); {
	case a.world.Unreachable.fails(vars):
		event, result, counts = "runner_on_unreachable", a.world.Unreachable.Result, []string{"dark"}
		line = fatal("UNREACHABLE")
	case run.fields["job_type"] == "check" && (t.Action == "command" || t.Action == "shell"):
		event, result, counts = "runner_on_skipped", object{"changed": false}, []string{"skipped"}
		line = coloured(36, "skipping: ["+host.name()+"]")
	case t.fails(vars) && t.Ignored:
		event, result, counts = "runner_on_failed", t.Result, []string{"ok", "ignored"}
		line = fatal("FAILED") + "\n...ignoring"
	case t.fails(vars):
		event, result, counts = "runner_on_failed", t.Result, []string{"failures"}
		line = fatal("FAILED")
	case t.Changes:
		if t.File != nil {
			result = t.File.written(host, vars, run.fields["diff_mode"] == true)
		}
		line, counts = coloured(33, "changed: ["+host.name()+"]"), []string{"ok", "changed"}
	}
	data = merged(data, object{"host": host.name(), "res": result, "ignore_errors": t.Ignored})
	ending := object{"changed": result["changed"] == true, "failed": counts[0] == "dark" || counts[0] == "failures"}
	a.emit(run, event, line, data, merged(ofHost(host), ending))
	return counts
}

func (a *aap) summarize(run *row, hosts []*row, recap map[*row]map[string]int) string {
	status := "successful"
	lines := banner("PLAY RECAP")
	worst := map[string]int{} // the number of hosts, by the worst that happened on each
	stats := object{}
	for _, name := range []string{"ok", "changed", "failures", "dark", "skipped", "ignored", "rescued", "processed"} {
		stats[name] = object{}
	}
	for _, host := range hosts {
		n := recap[host]
		n["processed"] = 1
		failed := n["failures"]+n["dark"] > 0
		if failed {
			status = "failed"
		}
		lines += fmt.Sprintf("\n%-26s : ok=%d changed=%d unreachable=%d failed=%d skipped=%d rescued=0 ignored=%d",
			host.name(), n["ok"], n["changed"], n["dark"], n["failures"], n["skipped"], n["ignored"])
		order := []string{"dark", "failures", "changed", "ok", "skipped"}
		worst[order[slices.IndexFunc(order, func(name string) bool { return n[name] > 0 })]]++
		summary := object{"job": run.id, "host": host.id, "host_name": host.name(), "failed": failed}
		for name, count := range n {
			summary[name] = count
			stats[name].(object)[host.name()] = count
		}
		if run.is("jobs") {
			host.fields["last_job"] = run.id
			host.fields["has_active_failures"] = failed
			host.fields["last_job_host_summary"] = a.insert("job_host_summaries", summary).id
		}
	}
	a.emit(run, "playbook_on_stats", lines, stats, object{"failed": status == "failed"})
	run.fields["host_status_counts"] = worst
	return status
}

var colours = regexp.MustCompile("\x1b\\[[0-9;]*m")

// output answers stdout/ with AWX's quirks: only json takes a range, and only txt has no colours.
func output(r request, run *row) reply {
	format, all := r.query.Get("format"), strings.Join(run.output, "")
	switch {
	case format == "json" || format == "" && strings.Contains(r.accept, "json"):
		total := len(run.output)
		start := number(r.query.Get("start_line"))
		end := min(number(cmp.Or(r.query.Get("end_line"), text(total))), total)
		if start < 0 {
			start += total
		}
		from := min(max(start, 0), total)
		return ok(object{
			"range":   object{"start": start, "end": end, "absolute_end": total},
			"content": strings.Join(run.output[from:max(from, end)], ""),
		})
	case r.accept == "application/json":
		return refuse(http.StatusNotAcceptable, "Could not satisfy the request Accept header.")
	case strings.HasPrefix(format, "ansi"):
		return ok(plain(all))
	}
	return ok(plain(colours.ReplaceAllString(all, "")))
}
