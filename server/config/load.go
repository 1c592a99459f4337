package config

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Loaded is the outcome of Load.
type Loaded struct {
	Settings
	Fixed    map[string]string // by config key, the variable that overrides the file
	Warnings []string          // what was passed over, and why
}

// Load resolves env over file over the defaults. A missing file, or "", is an
// empty one. The error names every bad value, with its line or variable.
func Load(file string, env Env) (Loaded, error) {
	text, err := readText(file)
	if err != nil {
		return Loaded{}, err
	}
	return load(file, text, env)
}

// loader gathers settings, and all that is wrong with them.
type loader struct {
	Loaded
	file string
	errs []error

	addedInstances *yaml.Node // read last, since their names must differ from instance_name

	hasToolsets bool                // the file lists toolsets of its own
	aliased     map[*yaml.Node]bool // what a setting refers to by an alias
	modePlaces  map[string]string   // where each toolset's mode is written, by folded name
}

func load(file, text string, env Env) (Loaded, error) {
	root, err := parse(file, text)
	if err != nil {
		return Loaded{}, err
	}
	l := &loader{file: file, modePlaces: map[string]string{}, aliased: map[*yaml.Node]bool{}}
	l.Settings = Defaults()
	l.Fixed = map[string]string{}
	l.survey(root)
	l.section(root, "", options(&l.Settings, filepath.Dir(file)))
	l.instances(l.addedInstances)
	l.spellModes()
	l.checkModes()
	l.environment(env)
	if len(l.errs) > 0 {
		return Loaded{}, errors.Join(l.errs[:min(len(l.errs), 10)]...)
	}
	return l.Loaded, nil
}

func (l *loader) warn(place, format string, args ...any) {
	l.Warnings = append(l.Warnings, place+": "+fmt.Sprintf(format, args...))
}

func (l *loader) fail(place, format string, args ...any) {
	l.errs = append(l.errs, errors.New(place+": "+fmt.Sprintf(format, args...)))
}

// set gives a single-valued option its text, and reports whether it was good.
func (l *loader) set(place, name string, o option, text string) bool {
	err := o.set(strings.TrimSpace(text))
	if err != nil && o.lenient {
		l.warn(place, "%s %v; it is ignored", name, err)
	} else if err != nil {
		l.fail(place, "%s %v", name, err)
	}
	return err == nil
}

// add appends one item of a list option to items, unless it is blank or bad.
func (l *loader) add(items []string, place, name string, o option, text string) []string {
	text = strings.TrimSpace(text)
	if text == "" {
		return items
	}
	if o.item != nil {
		if err := o.item(&text); err != nil {
			l.fail(place, "%s %v", name, err)
			return items
		}
	}
	return append(items, text)
}

const inEnv = "environment"

func (l *loader) environment(env Env) {
	known := []string{"BEARER_TOKEN_OAUTH2_AUTHENTICATION", "NODE_EXTRA_CA_CERTS"}
	for _, o := range options(&l.Settings, ".") {
		if o.variable == "" {
			continue
		}
		known = append(known, o.variable)
		if text, ok := env[o.variable]; ok && l.variable(o, text) && o.key != "" {
			l.Fixed[o.key] = o.variable
		}
	}
	// Node's variable is often set for other programs, so it overrides nothing.
	if l.CAFile == "" {
		l.set(inEnv, "NODE_EXTRA_CA_CERTS", option{set: path(&l.CAFile, ".")}, env["NODE_EXTRA_CA_CERTS"])
	}
	for _, name := range slices.Sorted(maps.Keys(env)) {
		upper := strings.ToUpper(fold(name))
		if _, set := env[upper]; !set && slices.Contains(known, upper) {
			l.warn(inEnv, "%s is ignored; the variable is spelled %s", name, upper)
		}
	}
}

// variable applies one variable, and reports whether it took effect.
func (l *loader) variable(o option, text string) bool {
	switch {
	case o.upstream && !strings.EqualFold(text, "true"):
		// The upstream took every other value as off, so none may turn a thing on.
		var meant bool
		if text != "" && boolean(&meant)(text) != nil {
			l.fail(inEnv, "%s must be true or false, not %.40q", o.variable, text)
		} else if meant {
			l.warn(inEnv, "%s=%q counts as off; only the exact word true turns it on", o.variable, text)
		}
		return l.set(inEnv, o.variable, o, "false")
	case strings.TrimSpace(text) == "" && !o.clears:
		return false
	case o.list != nil:
		var items []string
		for item := range strings.SplitSeq(text, ",") {
			items = l.add(items, inEnv, o.variable, o, item)
		}
		o.list(items)
		return true
	}
	return l.set(inEnv, o.variable, o, text)
}
