package spec

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/aap-mcp/aap-mcp/assets"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
	"github.com/aap-mcp/aap-mcp/server/internal/vars"
)

// draft is an operation on its way to being compiled.
type draft struct {
	service, name, method, route string
	id                           string // the document's own operationId
	description, keywords        string
	aliases                      []string

	params []*param
	body   *tool.Schema // nil when none is declared
	worded []string     // the body's fields whose words are worth their bytes in tools/list
	sent   Body
}

type param struct {
	Param
	schema   *tool.Schema
	required bool
	featured bool // worth its bytes in tools/list
}

// compile turns a document, in JSON or YAML, into a packed block.
func compile(service string, document []byte) (_ []byte, err error) {
	// The document may come from a server, and must not end the program.
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("it is not a usable OpenAPI document: %v", p)
		}
	}()
	drafts, err := read(service, document)
	if err != nil {
		return nil, err
	}
	if service == "controller" {
		ours := drafts
		if !bytes.Equal(document, assets.Controller) {
			ours, err = read(service, assets.Controller)
			if err != nil {
				return nil, fmt.Errorf("the built-in description: %w", err)
			}
		}
		overlay(drafts, ours)
		mendController(drafts)
		addAliases(drafts)
	}
	var block packer
	for _, d := range drafts {
		d.mend()
		block.add(d.operation())
	}
	return block.bytes(), nil
}

// read loads a document without validating it: the hub's is not valid, and
// loses nothing that a tool needs.
func read(service string, document []byte) (drafts []*draft, err error) {
	document, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), document)
	if err != nil {
		return nil, err
	}
	if !bytes.Equal(document, assets.Controller) {
		if err := vars.Check(string(document)); err != nil {
			return nil, err
		}
	}
	doc, err := parse(document)
	if err != nil {
		return nil, fmt.Errorf("it is not an OpenAPI 3 document in JSON or YAML: %.300s", err.Error())
	}
	if !strings.HasPrefix(doc.OpenAPI, "3") {
		return nil, errors.New(`it is not an OpenAPI 3 document: it has no "openapi: 3" version. Convert a Swagger 2 file first`)
	}
	items, taken := doc.Paths.Map(), map[string]int{}
	for _, path := range slices.Sorted(maps.Keys(items)) {
		item := items[path]
		// Any other path would change the host, or smuggle in a query.
		if !strings.HasPrefix(path, "/") || strings.ContainsAny(path, "?#") {
			continue
		}
		for _, method := range methods {
			op := item.GetOperation(method)
			if op == nil || hidden(op.Extensions, item.Extensions, doc.Extensions) {
				continue
			}
			name := nameOf(service, op.OperationID, method, path)
			if name == "" {
				continue
			}
			d := &draft{service: service, name: unique(name, taken), method: method, route: routeOf(service, path), id: op.OperationID}
			d.describe(op)
			if err := d.readParams(slices.Concat(op.Parameters, item.Parameters)); err != nil {
				return nil, fmt.Errorf("%s %.200s: %w", method, path, err)
			}
			d.readBody(op.RequestBody)
			drafts = append(drafts, d)
		}
	}
	if len(drafts) == 0 {
		return nil, fmt.Errorf("it has no %s operations; check that it is this service's document", service)
	}
	return drafts, nil
}

// parse keeps JSON away from the loader's YAML parser, whose tree would more
// than double the memory of a first start.
func parse(document []byte) (*openapi3.T, error) {
	loader, doc := openapi3.NewLoader(), new(openapi3.T)
	if json.Unmarshal(document, doc) != nil {
		return loader.LoadFromData(document)
	}
	return doc, loader.ResolveRefsIn(doc, nil)
}

var methods = []string{
	http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch,
	http.MethodDelete, http.MethodHead, http.MethodOptions,
}

// hidden reads x-mcp from the nearest level that sets it.
func hidden(levels ...map[string]any) bool {
	for _, extensions := range levels {
		if value, ok := extensions["x-mcp"]; ok {
			return strings.EqualFold(fmt.Sprint(value), "false")
		}
	}
	return false
}

