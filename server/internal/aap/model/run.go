package model

// Job is a run of a job template.
type Job struct {
	Object
	Options
	Tuning
	Status          string   `json:"status"`
	Finished        string   `json:"finished"`
	Revision        string   `json:"scm_revision"`
	Command         string   `json:"job_args"` // only in a detail, as is EventsStored
	EventsStored    *bool    `json:"event_processing_finished"`
	Template        ID       `json:"job_template"`
	Playbook        string   `json:"playbook"`
	Project         ID       `json:"project"`
	ExtraVars       Value    `json:"extra_vars"`
	PasswordsNeeded []string `json:"passwords_needed_to_start"`
	Created         string   `json:"created"`
	Slice           int      `json:"job_slice_number"` // from 1, or 0 for a job that is not sliced
	Slices          int      `json:"job_slice_count"`
}

// SavedLaunch has the options that a job was given, from its create_schedule/.
type SavedLaunch struct {
	Given *struct {
		Options
		ExtraVars   Value   `json:"extra_vars"`
		Credentials []Named `json:"credentials"` // beside the template's
		Unknown     Value   `json:"all"`         // present if AAP did not keep them
	} `json:"prompts"`
}

// HostSummary is how a job ended on one host.
type HostSummary struct {
	Name    string `json:"host_name"` // as it was in the run
	Host    Value  `json:"host"`      // null once the host is deleted
	Summary struct {
		Host Named `json:"host"`
	} `json:"summary_fields"`
}

// WorkflowJob is a run of a workflow template, a bulk launch, or the slices of a job template.
type WorkflowJob struct {
	Object
	Options
	Template    ID     `json:"workflow_job_template"`
	ExtraVars   Value  `json:"extra_vars"`
	LaunchedBy  Named  `json:"launched_by"`
	Created     string `json:"created"`
	LaunchType  string `json:"launch_type"`
	Sliced      bool   `json:"is_sliced_job"`
	JobTemplate ID     `json:"job_template"` // if it is sliced
}

// TemplatePath is below the controller's root.
func (j WorkflowJob) TemplatePath() string { return WorkflowTemplates + "/" + string(j.Template) + "/" }

// Approval is a step of a workflow job that waits for a person.
type Approval struct {
	Object
	Status string `json:"status"`
}

// Command is a run of one module.
type Command struct {
	Object
	Options
	Module     string `json:"module_name"`
	Arguments  string `json:"module_args"`
	Become     bool   `json:"become_enabled"`
	Credential ID     `json:"credential"`
	ExtraVars  Value  `json:"extra_vars"`
}

// Created is the reply to a write that makes an object or starts a run.
type Created struct {
	Object
	URL string `json:"url"` // the object's own path, except in EDA and the hub
}

// IsRun reports a job, a workflow job, a command or an update.
func (o Object) IsRun() bool {
	switch o.Type {
	case "job", "workflow_job", "ad_hoc_command", "project_update", "inventory_update", "system_job":
		return true
	}
	return false
}

// CreatedHosts is the reply to a bulk creation of hosts.
type CreatedHosts struct {
	Hosts []Named `json:"hosts"`
}
