// Package distinct keeps repeats out of lists.
package distinct

import (
	"cmp"
	"slices"
)

// Append adds an item to a list that does not have it yet.
func Append[T comparable](list []T, item T) []T {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

// Sorted gives each item once, in order. The list stays as it is.
func Sorted[T cmp.Ordered](list []T) []T { return slices.Compact(slices.Sorted(slices.Values(list))) }
