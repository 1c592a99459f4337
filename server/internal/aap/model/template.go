package model

import (
	"cmp"
	"encoding/json"
)

// Options decide where a run goes and what it does there.
type Options struct {
	Inventory ID       `json:"inventory,omitzero"`
	JobType   Optional `json:"job_type,omitzero"`
	Limit     Optional `json:"limit,omitzero"`
	Branch    Optional `json:"scm_branch,omitzero"`
	JobTags   Optional `json:"job_tags,omitzero"`
	SkipTags  Optional `json:"skip_tags,omitzero"`
}

// OptionNames are the names in the API of the fields of Options.
var OptionNames = []string{"inventory", "job_type", "limit", "scm_branch", "job_tags", "skip_tags"}

// OptionWords say each of OptionNames as a person would.
var OptionWords = map[string]string{
	"inventory": "inventory", "job_type": "job type", "limit": "limit",
	"scm_branch": "branch", "job_tags": "job tags", "skip_tags": "skip tags",
}

// Only leaves out the options whose names keep refuses.
func (o Options) Only(keep func(name string) bool) Options {
	kept := func(name string) Optional {
		if keep(name) {
			return o.Option(name)
		}
		return Optional{}
	}
	return Options{
		Inventory: ID(kept("inventory").Text), JobType: kept("job_type"), Limit: kept("limit"),
		Branch: kept("scm_branch"), JobTags: kept("job_tags"), SkipTags: kept("skip_tags"),
	}
}

// Option gives one by its name in the API.
func (o Options) Option(name string) Optional {
	return map[string]Optional{
		"inventory":  {Text: string(o.Inventory), Set: o.Inventory != ""},
		"job_type":   o.JobType,
		"limit":      o.Limit,
		"scm_branch": o.Branch,
		"job_tags":   o.JobTags,
		"skip_tags":  o.SkipTags,
	}[name]
}

// Tuning is what a job and its template have beside Options.
type Tuning struct {
	ExecutionEnvironment ID          `json:"execution_environment"`
	DiffMode             bool        `json:"diff_mode"`
	Forks                json.Number `json:"forks"`
	Timeout              json.Number `json:"timeout"`
	Verbosity            json.Number `json:"verbosity"`
	StartAtTask          string      `json:"start_at_task"`
	ForceHandlers        bool        `json:"force_handlers"`
	UseFactCache         bool        `json:"use_fact_cache"`
}

// Prompts say which of a template's values a launch may replace.
type Prompts struct {
	AskCredentials          bool `json:"ask_credential_on_launch"`
	AskDiffMode             bool `json:"ask_diff_mode_on_launch"`
	AskExecutionEnvironment bool `json:"ask_execution_environment_on_launch"`
	AskVariables            bool `json:"ask_variables_on_launch"`
	AskForks                bool `json:"ask_forks_on_launch"`
	AskInstanceGroups       bool `json:"ask_instance_groups_on_launch"`
	AskInventory            bool `json:"ask_inventory_on_launch"`
	AskSlices               bool `json:"ask_job_slice_count_on_launch"`
	AskJobTags              bool `json:"ask_tags_on_launch"`
	AskJobType              bool `json:"ask_job_type_on_launch"`
	AskLabels               bool `json:"ask_labels_on_launch"`
	AskLimit                bool `json:"ask_limit_on_launch"`
	AskBranch               bool `json:"ask_scm_branch_on_launch"`
	AskSkipTags             bool `json:"ask_skip_tags_on_launch"`
	AskTimeout              bool `json:"ask_timeout_on_launch"`
	AskVerbosity            bool `json:"ask_verbosity_on_launch"`
}

// Asks reports whether a launch may give the named option, and whether there is such an option.
func (p Prompts) Asks(name string) (asks, isOption bool) {
	asks, isOption = map[string]bool{
		"credentials":           p.AskCredentials,
		"diff_mode":             p.AskDiffMode,
		"execution_environment": p.AskExecutionEnvironment,
		"extra_vars":            p.AskVariables,
		"forks":                 p.AskForks,
		"instance_groups":       p.AskInstanceGroups,
		"inventory":             p.AskInventory,
		"job_slice_count":       p.AskSlices,
		"job_tags":              p.AskJobTags,
		"job_type":              p.AskJobType,
		"labels":                p.AskLabels,
		"limit":                 p.AskLimit,
		"scm_branch":            p.AskBranch,
		"skip_tags":             p.AskSkipTags,
		"timeout":               p.AskTimeout,
		"verbosity":             p.AskVerbosity,
	}[name]
	return asks, isOption
}

// Takes is Asks for a name that is known to be an option's.
func (p Prompts) Takes(name string) bool {
	asks, _ := p.Asks(name)
	return asks
}

// IsOption reports the name of a launch option.
func IsOption(name string) bool {
	_, isOption := Prompts{}.Asks(name)
	return isOption
}

// PromptField is the name in the API of the setting that lets a launch give an option.
func PromptField(option string) string {
	irregular := map[string]string{"job_tags": "tags", "credentials": "credential", "extra_vars": "variables"}
	return "ask_" + cmp.Or(irregular[option], option) + "_on_launch"
}

// Template is a job template or a workflow template.
type Template struct {
	Object
	Options
	Prompts
	Tuning
	Slices        int    `json:"job_slice_count"`
	Playbook      string `json:"playbook"`
	Project       ID     `json:"project"`
	Become        bool   `json:"become_enabled"`
	ExtraVars     Value  `json:"extra_vars"`
	SurveyEnabled bool   `json:"survey_enabled"`
	Modified      string `json:"modified"` // by an edit; a run or a new survey leaves it
}

// Launch is what a template takes and needs at launch.
type Launch struct {
	Prompts
	Defaults        Defaults `json:"defaults"`
	JobTemplate     Named    `json:"job_template_data"`
	Workflow        Named    `json:"workflow_job_template_data"`
	SurveyEnabled   bool     `json:"survey_enabled"`
	NeedsInventory  bool     `json:"inventory_needed_to_start"`
	PasswordsNeeded []string `json:"passwords_needed_to_start"`
	VariablesNeeded []string `json:"variables_needed_to_start"`
}

// Defaults are a template's own values for the launch options.
type Defaults struct {
	Options
	ExtraVars            Value       `json:"extra_vars"`
	ExecutionEnvironment ID          `json:"execution_environment"`
	DiffMode             Value       `json:"diff_mode"`
	Forks                json.Number `json:"forks"`
	Slices               json.Number `json:"job_slice_count"`
	Timeout              json.Number `json:"timeout"`
	Verbosity            json.Number `json:"verbosity"`
	Credentials          []Named     `json:"credentials"`
	InstanceGroups       []Named     `json:"instance_groups"`
	Labels               []Named     `json:"labels"`
}

// Text gives an option that has one value, by its name in the API.
func (d Defaults) Text(name string) string {
	further := map[string]string{
		"extra_vars":            d.ExtraVars.Text(),
		"execution_environment": string(d.ExecutionEnvironment),
		"diff_mode":             d.DiffMode.Text(),
		"forks":                 d.Forks.String(),
		"job_slice_count":       d.Slices.String(),
		"timeout":               d.Timeout.String(),
		"verbosity":             d.Verbosity.String(),
	}
	return cmp.Or(d.Option(name).Text, further[name])
}

// List gives an option that is a list of objects, by its name in the API.
func (d Defaults) List(name string) []ID {
	lists := map[string][]Named{"credentials": d.Credentials, "instance_groups": d.InstanceGroups, "labels": d.Labels}
	return IDs(lists[name])
}
