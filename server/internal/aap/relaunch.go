package aap

import (
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"path"
	"slices"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/api"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/check"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/spec"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
	"github.com/aap-mcp/aap-mcp/server/internal/vars"
)

// relauncher lets the relaunch of a job take the options of a launch.
type relauncher struct {
	backend          *backend
	relaunch, launch *spec.Operation
	asItWas          func(context.Context, *tool.Call) (*tool.Step, error)
}

// allowRelaunchEdits extends the relaunch tool. Each of tools is made from the operation at its index.
func allowRelaunchEdits(b *backend, operations []spec.Operation, tools []*tool.Tool) {
	find := func(route string) int {
		return slices.IndexFunc(operations, func(op spec.Operation) bool {
			return op.Method == http.MethodPost && op.Route == api.Controller+route
		})
	}
	relaunch, launch := find("jobs/{id}/relaunch/"), find("job_templates/{id}/launch/")
	if relaunch < 0 || launch < 0 {
		return
	}
	t := tools[relaunch]
	r := &relauncher{backend: b, relaunch: &operations[relaunch], launch: &operations[launch], asItWas: t.Plan}
	t.Description = "Run a job again: as it was, to retry its failed hosts, or with edits to any launch option."
	t.Keywords += " rerun change limit variables resume real"
	t.Escalates = true
	if t.ListSchema == nil {
		t.ListSchema = t.Schema
	}
	t.ListSchema = r.withOptions(t.ListSchema, true, "limit", "extra_vars", "job_type")
	t.Schema = r.withOptions(t.Schema, false, slices.Collect(maps.Keys(r.launchFields().Map()))...)
	t.Needs = r.needs
	t.Plan = r.plan
}

const bodyFields = "properties." + spec.BodyArg + ".properties"

func (r *relauncher) launchFields() gjson.Result { return gjson.GetBytes(r.launch.Schema, bodyFields) }

// withOptions adds some of the launch's options to a schema's body, in brief only their types.
func (r *relauncher) withOptions(schema json.RawMessage, brief bool, names ...string) json.RawMessage {
	slices.Sort(names)
	for _, name := range names {
		field := r.launchFields().Get(name)
		if !model.IsOption(name) || !field.Exists() {
			continue
		}
		if brief {
			field = field.Get("{type,enum}")
		}
		schema, _ = sjson.SetRawBytes(schema, bodyFields+"."+name, []byte(field.Raw)) // the path is plain
	}
	return schema
}

// split parts the arguments into those of the relaunch itself and those for a launch. Each keeps
// its place, at the top level or in the body. edited says whether any of them changes the run.
func split(args map[string]any) (own, options map[string]any, edited bool) {
	part := func(fields map[string]any) (own, options map[string]any) {
		own = map[string]any{}
		options = map[string]any{}
		for name, value := range fields {
			switch {
			case check.IsEdit(name, value):
				options[name] = value
				edited = true
			case name == "credential_passwords":
				options[name] = value
				own[name] = value
			case !model.IsOption(name):
				own[name] = value
			}
		}
		return own, options
	}
	own, options = part(args)
	body := args[spec.BodyArg]
	if text, isText := body.(string); isText {
		body = vars.Decode(text)
	}
	if fields, isObject := body.(map[string]any); isObject {
		own[spec.BodyArg], options[spec.BodyArg] = part(fields)
	}
	return own, options, edited
}

func (r *relauncher) needs(args map[string]any) []string {
	if _, _, edited := split(args); !edited {
		return nil
	}
	return []string{r.backend.service + "." + r.launch.Name}
}

func (r *relauncher) plan(ctx context.Context, call *tool.Call) (*tool.Step, error) {
	own, options, edited := split(call.Args)
	if !edited {
		plain := *call
		plain.Args = own
		return r.asItWas(ctx, &plain)
	}
	c := r.backend.builder(r.relaunch, call)
	request, err := c.request(ctx, own)
	if err != nil {
		return nil, err
	}
	fields, _ := request.Body.(map[string]any)
	return effect.PlanRelaunch(ctx, c.session, effect.Relaunch{
		Job:      model.ID(path.Base(path.Dir(path.Dir(request.Path)))),
		OnFailed: fields["hosts"] == "failed",
		Launch: func(template model.ID) (api.Request, error) {
			options["id"] = string(template)
			return r.backend.builder(r.launch, call).request(ctx, options)
		},
	}, call, c.shaper(ctx))
}
