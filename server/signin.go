package server

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/aap-mcp/aap-mcp/server/config"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/api"
	"github.com/aap-mcp/aap-mcp/server/internal/demo"
	"github.com/aap-mcp/aap-mcp/server/internal/instance"
	"github.com/aap-mcp/aap-mcp/server/internal/rest"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
)

// The scopes of a token.
const (
	ScopeRead  = "read"
	ScopeWrite = "write"
)

// The user name and password that the demo accepts.
const (
	DemoUser     = demo.User
	DemoPassword = demo.Password
)

// ErrMayNotRevoke is the cause when a token works, but may not delete a token.
// AWX lets no token of the read scope do so, not even to itself.
var ErrMayNotRevoke = errors.New("the server does not let this token revoke itself")

// Login is what a person types to have a token made.
type Login struct {
	User     string
	Password string
	Scope    string // ScopeRead or ScopeWrite
}

// TokenInfo is what is known of a token. A field is zero where it is not known.
type TokenInfo struct {
	ID      int
	Scope   string // ScopeRead or ScopeWrite
	Expires time.Time
	Made    bool // SignIn made it, so it is ours to revoke
}

const expiryWarning = 14 * 24 * time.Hour

// EndsSoon reports whether the token is known to end within two weeks, or to have ended.
func (t TokenInfo) EndsSoon(now time.Time) bool {
	return !t.Expires.IsZero() && t.Expires.Before(now.Add(expiryWarning))
}

// CanSignIn reports whether a service makes a token for a user name and password.
func CanSignIn(k config.Kind) bool {
	service, _ := serviceOf(k)
	return service.SignIn != nil
}

// tokenAPI reaches an instance that need not be in settings, which give only the time limit.
func tokenAPI(settings config.Settings, target config.Instance) (*api.Instance, error) {
	if !CanSignIn(target.Kind) {
		return nil, fmt.Errorf("%s makes no token for a password; make one there, and paste it", target.Kind.Title)
	}
	client, err := instance.NewClient(target, settings.RequestTimeout, nil)
	if err != nil {
		return nil, err
	}
	service, _ := serviceOf(target.Kind)
	return service.SignIn(target.URL, client), nil
}

// SignIn makes a personal token on an instance. The password is sent in one
// request at most, and is in no error.
func SignIn(
	ctx context.Context, settings config.Settings, target config.Instance, login Login,
) (token string, info TokenInfo, err error) {
	switch {
	case login.Scope != ScopeRead && login.Scope != ScopeWrite:
		return "", info, errors.New("the scope is either read or write")
	case login.User == "" || login.Password == "":
		return "", info, errors.New("both a user name and a password are needed")
	}
	remote, err := tokenAPI(settings, target)
	if err != nil {
		return "", info, err
	}
	made, err := remote.SignIn(ctx, login.User, login.Password, login.Scope)
	if err != nil {
		return "", info, err
	}
	info = tokenInfo(made)
	info.Made = true
	return made.Secret, info, nil
}

// DescribeToken asks an instance about a token that SignIn did not make. The
// result is zero if the instance cannot say which of its tokens this is.
func DescribeToken(
	ctx context.Context, settings config.Settings, target config.Instance, token string,
) (TokenInfo, error) {
	if !CanSignIn(target.Kind) || instance.Sendable(token) == "" {
		return TokenInfo{}, nil
	}
	remote, err := tokenAPI(settings, target)
	if err != nil {
		return TokenInfo{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, instance.CheckTime)
	defer cancel()
	own, err := remote.As(token).OwnToken(ctx)
	if err != nil {
		return TokenInfo{}, errors.New(scrub.Text(err.Error(), token))
	}
	return tokenInfo(own), nil
}

func tokenInfo(t api.Token) TokenInfo {
	info := TokenInfo{ID: t.ID, Expires: t.Expires}
	for _, scope := range []string{ScopeRead, ScopeWrite} { // write includes read
		if slices.Contains(strings.Fields(t.Scope), scope) {
			info.Scope = scope
		}
	}
	return info
}

// RevokeToken deletes the token that info describes, with the rights of token:
// as a rule, the same one. It refuses a token that SignIn did not make. It is no
// error if the instance no longer accepts token.
func RevokeToken(
	ctx context.Context, settings config.Settings, target config.Instance, token string, info TokenInfo,
) error {
	if !info.Made {
		return errors.New("aap-mcp did not make this token, so it does not revoke it")
	}
	remote, err := tokenAPI(settings, target)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, instance.CheckTime)
	defer cancel()
	err = remote.As(instance.Sendable(token)).Revoke(ctx, info.ID)
	var user api.User
	switch {
	case err == nil || api.Rejected(err):
		return nil
	case rest.Status(err) == http.StatusForbidden:
		err = ErrMayNotRevoke
		user, _ = remote.User(ctx, token) // only for a better link
	default:
		err = errors.New(scrub.Text(err.Error(), token))
	}
	return fmt.Errorf("%w. Delete token %d by hand, at %s", err, info.ID, remote.TokenPage(ctx, user.ID))
}

// TokenPage is the web page from which a person reaches their tokens. Where no
// better one is known, it is the instance's address.
func TokenPage(ctx context.Context, settings config.Settings, target config.Instance) string {
	remote, err := tokenAPI(settings, target)
	if err != nil {
		return target.URL
	}
	ctx, cancel := context.WithTimeout(ctx, instance.CheckTime)
	defer cancel()
	return remote.TokenPage(ctx, 0)
}
