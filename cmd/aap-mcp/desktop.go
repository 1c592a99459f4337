package main

import (
	"github.com/spf13/cobra"

	"github.com/aap-mcp/aap-mcp/app"
)

// desktopCommands are the commands that go with the tray app.
func desktopCommands() []*cobra.Command {
	return []*cobra.Command{{
		Use:    app.KeychainCommand,
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return app.ServeKeychain(cmd.InOrStdin(), cmd.OutOrStdout())
		},
	}}
}
