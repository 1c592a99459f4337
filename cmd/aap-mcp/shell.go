package main

import (
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/config"
)

func shellCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "shell",
		Short: "Serve the local shell alone; every command asks first",
		Long: `Serve the local shell alone, on stdio or HTTP. Every command asks first.

It is set up by these variables, from the environment or ./.env:

  USE_STREAMABLE_HTTP  true serves HTTP on loopback in place of stdio
  HTTP_PORT            default 4100
  TOKEN_FIELD          the name of the variable that holds the secret; default SOME_TOKEN
  REQUIRE_TOKEN        false runs with no secret; for HTTP, not from .env
  BANNED_COMMANDS      further bans: regular expressions, one a line
  ELICITATION          false asks by confirm_token, never by a dialog; not from .env`,
		Example: "  SOME_TOKEN=$(openssl rand -hex 32) aap-mcp shell",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			dotEnv, err := config.ReadDotEnv(".env")
			if err != nil {
				return err
			}
			// Dying of a closed terminal or pipe would leave running commands behind.
			ctx, stop := signal.NotifyContext(cmd.Context(), syscall.SIGHUP)
			defer stop()
			signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
			return server.ServeShell(ctx, config.Environ(), dotEnv, slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil)))
		},
	}
}
