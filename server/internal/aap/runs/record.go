package runs

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"time"
)

// The kinds of event.
const (
	playStarted = "playbook_on_play_start" // once for each batch of a serial play
	noneMatched = "playbook_on_no_hosts_matched"
	noneLeft    = "playbook_on_no_hosts_remaining"
	taskStarted = "playbook_on_task_start"
	notified    = "playbook_on_notify"
	recapEvent  = "playbook_on_stats"
	hostStarted = "runner_on_start"
	taskOK      = "runner_on_ok"
	itemOK      = "runner_item_on_ok"
	taskSkipped = "runner_on_skipped"
	taskFailed  = "runner_on_failed"
	itemFailed  = "runner_item_on_failed"
	unreachable = "runner_on_unreachable"
)

// record is an event as AAP stores it. Nothing in it is scrubbed.
type record struct {
	Kind     string `json:"event"`
	Counter  int64  `json:"counter"`
	Created  string `json:"created"`
	Changed  bool   `json:"changed"`
	HostName string `json:"host_name"`
	Task     string `json:"task"`
	Stdout   string `json:"stdout"`
	Line     int    `json:"start_line"`
	Data     struct {
		recap
		Play         string          `json:"play"`
		PlayID       string          `json:"play_uuid"`
		Pattern      string          `json:"play_pattern"`
		Host         string          `json:"host"`
		Task         string          `json:"task"`
		TaskID       string          `json:"task_uuid"`
		TaskPath     string          `json:"task_path"`
		Action       string          `json:"task_action"`
		IsHandler    bool            `json:"is_conditional"`
		Handler      string          `json:"handler"`
		IgnoreErrors bool            `json:"ignore_errors"`
		Result       json.RawMessage `json:"res"`
	} `json:"event_data"`
}

func (e *record) host() string { return cmp.Or(e.Data.Host, e.HostName) }

func (e *record) task() string { return cmp.Or(e.Data.Task, e.Task) }

func (e *record) failed() bool { return e.Kind == taskFailed || e.Kind == itemFailed }

// projectFolder is the same for every job in a container, and has a job's own id outside of one.
var projectFolder = regexp.MustCompile(`^(/runner|.*?/awx_\d+_\w+)/project/`)

// source is the task's file and line.
func (e *record) source() string {
	return e.Data.TaskPath[len(projectFolder.FindString(e.Data.TaskPath)):]
}

func (e *record) sameTask(other *record) bool {
	return e.source() == other.source() && e.task() == other.task()
}

func (e *record) time() (time.Time, error) { return time.Parse(time.RFC3339, e.Created) }

// recap counts, for each host, how its tasks ended.
type recap struct {
	Failures  map[string]int `json:"failures"`
	Dark      map[string]int `json:"dark"`
	Rescued   map[string]int `json:"rescued"`
	Changed   map[string]int `json:"changed"`
	OK        map[string]int `json:"ok"`
	Skipped   map[string]int `json:"skipped"`
	Processed map[string]int `json:"processed"`
}

func (r *recap) changes() (total int) {
	for _, n := range r.Changed {
		total += n
	}
	return total
}

// hostCounts counts each host once, by the worst that became of it, as AAP's host_status_counts does.
func (r *recap) hostCounts() map[string]int {
	counts := map[string]int{}
	names := []string{"dark", "failures", "changed", "ok", "skipped"}
	columns := []map[string]int{r.Dark, r.Failures, r.Changed, r.OK, r.Skipped}
	for host := range r.Processed {
		if at := slices.IndexFunc(columns, func(column map[string]int) bool { return column[host] > 0 }); at >= 0 {
			counts[names[at]]++
		}
	}
	return counts
}
