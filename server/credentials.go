package server

import (
	"context"

	"github.com/aap-mcp/aap-mcp/server/config"
)

// Credential is an instance's stored token, or why it has none.
type Credential struct {
	Token string
	// Err says why the token cannot be had, such as a locked keychain, or is
	// ErrTokenPending. A call that needs the token is refused with that reason.
	Err error
}

// Credentials are the stored tokens of all instances, by config.Instance.ID.
type Credentials map[string]Credential

func (c Credentials) tokens() Tokens {
	return Tokens{AAP: c[config.DefaultInstance].Token, Woodpecker: c["woodpecker"].Token}
}

// ApplyAll is Apply with the tokens of every instance, which replace all earlier ones.
func (s *Server) ApplyAll(settings config.Settings, credentials Credentials) error {
	missing := TokenErrors{AAP: credentials[config.DefaultInstance].Err, Woodpecker: credentials["woodpecker"].Err}
	return s.ApplyPartial(settings, credentials.tokens(), missing)
}

// InspectAll is Inspect with the tokens of every instance.
func InspectAll(ctx context.Context, settings config.Settings, credentials Credentials) Status {
	return Inspect(ctx, settings, credentials.tokens())
}

// Check tests an instance's address with a token, once. The instance need not
// be in settings, which give only the time limit.
func Check(ctx context.Context, settings config.Settings, instance config.Instance, token string) Connection {
	settings.CAFile = instance.CAFile
	settings.IgnoreCertificateErrors = instance.IgnoreCertificateErrors
	settings.Proxy = instance.Proxy
	if instance.Kind.Several {
		settings.BaseURL = instance.URL
		return CheckAAP(ctx, settings, token)
	}
	settings.Woodpecker.URL = instance.URL
	return CheckWoodpecker(ctx, settings, token)
}
