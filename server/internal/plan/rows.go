package plan

import (
	"slices"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/headline"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
	"github.com/aap-mcp/aap-mcp/server/internal/vars"
)

// row is some parts that differ in their target alone.
type row struct {
	members  []int    // their numbers
	likeness string   // all of a preview but its target
	requests []string // the forms from targetless that they all have
}

// rows groups the parts that are still to be sent. Only the repeats of one step may leave their order for that.
func (s *sequence) rows() []approval.Row {
	var rows []*row
	for n := s.first; n < len(s.parts); n++ {
		likeness := s.parts[n].likeness()
		requests := targetless(s.parts[n].step)
		isShared := func(form string) bool { return slices.Contains(requests, form) }
		at := slices.IndexFunc(rows, func(r *row) bool {
			last := r.members[len(r.members)-1]
			near := last == n-1 || s.parts[last].Step == s.parts[n].Step && s.parts[n].step.Await == nil
			return near && r.likeness == likeness && slices.ContainsFunc(r.requests, isShared)
		})
		if at < 0 {
			at = len(rows)
			rows = append(rows, &row{likeness: likeness, requests: slices.Clone(requests)})
		}
		rows[at].requests = slices.DeleteFunc(rows[at].requests, func(form string) bool { return !isShared(form) })
		rows[at].members = append(rows[at].members, n)
	}
	shown := make([]approval.Row, len(rows))
	for i, r := range rows {
		shown[i] = s.show(r.members)
	}
	return shown
}

func (p rehearsed) likeness() string {
	common := *p.preview
	common.Target = ""
	common.Headline = ""
	common.Sends = ""
	return string(scrub.Marshal([]any{p.step.Risk, p.Wait, common}))
}

// targetless gives a request without its target, once for each place in which it may name that: its path, the id of
// what it links, and the name of what it creates. Requests count, since a preview need not show all of a body.
func targetless(step *tool.Step) (forms []string) {
	for _, place := range []string{"path", "id", "name"} {
		request := vars.Decode(string(step.Request))
		holder, _ := request.(map[string]any)
		if place != "path" {
			holder, _ = holder["body"].(map[string]any)
		}
		delete(holder, place)
		forms = append(forms, place+string(scrub.Marshal(request)))
	}
	return forms
}

func (s *sequence) show(members []int) approval.Row {
	first := s.parts[members[0]]
	shown := approval.Row{
		Steps: s.spans(members), Risk: first.step.Risk, Waits: first.Wait,
		Preview: mapTexts(*first.preview, s.forPeople),
	}
	var requests []string
	for _, n := range members {
		shown.Targets = append(shown.Targets, s.forPeople(s.parts[n].preview.Target))
		requests = append(requests, s.forPeople(s.parts[n].preview.Sends))
	}
	shown.Preview.Sends = strings.Join(requests, "\n")
	if len(members) > 1 {
		headline.Several(&shown.Preview, len(members))
		shown.Preview.Target = ""
	}
	return shown
}

// spans names some parts, such as "2.1 to 2.7, 2.9". All the repeats of a step go by its number.
func (s *sequence) spans(members []int) string {
	var spans []string
	for i := 0; i < len(members); i++ {
		first := s.parts[members[i]].Part
		for i+1 < len(members) && members[i+1] == members[i]+1 {
			i++
		}
		last := s.parts[members[i]].Part
		endsStep := members[i]+1 == len(s.parts) || s.parts[members[i]+1].Step != last.Step
		if first.Repeat <= 1 && endsStep {
			first.Repeat = 0
			last.Repeat = 0
		}
		spans = append(spans, tool.Span(first, last))
	}
	return strings.Join(spans, ", ")
}
