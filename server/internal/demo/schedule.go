package demo

import (
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/teambition/rrule-go"
)

// recurrence is a schedule's rule, taken apart.
type recurrence struct {
	start           time.Time
	rules, excluded []rrule.ROption
}

var (
	ruleStart   = regexp.MustCompile(`^DTSTART(:\d+T\d+Z|;TZID=[^:]+:\d+T\d+)$`)
	unsupported = regexp.MustCompile(`SECONDLY|BYDAY=\d|COUNT=\d{4}|COUNT.*UNTIL|UNTIL.*COUNT|INTERVAL=(0|\d{7})`)
)

func parseRule(rule string) (recurrence, error) {
	lines := strings.Fields(rule)
	if len(lines) < 2 || !ruleStart.MatchString(lines[0]) {
		return recurrence{}, errors.New("a rule looks like DTSTART:20300101T020000Z RRULE:FREQ=DAILY;INTERVAL=1")
	}
	start, err := rrule.StrToDtStart(lines[0][len("DTSTART:"):], time.UTC)
	if err != nil {
		return recurrence{}, err
	}
	r := recurrence{start: start}
	for _, line := range lines[1:] {
		name, settings, _ := strings.Cut(line, ":")
		if name != "RRULE" && name != "EXRULE" || !strings.Contains(line, "INTERVAL") || unsupported.MatchString(line) {
			return recurrence{}, errors.New("this part lacks an INTERVAL or is not supported: " + line)
		}
		option, err := rrule.StrToROptionInLocation(settings, start.Location())
		if err != nil {
			return recurrence{}, err
		}
		option.Dtstart = start
		_, err = rrule.NewRRule(*option)
		if err != nil {
			return recurrence{}, err
		}
		if name == "RRULE" {
			r.rules = append(r.rules, *option)
		} else {
			r.excluded = append(r.excluded, *option)
		}
	}
	return r, nil
}

// mostTimes bounds the search through a rule, most of whose times may be excluded.
const mostTimes = 20000

// timesFrom iterates over a rule's times, from some point that is not after a moment.
func timesFrom(option rrule.ROption, moment time.Time) rrule.Next {
	unit := map[rrule.Frequency]time.Duration{rrule.MINUTELY: time.Minute, rrule.HOURLY: time.Hour}[option.Freq]
	if unit != 0 && option.Count == 0 && moment.After(option.Dtstart) { // skip years of short steps
		option.Dtstart = option.Dtstart.Add(moment.Sub(option.Dtstart).Truncate(unit * time.Duration(option.Interval)))
	}
	rule, _ := rrule.NewRRule(option) // parseRule has checked it
	return rule.Iterator()
}

// after gives up to count times after a moment.
func (r recurrence) after(moment time.Time, count int) []time.Time {
	times := []time.Time{}
	for _, option := range r.rules {
		next, isExcluded := timesFrom(option, moment), r.exclusions(moment)
		wanted := len(times) + count
		for tries := 0; tries < mostTimes && len(times) < wanted; tries++ {
			at, more := next()
			if !more {
				break
			}
			if at.After(moment) && !isExcluded(at) {
				times = append(times, at)
			}
		}
	}
	slices.SortFunc(times, time.Time.Compare)
	times = slices.CompactFunc(times, time.Time.Equal)
	return times[:min(count, len(times))]
}

// exclusions returns a test for times after a moment, which must be asked in rising order.
func (r recurrence) exclusions(moment time.Time) func(time.Time) bool {
	var iterators []rrule.Next
	for _, option := range r.excluded {
		iterators = append(iterators, timesFrom(option, moment))
	}
	reached := make([]time.Time, len(iterators))
	return func(at time.Time) bool {
		for i, next := range iterators {
			for more := true; more && reached[i].Before(at); {
				reached[i], more = next()
			}
		}
		return slices.ContainsFunc(reached, at.Equal)
	}
}

func (a *aap) previewRule(rule string) reply {
	r, err := parseRule(rule)
	if err != nil {
		return invalid("rrule", "%v", err)
	}
	local := r.after(a.now, 10)
	utc := make([]time.Time, len(local))
	for i, at := range local {
		utc[i] = at.UTC()
	}
	return ok(object{"local": local, "utc": utc})
}

func (a *aap) checkSchedule(d draft) *reply {
	_, err := parseRule(text(d.fields["rrule"]))
	template := a.follow(d.row, "unified_job_template")
	switch {
	case err != nil:
		return new(invalid("rrule", "%v", err))
	case template.is("workflow_approval_templates"), template.is("projects") && !template.syncs():
		return new(invalid("unified_job_template", "This cannot have a schedule."))
	}
	d.fields["rrule"] = strings.Join(strings.Fields(text(d.fields["rrule"])), " ")
	return a.checkSaved(d)
}

// reschedule works out the fields that follow from a schedule's rule at a moment.
func reschedule(schedule *row, now time.Time) {
	r, _ := parseRule(text(schedule.fields["rrule"])) // it was checked when it was stored
	first := append(r.after(r.start.Add(-time.Second), 1), r.start)[0]
	maps.Copy(schedule.fields, object{
		"timezone": r.start.Location().String(), "dtstart": first.UTC().Format(time.RFC3339),
		"until": "", "next_run": nil,
	})
	for _, option := range r.rules {
		if !option.Until.IsZero() {
			schedule.fields["until"] = option.Until.In(r.start.Location()).Format("2006-01-02T15:04:05")
		}
	}
	schedule.due = time.Time{}
	next := r.after(now, 1)
	if len(next) > 0 && schedule.fields["enabled"] == true {
		schedule.due = next[0]
		schedule.fields["next_run"] = next[0].UTC().Format(time.RFC3339)
	}
}

// nextRun gives the soonest time among a template's schedules, or nil.
func (a *aap) nextRun(template *row) any {
	pending := where(a.children(template, "schedules"), func(schedule *row) bool { return !schedule.due.IsZero() })
	if pending == nil {
		return nil
	}
	return slices.MinFunc(pending, byDue).fields["next_run"]
}

func byDue(x, y *row) int { return x.due.Compare(y.due) }

// fire starts a schedule's run, once however many of its times have passed by now.
// What its template no longer prompts for is dropped. A seeded schedule stays quiet until it is edited,
// so that the demo has the same runs at any hour.
func (a *aap) fire(schedule *row, now time.Time) {
	if a.began != "" && text(schedule.fields["modified"]) >= a.began {
		template := a.follow(schedule, "unified_job_template")
		fixed := object{"launch_type": "scheduled", "schedule": schedule.id, "created_by": nil}
		run := a.start(template, a.sortOptions(template, savedConfig(schedule)).taken, fixed)
		run.fields["job_explanation"] = a.obstacle(run)
	}
	reschedule(schedule, now)
}
