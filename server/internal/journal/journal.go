// Package journal keeps what each change replaced, so that it can be undone.
package journal

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"
)

// ErrUnknown is Find's answer for an id that the journal does not hold.
var ErrUnknown = errors.New("the journal has no such change")

// Past these limits the oldest changes go.
const (
	maxAge         = 30 * 24 * time.Hour
	maxDiskBytes   = 200_000_000
	maxMemoryBytes = 32_000_000
)

// Journal is safe for concurrent use.
type Journal struct {
	disk *folder // nil keeps all in memory

	mu      sync.Mutex
	entries []*entry // oldest first
}

// entry is a change as the journal holds it. One that is on the disk leaves its secrets there.
type entry struct {
	change Change
	size   int64
	stored bool
}

// New makes a journal that lives in memory.
func New() *Journal { return &Journal{} }

// Begin opens the entry of a change that is about to send its first write.
func (j *Journal) Begin(change Change) error {
	stored := j.unlock(true)
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.entryOf(change.ID) != nil {
		return fmt.Errorf("the journal already has the change %s", change.ID)
	}
	j.prune(time.Now())
	e := &entry{stored: stored}
	if err := j.write(e, change.ID, event{Begin: &change}); err != nil {
		return err
	}
	j.entries = append(j.entries, e)
	return nil
}

// SetStep records a step, first before it is sent and then with its outcome. Steps count from 0,
// with no gaps. The second time, Request and Before may be left out. If the first fails, the
// step must not be sent.
func (j *Journal) SetStep(id string, index int, step Step) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	e := j.entryOf(id)
	if e == nil || index < 0 || index > len(e.change.Steps) {
		return fmt.Errorf("%w: step %d of %s", ErrUnknown, index, id)
	}
	return j.write(e, id, event{Index: index, Step: &step})
}

// End closes the entry of a change. One that sent nothing is forgotten.
func (j *Journal) End(id string, state State) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	e := j.entryOf(id)
	switch {
	case e == nil:
		return nil
	case e.change.Sent() == 0:
		j.remove(func(other *entry) bool { return other == e })
		return nil
	}
	err := j.write(e, id, event{End: state})
	e.change.State = state // it has ended, even if the disk does not know
	j.prune(time.Now())
	return err
}

// write stores an event and applies it. j.mu is held.
func (j *Journal) write(e *entry, id string, ev event) error {
	line, err := json.Marshal(ev)
	if err != nil {
		return fmt.Errorf("the journal cannot encode the change: %w", err)
	}
	size := int64(len(line))
	if e.stored {
		size, err = j.disk.append(id, line, ev.Begin != nil)
		if err != nil {
			return fmt.Errorf("the journal cannot be written: %w", err)
		}
		if ev.Step != nil {
			ev.Step = new(ev.Step.withoutSecrets())
		}
	}
	e.size += size
	e.change.apply(ev)
	return nil
}

// Find gives a whole change, with its secrets.
func (j *Journal) Find(id string) (Change, error) {
	j.unlock(false)
	j.mu.Lock()
	defer j.mu.Unlock()
	j.prune(time.Now())
	e := j.entryOf(id)
	if e == nil {
		return Change{}, ErrUnknown
	}
	change := e.change
	change.Steps = slices.Clone(change.Steps)
	change.UndoneBy = j.undone()[id]
	if e.stored {
		whole, err := j.disk.read(id)
		change.Damaged = err != nil || whole.Damaged
		if !change.Damaged {
			change.Steps = whole.Steps
		}
	}
	return change, nil
}

// Recent gives at most limit changes that keep accepts, newest first and without their secrets.
// It never waits for the key, so the changes of earlier starts appear once Load has had it.
func (j *Journal) Recent(limit int, keep func(Change) bool) []Change {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.prune(time.Now()) // an app may run for months with no write
	undone := j.undone()
	var changes []Change
	for _, e := range slices.Backward(j.entries) {
		if len(changes) == limit {
			break
		}
		change := e.change
		if keep != nil && !keep(change) {
			continue
		}
		change.UndoneBy = undone[change.ID]
		change.Steps = make([]Step, len(e.change.Steps))
		for i, step := range e.change.Steps {
			change.Steps[i] = step.withoutSecrets()
		}
		changes = append(changes, change)
	}
	return changes
}

// undone has, by a change's id, the undo that reversed it and still stands. j.mu is held.
func (j *Journal) undone() map[string]string {
	by := map[string]string{}
	for _, e := range slices.Backward(j.entries) {
		undo := e.change
		if undo.Undoes != "" && undo.State == Done && by[undo.ID] == "" && by[undo.Undoes] == "" {
			by[undo.Undoes] = undo.ID
		}
	}
	return by
}

func (j *Journal) entryOf(id string) *entry {
	for _, e := range slices.Backward(j.entries) {
		if e.change.ID == id {
			return e
		}
	}
	return nil
}

// prune drops the oldest changes that are past the limits, but none that runs. The newest
// stays whatever its size, since its preview has just said that it can be undone. j.mu is held.
func (j *Journal) prune(now time.Time) {
	room := map[bool]int64{true: maxDiskBytes, false: maxMemoryBytes} // by entry.stored
	expired := map[*entry]bool{}
	for i, e := range slices.Backward(j.entries) {
		room[e.stored] -= e.size
		tooLarge := room[e.stored] < 0 && i < len(j.entries)-1
		tooOld := now.Sub(e.change.Time) > maxAge
		if (tooLarge || tooOld) && e.change.State != Running {
			expired[e] = true
		}
	}
	j.remove(func(e *entry) bool { return expired[e] })
}

func (j *Journal) remove(unwanted func(*entry) bool) {
	j.entries = slices.DeleteFunc(j.entries, func(e *entry) bool {
		if unwanted(e) && e.stored {
			j.disk.remove(e.change.ID)
		}
		return unwanted(e)
	})
}
