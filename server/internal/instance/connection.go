package instance

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/aap-mcp/aap-mcp/server/internal/rest"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
)

// Condition names how a connection stands.
type Condition string

// The values of Condition.
const (
	NotSetUp    Condition = "not set up"
	Connecting  Condition = "connecting"
	Connected   Condition = "connected"
	NoToken     Condition = "no token"
	Rejected    Condition = "token rejected"
	Tokenless   Condition = "takes no tokens"
	Untrusted   Condition = "certificate not trusted"
	Unreachable Condition = "unreachable"
)

// Connection is the outcome of checking an address and a token.
type Connection struct {
	Condition Condition
	Account
	Detail string // why it is not Connected
}

// Down reports that no request gets through, whatever its token.
func (c Connection) Down() bool { return c.Condition == Unreachable || c.Condition == Untrusted }

// Answered reports that the last check reached the instance, whatever it made of the token.
func (c Connection) Answered() bool {
	return c.Condition != NotSetUp && c.Condition != Connecting && !c.Down()
}

func (c Connection) troubled() bool {
	return c.Down() || c.Condition == Rejected || c.Condition == Tokenless
}

// CheckTime is how long a check may take.
const CheckTime = 15 * time.Second

// Check tests an address with a token, once.
func Check(ctx context.Context, open Open, c Config) Connection {
	client, err := NewClient(c.Instance, c.Settings.RequestTimeout, nil)
	if err != nil {
		return Connection{Condition: Untrusted, Detail: err.Error()}
	}
	defer client.CloseIdle()
	st := State{Config: c}
	st.Backend, st.OpenErr = open(c.setup(client))
	return st.check(ctx)
}

// uncheckedConnection is what is known with no request. It is Connecting if only a check can tell.
func (st *State) uncheckedConnection() Connection {
	switch {
	case st.OpenErr != nil:
		return Connection{Condition: NotSetUp, Detail: st.OpenErr.Error()}
	case st.Kind.Local:
		return Connection{Condition: Connected}
	case st.URL == "":
		return Connection{Condition: NotSetUp}
	}
	return Connection{Condition: Connecting}
}

func (st *State) check(ctx context.Context) Connection {
	known := st.uncheckedConnection()
	if known.Condition != Connecting {
		return known
	}
	token := st.checkedToken()
	if Sendable(token) != token {
		return Connection{Condition: Rejected, Detail: "that is a client key of aap-mcp, not the service's token"}
	}

	ctx, cancel := context.WithTimeout(ctx, CheckTime)
	defer cancel()
	var c Connection
	var err error
	if token != "" && st.Backend.Check != nil {
		c.Account, err = st.Backend.Check(ctx, token)
	} else if st.Backend.Ping != nil {
		err = st.Backend.Ping(ctx)
	}
	c.Condition = st.Backend.ConditionAfter(err, token)
	if err != nil {
		c.Detail = scrub.Text(err.Error(), token)
	}
	return c
}

// ConditionAfter names what the error of a check with that token stands for.
func (b Backend) ConditionAfter(err error, token string) Condition {
	switch {
	case err == nil && token == "":
		return NoToken
	case err == nil:
		return Connected
	case rest.Untrusted(err):
		return Untrusted
	case errors.Is(err, b.ErrTokenless):
		return Tokenless
	case rest.Status(err) == http.StatusUnauthorized:
		return Rejected
	}
	return Unreachable
}

// observe takes a request that contradicts the known condition as the cue for a
// check. So a healthy instance gets no probes.
func (in *Instance) observe(r rest.Request, status int, took time.Duration) {
	st := in.State()
	in.options.Observe(st.Label, r, status, took)
	down := status == 0 || status >= http.StatusBadGateway
	rejected := status == http.StatusUnauthorized && r.Token == st.Token && st.Token != ""
	if !down && !rejected || st.Connection.troubled() {
		return
	}
	alreadyPending := in.recheckPending.Swap(true)
	if !alreadyPending {
		time.AfterFunc(time.Second, in.recheck.Raise)
	}
}

// keepConnected checks the connection on demand, and with back-off while it is in trouble.
func (in *Instance) keepConnected(ctx context.Context) {
	delays := &backoff.ExponentialBackOff{InitialInterval: time.Second, Multiplier: 2, MaxInterval: 30 * time.Second}
	work(ctx, in.recheck, delays, func() bool {
		in.recheckPending.Store(true) // so that a check's own failures never call for the next
		defer in.recheckPending.Store(false)
		in.refresh(ctx)
		return in.State().Connection.troubled()
	})
}

func (in *Instance) refresh(ctx context.Context) {
	st := in.settled()
	c := st.check(ctx)
	if ctx.Err() != nil || c == st.Connection {
		return
	}
	if c.troubled() && c.Condition != st.Connection.Condition {
		in.options.Logger.Warn(st.Label+": "+string(c.Condition), "detail", c.Detail)
	}
	in.update(func(now *State) {
		if now.Client != st.Client || now.Token != st.Token {
			return // Configure has asked for another check
		}
		if !c.troubled() && c.Condition != now.Connection.Condition && now.incomplete() {
			in.reload.Raise()
		}
		now.Connection = c
	})
}
