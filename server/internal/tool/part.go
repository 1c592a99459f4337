package tool

import (
	"context"
	"fmt"
	"strconv"

	"github.com/aap-mcp/aap-mcp/server/approval"
)

// Parts are the writes of a Step that stands for several. The guard sends them in
// order. A part's number n is its place in List, also once earlier ones were sent.
type Parts interface {
	List() []Part
	// Plan plans a part anew at its turn, against the service as it then is.
	Plan(ctx context.Context, call *Call, n int) (*Step, error)
	// Covers reports whether a step from Plan does only what was shown for that part.
	// The preview is the step's own, or nil if only prompts were shown.
	Covers(n int, step *Step, preview *approval.Preview) bool
	// Secrets picks a part's own from what was typed for the whole.
	Secrets(n int, typed Secrets) Secrets
	// Sent tells later parts what this one has made.
	Sent(n int, outcome Outcome)
	// From checks the parts from n on anew, and gives the Step that stands for them.
	From(ctx context.Context, call *Call, n int) (*Step, error)
}

// Part is what is known of one of Parts before its turn.
type Part struct {
	Step   int    // from 1, as the caller counts
	Repeat int    // from 1 if the step is repeated, and otherwise 0
	Tool   string // its config name
	Prompt string // as Step.Prompt
	Wait   bool   // the next part waits for the run that this one starts
}

// Label is the part's number for people, such as "2", or "2.17" for a repeat.
func (p Part) Label() string {
	if p.Repeat == 0 {
		return strconv.Itoa(p.Step)
	}
	return fmt.Sprintf("%d.%d", p.Step, p.Repeat)
}

// Span names the parts from first to last.
func Span(first, last Part) string {
	if first.Label() == last.Label() {
		return first.Label()
	}
	return first.Label() + " to " + last.Label()
}
