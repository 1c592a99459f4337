package runs

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// Modules, by what it means that a dry run skipped one. An event does not say why it was skipped.
var (
	// commands are skipped whatever their condition says.
	commands = strings.Fields(`command shell raw script expect uri win_command win_shell`)
	// inert modules change no host.
	inert = strings.Fields(`debug assert fail set_fact set_stats meta pause stat find slurp setup gather_facts ping
		include_vars add_host group_by package_facts service_facts wait_for wait_for_connection validate_argument_spec`)
	// checkable modules can do a dry run, and includes have none to do, so their condition was false.
	checkable = strings.Fields(`copy template file lineinfile blockinfile replace service systemd systemd_service package
		apt yum dnf dnf5 pip user group cron git hostname apt_repository yum_repository known_hosts
		include_tasks include_role`)
)

// Why a task is unchecked.
const (
	skippedCommand = "a dry run skips commands"
	skippedModule  = "skipped: its module cannot do a dry run, or its condition was false"
)

// skippedPages bounds what is read of the skipped results, which grow with the log and not with the changes.
const skippedPages = 3

func moduleOf(e *record) string { return e.Data.Action[strings.LastIndexByte(e.Data.Action, '.')+1:] }

// readSkipped finds the tasks that a dry run could not check.
func (g *gathering) readSkipped(ctx context.Context, job *run) error {
	skipped := search{kinds: []string{taskSkipped}, filters: g.selection.filters(job), pages: skippedPages}
	covered, err := g.rd.scan(ctx, job, skipped, func(e *record) {
		switch module := moduleOf(e); {
		case slices.Contains(inert, module):
		case slices.Contains(checkable, module):
			g.conditional.add(job, e, e.task(), "")
		case slices.Contains(commands, module):
			g.unchecked.add(job, e, e.task(), skippedCommand)
		default:
			g.unchecked.add(job, e, e.task(), skippedModule)
		}
	})
	if err != nil || covered.unseen() == 0 {
		return err
	}
	g.partlyRead = true
	g.note(fmt.Sprintf("Of run %d's %d skipped results only the first %d were read, so more tasks and hosts may be "+
		"unchecked. Give a host to see all of its.", job.ID, covered.total, covered.seen))

	// Each task starts once, however many hosts it has, so the commands can still be named.
	starts := search{kinds: []string{taskStarted}, pages: skippedPages}
	_, err = g.rd.scan(ctx, job, starts, func(e *record) {
		if slices.Contains(commands, moduleOf(e)) && !e.Changed && (g.selection.Task == "" || g.selection.Task == e.Task) {
			g.unchecked.add(job, e, e.task(), skippedCommand)
		}
	})
	return err
}

// Mention is a task or a handler, with its hosts where they are known.
type Mention struct {
	Task      string   `json:"task"`
	HostCount int      `json:"host_count,omitempty"`
	Hosts     []string `json:"hosts,omitempty"`
	Why       string   `json:"why,omitempty"`

	first eventID
}

// mentions collects them by name and reason.
type mentions map[[2]string]*Mention

func (m mentions) add(job *run, e *record, name, why string) {
	key := [2]string{name, why}
	if m[key] == nil {
		m[key] = &Mention{Task: job.short(name, 150), Why: why, first: eventID{job.ID, e.Counter}}
	}
	mention := m[key]
	if mention.first.job == job.ID {
		mention.first.counter = min(mention.first.counter, e.Counter)
	}
	if e.host() != "" {
		mention.Hosts = append(mention.Hosts, e.host())
	}
}

// list is in the order of the playbook.
func (m mentions) list() (all []Mention) {
	for _, mention := range m {
		mention.Hosts = union(mention.Hosts)
		mention.HostCount = len(mention.Hosts)
		all = append(all, *mention)
	}
	slices.SortFunc(all, func(a, b Mention) int { return a.first.compare(b.first) })
	return all
}
