package recur

import (
	"slices"
	"time"

	"github.com/teambition/rrule-go"
)

const (
	// maxSteps bounds the search, as for a rule whose every run is excluded.
	maxSteps = 1_000_000

	// The library cannot be stopped, and looks for a day that never comes until the
	// year 9999. So it works this many years ahead, where the calendar is the same.
	yearsAhead = 19 * 400

	day = 24 * time.Hour
)

// Next gives up to n runs after now, in the schedule's zone. Fewer means that no
// more follow. If they cannot be worked out quickly or for certain, known is false.
func (s Schedule) Next(now time.Time, n int) (runs []time.Time, known bool) {
	runs, known = s.find(now, never, n)
	latest := slices.MaxFunc(append([]time.Time{now}, runs...), time.Time.Compare)
	if s.Drifts() && latest.Sub(s.start) > 7*day {
		return nil, false
	}
	return runs, known
}

var never = time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC)

// find gives up to n times of the rules as they are written, after one time and until another.
func (s Schedule) find(after, until time.Time, n int) (runs []time.Time, known bool) {
	search := &search{Schedule: s, from: after.UTC().Add(-2 * day)}
	if s.isSteady(after) {
		_, offset := after.In(s.zone).Zone()
		search.from = after.UTC().Add(time.Duration(offset) * time.Second)
	}
	rules, exclusions := search.open(s.rules), search.open(s.exclusions)
	for len(runs) < n && search.steps < maxSteps {
		rules = slices.DeleteFunc(rules, func(c *cursor) bool { return c.ended })
		if len(rules) == 0 {
			break
		}
		wall := slices.MinFunc(rules, func(a, b *cursor) int { return a.at.Compare(b.at) }).at
		if wall.After(until.Add(day)) { // on any zone's clocks
			break
		}
		for _, c := range rules {
			c.seek(wall.Add(time.Second))
		}
		excluded := slices.ContainsFunc(exclusions, func(c *cursor) bool { return c.seek(wall) })
		if run, exists := s.instant(wall); exists && !excluded && run.After(after) && !run.After(until) {
			runs = append(runs, run)
		}
	}
	if search.steps >= maxSteps {
		return nil, false
	}
	return runs, true
}

// isSteady reports that the zone's clocks are not changed within two days of a time.
func (s Schedule) isSteady(t time.Time) bool {
	_, before := t.Add(-2 * day).In(s.zone).Zone()
	_, after := t.Add(2 * day).In(s.zone).Zone()
	return before == after
}

type search struct {
	Schedule
	from  time.Time // on any zone's clocks, nothing earlier is still to come
	steps int
}

// A cursor goes through the times of one rule.
type cursor struct {
	rule
	search *search
	next   rrule.Next
	at     time.Time
	seen   int
	ended  bool
}

func (s *search) open(rules []rule) (cursors []*cursor) {
	for _, r := range rules {
		c := &cursor{rule: r, search: s}
		if r.withinDays() {
			c.next = s.timesWithinDays(r)
		} else {
			c.next = iterate(r.ROption)
		}
		c.seek(s.from)
		cursors = append(cursors, c)
	}
	return cursors
}

// seek goes on to the first time that is not before wall, and reports whether it is wall.
func (c *cursor) seek(wall time.Time) bool {
	for !c.ended && c.at.Before(wall) {
		var found bool
		c.at, found = c.next()
		c.seen++
		c.search.steps += 2
		c.ended = !found || c.Count > 0 && c.seen > c.Count || c.search.steps >= maxSteps
		if !c.ended && !c.until.IsZero() {
			instant, exists := c.search.instant(c.at)
			c.ended = exists && instant.After(c.until)
		}
	}
	return !c.ended && c.at.Equal(wall)
}

func iterate(options rrule.ROption) rrule.Next {
	options.Dtstart = options.Dtstart.AddDate(yearsAhead, 0, 0)
	options.Count = 0
	r, _ := rrule.NewRRule(options) // Parse has checked them
	next := r.Iterator()
	return func() (time.Time, bool) {
		t, found := next()
		return t.AddDate(-yearsAhead, 0, 0), found
	}
}

// timesWithinDays takes only the days from the library, which never returns
// from a rule such as "every second hour from noon, at one o'clock".
func (s *search) timesWithinDays(r rule) rrule.Next {
	days := r.ROption
	days.Freq = rrule.DAILY
	days.Interval = 1
	days.Dtstart = s.start.Truncate(day)
	if r.Count == 0 && s.from.After(s.start) {
		days.Dtstart = s.from.Truncate(day)
	}
	days.Byhour = nil
	days.Byminute = nil
	days.Bysecond = nil
	nextDay := iterate(days)

	unit := time.Minute
	minutes := r.Byminute
	if r.Freq == rrule.HOURLY {
		unit = time.Hour
		minutes = orOnly(minutes, s.start.Minute())
	}
	second := time.Duration(orOnly(r.Bysecond, s.start.Second())[0]) * time.Second
	first := s.start.Truncate(unit)
	var times []time.Time
	return func() (time.Time, bool) {
		for len(times) == 0 {
			midnight, found := nextDay()
			s.steps += 24 * 60 / 8 // a minute is far cheaper than a step of the library
			if !found || s.steps >= maxSteps {
				return time.Time{}, false
			}
			for minute := range 24 * 60 {
				if !allows(r.Byhour, minute/60) || !allows(minutes, minute%60) {
					continue
				}
				t := midnight.Add(time.Duration(minute)*time.Minute + second)
				units := (t.Unix() - first.Unix()) / int64(unit/time.Second)
				if units%int64(r.Interval) == 0 && !t.Before(s.start) {
					times = append(times, t)
				}
			}
		}
		t := times[0]
		times = times[1:]
		return t, true
	}
}

func allows(list []int, value int) bool { return len(list) == 0 || slices.Contains(list, value) }

func orOnly(list []int, value int) []int {
	if len(list) == 0 {
		return []int{value}
	}
	return list
}
