package questions

import (
	"testing"
	"time"
)

func FuzzPeriod(f *testing.F) {
	f.Add("", "1d 12h", true)
	f.Add("2030-01-31 18:00", "P1DT12H", false)
	f.Add("1.5 weeks", "2029-01-31T18:00:00+02:00", true)
	now := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	f.Fuzz(func(t *testing.T, near, far string, past bool) {
		direction := time.Duration(1)
		if past {
			direction = -1
		}
		start, end, err := period(now, direction, bound{"near", near}, bound{"far", far})
		if err == nil && (!start.Before(end) || start.Year() < 1959 || end.Year() > 2211) {
			t.Errorf("the period is from %v to %v", start, end)
		}
	})
}
