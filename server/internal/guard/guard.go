// Package guard is the one road for every call: check the arguments, plan, ask,
// audit, run and scrub.
package guard

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"runtime/debug"
	"strings"
	"sync"
	"time"

	"github.com/aap-mcp/aap-mcp/server/activity"
	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/rest"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

// CallTime is how long a call may take. Clients give up after about a minute.
const CallTime = 48 * time.Second

// Options set up a Guard.
type Options struct {
	Approver approval.Approver // nil asks through the client
	Audit    func(activity.Record) error
	Observe  func(activity.Record) // once for each finished call
	OnChange func()                // grants or pauses changed
	Logger   *slog.Logger
	Rules    func() *scrub.Rules // the masks in force; nil means the built-in ones
}

// Guard runs calls. It is safe for concurrent use.
type Guard struct {
	Options
	life    context.Context
	quit    context.CancelFunc
	running sync.WaitGroup

	mu        sync.Mutex
	questions []*question
	grants    []*grant
	tickets   []ticket
	paused    map[string]bool
	reviewDue bool
}

// Call is one tools/call.
type Call struct {
	CallerID, Caller string
	Key              string // what the caller presented; no approval passes from one key to the next
	Token            string // the service's, to mask even if the call is refused
	Service, Name    string
	Instance         string // its address, for the record
	InstanceName     string // its Instance.Label, for the record of a call that Resolve refuses
	Unknown          bool   // Name is the caller's own text, and Resolve says why it leads to no tool
	Args             map[string]any
	Risk             approval.Risk   // as tool.Tool.Risk; none for an unknown tool
	Schema           json.RawMessage // as tool.Tool.Schema
	Hidden           []string        // as tool.Tool.Hidden
	// Resolve says how the call may run right now. It is asked again after
	// every wait, and whenever settings change.
	Resolve  func() (Target, error)
	Progress func(message string)

	CanElicit bool
	NoElicit  string  // why not, in fixed words
	Answer    *Answer // the client's reply to a Question
}

// Target is a tool under the present settings.
type Target struct {
	Tool    *tool.Tool
	Writes  bool
	AskFrom approval.Risk // the lowest risk that asks
	Address string        // of the service; an approval does not outlive it, or Token
	Token   string

	Instance Instance
}

// Instance is the one server, or this computer, that a call is addressed to.
type Instance struct {
	ID         string // no approval passes from one to another
	Label      string // the name that the user knows it by
	Production bool   // every write asks, and there are no grants
	Named      bool   // there are several, so results, errors and questions name it
}

// New makes a Guard.
func New(o Options) *Guard {
	g := &Guard{Options: o, paused: map[string]bool{}}
	g.life, g.quit = context.WithCancel(context.Background())
	return g
}

// Close denies all that waits, ends all that runs, and returns once each is recorded.
func (g *Guard) Close() {
	g.mu.Lock()
	g.quit()
	g.mu.Unlock()
	g.Review()
	g.running.Wait()
}

// run is one call on its way.
type run struct {
	*Guard
	Call
	target       Target
	args         map[string]any   // checked
	shown        approval.Request // what the window asked
	planned      bool             // a plan has succeeded, and so has named the secrets among the arguments
	rules        *scrub.Rules
	secrets      secretSet // seen on the way
	unrecordable secretSet // values that the window or the reply may show, but no record
	record       activity.Record
	ended        chan struct{} // closes once the call's last record is written
}

// Do takes a call from its arguments to its reply. ctx ends when the caller leaves.
func (g *Guard) Do(ctx context.Context, call Call) Reply {
	ctx, cancel := context.WithTimeout(ctx, CallTime)
	defer cancel()
	defer context.AfterFunc(g.life, cancel)()
	g.mu.Lock()
	if g.life.Err() == nil {
		g.running.Add(1)
		defer g.running.Done()
	}
	g.mu.Unlock()

	r := &run{Guard: g, Call: call, ended: make(chan struct{}), record: activity.Record{
		ID: rand.Text(), Time: time.Now(), Client: call.Caller, Outcome: activity.NotRun,
		Service: call.Service, Instance: call.Instance, Tool: call.Name,
	}}
	defer close(r.ended)
	if call.Risk != 0 {
		r.record.Risk = call.Risk.String()
	}
	token, _ := call.Args[tool.ConfirmToken].(string)
	r.Args = maps.Clone(call.Args)
	delete(r.Args, tool.ConfirmToken)
	if g.Rules != nil {
		r.rules = g.Rules()
	}
	r.secrets.add(call.Token)
	r.learnSecrets()
	return r.finish(r.do(scrub.WithRules(ctx, r.rules), token))
}

func (r *run) do(ctx context.Context, confirmToken string) (result tool.Result, err error) {
	defer func() {
		if p := recover(); p != nil {
			cause := r.recordMask().text(fmt.Sprint(p))
			r.Logger.Error("a call panicked", "tool", r.Name, "panic", cause, "stack", string(debug.Stack()))
			err = errors.New("aap-mcp hit a fault of its own in this call; its log has the details")
		}
	}()
	if r.target, err = r.resolve(); err != nil {
		return result, err
	}
	r.secrets.add(r.target.Token)
	r.record.Risk = r.target.Tool.Risk.String()
	if r.args, err = tool.CheckArgs(r.target.Tool.Schema, r.Args); err != nil {
		return result, err
	}
	action, err := r.plan(ctx)
	if err != nil {
		return result, err
	}

	var secrets map[string]string
	switch {
	case len(action.Secrets) > 0 && r.Approver == nil:
		err = errors.New(`"$ask" needs the window of the aap-mcp tray app, and this server has none. Have the user set the secret in the service's own web interface`)
	case action.Risk < r.target.AskFrom && len(action.Secrets) == 0:
	case action.Unasked != "" && len(action.Secrets) == 0:
		r.decided(activity.Allowed, action.Unasked)
	case r.Approver != nil:
		action, secrets, err = r.askWindow(ctx, action)
	default:
		err = r.askClient(action, confirmToken)
	}
	if err != nil {
		return result, err
	}
	return r.execute(ctx, action, secrets)
}

