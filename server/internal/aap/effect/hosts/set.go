package hosts

import "math/bits"

// A set has a bit for each host, by its place among the sorted names.
type set []uint64

func (s set) add(host int)      { s[host/64] |= 1 << (host % 64) }
func (s set) has(host int) bool { return s[host/64]&(1<<(host%64)) != 0 }

// apply joins the hosts of a term to s, as the term's first character says.
func (s set) apply(sign byte, term set) {
	for i := range s {
		switch sign {
		case '&':
			s[i] &= term[i]
		case '!':
			s[i] &^= term[i]
		default:
			s[i] |= term[i]
		}
	}
}

func (s set) size() (n int) {
	for _, word := range s {
		n += bits.OnesCount64(word)
	}
	return n
}
