package api

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/aap-mcp/aap-mcp/server/internal/rest"
)

// ErrNoTokens is the cause of a 401 from a server that accepts no token at all.
var ErrNoTokens = errors.New("this server has no tokens at all, so none can work: AWX dropped them after 24.6.1. " +
	"Use the address of the AAP gateway in front of it, or AWX 24.6.1 or older")

// Token is AAP's record of an access token.
type Token struct {
	ID       int       `json:"id"`
	Secret   string    `json:"token"` // masked, except in the reply that makes it
	Scope    string    `json:"scope"` // read, write, or both with a space between
	Expires  time.Time `json:"expires"`
	User     int       `json:"user"`
	LastUsed time.Time `json:"last_used"` // only a gateway gives it
}

// account is the request for a path about users or tokens, which a gateway takes over from the controller.
func (l *Layout) account(path string) Request {
	if l.Gateway {
		return Request{Service: "gateway", Path: "/api/gateway/v1/" + path}
	}
	return Request{Service: "controller", Path: Controller + path}
}

// TokenPage is the web page with a user's tokens. Its address needs the user's
// id, so for 0 it is the list of users.
func (in *Instance) TokenPage(ctx context.Context, user int) string {
	layout, err := in.Layout(ctx)
	switch {
	case err != nil:
		return in.Base
	case layout.Gateway && user == 0:
		return in.Base + "/access/users"
	case layout.Gateway: // the address of the tokens tab differs between versions
		return fmt.Sprintf("%s/access/users/%d/details", in.Base, user)
	case user == 0:
		return in.Base + "/#/users"
	}
	return fmt.Sprintf("%s/#/users/%d/tokens", in.Base, user)
}

// tokenSupport is what the controller's index last said.
type tokenSupport struct {
	lacking bool
	until   time.Time
}

// lacksTokens reports whether the controller's index, which is public, lists no
// tokens. A 401 cannot tell: it is the same as for a wrong token.
func (in *Instance) lacksTokens(ctx context.Context) bool {
	layout := in.layout.Load()
	if layout == nil || layout.Gateway {
		return false
	}
	if known := in.support.Load(); known != nil && time.Now().Before(known.until) {
		return known.lacking
	}
	index, err := in.root(ctx, layout.Controller)
	if err != nil {
		return false
	}
	lacking := index.Me != "" && index.Tokens == ""
	in.support.Store(&tokenSupport{lacking, time.Now().Add(rememberFor)})
	return lacking
}

// Revoke deletes a token by its id.
func (s *Session) Revoke(ctx context.Context, id int) error {
	layout, err := s.Layout(ctx)
	if err != nil {
		return err
	}
	request := layout.account(fmt.Sprintf("tokens/%d/", id))
	request.Method = http.MethodDelete
	_, err = s.Do(ctx, request)
	return err
}

// OwnToken finds the record of the session's token. AAP does not mark it, so it
// is known only if its user has no other live token. Otherwise the result is zero.
func (s *Session) OwnToken(ctx context.Context) (Token, error) {
	user, err := s.Check(ctx, s.token)
	if err != nil {
		return Token{}, err
	}
	layout, err := s.Layout(ctx)
	if err != nil {
		return Token{}, err
	}
	request := layout.account("tokens/")
	request.Query = url.Values{"user": {strconv.Itoa(user.ID)}, "page_size": {"200"}}
	reply, err := s.Do(ctx, request)
	if err != nil {
		return Token{}, err
	}
	var page Page[Token]
	if err := json.Unmarshal(reply.Body, &page); err != nil {
		return Token{}, fmt.Errorf("AAP's list of tokens is not what was expected: %w", err)
	}
	now := serverTime(reply)
	live := slices.DeleteFunc(page.Results, func(t Token) bool { return t.User != user.ID || t.Expires.Before(now) })
	if len(live) != 1 || page.Next != "" {
		return Token{}, nil
	}
	// A gateway may also accept an outside provider's token, which is in no list.
	if layout.Gateway && now.Sub(live[0].LastUsed) > time.Minute {
		return Token{}, nil
	}
	return live[0], nil
}

// serverTime is when a reply was made, by the clock that the times in it come from.
func serverTime(reply *rest.Reply) time.Time {
	if date, err := http.ParseTime(reply.Header.Get("Date")); err == nil {
		return date
	}
	return time.Now()
}
