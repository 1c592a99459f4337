// Package operation recognises a request to AAP by its method and route, never
// by its name, which differs between versions of a spec.
package operation

import (
	"cmp"
	"net/http"
	"regexp"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
)

// Operation is a request's method and path, taken apart. The examples are for
// POST /api/controller/v2/groups/5/hosts/.
type Operation struct {
	Service, Method string
	Root            string // /api/controller/v2/
	Path            string // groups/5/hosts/
	Pattern         string // groups/#/hosts
	Signature       string // controller POST groups/#/hosts

	// These are of the last object that the path names, and empty if it names none.
	Kind        string   // groups
	ID          model.ID // 5
	Object      string   // groups/5/
	ObjectRoute string   // groups/{id}/

	Sub string // hosts: what follows the object
}

var apiRoot = regexp.MustCompile(`^/(api/((controller|gateway|eda|galaxy|lightspeed)/)?(_ui/|pulp/api/)?(v\d/)?)?`)

// Parse takes a route, and the path that is the route with its values.
func Parse(service, method, route, path string) Operation {
	o := Operation{Service: service, Method: strings.ToUpper(cmp.Or(method, http.MethodGet))}
	o.Root = apiRoot.FindString(route)
	o.Path = strings.TrimPrefix(path, o.Root)
	template := strings.Split(strings.Trim(strings.TrimPrefix(route, o.Root), "/"), "/")
	values := strings.Split(strings.Trim(o.Path, "/"), "/")

	words := make([]string, len(template))
	collection := ""
	subStart := 0
	for i, segment := range template {
		if !strings.Contains(segment, "{") && !model.ID(segment).Numeric() {
			collection = strings.ReplaceAll(segment, "-", "_")
			words[i] = collection
			continue
		}
		words[i] = "#"
		subStart = i + 1
		if i < len(values) {
			o.Kind = collection
			o.ID = model.ID(values[i])
			o.Object = strings.Join(values[:subStart], "/") + "/"
			o.ObjectRoute = strings.Join(template[:subStart], "/") + "/"
		}
	}
	o.Pattern = strings.Join(words, "/")
	o.Sub = strings.Join(words[subStart:], "/")
	o.Signature = o.Service + " " + o.Method + " " + o.Pattern
	return o
}

// Subject is the collection that the request creates in or changes.
func (o Operation) Subject() string {
	return cmp.Or(o.Sub[strings.LastIndex(o.Sub, "/")+1:], o.Kind)
}

// Collection is where the objects of Subject live, which a sub-list may call otherwise.
func (o Operation) Collection() string { return cmp.Or(homes[o.Subject()], o.Subject()) }

// Links reports a POST to a sub-list, which creates, attaches or detaches.
func (o Operation) Links() bool { return o.Is(subList) && !o.Is(verb) }

// Creates reports a POST to a collection that is known here. To a sub-list, it may link instead.
func (o Operation) Creates() bool {
	return o.Method == http.MethodPost && o.Sub != "" && Noun(o.Subject()) != unknownNoun
}

// Edits reports a PUT or a PATCH.
func (o Operation) Edits() bool { return o.Method == http.MethodPut || o.Method == http.MethodPatch }

// KeepsOmitted reports an edit that leaves alone the fields that it does not give.
func (o Operation) KeepsOmitted() bool { return o.Method == http.MethodPatch || o.Is(partialPut) }

// Replaces reports a write whose body takes the place of what its path holds.
func (o Operation) Replaces() bool { return o.Edits() || o.Is(SurveyEdit) }

// ReplacesDocument reports a body that is one document, and not fields of an object.
func (o Operation) ReplacesDocument() bool { return o.Sub == "variable_data" || o.Is(SurveyEdit) }

// VariablesField is the field in which the path's object has its variables.
func (o Operation) VariablesField() string {
	if strings.HasSuffix(o.Kind, "job_templates") {
		return "extra_vars"
	}
	return "variables"
}

// readOnly are the fields that AAP keeps up by itself, and ignores in a body.
var readOnly = Lazy(`^(id|type|url|related|summary_fields|created.*|modified.*|status|managed|last_.*|next_.*|` +
	`total_.*|has_.*|.*_with_.*failures|.*_modified|scm_revision|dtstart|dtend|timezone|until|pending_deletion)$`)

// ReadOnly reports a field that the controller ignores in a body.
func ReadOnly(field string) bool { return field != "last_name" && readOnly().MatchString(field) }

// changesByItself matches the fields, beside the read-only ones, that change while nobody edits.
var changesByItself = Lazy("^(" + strings.Join([]string{
	`started|finished|failed|canceled_on|elapsed|artifacts|.*_counts|event_processing_finished`, // runs
	`job_(args|cwd|env|explanation)|result_traceback`,
	`jobs_(running|total)|.*capacity(_remaining)?|health_check_.*|instances`,              // instances and their groups
	`.*_at|current_job_id|status_message|(restart|rules|rules_fired)_count|ruleset_stats`, // EDA
	`git_hash|import_(state|error)|events_received|test_(content.*|error_message|headers)`,
}, "|") + ")$")

// ChangesByItself reports a field that AAP changes while nobody edits.
func ChangesByItself(field string) bool { return changesByItself().MatchString(field) }
