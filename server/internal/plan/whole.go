package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/internal/headline"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

// whole is the Step that stands for the parts that are still to be sent. An
// approval is bound to its data, so that holds the data of every part.
func (s *sequence) whole() *tool.Step {
	parts := s.parts[s.first:]
	whole := &tool.Step{Parts: s, Prompt: s.prompt(), Preview: s.preview, Unasked: parts[0].step.Unasked}
	var requests, before, expects []string
	touched := map[tool.Ref]bool{}
	for _, part := range parts {
		step := part.step
		whole.Risk = max(whole.Risk, step.Risk)
		whole.Needs = append(whole.Needs, step.Needs...)
		if step.Unasked == "" {
			whole.Unasked = ""
		}
		for _, field := range step.Secrets {
			field.Name = part.secretName(field)
			whole.Secrets = append(whole.Secrets, field)
		}
		for _, ref := range step.Touches {
			if !touched[ref] && !IsPlaceholder(ref.ID) {
				touched[ref] = true
				whole.Touches = append(whole.Touches, ref)
			}
		}
		// As text, since words take the place of numbers.
		requests = append(requests, s.forPeople(string(step.Request)))
		before = append(before, string(step.Before))
		expects = append(expects, fmt.Sprintf("%s %t %s %s", step.Risk, part.Wait, part.Prompt, step.Expects))
	}
	slices.Sort(whole.Needs)
	whole.Needs = slices.Compact(whole.Needs)
	whole.Request = scrub.Marshal(requests)
	if len(parts) == 1 { // so that a call of the tool itself joins the plan, and the plan such a call
		whole.Request = parts[0].step.Request
	}
	whole.Before = scrub.Marshal(before)
	whole.Expects = scrub.Marshal(expects)
	return whole
}

// prompt names every part. The summary is a model's text, and so stays out of it.
func (s *sequence) prompt() string {
	parts := s.parts[s.first:]
	lines := []string{fmt.Sprintf("%s of %s:", s.plan.Title, headline.Count(len(parts), "write"))}
	for len(parts) > 0 {
		first := splitPrompt(parts[0].Prompt)
		var targets []string
		for _, part := range parts {
			next := splitPrompt(part.Prompt)
			if next.title != first.title || next.warnings != first.warnings || part.Wait != parts[0].Wait {
				break
			}
			targets = append(targets, next.ids)
		}
		line := "Step " + tool.Span(parts[0].Part, parts[len(targets)-1].Part) + ": " + first.title
		if len(targets) > 1 {
			line += fmt.Sprintf(", %d times", len(targets))
		}
		if ids := strings.Join(slices.Compact(slices.Clone(targets)), "; "); ids != "" {
			line += " (" + ids + ")"
		}
		line += "." + first.warnings
		if parts[0].Wait {
			line += " " + waitWords
		}
		lines = append(lines, line)
		parts = parts[len(targets):]
	}
	return strings.Join(lines, "\n")
}

const waitWords = "The plan goes on only if its run succeeds."

// promptParts are the pieces of a prompt such as "Delete a host (id 4). It is in use."
type promptParts struct{ title, ids, warnings string }

func splitPrompt(prompt string) promptParts {
	sentence, warnings, hasWarnings := strings.Cut(prompt, ". ")
	if hasWarnings {
		warnings = " " + warnings
	}
	sentence = strings.TrimSuffix(sentence, ".")
	title, ids, _ := strings.Cut(sentence, " (")
	ids, endsWithIDs := strings.CutSuffix(ids, ")")
	if !endsWithIDs {
		return promptParts{title: sentence, warnings: warnings}
	}
	return promptParts{title, ids, warnings}
}
