package server

import (
	"context"
	"slices"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/config"
	"github.com/aap-mcp/aap-mcp/server/internal/aap"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/api"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/runs"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/spec"
	"github.com/aap-mcp/aap-mcp/server/internal/instance"
	"github.com/aap-mcp/aap-mcp/server/internal/rest"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

// compiledSpecs is all that AAP instances share. It is found by a document's
// contents, so an instance gets from it only what it has fetched itself.
var compiledSpecs spec.Shared

// aapBackend is one AWX or AAP.
type aapBackend struct {
	setup instance.Setup
	api   *api.Instance
}

func openAAP(setup instance.Setup) (instance.Backend, error) {
	b := aapBackend{setup: setup, api: api.New(setup.URL, setup.Client)}
	if setup.Added() {
		b.api.AddedAs = setup.Name
	}
	return instance.Backend{
		Check: b.check, ErrTokenless: api.ErrNoTokens, Ping: b.api.Ping, Identify: b.identify, Load: b.load,
		Runs: runs.Source{Instance: b.api},
	}, nil
}

func (b aapBackend) identify(ctx context.Context, token string) (instance.Account, error) {
	user, err := b.api.User(ctx, token)
	return instance.Account{User: user.Name, Limited: user.Limited}, err
}

func (b aapBackend) check(ctx context.Context, token string) (instance.Account, error) {
	user, err := b.api.Check(ctx, token)
	if err == nil && user.Version == "" { // a proxy may drop the header that has it
		user.Version = b.controllerVersion(ctx, token)
		if user.Product == "AAP" && user.Version != "" {
			user.Product = "AAP controller" // ping/ does not give the platform's version
		}
	}
	version := strings.TrimSpace(user.Product + " " + user.Version)
	return instance.Account{User: user.Name, Version: version, Limited: user.Limited}, err
}

// controllerVersion is empty if the instance does not tell.
func (b aapBackend) controllerVersion(ctx context.Context, token string) string {
	var ping struct {
		Version string `json:"version"`
	}
	_ = b.api.As(token).Get(ctx, "ping/", nil, &ping)
	return ping.Version
}

func (b aapBackend) load(ctx context.Context, settings config.Settings, token string) ([]*tool.Tool, []instance.Part) {
	tools, reports := aap.Load(ctx, aap.Options{
		Instance: b.api, Services: b.sources(settings), PageSize: settings.PageSize, Token: token,
		CacheDir: b.setup.CacheDir, Specs: &compiledSpecs, Offline: b.setup.URL == "",
		InstanceID: b.setup.ID, Journal: b.setup.Journal,
	})
	parts := make([]instance.Part, len(reports))
	for i, report := range reports {
		parts[i] = instance.Part(report)
	}
	return tools, parts
}

// sources says where this instance's documents are. One on the default
// instance's host describes that host and needs its token, so an instance
// elsewhere reads its own instead.
func (b aapBackend) sources(settings config.Settings) []config.Service {
	sources := slices.Clone(settings.Services)
	for i, source := range sources {
		if rest.SameOrigin(source.URL, settings.BaseURL) && !rest.SameOrigin(source.URL, b.setup.URL) {
			sources[i].URL = ""
		}
	}
	return sources
}
