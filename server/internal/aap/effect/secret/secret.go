// Package secret handles the secrets of one write: those that a person types in
// the window, those that the caller gave, stored ones that an edit sends back,
// and new ones in the reply.
package secret

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/operation"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
	"github.com/aap-mcp/aap-mcp/server/internal/rest"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
	"github.com/aap-mcp/aap-mcp/server/internal/vars"
)

// Set is what is known of the secrets in one write.
type Set struct {
	op    operation.Operation
	rules *scrub.Rules

	field     string          // a body field that is a secret, though its name does not say so
	passwords map[string]bool // the variables that are a survey's passwords
	given     []string        // the caller's value for field
	allHidden bool            // AAP shows none of the typed values again
	entry     entry
}

// New starts the Set of a write. field may be empty.
func New(ctx context.Context, op operation.Operation, field string, body map[string]any) *Set {
	rules := scrub.RulesOf(ctx)
	s := &Set{op: op, rules: rules, field: field, passwords: map[string]bool{}, entry: entry{rules: rules}}
	if value, isText := body[field].(string); isText && field != "" && value != tool.Ask {
		tool.Hide(ctx, value)
		s.given = []string{value}
	}
	return s
}

// LearnSurvey notes which answers are passwords, and keeps those among the given
// ones out of the audit log.
func (s *Set) LearnSurvey(ctx context.Context, survey []model.Question, given ...map[string]any) {
	for _, question := range survey {
		if !question.IsPassword() {
			continue
		}
		s.passwords[question.Variable] = true
		for _, answers := range given {
			if answer, isText := answers[question.Variable].(string); isText && answer != scrub.Encrypted {
				tool.Hide(ctx, answer)
			}
		}
	}
}

// IsSurveyPassword reports a dotted path that answers a survey's password question.
func (s *Set) IsSurveyPassword(dotted string) bool {
	field, name, _ := strings.Cut(dotted, ".")
	return vars.InField(field) && s.passwords[name]
}

// Fields are the secrets that the person is to type.
func (s *Set) Fields() []approval.SecretField { return s.entry.fields }

// Fill returns the body to send, and the typed and given secrets in each form that they take.
func (s *Set) Fill(body any, typed tool.Secrets) (filled any, known []string, err error) {
	if len(s.entry.fields) == 0 {
		return body, slices.Clone(s.given), nil
	}
	if err := s.entry.check(typed); err != nil {
		return nil, nil, rest.NotSent(fmt.Errorf("%w. Nothing was sent", err))
	}
	for _, field := range s.entry.fields {
		value := typed[field.Name]
		escaped := strings.TrimSuffix(quote(value)[1:], `"`)
		known = append(known, slices.Compact([]string{value, escaped})...)
	}
	return s.entry.bodyWith(typed), append(known, s.given...), nil
}

// HasMask reports a scrubbed value of which something is hidden.
func HasMask(shown any) bool { return bytes.Contains(scrub.Marshal(shown), []byte(scrub.Mask)) }
