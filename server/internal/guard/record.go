package guard

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/aap-mcp/aap-mcp/server/activity"
	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

// maxAudited bounds a record's arguments, and each of the two halves of its
// preview, so that a few calls cannot push the history out of the log.
const maxAudited = 100_000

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

// recordArguments also learns the secrets among them, so that no reply echoes one.
func (r *run) recordArguments() {
	args, _ := clone(r.Args, visible).(map[string]any)
	for _, name := range r.Hidden {
		if args[name] != nil && args[name] != tool.Ask {
			r.known = append(r.known, fmt.Sprint(r.Args[name]))
			args[name] = scrub.Mask
		}
	}
	data := scrub.Marshal(args)
	r.known = append(r.known, scrub.Secrets(data)...)
	r.record.Arguments = scrub.Fit(scrub.JSON(data, r.secrets()...), maxAudited)
}

// show notes what the window is asked, and records its preview scrubbed.
func (r *run) show(request approval.Request) {
	r.shown = request
	scrubber, left := scrub.New(r.secrets()...), maxAudited
	safe := func(text string) string {
		text = scrub.FitText(scrubber.Text(visible(text)), max(left, 200))
		left -= len(text) + 20
		return text
	}
	shown := request.Preview
	p := shown
	p.Sends, p.Facts, p.Changes = safe(shown.Sends), nil, nil
	left = maxAudited
	p.Target = safe(shown.Target)
	for _, fact := range shown.Facts {
		items := fact.Items
		fact.Value, fact.Items = safe(fact.Value), nil
		for i := 0; i < len(items) && left > 0; i++ {
			fact.Items = append(fact.Items, safe(items[i]))
		}
		p.Facts = append(p.Facts, fact)
	}
	for i := 0; i < len(shown.Changes) && left > 0; i++ {
		change := shown.Changes[i]
		p.Changes = append(p.Changes, approval.Change{Field: safe(change.Field), Old: safe(change.Old), New: safe(change.New)})
	}
	if left <= 0 {
		p.Unknown = append([]string{"The window showed more than this record holds."}, shown.Unknown...)
	}
	r.record.Preview = &p
}

// audit records what can no longer be refused.
func (g *Guard) audit(record activity.Record) {
	if err := g.Audit(record); err != nil {
		g.Logger.Error("cannot write the audit log", "error", err)
	}
}
