package server

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/aap-mcp/aap-mcp/server/config"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/api"
	"github.com/aap-mcp/aap-mcp/server/internal/endpoint"
	"github.com/aap-mcp/aap-mcp/server/internal/rest"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/woodpecker"
)

const checkTime = 15 * time.Second

// CheckAAP tests the address in settings with a token, once.
func CheckAAP(ctx context.Context, settings config.Settings, token string) Connection {
	return checkOnce(settings, settings.BaseURL, func(client *rest.Client) Connection {
		c, _ := checkAAP(ctx, api.New(settings.BaseURL, client), token)
		return c
	})
}

func checkOnce(settings config.Settings, url string, check func(*rest.Client) Connection) Connection {
	client, err := newClient(settings, nil)
	if err != nil {
		return Connection{State: Untrusted, URL: url, Detail: err.Error()}
	}
	return check(client)
}

// precheck settles what needs no request.
func precheck(url, token string) (c Connection, settled bool) {
	if url == "" {
		return Connection{State: NotSetUp}, true
	}
	return Connection{State: Rejected, URL: url, Detail: "that is a client key of aap-mcp, not the service's token"}, strings.HasPrefix(token, KeyPrefix)
}

func checkAAP(ctx context.Context, instance *api.Instance, token string) (c Connection, limited bool) {
	ctx, cancel := context.WithTimeout(ctx, checkTime)
	defer cancel()
	if c, settled := precheck(instance.Base, token); settled {
		return c, false
	}
	if token == "" {
		return judge(Connection{URL: instance.Base}, token, instance.Ping(ctx)), false
	}
	user, err := instance.Check(ctx, token)
	if err == nil && user.Version == "" { // a proxy may drop the header that has it
		var ping struct {
			Version string `json:"version"`
		}
		if instance.As(token).Get(ctx, "ping/", nil, &ping) == nil {
			user.Version = ping.Version
		}
		if user.Product == "AAP" && user.Version != "" {
			user.Product = "AAP controller" // ping/ does not give the platform's version
		}
	}
	c = Connection{URL: instance.Base, User: user.Name, Version: strings.TrimSpace(user.Product + " " + user.Version)}
	return judge(c, token, err), user.Limited
}

// judge names the state that a check's error stands for.
func judge(c Connection, token string, err error) Connection {
	switch {
	case err == nil && token == "":
		c.State = NoToken
	case err == nil:
		c.State = Connected
	case rest.Untrusted(err):
		c.State = Untrusted
	case errors.Is(err, api.ErrNoTokens):
		c.State = Tokenless
	case rest.Status(err) == http.StatusUnauthorized:
		c.State = Rejected
	default:
		c.State = Unreachable
	}
	if err != nil {
		c.Detail = scrub.Text(err.Error(), token)
	}
	return c
}

func (c Connection) troubled() bool {
	return c.State == Unreachable || c.State == Untrusted || c.State == Rejected || c.State == Tokenless
}

// observe counts every outbound request, and takes one that contradicts the
// known state as the cue for a check. So a healthy server sends no probes.
func (s *Server) observe(r rest.Request, status int, took time.Duration) {
	s.metrics.Upstream(r.Service, r.Route, r.Method, status, took)
	st := s.current.Load()
	c, stored := st.aap, st.tokens.AAP
	if r.Service == woodpecker.Name {
		c, stored = st.woodpecker, st.tokens.Woodpecker
	}
	down := status == 0 || status >= http.StatusBadGateway
	rejected := status == http.StatusUnauthorized && r.Token == stored && stored != ""
	if (down || rejected) && !c.troubled() && s.doubt.CompareAndSwap(false, true) {
		time.AfterFunc(time.Second, s.recheck.raise) // one check for a burst of failures
	}
}

// keepConnected checks the connections on demand, and with back-off while one is in trouble.
func (s *Server) keepConnected() {
	delays := &backoff.ExponentialBackOff{InitialInterval: time.Second, Multiplier: 2, MaxInterval: 30 * time.Second}
	s.work(s.recheck, delays, func() bool {
		s.doubt.Store(true) // so that a check's own failures never call for the next
		defer s.doubt.Store(false)
		var checks sync.WaitGroup // so that one silent service does not hold up the other
		checks.Go(s.refreshAAP)
		checks.Go(s.refreshWoodpecker)
		checks.Wait()
		st := s.current.Load()
		return st.aap.troubled() || st.woodpecker.troubled()
	})
}

func (s *Server) refreshWoodpecker() {
	st := s.settled()
	c := checkWoodpecker(s.life, st.optional.woodpecker, st.woodpeckerURL(), st.tokens.Woodpecker)
	if s.life.Err() != nil || c == s.current.Load().woodpecker {
		return
	}
	s.update(func(now *state) {
		if now.optional.woodpecker == st.optional.woodpecker {
			now.woodpecker = c
		}
	})
}

func (s *Server) refreshAAP() {
	st := s.settled()
	c, limited := checkAAP(s.life, st.instance, cmp.Or(st.tokens.AAP, s.options.DefaultBearer))
	if s.life.Err() != nil || c == st.aap && limited == st.limited {
		return
	}
	if c.troubled() && c.State != st.aap.State {
		s.options.Logger.Warn("AAP: "+string(c.State), "detail", c.Detail)
	}
	s.update(func(now *state) {
		if now.instance != st.instance || now.tokens != st.tokens {
			return // Apply has asked for another check
		}
		if !c.troubled() && c.State != now.aap.State && now.incomplete() {
			s.reload.raise()
		}
		now.aap, now.limited = c, limited
	})
}

// discoverIssuer turns the OAuth metadata on once AAP proves to be its issuer.
func (s *Server) discoverIssuer() {
	o := s.options.Settings.OAuth
	issuer, err := backoff.Retry(s.life, func() (string, error) {
		ctx, cancel := context.WithTimeout(s.life, o.DiscoveryTimeout)
		defer cancel()
		instance := s.current.Load().instance
		issuer, err := endpoint.DiscoverIssuer(ctx, instance.Client, instance.Base)
		if err != nil && s.life.Err() == nil {
			s.options.Logger.Warn("OAuth discovery failed, so no OAuth metadata is served yet", "error", err)
		}
		return issuer, err
	},
		backoff.WithBackOff(&backoff.ExponentialBackOff{InitialInterval: o.RetryDelay, Multiplier: 2, MaxInterval: o.MaxRetryDelay}),
		backoff.WithMaxTries(uint(o.MaxRetries+1)), // -1 becomes 0, which is endless
		backoff.WithMaxElapsedTime(0),
	)
	if err == nil {
		s.update(func(st *state) { st.issuer = issuer })
	}
}
