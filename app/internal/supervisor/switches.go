package supervisor

import (
	"errors"
	"os"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/aap-mcp/aap-mcp/server/config"
)

// The config keys that the tray and the window change.
const (
	KeyBaseURL            = "base_url"
	KeyPort               = "port"
	KeyWrites             = "allow_write_operations"
	KeyConfirm            = "confirm"
	KeyCAFile             = "ca_file"
	KeyProxy              = "proxy"
	KeyIgnoreCertificates = "ignore-certificate-errors"
	KeySkillsPath         = "skills_path"
	KeyWoodpecker         = "woodpecker.enabled"
	KeyWoodpeckerURL      = "woodpecker.url"
	KeyWoodpeckerWrites   = "woodpecker.allow_write_operations"
	KeyShell              = "shell.enabled"
)

// change runs edit, then reads the settings file again and applies it.
func (s *Supervisor) change(edit func() error) error {
	return s.update(func() error {
		before := s.inForce()
		err := edit()
		s.file.load()
		if s.file.settings.BaseURL != before.BaseURL || s.file.moving[config.DefaultInstance] || s.file.settings.AllowWrites {
			s.writesUntil = time.Time{} // the hour was for the other instance, or is moot
		}
		if !reflect.DeepEqual(listing(before), listing(s.inForce())) {
			s.toolsChanged = time.Now()
		}
		s.apply()
		return err
	})
}

// listing returns the settings that decide which tools a client lists.
func listing(s config.Settings) config.Settings {
	return config.Settings{
		AllowWrites: s.AllowWrites, Services: s.Services, ToolsetModes: s.ToolsetModes, Toolsets: s.Toolsets,
		Woodpecker: s.Woodpecker, Shell: config.Shell{Enabled: s.Shell.Enabled},
	}
}

// Set saves one setting and puts it in force. It counts as the person's yes.
func (s *Supervisor) Set(key string, value any) error {
	return s.change(func() error { return s.file.set(value, strings.Split(key, ".")...) })
}

// SetToolset says how a toolset is offered.
func (s *Supervisor) SetToolset(name string, mode config.Mode) error {
	return s.change(func() error { return s.file.set(string(mode), "toolset_modes", name) })
}

// SetService switches one of AAP's services.
func (s *Supervisor) SetService(name string, on bool) error {
	return s.change(func() error { return config.SetService(s.file.path, name, on) })
}

// SetSkill switches one skill.
func (s *Supervisor) SetSkill(name string, on bool) error {
	return s.change(func() error {
		off := slices.DeleteFunc(append([]string{}, s.file.settings.Skills.Disabled...), func(n string) bool { return n == name })
		if !on {
			off = append(off, name)
		}
		return s.file.set(off, "skills_disabled")
	})
}

// Answer accepts the edit that is held under id, or undoes it in the file.
func (s *Supervisor) Answer(id int, yes bool) error {
	return s.change(func() error { return s.file.answer(id, yes) })
}

// Writes is a position of the write access switch.
type Writes int

// The values of Writes.
const (
	WritesOff Writes = iota
	WritesForAnHour
	WritesOn
)

// Writes returns the position of AAP's write access switch.
func (s Snapshot) Writes() Writes {
	switch {
	case !s.WritesUntil.IsZero():
		return WritesForAnHour
	case s.Settings.AllowWrites:
		return WritesOn
	}
	return WritesOff
}

// SetWrites switches write access to AAP. The hour is never saved.
func (s *Supervisor) SetWrites(to Writes) error {
	return s.change(func() error {
		if err := s.file.checkFree(KeyWrites); err != nil {
			return err
		}
		if s.file.moving[config.DefaultInstance] && to != WritesOff {
			return errors.New("another AAP address waits for your yes; accept or undo that edit first")
		}
		s.writesUntil = time.Time{}
		if on := to == WritesOn; on || s.file.written.AllowWrites {
			if err := s.file.set(on, KeyWrites); err != nil {
				return err
			}
		}
		if to == WritesForAnHour {
			s.writesUntil = time.Now().Add(s.hour).Round(0)
			go s.endHour(s.writesUntil)
		}
		return nil
	})
}

// endHour goes by the wall clock, because timers stand still while a laptop sleeps.
func (s *Supervisor) endHour(until time.Time) {
	for time.Now().Before(until) {
		select {
		case <-s.ctx.Done():
			return
		case <-time.After(min(time.Until(until), 5*time.Second)):
		}
	}
	_ = s.change(func() error {
		if s.writesUntil.Equal(until) {
			s.writesUntil = time.Time{}
		}
		return nil
	})
}

// SettingsFile returns the settings file for an editor, and makes an empty one if there is none.
func (s *Supervisor) SettingsFile() (string, error) {
	path := s.Snapshot().Files.Settings
	file, err := os.OpenFile(path, os.O_RDONLY|os.O_CREATE, 0o600)
	if err != nil {
		return "", err
	}
	return path, file.Close()
}
