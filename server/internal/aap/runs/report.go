package runs

import (
	"fmt"
	"slices"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/internal/distinct"
	"github.com/aap-mcp/aap-mcp/server/internal/fit"
	"github.com/aap-mcp/aap-mcp/server/internal/headline"
	"github.com/aap-mcp/aap-mcp/server/internal/logtext"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
)

// reportLimit is in bytes. It leaves a little of 4,000 for the last scrub.
const reportLimit = 3900

// Report is the diagnosis of a run. All its text is scrubbed, but for the names of hosts.
type Report struct {
	Untrusted string `json:"untrusted"`
	ID        int64  `json:"id"`
	Type      string `json:"type"`
	Name      string `json:"name"`
	Status    string `json:"status"`
	Cause     string `json:"cause"`

	FailedHostCount int       `json:"failed_host_count"`
	HostCount       int       `json:"host_count,omitempty"`
	Failures        []Failure `json:"failures"`
	MoreFailures    string    `json:"more_failures,omitempty"`
	IgnoredCount    int       `json:"ignored_count,omitempty"`
	Ignored         []Failure `json:"ignored,omitempty"`
	RescuedCount    int       `json:"rescued_count,omitempty"`
	Rescued         []Failure `json:"rescued,omitempty"`

	// Where a play that was cut short left its hosts. A count is nil if it is not known.
	StoppedHostCount   *int          `json:"stopped_host_count,omitempty"`
	StoppedHosts       []StoppedHost `json:"stopped_hosts,omitzero"`
	UnreachedHostCount *int          `json:"unreached_host_count,omitempty"`
	UnreachedHosts     []string      `json:"unreached_hosts,omitzero"`
	ResumeLimit        string        `json:"resume_limit,omitempty"`

	Activity
	InterruptedTask string    `json:"interrupted_task,omitempty"`
	Output          string    `json:"output,omitempty"`
	Related         []Related `json:"related_runs,omitempty"`
	NotRun          []string  `json:"nodes_not_run,omitempty"`
	Notes           []string  `json:"notes,omitempty"`
	Next            string    `json:"next,omitempty"`
	Link            string    `json:"link"`

	recap       *recap // nil unless one playbook has ended
	failedHosts []string
	rollout     *rollout // nil unless the play was cut short, or may have been
	remedy      string   // for a well-known cause
	hollow      bool     // it succeeded, but left something undone
}

// StoppedHost began a play and did not finish it.
type StoppedHost struct {
	Host     string `json:"host"`
	LastTask string `json:"last_task,omitempty"` // the last that it completed, not counting skipped ones
}

// Failure is one reason, and the hosts that it struck.
type Failure struct {
	Run         int64    `json:"run,omitempty"` // the first that had it, when that is not the run asked about
	HostCount   int      `json:"host_count"`
	Hosts       []string `json:"hosts"`
	Task        string   `json:"task,omitempty"`
	Source      string   `json:"source,omitempty"`
	Unreachable bool     `json:"unreachable,omitempty"`
	Delegate    string   `json:"delegate,omitempty"` // the host that the task ran on in their place
	Message     string   `json:"message"`
	Varies      bool     `json:"message_varies,omitempty"`
	NoLog       bool     `json:"no_log,omitempty"`
	RC          *int64   `json:"rc,omitempty"`
	Item        string   `json:"item,omitempty"`
	ItemCount   int      `json:"item_count,omitempty"`
	Attempts    int64    `json:"attempts,omitempty"`
	After       string   `json:"after,omitempty"` // the failure that led to this one

	reason string // the same for entries that are one reason
}

// Reason is the same for failures that have one reason, in any run of a playbook.
func (e Failure) Reason() string { return e.reason }

// Related is a run that the one asked about depends on.
type Related struct {
	Node   string `json:"node,omitempty"`
	ID     int64  `json:"id,omitempty"`
	Type   string `json:"type,omitempty"`
	Name   string `json:"name,omitempty"`
	Status string `json:"status"`
}

