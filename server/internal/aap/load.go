// Package aap supplies the tools of an AWX or AAP: one for each operation of
// its services' OpenAPI documents, and those that explain a run.
package aap

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"

	"github.com/aap-mcp/aap-mcp/assets"
	"github.com/aap-mcp/aap-mcp/server/config"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/api"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/runs"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/spec"
	"github.com/aap-mcp/aap-mcp/server/internal/journal"
	"github.com/aap-mcp/aap-mcp/server/internal/rest"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

// Options say what to load.
type Options struct {
	Instance *api.Instance
	Services []config.Service
	PageSize int          // sent when a list is called without one; 0 leaves it to AAP
	Token    string       // for fetching documents; may be empty
	CacheDir string       // empty: no cache
	Specs    *spec.Shared // may be nil
	Offline  bool         // no network: local_path and the built-in description only

	InstanceID string
	Journal    *journal.Journal // nil: no tools for changes
}

// Loaded is how one service fared.
type Loaded struct {
	Name    string
	Enabled bool
	Source  string // a file, an address or BuiltIn
	Tools   int
	Absent  bool // the instance does not have this service
	Error   string
	Retry   bool // a token, or AAP coming back, may give more
}

// BuiltIn is the Source of the description that the program carries.
const BuiltIn = "built-in"

// Load returns the tools of every service that can be loaded, and reports on each.
func Load(ctx context.Context, o Options) ([]*tool.Tool, []Loaded) {
	l := &loader{Options: o}
	reports := make([]Loaded, len(o.Services))
	// One document at a time, and tools only after the last: made in between,
	// they would pin the pages that parsing has used.
	operations := make([][]spec.Operation, len(o.Services))
	for i, service := range o.Services {
		reports[i] = Loaded{Name: service.Name, Enabled: service.Enabled}
		if service.Enabled {
			operations[i] = l.load(ctx, service, &reports[i])
		}
	}
	var all []*tool.Tool
	for i, service := range o.Services {
		tools := newTools(&backend{o.Instance, service.Name, o.PageSize}, operations[i])
		if service.Name == "controller" && service.Enabled {
			tools = append(tools, runs.Tools(o.Instance)...)
			tools = append(tools, changeTools(o)...)
			tools = append(tools, questionTools(o.Instance)...)
		}
		if service.Name == "eda" && service.Enabled && (!reports[i].Absent || l.advertised["eda"]) {
			tools = append(tools, activationDiagnosis(o.Instance))
		}
		reports[i].Tools = len(tools)
		all = append(all, tools...)
	}
	return all, reports
}

type loader struct {
	Options
	down       error           // why the instance could not be reached, so that it is tried once
	advertised map[string]bool // the services that a gateway names, with or without a document
}

// ownDocuments are where a gateway may serve each service's document.
var ownDocuments = map[string][]string{
	"controller": {api.Controller + "schema/", api.Controller + "docs/schema/"},
	"gateway":    {api.Gateway + "docs/schema/"},
	"eda":        {api.EDA + "openapi.json"},
	"galaxy":     {"/api/galaxy/v3/openapi.json"},
	"lightspeed": {"/api/lightspeed/v1/openapi.json"},
}

func (l *loader) load(ctx context.Context, service config.Service, report *Loaded) (operations []spec.Operation) {
	var err error
	switch {
	case service.LocalPath != "":
		report.Source = service.LocalPath
		operations, err = l.fromFile(service)
	case l.Offline:
		report.Retry = true
	case service.URL != "":
		report.Source = shown(service.URL)
		operations, err = l.fromURL(ctx, service.Name, service.URL, maxRedirects, report)
	default:
		operations, err = l.fromInstance(ctx, service.Name, report)
	}
	if err != nil {
		report.Error = fmt.Sprintf("cannot load %s: %v", cmp.Or(report.Source, "its OpenAPI document"), err)
	}
	if service.Name != "controller" || operations != nil {
		return operations
	}
	// A source that the user named is not replaced, since it may be there to
	// limit the tools. An instance without a document is no fault: AWX has none.
	if err != nil && (service.LocalPath != "" || service.URL != "") {
		return nil
	}
	report.Source, report.Absent, report.Error = BuiltIn, false, ""
	operations, err = l.Specs.Load(service.Name, bytes.NewReader(assets.Controller), l.CacheDir)
	if err != nil {
		report.Error = "cannot load the built-in description: " + err.Error()
	}
	return operations
}

