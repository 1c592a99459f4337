package runs

import (
	"hash/maphash"
	"slices"
	"strings"
	"unicode"
)

// maxSettings bounds the settings of one change that are compared one by one. Any more are compared as one.
const maxSettings = 64

var seed = maphash.MakeSeed()

// fingerprint adds texts to an earlier fingerprint, or to 0.
func fingerprint(sum uint64, texts ...string) uint64 {
	for _, text := range texts {
		sum = maphash.Comparable(seed, [2]uint64{sum, maphash.String(seed, text)})
	}
	return sum
}

// likeness is what two hosts' changes are compared by. It is blind to a host's own name.
type likeness struct {
	whole    uint64
	outline  uint64 // of the word that each line starts with
	settings []setting
}

// setting stands for the lines that start with one word: as they are, and without their digits.
type setting [2]uint64

func likenessOf(task uint64, text string) likeness {
	found := likeness{whole: fingerprint(task, text), outline: task}
	places := map[string]int{}
	for line := range strings.Lines(text) {
		word := line[:1] + firstWord(line[1:])
		found.outline = fingerprint(found.outline, word)
		if _, known := places[word]; !known {
			places[word] = min(len(places), maxSettings-1)
		}
		if places[word] == len(found.settings) {
			found.settings = append(found.settings, setting{})
		}
		s := &found.settings[places[word]]
		s[0] = fingerprint(s[0], line)
		s[1] = fingerprint(s[1], strings.FieldsFunc(line, unicode.IsDigit)...)
	}
	return found
}

// firstWord is empty if that word has a digit, since it is then a value and names nothing.
func firstWord(line string) string {
	parts := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_+/", r)
	}
	for word := range strings.FieldsFuncSeq(line, parts) {
		if !strings.ContainsFunc(word, unicode.IsDigit) {
			return word
		}
		break
	}
	return ""
}

// withoutHost blanks a host's full name and its short one.
func withoutHost(text, host string) string {
	text = withoutWord(text, host)
	if short, _, dotted := strings.Cut(host, "."); dotted && strings.ContainsFunc(short, unicode.IsLetter) {
		text = withoutWord(text, short)
	}
	return text
}

// sharedValues gives each variant a key that is blind to what differs from host to host, such as an address.
// A setting with few values still counts, and so does a common value, so that a host that lacks it stands out.
func sharedValues(all []*variant) map[*variant]uint64 {
	byOutline := map[uint64][]*variant{}
	keys := map[*variant]uint64{}
	for _, v := range all {
		byOutline[v.likeness.outline] = append(byOutline[v.likeness.outline], v)
		keys[v] = v.likeness.outline
	}
	for _, alike := range byOutline {
		for place := range alike[0].likeness.settings {
			for form := range len(setting{}) {
				hostsWith := map[uint64]int{}
				total := 0
				for _, v := range alike {
					hostsWith[v.likeness.settings[place][form]] += len(v.hosts)
					total += len(v.hosts)
				}
				for _, v := range alike {
					value := v.likeness.settings[place][form]
					if len(hostsWith) <= manyReasons || hostsWith[value]*manyReasons > total {
						keys[v] = maphash.Comparable(seed, [2]uint64{keys[v], value})
					}
				}
			}
		}
	}
	return keys
}

// join makes one variant of those that have the same key. Two changes of one host are never joined.
func join(all []*variant, key func(*variant) uint64, differs difference) (joined []*variant) {
	type membership struct {
		of   *variant
		host string
	}
	has := map[membership]bool{}
	byKey := map[uint64][]*variant{}
	for _, v := range all {
		alike := byKey[key(v)]
		at := slices.IndexFunc(alike, func(other *variant) bool {
			return !slices.ContainsFunc(v.hosts, func(host string) bool { return has[membership{other, host}] })
		})
		into := v
		if at < 0 {
			byKey[key(v)] = append(alike, v)
			joined = append(joined, v)
		} else {
			into = alike[at]
			into.hosts = append(into.hosts, v.hosts...)
			into.differs = differs
		}
		for _, host := range v.hosts {
			has[membership{into, host}] = true
		}
	}
	for _, v := range joined {
		v.hosts = union(v.hosts)
	}
	return joined
}
