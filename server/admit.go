package server

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/internal/endpoint"
	"github.com/aap-mcp/aap-mcp/server/internal/instance"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
)

// admit names the caller behind a bearer: a client with a key, or a user of the default instance.
func (s *Server) admit(ctx context.Context, bearer string, local bool) (endpoint.Caller, error) {
	if strings.HasPrefix(bearer, KeyPrefix) {
		return s.admitKey(bearer)
	}
	if bearer == "" && local {
		bearer = instance.Sendable(s.options.DefaultBearer)
	}
	if bearer == "" {
		return endpoint.Caller{}, fmt.Errorf("%w: Bearer token or session ID required", endpoint.ErrUnauthorized)
	}
	home := s.current.Load().defaultInstance()
	account, err := home.Backend.Identify(ctx, bearer)
	switch home.Backend.ConditionAfter(err, bearer) {
	case instance.Connected:
	case instance.Tokenless:
		return endpoint.Caller{}, fmt.Errorf("%w: %w", endpoint.ErrUnauthorized, home.Backend.ErrTokenless)
	case instance.Rejected:
		return endpoint.Caller{}, fmt.Errorf("%w: Invalid or expired token", endpoint.ErrUnauthorized)
	default:
		return endpoint.Caller{}, errors.New(scrub.Text(err.Error(), bearer))
	}
	home.live.Borrow(bearer, home.State)
	return endpoint.Caller{
		ID: "user:" + account.User, Name: "AAP user " + account.User,
		Bearer: bearer, User: account.User, Limited: account.Limited,
		Valid: func() error {
			if s.current.Load().defaultInstance().URL != home.URL {
				return errors.New("the AAP address changed during this call")
			}
			return nil
		},
	}, nil
}

func (s *Server) admitKey(key string) (endpoint.Caller, error) {
	refused := fmt.Errorf("%w: that client key is unknown or revoked; register the client again", endpoint.ErrUnauthorized)
	if s.options.Client == nil {
		return endpoint.Caller{}, refused
	}
	id, name, ok := s.options.Client(key)
	if !ok {
		return endpoint.Caller{}, refused
	}
	return endpoint.Caller{ID: id, Name: name, Valid: func() error {
		if _, _, ok := s.options.Client(key); !ok {
			return refused
		}
		return nil
	}}, nil
}
