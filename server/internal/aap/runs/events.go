package runs

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/tidwall/gjson"
	"golang.org/x/sync/errgroup"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/api"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/runlog"
)

const (
	taskFailed  = "runner_on_failed"
	itemFailed  = "runner_item_on_failed"
	unreachable = "runner_on_unreachable"
	recapEvent  = "playbook_on_stats"

	pageSize = 200
)

// event is what a diagnosis needs of a failure.
type event struct {
	kind, host   string
	counter      int64
	line         int
	task, source string
	taskID       string
	ignored      bool
	dropped      bool // AAP did not store the result, for its size
	reason       reason
	items        []reason // of a loop
}

// recap counts, for each host, how its tasks ended.
type recap struct {
	Failures  map[string]int `json:"failures"`
	Dark      map[string]int `json:"dark"`
	Rescued   map[string]int `json:"rescued"`
	Processed map[string]int `json:"processed"`
}

// history is the failures of a run, in order.
type history struct {
	mu     sync.Mutex
	events []*event
	recap  *recap // nil until the play has ended
	gap    error  // why some pages are missing
}

func (r *run) eventsPath() string {
	if r.Type == "job" {
		return r.path() + "job_events/"
	}
	return r.path() + "events/"
}

// history reads every failure, so that its cost follows their number and not
// the length of the run. failed=true would lose the ignored ones.
func (rd *reader) history(ctx context.Context, r *run) (*history, error) {
	h := &history{}
	count, size, err := rd.readEvents(ctx, r, 1, h)
	if err != nil {
		return nil, err
	}
	if size > 0 && count > size {
		var group errgroup.Group
		group.SetLimit(4)
		// The last page first: it has the recap, should time run out.
		for page := (count + size - 1) / size; page > 1 && ctx.Err() == nil; page-- {
			group.Go(func() error {
				_, _, err := rd.readEvents(ctx, r, page, h)
				return err
			})
		}
		h.gap = cmp.Or(group.Wait(), ctx.Err())
	}
	slices.SortFunc(h.events, func(a, b *event) int { return cmp.Compare(a.counter, b.counter) })
	// Events that arrive meanwhile push others on to the next page.
	h.events = slices.CompactFunc(h.events, func(a, b *event) bool { return a.counter == b.counter && a.host == b.host })
	recoverDropped(ctx, r, h.events)
	return h, nil
}

// readEvents takes one event at a time, since a page of talkative tasks can be
// larger than any reply that is read whole.
func (rd *reader) readEvents(ctx context.Context, r *run, page int, h *history) (count, size int, err error) {
	body, err := rd.Open(ctx, api.Request{Service: "controller", Path: api.Controller + r.eventsPath(), Query: url.Values{
		"event__in": {strings.Join([]string{taskFailed, unreachable, itemFailed, recapEvent}, ",")},
		"order_by":  {"counter"},
		"page_size": {strconv.Itoa(pageSize)},
		"page":      {strconv.Itoa(page)},
	}})
	if err != nil {
		return 0, 0, err
	}
	defer body.Close()
	count, err = eachResult(body, func(raw json.RawMessage) {
		size++
		h.add(r, gjson.ParseBytes(raw))
	})
	if err != nil {
		err = fmt.Errorf("the events of %s %d could not be read: %w", r.noun(), r.ID, err)
	}
	return count, size, err
}

func eachResult(body io.Reader, visit func(json.RawMessage)) (count int, err error) {
	decoder := json.NewDecoder(body)
	var raw json.RawMessage
	for _, err = decoder.Token(); err == nil && decoder.More(); {
		var name json.Token
		name, err = decoder.Token()
		switch name {
		case nil:
		case "count":
			err = decoder.Decode(&count)
		case "results":
			for _, err = decoder.Token(); err == nil && decoder.More(); {
				err = decoder.Decode(&raw)
				if err == nil {
					visit(raw)
				}
			}
			if err == nil {
				_, err = decoder.Token()
			}
		default:
			err = decoder.Decode(&raw)
		}
	}
	return count, err
}

func (h *history) add(r *run, raw gjson.Result) {
	fields := raw.Map()
	kind := fields["event"].Str
	if kind == recapEvent {
		var counts recap
		if json.Unmarshal([]byte(fields["event_data"].Raw), &counts) == nil {
			h.mu.Lock()
			defer h.mu.Unlock()
			h.recap = &counts
		}
		return
	}
	if kind != taskFailed && kind != itemFailed && kind != unreachable {
		return
	}
	data := fields["event_data"].Map()
	// Cloned, or each small string would hold its whole event in memory.
	e := &event{
		kind:    strings.Clone(kind),
		host:    strings.Clone(cmp.Or(data["host"].Str, fields["host_name"].Str)),
		counter: fields["counter"].Int(),
		line:    int(fields["start_line"].Int()),
		task:    strings.Clone(r.short(cmp.Or(data["task"].Str, fields["task"].Str), 150)),
		source:  strings.Clone(r.short(strings.TrimPrefix(data["task_path"].Str, "/runner/project/"), 200)),
		taskID:  strings.Clone(data["task_uuid"].Str),
		ignored: data["ignore_errors"].Bool(),
		dropped: len(data["res"].Raw) <= len("{}"),
		reason:  r.reason(data["res"]),
	}
	if e.dropped {
		e.reason = r.printedReason(fields["stdout"].Str)
	}
	for _, item := range data["res"].Get("results").Array() {
		if item.Get("failed").Bool() || item.Get("unreachable").Bool() {
			e.items = append(e.items, r.reason(item))
		}
	}
	h.mu.Lock()
	defer h.mu.Unlock()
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
	// If this fails, the start of the line, which the event has, must do.
	_ = r.log.Each(ctx, "", func(line runlog.Line) {
		if e := byLine[line.Number]; e != nil && strings.Contains(line.Text, "["+e.host) {
			e.reason = r.printedReason(line.Text)
		}
	})
}
