// Package spec compiles an OpenAPI document into operations: a name, a schema
// that any model accepts, and how arguments become a request.
package spec

import (
	"encoding/json"
	"strings"
)

// Operation is one compiled operation. Its fields are slices of one block that
// the whole document shares, so they must not be changed.
type Operation struct {
	Name        string
	Aliases     string // separated by spaces
	Description string
	Keywords    string
	Method      string
	Route       string // in the gateway's layout

	Schema     json.RawMessage
	ListSchema json.RawMessage
	Binding    json.RawMessage // a Binding, which only a call needs to decode
}

// The two arguments that are not an operation's own parameters.
const (
	BodyArg   = "requestBody"
	SelectArg = "select"
)

// Binding says where arguments go. One that it does not name is a query
// parameter of the same name.
type Binding struct {
	Params  map[string]Param `json:",omitempty"` // by argument
	PageArg string           `json:",omitempty"` // takes the default page size
	Lookups bool             `json:",omitempty"` // a list that takes field lookups beyond those declared
	Newest  bool             `json:",omitempty"` // a list that is newest first, unless an order is given
	Body    *Body            `json:",omitempty"`
}

// Param is a path or query parameter.
type Param struct {
	Name   string // on the wire
	Path   bool   `json:",omitempty"`
	Joined bool   `json:",omitempty"` // a list is one value, with commas
	ID     bool   `json:",omitempty"` // a number, which a name may stand for
	UUID   bool   `json:",omitempty"` // an ID that may be a UUID too
	Slash  bool   `json:",omitempty"` // the value may be owner/name
}

// Body describes a request body.
type Body struct {
	Kind     BodyKind `json:",omitempty"`
	Media    string   `json:",omitempty"` // empty means JSON
	Required []string `json:",omitempty"` // checked once top-level fields have joined it
	Files    []string `json:",omitempty"` // fields of a multipart body that are uploads
	// Related maps each field that holds ids to the route of their collection.
	// A field of a list's rows is named as in "jobs.inventory".
	Related map[string]string `json:",omitempty"`
}

// BodyKind says which fields a body takes.
type BodyKind string

// The kinds of body.
const (
	Fields     BodyKind = ""           // what its schema says
	Link       BodyKind = "link"       // a sub-list's: an id to attach, or a new object's fields
	Variables  BodyKind = "variables"  // the variables themselves
	Undeclared BodyKind = "undeclared" // the document is silent, so anything given as requestBody is sent
	Empty      BodyKind = "empty"      // the action is known to read none
)

// The media types that are built from a body's fields, beside JSON.
const (
	Multipart = "multipart/form-data"
	Form      = "application/x-www-form-urlencoded"
)

// roots are where the services that have named objects keep their collections.
var roots = map[string]string{
	"controller": "/api/controller/v2/",
	"gateway":    "/api/gateway/v1/",
	"eda":        "/api/eda/v1/",
}

// collections maps a field that holds an id to the objects that it names.
var collections = map[string]string{
	"authenticator":                   "authenticators",
	"credential":                      "credentials",
	"credential_type":                 "credential_types",
	"credentials":                     "credentials",
	"decision_environment":            "decision_environments",
	"default_environment":             "execution_environments",
	"eda_credential":                  "eda_credentials",
	"eda_credentials":                 "eda_credentials",
	"execution_environment":           "execution_environments",
	"hosts":                           "hosts",
	"host":                            "hosts",
	"instance_groups":                 "instance_groups",
	"inventory":                       "inventories",
	"job_template":                    "job_templates",
	"labels":                          "labels",
	"organization":                    "organizations",
	"project":                         "projects",
	"role_definition":                 "role_definitions",
	"rulebook":                        "rulebooks",
	"signature_validation_credential": "credentials",
	"source_credential":               "credentials",
	"source_project":                  "projects",
	"target_credential":               "credentials",
	"team":                            "teams",
	"unified_job_template":            "unified_job_templates",
	"user":                            "users",
	"webhook_credential":              "credentials",
	"workflow_job_template":           "workflow_job_templates",
}

// Related gives the route of the collection whose ids a field holds, or "".
func Related(service, field string) string {
	if service == "eda" {
		field = strings.TrimSuffix(field, "_id")
	}
	collection := collections[field]
	if collection == "" || roots[service] == "" {
		return ""
	}
	if service == "eda" && collection == "credentials" {
		collection = "eda_credentials"
	}
	if service == "eda" && collection != "role_definitions" {
		collection = strings.ReplaceAll(collection, "_", "-")
	}
	return roots[service] + collection + "/"
}
