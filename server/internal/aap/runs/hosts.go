package runs

import (
	"cmp"
	"maps"
	"slices"
)

// incident is one task's failure on one host.
type incident struct {
	*event
	reason  reason    // of the task, or of one item
	earlier *incident // the failure on this host just before, unless that was ignored
	rescued bool
}

// verdict sorts a run's failures by what came of them.
type verdict struct {
	failed, ignored, rescued []*incident
	failedHosts              map[string]bool
}

// sortFailures tells real failures from tolerated ones. Only ignore_errors marks an
// event; for a rescue or ignore_unreachable the recap's counts decide.
func (h *history) sortFailures(succeeded bool) verdict {
	v := verdict{failedHosts: map[string]bool{}}
	byHost := map[string][]*event{}
	items := map[[2]string][]reason{}
	delegates := map[[2]string]string{}
	for _, e := range h.events {
		key := [2]string{e.host, e.taskID}
		if e.kind == itemFailed {
			items[key] = append(items[key], e.reason)
			delegates[key] = cmp.Or(delegates[key], e.delegate)
			continue
		}
		if len(items[key]) >= len(e.items) {
			e.items = items[key]
		}
		e.delegate = cmp.Or(delegates[key], e.delegate)
		delete(items, key)
		delete(delegates, key)
		byHost[e.host] = append(byHost[e.host], e)
	}
	counts := h.recap
	if counts == nil && succeeded {
		counts = &recap{}
	}
	if counts != nil {
		for _, hosts := range []map[string]int{counts.Failures, counts.Dark} {
			for host, n := range hosts {
				if n > 0 {
					v.failedHosts[host] = true
					byHost[host] = append(byHost[host], nil...) // so that one with no event is judged too
				}
			}
		}
	}
	for _, host := range slices.Sorted(maps.Keys(byHost)) {
		v.sortFailuresOfHost(host, byHost[host], counts)
	}
	return v
}

func (v *verdict) sortFailuresOfHost(host string, events []*event, counts *recap) {
	total := map[string]int{}
	for _, e := range events {
		if !e.ignored {
			total[e.kind]++
		}
	}
	// A host stops at a real failure, so the tolerated ones are its first.
	tolerated := map[string]int{}
	if counts != nil {
		tolerated[unreachable] = total[unreachable] - counts.Dark[host]
		tolerated[taskFailed] = total[taskFailed]
		if counts.Failures[host] > 0 {
			tolerated[taskFailed] = min(counts.Rescued[host], total[taskFailed]-1)
		}
	}
	var earlier *incident
	explained := false
	for _, e := range events {
		spared := !e.ignored && tolerated[e.kind] > 0
		if spared {
			tolerated[e.kind]--
		}
		incidents := e.incidents()
		switch {
		case e.ignored || spared && e.kind == unreachable:
			v.ignored = append(v.ignored, incidents...)
			continue
		case spared:
			incidents[0].rescued = true
			v.rescued = append(v.rescued, incidents...)
		default:
			for _, in := range incidents {
				in.earlier = earlier
			}
			v.failed = append(v.failed, incidents...)
			v.failedHosts[host], explained = true, true
		}
		earlier = incidents[0]
	}
	if v.failedHosts[host] && !explained {
		v.failed = append(v.failed, &incident{
			event:  &event{kind: taskFailed, host: host},
			reason: reason{message: "The recap counts this host as failed, but no event that was read says why."},
		})
	}
}

// incidents are one for a task, or one for each failed item of its loop.
func (e *event) incidents() []*incident {
	if len(e.items) == 0 {
		return []*incident{{event: e, reason: e.reason}}
	}
	out := make([]*incident, len(e.items))
	for i, item := range e.items {
		item.attempts = cmp.Or(item.attempts, e.reason.attempts)
		out[i] = &incident{event: e, reason: item}
	}
	return out
}
