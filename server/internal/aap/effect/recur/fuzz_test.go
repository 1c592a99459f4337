package recur_test

import (
	"testing"
	"time"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/recur"
)

func FuzzRule(f *testing.F) {
	f.Add("DTSTART:20300101T090000Z RRULE:FREQ=MINUTELY;INTERVAL=7")
	f.Add("DTSTART;TZID=Europe/Berlin:20300331T023000 RRULE:FREQ=DAILY;COUNT=9 EXRULE:FREQ=WEEKLY;BYDAY=SA,SU")
	f.Add("DTSTART:20291231T235959Z RRULE:FREQ=MONTHLY;BYDAY=-1FR,MO;BYSETPOS=-1;UNTIL=20310101T000000Z")
	f.Add("DTSTART:20300101T000000Z RRULE:FREQ=YEARLY;BYWEEKNO=13;BYYEARDAY=90;BYMONTH=3;BYHOUR=1,2;WKST=SU")
	from := time.Date(2030, 3, 30, 12, 0, 0, 0, time.UTC)
	until := from.AddDate(0, 0, 2)
	f.Fuzz(func(t *testing.T, text string) {
		schedule, err := recur.Parse(text)
		if err != nil {
			return
		}
		if schedule.String() == "" {
			t.Error("the rule has no words")
		}
		next, _ := schedule.Next(from, 3)
		between, _ := schedule.Between(from, until, time.Time{}, 3)
		for _, runs := range [][]time.Time{next, between} {
			for i, run := range runs {
				if i >= 3 || run.Before(from) || i > 0 && !run.After(runs[i-1]) {
					t.Fatalf("the runs from %v are %v", from, runs)
				}
			}
		}
		if len(between) > 0 && between[len(between)-1].After(until) {
			t.Errorf("the runs until %v are %v", until, between)
		}
	})
}
