package guard

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/aap-mcp/aap-mcp/server/activity"
	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/fit"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
	"github.com/aap-mcp/aap-mcp/server/internal/vars"
)

// These bound a record, so that a few calls cannot push the history out of the log.
const (
	maxAudited      = 100_000 // the arguments, and each of the two halves of the preview
	maxBrief        = 2_000   // the arguments, and the preview, of a call that changed nothing
	maxAuditedName  = 100
	maxAuditedError = 500
)

// visible puts pictures in place of control characters. Scrubbing would drop
// them with the text that they overwrite, and so hide part of a command.
func visible(text string) string {
	return strings.Map(func(c rune) rune {
		switch {
		case c == '\n' || c == '\t' || !unicode.IsControl(c):
			return c
		case c < ' ':
			return '␀' + c
		}
		return unicode.ReplacementChar
	}, strings.ReplaceAll(text, "\r\n", "\n"))
}

// learnSecrets notes the secrets among the arguments, so that no reply echoes one.
func (r *run) learnSecrets() {
	for _, name := range r.Hidden {
		if r.Args[name] != nil {
			r.secrets.add(fmt.Sprint(r.Args[name]))
		}
	}
	args := scrub.Marshal(clone(r.Args, visible))
	r.secrets.add(r.rules.Secrets(args)...)
	if strict := r.rules.ForAudit(); strict != r.rules {
		r.unrecordable.add(strict.Secrets(args)...)
	}
}

// recordArguments masks the arguments by all that is known so far.
func (r *run) recordArguments() {
	args := maps.Clone(r.Args)
	if !r.planned {
		maskUnjudged(args, r.Schema)
	}
	for _, name := range r.Hidden {
		if args[name] != nil && args[name] != tool.Ask {
			args[name] = scrub.Mask
		}
	}
	r.record.Arguments = fit.JSON(r.recordMask().arguments(args), maxAudited)
}

// maskUnjudged masks the text that only a plan could have told from a secret: that of
// an argument which the tool does not declare, such as a misspelt one, and that inside
// variables, objects and lists, which may hold the answer to a survey's password question.
func maskUnjudged(args map[string]any, schema json.RawMessage) {
	var declared tool.Schema
	_ = json.Unmarshal(schema, &declared) // a broken schema declares nothing
	for name, value := range args {
		property := declared.Properties[name]
		scalar := property != nil && property.Type != "object" && property.Type != "array"
		text, isText := value.(string)
		plain := isText && !vars.InField(name) && strings.IndexAny(strings.TrimSpace(text), "{[") != 0
		if !scalar || !plain {
			args[name] = clone(value, func(string) string { return scrub.Mask })
		}
	}
}

// show notes what the window is asked, and records its preview masked.
func (r *run) show(request approval.Request) {
	r.shown = request
	r.recordArguments() // the preview may have found more secrets
	r.record.Preview = recordPreview(request.Preview, r.recordMask())
}

func recordPreview(shown approval.Preview, mask recordMask) *approval.Preview {
	room := maxAudited
	fit := func(text string) string {
		text = fit.Text(text, max(room, 200))
		room -= len(text) + 20
		return text
	}
	safe := func(text string) string { return fit(mask.text(text)) }
	safeList := func(texts []string) (list []string) {
		for i := 0; i < len(texts) && room > 0; i++ {
			list = append(list, fit(mask.item(texts[i])))
		}
		return list
	}

	p := approval.Preview{Title: shown.Title, Instance: shown.Instance, Sends: safe(shown.Sends)}
	room = maxAudited
	p.Target = safe(shown.Target)
	p.Warnings = safeList(shown.Warnings)
	p.Unknown = safeList(shown.Unknown)
	for _, fact := range shown.Facts {
		p.Facts = append(p.Facts, approval.Fact{Label: fact.Label, Value: safe(fact.Value), Items: safeList(fact.Items)})
	}
	for i := 0; i < len(shown.Changes) && room > 0; i++ {
		change := shown.Changes[i]
		p.Changes = append(p.Changes, approval.Change{
			Field: safe(change.Field),
			Old:   fit(mask.field(change.Field, change.Old)),
			New:   fit(mask.field(change.Field, change.New)),
		})
	}
	if room <= 0 {
		p.Unknown = slices.Insert(p.Unknown, 0, previewCut)
	}
	return &p
}

const previewCut = "The window showed more than this record holds."

// brief cuts a record down, for a call that a client can repeat at no cost.
func brief(record activity.Record) activity.Record {
	if len(record.Arguments) > maxBrief {
		record.Arguments = fit.JSON(record.Arguments, maxBrief)
	}
	if p := record.Preview; p != nil && len(scrub.Marshal(p)) > maxBrief {
		record.Preview = &approval.Preview{
			Title: p.Title, Target: fit.Text(p.Target, maxBrief), Instance: p.Instance, Unknown: []string{previewCut},
		}
	}
	return record
}

// recordWaiting leaves a trace of a question, in case the program is killed before its answer.
func (r *run) recordWaiting() error {
	record := brief(r.record)
	record.Decision, record.DecidedBy = activity.Pending, ""
	return r.recordFirst(record)
}

// recordFirst records a step of a write, which must not be taken if that fails.
func (g *Guard) recordFirst(record activity.Record) error {
	if err := g.Audit(record); err != nil {
		return fmt.Errorf("a write must be recorded first, and the audit log cannot be written: %w", err)
	}
	return nil
}

// recordEnd writes a call's last record. It is whole only if a write was sent, or a person had time to look at it.
func (r *run) recordEnd() {
	record := r.record
	sent := record.Outcome != activity.NotRun && record.Risk != approval.Read.String()
	seen := record.Preview != nil && record.Decision != "" && record.DecidedBy != byHangUp
	if !sent && !seen {
		record = brief(record)
	}
	r.audit(record)
}

// audit records what can no longer be refused. Whoever supplies Options.Audit reports its failure.
func (g *Guard) audit(record activity.Record) { _ = g.Audit(record) }
