package supervisor

import (
	"slices"

	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/config"
)

// Preset switches all toolsets at once. It is not saved as such: it is read from their modes.
type Preset int

// The values of Preset. Each lists the same tools, and they differ in what a search finds.
const (
	Essentials Preset = iota
	Everyday
	Everything
)

// Mode is how a toolset is offered under the preset.
func (p Preset) Mode(set server.ToolsetStatus) config.Mode {
	switch {
	case set.Usual == config.OnDemand && p == Essentials:
		return config.Off
	case set.Usual == config.Off && p == Everything:
		return config.OnDemand
	}
	return set.Usual
}

// Preset returns the preset that the toolsets match, if any does.
func (s Snapshot) Preset() (Preset, bool) {
	for _, p := range []Preset{Everyday, Essentials, Everything} {
		if !slices.ContainsFunc(s.Toolsets, func(set server.ToolsetStatus) bool { return set.Mode != p.Mode(set) }) {
			return p, true
		}
	}
	return 0, false
}

// SetPreset saves the mode of each toolset that differs from the preset.
func (s *Supervisor) SetPreset(p Preset) error {
	toolsets := s.Snapshot().Toolsets
	return s.change(func() error {
		for _, set := range toolsets {
			if set.Mode == p.Mode(set) {
				continue
			}
			if err := s.file.set(string(p.Mode(set)), "toolset_modes", set.Name); err != nil {
				return err
			}
		}
		return nil
	})
}
