package check

import (
	"errors"
	"fmt"
	"net/http"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/lookup"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/operation"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/predict"
	"github.com/aap-mcp/aap-mcp/server/internal/rest"
)

// HarmWarnings say how later runs get wider.
var HarmWarnings = map[predict.Harm]string{
	predict.RunsForReal:     "Later runs that were dry runs become real ones.",
	predict.OtherInventory:  "Later runs move to another inventory.",
	predict.NoLimit:         "The limit is removed from later runs, so they reach the whole inventory.",
	predict.OtherHosts:      "Later runs reach hosts that their limit left out.",
	predict.MaybeOtherHosts: "Later runs get another limit, and it is not known whether that reaches further hosts.",
	predict.MoreTasks:       "Later runs may include tasks that their tags left out.",
	predict.OtherInputs:     "Schedules or workflow steps will run with other variables or credentials than now.",
	predict.NoApproval:      "Steps that needed an approval can run without it.",
	predict.StartsAtOnce:    "Steps that waited for another will start at once when the workflow starts.",
}

// laterRuns makes a write destructive if it widens later runs. A removal is destructive already.
func (c checker) laterRuns() error {
	if c.op.Is(operation.Removing) || c.write.Detaches() {
		return nil
	}
	ripple, err := predict.RippleOf(c.reader, c.op, c.body)
	if err != nil && c.staysUnknown(err) {
		c.write.escalate("The later runs that this has a say in cannot all be read, so it may widen some.")
		return nil
	}
	if err != nil {
		return fmt.Errorf("cannot check whether this widens later runs: %w", err)
	}
	for _, harm := range ripple.Harms() {
		c.write.escalate(HarmWarnings[harm])
	}
	return nil
}

// staysUnknown reports a failed read of other objects that would fail again, so that a refusal would bar
// the write for good. A workflow's admin, for one, needs no role on the templates of its steps.
func (c checker) staysUnknown(err error) bool {
	status := rest.Status(err)
	hidden := status == http.StatusForbidden || status == http.StatusNotFound
	if hidden && !c.op.Is(operation.NodeLink) { // a link reads only what it changes
		_, ownErr := c.reader.Raw(c.op.Object)
		return ownErr == nil
	}
	return errors.Is(err, lookup.ErrTooMany)
}
