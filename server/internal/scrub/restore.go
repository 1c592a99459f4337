package scrub

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"reflect"
	"slices"
	"strings"
)

// Restore puts stored values back wherever sent, a decoded JSON value, holds a
// mask: as a whole value, inside a URL, or in JSON or YAML held in a string.
// field is the value's name, or "" for a whole body. It refuses a mask that
// stands for nothing stored, and an edit that also changes where a kept secret
// goes. Neither argument is changed.
func Restore(field string, sent, stored any) (any, error) {
	restored, err := restore(field, sent, stored)
	if err != nil || !holds(sent, Mask) {
		return restored, err
	}
	// Renaming what marks a secret would have the next read show it.
	document := func(v any) []byte { return Marshal(map[string]any{field: v}) }
	hidden := newMatcher(Secrets(document(stored)))
	visible := func(v any) []string {
		var values []string
		text := string(JSON(document(v)))
		for _, found := range hidden.find(text, nil) {
			values = append(values, text[found.start:found.end])
		}
		return values
	}
	before := append(visible(stored), visible(sent)...)
	for _, value := range visible(restored) {
		if !slices.Contains(before, value) {
			return nil, refusal(field, "would leave a masked value where it is no longer masked")
		}
	}
	return restored, nil
}

func refusal(field, why string) error {
	return fmt.Errorf("the edit of %.100s %s. Nothing was changed. Send the real value in place of the mask, or leave that part as it was read",
		cmp.Or(field, "this object"), why)
}

func holds(v any, mask string) bool {
	switch v := v.(type) {
	case string:
		return strings.Contains(v, mask)
	case []any:
		return slices.ContainsFunc(v, func(item any) bool { return holds(item, mask) })
	case map[string]any:
		for name, value := range v {
			if strings.Contains(name, mask) || holds(value, mask) {
				return true
			}
		}
	}
	return false
}

func restore(field string, sent, stored any) (any, error) {
	if !holds(sent, Mask) && (stored == nil || !holds(sent, encrypted)) {
		return sent, nil
	}
	if stored == nil || stored == "" && holds(sent, Mask) {
		return nil, refusal(field, "holds "+Mask+", but no stored value is there to keep")
	}
	if text, ok := sent.(string); ok {
		return restoreText(field, text, stored)
	}
	if text, ok := stored.(string); ok {
		stored = parseDocument(text)
	}
	if items, ok := sent.([]any); ok {
		old, _ := stored.([]any)
		return restoreList(field, items, old)
	}
	fields, _ := sent.(map[string]any)
	old, _ := stored.(map[string]any)
	return restoreObject(field, fields, old)
}

func restoreObject(field string, sent, stored map[string]any) (any, error) {
	out := make(map[string]any, len(sent))
	for _, name := range slices.Sorted(maps.Keys(sent)) {
		if strings.Contains(name, Mask) {
			return nil, refusal(field, "has a mask in a name")
		}
		var err error
		if out[name], err = restore(strings.TrimPrefix(field+"."+name, "."), sent[name], stored[name]); err != nil {
			return nil, err
		}
	}
	names := slices.Collect(maps.Keys(sent))
	if field != "" { // a whole body may leave fields out, but a field is replaced whole
		names = slices.AppendSeq(names, maps.Keys(stored))
	}
	slices.Sort(names)
	for _, name := range names {
		if stored != nil && isDestination(name) && origin(out[name]) != origin(stored[name]) {
			return nil, refusal(field, fmt.Sprintf("keeps a masked secret and also changes %.60q, which may be where that secret goes", name))
		}
	}
	return out, nil
}

// restoreList pairs items by name where they have one, so that removing or
// moving one does not hand its secret to another.
func restoreList(field string, sent, stored []any) (any, error) {
	byName := map[string][]any{}
	for _, item := range stored {
		byName[identity(item)] = append(byName[identity(item)], item)
	}
	out := make([]any, len(sent))
	for i, item := range sent {
		var old any
		if name := identity(item); name != "" && len(byName[name]) == 1 {
			old = byName[name][0]
		} else if len(sent) == len(stored) && identity(stored[i]) == name {
			old = stored[i]
		}
		var err error
		if out[i], err = restore(fmt.Sprintf("%s[%d]", field, i), item, old); err != nil {
			return nil, err
		}
	}
	return out, nil
}

func identity(item any) string {
	fields, _ := item.(map[string]any)
	for _, name := range []string{"variable", "name", "id", "username", "user", "key", "host"} {
		if value, ok := fields[name]; ok && !holds(value, Mask) {
			return fmt.Sprint(name, "=", value)
		}
	}
	return ""
}

var destinations = set(`addr address addresses domain dsn endpoint endpoints fqdn host hostname hosts ip proxy registry server servers uri url urls`)

func isDestination(name string) bool {
	name = snake(name)
	return destinations[name[strings.LastIndexByte(name, '_')+1:]] || strings.HasPrefix(name, "ansible_ssh_") && strings.HasSuffix(name, "args")
}

// origin is the part of a destination that decides who receives a secret.
func origin(v any) string {
	if v == nil {
		return ""
	}
	text := fmt.Sprint(v)
	if u, err := url.Parse(text); err == nil && u.Host != "" {
		return u.Scheme + "://" + strings.ToLower(u.Host)
	}
	return text
}

func restoreText(field, sent string, stored any) (any, error) {
	old, isText := stored.(string)
	switch {
	case strings.TrimSpace(sent) == Mask:
		return stored, nil
	case isText && sent == Text(old):
		return old, nil
	}
	if document := parseDocument(sent); document != nil {
		want, err := restore(field, document, stored)
		if err != nil || !strings.Contains(sent, Mask) {
			return sent, err
		}
		// The person's layout and comments are kept when that gives the same data.
		if text := unmask(sent, old); !strings.Contains(text, Mask) && reflect.DeepEqual(parseDocument(text), want) {
			return text, nil
		}
		return rewrite(field, sent, want)
	}
	if !strings.Contains(sent, Mask) {
		return sent, nil
	}
	text := unmask(sent, old)
	if strings.Contains(text, Mask) || !strings.Contains(old, "://") || strings.ContainsAny(text, " \n") {
		return nil, refusal(field, "changes the text around a mask, so what the mask stands for is not certain")
	}
	if origin(text) != origin(old) || strings.Count(text, "://") != strings.Count(old, "://") {
		return nil, refusal(field, "keeps a masked secret and also changes the host that it goes to")
	}
	return text, nil
}
