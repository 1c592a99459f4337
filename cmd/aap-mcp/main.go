// Command aap-mcp lets an AI client work with Ansible Automation Platform,
// with the token in the keychain and a person's click before any risky call.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/aap-mcp/aap-mcp/app"
	"github.com/aap-mcp/aap-mcp/server"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := rootCommand().ExecuteContext(ctx)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "aap-mcp:", err)
		os.Exit(1)
	}
}

func rootCommand() *cobra.Command {
	cobra.MousetrapHelpText = "" // a double click on Windows is how the tray app starts
	root := &cobra.Command{
		Use:           "aap-mcp",
		Short:         "Let an AI client work with Ansible Automation Platform, safely",
		Long:          "With no command, aap-mcp starts the tray app, with the MCP server inside it.",
		Version:       server.Version,
		Args:          cobra.NoArgs,
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	demo := root.Flags().Bool("demo", false, "use a made-up AAP, and leave your settings and keychain alone")
	background := root.Flags().Bool("background", false, "start in the tray, and leave the window closed")
	root.MarkFlagsMutuallyExclusive("demo", "background")
	root.RunE = func(cmd *cobra.Command, _ []string) error {
		if *background {
			return app.RunAtLogin(cmd.Context())
		}
		return app.Run(cmd.Context(), *demo)
	}
	root.AddCommand(serveCommand(), woodpeckerCommand(), shellCommand(), &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  cobra.NoArgs,
		Run:   func(cmd *cobra.Command, _ []string) { fmt.Fprintln(cmd.OutOrStdout(), "aap-mcp", server.Version) },
	})
	root.AddCommand(desktopCommands()...)
	return root
}
