package config

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/aap-mcp/aap-mcp/server/internal/kind"
)

// structured lists the keys that hold more than a value or a list. Toolsets and
// AAP's services change without a yes, since every write in them still meets
// its instance's switches.
func structured() []string {
	return append([]string{"services", "toolsets", "toolset_modes", "instances"}, sectionNames()...)
}

// sectionNames lists the services that have a section of their own.
func sectionNames() []string {
	var names []string
	for _, k := range kind.All() {
		if !k.Several {
			names = append(names, k.Name)
		}
	}
	return names
}

// isSetting reports whether key is one of the file's top-level keys.
func isSetting(key string) bool {
	_, isOption := findOption(options(new(Settings), ""), key)
	return isOption || slices.Contains(structured(), fold(key))
}

// section reads the top of the file, or the section whose keys start with prefix.
func (l *loader) section(n *yaml.Node, prefix string, known []option) {
	name := "the file"
	example := "base_url: https://aap.example.com"
	if prefix != "" {
		name = strings.TrimSuffix(prefix, ".")
		example = "enabled: true"
	}
	for _, e := range l.mapping(n, name, example) {
		key := prefix + fold(e.key.Value)
		switch {
		case key == "services":
			l.services(e.value)
		case key == "toolsets":
			l.toolsets(e.value)
		case key == "toolset_modes":
			l.toolsetModes(e.value)
		case key == "instances":
			l.addedInstances = e.value
		case slices.Contains(sectionNames(), key):
			l.section(e.value, key+".", known)
		default:
			l.option(e, prefix, known, structured()...)
		}
	}
}

// option reads one entry. also names further keys that a slip may have meant.
func (l *loader) option(e entry, prefix string, known []option, also ...string) {
	key := prefix + e.key.Value
	place := l.at(e.key)
	o, found := findOption(known, key)
	switch {
	case !found && l.meantLimit(e) != "":
		l.fail(place, "the unknown key %.80q looks like a limit, and ignoring it would allow more; write it as %q, or remove it",
			key, l.meantLimit(e))
	case !found:
		keys := slices.Clone(also)
		for _, other := range known {
			if other.key != "" {
				keys = append(keys, other.key)
			}
		}
		l.warn(place, "unknown key %.80q is ignored; the nearest is %q", key, nearest(key, keys))
	case strings.Contains(e.key.Value, "."):
		section, rest, _ := strings.Cut(o.key, ".")
		l.fail(place, `write %s as "%s:" with "%s:" indented below it`, o.key, section, rest)
	case isNull(e.value):
	case o.list != nil:
		var items []string
		for _, item := range l.scalars(e.value, key) {
			for _, text := range split(item.Value, o.variable != "") {
				items = l.add(items, l.at(item), key, o, text)
			}
		}
		o.list(items)
	case e.value.Kind != yaml.ScalarNode:
		l.fail(place, "%s takes one value, on the same line", key)
	default:
		l.set(place, key, o, e.value.Value)
	}
}

// split parts a block of text into items: by line, and by comma where the
// setting's variable is written so.
func split(text string, commas bool) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || commas && r == ',' })
}

// services enables only those that the list names, as the upstream does.
func (l *loader) services(n *yaml.Node) {
	if isNull(n) {
		return
	}
	if n.Kind != yaml.SequenceNode {
		l.fail(l.at(n), `services must be a list, with entries such as "- name: controller"`)
		return
	}
	var names []string
	for i := range l.Services {
		l.Services[i].Enabled = false
		names = append(names, l.Services[i].Name)
	}
	lines := map[string]int{}
	for _, item := range n.Content {
		if isNull(item) {
			continue
		}
		service := l.service(resolve(item))
		i := slices.Index(names, service.Name)
		switch {
		case service.Name == "":
			l.fail(l.at(item), `this service has no name; start it with a line such as "- name: controller"`)
		case i < 0:
			l.warn(l.at(item), "unknown service %.80q is ignored; the nearest is %q", service.Name, nearest(service.Name, names))
		case lines[service.Name] > 0:
			l.fail(l.at(item), "service %s is already set at line %d; keep one of the two", service.Name, lines[service.Name])
		default:
			l.Services[i], lines[service.Name] = service, item.Line
		}
	}
}

