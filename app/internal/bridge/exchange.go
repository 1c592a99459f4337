package bridge

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/aap-mcp/aap-mcp/app/internal/running"
)

var (
	errCut      = errors.New("the aap-mcp app stopped or hung before it answered. The request may have run and was not sent again; check its effect before you repeat it")
	errStopped  = unsent{errors.New("the aap-mcp app stopped")}
	errNoMethod = errors.New("method not found")
)

// unsent is a failure after which a message cannot have had any effect. Only such a message is ever sent again.
type unsent struct{ error }

func isUnsent(err error) bool { return errors.As(err, new(unsent)) }

func (b *bridge) noKey() error {
	return fmt.Errorf("this client has no valid key; register it again in the aap-mcp window, or run: aap-mcp register %s", b.Client)
}

// send makes one HTTP request on a connection of its own, which the app has just
// proved. No pool, proxy or redirect can then take the key elsewhere, or repeat the
// request. The connection closes when ctx ends, so ctx must end.
func (b *bridge) send(ctx context.Context, method string, header http.Header, body message) (*http.Response, error) {
	return b.sendTo(ctx, method, "/mcp", header, body)
}

func (b *bridge) sendTo(
	ctx context.Context, method, path string, header http.Header, body message,
) (*http.Response, error) {
	key, err := b.keys.Get(b.Client)
	if err != nil {
		return nil, err
	} else if key.Secret == "" {
		return nil, b.noKey()
	}
	conn, err := running.Dial(ctx, b.Dir)
	if err != nil {
		return nil, unsent{err}
	}
	context.AfterFunc(ctx, func() { _ = conn.Close() })
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	request, _ := http.NewRequest(method, "http://"+conn.RemoteAddr().String()+path, bytes.NewReader(body))
	request.Header = header
	header.Set("Authorization", "Bearer "+key.Secret)
	header.Set("Aap-Mcp-Bridge", b.id)
	if b.ChangeWait > 0 {
		header.Set("Prefer", fmt.Sprint("wait=", b.ChangeWait.Seconds()))
	}
	header.Set("Content-Type", "application/json")
	header.Set("Accept", "application/json, text/event-stream")
	// An early refusal can cut the write short, and its reply says more than the error.
	_ = request.Write(conn)
	response, err := http.ReadResponse(bufio.NewReader(conn), request)
	if err != nil {
		return nil, errCut
	}
	response.Body = io.NopCloser(response.Body) // closing would wait for a stream's end
	return response, nil
}

// exchange sends m, and passes on all that comes back. For a request, nil means that this included its response.
func (b *bridge) exchange(ctx context.Context, m message, relay func(message)) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var response *http.Response
	var err error
	switch {
	case m.method() == "initialize" && m.isRequest():
		state, err := b.openSession(ctx)
		if err == nil {
			relay(state.welcome)
		}
		return err
	case m.version() != "":
		response, err = b.send(ctx, http.MethodPost, modernHeader(m), m)
	default:
		response, err = b.sendInSession(ctx, http.MethodPost, m)
	}
	if err != nil {
		return err
	}
	defer response.Body.Close()
	return b.readReply(response, m, relay)
}

func modernHeader(m message) http.Header {
	header := http.Header{"Mcp-Protocol-Version": {m.version()}, "Mcp-Method": {m.method()}}
	switch m.method() {
	case "tools/call", "prompts/get":
		header.Set("Mcp-Name", m.get("params.name").Str)
	case "resources/read":
		header.Set("Mcp-Name", m.get("params.uri").Str)
	}
	return header
}

func (b *bridge) readReply(response *http.Response, m message, relay func(message)) error {
	if strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream") {
		err := errCut
		readEvents(response.Body, func(reply message) bool {
			relay(reply)
			if reply.isResponse() {
				err = nil
			}
			return err != nil
		})
		return err
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, maxReply))
	reply := oneLine(body)
	switch ok := response.StatusCode < http.StatusMultipleChoices; {
	case ok && !m.isRequest():
		return nil
	case response.StatusCode == http.StatusUnauthorized:
		return b.noKey()
	case m.isRequest() && reply.get("error").IsObject():
		// A refusal may carry no id.
		relay(encode(object{"id": m.id(), "error": json.RawMessage(reply.get("error").Raw)}))
		return nil
	case m.isRequest() && reply.isResponse():
		relay(reply)
		return nil
	case ok || err != nil:
		return errCut
	case bytes.HasPrefix(body, []byte("JSON RPC not handled")):
		return errNoMethod
	}
	reason := cmp.Or(message(body).get("error").Str, string(bytes.TrimSpace(body)))
	return fmt.Errorf("the aap-mcp app answered %s: %.500s", response.Status, reason)
}
