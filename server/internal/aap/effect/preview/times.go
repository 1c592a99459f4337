package preview

import (
	"cmp"
	"net/http"
	"time"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/recur"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

const runsShown = 3

// when says at what times a schedule runs once the write is through. A node has none.
func (v *view) when(before model.Schedule) {
	rule := cmp.Or(v.sent.Rule.Text(), before.Rule)
	if rule == "" {
		return
	}
	schedule, err := recur.Parse(rule)
	if !v.known(err, "The times that its rule gives") {
		v.fact("When", rule)
		return
	}
	v.fact("When", schedule.String())
	if schedule.Drifts() {
		v.warn("Once this schedule is a week old, AAP may count its times from a later day, and so move them.")
	}
	enabled := before.Enabled
	if v.sent.Enabled.Present || v.op.Method == http.MethodPut { // a PUT that leaves it out turns it on
		enabled = v.sent.Enabled
	}
	if enabled.Present && !enabled.IsTrue() {
		v.fact("State", "off, so it does not run")
		return
	}

	// All that depends on the clock goes into this one fact.
	next := approval.Fact{Label: tool.NextRuns}
	runs, known := schedule.Next(time.Now(), runsShown)
	for _, run := range runs {
		next.Items = append(next.Items, run.Format("Mon 2 Jan 2006 15:04 MST"))
	}
	switch {
	case !known:
		next.Value = "not known"
	case len(runs) == 0:
		next.Value = "none"
	case len(runs) < runsShown:
		next.Value = "no more than these"
	}
	v.add(func(p *approval.Preview) { p.Facts = append(p.Facts, next) })
}
