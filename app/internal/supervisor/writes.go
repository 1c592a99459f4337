package supervisor

import (
	"maps"
	"time"

	"github.com/aap-mcp/aap-mcp/server/config"
)

// Writes is a position of an instance's write access switch.
type Writes int

// The values of Writes.
const (
	WritesOff Writes = iota
	WritesForAnHour
	WritesOn
)

// hour is write access that ends by itself, and is never saved.
type hour struct {
	address string // of the server that it was given for
	until   time.Time
}

// SetWrites switches write access to one instance.
func (s *Supervisor) SetWrites(id string, to Writes) error {
	return s.change(func() error {
		instance, err := s.findInstance(id)
		if err != nil {
			return err
		}
		if err := s.file.checkFree(instance.Key(config.FieldWrites)); err != nil {
			return err
		}
		if s.file.moving[instance.ID] && to != WritesOff {
			return errMoving
		}
		delete(s.hours, instance.ID)
		written, _ := s.file.written.FindInstance(instance.ID)
		if to == WritesOn || written.AllowWrites || instance.Kind.Local {
			err = s.saveField(instance, config.FieldWrites, to == WritesOn)
		}
		if err == nil && to == WritesForAnHour {
			until := time.Now().Add(s.hourLength).Round(0)
			s.hours[instance.ID] = hour{instance.URL, until}
			go s.awaitEndOfHour(until)
		}
		return err
	})
}

// awaitEndOfHour goes by the wall clock, because timers stand still while a laptop sleeps.
func (s *Supervisor) awaitEndOfHour(until time.Time) {
	for time.Now().Before(until) {
		select {
		case <-s.ctx.Done():
			return
		case <-time.After(min(time.Until(until), 5*time.Second)):
		}
	}
	_ = s.change(func() error {
		maps.DeleteFunc(s.hours, func(_ string, h hour) bool { return h.until.Equal(until) })
		return nil
	})
}

// endMootHours ends the hour of an instance that has gone, is off, has or awaits
// another address, or has write access for good. It expects s.mu to be held.
func (s *Supervisor) endMootHours() {
	maps.DeleteFunc(s.hours, func(id string, h hour) bool {
		instance, _ := s.file.settings.FindInstance(id)
		same := instance.ID == id && instance.URL == h.address && !s.file.moving[id]
		return !same || !instance.Enabled || instance.AllowWrites
	})
}

// inForce returns the settings that the server runs with. It expects s.mu to be held.
func (s *Supervisor) inForce() config.Settings {
	settings := s.file.settings
	for id := range s.hours {
		settings = settings.WithWrites(id, true)
	}
	return settings
}
