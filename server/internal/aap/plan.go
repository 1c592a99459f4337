package aap

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/api"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/eda"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/shape"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/spec"
	"github.com/aap-mcp/aap-mcp/server/internal/memo"
	"github.com/aap-mcp/aap-mcp/server/internal/rest"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

// backend is what all the tools of one service share.
type backend struct {
	instance *api.Instance
	service  string
	pageSize int
}

// overwrites are the hints of an edit or a delete. MCP calls a tool destructive
// unless it only adds.
var overwrites = &tool.Hints{Destructive: true, Idempotent: true}

func newTools(b *backend, operations []spec.Operation) []*tool.Tool {
	block := make([]tool.Tool, len(operations)) // one allocation for them all
	tools := make([]*tool.Tool, len(operations))
	for i := range operations {
		op := &operations[i]
		class := effect.Classify(b.service, op.Method, op.Route)
		block[i] = tool.Tool{
			Service: b.service, Name: op.Name, Aliases: strings.Fields(op.Aliases),
			Description: op.Description, Keywords: op.Keywords,
			Schema: op.Schema, ListSchema: op.ListSchema,
			Risk: class.Risk, Escalates: class.Escalates, AdminOnly: class.AdminOnly,
			Plan: func(ctx context.Context, call *tool.Call) (*tool.Step, error) {
				return b.plan(ctx, op, class.Risk, call)
			},
		}
		if class.Secret != "" {
			block[i].Hidden = []string{class.Secret, spec.BodyArg}
		}
		if more := keywords[block[i].ConfigName()]; more != "" {
			block[i].Keywords += " " + more
		}
		if class.Risk != approval.Read && class.Idempotent {
			block[i].Hints = overwrites
		}
		tools[i] = &block[i]
	}
	if b.service == "controller" && len(operations) > 0 {
		allowRelaunchEdits(b, operations, tools)
		tools = append(tools, editVariables(b, operations), applyChanges(b))
	}
	return tools
}

// builder turns one call's arguments into a request.
type builder struct {
	*backend
	session *api.Session
	op      *spec.Operation
	binding spec.Binding
	schema  tool.Schema
	several bool // instances, as tool.Call.Named

	path     map[string]string // by argument
	query    url.Values
	fields   map[string]any // body fields that came at the top level
	selected []string
	names    int  // looked up so far
	guessed  bool // the query has a lookup that only AAP can judge
}

func (b *backend) builder(op *spec.Operation, call *tool.Call) *builder {
	return &builder{
		backend: b, session: b.instance.As(call.Token), op: op, several: call.Named,
		path: map[string]string{}, query: url.Values{}, fields: map[string]any{},
	}
}

func (c *builder) shaper(ctx context.Context) effect.Shaper {
	return func(sent api.Request, reply *rest.Reply) (tool.Result, error) {
		return shape.Reply(scrub.RulesOf(ctx), c.session, sent, reply, c.selected)
	}
}

func (b *backend) plan(
	ctx context.Context, op *spec.Operation, risk approval.Risk, call *tool.Call,
) (*tool.Step, error) {
	c := b.builder(op, call)
	r, err := c.request(ctx, call.Args)
	if err != nil {
		return nil, err
	}
	if risk != approval.Read {
		return effect.Plan(ctx, c.session, r, call, c.shaper(ctx))
	}
	return &tool.Step{Risk: risk, Send: func(ctx context.Context, _ tool.Secrets) tool.Outcome {
		result, err := shape.Read(ctx, c.session, r, c.selected)
		if c.guessed && rest.Status(err) == http.StatusBadRequest {
			err = fmt.Errorf("%w. %s", err, c.accepted())
		}
		return tool.OutcomeOf(result, err)
	}}, nil
}

var parseBinding = memo.JSON[spec.Binding]()

// request checks every argument before it asks AAP for any name's id.
func (c *builder) request(ctx context.Context, args map[string]any) (api.Request, error) {
	r := api.Request{
		Service: c.service, Operation: c.op.Name, Method: c.op.Method,
		Route: c.op.Route, Path: c.op.Route, Query: c.query,
	}
	var err error
	c.binding, err = parseBinding(c.op.Binding)
	if err != nil {
		return r, err
	}
	c.schema, err = tool.ParseSchema(c.op.Schema)
	if err != nil {
		return r, err
	}
	for _, name := range slices.Sorted(maps.Keys(args)) {
		if err := c.take(name, args[name]); err != nil {
			return r, err
		}
	}
	if size := c.binding.PageArg; size != "" && c.pageSize > 0 && !c.query.Has(size) && !eda.WantsExcerpt(r) {
		c.query.Set(size, fmt.Sprint(c.pageSize))
	}
	if c.binding.Newest && c.query.Get("order_by")+c.query.Get("order") == "" {
		c.query.Set("order_by", "-id")
	}
	// Asking for JSON while naming another format is a 406.
	format := c.query.Get("format")
	if format != "" && format != "json" || c.service == "galaxy" && !strings.HasSuffix(r.Route, "/") {
		r.Accept = "*/*"
	}
	if c.binding.Body != nil {
		r.Body, err = c.body(args[spec.BodyArg])
		if err != nil {
			return r, err
		}
		r.Encode = encoder(c.binding.Body)
	}
	if err := shape.Check(scrub.RulesOf(ctx), r); err != nil {
		return r, err
	}
	r.Path, err = c.fillPath(ctx)
	if err != nil {
		return r, err
	}
	return r, c.resolveRelated(ctx, r.Body)
}

// take puts one argument where it belongs.
func (c *builder) take(name string, value any) error {
	param, special := c.binding.Params[name]
	if !special {
		param.Name = name
	}
	switch {
	case name == spec.BodyArg && c.binding.Body != nil:
	case name == spec.SelectArg:
		list, _ := value.([]any)
		for _, item := range list {
			text, _ := item.(string)
			names := strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == ' ' })
			c.selected = append(c.selected, names...)
		}
	case param.Path:
		c.path[name], _ = value.(string)
		return checkSegment(name, c.path[name], param)
	case c.schema.Properties[name] != nil:
		return c.addQuery(param, value)
	case c.binding.Lookups:
		return c.addLookup(name, value)
	case c.binding.Body != nil:
		c.fields[name] = value
	default:
		return c.unknown(name)
	}
	return nil
}

func (c *builder) unknown(name string) error {
	return fmt.Errorf("unknown argument %.80q. %s", name, c.accepted())
}

// accepted says, in sentences, all that the tool takes.
func (c *builder) accepted() string {
	text := c.schema.Accepted()
	if c.binding.Lookups {
		return text + " " + c.schema.Description
	}
	if body := c.schema.Properties[spec.BodyArg]; body != nil && len(body.Properties) > 0 {
		names := slices.Sorted(maps.Keys(body.Properties))
		if c.binding.Body.Kind == spec.Link {
			names = append(names, "disassociate")
		}
		text += " Fields of requestBody, which also work at the top level: " + strings.Join(names, ", ") + "."
	}
	return text
}
