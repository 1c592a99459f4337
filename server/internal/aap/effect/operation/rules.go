package operation

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// A Rule matches an operation's whole signature.
type Rule func() *regexp.Regexp

// AnyOf makes a Rule of regular expressions, in which # stands for a path value.
func AnyOf(patterns ...string) Rule {
	return Lazy("^(?:" + strings.Join(patterns, "|") + ")$")
}

// Lazy compiles an expression on first use, which keeps the program's start quick.
func Lazy(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

// Is reports whether any of the rules matches.
func (o Operation) Is(rules ...Rule) bool {
	return slices.ContainsFunc(rules, func(rule Rule) bool { return rule().MatchString(o.Signature) })
}

// The operations that start a run, now or later.
var (
	JobLaunch        = AnyOf(`controller POST job_templates/#/launch`)
	WorkflowLaunch   = AnyOf(`controller POST workflow_job_templates/#/launch`)
	BulkLaunch       = AnyOf(`controller POST bulk/job_launch`)
	JobRelaunch      = AnyOf(`controller POST jobs/#/relaunch`)
	WorkflowRelaunch = AnyOf(`controller POST workflow_jobs/#/relaunch`)
	AdHoc            = AnyOf(`controller POST ((.*/)?ad_hoc_commands|ad_hoc_commands/#/relaunch)`)
	Cleanup          = AnyOf(`controller POST system_job_templates/#/(launch|schedules)`)
	Approve          = AnyOf(`controller POST workflow_approvals/#/approve`)
	InventorySync    = AnyOf(`controller POST (inventory_sources/#/update|inventories/#/update_inventory_sources)`)
	// StoresLaunch creates or edits a schedule or a workflow node.
	StoresLaunch = AnyOf(
		`controller (POST|PUT|PATCH) (schedules|workflow_job_template_nodes)(/#)?`,
		`controller POST \w+/#/(schedules|(workflow|success|failure|always)_nodes)`,
	)
)

// The operations that may change what later runs do.
var (
	// HolderEdit edits something that stores the options of runs.
	HolderEdit = AnyOf(`controller (PUT|PATCH) ((workflow_)?job_templates|schedules|workflow_job_template_nodes)/#`)
	NodeLink   = AnyOf(`controller POST workflow_job_template_nodes/#/(success|failure|always)_nodes`)
)

// Other operations that several packages treat apart.
var (
	// Trigger is a GET that wakes AAP's scheduler.
	Trigger = AnyOf(`controller GET debug/\w+_manager`)
	// Minting answers with a new secret.
	Minting = AnyOf(
		`(controller|gateway) POST (.*/)?(personal_|authorized_)?tokens`,
		`(controller|gateway) POST (.*/)?(applications|service_keys|session|webhook_key)`,
		`controller GET instances/#/install_bundle`,
		`(eda|galaxy) POST auth/(token|token/refresh|login|session/login)`,
		`galaxy GET token`,
	)
	Removing = AnyOf(
		`\w+ DELETE .*`,
		`\w+ \w+ .*/(disassociate|unassign|object_delete|host_delete)`,
	)
	BulkCreate = AnyOf(`controller POST bulk/host_create`)
	BulkDelete = AnyOf(`controller POST bulk/host_delete`)
	// OwningList is a sub-list that deletes what is disassociated from it.
	OwningList = AnyOf(
		`controller POST inventories/#/(hosts|groups|root_groups)`,
		`controller POST organizations/#/(teams|notification_templates|execution_environments)`,
	)
	// Probe contacts another system but stores nothing.
	Probe          = AnyOf(`\w+ POST (.*/test|config/subscriptions)`)
	CredentialTest = AnyOf(`\w+ POST (eda_)?credentials/#/test`)
	SurveyEdit     = AnyOf(`controller POST \w+/#/survey_spec`)
	// Mirror is a sync of the hub, which removes what its remote does not have.
	Mirror = AnyOf(`galaxy POST (.*/)?sync`)
)

var (
	// partialPut changes only the keys that it sends. The gateway's settings have no PATCH.
	partialPut = AnyOf(`gateway PUT settings/#`)
	// A subList takes a "disassociate" key. So does any later one, hence the rule by shape.
	subList = AnyOf(`controller POST \w+/#/\w+`)
	verb    = AnyOf(
		`.*/(launch|relaunch|cancel|copy|test|update|update_inventory_sources|approve|deny|health_check)`,
		`.*/(callback|github|gitlab|bitbucket_dc|survey_spec|webhook_key|create_\w+)`,
	)
)
