package server

import (
	"context"
	"strings"

	"github.com/cenkalti/backoff/v5"

	"github.com/aap-mcp/aap-mcp/server/internal/endpoint"
)

// discoverIssuer turns the OAuth metadata on once the default instance proves to be its issuer.
func (s *Server) discoverIssuer() {
	o := s.options.Settings.OAuth
	discover := func() (string, error) {
		ctx, cancel := context.WithTimeout(s.life, o.DiscoveryTimeout)
		defer cancel()
		home := s.current.Load().defaultInstance()
		issuer, err := endpoint.DiscoverIssuer(ctx, home.Client, strings.TrimRight(home.URL, "/"))
		if err != nil && s.life.Err() == nil {
			s.options.Logger.Warn("OAuth discovery failed, so no OAuth metadata is served yet", "error", err)
		}
		return issuer, err
	}
	delays := &backoff.ExponentialBackOff{InitialInterval: o.RetryDelay, Multiplier: 2, MaxInterval: o.MaxRetryDelay}
	issuer, err := backoff.Retry(s.life, discover,
		backoff.WithBackOff(delays),
		backoff.WithMaxTries(uint(o.MaxRetries+1)), // -1 becomes 0, which is endless
		backoff.WithMaxElapsedTime(0),
	)
	if err == nil {
		s.update(func() { s.issuer = issuer })
	}
}
