package verify

import (
	"fmt"
	"maps"
	"slices"

	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
)

// variables names each variable that differs. Its values may be secrets, so they are left out.
// With partial, found may hold more than expected does.
func variables(holder string, expected, found map[string]any, partial bool) (differences []string) {
	for _, name := range differingKeys(expected, found) {
		if _, has := found[keyIn(found, name)]; has {
			differences = append(differences, fmt.Sprintf("The variable %.80q of %s has another value.", name, holder))
		} else {
			differences = append(differences, fmt.Sprintf("The variable %.80q is missing from %s.", name, holder))
		}
	}
	others := maps.Clone(found)
	for name := range expected {
		delete(others, keyIn(found, name))
	}
	for _, name := range slices.Sorted(maps.Keys(others)) {
		// A run lists every password of its survey, even one that was not answered.
		if !partial && found[name] != scrub.Encrypted {
			differences = append(differences, fmt.Sprintf("The variable %.80q of %s was not shown.", name, holder))
		}
	}
	return differences
}
