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
	Alone     bool          // never a step of a plan
	Hidden    []string      // arguments that are secrets though their names do not say so
	Remarks   []string      // arguments that change nothing that is sent, so a repeated call may reword them
	Budget    int           // the most characters in a result; 0 means DefaultBudget

	// Needs names, by config name, the tools that a call stands for. The caller
	// must be able to reach each of them. args are as the client sent them, not
	// yet checked. It may be nil.
	Needs func(args map[string]any) []string
	// Steps is set in a tool whose arguments name other tools. It gives one of
	// them, or says why it may not be used. The catalogue replaces it for each call.
	Steps func(name string, args map[string]any) (*Tool, error)

	// Plan turns checked arguments into a Step. It may read but never
	// writes, and runs again after an approval. Its error is for the model.
	Plan func(ctx context.Context, call *Call) (*Step, error)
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
	// Unlisted are further members that are never listed, so a tool can leave the list and still answer.
	Unlisted []string
	// Reopens says that its tools were off by default before it existed. So it starts off
	// for one who has switched other toolsets off, and its tools stay in the rest's toolset too.
	Reopens bool
}

// Call is what a tool knows of one request.
type Call struct {
	// Args fit the tool's schema. Numbers are json.Number, values that came as
	// JSON in a string have their declared type, and confirm_token is gone.
	Args map[string]any
	// Token is this caller's credential for the tool's service, or empty.
	Token string
	// Caller is who makes the call.
	Caller Caller
	// Window is true when a person can be shown a preview and type secrets.
	Window bool
	// AskFrom is the lowest risk that a person is asked about, on this instance.
	AskFrom approval.Risk
	// Named is true when there are several instances, so that results carry InstanceArg.
	Named bool
	// Progress tells the client how a long call is going. It is never nil.
	Progress func(message string)
	// Changes are this caller's own. The guard always sets it.
	Changes Changes
	// Steps is Tool.Steps under the present settings.
	Steps func(name string, args map[string]any) (*Tool, error)
}

// Caller is a client with a key, or a user with a token.
type Caller struct {
	ID       string
	OwnToken bool // it is such a user, and may learn nothing of the others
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

// InstanceArg names the instance in a call, and in its reply, where there are several.
const InstanceArg = "aap_instance"

// WrappedResult is the member that holds a list or a document in a reply that carries InstanceArg.
const WrappedResult = "result"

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
