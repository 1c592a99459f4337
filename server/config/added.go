package config

import (
	"fmt"
	"path/filepath"
	"regexp"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/aap-mcp/aap-mcp/server/internal/kind"
)

// This file reads the instances that stand under "instances", and checks names.

const maxAddedInstances = 50

const maxNameLength = 40

// A name has no dot, since it is one part of a config key. Its length is checked
// apart, since a counted repeat of all letters compiles to over a megabyte.
var validInstanceName = regexp.MustCompile(`^[\pL\pN][\pL\pN_-]*$`)

// CheckInstanceName says why no further instance can have this name, if none can.
func CheckInstanceName(s Settings, name string) error {
	if err := checkSpelling(name); err != nil {
		return fmt.Errorf("an instance's name %w", err)
	}
	other, taken := s.FindInstance(name)
	switch {
	case !taken:
		return nil
	case other.ID == DefaultInstance:
		return fmt.Errorf("the name %q stands for the first instance, which base_url sets up; choose another", name)
	}
	return fmt.Errorf("the name %q is taken by %s; choose another", name, other.Label)
}

func checkSpelling(name string) error {
	if !validInstanceName.MatchString(name) || utf8.RuneCountInString(name) > maxNameLength {
		const rule = "must be one word of up to %d letters, digits, - and _, such as staging, not %.60q"
		return fmt.Errorf(rule, maxNameLength, name)
	}
	return nil
}

// instanceName reads the default instance's name.
func instanceName(into *string) func(string) error {
	return func(text string) error {
		if text == "" {
			return nil
		}
		for _, k := range kind.All() {
			if !k.Several && fold(text) == k.Name {
				return fmt.Errorf("cannot be %q, which is the name of another service; choose another", text)
			}
		}
		*into = text
		return checkSpelling(text)
	}
}

func (l *loader) instances(n *yaml.Node) {
	if n == nil {
		return
	}
	all := l.mapping(n, "instances", "staging: {url: https://awx.example.com}")
	if len(all) > maxAddedInstances {
		l.fail(l.at(n), "instances has %d entries; remove some, since it takes at most %d", len(all), maxAddedInstances)
		return
	}
	for _, e := range all {
		if err := CheckInstanceName(l.Settings, e.key.Value); err != nil {
			l.fail(l.at(e.key), "%v", err)
			continue
		}
		l.Instances = append(l.Instances, l.instance(e))
	}
}

func (l *loader) instance(e entry) InstanceSettings {
	instance := InstanceSettings{Name: e.key.Value}
	section := "instances." + instance.Name
	known := addedInstanceOptions(&instance, filepath.Dir(l.file))
	failures := len(l.errs)
	for _, field := range l.mapping(e.value, section, "url: https://awx.example.com") {
		if keyLikeEnabled.MatchString(fold(field.key.Value)) {
			l.fail(l.at(field.key), "an instance has no switch %.80q; to stop using it, remove it or turn it into a comment",
				field.key.Value)
			continue
		}
		l.option(field, section+".", known)
	}
	if instance.URL == "" && len(l.errs) == failures {
		l.fail(l.at(e.key), `%s has no address; indent a line such as "url: https://awx.example.com" below it`, section)
	}
	return instance
}

// added returns an added instance as it is written. It takes the name in any spelling.
func (s Settings) added(name string) (InstanceSettings, bool) {
	for _, instance := range s.Instances {
		if fold(instance.Name) == fold(name) {
			return instance, true
		}
	}
	return InstanceSettings{}, false
}
