package preview

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/check"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/lookup"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/operation"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/predict"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
)

// laterRuns says what any write does to the runs that come after it.
func (v *view) laterRuns() {
	ripple, err := predict.RippleOf(v.reader, v.op, v.write.Fields)
	if !v.known(err, "What it does to later runs") {
		return
	}
	for _, harm := range ripple.Harms() {
		v.warn(check.HarmWarnings[harm])
	}
	v.reader = v.reader.InController() // the gateway deletes organizations

	lines, err := lookup.Gather(ripple.Shifts, v.shiftLine)
	v.known(err, "The hosts of some later runs")
	for _, swap := range ripple.Swaps {
		lines = append(lines, swapLine(swap))
	}
	v.names("Later runs that change", strconv.Itoa(len(lines)), lines)

	var ungated []string
	for _, step := range ripple.Ungated {
		ungated = append(ungated, step.Step+" (was behind "+step.Approval+")")
	}
	v.names("Steps that lose an approval", "", ungated)
	v.names("Steps that will start at once", "", ripple.Starting)
	v.names("Steps that no longer wait for it", "", ripple.Sooner)
}

func (v *view) shiftLine(shift predict.Shift) (string, error) {
	var way, changes []string
	for _, holder := range shift.Way {
		way = append(way, holderName(holder))
	}
	for _, option := range shift.Changed() {
		words := func(run model.Options) string {
			if option == "inventory" && run.Inventory != "" {
				inventory, _ := lookup.ByID[model.Object](v.reader, "inventories", run.Inventory) // only for its name
				return labelOrID(inventory, run.Inventory)
			}
			return cmp.Or(run.Option(option).Text, "(none)")
		}
		changes = append(changes, option+" from "+words(shift.Before)+" to "+words(shift.After))
	}
	line := strings.Join(way, " > ") + ": " + strings.Join(changes, ", ")

	before, after := shift.Before, shift.After
	switch {
	case after.Inventory == "" && before.Inventory != "":
		return line + "; it cannot start without one", nil
	case before.Inventory == "", before.Inventory == after.Inventory && before.Limit.Text == after.Limit.Text:
		return line, nil
	}
	old, oldErr := predict.Hosts(v.reader, before.Inventory, before.Limit.Text)
	next, nextErr := predict.Hosts(v.reader, after.Inventory, after.Limit.Text)
	if err := cmp.Or(oldErr, nextErr); err != nil {
		return line, err
	}
	return fmt.Sprintf("%s; was %s hosts, will be %s%s", line, amountOf(old), amountOf(next), sample(next.Hosts)), nil
}

func swapLine(swap predict.Swap) string {
	what := swap.Option
	if swap.Variable != "" {
		what = "variable " + swap.Variable
	}
	if swap.Taken {
		return holderName(swap.Of) + ": its " + what + " will now be used"
	}
	return holderName(swap.Of) + ": its " + what + " will be ignored"
}

func holderName(holder model.Runnable) string {
	return operation.Noun(holder.Collection) + " " + holder.Name
}
