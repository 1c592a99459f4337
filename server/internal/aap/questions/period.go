package questions

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

const (
	day           = 24 * time.Hour
	defaultPeriod = day
	maxSpan       = 3660 * day
)

var (
	// A span is such as 12h, 1d 12h, 90 minutes or PT12H.
	spanPart  = regexp.MustCompile(`(\d+(?:\.\d+)?) ?(w(?:eeks?)?|d(?:ays?)?|h(?:ours?)?|m(?:in(?:ute)?s?)?|s)`)
	wholeSpan = regexp.MustCompile(`^(?:` + spanPart.String() + ` ?)+$`)
	isoSpan   = regexp.MustCompile(`^p((?:\d+[wd])*)(?:t((?:\d+[hms])+))?$`)
	spanUnits = map[byte]time.Duration{'w': 7 * day, 'd': day, 'h': time.Hour, 'm': time.Minute, 's': time.Second}

	timeLayouts = []string{
		time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05Z07", "2006-01-02T15:04Z07:00",
		"2006-01-02T15:04:05", "2006-01-02T15:04", "20060102T150405Z0700", time.DateOnly,
	}
)

// bound is an argument that gives one end of a period.
type bound struct{ arg, value string }

// period reads the end of a period that is nearer to now, and the farther one.
// direction is 1 for the future and -1 for the past.
//
// A span counts from now. But beside a near end that is a fixed time, it is the period's length.
func period(now time.Time, direction time.Duration, near, far bound) (start, end time.Time, err error) {
	start, isFixed, err := near.read(now, direction)
	if err != nil {
		return start, end, err
	}
	origin := now
	if isFixed {
		origin = start
	}
	end, _, err = far.read(origin, direction)
	if far.value == "" {
		end = start.Add(direction * defaultPeriod)
	}
	if direction < 0 {
		start, end = end, start
		near, far = far, near
	}
	if err == nil && !start.Before(end) {
		err = fmt.Errorf("%s (%s) must be before %s (%s)", near.arg, stamp(start), far.arg, stamp(end))
	}
	return start, end, err
}

func (b bound) read(origin time.Time, direction time.Duration) (t time.Time, isFixed bool, err error) {
	text := strings.ToLower(strings.TrimSpace(b.value))
	if text == "" || text == "now" {
		return origin, false, nil
	}
	for _, layout := range timeLayouts {
		t, err = time.Parse(layout, strings.Replace(strings.ToUpper(text), " ", "T", 1))
		if err == nil && t.Year() >= 1970 && t.Year() <= 2200 {
			return t, true, nil
		}
	}
	text = isoSpan.ReplaceAllString(text, "$1$2")
	var span float64
	for _, part := range spanPart.FindAllStringSubmatch(text, -1) {
		number, _ := strconv.ParseFloat(part[1], 64) // too many digits give an infinity
		span += number * float64(spanUnits[part[2][0]])
	}
	if !wholeSpan.MatchString(text) || span > float64(maxSpan) {
		return t, false, fmt.Errorf("%s cannot be %.80q. Give an ISO 8601 time such as 2030-01-31T18:00:00Z, "+
			"or a span of up to ten years such as 90m, 12h or 7d", b.arg, b.value)
	}
	return origin.Add(direction * time.Duration(span)), false, nil
}
