package spec

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

// notInArg matches what Claude refuses in an argument's name.
var notInArg = regexp.MustCompile(`[^a-zA-Z0-9_.-]`)

// history matches the lists of runs and of changes, which AAP gives oldest first.
var history = regexp.MustCompile(`/(\w*jobs|\w+_updates|ad_hoc_commands|\w*approvals|activity_?stream|(hosts|groups)/[^/]+/job_host_summaries)/$`)

// operation writes the draft's two input schemas and its binding.
func (d *draft) operation() Operation {
	whole, lean := tool.Object(nil), tool.Object(nil)
	binding := Binding{Params: map[string]Param{}, Lookups: d.takesLookups(), Newest: d.takesLookups() && history.MatchString(d.route)}
	taken := map[string]int{BodyArg: 1, SelectArg: 1, tool.ConfirmToken: 1, tool.WaitForPrevious: 1}
	// Names that need no change go first, so that they keep them.
	slices.SortStableFunc(d.params, func(a, b *param) int {
		return cmp.Compare(len(notInArg.FindString(a.Name)), len(notInArg.FindString(b.Name)))
	})
	for _, p := range d.params {
		arg := unique(fmt.Sprintf("%.58s", cmp.Or(notInArg.ReplaceAllString(p.Name, "_"), "_")), taken)
		if arg != p.Name && p.schema.Description == "" {
			p.schema.Description = "Sent as " + shorten(p.Name, maxFieldText) + "."
		}
		if p.Param != (Param{Name: arg}) {
			binding.Params[arg] = p.Param
		}
		if p == d.pageParam() {
			binding.PageArg = arg
		}
		set(whole, arg, p.schema)
		if p.required {
			whole.Required = append(whole.Required, arg)
		}
		if d.listed(p) {
			set(lean, arg, bare(p.schema))
		}
		if p.featured && p.Name == "host_filter" { // its syntax cannot be guessed
			lean.Properties[arg].Description = p.schema.Description
		}
		if p.ID && Collection(d.service, d.route, p.Name) != "" {
			lean.Properties[arg].Description = "id or name"
		}
	}
	lean.Required = slices.Clone(whole.Required)
	set(whole, SelectArg, &tool.Schema{
		Type: "array", Items: typed("string", ""),
		Description: `The fields to return, dotted paths too; ["*"] gives all.`,
	})
	if !d.sends() && d.method != http.MethodDelete {
		set(lean, SelectArg, bare(whole.Properties[SelectArg]))
	}
	if binding.PageArg == "page_size" {
		set(whole, "max_page_size", &tool.Schema{
			Type: "integer", Minimum: new(int64(1)), Maximum: new(int64(200)),
			Description: "Comes with next_page, so that page_size can grow again.",
		})
	}
	if binding.Lookups {
		whole.Open, lean.Open = true, true
		whole.Description = "Any field lookup is an argument too, such as name__icontains, created__gte, id__in or not__status."
	}
	if binding.Newest {
		whole.Description += " Rows come newest first, unless order_by is given."
	}
	if d.sends() {
		whole.Open, binding.Body = true, &d.sent
	}
	if d.body != nil {
		d.sent.Required = d.body.Required
		set(whole, BodyArg, d.wholeBody())
		set(lean, BodyArg, d.leanBody())
		if len(lean.Properties[BodyArg].Required) > 0 || d.sent.Kind == Variables {
			lean.Required = append(lean.Required, BodyArg)
		}
	}
	encoded, _ := json.Marshal(binding) // strings, booleans and maps always encode
	return Operation{
		Name: d.name, Aliases: strings.Join(d.aliases, " "), Description: d.description, Keywords: d.keywords,
		Method: d.method, Route: d.route, Schema: whole.JSON(), ListSchema: lean.JSON(), Binding: encoded,
	}
}

