package endpoint

import (
	"context"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/aap-mcp/aap-mcp/server/internal/catalog"
)

// visitHeader carries a request's visit past the SDK, whose handlers see the
// context of a session's first request and never learn that a caller has gone.
const visitHeader = "Aap-Mcp-Visit"

// maxSessions bounds what clients that never say goodbye can leave behind.
// Below it sessions never expire, since some clients cannot recover from that.
const maxSessions = 200

// visit is one HTTP request that passed the door, or a whole stdio connection.
type visit struct {
	ctx      context.Context // ends when the caller leaves
	cancel   context.CancelFunc
	deadline time.Time     // for a tool call; zero on stdio
	patience time.Duration // as guard.Call.Patience
	caller   Caller
	key      string // the bearer that it presented
	bridge   string // the one that relayed it, if any
	route    string

	id, sessionID, requestID string
}

type visitKey struct{}

func (v *visit) view(offer *Offer) catalog.View {
	return catalog.View{Catalog: offer.Catalog, Route: v.route, AAPOnly: v.caller.Bearer != "", Limited: v.caller.Limited}
}

type session struct {
	*mcp.ServerSession
	owner    string
	lastUsed time.Time
	visits   int
}

// enter records a visit, unless its session is somebody else's.
func (e *Endpoint) enter(v *visit, r *http.Request) bool {
	v.id = strconv.FormatUint(e.lastVisit.Add(1), 10)
	r.Header.Set(visitHeader, v.id)
	e.mu.Lock()
	defer e.mu.Unlock()
	if s := e.sessions[v.sessionID]; s != nil {
		if s.owner != v.caller.ID {
			return false
		}
		s.visits++
	}
	e.visits[v.id] = v
	return true
}

func (e *Endpoint) leave(v *visit) {
	e.mu.Lock()
	defer e.mu.Unlock()
	delete(e.visits, v.id)
	if s := e.sessions[v.sessionID]; s != nil {
		s.visits--
		s.lastUsed = time.Now()
	}
}

// inSession reports whether a request with that session id goes to the SDK's
// sessions, which answer 404 to one that they do not know. Some clients never
// recover from that, and a server with no window may have been restarted or have
// replicas: there, a request of an unknown session stands alone instead.
func (e *Endpoint) inSession(id string, ending bool) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	live := e.sessions[id] != nil
	if live && ending {
		e.ended = append(e.ended[max(0, len(e.ended)+1-maxSessions):], id)
	}
	return live || id != "" && (ending || e.Guard.Approver != nil || slices.Contains(e.ended, id))
}

// visitOf returns nil when the request's caller has already gone.
func (e *Endpoint) visitOf(ctx context.Context, request mcp.Request) *visit {
	if extra := request.GetExtra(); extra != nil && extra.Header != nil {
		e.mu.Lock()
		defer e.mu.Unlock()
		return e.visits[extra.Header.Get(visitHeader)]
	}
	v, _ := ctx.Value(visitKey{}).(*visit)
	return v
}

func (e *Endpoint) cancel(matches func(*visit) bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, v := range e.visits {
		if matches(v) {
			v.cancel()
		}
	}
}

// adopt ties a new session to its caller, and ends the longest idle one if there are too many.
func (e *Endpoint) adopt(ss *mcp.ServerSession, owner string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	id := ss.ID()
	if id == "" || e.sessions[id] != nil {
		return
	}
	if len(e.sessions) >= maxSessions {
		var oldest *session
		for _, s := range e.sessions {
			if oldest == nil || s.visits < oldest.visits || s.visits == oldest.visits && s.lastUsed.Before(oldest.lastUsed) {
				oldest = s
			}
		}
		delete(e.sessions, oldest.ID())
		e.Metrics.SessionTimeouts.Inc()
		go oldest.Close()
	}
	e.sessions[id] = &session{ServerSession: ss, owner: owner, lastUsed: time.Now()}
	e.Metrics.Sessions.Set(float64(len(e.sessions)))
	go func() {
		_ = ss.Wait()
		e.mu.Lock()
		defer e.mu.Unlock()
		delete(e.sessions, id)
		e.Metrics.Sessions.Set(float64(len(e.sessions)))
	}()
}
