package recur

import "time"

// maxReplayed bounds the firings that are worked out one at a time for a schedule that drifts.
const maxReplayed = 5000

// Between gives the first n runs from one time until another, both included. If they
// cannot be worked out quickly, known is false.
//
// Where the schedule Drifts, AWX works out each run at the one before. So the answer is
// counted on from next, the run that AWX has stored, and is only as sure as AWX's own timing.
func (s Schedule) Between(from, until, next time.Time, n int) (runs []time.Time, known bool) {
	after := from.Add(-time.Nanosecond)
	if !s.Drifts() {
		return s.find(after, until, n)
	}
	if next.After(from.Add(-7*day)) && next.After(s.start) {
		after = next
		if !next.Before(from) && !next.After(until) {
			runs = append(runs, next.In(s.zone))
		}
	}
	for range maxReplayed {
		following, known := s.asSeenAt(after).find(after, until, 1)
		if !known || len(following) == 0 || len(runs) == n {
			return runs, known
		}
		after = following[0]
		if !after.Before(from) {
			runs = append(runs, after)
		}
	}
	return nil, false
}

// asSeenAt moves the start to the day a week before now, as AWX does once it is more than a week past.
func (s Schedule) asSeenAt(now time.Time) Schedule {
	if now.Sub(s.start) < 8*day {
		return s
	}
	timeOfDay := s.start.Sub(s.start.Truncate(day))
	s.start = now.UTC().Truncate(day).Add(-7*day + timeOfDay)
	restarted := func(rules []rule) []rule {
		moved := make([]rule, len(rules))
		for i, r := range rules {
			moved[i] = r
			moved[i].Dtstart = s.start
		}
		return moved
	}
	s.rules = restarted(s.rules)
	s.exclusions = restarted(s.exclusions)
	return s
}
