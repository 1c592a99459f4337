package vars

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// keepUnsafe tags each string of value that takes the place of an !unsafe one,
// which Ansible would otherwise run as a template.
func keepUnsafe(at Path, old, value any) (_ any, err error) {
	if text, ok := value.(string); ok && isUnsafe(old) {
		return map[string]any{unsafeKey: text}, nil
	}
	oldFields, wasMapping := asMapping(old)
	if fields, ok := asMapping(value); ok && wasMapping {
		for _, name := range slices.Sorted(maps.Keys(fields)) {
			fields[name], err = keepUnsafe(at.With(name), oldFields[name], fields[name])
			if err != nil {
				return nil, err
			}
		}
		return fields, nil
	}
	// The items of a list may have moved, so there is no telling which should have the tag.
	if contains(old, isUnsafe) && !contains(value, isUnsafe) && contains(value, isTemplate) {
		return nil, dropsUnsafe(at)
	}
	return value, nil
}

func isTemplate(value any) bool {
	text, _ := value.(string)
	return strings.Contains(text, "{{") || strings.Contains(text, "{%") || strings.Contains(text, "{#")
}

func dropsUnsafe(at Path) error {
	return fmt.Errorf("setting %s would drop an !unsafe tag, so Ansible would run the text as a template; "+
		`write such text as {"%s": "…"}`, at, unsafeKey)
}

// keptProperties gives the anchor and the tag that pass from a value to its replacement.
// Read shows no tag on a mapping or a list, so a caller cannot ask to keep that one.
func keptProperties(p place, value any) (string, error) {
	var anchor string
	if p.value.Anchor != "" {
		anchor = "&" + p.value.Anchor
	}
	if p.value.Tag != "!unsafe" || p.value.Kind == yaml.ScalarNode {
		return anchor, nil
	}
	if isCollection(value) {
		return joinWords(anchor, "!unsafe"), nil
	}
	if isTemplate(value) {
		return "", dropsUnsafe(p.path)
	}
	return anchor, nil
}
