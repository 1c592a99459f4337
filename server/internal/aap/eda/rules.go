package eda

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strconv"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/api"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/lookup"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
	"github.com/aap-mcp/aap-mcp/server/internal/rest"
)

const (
	// auditPages bounds the requests for firings, and auditRows is the size of each.
	auditPages = 5
	auditRows  = 200
	// mostFailures is how many failed firings have their actions read.
	mostFailures = 12
)

// arrivals says whether events reach the rules.
func arrivals(a *activation, rep *report) {
	rep.Streams = a.Streams
	// Those in test mode go first, so that a cut keeps them.
	slices.SortStableFunc(rep.Streams, func(x, y stream) int { return rank(x.TestMode) - rank(y.TestMode) })
	if len(rep.Streams) > 0 && rep.Streams[0].TestMode {
		rep.say("An event stream is in test mode, so it forwards no events.")
		rep.advise("event_streams_retrieve shows a test event; turn test mode off to forward events.")
	}
	stats := a.Stats.Variables()
	if len(stats) == 0 {
		rep.say("It has not yet reported how many events arrived.")
		return
	}
	rep.Events = &events{}
	for _, ofRuleset := range stats {
		fields, _ := ofRuleset.(map[string]any)
		processed, _ := strconv.Atoi(model.ValueOf(fields["eventsProcessed"]).Text())
		matched, _ := strconv.Atoi(model.ValueOf(fields["eventsMatched"]).Text())
		rep.Events.Processed += processed
		rep.Events.Matched += matched
		rep.Events.Last = max(rep.Events.Last, model.ValueOf(fields["lastEventReceivedAt"]).Text())
	}
	switch {
	case rep.Events.Processed == 0:
		rep.say("By its last report, no event has reached its rules.")
	case rep.Events.Matched == 0:
		rep.say("Events arrive, but none has matched a rule's condition.")
	default:
		rep.say(fmt.Sprintf("Events have arrived, and %d of %d matched a rule.",
			rep.Events.Matched, rep.Events.Processed))
	}
	rep.note("Event counts come with a heartbeat, so they may be some minutes old.")
}

// rank sorts what is true first.
func rank(first bool) int {
	if first {
		return 0
	}
	return 1
}

// firing is one row of the rule audit.
type firing struct {
	ID       int64    `json:"id"`
	Name     string   `json:"name"`
	Status   string   `json:"status"`
	At       string   `json:"fired_at"`
	Instance model.ID `json:"activation_instance"`

	earlier int // failed firings of the same rule that come before it in the list
}

func actionFailed(status string) bool { return failed(status) || status == "canceled" }

// firings says which rules fired, which did not, and what became of their actions.
func (rd *reader) firings(ctx context.Context, a *activation, rep *report) {
	if a.SkipsAudit {
		rep.note("It has skip_audit_events on, so EDA keeps no full record of its firings.")
	}
	all, whole, err := rd.audit(ctx, a)
	if !rep.known(err, "The rule audit") {
		return
	}
	if !whole {
		rep.note("Only the newest part of the rule audit was read, so earlier firings are not counted.")
	}
	var failures []firing
	places := map[string]int{}
	for _, f := range all {
		if _, seen := places[f.Name]; !seen {
			places[f.Name] = len(rep.Fired)
			rep.Fired = append(rep.Fired, firedRule{Name: f.Name, Last: f.At})
		}
		rule := &rep.Fired[places[f.Name]]
		rule.Times++
		if actionFailed(f.Status) {
			f.earlier = rule.Failed
			rule.Failed++
			failures = append(failures, f)
		}
	}
	for _, set := range a.rulesets {
		for _, rule := range set.Rules {
			if _, fired := places[rule.Name]; !fired {
				disabled := rule.Enabled.Present && !rule.Enabled.IsTrue()
				rep.Silent = append(rep.Silent, silentRule{rule.Name, rule.Condition.Text(), disabled})
			}
		}
	}
	if len(all) == 0 {
		rep.say("No firing of a rule was found.")
		return
	}
	rep.say(fmt.Sprintf("Firings found: %d, of which %d had a failed action.", len(all), len(failures)))
	rd.failedActions(ctx, failures, rep)
}

