package server

import (
	"context"
	"os"
	"slices"

	"github.com/aap-mcp/aap-mcp/server/config"
	"github.com/aap-mcp/aap-mcp/server/internal/aap"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/api"
	"github.com/aap-mcp/aap-mcp/server/internal/instance"
	"github.com/aap-mcp/aap-mcp/server/internal/kind"
	"github.com/aap-mcp/aap-mcp/server/internal/rest"
	"github.com/aap-mcp/aap-mcp/server/internal/shell"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
	"github.com/aap-mcp/aap-mcp/server/internal/woodpecker"
)

// service is all that the server knows of one service. Only kind and open are required.
type service struct {
	kind kind.Kind
	// open gives the check and the tools of one instance.
	open instance.Open
	// does ends the sentence "This server ..." in the instructions for a model.
	does string

	// sets are its built-in toolsets. With none, its tools make up one listed toolset under its name.
	sets []tool.Set
	// restSet names a toolset, off by default, for the tools that no other holds.
	restSet string
	// setsReplaceable turns sets off by default once the settings file has toolsets of its own.
	setsReplaceable bool

	// signIn reaches the routes that make and revoke tokens, if the service has them.
	signIn func(address string, client *rest.Client) *api.Instance
}

// services is every service. No other code names one, but for the commands that serve one alone.
var services = declare(
	service{
		kind: kind.AAP, open: openAAP, signIn: api.New,
		sets: aap.Sets(), restSet: "everything", setsReplaceable: true,
	},
	service{
		kind: kind.Woodpecker, open: openWoodpecker, sets: woodpecker.Sets(),
		does: "works with Woodpecker CI: it finds, diagnoses and reruns pipelines, and manages repositories.",
	},
	service{kind: kind.Shell, open: openShell, sets: shell.Sets(), does: "runs shell commands on the user's computer."},
)

// declare gives each service its place in the settings, and with that in the window and the commands.
func declare(list ...service) []service {
	for _, s := range list {
		kind.Declare(s.kind)
	}
	return list
}

// serviceOf finds the service of a kind.
func serviceOf(k config.Kind) (service, bool) {
	i := slices.IndexFunc(services, func(s service) bool { return s.kind.Name == k.Name })
	if i < 0 {
		return service{}, false
	}
	return services[i], true
}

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
