package supervisor

import (
	"os"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/aap-mcp/aap-mcp/server/config"
)

// The config keys that the tray and the window change.
const (
	KeyPort          = "port"
	KeySkillsPath    = "skills_path"
	KeyNotifications = "notifications"
)

// change runs edit, then reads the settings file again and applies it.
func (s *Supervisor) change(edit func() error) error {
	return s.update(func() error {
		before := s.inForce()
		err := edit()
		s.file.load()
		s.endMootHours()
		s.carryFigures(before)
		if !reflect.DeepEqual(listing(before), listing(s.inForce())) {
			s.toolsChanged = time.Now()
		}
		s.apply()
		return err
	})
}

// listing returns what decides which tools a client lists, only to be compared.
func listing(s config.Settings) []any {
	deciding := []any{s.Services, s.ToolsetModes, s.Toolsets}
	for _, instance := range s.AllInstances() {
		deciding = append(deciding, instance.Name, instance.Enabled, instance.AllowWrites)
	}
	return deciding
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
		off := append([]string{}, s.file.settings.Skills.Disabled...)
		off = slices.DeleteFunc(off, func(other string) bool { return other == name })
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

// SettingsFile returns the settings file for an editor, and makes an empty one if there is none.
func (s *Supervisor) SettingsFile() (string, error) {
	path := s.Snapshot().Files.Settings
	file, err := os.OpenFile(path, os.O_RDONLY|os.O_CREATE, 0o600)
	if err != nil {
		return "", err
	}
	return path, file.Close()
}
