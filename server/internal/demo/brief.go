package demo

import "strings"

const (
	userFields       = "username first_name last_name"
	projectFields    = "status scm_type allow_override"
	credentialFields = "kind cloud kubernetes credential_type_id"
)

// briefFields gives what summary_fields shows under a key besides the id, name and description.
var briefFields = map[string]string{
	"user": userFields, "actor": userFields, "created_by": userFields, "modified_by": userFields,
	"approved_or_denied_by": userFields,
	"project":               projectFields, "source_project": projectFields,
	"credential": credentialFields, "source_credential": credentialFields, "target_credential": credentialFields,
	"webhook_credential": credentialFields,
	"inventory": `kind organization_id total_hosts total_groups has_active_failures hosts_with_active_failures
		has_inventory_sources total_inventory_sources inventory_sources_with_failures`,
	"inventory_source":           "source status",
	"execution_environment":      "image",
	"default_environment":        "image",
	"unified_job_template":       "unified_job_type timeout",
	"workflow_approval_template": "timeout",
	"schedule":                   "next_run",
	"job":                        "type status failed elapsed",
	"source_workflow_job":        "status failed elapsed",
	"last_job":                   "status failed finished",
	"last_update":                "status failed",
	"current_update":             "status failed",
	"last_job_host_summary":      "failed",
	"role":                       "role_field",
	"role_definition":            "managed",
}

// brief is an object as summary_fields shows it under its own type.
func brief(r *row) object { return briefAs(r.kind.Type, r) }

func briefAs(key string, r *row) object {
	fields := merged(r.fields, object{
		"organization_id":    r.fields["organization"],
		"credential_type_id": r.fields["credential_type"],
		"unified_job_type":   strings.TrimSuffix(r.kind.Runs, "s"),
	})
	if !r.is("workflow_approval_templates") {
		delete(fields, "timeout")
	}
	return pick(fields, strings.Fields("id name description "+briefFields[key])...)
}
