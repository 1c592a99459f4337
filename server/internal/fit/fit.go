// Package fit holds results to a size. Every cut of a result's text or JSON is made here.
//
// Scrub first, then cut: a cut can part a secret from what marks it.
package fit

// Tighten calls fits with size, and then with three quarters as much each time,
// until fits returns true or has been given 0. It serves where the size of a
// result is known only once it has been cut and encoded.
func Tighten(size int, fits func(size int) bool) { descend(size, 3, fits) }

// Halve is Tighten in steps of a half.
func Halve(size int, fits func(size int) bool) { descend(size, 2, fits) }

func descend(size, quarters int, fits func(size int) bool) {
	for !fits(size) && size > 0 {
		size = size * quarters / 4
	}
}

// Scale calls measure with size, and then with less in proportion to the excess, until
// measure returns at most limit or has been given 0. It wastes less room than
// Tighten, where a result grows evenly with the size, as one escaped text does.
func Scale(size, limit int, measure func(size int) int) {
	for {
		measured := measure(size)
		if measured <= limit || size <= 0 {
			return
		}
		size = min(size-1, size*limit/measured)
	}
}

// End is the end of a text or a list that a cut keeps.
type End bool

// The two ends.
const (
	Head End = true
	Tail End = false
)

// Items returns at most n items from one end of a list.
func Items[T any](all []T, n int, end End) []T {
	n = min(n, len(all))
	if end == Head {
		return all[:n]
	}
	return all[len(all)-n:]
}
