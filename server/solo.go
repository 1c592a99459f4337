package server

import (
	"context"
	"crypto/subtle"
	"fmt"
	"log/slog"
	"net"
	"path/filepath"
	"strconv"
	"sync"

	"github.com/aap-mcp/aap-mcp/server/activity"
	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/config"
	"github.com/aap-mcp/aap-mcp/server/internal/catalog"
	"github.com/aap-mcp/aap-mcp/server/internal/endpoint"
	"github.com/aap-mcp/aap-mcp/server/internal/kind"
	"github.com/aap-mcp/aap-mcp/server/internal/metrics"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

// solo serves one service alone: a fixed list of tools behind the same door and guard.
type solo struct {
	kind                kind.Kind
	tools               []*tool.Tool
	address, token      string // of the service; it has no address if it runs here
	writes, elicitation bool
	logger              *slog.Logger
}

// stdio serves the parent process until it closes stdin.
func (s solo) stdio(ctx context.Context) error {
	return s.serve(ctx, "", func(e *endpoint.Endpoint) error { return e.RunStdio(ctx) })
}

// http serves on loopback until ctx ends. An empty secret admits anyone.
func (s solo) http(ctx context.Context, port int, secret string) error {
	l, err := net.Listen("tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(port)))
	if err != nil {
		return fmt.Errorf("cannot listen on port %d; stop what holds it, or choose another: %w", port, err)
	}
	s.logger.Info("ready", "url", "http://"+l.Addr().String()+"/mcp")
	return s.serve(ctx, secret, func(e *endpoint.Endpoint) error { return served(e.Serve(ctx, l)) })
}

func (s solo) serve(ctx context.Context, secret string, run func(*endpoint.Endpoint) error) error {
	options := Options{Logger: s.logger, OnChange: func() {}}
	if dir, err := config.Dir(); err != nil {
		s.logger.Warn("there is nowhere to keep the audit log, so writes will be refused", "error", err)
	} else {
		options.Audit = activity.Open(filepath.Join(dir, "logs", "audit-"+s.kind.Name+".jsonl"))
		defer options.Audit.Close()
	}
	// The recorder outlives ctx, since the calls that ctx ends are recorded too.
	audit := newRecorder(options)
	recording, stopRecording := context.WithCancel(context.WithoutCancel(ctx))
	var watcher sync.WaitGroup
	watcher.Go(func() { audit.watch(recording) })
	defer watcher.Wait()
	defer stopRecording()

	m := metrics.New()
	g := newGuard(options, audit, nil, m)
	defer g.Close()
	defer context.AfterFunc(ctx, g.Close)()

	offer := s.offer()
	return run(endpoint.New(endpoint.Options{
		Name: s.kind.Name, Title: "aap-mcp " + s.kind.Name, Version: Version, Guard: g, Metrics: m, Logger: s.logger,
		Instructions: s.instructions,
		Offer:        func() *endpoint.Offer { return offer },
		Admit: func(_ context.Context, bearer string, _ bool) (endpoint.Caller, error) {
			if secret != "" && subtle.ConstantTimeCompare([]byte(bearer), []byte(secret)) != 1 {
				return endpoint.Caller{}, fmt.Errorf("%w: present this server's secret as a bearer token", endpoint.ErrUnauthorized)
			}
			return endpoint.Caller{ID: "http", Name: "HTTP client"}, nil
		},
	}))
}

func (s solo) offer() *endpoint.Offer {
	only := config.Instance{ID: s.kind.Name, Label: s.kind.Title, Kind: config.Kind(s.kind), Enabled: true}
	only.Name = s.kind.Name
	only.URL = s.address
	only.AllowWrites = s.writes
	group := catalog.Group{
		Instances: []catalog.Instance{{Instance: only, Tools: s.tools, TokenFrom: approval.Destructive}},
		Sets:      []tool.Set{setOfAll(s.kind, s.tools)},
	}
	return &endpoint.Offer{
		Catalog:   catalog.New(catalog.Input{Groups: []catalog.Group{group}}),
		Settings:  config.Settings{Elicitation: s.elicitation},
		Instances: []endpoint.Instance{{Instance: only, Token: s.token, AskFrom: approval.Destructive}},
	}
}
