package eda

import (
	"fmt"
	"slices"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/internal/distinct"
	"github.com/aap-mcp/aap-mcp/server/internal/fit"
	"github.com/aap-mcp/aap-mcp/server/internal/logtext"
	"github.com/aap-mcp/aap-mcp/server/internal/rest"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
)

const (
	maxReport = 4000 // bytes
	// reserved is for the instance's name, which the guard may add.
	reserved = 150
	// fullSize is the most characters of the reason. Every other limit is a share of it.
	fullSize = 1200
)

// report is the diagnosis of an activation. Its summary, notes and advice are all our own words.
type report struct {
	Summary       string         `json:"summary"`
	Untrusted     string         `json:"untrusted"`
	ID            int64          `json:"id"`
	Name          string         `json:"name"`
	Status        string         `json:"status"`
	Message       string         `json:"status_message,omitempty"`
	Restarts      int            `json:"restart_count"`
	RestartComing *bool          `json:"restart_coming,omitempty"`
	FailedAt      string         `json:"failed_at,omitempty"`
	Reason        string         `json:"reason,omitempty"`
	LogEnd        string         `json:"log_end,omitempty"`
	Project       *project       `json:"project,omitempty"`
	Events        *events        `json:"events,omitempty"`
	Streams       []stream       `json:"event_streams,omitempty"`
	Fired         []firedRule    `json:"rules_fired,omitempty"`
	Silent        []silentRule   `json:"rules_with_no_firing_found,omitempty"`
	Failed        []failedAction `json:"failed_actions,omitempty"`
	Notes         []string       `json:"notes,omitempty"`
	Next          []string       `json:"next,omitempty"`
	Link          string         `json:"link"`
}

type events struct {
	Processed int    `json:"processed"`
	Matched   int    `json:"matched"`
	Last      string `json:"last_received,omitempty"`
}

type firedRule struct {
	Name   string `json:"name"`
	Times  int    `json:"times"`
	Failed int    `json:"failed,omitempty"`
	Last   string `json:"last"`
}

type silentRule struct {
	Name      string `json:"name"`
	Condition string `json:"condition"`
	Disabled  bool   `json:"disabled,omitempty"`
}

type failedAction struct {
	Rule      string `json:"rule"`
	AuditRule int64  `json:"audit_rule"`
	Action    string `json:"action"`
	Times     int    `json:"times"`
	Reason    string `json:"reason,omitempty"`
	Job       int64  `json:"job,omitempty"`
	URL       string `json:"url,omitempty"`
}

func (r *report) say(sentence string) { r.Summary = strings.TrimSpace(r.Summary + " " + sentence) }

func (r *report) note(sentence string) { r.Notes = distinct.Append(r.Notes, sentence) }

func (r *report) advise(sentence string) { r.Next = distinct.Append(r.Next, sentence) }

// known reports whether a read worked. If not, the report says what it lacks.
func (r *report) known(err error, what string) bool {
	switch status := rest.Status(err); {
	case err == nil:
		return true
	case status != 0:
		r.note(fmt.Sprintf("%s could not be read: EDA answered %d.", what, status))
	default:
		r.note(what + " could not be read.")
	}
	return false
}

// json writes the largest form of the report that is within maxReport.
func (r *report) json(rules *scrub.Rules) (data []byte) {
	fit.Tighten(fullSize, func(size int) bool {
		data = rules.JSON(scrub.Marshal(r.cut(size))) // a mask can be longer than its secret
		return len(data) <= maxReport-reserved
	})
	return data
}

// cut gives a copy whose texts and lists are within their shares of size.
func (r *report) cut(size int) report {
	out := *r
	out.Notes = slices.Clone(r.Notes)
	name := func(text string) string { return fit.Phrase(text, max(size/8, 30)) }
	reason := func(text string) string { return logtext.Telling(text, max(size/3, 30)) }
	items := size / 100

	out.Name, out.Status, out.FailedAt = name(r.Name), name(r.Status), name(r.FailedAt)
	out.Message = fit.Phrase(r.Message, size/3)
	if r.Message == r.Reason {
		out.Message = ""
	}
	out.Reason = logtext.Telling(r.Reason, max(size, 30))
	out.LogEnd = fit.Lines(r.LogEnd, size/2, fit.Tail)
	if p := r.Project; p != nil {
		out.Project = &project{
			ID: p.ID, Name: name(p.Name), ImportState: name(p.ImportState), ImportError: reason(p.ImportError),
		}
	}
	if e := r.Events; e != nil {
		out.Events = &events{e.Processed, e.Matched, name(e.Last)}
	}
	out.Streams = first(&out, r.Streams, items, "event streams", func(s *stream) {
		s.Name, s.Last, s.TestError = name(s.Name), name(s.Last), reason(s.TestError)
	})
	out.Fired = first(&out, r.Fired, items, "rules that fired", func(f *firedRule) {
		f.Name, f.Last = name(f.Name), name(f.Last)
	})
	out.Silent = first(&out, r.Silent, items, "rules with no firing", func(s *silentRule) {
		s.Name, s.Condition = name(s.Name), fit.Phrase(s.Condition, size/4)
	})
	out.Failed = first(&out, r.Failed, items, "failed actions", func(a *failedAction) {
		a.Rule, a.Action, a.Reason = name(a.Rule), name(a.Action), reason(a.Reason)
		if len(a.URL) > size/2 { // a part of one is no use
			a.URL = ""
		}
	})
	return out
}

// first copies and shortens the first n items of a list, and notes how many more there are.
func first[T any](r *report, all []T, n int, what string, shorten func(*T)) []T {
	kept := slices.Clone(fit.Items(all, n, fit.Head))
	for i := range kept {
		shorten(&kept[i])
	}
	if more := len(all) - len(kept); more > 0 {
		r.note(fmt.Sprintf("Left out to fit: %d of the %s.", more, what))
	}
	return kept
}
