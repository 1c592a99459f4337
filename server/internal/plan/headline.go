package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/headline"
)

// maxKinds is the room in a headline for the kinds of write. The rest is for the count.
const maxKinds = 110

// kind is some writes that do alike.
type kind struct{ words, noun string }

// lead gives the preview of the whole its headline, which counts the writes by their kind, the weightiest first.
// The summary stays out of it, since a model may have written that.
func (s *sequence) lead(whole *approval.Preview) {
	parts := slices.Clone(s.parts[s.first:])
	slices.SortStableFunc(parts, func(a, b rehearsed) int { return b.weight() - a.weight() })
	var kinds []kind
	counts := map[kind]int{}
	for _, part := range parts {
		k := kindOf(*part.preview)
		if counts[k] == 0 {
			kinds = append(kinds, k)
		}
		counts[k]++
	}
	var counted []string
	for _, k := range kinds {
		counted = append(counted, k.times(counts[k]))
	}
	words := strings.Join(counted, ", ")
	for named := len(counted) - 1; named > 0 && len(words) > maxKinds; named-- {
		words = strings.Join(counted[:named], ", ") + " and more"
	}

	verb := "Make " + headline.Count(len(parts), "change")
	opening := verb
	whole.TargetLabel = "The model says"
	if !s.plan.ByModel {
		verb, _, _ = strings.Cut(s.plan.Title, " ")
		opening = s.plan.Title + ", in " + headline.Count(len(parts), "write")
		whole.TargetLabel = "The change was"
	}
	headline.Of(opening+": "+words).Lead(whole, verb)
}

// weight puts runs before the other writes of their risk, and a real one before a dry one.
func (p rehearsed) weight() int {
	return 3*int(p.step.Risk) + slices.Index([]approval.Mode{"", approval.DryRun, approval.RealRun}, p.preview.Mode)
}

// kindOf says what a write does, in our own words. The verb of a run has the number of its hosts.
func kindOf(p approval.Preview) kind {
	words := p.Title
	if p.Mode != "" && p.Verb != "" {
		words = p.Verb
	} else if _, object, found := strings.Cut(p.Title, " "); found && p.Verb != "" {
		verb, _, _ := strings.Cut(p.Verb, " ")
		words = verb + " " + object
	}
	first := min(len(words), 1)
	return kind{strings.ToLower(words[:first]) + words[first:], headline.Noun(p)}
}

// times turns "disable a host" into "disable 40 hosts".
func (k kind) times(n int) string {
	if n == 1 {
		return k.words
	}
	for _, article := range []string{" a ", " an "} {
		if before, after, found := strings.Cut(k.words+" ", article+k.noun+" "); found {
			return strings.TrimSpace(before + " " + headline.Count(n, k.noun) + " " + after)
		}
	}
	return fmt.Sprintf("%s (%d times)", k.words, n)
}

// modeOf calls a plan a dry run only if it holds nothing else.
func modeOf(rows []approval.Row) approval.Mode {
	switch {
	case slices.ContainsFunc(rows, func(row approval.Row) bool { return row.Preview.Mode == approval.RealRun }):
		return approval.RealRun
	case slices.ContainsFunc(rows, func(row approval.Row) bool { return row.Preview.Mode != approval.DryRun }):
		return ""
	}
	return approval.DryRun
}
