package tool

import (
	"encoding/json"
	"slices"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/rest"
)

// Status says how far a Step got.
type Status int

// The zero Status is Unknown, so that a forgotten one claims nothing.
const (
	Unknown Status = iota // it may have been carried out
	NotSent               // it never left this program
	Failed                // it was sent, and the answer was a failure
	Done
)

var statusNames = []string{Unknown: "unknown", NotSent: "not_sent", Failed: "failed", Done: "done"}

func (s Status) String() string { return statusNames[s] }

// MarshalText implements encoding.TextMarshaler. The journal stores these names.
func (s Status) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler. A name that it does not know is Unknown.
func (s *Status) UnmarshalText(name []byte) error {
	*s = max(Unknown, Status(slices.Index(statusNames, string(name))))
	return nil
}

// Outcome is what came of sending a Step.
type Outcome struct {
	Status Status
	Result Result
	Err    error // for the model, in place of Result

	Made []Ref // the objects that it created
	Run  *Ref  // the job or pipeline that it started

	// After is what the write left, for an undo to compare with. Like Snapshot.Before, it is never shown.
	After json.RawMessage
	// Unexpected has a sentence for each way in which the service's state differs from Step.Expects.
	Unexpected []string
	// Cancel ends Run, and is set only if that has turned out wider than was shown. The guard sends it unasked.
	Cancel *Step
}

// OutcomeOf tells the status from the type of err.
func OutcomeOf(result Result, err error) Outcome {
	outcome := Outcome{Result: result, Err: err}
	switch {
	case err == nil:
		outcome.Status = Done
	case rest.IsMaybeSent(err):
		outcome.Status = Unknown
	case rest.IsNotSent(err):
		outcome.Status = NotSent
	default:
		outcome.Status = Failed
	}
	return outcome
}

// Result is what a step produced. It is scrubbed and fitted to the tool's budget
// on the way out. A failure is an error instead, and reaches the model as
// {"error": "..."}.
type Result struct {
	Data    json.RawMessage // the text block, unless Text is set
	Text    string          // a text block that is not just Data
	Warning string          // fixed words, put on a line before the text block
	// Document says that Data is all the user's own, such as a host's variables,
	// so that no member of ours may be added to it.
	Document bool
	// IsError marks the report of a change that did not do all that it was to do.
	IsError bool
	// Final says that Text is a finished reply, which is passed on as it is.
	Final bool

	Status int    // the service's HTTP status, for metrics and the audit log
	Link   string // the run in the service's web interface, for the audit log

	Known    []string          // secret values to mask wherever they appear
	Minted   []approval.Secret // shown in the window, and masked for the model
	Verbatim bool              // not scrubbed: the user's own files, or a secret that must be handed over
}

// JSON makes a Result from a value.
func JSON(v any) (Result, error) {
	data, err := json.Marshal(v)
	return Result{Data: data}, err
}