// resolve is Call.Resolve behind the pause and quit switches.
func (r *run) resolve() (Target, error) {
	if r.life.Err() != nil {
		return Target{}, errors.New("aap-mcp is quitting")
	}
	if err := r.CheckPause(r.CallerID); err != nil {
		return Target{}, err
	}
	return r.Resolve()
}

// stillAllowed says why a write planned earlier may no longer be sent.
func (r *run) stillAllowed() error {
	now, err := r.resolve()
	switch {
	case err != nil:
		return err
	case !now.Writes:
		return errWritesOff
	case now.Address != r.target.Address || now.Token != r.target.Token || now.AskFrom < r.target.AskFrom:
		return errors.New("the settings changed during this call; call again")
	}
	return nil
}

var (
	errWritesOff = errors.New("this call changes things, and writes are off. Only the user can turn write access on")
	errCallEnded = errors.New("the call ended before it could run")
	errDenied    = errors.New("the user denied this call. Do not try again unless they ask")
)

// looking is the context of a plan or a preview: it may read, and tool.Hide adds to hidden.
func looking(ctx context.Context, hidden *secretSet) context.Context {
	return tool.WithHide(rest.ReadOnly(ctx), func(secret string) { hidden.add(secret) })
}

func (r *run) plan(ctx context.Context) (*tool.Step, error) {
	// A copy, so that nothing one plan does to its arguments reaches the next.
	args, _ := clone(r.args, strings.Clone).(map[string]any)
	action, err := r.target.Tool.Plan(looking(ctx, &r.secrets), &tool.Call{
		Args: args, Token: r.target.Token, Window: r.Approver != nil, Progress: r.Progress,
	})
	if err != nil {
		return nil, err
	}
	r.planned = true
	r.recordArguments()
	action.Risk = max(action.Risk, r.target.Tool.Risk)
	if action.Risk < approval.Read {
		action.Risk = approval.Destructive // nobody said what it is
	}
	r.record.Risk = action.Risk.String()
	if action.Risk > approval.Read && !r.target.Writes {
		return nil, errWritesOff
	}
	return action, nil
}

func (r *run) execute(ctx context.Context, action *tool.Step, secrets map[string]string) (tool.Result, error) {
	for _, value := range secrets {
		r.secrets.add(value)
	}
	if action.Risk > approval.Read {
		if err := r.maySend(ctx); err != nil {
			return tool.Result{}, err
		}
		sending := r.record
		sending.Outcome = activity.Sending
		if err := r.recordFirst(sending); err != nil {
			return tool.Result{}, err
		}
		if err := r.maySend(ctx); err != nil { // the disk may have been slow
			return tool.Result{}, err
		}
	}
	r.record.Outcome = activity.Failed
	outcome := action.Send(ctx, secrets)
	result, err := outcome.Result, outcome.Err
	r.secrets.add(result.Known...)
	if err != nil {
		return result, err
	}
	r.record.Outcome = activity.OK
	for _, secret := range result.Minted {
		r.secrets.add(secret.Value)
	}
	if len(result.Minted) > 0 && r.Approver != nil {
		r.Approver.Reveal(r.shown, result.Minted)
	}
	return result, nil
}

// sendTime is the least that a write needs. With less, its outcome would likely be unknown.
const sendTime = 3 * time.Second

func (r *run) maySend(ctx context.Context) error {
	if ctx.Err() != nil {
		return errCallEnded
	}
	if deadline, _ := ctx.Deadline(); time.Until(deadline) < sendTime {
		return errors.New("too little of this call's time was left to send it; call again")
	}
	return r.stillAllowed()
}

func (r *run) decided(decision, by string) { r.record.Decision, r.record.DecidedBy = decision, by }

// digest stands for the values that an approval is bound to.
type digest [sha256.Size]byte

func digestOf(values ...any) digest {
	data, _ := json.Marshal(values) // decoded JSON and plain structs always encode; map keys are sorted
	return sha256.Sum256(data)
}

// identity is the same for identical calls: caller and key, tool, service and all arguments.
func (r *run) identity() digest {
	return digestOf(r.CallerID, r.Key, r.target.Tool.ConfigName(), r.target.Address, r.target.Token, r.args)
}

// clone copies decoded JSON, with each string value passed through f.
func clone(v any, f func(string) string) any {
	switch v := v.(type) {
	case string:
		return f(v)
	case map[string]any:
		out := make(map[string]any, len(v))
		for key, value := range v {
			out[key] = clone(value, f)
		}
		return out
	case []any:
		out := make([]any, len(v))
		for i, value := range v {
			out[i] = clone(value, f)
		}
		return out
	}
	return v
}
