package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/headline"
)

// maxKinds is the room in a headline for the kinds of write. The rest is for the count and the summary.
const maxKinds = 90

// lead gives the preview of the whole its headline, which counts the writes by their kind, the weightiest first.
func (s *sequence) lead(whole *approval.Preview) {
	rows := slices.Clone(whole.Rows)
	slices.SortStableFunc(rows, func(a, b approval.Row) int { return weight(b) - weight(a) })
	var kinds []string
	counts := map[string]int{}
	for _, row := range rows {
		kind := kindOf(row.Preview)
		if counts[kind] == 0 {
			kinds = append(kinds, kind)
		}
		counts[kind] += len(row.Targets)
	}
	for i, kind := range kinds {
		if counts[kind] > 1 {
			kinds[i] = fmt.Sprintf("%s (%d times)", kind, counts[kind])
		}
	}
	words := strings.Join(kinds, ", ")
	for named := len(kinds) - 1; named > 0 && len(words) > maxKinds; named-- {
		words = strings.Join(kinds[:named], ", ") + " and more"
	}

	writes := count(len(s.parts)-s.first, "write")
	sentence := headline.Of(s.plan.Title + " of " + writes)
	if s.plan.Summary != "" {
		sentence = sentence.And(", %s", s.plan.Summary)
	}
	verb, _, _ := strings.Cut(s.plan.Title, " ")
	sentence.And(": "+words).Lead(whole, verb+" "+writes)
}

// weight puts runs before the other writes of their risk, and a real one before a dry one.
func weight(row approval.Row) int {
	return 3*int(row.Risk) + slices.Index([]approval.Mode{"", approval.DryRun, approval.RealRun}, row.Preview.Mode)
}

// kindOf says what a write does, in our own words. The verb of a run has the number of its hosts.
func kindOf(p approval.Preview) string {
	kind := p.Title
	if p.Mode != "" && p.Verb != "" {
		kind = p.Verb
	}
	first := min(len(kind), 1)
	return strings.ToLower(kind[:first]) + kind[first:]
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
