package bridge

import (
	"context"
	"errors"
	"net/http"
	"sync"
)

// session is a legacy client's session. The client initialises once; the bridge
// repeats that for each new life of the app.
type session struct {
	turn chan struct{} // held during a handshake; unlike a mutex, waiting for it can be cancelled

	mu    sync.Mutex
	state sessionState
}

type sessionState struct {
	hello   message // the client's initialize
	welcome message // the app's response; nil until there is a session
	id      string
}

func (s sessionState) header() http.Header {
	header := http.Header{}
	if s.id != "" {
		header.Set("Mcp-Session-Id", s.id)
		header.Set("Mcp-Protocol-Version", s.welcome.get("result.protocolVersion").Str)
	}
	return header
}

func (s *session) get() sessionState {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.state
}

func (s *session) begin(hello message) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.state = sessionState{hello: hello}
}

// swap does nothing if another request has moved the session on.
func (s *session) swap(old, next sessionState) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.state.id == old.id && string(s.state.hello) == string(old.hello) {
		s.state = next
	}
}

// openSession returns the session, after a handshake if it needs one.
func (b *bridge) openSession(ctx context.Context) (sessionState, error) {
	select {
	case b.session.turn <- struct{}{}:
		defer func() { <-b.session.turn }()
	case <-ctx.Done():
		return sessionState{}, ctx.Err()
	}
	old := b.session.get()
	if old.hello == nil || old.id != "" {
		return old, nil
	}
	next := old
	err := b.greet(ctx, &next, old.hello)
	if err == nil && next.id != "" {
		err = b.greet(ctx, &next, encode(object{"method": "notifications/initialized"}))
	}
	if errors.Is(err, errCut) {
		return old, errStopped
	} else if err != nil {
		return old, err
	}
	b.session.swap(old, next)
	return next, nil
}

func (b *bridge) greet(ctx context.Context, state *sessionState, m message) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	response, err := b.send(ctx, http.MethodPost, state.header(), m)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusNotFound && state.id != "" {
		return errCut
	}
	return b.readReply(response, m, func(reply message) {
		state.welcome = reply
		if reply.get("result").Exists() {
			state.id = response.Header.Get("Mcp-Session-Id")
		}
	})
}

// sendInSession opens a new session when the app no longer knows the old one. It refuses such a message unread.
func (b *bridge) sendInSession(ctx context.Context, method string, m message) (*http.Response, error) {
	for range 2 {
		state, err := b.openSession(ctx)
		if err != nil {
			return nil, err
		}
		response, err := b.send(ctx, method, state.header(), m)
		if err != nil || state.id == "" || !sessionLost(response) {
			return response, err
		}
		b.session.swap(state, sessionState{hello: state.hello})
	}
	return nil, unsent{errors.New("the aap-mcp app keeps losing the session")}
}

// sessionLost tells the transport's 404 from that of an unknown method, which is JSON-RPC.
func sessionLost(response *http.Response) bool {
	return response.StatusCode == http.StatusNotFound && response.Header.Get("Content-Type") != "application/json"
}

func (b *bridge) endSession(ctx context.Context) {
	if state := b.session.get(); state.id != "" {
		if response, err := b.send(ctx, http.MethodDelete, state.header(), nil); err == nil {
			_ = response.Body.Close()
		}
	}
}
