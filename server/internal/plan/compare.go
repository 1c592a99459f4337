package plan

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/jsontree"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
	"github.com/aap-mcp/aap-mcp/server/internal/vars"
)

func (s *sequence) Covers(n int, now *tool.Step, preview *approval.Preview) bool {
	part := s.parts[n]
	shown := part.step
	sameValues := func(shown, now []byte) bool { return tidy(s.withRealIDs(string(shown))) == tidy(string(now)) }
	sameStep := shown.Risk == now.Risk && slices.Equal(shown.Secrets, now.Secrets) &&
		s.withRealIDs(string(shown.Request)) == string(now.Request) &&
		s.withRealIDs(shown.Prompt) == now.Prompt &&
		sameValues(shown.Before, now.Before) && sameValues(shown.Expects, now.Expects) &&
		sameValues(reached(shown), reached(now))
	if !sameStep || preview == nil {
		return sameStep
	}
	if part.preview == nil || shown.Preview == nil {
		return part.preview != nil && now.Preview == nil // the request was all that there was to show
	}
	return s.withRealIDs(string(findings(*part.preview))) == string(findings(*preview)) &&
		!losesMore(preview.Undo, mapTexts(*part.preview, s.withRealIDs).Undo)
}

// reached is what a step touches, as a JSON object, in which order does not count.
func reached(step *tool.Step) []byte {
	names := map[string]string{}
	for _, ref := range step.Touches {
		names[ref.Kind+" "+ref.ID] = ref.Name
	}
	return scrub.Marshal(names)
}

// findings is a preview without its wording, its request and what changes with the clock.
func findings(p approval.Preview) []byte {
	isTimes := func(f approval.Fact) bool { return f.Label == tool.NextRuns }
	return scrub.Marshal(approval.Preview{
		Target: p.Target, Instance: p.Instance, Mode: p.Mode,
		Warnings: p.Warnings, Changes: p.Changes, Unknown: p.Unknown,
		Facts: slices.DeleteFunc(slices.Clone(p.Facts), isTimes),
	})
}

// extents go from the worst to the best.
var extents = []approval.Extent{approval.NotAtAll, approval.Partly, approval.Fully}

// extentOf takes a preview that says nothing to promise nothing.
func extentOf(undo approval.Undo) int { return max(slices.Index(extents, undo.Extent), 0) }

// losesMore reports that less can be undone than was promised. More is no reason to ask.
func losesMore(now, shown approval.Undo) bool {
	if extentOf(now) != extentOf(shown) {
		return extentOf(now) < extentOf(shown)
	}
	isNew := func(loss string) bool { return !slices.Contains(shown.Lost, loss) }
	return shown.Extent == approval.Partly && slices.ContainsFunc(now.Lost, isNew)
}

// tidy writes JSON so that what a service tidies by itself is no difference: the white space
// around a text, and the order of a list of ids, which placeholders do not share with the real ones.
func tidy(text string) string {
	if !json.Valid([]byte(text)) {
		return text
	}
	return string(scrub.Marshal(tidyValue(vars.Decode(text))))
}

func tidyValue(value any) any {
	switch value := value.(type) {
	case string:
		return strings.TrimSpace(value)
	case map[string]any:
		for name, member := range value {
			if !vars.InField(name) || jsontree.IsLeaf(member) { // in a user's variables, all counts
				value[name] = tidyValue(member)
			}
		}
	case []any:
		if !slices.ContainsFunc(value, isNoID) {
			slices.SortFunc(value, func(a, b any) int { return bytes.Compare(scrub.Marshal(a), scrub.Marshal(b)) })
		}
	}
	return value
}

func isNoID(value any) bool { return len(bytes.Trim(scrub.Marshal(value), `"0123456789`)) > 0 }

// mapTexts copies a preview, with each text that may hold an id passed through f.
func mapTexts(p approval.Preview, f func(string) string) approval.Preview {
	all := func(texts []string) (mapped []string) {
		for _, text := range texts {
			mapped = append(mapped, f(text))
		}
		return mapped
	}
	p.Target = f(p.Target)
	p.Headline = f(p.Headline)
	p.Verb = f(p.Verb)
	p.Phrases = slices.Clone(p.Phrases)
	for i, phrase := range p.Phrases {
		p.Phrases[i].Text = f(phrase.Text)
		p.Phrases[i].Whole = f(phrase.Whole)
	}
	p.Sends = f(p.Sends)
	p.Warnings = all(p.Warnings)
	p.Unknown = all(p.Unknown)
	p.Undo.Lost = all(p.Undo.Lost)
	p.Facts = slices.Clone(p.Facts)
	for i, fact := range p.Facts {
		p.Facts[i].Value = f(fact.Value)
		p.Facts[i].Items = all(fact.Items)
	}
	p.Changes = slices.Clone(p.Changes)
	for i, change := range p.Changes {
		p.Changes[i].Old = f(change.Old)
		p.Changes[i].New = f(change.New)
	}
	return p
}
