package hosts

import (
	"slices"
	"strings"
)

// Within reports whether a limit reaches no host that outer leaves out, going by their terms alone.
func Within(limit, outer string) bool {
	adds, narrows := split(limit)
	outerAdds, outerNarrows := split(outer)
	for _, term := range outerNarrows {
		if !slices.Contains(narrows, term) {
			return false
		}
	}
	if len(outerAdds) == 0 || slices.Contains(outerAdds, "all") || slices.Contains(outerAdds, "*") {
		return true
	}
	isNew := func(term string) bool { return !slices.Contains(outerAdds, term) }
	return len(adds) > 0 && !slices.ContainsFunc(adds, isNew)
}

// split tells the terms that add hosts from those that take some away.
func split(pattern string) (adds, narrows []string) {
	for _, term := range terms(pattern) {
		if strings.HasPrefix(term, "!") || strings.HasPrefix(term, "&") {
			narrows = append(narrows, term)
		} else {
			adds = append(adds, term)
		}
	}
	return adds, narrows
}
