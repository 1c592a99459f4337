package activity

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"
)

// What Stats keeps, whatever callers send.
const (
	chartMinutes = 60
	maxDurations = 1000
	maxNames     = 2000 // of tools, and of clients
	maxBusiest   = 5
)

// Stats gathers live figures in bounded memory. The zero value is ready, and
// its methods may be called concurrently.
type Stats struct {
	mu                   sync.Mutex
	calls, errors, bytes int
	minutes              [chartMinutes]minute
	durations            []time.Duration
	tools                map[string]int
	lastCall             map[string]time.Time
}

type minute struct {
	number int64 // since 1970
	calls  int
}

// Summary is the figures since the program started.
type Summary struct {
	Calls     int
	Errors    int                  // calls that failed or were refused; a denial or a wait is no error
	PerMinute []int                // calls in each of the last 60 minutes, the current one last
	Median    time.Duration        // of the last 1,000 calls that ran with nobody to wait for
	Slow      time.Duration        // their 95th percentile
	Bytes     int                  // sent to the model
	Busiest   []ToolCount          // the top five
	LastCall  map[string]time.Time // by Record.Client
}

// ToolCount is how often one tool was called.
type ToolCount struct {
	Tool  string
	Calls int
}

// Add counts a finished call. It ignores a Sending record.
func (s *Stats) Add(r Record) {
	if r.Outcome == Sending {
		return
	}
	r.Tool = fmt.Sprintf("%.200s", r.Tool)

	s.mu.Lock()
	defer s.mu.Unlock()
	if s.tools == nil {
		s.tools, s.lastCall = map[string]int{}, map[string]time.Time{}
	}
	s.calls++
	s.bytes += r.Bytes
	if r.Outcome == Failed || r.Outcome == NotRun && r.Decision == "" {
		s.errors++
	}
	now := time.Now().Unix() / 60
	slot := &s.minutes[now%chartMinutes]
	if slot.number != now {
		*slot = minute{number: now}
	}
	slot.calls++
	if r.Outcome != NotRun && r.Decision == "" {
		s.durations = append(s.durations[max(0, len(s.durations)+1-maxDurations):], r.Duration)
	}
	if s.tools[r.Tool] > 0 || len(s.tools) < maxNames {
		s.tools[r.Tool]++
	}
	if last, known := s.lastCall[r.Client]; (known || len(s.lastCall) < maxNames) && r.Time.After(last) {
		s.lastCall[r.Client] = r.Time
	}
}

// Summary returns the figures as they stand.
func (s *Stats) Summary() Summary {
	s.mu.Lock()
	defer s.mu.Unlock()
	sum := Summary{
		Calls: s.calls, Errors: s.errors, Bytes: s.bytes,
		PerMinute: make([]int, chartMinutes),
		LastCall:  maps.Clone(s.lastCall),
	}
	now := time.Now().Unix() / 60
	for _, m := range s.minutes {
		if age := now - m.number; age >= 0 && age < chartMinutes {
			sum.PerMinute[chartMinutes-1-age] = m.calls
		}
	}
	if sorted := slices.Sorted(slices.Values(s.durations)); len(sorted) > 0 {
		sum.Median, sum.Slow = sorted[(len(sorted)-1)/2], sorted[(len(sorted)*95-1)/100]
	}
	for name, calls := range s.tools {
		sum.Busiest = append(sum.Busiest, ToolCount{Tool: name, Calls: calls})
	}
	slices.SortFunc(sum.Busiest, func(a, b ToolCount) int { return cmp.Or(b.Calls-a.Calls, cmp.Compare(a.Tool, b.Tool)) })
	sum.Busiest = sum.Busiest[:min(len(sum.Busiest), maxBusiest)]
	return sum
}
