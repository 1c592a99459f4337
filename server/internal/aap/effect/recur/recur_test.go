package recur_test

import (
	"strings"
	"testing"
	"time"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/recur"
)

const (
	berlin  = "DTSTART;TZID=Europe/Berlin:"
	newYear = "DTSTART:20270101T120000Z "
)

var now = time.Date(2027, 3, 26, 12, 0, 0, 0, time.UTC) // a Friday; Berlin's clocks go forward on the 28th

func next(t *testing.T, rule string) string {
	t.Helper()
	schedule, err := recur.Parse(rule)
	if err != nil {
		return "unreadable"
	}
	runs, known := schedule.Next(now, 3)
	if !known {
		return "unknown"
	}
	var times []string
	for _, run := range runs {
		times = append(times, run.UTC().Format("06-01-02 15:04"))
	}
	return strings.Join(times, ", ")
}

func TestNextRuns(t *testing.T) {
	for rule, want := range map[string]string{
		berlin + "20200101T090000 RRULE:FREQ=DAILY;INTERVAL=1":                        "27-03-27 08:00, 27-03-28 07:00, 27-03-29 07:00",
		berlin + "20200101T023000 RRULE:FREQ=DAILY;INTERVAL=1":                        "27-03-27 01:30, 27-03-29 00:30, 27-03-30 00:30",
		berlin + "20271031T013000 RRULE:FREQ=HOURLY;INTERVAL=1":                       "27-10-30 23:30, 27-10-31 00:30, 27-10-31 02:30",
		berlin + "20270101T090000 RRULE:FREQ=DAILY;INTERVAL=1;UNTIL=20270328T083000":  "27-03-27 08:00",
		berlin + "20270101T090000 RRULE:FREQ=DAILY;INTERVAL=1;UNTIL=20270328T083000Z": "27-03-27 08:00, 27-03-28 07:00",

		newYear + "RRULE:FREQ=DAILY;INTERVAL=1 EXRULE:FREQ=WEEKLY;INTERVAL=1;BYDAY=SA,SU":        "27-03-29 12:00, 27-03-30 12:00, 27-03-31 12:00",
		newYear + "RRULE:FREQ=MINUTELY;INTERVAL=30 EXRULE:FREQ=MINUTELY;INTERVAL=1;BYMONTH=3":    "27-04-01 00:00, 27-04-01 00:30, 27-04-01 01:00",
		newYear + "RRULE:FREQ=MONTHLY;INTERVAL=1;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-1":               "27-03-31 12:00, 27-04-30 12:00, 27-05-31 12:00",
		newYear + "RRULE:FREQ=MONTHLY;INTERVAL=1;COUNT=5 RRULE:FREQ=YEARLY;INTERVAL=1;BYMONTH=4": "27-04-01 12:00, 27-05-01 12:00, 28-04-01 12:00",
		newYear + "RRULE:FREQ=DAILY;INTERVAL=1;COUNT=1":                                          "",
		"DTSTART:19700101T000000Z RRULE:FREQ=MINUTELY;INTERVAL=1":                                "27-03-26 12:01, 27-03-26 12:02, 27-03-26 12:03",
		"DTSTART:20270326T000000Z RRULE:FREQ=HOURLY;INTERVAL=5":                                  "27-03-26 15:00, 27-03-26 20:00, 27-03-27 01:00",
		newYear + "RRULE:FREQ=HOURLY;INTERVAL=5":                                                 "unknown", // AWX counts it from a week ago
	} {
		if got := next(t, rule); got != want {
			t.Errorf("%s\n got %s\nwant %s", rule, got, want)
		}
	}
}

// Given to the library as they are, several of these never return.
func TestHostileRulesEnd(t *testing.T) {
	for rule, want := range map[string]string{
		newYear + "RRULE:FREQ=HOURLY;INTERVAL=2;BYHOUR=1":                                  "unknown",
		newYear + "RRULE:FREQ=MINUTELY;INTERVAL=1 EXRULE:FREQ=MINUTELY;INTERVAL=1":         "unknown",
		newYear + "RRULE:FREQ=MINUTELY;INTERVAL=1;BYMONTH=2;BYMONTHDAY=30;BYHOUR=23":       "",
		newYear + strings.Repeat("RRULE:FREQ=WEEKLY;INTERVAL=1;BYSETPOS=2,3,4,5,6,7 ", 16): "",
		newYear + strings.Repeat("RRULE:FREQ=DAILY;INTERVAL=1 ", 17):                       "unreadable",
		newYear + "RRULE:FREQ=MINUTELY;INTERVAL=1;BYSETPOS=2":                              "unreadable",
		newYear + "RRULE:FREQ=SECONDLY;INTERVAL=1":                                         "unreadable",
		newYear + "RRULE:FREQ=DAILY;INTERVAL=0":                                            "unreadable",
		newYear + "RRULE:FREQ=DAILY;INTERVAL=9223372036854775807":                          "unreadable",
		newYear + "RRULE:FREQ=MONTHLY;INTERVAL=1;BYDAY=+53MO":                              "unreadable",
		newYear + "RRULE:FREQ=DAILY;INTERVAL=1;BYHOUR=24":                                  "unreadable",
		newYear + "RRULE:FREQ=DAILY;INTERVAL=1 EXDATE:20270327T120000Z":                    "unreadable",
		"DTSTART:20270101T120000 RRULE:FREQ=DAILY;INTERVAL=1":                              "unreadable",
		"DTSTART;TZID=Local:20270101T120000 RRULE:FREQ=DAILY;INTERVAL=1":                   "unreadable",
		"DTSTART;TZID=../../etc/localtime:20270101T120000 RRULE:FREQ=DAILY;INTERVAL=1":     "unreadable",
		newYear: "unreadable",
	} {
		if got := next(t, rule); got != want {
			t.Errorf("%s: got %q, want %q", rule, got, want)
		}
	}
}

func TestWords(t *testing.T) {
	for rule, want := range map[string]string{
		"RRULE:FREQ=MINUTELY;INTERVAL=1;COUNT=1":                                         "once",
		"RRULE:FREQ=YEARLY;INTERVAL=1;COUNT=3":                                           "every year in January on the 1st day of the month at 12:00, 3 times",
		"RRULE:FREQ=HOURLY;INTERVAL=6;UNTIL=20270201T000000Z":                            "every 6 hours at minute 0, until 1 Feb 2027 00:00",
		"RRULE:FREQ=MONTHLY;INTERVAL=1;BYDAY=FR;BYMONTHDAY=13,-2":                        "every month on the 13th, 2nd last day of the month if that is Friday at 12:00",
		"RRULE:FREQ=MONTHLY;INTERVAL=1;BYDAY=SU;BYSETPOS=-1":                             "every month on Sunday at 12:00, only the last of these in the month",
		"RRULE:FREQ=DAILY;INTERVAL=1;BYHOUR=18,6 EXRULE:FREQ=WEEKLY;INTERVAL=1;BYHOUR=6": "every day at 06:00, 18:00; except every week on Friday at 06:00",
	} {
		schedule, err := recur.Parse(newYear + rule)
		if err != nil {
			t.Fatalf("%s: %v", rule, err)
		}
		if got := schedule.String(); got != want+"; from 1 Jan 2027 12:00, time zone UTC" {
			t.Errorf("%s: %s", rule, got)
		}
	}
}
