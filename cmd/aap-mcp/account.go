package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/aap-mcp/aap-mcp/app"
	"github.com/aap-mcp/aap-mcp/server"
)

func loginCommand() *cobra.Command {
	var account app.Account
	cmd := &cobra.Command{
		Use:   "login",
		Short: "Sign in, or test a token, and store the token in the keychain",
		Long: `Read a token from a hidden prompt, or from standard input, and test it. With
--username, read that user's password instead, and have a token made; the
password is sent once and is not kept.

The token goes to the system's keychain and its address to the settings.
A running app uses it at once. A change of address waits for a yes in its window.`,
		Example: `  aap-mcp login --url https://aap.example.com --username admin
  aap-mcp login --instance staging --username admin --scope write
  aap-mcp login --instance woodpecker --url https://ci.example.com
  pass show aap/token | aap-mcp login`,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return app.Login(cmd.Context(), cmd.InOrStdin(), cmd.OutOrStdout(), account)
		},
	}
	cmd.Flags().StringVar(&account.Username, "username", "", "sign in as `USER`, instead of giving a token")
	cmd.Flags().StringVar(&account.Scope, "scope", "",
		"the new token's `SCOPE`, read or write (default: write if the instance's writes are on)")
	scopes := []string{server.ScopeRead, server.ScopeWrite}
	_ = cmd.RegisterFlagCompletionFunc("scope", cobra.FixedCompletions(scopes, cobra.ShellCompDirectiveNoFileComp))
	return withAccountFlags(cmd, &account)
}

func logoutCommand() *cobra.Command {
	var account app.Account
	return withAccountFlags(&cobra.Command{
		Use:   "logout",
		Short: "Remove a token from the keychain",
		Long: `Remove a token from the keychain. A running app stops using it at once.
A token that aap-mcp made is revoked too, and the exit status is 1 if that fails.
A pasted one stays valid until you revoke it on its server.`,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return app.Logout(cmd.Context(), cmd.OutOrStdout(), account)
		},
	}, &account)
}

func withAccountFlags(cmd *cobra.Command, account *app.Account) *cobra.Command {
	cmd.Flags().StringVar(&account.Instance, "instance", "", "the instance's `NAME` (default: the default one)")
	cmd.Flags().StringVar(&account.URL, "url", "", "the server's `ADDRESS` (default: the one in the settings)")
	cmd.Flags().BoolVar(&account.Woodpecker, "woodpecker", false, "short for --instance woodpecker")
	cmd.ValidArgsFunction = cobra.NoFileCompletions
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if len(args) > 0 {
			// The argument may be a secret, so it is not repeated.
			return errors.New("this takes no arguments: an address goes after --url, " +
				"and a token or password is only ever read from the prompt or a pipe")
		}
		return refuseEmpty(cmd, "instance", "username")
	}
	return cmd
}

// refuseEmpty keeps a script's unset variable from sending a secret to the default instance, or a password as a token.
func refuseEmpty(cmd *cobra.Command, flags ...string) error {
	for _, name := range flags {
		if cmd.Flags().Changed(name) && cmd.Flag(name).Value.String() == "" {
			return errors.New("--" + name + " is empty; give it a value, or leave it out")
		}
	}
	return nil
}

func doctorCommand() *cobra.Command {
	var instance string
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check the whole set-up, and say how to fix it",
		Long: `Check the settings, the keychain, each instance with its TLS, token and specs,
the skills, the app's server, each registration and the audit logs. Each failure
comes with its fix, and makes the exit status 1.`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return app.DoctorInstance(cmd.Context(), cmd.OutOrStdout(), instance)
		},
	}
	cmd.Flags().StringVar(&instance, "instance", "", "check only the instance with this `NAME`")
	return cmd
}
