package guard

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing/synctest"

	"github.com/aap-mcp/aap-mcp/server/activity"
	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

// world is a guard with a window, a service and switches, on synctest's clock.
type world struct {
	*Guard
	tool *tool.Tool

	mu                          sync.Mutex
	off                         bool
	diskFull, offWhileRecording bool
	version                     int // of the target; it shows in the preview
	prompts                     []*prompt
	sent                        []sentWrite
	records                     []activity.Record
	revealed                    []approval.Secret
}

type sentWrite struct{ instance, effect, secret string }

// site is one instance of the world's service.
type site struct {
	Instance
	address, token string
	askFrom        approval.Risk
	off            bool
}

// at addresses a call to s, whose fields are changed under the world's lock.
func (w *world) at(s *site) func(*Call) {
	return func(call *Call) {
		call.Resolve = func() (target Target, _ error) {
			w.locked(func() {
				target = Target{
					Tool: w.tool, Writes: !w.off && !s.off, AskFrom: s.askFrom,
					Address: s.address, Token: s.token, Instance: s.Instance,
				}
			})
			return target, nil
		}
	}
}

// twoSites have the same address and token, so only their names tell them apart.
func twoSites() (staging, production *site) {
	named := func(name string) *site {
		return &site{
			Instance: Instance{ID: name, Label: name, Named: true},
			address:  "https://aap.example.com", token: "shared-token", askFrom: approval.Write,
		}
	}
	staging = named("staging")
	production = named("live")
	production.Production = true
	return staging, production
}

type prompt struct {
	approval.Request
	answer chan approval.Decision
	origin *pending
}

// originKey finds, in a change's context, the call that began it.
type originKey struct{}

func originOf(ctx context.Context) *pending {
	origin, _ := ctx.Value(originKey{}).(*pending)
	return origin
}

func newWorld(window bool) *world {
	w := &world{}
	w.tool = &tool.Tool{
		Service: "test", Name: "change", Risk: approval.Write, Escalates: true, Plan: w.plan,
		Schema: tool.Object(map[string]*tool.Schema{"id": {Type: "integer"}, "kind": {Type: "string"}, "password": {Type: "string"}}, "id").JSON(),
	}
	o := Options{Audit: w.append, Observe: func(activity.Record) {}, OnChange: func() {}, Logger: slog.New(slog.DiscardHandler)}
	if window {
		o.Approver = w
	}
	w.Guard = New(o)
	return w
}

func (w *world) locked(f func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	f()
}

func (w *world) plan(_ context.Context, call *tool.Call) (*tool.Step, error) {
	var effect string
	w.locked(func() { effect = fmt.Sprintf("host %v, version %d", call.Args["id"], w.version) })
	var step *tool.Step
	step = &tool.Step{
		Prompt:  effect,
		Preview: func(context.Context) approval.Preview { return approval.Preview{Target: effect} },
		Send: func(_ context.Context, secrets tool.Secrets) tool.Outcome {
			w.locked(func() { w.sent = append(w.sent, sentWrite{step.Instance, effect, secrets["password"]}) })
			result, err := tool.JSON(map[string]string{"echo": secrets["password"]})
			if call.Args["kind"] == "mint" {
				result = tool.Result{Data: []byte(`{"made":"minted-value"}`), Minted: []approval.Secret{{Value: "minted-value"}}}
			}
			return tool.OutcomeOf(result, err)
		},
	}
	switch call.Args["kind"] {
	case "delete":
		step.Risk = approval.Destructive
	case "panic":
		panic("planned fault")
	}
	if call.Args["password"] == tool.Ask {
		step.Secrets = []approval.SecretField{{Name: "password"}}
	}
	return step, nil
}

func (w *world) append(r activity.Record) (err error) {
	w.locked(func() {
		if w.diskFull {
			err = errors.New("no space left on device")
		} else {
			w.records = append(w.records, r)
			w.off = w.off || w.offWhileRecording
		}
	})
	return err
}

func (w *world) Ask(ctx context.Context, r approval.Request) approval.Decision {
	p := &prompt{r, make(chan approval.Decision, 1), originOf(ctx)}
	w.locked(func() { w.prompts = append(w.prompts, p) })
	defer w.locked(func() { w.prompts = slices.DeleteFunc(w.prompts, func(other *prompt) bool { return other == p }) })
	select {
	case decision := <-p.answer:
		return decision
	case <-ctx.Done():
		return approval.Decision{}
	}
}

func (w *world) Reveal(_ approval.Request, secrets []approval.Secret) {
	w.locked(func() { w.revealed = append(w.revealed, secrets...) })
}

// open returns the prompts in the window, once all is still.
func (w *world) open() (prompts []*prompt) {
	synctest.Wait()
	w.locked(func() { prompts = slices.Clone(w.prompts) })
	return prompts
}

func (w *world) writes() (sent []sentWrite) {
	synctest.Wait()
	w.locked(func() { sent = slices.Clone(w.sent) })
	return sent
}

func (w *world) setOff(off bool) {
	w.locked(func() { w.off = off })
	w.Review()
}

type pending struct {
	hangUp context.CancelFunc
	reply  chan Reply
}

func (w *world) call(caller, args string, adjust ...func(*Call)) *pending {
	parsed, _ := tool.ParseArgs([]byte(args))
	call := Call{CallerID: caller, Caller: caller, Name: "change", Args: parsed, Progress: func(string) {}, NoElicit: "of the test"}
	w.at(&site{askFrom: approval.Write})(&call)
	for _, f := range adjust {
		f(&call)
	}
	p := &pending{reply: make(chan Reply, 1)}
	ctx, cancel := context.WithCancel(context.WithValue(context.Background(), originKey{}, p))
	p.hangUp = cancel
	go func() {
		defer cancel()
		p.reply <- w.Do(ctx, call)
	}()
	synctest.Wait()
	return p
}

type reporter interface {
	Helper()
	Fatalf(string, ...any)
}

// expect waits for the reply. Empty words mean success.
func (p *pending) expect(t reporter, words string) Reply {
	t.Helper()
	reply := <-p.reply
	if reply.IsError != (words != "") || !strings.Contains(reply.Text, words) {
		t.Fatalf("got %+v, want the error %q", reply, words)
	}
	return reply
}

func (w *world) expect(t reporter, prompts, writes int) {
	t.Helper()
	if p, s := len(w.open()), len(w.writes()); p != prompts || s != writes {
		t.Fatalf("%d prompts are open and %d writes were sent, want %d and %d", p, s, prompts, writes)
	}
}
