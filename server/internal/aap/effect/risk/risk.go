// Package risk says how much harm an operation can do, before its arguments are
// known. The checks of a call may raise that, and never lower it.
package risk

import (
	"net/http"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/operation"
)

// Class is what can be said of every call of an operation.
type Class struct {
	Risk       approval.Risk // the least that any call has
	Escalates  bool          // some arguments make a call destructive
	AdminOnly  bool          // only a superuser can make it
	Idempotent bool
	Secret     string // a body field that is a secret, though its name does not say so
}

var (
	query = operation.AnyOf(
		`controller POST (analytics/.*|schedules/preview)`,
		`lightspeed POST ai/(chat|streaming_chat|completions|contentmatches|explanations.*|generations.*)`,
	)
	access = operation.AnyOf(
		`\w+ \w+ (roles?|authenticators?|service_index|tokens|applications)([_/].*)?`,
		`\w+ \w+ .*/(roles|users|admins|add_role|remove_role|awx_tokens)(/.*)?`,
		`\w+ \w+ (users(/#)?|me)`,
		`galaxy \w+ groups.*`,
	)
	platform = operation.AnyOf(
		`\w+ \w+ (settings|config|feature_flags)(/.*)?`,
		`(controller|eda) \w+ (credential_types|(execution|decision)_environments|instances|instance_groups)(/#)?`,
		`controller POST organizations/#/execution_environments`,
		`controller POST (instances/#/instance_groups|instance_groups/#/instances)`,
		`gateway \w+ (ca_certificates|http_ports|routes|services|service_\w+|ui_plugin_routes)(/.*)?`,
		`lightspeed \w+ (wca/.*|telemetry)`,
	)
	adminOnly = operation.AnyOf(
		`(controller|gateway) \w+ (settings|config)(/.*)?`,
		`(controller|gateway) POST organizations`,
		`controller \w+ (credential_types(/#)?|instances(/#|/#/health_check)?)`,
		`controller \w+ (system_jobs/.*|system_job_templates/#/(launch|schedules))`,
		`controller POST instance_groups`,
		`gateway \w+ (authenticators|authenticator_\w+|ca_certificates|feature_flags|http_ports|routes)(/.*)?`,
		`gateway \w+ (services|service_(clusters|keys|nodes|types)|ui_plugin_routes)(/.*)?`,
	)

	destructive = []operation.Rule{
		operation.Minting, operation.Removing, operation.AdHoc, operation.Cleanup, operation.Approve,
		operation.Mirror, access, platform,
	}
	escalating = []operation.Rule{
		operation.JobLaunch, operation.WorkflowLaunch, operation.WorkflowRelaunch, operation.BulkLaunch,
		operation.StoresLaunch, operation.CredentialTest, operation.HolderEdit, operation.SurveyEdit,
	}
)

// plainSecrets are Class.Secret, by signature. AAP never shows them again.
var plainSecrets = map[string]string{
	"controller POST config":      "manifest",
	"eda POST auth/token/refresh": "refresh",
	"lightspeed POST wca/apikey":  "key",
}

// Of classifies an operation. What it does not know is a write, unless it is a GET.
func Of(op operation.Operation) Class {
	if onlyReads(op) {
		return Class{Risk: approval.Read, Idempotent: true}
	}
	class := Class{
		Risk:       approval.Write,
		AdminOnly:  op.Is(adminOnly),
		Secret:     plainSecrets[op.Signature],
		Idempotent: op.Edits() || op.Method == http.MethodDelete,
	}
	if op.Is(destructive...) && !op.Is(operation.Probe) {
		class.Risk = approval.Destructive
	} else {
		class.Escalates = op.Links() || op.Is(escalating...)
	}
	return class
}

func onlyReads(op operation.Operation) bool {
	switch op.Method {
	case http.MethodGet, http.MethodHead, http.MethodOptions:
		return !op.Is(operation.Trigger, operation.Minting)
	}
	return op.Is(query)
}
