package activity

import (
	"fmt"
	"testing"
	"testing/synctest"
	"time"
)

func TestSummary(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var s Stats
		same(t, make([]int, 60), s.Summary().PerMinute)
		for i := range 100 {
			s.Add(Record{Client: "a", Time: time.Now(), Tool: fmt.Sprint("t", min(i, 6)), Outcome: OK, Bytes: 2, Duration: time.Duration(100 - i)})
		}
		start := time.Now()
		time.Sleep(2 * time.Minute)
		for _, r := range []Record{
			{Outcome: Sending},
			{Outcome: NotRun, Decision: Denied},
			{Outcome: NotRun, Error: "missing argument"},
			{Outcome: Failed, Decision: Allowed, Duration: time.Hour},
		} {
			r.Client, r.Tool, r.Time = "b", "w", time.Now()
			s.Add(r)
		}
		got := s.Summary()
		same(t, []int{103, 2, 200}, []int{got.Calls, got.Errors, got.Bytes})
		same(t, []time.Duration{50, 95}, []time.Duration{got.Median, got.Slow})
		same(t, []int{100, 0, 3}, got.PerMinute[57:])
		same(t, []ToolCount{{"t6", 94}, {"w", 3}, {"t0", 1}, {"t1", 1}, {"t2", 1}}, got.Busiest)
		same(t, map[string]time.Time{"a": start, "b": time.Now()}, got.LastCall)

		time.Sleep(time.Hour)
		same(t, make([]int, 60), s.Summary().PerMinute)
	})
}

func TestStatsStayBounded(t *testing.T) {
	var s Stats
	for i := range 3 * maxNames {
		s.Add(Record{Client: fmt.Sprint(i), Tool: fmt.Sprint(i), Time: time.Now(), Outcome: OK})
	}
	same(t, []int{maxNames, maxNames, maxDurations}, []int{len(s.all.tools), len(s.all.lastCall), len(s.all.durations)})
}
