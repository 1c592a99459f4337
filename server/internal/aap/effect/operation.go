package effect

import (
	"cmp"
	"net/http"
	"regexp"
	"strings"
)

// operation is a request's method and path, taken apart. The examples are for
// POST /api/controller/v2/groups/5/hosts/.
type operation struct {
	service, method string
	root            string // /api/controller/v2/
	pattern         string // groups/#/hosts
	signature       string // controller POST groups/#/hosts

	kind, id    string // groups and 5: the last object that the path names
	object      string // groups/5/, or empty when it names none
	objectRoute string // groups/{id}/
	sub         string // hosts: what follows the object
}

var apiRoot = regexp.MustCompile(`^/(api/((controller|gateway|eda|galaxy|lightspeed)/)?(_ui/|pulp/api/)?(v\d/)?)?`)

func parse(service, method, route, path string) operation {
	o := operation{service: service, method: strings.ToUpper(cmp.Or(method, http.MethodGet)), root: apiRoot.FindString(route)}
	split := func(s string) []string { return strings.Split(strings.Trim(strings.TrimPrefix(s, o.root), "/"), "/") }
	template, values := split(route), split(path)

	words, named := make([]string, len(template)), ""
	after := 0
	for i, segment := range template {
		if !strings.Contains(segment, "{") && !isID(segment) {
			words[i] = strings.ReplaceAll(segment, "-", "_")
			named = words[i]
			continue
		}
		words[i], after = "#", i+1
		if i < len(values) {
			o.kind, o.id = named, values[i]
			o.object, o.objectRoute = strings.Join(values[:after], "/")+"/", strings.Join(template[:after], "/")+"/"
		}
	}
	o.pattern, o.sub = strings.Join(words, "/"), strings.Join(words[after:], "/")
	o.signature = o.service + " " + o.method + " " + o.pattern
	return o
}

// subject is the collection that the request creates in or changes.
func (o operation) subject() string {
	return cmp.Or(o.sub[strings.LastIndex(o.sub, "/")+1:], o.kind)
}

func isID(s string) bool { return s != "" && len(s) < 20 && strings.Trim(s, "0123456789") == "" }

// nouns are our own words for collections. A spec may come from the server, so
// a word from a route never goes into a title.
var nouns = map[string]string{
	"activations":                 "rulebook activation",
	"ad_hoc_commands":             "ad hoc command",
	"admins":                      "administrator",
	"always_nodes":                "workflow node",
	"applications":                "OAuth application",
	"authenticator_maps":          "authenticator map",
	"authenticator_users":         "authenticator user",
	"authenticators":              "authenticator",
	"awx_tokens":                  "stored controller token",
	"ca_certificates":             "CA certificate",
	"children":                    "child group",
	"constructed_inventories":     "constructed inventory",
	"credential_input_sources":    "credential input source",
	"credential_types":            "credential type",
	"credentials":                 "credential",
	"decision_environments":       "decision environment",
	"eda_credentials":             "credential",
	"event_streams":               "event stream",
	"execution_environments":      "execution environment",
	"failure_nodes":               "workflow node",
	"feature_flags":               "feature flag",
	"galaxy_credentials":          "credential",
	"groups":                      "group",
	"host_metrics":                "host metric",
	"hosts":                       "host",
	"http_ports":                  "HTTP port",
	"input_inventories":           "input inventory",
	"input_sources":               "credential input source",
	"instance_groups":             "instance group",
	"instances":                   "instance",
	"inventories":                 "inventory",
	"inventory_sources":           "inventory source",
	"inventory_updates":           "inventory update",
	"job_templates":               "job template",
	"jobs":                        "job",
	"labels":                      "label",
	"namespaces":                  "namespace",
	"notification_templates":      "notification template",
	"organizations":               "organization",
	"project_updates":             "project update",
	"projects":                    "project",
	"remotes":                     "remote",
	"resources":                   "shared resource",
	"role_definitions":            "role definition",
	"role_team_assignments":       "role assignment",
	"role_user_assignments":       "role assignment",
	"roles":                       "role",
	"root_groups":                 "group",
	"routes":                      "route",
	"schedules":                   "schedule",
	"service_clusters":            "service cluster",
	"service_keys":                "service key",
	"service_nodes":               "service node",
	"service_types":               "service type",
	"services":                    "service",
	"settings":                    "settings category",
	"success_nodes":               "workflow node",
	"system_job_templates":        "cleanup job template",
	"system_jobs":                 "cleanup job",
	"teams":                       "team",
	"tokens":                      "token",
	"ui_plugin_routes":            "plugin route",
	"users":                       "user",
	"versions":                    "collection version",
	"workflow_approval_templates": "approval step",
	"workflow_approvals":          "workflow approval",
	"workflow_job_nodes":          "workflow job node",
	"workflow_job_template_nodes": "workflow node",
	"workflow_job_templates":      "workflow template",
	"workflow_jobs":               "workflow job",
	"workflow_nodes":              "workflow node",
}

func noun(collection string) string {
	if strings.HasPrefix(collection, "notification_templates_") {
		collection = "notification_templates"
	}
	return cmp.Or(nouns[collection], "object")
}

// a gives a collection's noun with its article.
func a(collection string) string {
	word := noun(collection)
	if strings.ContainsAny(word[:1], "aeioOH") {
		return "an " + word
	}
	return "a " + word
}

func capital(s string) string { return strings.ToUpper(s[:1]) + s[1:] }
