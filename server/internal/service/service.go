// Package service holds the list of services. Package server fills it.
package service

import (
	"slices"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/api"
	"github.com/aap-mcp/aap-mcp/server/internal/instance"
	"github.com/aap-mcp/aap-mcp/server/internal/kind"
	"github.com/aap-mcp/aap-mcp/server/internal/rest"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

// Service is all that the server knows of one service. Only Kind and Open are required.
type Service struct {
	Kind kind.Kind
	// Open gives the check and the tools of one instance.
	Open instance.Open
	// Does ends the sentence "This server ..." in the instructions for a model.
	Does string

	// Sets are its built-in toolsets. With none, its tools make up one listed toolset under its name.
	Sets []tool.Set
	// RestSet names a toolset, off by default, for the tools that no other holds.
	RestSet string
	// SetsReplaceable turns Sets off by default once the settings file has toolsets of its own.
	SetsReplaceable bool

	// SignIn reaches the routes that make and revoke tokens, if the service has them.
	SignIn func(address string, client *rest.Client) *api.Instance
}

var declared []Service

// Declare gives each service its place in the settings, and with that in the window and the commands.
// It is called only while the program initializes.
func Declare(services ...Service) {
	for _, s := range services {
		kind.Declare(s.Kind)
	}
	declared = append(declared, services...)
}

// All lists the services in the order of their declaration.
func All() []Service { return slices.Clone(declared) }

// Named finds the service whose kind has this name.
func Named(name string) (Service, bool) {
	i := slices.IndexFunc(declared, func(s Service) bool { return s.Kind.Name == name })
	if i < 0 {
		return Service{}, false
	}
	return declared[i], true
}
