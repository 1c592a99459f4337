package runs

import (
	"cmp"
	"context"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server/internal/distinct"
	"github.com/aap-mcp/aap-mcp/server/internal/logtext"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
)

// fewPages are read without first sorting out what matters.
const fewPages = 5

// event is what a diagnosis needs of a failure.
type event struct {
	kind, host   string
	counter      int64
	line         int
	task, source string
	taskID       string
	delegate     string // the host that the task ran on, if that is another
	ignored      bool
	dropped      bool // AAP did not store the result, for its size
	reason       reason
	items        []reason // of a loop
}

// batch is one start of a play. A serial play has several.
type batch struct {
	counter       int64
	playID        string
	name, pattern string // not scrubbed
}

// outline is the course of a playbook.
type outline struct {
	batches   []batch
	unmatched []string // the plays that matched no host
	gaveUp    bool     // Ansible said that no hosts are left
	recap     *recap   // nil until the playbook has ended
}

var outlineKinds = []string{playStarted, noneMatched, noneLeft, recapEvent}

// add takes in an event of one of outlineKinds.
func (o *outline) add(r *run, e *record) {
	switch e.Kind {
	case playStarted:
		playID, _, _ := strings.Cut(e.Data.PlayID, "_") // later batches are numbered
		o.batches = append(o.batches, batch{e.Counter, playID, e.Data.Play, e.Data.Pattern})
	case noneMatched:
		name := r.short(cmp.Or(e.Data.Play, e.Data.Pattern), 80)
		o.unmatched = distinct.Append(o.unmatched, name)
	case noneLeft:
		o.gaveUp = true
	case recapEvent:
		o.recap = new(e.Data.recap)
	}
}

// history is the failures of a run, in order.
type history struct {
	outline
	events        []*event
	unreadIgnored int   // ignored failures that were only counted
	modern        bool  // a failure is worded as by ansible-core 2.19 or later
	gap           error // why some pages are missing
}

// history reads the failures, so that its cost follows their number and not the length of the run.
func (rd *reader) history(ctx context.Context, r *run) (*history, error) {
	h := &history{}
	add := func(e *record) { h.add(r, e) }
	covered, err := rd.scan(ctx, r, search{
		kinds:  slices.Concat([]string{taskFailed, unreachable, itemFailed}, outlineKinds),
		pages:  fewPages,
		enough: func(total int) bool { return total > fewPages*pageSize },
	}, add)
	if err != nil && covered.seen == 0 {
		return nil, err
	}
	h.gap = err
	if err == nil && covered.unseen() > 0 {
		h = &history{}
		rd.readByWeight(ctx, r, h)
	}
	// Events that arrive meanwhile push others on to the next page.
	slices.SortFunc(h.events, func(a, b *event) int { return cmp.Compare(a.counter, b.counter) })
	h.events = slices.CompactFunc(h.events, func(a, b *event) bool { return a.counter == b.counter && a.host == b.host })
	slices.SortFunc(h.batches, func(a, b batch) int { return cmp.Compare(a.counter, b.counter) })
	h.batches = slices.Compact(h.batches)
	recoverDropped(ctx, r, h.events)
	return h, nil
}

// readByWeight reads a long history, the real failures first and of the ignored ones only a sample.
func (rd *reader) readByWeight(ctx context.Context, r *run, h *history) {
	read := func(s search) coverage {
		covered, err := rd.scan(ctx, r, s, func(e *record) { h.add(r, e) })
		h.gap = cmp.Or(h.gap, err)
		return covered
	}
	read(search{kinds: outlineKinds, newestFirst: true, pages: 25})
	read(search{
		kinds: []string{taskFailed, unreachable}, filters: url.Values{"failed": {"true"}},
		newestFirst: true, pages: allPages,
	})
	// A loop's own event has its items too, unless it was too large.
	read(search{kinds: []string{itemFailed}, pages: fewPages})
	h.unreadIgnored = read(search{kinds: []string{taskFailed}, filters: url.Values{"failed": {"false"}}}).unseen()
}

// delegation finds the other host in "fatal: [web1 -> lb1(10.0.0.5)]".
var delegation = regexp.MustCompile(`(?m)^(?:fatal|failed): \[[^\]\n]+ -> ([^\]\n({]+)`)

func (h *history) add(r *run, raw *record) {
	if raw.Kind != taskFailed && raw.Kind != itemFailed && raw.Kind != unreachable {
		h.outline.add(r, raw)
		return
	}
	result := gjson.ParseBytes(raw.Data.Result)
	printed := scrub.Clean(raw.Stdout)
	e := &event{
		kind: raw.Kind, host: raw.host(), counter: raw.Counter, line: raw.Line,
		task: r.short(raw.task(), 150), source: r.short(raw.source(), 200), taskID: raw.Data.TaskID,
		ignored: raw.Data.IgnoreErrors, dropped: len(raw.Data.Result) <= len("{}"),
		reason: r.reason(result),
	}
	if found := delegation.FindStringSubmatch(printed); found != nil {
		e.delegate = strings.Clone(r.short(found[1], 150))
	}
	if e.dropped {
		e.reason = r.printedReason(raw.Stdout)
	}
	for _, item := range result.Get("results").Array() {
		if item.Get("failed").Bool() || item.Get("unreachable").Bool() {
			e.items = append(e.items, r.reason(item))
		}
	}
	h.modern = h.modern || strings.HasPrefix(printed, "[ERROR]: ")
	h.events = append(h.events, e)
}

// recoverDropped reads from the output the results that were too large to store.
func recoverDropped(ctx context.Context, r *run, events []*event) {
	byLine := map[int]*event{}
	for _, e := range events {
		if e.dropped && !e.ignored {
			byLine[e.line] = e
		}
	}
	if len(byLine) == 0 {
		return
	}
	var open *event // since ansible-core 2.19 an event has other lines before its result
	// If this fails, the start of the line, which the event has, must do.
	_ = r.log.Each(ctx, "", func(line logtext.Line) {
		open = cmp.Or(byLine[line.Number], open)
		if open != nil && strings.Contains(line.Text, "["+open.host) {
			open.reason = r.printedReason(line.Text)
			open = nil
		}
	})
}