func (l *loader) service(n *yaml.Node) Service {
	s := Service{Enabled: true}
	if n.Kind != yaml.MappingNode {
		return s
	}
	known := serviceOptions(&s, filepath.Dir(l.file))
	all := l.mapping(n, "a service", "name: controller")
	hasSwitch := slices.ContainsFunc(all, func(e entry) bool { return fold(e.key.Value) == "enabled" })
	for _, e := range all {
		if !hasSwitch && (alike(e.key.Value, "enabled") || keyLikeEnabled.MatchString(fold(e.key.Value))) {
			l.fail(l.at(e.key), `the unknown key %.80q would leave this service on; its switch is "enabled"`, e.key.Value)
			continue
		}
		l.option(e, "", known)
	}
	return s
}

func serviceOptions(s *Service, dir string) []option {
	return []option{
		{key: "name", loosens: never, set: func(text string) error {
			s.Name = fold(text)
			return nil
		}},
		{key: "enabled", set: boolean(&s.Enabled), loosens: never},
		{key: "local_path", set: path(&s.LocalPath, dir), loosens: never},
		{key: "url", loosens: never, set: func(text string) (err error) {
			s.URL = text
			if text != "" {
				_, err = webURL(text)
			}
			return err
		}},
	}
}

func (l *loader) toolsets(n *yaml.Node) {
	if !isNull(n) {
		l.Toolsets = []Toolset{} // even an empty mapping replaces the built-in ones
	}
	for _, e := range l.mapping(n, "toolsets", "jobs: [controller.jobs_list]") {
		set := Toolset{Name: strings.TrimSpace(e.key.Value)}
		switch name := fold(set.Name); {
		case name == "all" || name == "discover":
			l.fail(l.at(e.key), "a toolset cannot be named %q, since /mcp/%s is taken; rename it", set.Name, name)
		case strings.Trim(name, ".") == "" || strings.ContainsAny(name, "/?#"):
			l.fail(l.at(e.key), "the toolset name %.80q cannot be part of a URL; use letters, digits and _", set.Name)
		}
		for _, item := range l.scalars(e.value, "toolsets."+set.Name) {
			if name := strings.TrimSpace(item.Value); name != "" {
				set.Tools = append(set.Tools, ToolName{Name: name, Line: item.Line})
			}
		}
		l.Toolsets = append(l.Toolsets, set)
	}
}

func (l *loader) toolsetModes(n *yaml.Node) {
	for _, e := range l.mapping(n, "toolset_modes", "essentials: listed") {
		var mode Mode
		if isNull(e.value) || !l.set(l.at(e.key), "toolset_modes."+e.key.Value, option{set: choice(&mode, Listed, OnDemand, Off)}, e.value.Value) {
			continue
		}
		if l.ToolsetModes == nil {
			l.ToolsetModes = map[string]Mode{}
		}
		l.ToolsetModes[strings.TrimSpace(e.key.Value)] = mode
		l.modePlaces[fold(e.key.Value)] = l.at(e.key)
	}
}

// spellModes gives each mode's key its toolset's own spelling, so that "Jobs:
// off" cannot leave jobs on. Built-in names are all in the folded form.
func (l *loader) spellModes() {
	if l.ToolsetModes == nil {
		return
	}
	written := map[string]string{}
	for _, set := range l.Toolsets {
		written[fold(set.Name)] = set.Name
	}
	modes := map[string]Mode{}
	for name, mode := range l.ToolsetModes {
		modes[cmp.Or(written[fold(name)], fold(name))] = mode
	}
	l.ToolsetModes = modes
}
