package app

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"

	"github.com/aap-mcp/aap-mcp/app/internal/bridge"
	"github.com/aap-mcp/aap-mcp/app/internal/clients"
	"github.com/aap-mcp/aap-mcp/app/internal/doctor"
	"github.com/aap-mcp/aap-mcp/app/internal/keychain"
	"github.com/aap-mcp/aap-mcp/app/internal/keys"
	"github.com/aap-mcp/aap-mcp/app/internal/running"
	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/config"
)

// KeychainCommand names the hidden command that must call ServeKeychain.
const KeychainCommand = keychain.ChildCommand

// ServeKeychain makes one keychain call for the process that started this one.
func ServeKeychain(in io.Reader, out io.Writer) error { return keychain.Serve(in, out) }

// Clients returns the names that Register and Unregister take.
func Clients() []string { return clients.IDs() }

// Register adds this program to an MCP client's config, and tells the user on out.
func Register(out io.Writer, client string) error {
	if err := editClient(out, client, clients.Register, "%s is registered in %s.\n"); err != nil {
		return err
	}
	if !hasTray {
		fmt.Fprintln(out, "Warning: this headless build has no tray app for the client to start. "+
			"Keep the tray app running, or register from that instead.")
	}
	return nil
}

// Unregister revokes a client's key, removes our entry from its config, and tells the user on out.
func Unregister(out io.Writer, client string) error {
	return editClient(out, client, clients.Unregister, "%s has no key now, and no entry of ours in %s.\n")
}

func editClient(out io.Writer, id string, edit func(*keys.Store, string) (clients.Status, error), done string) error {
	dir, err := config.Dir()
	if err != nil {
		return err
	}
	status, err := edit(keys.Open(dir), id)
	if err != nil {
		return err
	}
	fmt.Fprintf(out, done, status.Name, status.Path)
	if status.Detail != "" {
		fmt.Fprintln(out, status.Detail)
	}
	return nil
}

// Bridge relays MCP between in and out and the tray app, as the registered
// client, until in ends. It starts the app if it must.
func Bridge(ctx context.Context, in io.Reader, out, log io.Writer, client string) error {
	dir, err := config.Dir()
	if err != nil {
		return err
	}
	start := running.Start
	if !hasTray {
		start = func(string) (<-chan error, error) {
			return nil, errors.New("the client's entry names a headless build, which has no tray app to start")
		}
	}
	return bridge.Run(ctx, in, out, bridge.Options{
		Dir: dir, Client: client, Version: server.Version, Start: start,
		Logger: slog.New(slog.NewTextHandler(log, nil)),
	})
}

// Doctor checks the whole chain and reports on out. It returns an error if any check failed.
func Doctor(ctx context.Context, out io.Writer) error { return DoctorInstance(ctx, out, "") }

// DoctorInstance is Doctor for the instance of that name alone, or with "" for all.
func DoctorInstance(ctx context.Context, out io.Writer, instance string) error {
	dir, err := config.Dir()
	if err != nil {
		return err
	}
	return doctor.Run(ctx, out, dir, config.Environ(), instance)
}