// wholeBody is what requestBody is checked against. It requires nothing, since
// a field may be at the top level instead.
func (d *draft) wholeBody() *tool.Schema {
	body := d.bodyWithNames()
	if len(body.Properties) == 0 {
		return body
	}
	body.Required, body.Description = nil, ""
	if len(d.body.Required) > 0 {
		body.Description = "Required: " + strings.Join(d.body.Required, ", ") + ". "
	}
	if d.sent.Kind == Link {
		// AAP detaches on any value of disassociate, so none may be coerced on the way.
		body.Open = true
		body.Description = `{"id": N} attaches an existing object, and {"id": N, "disassociate": true} detaches it. `
		if len(body.Properties) > 1 {
			body.Description += "The other fields create a new one. "
		}
	}
	body.Description += "Fields also work at the top level."
	return body
}

// bodyWithNames is a copy of the body in which a name may stand for each id.
func (d *draft) bodyWithNames() *tool.Schema {
	body := clone(d.body)
	for path := range d.sent.Related {
		field := body
		for name := range strings.SplitSeq(path, ".") {
			field = cmp.Or(field.Items, field).Properties[name]
		}
		*cmp.Or(field.Items, field) = *typed(tool.ID, cmp.Or(field.Items, field).Description)
		field.Description = strings.TrimSpace(field.Description + " By id or exact name.")
	}
	return body
}

func clone(s *tool.Schema) *tool.Schema {
	if s == nil {
		return nil
	}
	out := *s
	out.Items, out.Required, out.Properties = clone(s.Items), slices.Clone(s.Required), nil
	for name, field := range s.Properties {
		set(&out, name, clone(field))
	}
	return &out
}

// Every listed tool costs context on every turn, so tools/list has only what a
// call usually needs. The whole schema is there through discover.
const (
	maxListedFilters = 6    // an operation with more lists only the common ones
	maxListedBody    = 2400 // bytes
)

var commonParams = []string{"page", "page_size", "limit", "offset", "order_by", "search", "name", "namespace", "q"}

func (d *draft) listed(p *param) bool {
	switch {
	case p.required || p.featured:
		return true
	case d.takesLookups():
		return slices.Contains(commonParams, p.Name) && p.Name != "name"
	case p.Name == "fields" || p.Name == "exclude_fields": // select does their work
		return false
	}
	return len(d.params) <= maxListedFilters || slices.Contains(commonParams, p.Name)
}

// owned matches the sub-lists whose objects are created there, rather than attached.
var owned = regexp.MustCompile(`/inventories/[^/]+/(hosts|groups|root_groups)/$`)

func (d *draft) leanBody() *tool.Schema {
	body := bare(d.bodyWithNames())
	for name, field := range body.Properties {
		if slices.Contains(d.worded, name) {
			field.Description = d.body.Properties[name].Description
		}
	}
	if d.sent.Kind == Link && owned.MatchString(d.route) && len(body.Required) > 0 {
		delete(body.Properties, "id")
	} else if d.sent.Kind == Link {
		body = tool.Object(map[string]*tool.Schema{
			"id": typed(tool.ID, "The one to attach"), "disassociate": typed("boolean", ""),
		}, "id")
	}
	if d.sent.Kind == Variables {
		body.Description = d.body.Description
	}
	if len(body.JSON()) <= maxListedBody {
		return body
	}
	body.Description = "More fields: see discover"
	// A long run of switches, such as ask_*_on_launch, is the first to go.
	for _, dropped := range []func(*tool.Schema) bool{
		func(field *tool.Schema) bool { return field.Type == "boolean" },
		func(*tool.Schema) bool { return true },
	} {
		if len(body.JSON()) > maxListedBody {
			maps.DeleteFunc(body.Properties, func(name string, field *tool.Schema) bool {
				return dropped(field) && !slices.Contains(body.Required, name)
			})
		}
	}
	return body
}

// bare keeps a schema's types and choices, and drops its words and bounds.
func bare(s *tool.Schema) *tool.Schema {
	if s == nil {
		return nil
	}
	out := &tool.Schema{Type: s.Type, Enum: s.Enum, Required: s.Required, Items: bare(s.Items), Open: s.Open}
	for name, field := range s.Properties {
		set(out, name, bare(field))
	}
	return out
}