func (l *loader) fromFile(service config.Service) ([]spec.Operation, error) {
	file, err := os.Open(service.LocalPath)
	if err != nil {
		return nil, fmt.Errorf("%w; check local_path", errors.Unwrap(err))
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.IsDir() {
		return nil, errors.New("it is a folder; local_path must name the file")
	}
	return l.Specs.Load(service.Name, file, l.CacheDir)
}

func (l *loader) fromInstance(ctx context.Context, name string, report *Loaded) ([]spec.Operation, error) {
	var layout *api.Layout
	if l.down == nil {
		layout, l.down = l.Instance.Layout(ctx)
	}
	if l.down != nil {
		report.Retry = true
		return nil, l.down
	}
	l.advertised = layout.Services
	if !layout.Gateway && name != "controller" {
		report.Absent = true
		return nil, nil
	}
	operations, err := l.ownDocument(ctx, name, report)
	// A gateway need not advertise every service that it has, so each is tried.
	unadvertised := err != nil && layout.Gateway && !layout.Services[name]
	if rest.Status(err) == http.StatusNotFound || unadvertised {
		report.Source, report.Absent = "", true
		report.Retry = l.Token == "" && rest.Status(err) == http.StatusUnauthorized
		return nil, nil
	}
	return operations, err
}

// ownDocument reads the first of a service's addresses that exists.
func (l *loader) ownDocument(ctx context.Context, name string, report *Loaded) (found []spec.Operation, err error) {
	for _, path := range ownDocuments[name] {
		var address string
		address, err = l.Instance.URL(ctx, path)
		if err != nil {
			return nil, err
		}
		report.Source = shown(address)
		found, err = l.fromURL(ctx, name, address, 0, report)
		if rest.Status(err) != http.StatusNotFound {
			break
		}
	}
	return found, err
}

const maxRedirects = 5

func (l *loader) fromURL(
	ctx context.Context, name, address string, redirects int, report *Loaded,
) ([]spec.Operation, error) {
	request := rest.Request{URL: address, Accept: "application/json, */*;q=0.5", Service: name, Route: "openapi"}
	if rest.SameOrigin(address, l.Instance.Base) {
		request.Token = l.Token
	}
	response, err := l.Instance.Client.Open(ctx, request)
	if err != nil {
		report.Retry = true
		return nil, err
	}
	defer response.Body.Close()
	if next, err := response.Location(); err == nil && response.StatusCode/100 == 3 && redirects > 0 {
		return l.fromURL(ctx, name, next.String(), redirects-1, report)
	}
	if status := response.StatusCode; status != http.StatusOK {
		message := fmt.Sprintf("the server answered %d %s", status, http.StatusText(status))
		refused := status == http.StatusUnauthorized || status == http.StatusForbidden
		if refused && request.Token == "" {
			message += ", and no token was sent: only the base URL's own host gets one, once it is known"
		}
		report.Retry = status >= http.StatusInternalServerError || status == http.StatusTooManyRequests ||
			status == http.StatusUnauthorized || refused && request.Token == ""
		return nil, &rest.Error{Status: status, Message: message}
	}
	if strings.Contains(response.Header.Get("Content-Type"), "html") {
		return nil, errors.New("the reply is a web page, such as a login page; use the address of the raw document")
	}
	if response.ContentLength > spec.MaxSize {
		return nil, spec.ErrTooLarge
	}
	document, err := io.ReadAll(io.LimitReader(response.Body, spec.MaxSize+1))
	if err != nil {
		report.Retry = true
		return nil, err
	}
	return l.Specs.Load(name, bytes.NewReader(document), l.CacheDir)
}

// shown is an address without the parts that can hold a secret.
func shown(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return "the service's url"
	}
	u.User, u.RawQuery, u.Fragment = nil, "", ""
	return u.String()
}
