package operation

import (
	"cmp"
	"strings"
)

// homes are the collections behind the sub-lists that have another name.
var homes = map[string]string{
	"children":                         "groups",
	"root_groups":                      "groups",
	"galaxy_credentials":               "credentials",
	"input_inventories":                "inventories",
	"always_nodes":                     "workflow_job_template_nodes",
	"failure_nodes":                    "workflow_job_template_nodes",
	"success_nodes":                    "workflow_job_template_nodes",
	"workflow_nodes":                   "workflow_job_template_nodes",
	"notification_templates_approvals": "notification_templates",
	"notification_templates_error":     "notification_templates",
	"notification_templates_started":   "notification_templates",
	"notification_templates_success":   "notification_templates",
}

// nouns are our own words for collections. A spec may come from the server, so
// a word from a route never goes into a title.
var nouns = map[string]string{
	"activations":                 "rulebook activation",
	"activation_instances":        "activation instance",
	"ad_hoc_commands":             "ad hoc command",
	"admins":                      "administrator",
	"applications":                "OAuth application",
	"audit_rules":                 "rule audit",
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
	"feature_flags":               "feature flag",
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
	"routes":                      "route",
	"rulebooks":                   "rulebook",
	"schedules":                   "schedule",
	"service_clusters":            "service cluster",
	"service_keys":                "service key",
	"service_nodes":               "service node",
	"service_types":               "service type",
	"services":                    "service",
	"settings":                    "settings category",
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
}

const unknownNoun = "object"

// Noun is the word for one object of a collection.
func Noun(collection string) string {
	collection = strings.ReplaceAll(collection, "-", "_") // as EDA's paths have it
	return cmp.Or(nouns[collection], nouns[homes[collection]], unknownNoun)
}

// WithArticle gives the Noun with "a" or "an".
func WithArticle(collection string) string {
	word := Noun(collection)
	if strings.ContainsAny(word[:1], "aeioOH") {
		return "an " + word
	}
	return "a " + word
}
