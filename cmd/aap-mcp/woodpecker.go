package main

import (
	"log/slog"
	"os"

	"github.com/spf13/cobra"

	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/config"
)

func woodpeckerCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "woodpecker",
		Short: "Serve Woodpecker CI alone, on stdio",
		Long: `Serve Woodpecker CI alone, on stdio, in place of woodpecker-ci-mcp. An MCP client starts this.

  WOODPECKER_URL           the server, such as https://ci.example.com
  WOODPECKER_TOKEN         a personal access token
  WOODPECKER_READ_ONLY     true leaves out every tool that writes
  WOODPECKER_ALLOW_TOOLS   names, prefixes such as list_*, or essential
  WOODPECKER_DENY_TOOLS    names and prefixes to take away
  WOODPECKER_INSECURE_TLS  true skips certificate checks
  ELICITATION              false asks by confirm_token, never by a dialog`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			env := config.Environ()
			_ = os.Unsetenv("WOODPECKER_TOKEN") // fails only on a malformed name
			return server.ServeWoodpecker(cmd.Context(), env, slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil)))
		},
	}
}
