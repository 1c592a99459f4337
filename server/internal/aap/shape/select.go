package shape

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
)

// selection is the fields that a caller named.
type selection struct {
	all   bool
	paths []string
	found map[string]bool
}

func parseSelection(selected []string) selection {
	s := selection{found: map[string]bool{}}
	for _, names := range selected {
		for name := range strings.SplitSeq(names, ",") {
			name = strings.TrimSpace(name)
			if name != "" {
				s.paths = append(s.paths, name)
			}
		}
	}
	s.all = slices.Contains(s.paths, "*")
	return s
}

// pick applies a selection to one object. With none, it is the whole object.
func pick(rules *scrub.Rules, fields object, selected []string) object {
	s := parseSelection(selected)
	if s.all || len(s.paths) == 0 {
		return fields
	}
	return append(s.from(rules, fields), s.missing(fields)...)
}

// from picks from an object that it scrubs first, since what marks a secret may
// be a field that was not picked.
func (s selection) from(rules *scrub.Rules, fields object) (out object) {
	fields = fields.scrubbed(rules)
	summary := members(fields.get("summary_fields"))
	var wanted []trail
	for _, path := range s.paths {
		rest := path
		if !fields.get("results").Exists() {
			rest = strings.TrimPrefix(rest, "results.")
		}
		wanted = append(wanted, trail{path, rest})
	}
	for _, m := range withNames(fields, summary) {
		raw := s.member(m, wanted)
		if related := summary.get(m.name); raw == "" && related.IsObject() { // inventory.name
			raw = s.member(member{m.name, related.Raw}, wanted)
		}
		if m.name == "id" {
			raw = m.raw
		}
		if raw != "" {
			out = append(out, member{m.name, raw})
		}
	}
	return out
}

// trail is a path, and the part of it that is still to be followed.
type trail struct{ path, rest string }

// member returns what is wanted of m, or "".
func (s selection) member(m member, wanted []trail) string {
	var below []trail
	whole := false
	for _, t := range wanted {
		if t.rest == m.name || t.rest == "*" {
			s.found[t.path], whole = true, true
		} else if rest, ok := strings.CutPrefix(t.rest, m.name+"."); ok {
			below = append(below, trail{t.path, rest})
		}
	}
	inner := ""
	if len(below) > 0 {
		inner = s.within(gjson.Parse(m.raw), below, true)
	}
	if whole {
		return m.raw
	}
	return inner
}

// within follows paths into an object, or into each object of a list.
func (s selection) within(v gjson.Result, wanted []trail, lists bool) string {
	if v.IsArray() && lists {
		var items []string
		for _, item := range v.Array() {
			if raw := s.within(item, wanted, false); raw != "" {
				items = append(items, raw)
			}
		}
		return list(items)
	}
	var out object
	for _, m := range members(v) {
		if raw := s.member(m, wanted); raw != "" {
			out = append(out, member{m.name, raw})
		}
	}
	if len(out) == 0 {
		return ""
	}
	return out.raw()
}

// missing remarks on the paths that matched nothing, and names the fields of a sample.
func (s selection) missing(sample object) (remark object) {
	absent := slices.DeleteFunc(slices.Clone(s.paths), func(path string) bool { return s.found[path] })
	if s.all || len(absent) == 0 {
		return nil
	}
	var names []string
	for _, m := range sample[:min(len(sample), 100)] {
		names = append(names, m.name)
	}
	remark.set("select_note", "Nothing matched "+strings.Join(absent, ", ")+
		". The fields are "+strings.Join(names, ", ")+".")
	return remark
}
