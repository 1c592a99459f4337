package lookup

import (
	"cmp"

	"github.com/aap-mcp/aap-mcp/server/internal/parallel"
)

// atOnce keeps one call from flooding AAP.
const atOnce = 8

// SideBySide does the reads numbered 0 to n-1, a few at a time.
func SideBySide(n int, read func(i int)) { parallel.Each(n, atOnce, read) }

// Gather reads something for each item, side by side. It gives every result, in
// the order of the items, and the error of the first that failed.
func Gather[I, T any](items []I, read func(item I) (T, error)) ([]T, error) {
	results := make([]T, len(items))
	errs := make([]error, len(items))
	SideBySide(len(items), func(i int) { results[i], errs[i] = read(items[i]) })
	return results, cmp.Or(errs...)
}
