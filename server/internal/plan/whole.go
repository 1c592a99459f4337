package plan

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

// whole is the Step that stands for the parts that are still to be sent. An
// approval is bound to its data, so that holds the data of every part.
func (s *sequence) whole() *tool.Step {
	parts := s.parts[s.first:]
	whole := &tool.Step{Parts: s, Prompt: s.prompt(), Preview: s.preview, Unasked: parts[0].step.Unasked}
	type write struct {
		Request json.RawMessage `json:"request"`
		Wait    bool            `json:"wait,omitempty"`
	}
	var writes []write
	var before, expects []string
	touched := map[tool.Ref]bool{}
	for _, part := range parts {
		step := part.step
		whole.Risk = max(whole.Risk, step.Risk)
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
		writes = append(writes, write{scrub.Marshal(s.forPeople(string(step.Request))), part.Wait})
		before = append(before, string(step.Before))
		expects = append(expects, fmt.Sprintf("%s %s %s", step.Risk, part.Prompt, step.Expects))
	}
	whole.Request = scrub.Marshal(writes)
	whole.Before = scrub.Marshal(before)
	whole.Expects = scrub.Marshal(expects)
	return whole
}

// prompt names every part. The summary is a model's text, and so stays out of it.
func (s *sequence) prompt() string {
	parts := s.parts[s.first:]
	lines := []string{fmt.Sprintf("%s of %s:", s.plan.Title, count(len(parts), "write"))}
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

func count(n int, what string) string {
	if n != 1 {
		what += "s"
	}
	return fmt.Sprintf("%d %s", n, what)
}
