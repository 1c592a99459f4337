package runs

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tidwall/gjson"
)

// keptResults is how many bytes of results are held to be shown. Any others that are shown are read again.
const keptResults = 4 << 20

// variant is one change, and the hosts that have it. It holds no text, so that thousands are cheap.
type variant struct {
	job      *run
	task     uint64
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
	task := fingerprint(0, fmt.Sprint(scope, e.failed()), e.source(), e.task())
	for part, a := range alterations(result, job.DiffMode) {
		object := " " + withoutHost(cmp.Or(a.path, result.Get("_ansible_item_label").Raw), host) + "\n"
		text := a.essence()
		key := fingerprint(task, object, text)
		v := vs.byText[key]
		if v == nil {
			v = &variant{}
			vs.byText[key] = v
		}
		v.hosts = append(v.hosts, host)
		// The earliest is the example, in whatever order the pages come.
		if v.job == nil || v.job == job && e.Counter < v.counter {
			*v = variant{job: job, task: task, counter: e.Counter, part: part, host: host, hosts: v.hosts}
			v.likeness = likenessOf(task, object+withoutHost(text, host))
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
	all = join(all, func(v *variant) uint64 { return v.likeness.whole }, inOwnName)
	keys := sharedValues(all)
	return join(all, func(v *variant) uint64 { return keys[v] }, inValues)
}

// rareFirst orders changes so that none crowds out a rare one. The commonest is first and the others follow
// from the rarest up, but the tasks take turns, since one of them may have another change for every host.
func rareFirst(all []*variant) {
	byHosts := func(a, b *variant) int { return len(a.hosts) - len(b.hosts) }
	slices.SortStableFunc(all, byHosts)
	turn := map[*variant]int{}
	turnsTaken := map[uint64]int{}
	for _, v := range all {
		turn[v] = turnsTaken[v.task]
		turnsTaken[v.task]++
	}
	turn[slices.MaxFunc(all, byHosts)] = -1
	slices.SortStableFunc(all, func(a, b *variant) int { return turn[a] - turn[b] })
}
