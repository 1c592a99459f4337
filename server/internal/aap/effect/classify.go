package effect

import (
	"net/http"
	"regexp"
	"strings"
	"sync"

	"github.com/aap-mcp/aap-mcp/server/approval"
)

// Class is what can be said of an operation before its arguments are known.
type Class struct {
	Risk       approval.Risk // the least that any call has
	Escalates  bool          // some arguments make a call destructive
	AdminOnly  bool          // only a superuser can make it
	Idempotent bool
	Secret     string // a body field that is a secret, though its name does not say so
}

// A rule matches a whole signature.
type rule func() *regexp.Regexp

// anyOf makes a rule of regular expressions, in which # stands for a path value.
func anyOf(patterns ...string) rule {
	return pattern("^(?:" + strings.Join(patterns, "|") + ")$")
}

// pattern compiles on first use, which keeps the program's start quick.
func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

func (r rule) has(o operation) bool { return r().MatchString(o.signature) }

var (
	queries = anyOf(
		`controller POST (analytics/.*|schedules/preview)`,
		`lightspeed POST ai/(chat|streaming_chat|completions|contentmatches|explanations.*|generations.*)`,
	)
	triggers = anyOf(`controller GET debug/\w+_manager`)
	minting  = anyOf(
		`(controller|gateway) POST (.*/)?(tokens|personal_tokens|authorized_tokens|applications|service_keys|session|webhook_key)`,
		`controller GET instances/#/install_bundle`,
		`(eda|galaxy) POST auth/(token|token/refresh|login|session/login)`,
		`galaxy GET token`,
	)
	removing = anyOf(
		`\w+ DELETE .*`,
		`\w+ \w+ .*/(disassociate|unassign|object_delete|host_delete)`,
	)
	adHoc   = anyOf(`controller POST ((.*/)?ad_hoc_commands|ad_hoc_commands/#/relaunch)`)
	cleanup = anyOf(`controller POST system_job_templates/#/(launch|schedules)`)
	approve = anyOf(`controller POST workflow_approvals/#/approve`)
	access  = anyOf(
		`\w+ \w+ (roles?|authenticators?|service_index|tokens|applications)([_/].*)?`,
		`\w+ \w+ .*/(roles|users|admins|add_role|remove_role|awx_tokens)(/.*)?`,
		`\w+ \w+ (users(/#)?|me)`,
		`galaxy \w+ groups.*`,
	)
	platform = anyOf(
		`\w+ \w+ (settings|config|feature_flags)(/.*)?`,
		`(controller|eda) \w+ (credential_types|execution_environments|decision_environments|instances|instance_groups)(/#)?`,
		`controller POST (organizations/#/execution_environments|instances/#/instance_groups|instance_groups/#/instances)`,
		`gateway \w+ (ca_certificates|http_ports|routes|services|service_\w+|ui_plugin_routes)(/.*)?`,
		`lightspeed \w+ (wca/.*|telemetry)`,
	)
	// probes contact another system but store nothing.
	probes         = anyOf(`\w+ POST (.*/test|config/subscriptions)`)
	credentialTest = anyOf(`\w+ POST (eda_)?credentials/#/test`)

	// subLists take a "disassociate" key. So does any later one, hence the rule by shape.
	subLists  = anyOf(`controller POST \w+/#/\w+`)
	verbs     = anyOf(`.*/(launch|relaunch|cancel|copy|test|update|update_inventory_sources|approve|deny|callback|github|gitlab|bitbucket_dc|health_check|survey_spec|webhook_key|create_\w+)`)
	launching = anyOf(`controller POST ((workflow_)?job_templates/#/launch|workflow_jobs/#/relaunch|bulk/job_launch)`)
	// deferred operations store a launch for later: a schedule or a workflow node.
	deferred = anyOf(
		`controller (POST|PUT|PATCH) (schedules|workflow_job_template_nodes)(/#)?`,
		`controller POST \w+/#/(schedules|(workflow|success|failure|always)_nodes)`,
	)

	adminOnly = anyOf(
		`(controller|gateway) \w+ (settings|config)(/.*)?`,
		`(controller|gateway) POST organizations`,
		`controller \w+ (credential_types(/#)?|instances(/#|/#/health_check)?|system_jobs/.*|system_job_templates/#/(launch|schedules))`,
		`controller POST instance_groups`,
		`gateway \w+ (authenticators|authenticator_\w+|ca_certificates|feature_flags|http_ports|routes|services|service_(clusters|keys|nodes|types)|ui_plugin_routes)(/.*)?`,
	)
)

// plainSecrets are Class.Secret, by signature. AAP never shows them again.
var plainSecrets = map[string]string{
	"controller POST config":      "manifest",
	"eda POST auth/token/refresh": "refresh",
	"lightspeed POST wca/apikey":  "key",
}

// Classify judges an operation by its method and route, never by its name,
// which differs between versions of a spec. What it does not know is a write,
// unless it is a GET.
func Classify(service, method, route string) Class {
	return parse(service, method, route, route).class()
}

func (o operation) class() Class {
	fetches := o.method == http.MethodGet || o.method == http.MethodHead || o.method == http.MethodOptions
	if fetches && !triggers.has(o) && !minting.has(o) || !fetches && queries.has(o) {
		return Class{Risk: approval.Read, Idempotent: true}
	}
	c := Class{
		Risk:       approval.Write,
		AdminOnly:  adminOnly.has(o),
		Secret:     plainSecrets[o.signature],
		Idempotent: o.edits() || o.method == http.MethodDelete,
	}
	for _, r := range []rule{minting, removing, adHoc, cleanup, approve, access, platform} {
		if r.has(o) && !probes.has(o) {
			c.Risk = approval.Destructive
			return c
		}
	}
	c.Escalates = o.links() || launching.has(o) || deferred.has(o) || credentialTest.has(o)
	return c
}

// links reports a POST to a sub-list, which creates, attaches or detaches.
func (o operation) links() bool { return subLists.has(o) && !verbs.has(o) }

func (o operation) edits() bool { return o.method == http.MethodPut || o.method == http.MethodPatch }
