package server

import (
	"errors"
	"maps"
	"slices"

	"github.com/aap-mcp/aap-mcp/server/config"
)

// ErrTokenPending stands in a Credential for a token that is still being fetched.
// Calls to that instance wait, within their own time, until it or another error is applied.
var ErrTokenPending = errors.New("it is still being read")

// Credential is an instance's stored token, or why it has none.
type Credential struct {
	Token string
	// Err says why the token cannot be had, such as a locked keychain, or is
	// ErrTokenPending. A call that needs the token is refused with that reason.
	Err error
}

// Credentials are the stored tokens of all instances, by config.Instance.ID.
// Only callers with a client key get their use.
type Credentials map[string]Credential

// ApplyAll is Apply with the tokens of every instance, which replace all earlier ones.
// Each is sent only to the address that its instance has in these settings.
func (s *Server) ApplyAll(settings config.Settings, credentials Credentials) error {
	return s.apply(settings, func() {
		clear(s.tokens)
		for _, i := range s.given.AllInstances() {
			s.tokens[i.ID] = storedToken{Credential: credentials[i.ID], bound: true, address: i.URL}
		}
	})
}

// SetToken stores the token of the instance with that ID or name. It is sent
// only to the address that the instance has now. It outlasts Apply, unless
// Tokens holds another for that instance. An empty token clears the stored one.
// A name that no instance has is logged and ignored.
func (s *Server) SetToken(instance, token string) {
	var found bool
	s.update(func() {
		var target config.Instance
		target, found = s.given.FindInstance(instance)
		if found {
			s.tokens[target.ID] = storedToken{
				Credential: Credential{Token: token}, bound: true, address: target.URL, outlastsApply: true,
			}
			_ = s.configure() // Apply has reported any fault in the settings
		}
	})
	if !found {
		// The name is left out, since it is a token if the arguments were swapped.
		s.options.Logger.Warn("SetToken names no instance in the settings, so its token is ignored")
	}
}

// tokenStore is the tokens that the server was given, by instance ID.
type tokenStore map[string]storedToken

type storedToken struct {
	Credential
	bound         bool // it holds only for address; one from Tokens follows its instance
	address       string
	outlastsApply bool // it came from SetToken
}

// of returns what may be sent to an instance.
func (t tokenStore) of(instance config.Instance) Credential {
	stored := t[instance.ID]
	if stored.bound && stored.address != instance.URL {
		return Credential{}
	}
	return stored.Credential
}

// dropRemoved keeps a new instance from inheriting the token of an earlier one of its name.
func (t tokenStore) dropRemoved(all []config.Instance) {
	maps.DeleteFunc(t, func(id string, stored storedToken) bool {
		return stored.bound && !slices.ContainsFunc(all, func(i config.Instance) bool { return i.ID == id })
	})
}
