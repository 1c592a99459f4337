package main

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/aap-mcp/aap-mcp/app"
)

// desktopCommands are the commands that go with the tray app.
func desktopCommands() []*cobra.Command {
	return []*cobra.Command{
		clientCommand(app.Register, &cobra.Command{
			Use:   "register CLIENT",
			Short: "Add aap-mcp to an MCP client's config",
			Long: `Add an entry named aap to an MCP client's config, or repair it. The entry starts
this program and holds no secret. The rest of the file stays as it is, and a
backup is kept beside it.`,
			Example: "  aap-mcp register claude-desktop",
		}),
		clientCommand(app.Unregister, &cobra.Command{
			Use:     "unregister CLIENT",
			Short:   "Remove aap-mcp from an MCP client, and revoke its key",
			Long:    "Revoke a client's key, which acts at once, and remove our entry from its config.",
			Example: "  aap-mcp unregister cursor",
		}),
		stdioCommand(),
		loginCommand(),
		logoutCommand(),
		doctorCommand(),
		{
			Use:    app.KeychainCommand,
			Hidden: true,
			Args:   cobra.NoArgs,
			RunE: func(cmd *cobra.Command, _ []string) error {
				return app.ServeKeychain(cmd.InOrStdin(), cmd.OutOrStdout())
			},
		},
	}
}

func clientCommand(run func(io.Writer, string) error, cmd *cobra.Command) *cobra.Command {
	names := strings.Join(app.Clients(), ", ")
	cmd.Long += "\n\nCLIENT is one of " + names + "."
	cmd.ValidArgs = app.Clients()
	cmd.Args = func(_ *cobra.Command, args []string) error {
		if len(args) != 1 {
			return fmt.Errorf("name one client: %s", names)
		}
		return nil
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error { return run(cmd.OutOrStdout(), args[0]) }
	return cmd
}

func stdioCommand() *cobra.Command {
	var client string
	cmd := &cobra.Command{
		Use:   "stdio --client CLIENT",
		Short: "Relay an MCP client to the tray app (clients run this)",
		Long: `Relay MCP between standard input and output and the tray app, starting the app
if it is not running. This is the command that register writes into a client's
config; you do not run it yourself.`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if client == "" {
				return errors.New("--client is missing; aap-mcp register CLIENT writes the whole command for you")
			}
			return app.Bridge(cmd.Context(), cmd.InOrStdin(), cmd.OutOrStdout(), cmd.ErrOrStderr(), client)
		},
	}
	cmd.Flags().StringVar(&client, "client", "", "the registered `CLIENT` whose key is used")
	_ = cmd.RegisterFlagCompletionFunc("client", cobra.FixedCompletions(app.Clients(), cobra.ShellCompDirectiveNoFileComp))
	return cmd
}
