package vars

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/internal/jsontree"
)

// Path is a place in a document: names of mapping keys, and list indexes in decimal.
type Path = jsontree.Path

var unescapeName = strings.NewReplacer(`\\`, `\`, `\.`, `.`, `\[`, `[`)

// At gives the value at a path.
func At(variables map[string]any, p Path) (value any, found bool) { return descend(variables, p) }

func descend(value any, p Path) (_ any, found bool) {
	for _, name := range p {
		value, found = child(value, name)
		if !found {
			return nil, false
		}
	}
	return value, true
}

// child gives what a mapping or a list holds under a name. A tagged string holds nothing.
func child(parent any, name string) (value any, found bool) {
	if fields, ok := asMapping(parent); ok {
		value, found = fields[name]
		return value, found
	}
	items, _ := parent.([]any)
	i, err := strconv.Atoi(name)
	if err != nil || i < 0 || i >= len(items) || strconv.Itoa(i) != name {
		return nil, false
	}
	return items[i], true
}

// checkRoom says why the value at a path cannot be given a name that it lacks.
// A null can: it becomes a mapping. A list takes one item after its last.
func checkRoom(at Path, value any, name string) error {
	if _, ok := asMapping(value); ok || value == nil {
		return nil
	}
	items, isList := value.([]any)
	if !isList {
		return fmt.Errorf("%s is a single value, with nothing inside it; name %s itself", at, at)
	}
	if end := strconv.Itoa(len(items)); name != end {
		return fmt.Errorf("%s is a list of length %s, whose items are numbered from 0; "+
			"name one of them, or set %s to add one", cmp.Or(at.String(), "the document"), end, at.With(end))
	}
	return nil
}

// maxName bounds a dotted name, each part of which is tried with each later one.
const maxName = 1000

// Locate turns a dotted name into a Path in variables that Read gave.
//
// A key that has dots of its own is found if it exists. `a\.b` is always one
// key, and `a[b]` is b inside a. An item of a list is `users.0` or `users[0]`.
// The end of the path need not exist yet, and the index after a list's last item adds one.
func Locate(variables map[string]any, dotted string) (Path, error) {
	if len(dotted) > maxName {
		return nil, fmt.Errorf("a variable's name may have at most %d bytes", maxName)
	}
	best := readings(reading{value: variables, rest: splitName(dotted)})
	if len(best) > 1 {
		return nil, ambiguous(dotted, best[0].path(), best[1].path())
	}
	found := best[0]
	if len(found.rest) == 0 {
		return found.known, nil
	}
	if err := checkRoom(found.known, found.value, found.rest[0].name); err != nil {
		return nil, err
	}
	if err := found.checkNewNames(dotted); err != nil {
		return nil, err
	}
	return found.path(), nil
}

// part is one step of a dotted name.
type part struct {
	name      string
	inKey     string // how it reads when it continues a longer key
	bracketed bool
}

var bracketedPart = regexp.MustCompile(`^\[("[^"]*"|'[^']*'|[^]]+)\]`)

func splitName(dotted string) []part {
	var parts []part
	for rest := "." + dotted; rest != ""; {
		if match := bracketedPart.FindStringSubmatch(rest); match != nil {
			parts = append(parts, part{strings.Trim(match[1], `"'`), match[0], true})
			rest = rest[len(match[0]):]
			continue
		}
		end := 1
		for end < len(rest) && rest[end] != '.' && !bracketedPart.MatchString(rest[end:]) {
			if rest[end] == '\\' && end+1 < len(rest) {
				end++
			}
			end++
		}
		text := unescapeName.Replace(rest[:end])
		parts = append(parts, part{name: strings.TrimPrefix(text, "."), inKey: text})
		rest = rest[end:]
	}
	return parts
}

// reading is one way to follow a dotted name, as far as the variables have it.
type reading struct {
	known Path
	value any // what is at known
	rest  []part
}

// readings gives the ways to go on that leave the fewest parts over.
func readings(from reading) []reading {
	best := []reading{from}
	var name string
	for i, next := range from.rest {
		if i == 0 {
			name = next.name
		} else {
			name += next.inKey
		}
		value, found := child(from.value, name)
		if !found {
			continue
		}
		further := readings(reading{from.known.With(name), value, from.rest[i+1:]})
		switch left, fewest := len(further[0].rest), len(best[0].rest); {
		case left < fewest:
			best = further
		case left == fewest:
			best = append(best, further...)
		}
	}
	return best
}

func (r reading) path() Path {
	path := slices.Clone(r.known)
	for _, next := range r.rest {
		path = append(path, next.name)
	}
	return path
}

// checkNewNames refuses to make keys that were probably not meant.
func (r reading) checkNewNames(dotted string) error {
	_, appends := r.value.([]any)
	for i, next := range r.rest {
		if next.name == "" {
			return errors.New(`a variable's name has an empty part; write \. for a dot that belongs to a key`)
		}
		if _, err := strconv.Atoi(next.name); err == nil && next.bracketed && (i > 0 || !appends) {
			return fmt.Errorf("%s names an item of a list that does not exist; set the whole list", dotted)
		}
	}
	if len(r.rest) == 1 || r.rest[0].bracketed || r.rest[1].bracketed {
		return nil
	}
	// Beside net.ipv4.ip_forward, a new net.core.somaxconn is hardly three levels.
	siblings, _ := asMapping(r.value)
	for sibling := range siblings {
		if strings.HasPrefix(sibling, r.rest[0].name+".") {
			nested := r.path()
			return ambiguous(dotted, r.known.With(strings.Join(nested[len(r.known):], ".")), nested)
		}
	}
	return nil
}

func ambiguous(dotted string, one, other Path) error {
	spell := func(p Path) string {
		text := p[:1].String()
		for _, name := range p[1:] {
			text += "[" + name + "]"
		}
		return text
	}
	return fmt.Errorf("%s can be read in two ways, since a key may have dots in it; write %s or %s",
		dotted, spell(one), spell(other))
}
