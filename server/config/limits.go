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
	hosts_and_groups health history access_review event_driven upkeep timing woodpecker
	woodpecker_pipelines woodpecker_repositories woodpecker_secrets woodpecker_accounts woodpecker_admin shell`)

// limitingLists are the keys, beside those about tools, whose absence allows more.
var limitingLists = []string{"services", "mask_names", "skills_disabled", "shell.banned_commands"}

// formerToolsets are what early versions of ansible/aap-mcp-server called toolsets.
var formerToolsets = []string{"categories", "personas"}

var (
	keyAboutToolsets = regexp.MustCompile(`tool_?set`)
	keyAboutTools    = regexp.MustCompile(`tools$|tool_?names?$|(allow|white|deny|black|block)_?list`)
	keyLikeEnabled   = regexp.MustCompile(`^(is_?)?((en|dis)abled?|(in)?active)$`)

	keyLikeProduction = regexp.MustCompile(`(^|\.)(is_?)?prod(uction)?(_?(instance|server|mode))?$`)

	fullToolName = regexp.MustCompile(`^(controller|gateway|eda|galaxy|lightspeed|woodpecker|shell)\.\w+_\w+$`)
	bareToolName = regexp.MustCompile(`^(\w+_(list|retrieve|read|create|update|destroy)|(diagnose|wait_for)_\w+` +
		`|job_output|edit_variables|execute_command)$`)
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
	case (alike(key, "production") || keyLikeProduction.MatchString(key)) && isOn(value):
		return "production"
	case keyAboutToolsets.MatchString(key) && strings.Contains(key, "mode"), alike(key, "toolset_modes"):
		return "toolset_modes"
	case keyAboutToolsets.MatchString(key), alike(key, "toolsets"):
		return "toolsets"
	case slices.Contains(formerToolsets, key) && l.hasToolsets: // replaced, as in the upstream
		return ""
	case l.holds(e, switchesToolsetOff):
		return "toolset_modes"
	case slices.Contains(formerToolsets, key), l.holds(e, listsTools):
		return "toolsets"
	}
	return ""
}

func isOn(text string) bool {
	var on bool
	return boolean(&on)(text) == nil && on
}

func switchesToolsetOff(e entry) bool {
	return slices.Contains(builtInToolsets, fold(e.key.Value)) && fold(e.value.Value) == string(Off)
}

// listsTools asks less of a name the more its key and its place in a list say.
func listsTools(e entry) bool {
	key, value := fold(e.key.Value), strings.ToLower(e.value.Value)
	aboutTools := keyAboutTools.MatchString(key)
	if key == "toolsets" || fullToolName.MatchString(value) || aboutTools && bareToolName.MatchString(value) {
		return true
	}
	return e.value.Kind == yaml.SequenceNode && slices.ContainsFunc(e.value.Content, func(item *yaml.Node) bool {
		name := strings.ToLower(item.Value)
		return bareToolName.MatchString(name) || aboutTools && strings.Contains(name, "_")
	})
}

// holds reports whether e, or an entry or item within it, matches. What a
// setting refers to by an alias is judged there.
func (l *loader) holds(e entry, matches func(entry) bool) bool {
	switch {
	case l.aliased[e.value]:
		return false
	case matches(e):
		return true
	case e.value.Kind == yaml.MappingNode:
		return slices.ContainsFunc(entries(e.value), func(inner entry) bool { return l.holds(inner, matches) })
	}
	return slices.ContainsFunc(e.value.Content, func(item *yaml.Node) bool { return l.holds(entry{e.key, item}, matches) })
}

// survey notes what meantLimit needs to know about the whole file.
func (l *loader) survey(root *yaml.Node) {
	if root.Kind != yaml.MappingNode {
		return
	}
	for _, e := range entries(root) {
		l.hasToolsets = l.hasToolsets || fold(e.key.Value) == "toolsets" && !isNull(e.value)
	}
	for pair := range slices.Chunk(root.Content, 2) {
		if isSetting(pair[0].Value) || pair[0].ShortTag() == "!!merge" {
			l.markAliased(pair[1])
		}
	}
}

func (l *loader) markAliased(n *yaml.Node) {
	if n.Kind == yaml.AliasNode && !l.aliased[n.Alias] {
		l.aliased[n.Alias] = true
		l.markAliased(n.Alias)
	}
	for _, inner := range n.Content {
		l.markAliased(inner)
	}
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
