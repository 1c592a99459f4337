package endpoint

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server/internal/guard"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

const (
	maxRequest = 4 << 20
	maxBatch   = 50
	modern     = "2026-07-28" // the first revision with no sessions
	lastLegacy = "2025-11-25"
)

// serveMCP admits the caller and hands the request to the SDK handler that suits it.
func (e *Endpoint) serveMCP(w http.ResponseWriter, r *http.Request, route string) {
	v := &visit{route: route, sessionID: r.Header.Get("Mcp-Session-Id"), deadline: time.Now().Add(guard.CallTime)}
	patience, cancel := context.WithDeadline(r.Context(), v.deadline)
	defer cancel()

	bearer, wellFormed := bearerOf(r)
	if !wellFormed {
		e.Offer().challenge(w, r, false)
		refuse(w, http.StatusUnauthorized, "Unauthorized: Bearer token required")
		return
	}
	v.key = bearer
	v.bridge = bridgeOf(r)
	v.patience = patienceOf(r)
	var admitErr error
	v.caller, admitErr = e.Admit(patience, bearer, fromHere(r, &e.Offer().Settings))
	body, readErr := readBody(w, r)
	valid := json.Valid(body)
	var method string
	if valid {
		method, v.requestID = gjson.GetBytes(body, "method").Str, gjson.GetBytes(body, "id").Raw
	}
	fail := func(status, code int, message string) {
		var id json.RawMessage
		if v.requestID != "" {
			id = json.RawMessage(v.requestID)
		}
		refuseRequest(w, status, id, code, message)
	}
	switch {
	case errors.Is(admitErr, ErrUnauthorized):
		e.Offer().challenge(w, r, bearer != "")
		fail(http.StatusUnauthorized, codeRefused, admitErr.Error())
		return
	case admitErr != nil:
		const down = "AAP is down or cannot be reached, so the token was not checked: "
		fail(http.StatusServiceUnavailable, codeRefused, down+scrub.Text(admitErr.Error(), bearer))
		return
	case errors.Is(readErr, errTooLarge):
		fail(http.StatusRequestEntityTooLarge, codeRefused, readErr.Error())
		return
	case r.Method == http.MethodPost && !valid && strings.Contains(r.Header.Get("Content-Type"), "json"):
		fail(http.StatusBadRequest, -32700, "Parse error: the body is not JSON")
		return
	case valid && gjson.GetBytes(body, "#").Int() > maxBatch:
		tooMany := fmt.Sprintf("the batch is over the limit of %d messages", maxBatch)
		fail(http.StatusRequestEntityTooLarge, codeRefused, tooMany)
		return
	}
	if method != "tools/call" { // a call waits for its own instance alone
		e.awaitList(patience, v)
	}
	if err := v.view(e.offerTo(v)).Check(); err != nil {
		if method == "tools/call" {
			args, _ := tool.ParseArgs([]byte(gjson.GetBytes(body, "params.arguments").Raw))
			e.refuseCall(patience, v, gjson.GetBytes(body, "params.name").Str, args, err)
		}
		fail(http.StatusNotFound, codeRefused, err.Error())
		return
	}

	v.ctx, v.cancel = context.WithCancel(r.Context())
	defer v.cancel()
	if !e.enter(v, r) {
		fail(http.StatusForbidden, codeRefused, "Forbidden: that session belongs to another caller")
		return
	}
	defer e.leave(v)
	r.Body = io.NopCloser(bytes.NewReader(body))
	isModern := r.Header.Get("Mcp-Protocol-Version") >= modern
	inSession := !isModern && e.inSession(v.sessionID, r.Method == http.MethodDelete)
	switch {
	case r.Method == http.MethodDelete && inSession:
		// The SDK would wait for the session's calls, and an approval could still run one.
		e.cancel(func(other *visit) bool { return other != v && other.sessionID == v.sessionID })
	case method == "notifications/cancelled" && !inSession && !isModern &&
		(v.sessionID != "" || v.caller.Bearer == "" || e.Guard.Approver != nil):
		// Clients that share an AAP token and have no session cannot be told apart,
		// so for them this is risked only where a window may be waiting.
		id := gjson.GetBytes(body, "params.requestId").Raw
		e.cancel(func(other *visit) bool {
			return id != "" && other.sessionID == v.sessionID && other.caller.ID == v.caller.ID && other.requestID == id
		})
	}
	e.transportFor(r, inSession || !isModern && method == "initialize").ServeHTTP(w, r)
}

// transportFor gives a session only to a legacy client that asks for one. Any
// other request stands alone, so initialize is optional.
func (e *Endpoint) transportFor(r *http.Request, session bool) http.Handler {
	accept := r.Header.Get("Accept")
	streams := strings.Contains(accept, "text/") || strings.Contains(accept, "*/*")
	if r.Method == http.MethodPost {
		r.Header.Set("Accept", "application/json, text/event-stream")
	}
	switch {
	case r.Method == http.MethodPost && !streams:
		return e.plainJSON
	case session:
		return e.stateful
	}
	return e.stateless
}

var preferredWait = regexp.MustCompile(`(?:^|[ ,])wait=([0-9]{1,4}(?:\.[0-9]+)?)(?:$|[ ,;])`)

// patienceOf reads "Prefer: wait=SECONDS", from a client or a proxy that gives up early. Without it, it is 0.
func patienceOf(r *http.Request) time.Duration {
	match := preferredWait.FindStringSubmatch(r.Header.Get("Prefer"))
	if match == nil {
		return 0
	}
	patience, _ := time.ParseDuration(match[1] + "s") // the pattern admits only what parses
	return max(patience, time.Nanosecond)
}

var errTooLarge = errors.New("the request is over the limit of 4 MiB; send less in one call")

func readBody(w http.ResponseWriter, r *http.Request) ([]byte, error) {
	if r.ContentLength > maxRequest {
		return nil, errTooLarge
	}
	if r.ContentLength == 0 {
		return nil, nil
	}
	control := http.NewResponseController(w)
	_ = control.SetReadDeadline(time.Now().Add(30 * time.Second))
	defer func() { _ = control.SetReadDeadline(time.Time{}) }()
	body, err := io.ReadAll(io.LimitReader(r.Body, maxRequest+1))
	if len(body) > maxRequest {
		return nil, errTooLarge
	}
	return body, err
}
