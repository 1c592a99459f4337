package demo

import (
	"fmt"
	"os"
	"slices"
)

// file is one that a task writes. In its texts, $host and $variable stand for the host's.
type file struct{ Path, Before, After string }

// written is the result of the task. As in Ansible, it has both files whole, or with diffs off neither.
func (f file) written(host *row, vars object, diffMode bool) object {
	fill := func(content string) string {
		return os.Expand(content, func(name string) string { return text(merged(vars, object{"host": host.name()})[name]) })
	}
	diff := []any{}
	if diffMode {
		diff = append(diff, object{"before_header": f.Path, "before": fill(f.Before), "after": fill(f.After)})
	}
	return object{"changed": true, "dest": f.Path, "diff": diff}
}

func batches(hosts []*row, serial []int) (all [][]*row) {
	if len(serial) == 0 {
		return [][]*row{hosts}
	}
	for len(hosts) > 0 {
		size := min(serial[min(len(all), len(serial)-1)], len(hosts))
		all = append(all, hosts[:size])
		hosts = hosts[size:]
	}
	return all
}

// playBatch takes some hosts through a play, counts their results in recap, and reports whether the play goes on.
func (a *aap) playBatch(run *row, book playbook, n int, hosts []*row, recap map[*row]map[string]int) bool {
	play := object{
		"playbook": text(run.fields["playbook"]), "play": book.Play, "play_pattern": "all",
		"play_uuid": fmt.Sprintf("play-%d_%d", run.id, n+1),
	}
	a.emit(run, "playbook_on_play_start", banner("PLAY ["+book.Play+"]"), play, nil)
	for _, host := range hosts {
		recap[host] = map[string]int{}
	}
	failed := func(host *row) bool { return recap[host]["failures"]+recap[host]["dark"] > 0 }
	notified := map[string][]*row{}
	for i, t := range book.Tasks {
		left := where(hosts, func(host *row) bool {
			return !failed(host) && (!t.Handler || slices.Contains(notified[t.Name], host))
		})
		if left == nil {
			continue
		}
		title := "TASK ["
		if t.Handler {
			title = "RUNNING HANDLER ["
			for _, host := range left {
				notice := merged(play, object{"host": host.name(), "handler": t.Name})
				a.emit(run, "playbook_on_notify", "", notice, ofHost(host))
			}
		}
		data := merged(play, object{
			"task": t.Name, "task_action": t.Action, "task_uuid": fmt.Sprintf("task-%d-%d", run.id, i),
			"task_path": fmt.Sprintf("/runner/project/%s:%d", play["playbook"], 5+6*i),
		})
		start := merged(data, object{"is_conditional": t.Handler})
		a.emit(run, "playbook_on_task_start", banner(title+t.Name+"]"), start, nil)
		for _, host := range left {
			a.emit(run, "runner_on_start", "", merged(data, object{"host": host.name()}), ofHost(host))
			for _, count := range a.runTask(run, host, t, data) {
				recap[host][count]++
				if count == "changed" {
					notified[t.Notify] = append(notified[t.Notify], host)
				}
			}
		}
		if book.Serial != nil && slices.ContainsFunc(hosts, failed) {
			a.emit(run, "playbook_on_no_hosts_remaining", banner("NO MORE HOSTS LEFT"), play, nil)
			return false
		}
	}
	return true
}

func ofHost(host *row) object { return object{"host": host.fields["id"], "host_name": host.name()} }