// addFailure takes in another run's entry. The slices of one job, or two nodes,
// may fail alike, and on the same hosts.
func (r *Report) addFailure(e Failure) {
	r.failedHosts = union(r.failedHosts, e.Hosts)
	r.FailedHostCount = len(r.failedHosts)
	if i := slices.IndexFunc(r.Failures, func(old Failure) bool { return old.reason == e.reason }); i >= 0 {
		r.Failures[i].Hosts = union(r.Failures[i].Hosts, e.Hosts)
		r.Failures[i].HostCount = len(r.Failures[i].Hosts)
	} else {
		r.Failures = append(r.Failures, e)
	}
}

func union(lists ...[]string) []string {
	return distinct.Sorted(slices.Concat(lists...))
}

// json writes the report within its limit, from the skip-th reason on. Detail
// goes before any reason does, and common reasons go before rare ones.
func (r Report) json(skip int) []byte {
	if len(r.Failures) > manyReasons {
		// The commonest, then from the rarest up.
		r.Failures = slices.Clone(r.Failures)
		slices.SortStableFunc(r.Failures[1:], func(a, b Failure) int { return a.HostCount - b.HostCount })
	}
	r.Failures = r.Failures[min(skip, len(r.Failures)):]
	for _, level := range detailLevels {
		if data := scrub.Marshal(r.trimmed(level)); len(data) <= reportLimit {
			return data
		}
	}
	r = r.trimmed(detailLevels[len(detailLevels)-1])
	all := r.Failures
	for shown := min(len(all)-1, 30); shown > 0; shown-- {
		r.Failures = all[:shown]
		r.MoreFailures = fmt.Sprintf("%d more reasons do not fit. Call again with skip=%d for them.",
			len(all)-shown, skip+shown)
		if data := scrub.Marshal(r); len(data) <= reportLimit {
			return data
		}
	}
	return fit.JSON(scrub.Marshal(r), reportLimit/4) // a character is at most four bytes
}

// detail is how much of each part a report keeps.
type detail struct {
	text   int // characters of a message
	hosts  int // names in a list
	others int // ignored and rescued failures
}

var detailLevels = []detail{{900, 20, 8}, {500, 10, 4}, {300, 5, 3}, {200, 3, 1}, {120, 1, 0}}

func (r Report) trimmed(level detail) Report {
	text, hosts, others := level.text, level.hosts, level.others
	trim := func(entries []Failure, text int) []Failure {
		out := make([]Failure, len(entries))
		for i, e := range entries {
			e.Hosts = fit.Items(e.Hosts, hosts, fit.Head)
			e.Message = logtext.Telling(e.Message, text)
			e.After = fit.Phrase(e.After, max(text, 200))
			e.Item = fit.Phrase(e.Item, text/2)
			out[i] = e
		}
		return out
	}
	r.Failures = trim(r.Failures, text)
	r.Ignored = trim(fit.Items(r.Ignored, others, fit.Head), min(text, 200))
	r.Rescued = trim(fit.Items(r.Rescued, others, fit.Head), min(text, 200))
	r.Cause = fit.Phrase(r.Cause, max(text, 400))
	r.Output = logtext.Telling(r.Output, 2*text)
	r.StoppedHosts = fit.Items(r.StoppedHosts, hosts, fit.Head)
	r.UnreachedHosts = fit.Items(r.UnreachedHosts, hosts, fit.Head)
	r.RunningHosts = fit.Items(r.RunningHosts, hosts, fit.Head)
	r.Notes = fit.Items(r.Notes, max(hosts, 2), fit.Head)
	r.Related = fit.Items(r.Related, max(hosts, 3), fit.Head)
	if extra := len(r.NotRun) - hosts; extra > 0 {
		r.NotRun = append(r.NotRun[:hosts:hosts], fmt.Sprintf("and %d more", extra))
	}
	return r
}

// gist is a message as part of a sentence.
func gist(message string) string {
	return strings.TrimRight(strings.Join(strings.Fields(logtext.Telling(message, 180)), " "), ".")
}

// some names one or two hosts, and counts more.
func some(hosts []string) string {
	if len(hosts) == 0 || len(hosts) > 2 {
		return headline.Count(len(hosts), "host")
	}
	return strings.Join(hosts, " and ")
}

// sentences joins those that are not empty.
func sentences(all ...string) string {
	return strings.Join(slices.DeleteFunc(all, func(s string) bool { return s == "" }), " ")
}