// audit reads an activation's firings, the newest first, and says whether those are all.
func (rd *reader) audit(ctx context.Context, a *activation) (all []firing, whole bool, err error) {
	whole = len(a.Instances) <= auditPages
	for _, start := range a.Instances[:min(len(a.Instances), auditPages)] {
		id := strconv.FormatInt(start.ID, 10)
		page, err := rd.auditPage(ctx, "activation_instance_id", id)
		if err != nil {
			return nil, false, err
		}
		if slices.ContainsFunc(page.Results, func(f firing) bool { return string(f.Instance) != id }) {
			return rd.unfilteredAudit(ctx, a)
		}
		all = append(all, page.Results...)
		whole = whole && page.Next == ""
	}
	return all, whole, nil
}

// unfilteredAudit is for an EDA that ignores the filter, and gives the firings of every activation.
func (rd *reader) unfilteredAudit(ctx context.Context, a *activation) (all []firing, whole bool, err error) {
	own := map[model.ID]bool{}
	for _, start := range a.Instances {
		own[model.ID(strconv.FormatInt(start.ID, 10))] = true
	}
	for number := 1; number <= auditPages && !whole; number++ {
		page, err := rd.auditPage(ctx, "page", strconv.Itoa(number))
		if err != nil {
			return nil, false, err
		}
		all = append(all, slices.DeleteFunc(page.Results, func(f firing) bool { return !own[f.Instance] })...)
		whole = page.Next == ""
	}
	return all, whole, nil
}

func (rd *reader) auditPage(ctx context.Context, name, value string) (api.Page[firing], error) {
	query := url.Values{name: {value}, "page_size": {strconv.Itoa(auditRows)}}
	return get[api.Page[firing]](ctx, rd, "audit-rules/", query)
}

type action struct {
	Name    string `json:"name"`
	Status  string `json:"status"`
	Message string `json:"status_message"`
	URL     string `json:"url"`
}

// jobInURL finds the run in a link to either generation of the web interface.
var jobInURL = regexp.MustCompile(`/jobs/(?:[a-z]+/)?(\d{1,18})\b`)

func (rd *reader) failedActions(ctx context.Context, failures []firing, rep *report) {
	// Each rule's newest failure goes first, so that one busy rule does not hide the others.
	slices.SortStableFunc(failures, func(x, y firing) int { return x.earlier - y.earlier })
	if len(failures) > mostFailures {
		rep.note(fmt.Sprintf("The actions of only %d failed firings were read; audit_rules_list has the rest.",
			mostFailures))
		failures = failures[:mostFailures]
	}
	pages, err := lookup.Gather(failures, func(failure firing) (api.Page[action], error) {
		path := fmt.Sprintf("audit-rules/%d/actions/", failure.ID)
		return get[api.Page[action]](ctx, rd, path, url.Values{"page_size": {strconv.Itoa(auditRows)}})
	})
	rep.known(err, "The actions of a failed firing")
	for i, page := range pages {
		for _, each := range page.Results {
			if actionFailed(each.Status) {
				rd.addFailure(failures[i], each, rep)
			}
		}
	}
}

// addFailure counts an action that failed as an earlier one did, and lists any other.
func (rd *reader) addFailure(f firing, a action, rep *report) {
	found := failedAction{Rule: f.Name, AuditRule: f.ID, Action: a.Name, Times: 1, Reason: a.Message, URL: a.URL}
	if match := jobInURL.FindStringSubmatch(a.URL); match != nil {
		found.Job, _ = strconv.ParseInt(match[1], 10, 64)
		found.Reason = cmp.Or(found.Reason, "Its job ended as "+a.Status+".")
		if rest.SameOrigin(a.URL, rd.session.Base) {
			rep.advise("diagnose_job explains a failed action's job.")
		} else {
			rep.note("A job's url has another host than this instance, where its id may be that of an unrelated job.")
		}
	}
	at := slices.IndexFunc(rep.Failed, func(other failedAction) bool {
		other.AuditRule, other.Times = found.AuditRule, found.Times
		return other == found
	})
	if at >= 0 {
		rep.Failed[at].Times++
	} else {
		rep.Failed = append(rep.Failed, found)
	}
}
