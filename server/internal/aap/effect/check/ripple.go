package check

import (
	"fmt"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/operation"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/predict"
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

// laterRuns makes a write destructive if it widens them. What removes something is so already.
func (c checker) laterRuns() error {
	if c.op.Is(operation.Removing) || c.write.Detaches() {
		return nil
	}
	ripple, err := predict.RippleOf(c.reader, c.op, c.body)
	if err != nil {
		return fmt.Errorf("cannot check whether this widens later runs: %w", err)
	}
	for _, harm := range ripple.Harms() {
		c.write.escalate(HarmWarnings[harm])
	}
	return nil
}
