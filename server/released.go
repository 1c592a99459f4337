package server

import (
	"context"

	"github.com/aap-mcp/aap-mcp/server/config"
	"github.com/aap-mcp/aap-mcp/server/internal/kind"
)

// This file holds the names that speak of one AAP and one Woodpecker. Programs
// rely on them, and each is a thin wrapper of what serves any instance.

// Tokens are the stored tokens of the default instance and of Woodpecker. Only
// callers with a client key get their use.
type Tokens struct {
	AAP        string
	Woodpecker string
}

func (t Tokens) credentials() Credentials {
	return Credentials{config.DefaultInstance: {Token: t.AAP}, kind.Woodpecker.Name: {Token: t.Woodpecker}}
}

// Apply makes new settings and tokens take effect at once. A CA file that cannot
// be used is an error, but the rest still applies, so that no switch stays on.
// An empty token leaves one from SetToken in place.
func (s *Server) Apply(settings config.Settings, tokens Tokens) error {
	return s.apply(settings, func() {
		for id, credential := range tokens.credentials() {
			if credential.Token != "" || !s.tokens[id].outlastsApply {
				s.tokens[id] = storedToken{Credential: credential}
			}
		}
	})
}

// Inspect loads and checks everything once, as the tray app would, and serves nothing.
func Inspect(ctx context.Context, settings config.Settings, tokens Tokens) Status {
	return InspectAll(ctx, settings, tokens.credentials())
}

// CheckAAP tests the address in settings with a token, once.
func CheckAAP(ctx context.Context, settings config.Settings, token string) Connection {
	return checkByID(ctx, settings, config.DefaultInstance, token)
}

// CheckWoodpecker tests the Woodpecker address in settings with a token, once.
func CheckWoodpecker(ctx context.Context, settings config.Settings, token string) Connection {
	return checkByID(ctx, settings, kind.Woodpecker.Name, token)
}

func checkByID(ctx context.Context, settings config.Settings, id, token string) Connection {
	for _, instance := range settings.AllInstances() {
		if instance.ID == id {
			return Check(ctx, settings, instance, token)
		}
	}
	return Connection{State: NotSetUp}
}

// repeatInstances fills the fields that stand for one of Instances.
func (s *Status) repeatInstances() {
	for _, row := range s.Instances {
		switch row.ID {
		case config.DefaultInstance:
			s.AAP = row.Connection
			s.Services = row.Services
		case kind.Woodpecker.Name:
			s.Woodpecker = row.Connection
		}
	}
}
