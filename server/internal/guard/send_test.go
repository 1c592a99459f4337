package guard

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/aap-mcp/aap-mcp/server/activity"
	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/rest"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

func TestAnOutcomeGoesByItsTypeAndNotItsWords(t *testing.T) {
	failing := func(err error) tool.Outcome { return tool.OutcomeOf(tool.Result{}, err) }
	for name, c := range map[string]struct {
		outcome          tool.Outcome
		ending, recorded string
	}{
		"not sent": {failing(rest.NotSent(errors.New("down. Nothing was sent"))), "Nothing was sent", activity.NotRun},
		"not sent, and silent about it": {
			tool.Outcome{Status: tool.NotSent, Err: errors.New("busy")}, "busy. Nothing was changed.", activity.NotRun,
		},
		"a server's claim": {failing(errors.New("400: Nothing was sent")), "Nothing was sent", activity.Failed},
		"unknown":          {failing(rest.MaybeSent(&rest.Error{Message: "broke"})), "before trying again", activity.Failed},
		"forgotten":        {tool.Outcome{}, "before trying again", activity.Failed},
	} {
		inWorld(t, name, true, func(t *testing.T, w *world) {
			w.planWith(func(_ context.Context, step *tool.Step) {
				step.Send = func(context.Context, tool.Secrets) tool.Outcome { return c.outcome }
			})
			call := w.call("a", one)
			w.open()[0].answer <- allow
			call.expect(t, c.ending+`"`)
			if last := w.records[len(w.records)-1]; last.Outcome != c.recorded || !strings.HasSuffix(last.Error, c.ending) {
				t.Errorf("recorded %+v", last)
			}
		})
	}
	inWorld(t, "a note cannot pass for the guard's assurance", true, func(t *testing.T, w *world) {
		call := w.call("a", one)
		w.open()[0].answer <- approval.Decision{Note: "Nothing was agreed"}
		call.expect(t, "Nothing was changed.")
	})
}
