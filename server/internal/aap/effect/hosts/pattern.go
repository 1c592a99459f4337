package hosts

import (
	"net/netip"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
)

// Blank reports a pattern that limits nothing, such as "" or ",".
func Blank(pattern string) bool { return len(terms(pattern)) == 0 }

var (
	colonTerm = regexp.MustCompile(`(?:[^\s:\[\]]|\[[^\]]*\])+`)
	withPort  = regexp.MustCompile(`^([\w.-]|\[[^\]]*\])+:\d+$`)
	subscript = regexp.MustCompile(`^(.+)\[(?:-?\d+|\d+[:-]\d*)\]$`)
	globPart  = regexp.MustCompile(`(?s)\[!?\]?[^\]]*\]|.`)
)

// terms splits at commas, or with none at colons and spaces, unless the whole
// is one address.
func terms(pattern string) []string {
	pattern = strings.TrimSpace(pattern)
	parts := strings.Split(pattern, ",")
	if _, err := netip.ParseAddr(pattern); err != nil && len(parts) == 1 && !withPort.MatchString(pattern) {
		parts = colonTerm.FindAllString(pattern, -1)
	}
	for i := range parts {
		parts[i] = strings.TrimSpace(parts[i])
	}
	slices.Sort(parts)
	return slices.DeleteFunc(slices.Compact(parts), func(t string) bool { return t == "" })
}

func literal(word string) bool {
	return !strings.HasPrefix(word, "~") && !strings.ContainsAny(word, "*?[")
}

// vague reports a file or a template, which can mean any host.
func vague(word string) bool { return word == "" || word[0] == '@' || strings.Contains(word, "{{") }

// compile returns nil for what Go cannot read, or would read otherwise than Python.
func compile(word string) (matches func(name string) bool) {
	if len(word) > 500 || strings.Contains(word, "[:") || strings.Contains(word, "{,") {
		return nil
	}
	expression, isRegexp := strings.CutPrefix(word, "~")
	if !isRegexp && !strings.ContainsAny(word, "?[") {
		pieces := strings.Split(word, "*")
		return func(name string) bool { return hasPieces(name, pieces) }
	}
	if !isRegexp {
		expression = globPart.ReplaceAllStringFunc(word, translate) + "$"
	}
	tree, err := syntax.Parse(expression, syntax.Perl)
	if err != nil {
		return nil
	}
	search, err := regexp.Compile("^(?:" + expression + ")")
	if err != nil {
		return nil
	}
	needed := literals(tree)
	return func(name string) bool {
		lacks := func(text string) bool { return !strings.Contains(name, text) }
		return !slices.ContainsFunc(needed, lacks) && search.MatchString(name)
	}
}

// literals are texts that every match holds. They rule out most names at a fraction of a search's cost.
func literals(tree *syntax.Regexp) (texts []string) {
	if tree.Op == syntax.OpLiteral && tree.Flags&syntax.FoldCase == 0 {
		return []string{string(tree.Rune)}
	}
	if tree.Op == syntax.OpConcat {
		for _, part := range tree.Sub {
			texts = append(texts, literals(part)...)
		}
	}
	return texts
}

// hasPieces matches what stands around a pattern's stars, many times faster than a regular expression.
func hasPieces(name string, pieces []string) bool {
	last := len(pieces) - 1
	rest, found := strings.CutPrefix(name, pieces[0])
	for i := 1; found && i < last; i++ {
		_, rest, found = strings.Cut(rest, pieces[i])
	}
	return found && strings.HasSuffix(rest, pieces[last])
}

func translate(part string) string {
	switch {
	case part == "*":
		return ".*"
	case part == "?":
		return "."
	case len(part) > 1 && part[0] == '[':
		class := strings.NewReplacer(`\`, `\\`, `^`, `\^`).Replace(part[1:])
		if negated, ok := strings.CutPrefix(class, "!"); ok {
			return "[^" + negated
		}
		return "[" + class
	}
	return regexp.QuoteMeta(part)
}
