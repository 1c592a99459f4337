package tool

import (
	"context"
	"encoding/json"

	"github.com/aap-mcp/aap-mcp/server/approval"
)

// Step is a planned call. Only the guard sends it.
//
// An approval is bound to the step's data, so two plans of the same call must
// give the same bytes unless something has changed that a person should see.
type Step struct {
	Instance string          // its ID; the guard fills it in
	Risk     approval.Risk   // raised to Tool.Risk when lower
	Request  json.RawMessage // what is sent, with Ask where a secret will go
	Touches  []Ref           // all that it is known to reach
	Before   json.RawMessage // only the values that it replaces; it may hold secrets, so it is never shown or recorded
	Expects  json.RawMessage // what should be so afterwards

	// Prompt names the step and its consequence for a question that passes
	// through the client, so it holds ids and fixed words, never a server's text.
	Prompt string
	// Secrets are typed in the window. With no window the call is refused.
	Secrets []approval.SecretField
	// Unasked, when set, names the user's own rule that spares the question.
	Unasked string
	// Needs are further tools that the step stands for, as Tool.Needs, which only its plan could tell.
	Needs []string
	// Undoes is the id of the change that this step reverses, if it is an undo.
	Undoes string
	// Lost is what that undo does not bring back, for its reply.
	Lost []string
	// Interruptible says that Send may be cut short. Its context then has no deadline,
	// and ends on Stop, on quit, and when the client cancels the call that began it.
	Interruptible bool

	// Preview is called only for a window, with a five-second deadline, and
	// again after Allow: when its facts differ the person is asked again. So it
	// leaves out what changes by itself. It is shown as it is, unscrubbed.
	// When it is nil, the window shows Prompt and the masked request.
	Preview func(ctx context.Context) approval.Preview `json:"-"`
	// Keep gives what an undo needs. It is called just before a write is sent,
	// and may read but not write. When it is nil, the step cannot be undone.
	Keep func(ctx context.Context) Snapshot `json:"-"`
	// Send sends the request.
	Send func(ctx context.Context, secrets Secrets) Outcome `json:"-"`
	// DryRun plans the same step as a dry run, which the person may have sent in its place.
	// That needs the same Secrets. It may be nil.
	DryRun func(ctx context.Context) (*Step, error) `json:"-"`
	// Interim gives, in Data, what a Send that is under way has produced so far. It may be nil.
	Interim func() Result `json:"-"`
	// Await waits for the run that Send has started, and says why if that did not
	// go well. It only reads. It is nil for a step that starts no run.
	Await func(ctx context.Context, sent Outcome) error `json:"-"`
	// Unsettles says that the run changes what previews rest on, so a plan waits for it before any further step.
	Unsettles bool

	// Parts is set, in place of Keep and Send, if the step stands for several writes.
	Parts Parts `json:"-"`
}

// Snapshot is what the journal keeps of the state before a write.
type Snapshot struct {
	Undo   approval.Undo
	Before json.RawMessage // in the service's own format; it may hold secrets
}

// Ref names an object of a service.
type Ref struct {
	Kind string `json:"kind"`
	ID   string `json:"id,omitempty"`
	Name string `json:"name,omitempty"`
}

// Secrets has what the person typed for each of Step.Secrets, by its name.
type Secrets = map[string]string

// Reading makes the Plan of a tool that only reads.
func Reading(read func(context.Context, *Call) (Result, error)) func(context.Context, *Call) (*Step, error) {
	return func(_ context.Context, call *Call) (*Step, error) {
		return &Step{
			Risk: approval.Read,
			Send: func(ctx context.Context, _ Secrets) Outcome { return OutcomeOf(read(ctx, call)) },
		}, nil
	}
}

// NextRuns labels the one fact of a preview that changes with the clock. An approval is not bound to it.
const NextRuns = "Next runs"
