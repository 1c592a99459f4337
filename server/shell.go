package server

import (
	"context"
	"fmt"
	"log/slog"

	"github.com/aap-mcp/aap-mcp/server/config"
	"github.com/aap-mcp/aap-mcp/server/internal/kind"
	"github.com/aap-mcp/aap-mcp/server/internal/shell"
)

// ServeShell serves the local shell alone, on stdio or loopback HTTP, until ctx
// ends or stdin closes. It is set up by env and, within limits, by dotEnv.
func ServeShell(ctx context.Context, env, dotEnv config.Env, logger *slog.Logger) error {
	setup, err := shell.ReadSetup(env, dotEnv)
	for _, warning := range setup.Warnings {
		logger.Warn(warning)
	}
	if err != nil {
		return err
	}
	tools, err := shell.New(setup.Options)
	if err != nil {
		return fmt.Errorf("BANNED_COMMANDS: %w", err)
	}
	// As the token, the secret is also masked in errors and the audit log.
	s := solo{
		kind: kind.Shell, tools: tools, token: setup.Secret,
		writes: true, elicitation: setup.Elicitation, logger: logger,
	}
	if setup.HTTP {
		return s.http(ctx, setup.Port, setup.Bearer)
	}
	return s.stdio(ctx)
}
