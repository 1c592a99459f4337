package aap

import (
	"context"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/api"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/questions"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

// questionTools are the tools of package questions, which take names as every other tool does.
func questionTools(instance *api.Instance) []*tool.Tool {
	controller := &backend{instance: instance, service: "controller"}
	resolve := func(ctx context.Context, session *api.Session, arg, collection, value string) (string, error) {
		names := &builder{backend: controller, session: session}
		return names.resolve(ctx, arg, api.Controller+collection+"/", value)
	}
	return questions.Tools(instance, resolve)
}
