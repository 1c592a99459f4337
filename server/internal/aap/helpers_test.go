package aap_test

import (
	"context"
	"path/filepath"
	"testing"

	"github.com/aap-mcp/aap-mcp/server/config"
	"github.com/aap-mcp/aap-mcp/server/internal/aap"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/api"
	"github.com/aap-mcp/aap-mcp/server/internal/testenv"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

func offline(services []config.Service) []*tool.Tool {
	tools, _ := aap.Load(context.Background(), aap.Options{Instance: api.New("", nil), Services: services, Offline: true})
	return tools
}

func builtIn(*testing.T) []*tool.Tool { return offline(config.Defaults().Services) }

// localServices are the five published documents.
func localServices(t testing.TB) []config.Service {
	services := config.Defaults().Services
	for i, service := range services {
		services[i].LocalPath = filepath.Join(testenv.Shared(t, "aap/openapi"), service.Name+".json")
	}
	return services
}

func published(t *testing.T) []*tool.Tool { return offline(localServices(t)) }
