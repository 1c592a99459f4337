package aap

import (
	"context"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/api"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/eda"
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

// activationDiagnosis is diagnose_activation, which takes a name too.
func activationDiagnosis(instance *api.Instance) *tool.Tool {
	return eda.Diagnosis(instance, func(ctx context.Context, session *api.Session, value string) (string, error) {
		names := &builder{backend: &backend{instance: instance, service: "eda"}, session: session}
		return names.resolve(ctx, "id", api.EDA+"activations/", value)
	})
}
