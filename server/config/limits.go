package config

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"go.yaml.in/yaml/v3"
)

// This file finds the unknown names that were meant to limit what is served.
// Passing one over, as other unknown names are, would serve more than its author allows.

// builtInToolsets are the toolsets that exist without a settings file.
var builtInToolsets = strings.Fields(`essentials everything job_management inventory_management system_monitoring
	user_management security_compliance platform_configuration content_discovery workflows templates updates
	hosts_and_groups health history access_review event_driven woodpecker woodpecker_pipelines
	woodpecker_repositories woodpecker_secrets woodpecker_accounts woodpecker_admin shell`)

// limitingLists are the keys, beside those about tools, whose absence allows more.
var limitingLists = []string{"services", "mask_names", "skills_disabled", "shell.banned_commands"}

// formerToolsets are what early versions of ansible/aap-mcp-server called toolsets.
var formerToolsets = []string{"categories", "personas"}

var (
	keyAboutTools = regexp.MustCompile(`tool_?set|tools$|tool_?names?$|(allow|white|deny|black|block)_?list`)
	toolName      = regexp.MustCompile(`^((controller|gateway|eda|galaxy|lightspeed|woodpecker)\.\w+_\w+` +
		`|\w+_(list|retrieve|read|create|update|destroy))$`)
)

// alike reports whether two names differ by no more than a slip of the finger.
func alike(a, b string) bool {
	return len(a) < 80 && levenshtein.ComputeDistance(fold(a), fold(b)) <= 2
}

// meantLimit returns the limiting key that an unknown entry stands for, or "".
func (l *loader) meantLimit(e entry) string {
	key, value := fold(e.key.Value), fold(e.value.Value)
	if isNull(e.value) {
		return ""
	}
	for _, limit := range limitingLists {
		if alike(key, limit) || alike(key, strings.TrimPrefix(limit, "shell.")) {
			return limit
		}
	}
	switch {
	case alike(key, "confirm") && value == string(ConfirmWrites):
		return "confirm"
	case keyAboutTools.MatchString(key) && strings.Contains(key, "mode"), alike(key, "toolset_modes"):
		return "toolset_modes"
	case keyAboutTools.MatchString(key), alike(key, "toolsets"):
		return "toolsets"
	case holds(e, switchesToolsetOff):
		return "toolset_modes"
	case holds(e, func(e entry) bool { return fold(e.key.Value) == "toolsets" }):
		return "toolsets"
	case l.hasToolsets: // that list is understood, and the built-in toolsets are off
		return ""
	case slices.Contains(formerToolsets, key), holds(e, namesATool):
		return "toolsets"
	}
	return ""
}

func switchesToolsetOff(e entry) bool {
	return slices.Contains(builtInToolsets, fold(e.key.Value)) && fold(e.value.Value) == string(Off)
}

func namesATool(e entry) bool { return toolName.MatchString(fold(e.value.Value)) }

// holds reports whether e, or an entry or item within it, matches. What has an
// anchor is there to be used elsewhere in the file, and is judged there.
func holds(e entry, matches func(entry) bool) bool {
	switch {
	case e.value.Anchor != "":
		return false
	case matches(e):
		return true
	case e.value.Kind == yaml.MappingNode:
		return slices.ContainsFunc(entries(e.value), func(inner entry) bool { return holds(inner, matches) })
	}
	return slices.ContainsFunc(e.value.Content, func(item *yaml.Node) bool { return holds(entry{e.key, item}, matches) })
}

// checkModes refuses a misspelt toolset that is switched off, since the real one
// would stay on. Any other unknown name may be that of a toolset since deleted.
func (l *loader) checkModes() {
	known := slices.Clone(builtInToolsets)
	for _, set := range l.Toolsets {
		known = append(known, set.Name)
	}
	for _, name := range slices.Sorted(maps.Keys(l.ToolsetModes)) {
		if l.ToolsetModes[name] != Off || slices.Contains(known, name) {
			continue
		}
		if meant := nearest(name, known); alike(name, meant) && l.ToolsetModes[meant] == "" {
			l.fail(l.modePlaces[fold(name)],
				"toolset_modes switches %.80q off, but none of the toolsets has that name; write %q, or remove the line", name, meant)
		}
	}
}
