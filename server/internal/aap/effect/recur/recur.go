// Package recur reads the recurrence rule of a schedule as AWX does, to say when it runs.
package recur

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"time"
	_ "time/tzdata" // Windows and small containers have no zone files

	"github.com/teambition/rrule-go"

	"github.com/aap-mcp/aap-mcp/server/internal/distinct"
)

// ErrUnreadable is for a rule that is invalid, or beyond what is understood here.
var ErrUnreadable = errors.New("the rule cannot be read")

// These bound what a rule can cost.
const (
	maxLength     = 2000
	maxRules      = 16
	maxInterval   = 100_000
	maxPositions  = 6
	maxTimesOfDay = 288
)

const stamp = "20060102T150405"

// Schedule is a whole rule. Its times are counted on the wall clock, and held as if that were UTC.
type Schedule struct {
	start             time.Time
	zone              *time.Location
	rules, exclusions []rule
}

type rule struct {
	rrule.ROption           // without an Until
	until         time.Time // an instant, or zero
}

var startLine = regexp.MustCompile(`^DTSTART(?:;TZID=([\w/+-]+):(\w{15})|:(\w{15})Z)$`)

// Parse reads a DTSTART with its RRULEs and EXRULEs.
func Parse(text string) (Schedule, error) {
	var s Schedule
	lines := strings.Fields(text)
	at := slices.IndexFunc(lines, startLine.MatchString)
	if at < 0 || len(text) > maxLength || len(lines) > maxRules+1 {
		return s, ErrUnreadable
	}
	parts := startLine.FindStringSubmatch(lines[at])
	var zoneErr, startErr error
	s.zone, zoneErr = time.LoadLocation(parts[1])
	s.start, startErr = time.Parse(stamp, parts[2]+parts[3])
	if zoneErr != nil || startErr != nil || parts[1] == "Local" || s.start.Year() < 1900 || s.start.Year() > 2300 {
		return s, ErrUnreadable
	}

	for _, line := range slices.Delete(lines, at, at+1) {
		kind, body, _ := strings.Cut(strings.ToUpper(line), ":")
		r, readable := s.parseRule(body)
		switch {
		case readable && kind == "RRULE":
			s.rules = append(s.rules, r)
		case readable && kind == "EXRULE":
			s.exclusions = append(s.exclusions, r)
		default:
			return s, ErrUnreadable
		}
	}
	if len(s.rules) == 0 {
		return s, ErrUnreadable
	}
	return s, nil
}

var (
	// The library takes a zero for "not given", and an UNTIL with no time, which AWX does not.
	misread  = regexp.MustCompile(`(COUNT|INTERVAL)=[+0]*(-|;|$)|UNTIL=\d*(;|$)|DTSTART|BYEASTER`)
	untilUTC = regexp.MustCompile(`UNTIL=\w+Z`)
)

func (s Schedule) parseRule(text string) (r rule, readable bool) {
	options, err := rrule.StrToROption(text)
	if err != nil || misread.MatchString(text) {
		return r, false
	}
	r = rule{ROption: *options, until: options.Until}
	r.Until = time.Time{}
	r.Dtstart = s.start
	r.Interval = max(r.Interval, 1)
	if !r.until.IsZero() && !untilUTC.MatchString(text) {
		var exists bool
		r.until, exists = s.instant(r.until)
		if !exists {
			return r, false
		}
	}
	for _, list := range []*[]int{&r.Byhour, &r.Byminute, &r.Bysecond} {
		*list = distinct.Sorted(*list)
	}
	beyond := r.Freq == rrule.SECONDLY || r.Interval > maxInterval || len(r.Bysecond) > 1 ||
		len(r.Bysetpos) > maxPositions || len(r.Bysetpos) > 0 && r.Freq >= rrule.DAILY ||
		len(r.Byhour)*len(r.Byminute) > maxTimesOfDay ||
		slices.ContainsFunc(r.Byweekday, func(day rrule.Weekday) bool { return max(day.N(), -day.N()) > 5 })
	if beyond {
		return r, false
	}
	_, err = rrule.NewRRule(r.ROption) // checks the ranges
	return r, err == nil
}

// withinDays reports a rule that counts hours or minutes.
func (r rule) withinDays() bool { return r.Freq >= rrule.HOURLY }

// instant finds when the zone's clocks first show a time. A change of the clocks may skip it.
func (s Schedule) instant(wall time.Time) (t time.Time, exists bool) {
	for _, near := range []time.Duration{-24 * time.Hour, 24 * time.Hour} {
		_, offset := wall.Add(near).In(s.zone).Zone()
		t = wall.Add(-time.Duration(offset) * time.Second).In(s.zone)
		if _, actual := t.Zone(); actual == offset {
			return t, true
		}
	}
	return t, false
}

// Drifts reports times that AWX does not keep to for long. Once a schedule with an open
// hourly or minutely rule is a week old, AWX counts all its rules from a week ago.
func (s Schedule) Drifts() bool {
	restarts := slices.ContainsFunc(s.rules, func(r rule) bool { return r.withinDays() && r.Count == 0 })
	return restarts && slices.ContainsFunc(slices.Concat(s.rules, s.exclusions), func(r rule) bool {
		perDay := map[rrule.Frequency]int{rrule.MINUTELY: 24 * 60, rrule.HOURLY: 24}[r.Freq]
		return r.Count > 0 || max(perDay, 1)%r.Interval != 0 || r.takesDayFromStart()
	})
}

func (r rule) takesDayFromStart() bool {
	return r.Freq < rrule.DAILY && len(r.Byweekno)+len(r.Byyearday)+len(r.Bymonthday)+len(r.Byweekday) == 0
}
