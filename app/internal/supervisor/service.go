package supervisor

import (
	"context"

	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/config"
)

// Service is a server that has an address and a token.
type Service string

// The values of Service.
const (
	AAP        Service = "AAP"
	Woodpecker Service = "Woodpecker"
)

// URL returns the service's address in settings.
func (v Service) URL(settings config.Settings) string {
	if v == Woodpecker {
		return settings.Woodpecker.URL
	}
	return settings.BaseURL
}

// Key returns the config key of the service's address.
func (v Service) Key() string {
	if v == Woodpecker {
		return KeyWoodpeckerURL
	}
	return KeyBaseURL
}

// Check tests a token at an address, with the TLS settings and timeout of settings.
func (v Service) Check(ctx context.Context, settings config.Settings, address, token string) server.Connection {
	if v == Woodpecker {
		settings.Woodpecker.URL = address
		return server.CheckWoodpecker(ctx, settings, token)
	}
	settings.BaseURL = address
	return server.CheckAAP(ctx, settings, token)
}

// ID returns the ID of the service's instance.
func (v Service) ID() string {
	if v == Woodpecker {
		return "woodpecker"
	}
	return config.DefaultInstance
}
