package api

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"

	"github.com/aap-mcp/aap-mcp/server/internal/rest"
)

// Session is an Instance as one token's user sees it.
type Session struct {
	*Instance
	token string
}

// As returns the session of a token.
func (in *Instance) As(token string) *Session { return &Session{in, token} }

// Request is one request to AAP. Paths are in the gateway's layout.
type Request struct {
	Service   string // controller, gateway, eda, galaxy or lightspeed
	Operation string // the tool's name, such as hosts_destroy
	Method    string // empty means GET
	Route     string // the template, such as /api/controller/v2/hosts/{id}/
	Path      string // Route with its values, escaped
	Query     url.Values
	Accept    string // empty means JSON

	// Body is nil or decoded JSON with json.Number: nearly always a
	// map[string]any. It is sent as JSON, unless Encode is set.
	Body   any
	Encode func(body any) (data []byte, contentType string, err error)

	SideEffect bool // a GET that must never be retried
}

var digits = regexp.MustCompile(`/\d+/`)

// outbound makes r ready to send. If it cannot, the error of a write says that nothing was sent.
func (s *Session) outbound(ctx context.Context, r Request) (rest.Request, error) {
	out, err := s.prepare(ctx, r)
	if err != nil && out.Writes() {
		err = rest.NotSent(fmt.Errorf("%w. Nothing was sent", err))
	}
	return out, err
}

func (s *Session) errNoToken() error {
	const advice = "no AAP token is available; enter one in the aap-mcp window, or run aap-mcp login"
	if s.AddedAs == "" {
		return errors.New(advice)
	}
	return fmt.Errorf("%s --instance %s", advice, s.AddedAs)
}

func (s *Session) prepare(ctx context.Context, r Request) (rest.Request, error) {
	out := rest.Request{
		Method: cmp.Or(r.Method, http.MethodGet), Token: s.token, Accept: r.Accept,
		SideEffect: r.SideEffect, Service: r.Service, Route: r.Route,
	}
	if s.token == "" {
		return out, s.errNoToken()
	}
	if err := spend(ctx); err != nil {
		return out, err
	}
	if out.Route == "" {
		out.Route = digits.ReplaceAllString(r.Path, "/{id}/")
	}
	var err error
	out.URL, err = s.URL(ctx, r.Path)
	if err != nil {
		return out, err
	}
	if len(r.Query) > 0 {
		out.URL += "?" + r.Query.Encode()
	}
	if r.Body != nil && r.Encode != nil {
		out.Body, out.ContentType, err = r.Encode(r.Body)
	} else if r.Body != nil {
		out.Body, err = json.Marshal(r.Body)
	}
	return out, err
}

// A Reader answers reads in place of AAP. Under the context that it is given, Do reaches AAP itself.
type Reader func(context.Context, Request) (*rest.Reply, error)

type readerKey struct{}

// WithReader returns a context under which Do hands every read to read.
func WithReader(ctx context.Context, read Reader) context.Context {
	return context.WithValue(ctx, readerKey{}, read)
}

// Do sends r. Any reply but a real success is a *rest.Error with AAP's reason.
func (s *Session) Do(ctx context.Context, r Request) (*rest.Reply, error) {
	read, _ := ctx.Value(readerKey{}).(Reader)
	if read != nil && cmp.Or(r.Method, http.MethodGet) == http.MethodGet && !r.SideEffect {
		return read(WithReader(ctx, nil), r)
	}
	out, err := s.outbound(ctx, r)
	if err != nil {
		return nil, err
	}
	reply, err := s.Client.Do(ctx, out)
	if err != nil {
		return nil, err
	}
	if err := s.failure(ctx, out, r, reply); err != nil {
		return nil, err
	}
	return reply, nil
}

// Open is Do for a reply that is streamed. The caller closes it.
func (s *Session) Open(ctx context.Context, r Request) (io.ReadCloser, error) {
	out, err := s.outbound(ctx, r)
	if err != nil {
		return nil, err
	}
	response, err := s.Client.Open(ctx, out)
	if err != nil {
		return nil, err
	}
	reply := &rest.Reply{Status: response.StatusCode, Header: response.Header}
	if reply.OK() && !isHTML(reply) {
		return response.Body, nil
	}
	defer response.Body.Close()
	reply.Body, _ = io.ReadAll(io.LimitReader(response.Body, 64<<10)) // the status is the news; a reason is a bonus
	return nil, s.failure(ctx, out, r, reply)
}

// failure is the error that a reply stands for, or nil.
func (s *Session) failure(ctx context.Context, out rest.Request, r Request, reply *rest.Reply) error {
	if reply.Status == http.StatusUnauthorized {
		s.forget(s.token)
		if s.lacksTokens(ctx) {
			return &rest.Error{Status: reply.Status, Message: "AAP answered 401 Unauthorized", Cause: ErrNoTokens}
		}
	}
	return replyError(out, r.Path, reply)
}

// Get decodes the JSON at a path below the controller's root, such as "jobs/4/".
func (s *Session) Get(ctx context.Context, path string, query url.Values, into any) error {
	reply, err := s.Do(ctx, Request{Service: "controller", Path: Controller + path, Query: query})
	if err != nil {
		return err
	}
	if err := json.Unmarshal(reply.Body, into); err != nil {
		return fmt.Errorf("AAP's reply for %s is not what was expected: %w", path, err)
	}
	return nil
}

// Page is one page of a list.
type Page[T any] struct {
	Count   int    `json:"count"`
	Next    string `json:"next"`
	Results []T    `json:"results"`
}
