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
	maxInstances = 200
)

// Stats gathers live figures in bounded memory. The zero value is ready, and
// its methods may be called concurrently.
type Stats struct {
	mu         sync.Mutex
	all        tally
	byInstance map[string]*tally // by Record.InstanceName
}

// tally is the figures of some calls.
type tally struct {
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
	s.all.add(r)
	if s.byInstance == nil {
		s.byInstance = map[string]*tally{}
	}
	if s.byInstance[r.InstanceName] == nil && r.InstanceName != "" && len(s.byInstance) < maxInstances {
		s.byInstance[r.InstanceName] = &tally{}
	}
	if own := s.byInstance[r.InstanceName]; own != nil {
		own.add(r)
	}
}

// Summary returns the figures as they stand.
func (s *Stats) Summary() Summary {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.all.summary()
}

// SummaryOf returns the figures of the calls whose records have that InstanceName.
func (s *Stats) SummaryOf(instanceName string) Summary {
	s.mu.Lock()
	defer s.mu.Unlock()
	return cmp.Or(s.byInstance[instanceName], &tally{}).summary()
}

// Rename gives the figures of one InstanceName to another.
func (s *Stats) Rename(from, to string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if own := s.byInstance[from]; own != nil {
		delete(s.byInstance, from)
		s.byInstance[to] = own
	}
}

// Drop forgets the figures of one InstanceName. Summary still counts its calls.
func (s *Stats) Drop(instanceName string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.byInstance, instanceName)
}

func (t *tally) add(r Record) {
	if t.tools == nil {
		t.tools = map[string]int{}
		t.lastCall = map[string]time.Time{}
	}
	t.calls++
	t.bytes += r.Bytes
	if r.Outcome == Failed || r.Outcome == NotRun && r.Decision == "" && !r.Joined {
		t.errors++
	}
	now := time.Now().Unix() / 60
	slot := &t.minutes[now%chartMinutes]
	if slot.number != now {
		*slot = minute{number: now}
	}
	slot.calls++
	if r.Outcome != NotRun && r.Decision == "" {
		t.durations = append(t.durations[max(0, len(t.durations)+1-maxDurations):], r.Duration)
	}
	if t.tools[r.Tool] > 0 || len(t.tools) < maxNames {
		t.tools[r.Tool]++
	}
	if last, known := t.lastCall[r.Client]; (known || len(t.lastCall) < maxNames) && r.Time.After(last) {
		t.lastCall[r.Client] = r.Time
	}
}

func (t *tally) summary() Summary {
	sum := Summary{
		Calls: t.calls, Errors: t.errors, Bytes: t.bytes,
		PerMinute: make([]int, chartMinutes),
		LastCall:  maps.Clone(t.lastCall),
	}
	now := time.Now().Unix() / 60
	for _, m := range t.minutes {
		if age := now - m.number; age >= 0 && age < chartMinutes {
			sum.PerMinute[chartMinutes-1-age] = m.calls
		}
	}
	if sorted := slices.Sorted(slices.Values(t.durations)); len(sorted) > 0 {
		sum.Median, sum.Slow = sorted[(len(sorted)-1)/2], sorted[(len(sorted)*95-1)/100]
	}
	for name, calls := range t.tools {
		sum.Busiest = append(sum.Busiest, ToolCount{Tool: name, Calls: calls})
	}
	slices.SortFunc(sum.Busiest, func(a, b ToolCount) int { return cmp.Or(b.Calls-a.Calls, cmp.Compare(a.Tool, b.Tool)) })
	sum.Busiest = sum.Busiest[:min(len(sum.Busiest), maxBusiest)]
	return sum
}
