package server

import (
	"context"
	"os"

	"github.com/aap-mcp/aap-mcp/server/config"
	"github.com/aap-mcp/aap-mcp/server/internal/aap"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/api"
	"github.com/aap-mcp/aap-mcp/server/internal/instance"
	"github.com/aap-mcp/aap-mcp/server/internal/kind"
	"github.com/aap-mcp/aap-mcp/server/internal/service"
	"github.com/aap-mcp/aap-mcp/server/internal/shell"
	"github.com/aap-mcp/aap-mcp/server/internal/woodpecker"
)

// This is every service. No other code names one, but for the commands that serve one alone.
func init() {
	service.Declare(
		service.Service{
			Kind: kind.AAP, Open: openAAP, SignIn: api.New,
			Sets: aap.Sets(), RestSet: "everything", SetsReplaceable: true,
		},
		service.Service{
			Kind: kind.Woodpecker, Open: openWoodpecker, Sets: woodpecker.Sets(),
			Does: "works with Woodpecker CI: it finds, diagnoses and reruns pipelines, and manages repositories.",
		},
		service.Service{
			Kind: kind.Shell, Open: openShell, Sets: shell.Sets(), Does: "runs shell commands on the user's computer.",
		},
	)
}

// serviceOf finds the service of a kind.
func serviceOf(k config.Kind) (service.Service, bool) { return service.Named(k.Name) }

func openWoodpecker(setup instance.Setup) (instance.Backend, error) {
	ci := woodpecker.New(setup.URL, setup.Client)
	check := func(ctx context.Context, token string) (instance.Account, error) {
		user, version, err := ci.User(ctx, token)
		if version != "" {
			version = "Woodpecker " + version
		}
		return instance.Account{User: user, Version: version}, err
	}
	return instance.Backend{Tools: ci.Tools(), Check: check, Runs: woodpecker.Source{Service: ci}}, nil
}

func openShell(setup instance.Setup) (instance.Backend, error) {
	home, _ := os.UserHomeDir() // a tray app's working folder is anyone's guess
	tools, err := shell.New(shell.Options{Settings: setup.Settings.Shell, Hidden: setup.Secrets, Dir: home})
	return instance.Backend{Tools: tools}, err
}
