package server

import (
	"context"
	"log/slog"

	"github.com/aap-mcp/aap-mcp/server/config"
	"github.com/aap-mcp/aap-mcp/server/internal/kind"
	"github.com/aap-mcp/aap-mcp/server/internal/rest"
	"github.com/aap-mcp/aap-mcp/server/internal/woodpecker"
)

// ServeWoodpecker serves Woodpecker CI alone on stdio, until stdin closes or ctx
// ends. It is set up by the WOODPECKER_ variables and ELICITATION in env, and by
// nothing else.
func ServeWoodpecker(ctx context.Context, env config.Env, logger *slog.Logger) error {
	setup, err := woodpecker.ReadSetup(env)
	if err != nil {
		return err
	}
	client, err := rest.New(rest.Options{Insecure: setup.Insecure})
	if err != nil {
		return err
	}
	tools, err := setup.Choose(woodpecker.New(setup.URL, client).Tools())
	if err != nil {
		return err
	}
	for _, warning := range setup.Warnings {
		logger.Warn(warning)
	}
	return solo{
		kind: kind.Woodpecker, tools: tools, address: setup.URL, token: setup.Token,
		writes: !setup.ReadOnly, elicitation: setup.Elicitation, logger: logger,
	}.stdio(ctx)
}
