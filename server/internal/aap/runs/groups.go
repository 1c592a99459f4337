package runs

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

const (
	// Beyond manyReasons, messages that differ only in detail are taken together.
	manyReasons = 8
	// That needs more than manyVariants of one message; fewer may be real differences.
	manyVariants = 5
)

var (
	// incidental matches what differs from host to host for one reason: times,
	// addresses, process ids and temporary names.
	incidental = regexp.MustCompile(`\d{4}-\d\d-\d\d|\d+:\d\d:\d\d\S*|\d+(\.\d+){3}|` +
		`ansible[-_]tmp\S*|\b[0-9a-f]{8,}\b|\d{5,}`)
	numbered   = regexp.MustCompile(`[\w.-]*\d[\w.-]*`)
	particular = regexp.MustCompile(`'[^']*'|"[^"]*"|\S*[\d/.@]\S+`)
)

// group is the hosts that failed for one reason.
type group struct {
	*incident // the first, as the example
	hosts     map[string]bool
	items     []string
	text      string // the message without what is particular to a host
	varies    bool
}

// place is what must be the same for two incidents to have one reason.
func (in *incident) place() string {
	rc := "none"
	if in.reason.rc != nil {
		rc = fmt.Sprint(*in.reason.rc)
	}
	earlier := ""
	if in.earlier != nil && !in.earlier.rescued {
		earlier = in.earlier.source
	}
	lost := ""
	if in.kind == unreachable {
		lost = in.delegate
	}
	return strings.Join([]string{in.kind, cmp.Or(in.source, in.task), rc, earlier, lost, ""}, "\x00")
}

// groupByReason returns the commonest reason first.
func groupByReason(incidents []*incident) []*group {
	var groups []*group
	for _, in := range incidents {
		text := incidental.ReplaceAllString(withoutWord(in.reason.message, in.host), "#")
		groups = append(groups, &group{
			incident: in, hosts: map[string]bool{in.host: true}, items: []string{in.reason.item}, text: text,
		})
	}
	groups = merge(groups, 1, func(text string) string { return text })
	for _, blur := range []func(string) string{
		func(text string) string { return numbered.ReplaceAllString(text, "#") },
		func(text string) string { return particular.ReplaceAllString(text, "#") },
		func(text string) string { return opening(particular.ReplaceAllString(text, "#")) },
	} {
		if len(groups) > manyReasons {
			groups = merge(groups, manyVariants, blur)
		}
	}
	slices.SortStableFunc(groups, func(a, b *group) int {
		return cmp.Or(cmp.Compare(len(b.hosts), len(a.hosts)), cmp.Compare(a.counter, b.counter))
	})
	return groups
}

// opening is the first half of a text's words.
func opening(text string) string {
	words := strings.Fields(text)
	return strings.Join(words[:(len(words)+1)/2], " ")
}

// merge joins groups whose messages blur to the same, where more than least do.
func merge(groups []*group, least int, blur func(string) string) (out []*group) {
	keys, sizes := make([]string, len(groups)), map[string]int{}
	for i, g := range groups {
		keys[i] = g.place() + blur(g.text)
		sizes[keys[i]]++
	}
	first := map[string]*group{}
	for i, g := range groups {
		into := first[keys[i]]
		if into == nil || sizes[keys[i]] <= least {
			first[keys[i]], out = g, append(out, g)
			continue
		}
		maps.Copy(into.hosts, g.hosts)
		into.items = append(into.items, g.items...)
		into.varies = into.varies || g.varies || g.text != into.text
	}
	return out
}

// Common is a failure's message without what differs from host to host and from run to run.
func (e Failure) Common() string {
	text := e.Message
	for _, host := range e.Hosts {
		text = withoutWord(text, host)
	}
	return incidental.ReplaceAllString(text, "#")
}

// withoutWord blanks a host's name, but not a longer word that contains it.
func withoutWord(text, word string) string {
	if word == "" {
		return text
	}
	inWord := func(c byte) bool { return c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' || c >= '0' && c <= '9' }
	parts := strings.Split(text, word)
	var out strings.Builder
	for i, part := range parts[:len(parts)-1] {
		out.WriteString(part)
		if next := parts[i+1]; part != "" && inWord(part[len(part)-1]) || next != "" && inWord(next[0]) {
			out.WriteString(word)
		} else {
			out.WriteString("#")
		}
	}
	return out.String() + parts[len(parts)-1]
}

func (g *group) entry() Failure {
	e := Failure{
		HostCount: len(g.hosts), Hosts: slices.Sorted(maps.Keys(g.hosts)),
		Task: g.task, Source: g.source, Unreachable: g.kind == unreachable, Delegate: g.delegate,
		Message: g.reason.message, Varies: g.varies, NoLog: g.reason.censored,
		RC: g.reason.rc, Attempts: g.reason.attempts, Item: g.reason.item,
		reason: g.place() + g.text,
	}
	slices.Sort(g.items)
	if items := slices.Compact(g.items); len(items) > 1 {
		e.ItemCount = len(items)
	}
	return e
}
