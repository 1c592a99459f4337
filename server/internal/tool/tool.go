// Package tool is what a service supplies and the guard consumes.
package tool

import (
	"context"
	"encoding/json"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/config"
)

// DefaultBudget is the most characters in a result, unless its tool says otherwise.
const DefaultBudget = 40_000

// Tool declares one tool. It does not change once a catalogue holds it.
type Tool struct {
	Service     string   // with Name, makes the config name "service.name"
	Name        string   // the catalogue shortens a long one and prefixes a clash
	Aliases     []string // older names, without the service
	Description string
	Keywords    string // further words that search_tools matches

	Schema       json.RawMessage // the whole input schema; arguments are checked against it
	ListSchema   json.RawMessage // a smaller one for tools/list; nil means Schema
	OutputSchema json.RawMessage // when set, Result.Data is sent as structuredContent too

	Risk      approval.Risk // the least that any call has
	Escalates bool          // some arguments make a call destructive
	Hints     *Hints        // nil derives them from Risk and Escalates
	AdminOnly bool          // not listed to a user known not to be a superuser
	Hidden    []string      // arguments that are secrets though their names do not say so
	Budget    int           // the most characters in a result; 0 means DefaultBudget

	// Needs names, by config name, the tools that a call stands for. The caller
	// must be able to reach each of them. args are as the client sent them, not
	// yet checked. It may be nil.
	Needs func(args map[string]any) []string

	// Plan turns checked arguments into an Action. It may read but never
	// writes, and runs again after an approval. Its error is for the model.
	Plan func(ctx context.Context, call *Call) (*Action, error)
}

// ConfigName is the name that a toolset uses.
func (t *Tool) ConfigName() string { return t.Service + "." + t.Name }

// Hints are the MCP annotations that do not follow from Tool.Risk.
type Hints struct {
	Destructive bool
	Idempotent  bool
	OpenWorld   bool
}

// Set is a built-in toolset.
type Set struct {
	Name        string
	Description string
	Mode        config.Mode // its default
	Tools       []string    // config names; those that are not loaded are passed over
}

// Call is what a tool knows of one request.
type Call struct {
	// Args fit the tool's schema. Numbers are json.Number, values that came as
	// JSON in a string have their declared type, and confirm_token is gone.
	Args map[string]any
	// Token is this caller's credential for the tool's service, or empty.
	Token string
	// Window is true when a person can be shown a preview and type secrets.
	Window bool
	// Progress tells the client how a long call is going. It is never nil.
	Progress func(message string)
}

// Decode stores the arguments in a struct.
func (c *Call) Decode(into any) error {
	data, err := json.Marshal(c.Args)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, into)
}

// Ask is the argument value that has the person type a secret in the window.
const Ask = "$ask"

// Action is a planned call. Only the guard runs it.
type Action struct {
	Risk approval.Risk // raised to Tool.Risk when lower

	// Prompt names the action and its consequence for a question that passes
	// through the client, so it holds ids and fixed words, never a server's text.
	Prompt string
	// Preview is called only for a window, with a five-second deadline, and
	// again after Allow: when the two differ the person is asked again. So it
	// leaves out what changes by itself. It is shown as it is, unscrubbed.
	Preview func(ctx context.Context) approval.Preview
	// Secrets are typed in the window. With no window the call is refused.
	Secrets []approval.SecretField
	// Unasked, when set, names the user's own rule that spares the question.
	Unasked string

	// Run sends the request. secrets has a value for each of Secrets.
	Run func(ctx context.Context, secrets map[string]string) (Result, error)
}

type hideKey struct{}

// WithHide returns a context under which Hide calls hide. The guard plans under it.
func WithHide(ctx context.Context, hide func(secret string)) context.Context {
	return context.WithValue(ctx, hideKey{}, hide)
}

// Hide marks a value that planning has found to be a secret, such as the answer
// to a survey's password question. It is then masked in the audit log and the
// reply, even if the plan fails.
func Hide(ctx context.Context, secret string) {
	if hide, ok := ctx.Value(hideKey{}).(func(string)); ok {
		hide(secret)
	}
}

// Reading makes the Plan of a tool that only reads.
func Reading(run func(context.Context, *Call) (Result, error)) func(context.Context, *Call) (*Action, error) {
	return func(_ context.Context, call *Call) (*Action, error) {
		return &Action{
			Risk: approval.Read,
			Run:  func(ctx context.Context, _ map[string]string) (Result, error) { return run(ctx, call) },
		}, nil
	}
}

// Result is what a run produced. It is scrubbed and fitted to the tool's budget
// on the way out. A failure is an error instead, and reaches the model as
// {"error": "..."}.
type Result struct {
	Data    json.RawMessage // the text block, unless Text is set
	Text    string          // a text block that is not just Data
	Warning string          // fixed words, put on a line before the text block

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
