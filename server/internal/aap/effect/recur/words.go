package recur

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/teambition/rrule-go"
)

const dateAndTime = "2 Jan 2006 15:04"

// String puts the schedule into words.
func (s Schedule) String() string {
	text := strings.Join(each(s.rules, s.words), "; also ")
	for _, r := range s.exclusions {
		text += "; except " + s.words(r)
	}
	return text + "; from " + s.start.Format(dateAndTime) + ", time zone " + s.zone.String()
}

var units = map[rrule.Frequency]string{
	rrule.YEARLY: "year", rrule.MONTHLY: "month", rrule.WEEKLY: "week",
	rrule.DAILY: "day", rrule.HOURLY: "hour", rrule.MINUTELY: "minute",
}

func (s Schedule) words(r rule) string {
	if r.Count == 1 && r.until.IsZero() && !strings.Contains(r.RRuleString(), "BY") {
		return "once"
	}
	text := "every " + units[r.Freq]
	if r.Interval > 1 {
		text = fmt.Sprintf("every %d %ss", r.Interval, units[r.Freq])
	}
	add := func(before string, items []string, after string) {
		if len(items) > 0 {
			text += before + strings.Join(items, ", ") + after
		}
	}
	built, _ := rrule.NewRRule(r.ROption) // Parse has checked it
	days := built.Options                 // with what the rule takes from its start
	add(" in ", each(days.Bymonth, func(month int) string { return time.Month(month).String() }), "")
	add(" in the ", each(days.Byweekno, ordinal), " week of the year")
	add(" on the ", each(days.Byyearday, ordinal), " day of the year")
	add(" on the ", each(days.Bymonthday, ordinal), " day of the month")
	onDays := " on "
	if len(days.Byyearday)+len(days.Bymonthday) > 0 {
		onDays = " if that is "
	}
	add(onDays, each(days.Byweekday, r.weekday), "")

	minutes := orOnly(r.Byminute, s.start.Minute())
	if r.withinDays() {
		if r.Freq == rrule.MINUTELY {
			minutes = r.Byminute
		}
		add(" at minute ", each(minutes, strconv.Itoa), "")
		add(" of hour ", each(r.Byhour, strconv.Itoa), "")
	} else {
		var times []string
		for _, hour := range orOnly(r.Byhour, s.start.Hour()) {
			times = append(times, each(minutes, func(minute int) string {
				return fmt.Sprintf("%02d:%02d", hour, minute)
			})...)
		}
		add(" at ", times, "")
	}
	add(", only the ", each(r.Bysetpos, ordinal), " of these in the "+units[r.Freq])
	if r.Count == 1 {
		text += ", once"
	} else if r.Count > 1 {
		text += fmt.Sprintf(", %d times", r.Count)
	}
	if !r.until.IsZero() {
		text += ", until " + r.until.In(s.zone).Format(dateAndTime)
	}
	return text
}

func (r rule) weekday(day rrule.Weekday) string {
	name := time.Weekday((day.Day() + 1) % 7).String()
	if day.N() == 0 || r.Freq > rrule.MONTHLY {
		return name
	}
	return "the " + ordinal(day.N()) + " " + name
}

// ordinal counts from the end if n is negative.
func ordinal(n int) string {
	switch {
	case n == -1:
		return "last"
	case n < 0:
		return ordinal(-n) + " last"
	case n%10 >= 1 && n%10 <= 3 && n%100/10 != 1:
		return strconv.Itoa(n) + []string{"st", "nd", "rd"}[n%10-1]
	}
	return strconv.Itoa(n) + "th"
}

func each[T any](items []T, words func(T) string) []string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = words(item)
	}
	return texts
}