func (d *draft) describe(op *openapi3.Operation) {
	forModels, _ := op.Extensions["x-ai-description"].(string)
	paragraph, _, _ := strings.Cut(strings.TrimSpace(op.Description), "\n\n")
	d.description = shorten(cmp.Or(forModels, op.Summary, paragraph, d.method+" "+d.route), maxDescription)
	if op.Deprecated {
		d.description = "Deprecated. " + d.description
	}
}

var placeholder = regexp.MustCompile(`{[^{}/]+}`)

// readParams takes the path's parameters from the route itself, so that an
// undeclared one is asked for too, and none is also a filter.
func (d *draft) readParams(declared openapi3.Parameters) error {
	for _, mark := range placeholder.FindAllString(d.route, -1) {
		name := strings.Trim(mark, "{}")
		p := &param{Param: Param{Name: name, Path: true}, required: true, schema: &tool.Schema{Type: "string"}}
		p.ID = name == "id" && roots[d.service] != ""
		if source := declared.GetByInAndName(openapi3.ParameterInPath, name); source != nil && source.Schema != nil {
			s := source.Schema.Value
			p.schema.Description = shorten(source.Description, maxFieldText)
			p.ID = p.ID || s.Type.Is("integer")
			p.UUID = strings.Contains(s.Pattern, "a-f") || s.Format == "uuid"
			p.Slash = strings.Contains(s.Pattern, `\/{0,1}`)
			if !p.ID {
				p.schema.Enum = convert(source.Schema).Enum
			}
		}
		if p.ID {
			p.schema.Type, p.schema.Description = tool.ID, "Its id."
			if Collection(d.service, d.route, name) != "" {
				p.schema.Description = "Its id, or its exact name."
			}
		}
		d.add(p)
	}
	for _, ref := range declared {
		source := ref.Value
		switch source.In {
		case openapi3.ParameterInQuery:
		case openapi3.ParameterInPath, openapi3.ParameterInHeader, openapi3.ParameterInCookie:
			continue // a caller never sets a header
		default:
			return fmt.Errorf("the parameter %.80q has in: %.20q; it must be query, path, header or cookie", source.Name, source.In)
		}
		p := &param{Param: Param{Name: source.Name}, required: source.Required, schema: &tool.Schema{Type: "string"}}
		if source.Schema != nil && !untyped(source.Schema.Value) {
			p.schema = convert(source.Schema)
		}
		if source.Description != "" {
			p.schema.Description = shorten(withoutChoices(source.Description), maxFieldText)
		}
		p.Joined = p.schema.Type == "array" && source.Explode != nil && !*source.Explode
		d.add(p)
	}
	return nil
}

// Collection gives the route of the list in which a path parameter's object is
// found by name, or "" when there is none.
func Collection(service, route, name string) string {
	list, _, _ := strings.Cut(route, "{"+name+"}")
	if roots[service] == "" || strings.Contains(list, "{") || !strings.HasSuffix(list, "/") {
		return ""
	}
	return list
}

func (d *draft) param(name string) *param {
	if i := slices.IndexFunc(d.params, func(p *param) bool { return p.Name == name }); i >= 0 {
		return d.params[i]
	}
	return nil
}

// add keeps the first parameter of a name.
func (d *draft) add(p *param) {
	if d.param(p.Name) == nil {
		d.params = append(d.params, p)
	}
}

func (d *draft) readBody(ref *openapi3.RequestBodyRef) {
	if ref == nil || len(ref.Value.Content) == 0 || !d.sends() {
		return
	}
	content := ref.Value.Content
	offered := slices.Sorted(maps.Keys(content))
	media := offered[0]
	for _, wanted := range []string{Form, Multipart, "json", "application/json"} { // the last is the best
		if i := slices.IndexFunc(offered, func(m string) bool { return strings.Contains(m, wanted) }); i >= 0 {
			media = offered[i]
		}
	}
	var source *openapi3.SchemaRef
	if content[media] != nil {
		source = content[media].Schema
	}
	d.body = convert(source)
	switch {
	case strings.Contains(media, "json") || media == "*/*":
	case media == Multipart || media == Form:
		d.sent.Media, d.sent.Files = media, uploads(source)
	default:
		d.sent.Media, d.body = media, &tool.Schema{Type: "string", Description: "The body, as " + media + "."}
	}
}

// sends reports whether the method carries a body.
func (d *draft) sends() bool {
	return d.method == http.MethodPost || d.method == http.MethodPut || d.method == http.MethodPatch
}
