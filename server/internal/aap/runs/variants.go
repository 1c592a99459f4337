package runs

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"
)

// keptResults is how many bytes of results are held to be shown. Any others that are shown are read again.
const keptResults = 4 << 20

// variant is one change, and the hosts that have it. It holds no text, so that thousands are cheap.
type variant struct {
	job      *run
	counter  int64 // of the event that serves as the example
	part     int   // among that event's alterations
	host     string
	hosts    []string
	likeness likeness
	differs  difference
}

// difference is how the hosts of a variant differ.
type difference int

const (
	identical difference = iota
	inOwnName
	inValues
)

// likeness has fingerprints of a change, each blind to more than the one before:
// to the host's own name, to addresses and times, to numbers, and to all but the first word of each line.
type likeness [4]uint64

func fingerprint(parts ...string) uint64 {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return binary.BigEndian.Uint64(sum[:])
}

// withoutHost blanks a host's full name and its short one.
func withoutHost(text, host string) string {
	text = withoutWord(text, host)
	if short, _, dotted := strings.Cut(host, "."); dotted && strings.ContainsFunc(short, unicode.IsLetter) {
		text = withoutWord(text, short)
	}
	return text
}

func likenessOf(task, object, text, host string) likeness {
	text = withoutHost(text, host)
	found := likeness{fingerprint(task, object, text)}
	// Blurring is slow, and the start of a long change is enough to tell it from another.
	text = text[:min(len(text), 2000)]
	place := task + incidental.ReplaceAllString(object, "#")
	found[1] = fingerprint(place, incidental.ReplaceAllString(text, "#"))
	found[2] = fingerprint(place, numbered.ReplaceAllString(text, "#"))
	var openings []string
	for line := range strings.Lines(text) {
		words := strings.FieldsFunc(line, func(r rune) bool { return !unicode.IsLetter(r) && r != '_' })
		openings = append(openings, line[:1]+strings.Join(words[:min(len(words), 1)], ""))
	}
	found[3] = fingerprint(place, strings.Join(openings, "\n"))
	return found
}

// eventID names an event among those of several jobs.
type eventID struct{ job, counter int64 }

func (a eventID) compare(b eventID) int {
	return cmp.Or(cmp.Compare(a.job, b.job), cmp.Compare(a.counter, b.counter))
}

func (v *variant) example() eventID { return eventID{v.job.ID, v.counter} }

// variants collects the changes of one or more jobs.
type variants struct {
	byText    map[uint64]*variant
	examples  map[eventID]*record
	keptBytes int
	names     map[string]string // one copy of each host's name
}

func newVariants() *variants {
	return &variants{byText: map[uint64]*variant{}, examples: map[eventID]*record{}, names: map[string]string{}}
}

// add takes in a changed result. Changes are joined only within one scope.
func (vs *variants) add(job *run, scope int64, e *record, result gjson.Result) {
	host := cmp.Or(vs.names[e.host()], e.host())
	vs.names[host] = host
	for part, a := range alterations(result, job.DiffMode) {
		object := cmp.Or(a.path, result.Get("_ansible_item_label").Raw)
		failed := e.Kind == taskFailed || e.Kind == itemFailed
		task := fingerprint(fmt.Sprint(scope, failed), e.source(), e.task())
		object = withoutHost(object, host)
		text := a.essence()
		key := fingerprint(fmt.Sprint(task), object, text)
		v := vs.byText[key]
		if v == nil {
			v = &variant{}
			vs.byText[key] = v
		}
		v.hosts = append(v.hosts, host)
		// The earliest is the example, in whatever order the pages come.
		if v.job == nil || v.job == job && e.Counter < v.counter {
			*v = variant{job: job, counter: e.Counter, part: part, host: host, hosts: v.hosts}
			v.likeness = likenessOf(fmt.Sprint(task), object, text, host)
			vs.keep(v.example(), e)
		}
	}
}

func (vs *variants) keep(id eventID, e *record) {
	size := len(e.Data.Result) + len(e.Stdout) + 1000
	if vs.keptBytes+size <= keptResults {
		vs.keptBytes += size
		vs.examples[id] = e
	}
}

// grouped joins the hosts that have the same change, in the order of the playbook.
func (vs *variants) grouped() []*variant {
	var all []*variant
	for _, v := range vs.byText {
		v.hosts = union(v.hosts)
		all = append(all, v)
	}
	slices.SortFunc(all, func(a, b *variant) int {
		return cmp.Or(a.example().compare(b.example()), cmp.Compare(a.part, b.part))
	})
	if len(vs.names) == 1 { // each change of one host can be seen by itself
		return all
	}
	for level := range len(likeness{}) {
		all = joinAlike(all, level)
	}
	return all
}

// joinAlike joins variants that are alike at one level. Beyond the first level it joins only where
// there are many, and leaves alone one that is common, in which the others would be lost.
func joinAlike(all []*variant, level int) (joined []*variant) {
	count := map[uint64]int{}
	hosts := map[uint64]int{}
	for _, v := range all {
		count[v.likeness[level]]++
		hosts[v.likeness[level]] += len(v.hosts)
	}
	first := map[uint64]*variant{}
	for _, v := range all {
		key := v.likeness[level]
		common := len(v.hosts) > 1 && len(v.hosts)*manyReasons > hosts[key]
		switch into := first[key]; {
		case level > 0 && (count[key] <= manyReasons || common):
			joined = append(joined, v)
		case into == nil:
			first[key] = v
			joined = append(joined, v)
		default:
			into.hosts = append(into.hosts, v.hosts...)
			into.differs = max(into.differs, v.differs, min(difference(level)+inOwnName, inValues))
		}
	}
	for _, v := range first {
		v.hosts = union(v.hosts)
	}
	return joined
}

// rareFirst puts the commonest change first, and the others from the rarest up, so that no rare one is crowded out.
func rareFirst(all []*variant) {
	slices.SortStableFunc(all, func(a, b *variant) int { return len(a.hosts) - len(b.hosts) })
	most := len(all[len(all)-1].hosts)
	at := slices.IndexFunc(all, func(v *variant) bool { return len(v.hosts) == most })
	commonest := all[at]
	copy(all[1:], all[:at])
	all[0] = commonest
}
