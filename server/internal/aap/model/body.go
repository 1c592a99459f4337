package model

// Body has the fields of a write's body that a check or a preview reads. Each is
// a Value, since it is the caller who chose its type, and AAP that judges it.
type Body struct {
	ID          Value `json:"id"`
	Name        Value `json:"name"`
	Username    Value `json:"username"`
	Hostname    Value `json:"hostname"`
	Identifier  Value `json:"identifier"`
	Description Value `json:"description"`

	// Of a launch, a schedule or a workflow node.
	Template             Value `json:"unified_job_template"`
	Workflow             Value `json:"workflow_job_template"`
	Inventory            Value `json:"inventory"`
	JobType              Value `json:"job_type"`
	Limit                Value `json:"limit"`
	Branch               Value `json:"scm_branch"`
	JobTags              Value `json:"job_tags"`
	SkipTags             Value `json:"skip_tags"`
	Credentials          Value `json:"credentials"`
	ExecutionEnvironment Value `json:"execution_environment"`
	InstanceGroups       Value `json:"instance_groups"`
	Labels               Value `json:"labels"`
	DiffMode             Value `json:"diff_mode"`
	Forks                Value `json:"forks"`
	Slices               Value `json:"job_slice_count"`
	Timeout              Value `json:"timeout"`
	Verbosity            Value `json:"verbosity"`
	ExtraVars            Value `json:"extra_vars"`
	ExtraData            Value `json:"extra_data"`
	Rule                 Value `json:"rrule"`
	Enabled              Value `json:"enabled"`

	Jobs  Value `json:"jobs"`  // of a bulk launch
	Hosts Value `json:"hosts"` // ids to delete, objects to create, or "failed" in a relaunch

	// Of an ad hoc command.
	Module     Value `json:"module_name"`
	Arguments  Value `json:"module_args"`
	Become     Value `json:"become_enabled"`
	Credential Value `json:"credential"`

	// Of a credential.
	CredentialType Value `json:"credential_type"`
	Inputs         Value `json:"inputs"`

	// Of a change to who may do what.
	RoleDefinition  Value `json:"role_definition"`
	User            Value `json:"user"`
	UserSharedID    Value `json:"user_ansible_id"`
	Team            Value `json:"team"`
	TeamSharedID    Value `json:"team_ansible_id"`
	ObjectID        Value `json:"object_id"`
	ObjectSharedID  Value `json:"object_ansible_id"`
	Instances       Value `json:"instances"` // the ids that the gateway links
	Scope           Value `json:"scope"`
	Superuser       Value `json:"is_superuser"`
	SystemAuditor   Value `json:"is_system_auditor"`
	PlatformAuditor Value `json:"is_platform_auditor"`
}

// ReadBody copies the known fields out of a decoded body.
func ReadBody(fields map[string]any) Body {
	var body Body
	_ = decodeExactly(fields, &body) // decoded JSON encodes, and a Value takes anything
	return body
}

// Rows reads each item of a list as a body of its own.
func (v Value) Rows() []Body {
	var rows []Body
	for _, item := range v.Items() {
		fields, _ := item.Raw.(map[string]any)
		rows = append(rows, ReadBody(fields))
	}
	return rows
}

// Label is what the object that the body creates will be called.
func (b Body) Label() string {
	return Named{
		ID: b.ID.ID(), Name: b.Name.Text(), Username: b.Username.Text(), Hostname: b.Hostname.Text(),
		Identifier: b.Identifier.Text(), Description: b.Description.Text(),
	}.Label()
}

// Options are those that the body sets.
func (b Body) Options() Options { return b.Edit(Options{}) }

// Edit gives stored options as the body leaves them. A null takes one away.
func (b Body) Edit(stored Options) Options {
	edit := func(option Optional, sent Value) Optional {
		if !sent.Present {
			return option
		}
		return Optional{Text: sent.Text(), Set: sent.Raw != nil}
	}
	edited := Options{
		Inventory: stored.Inventory,
		JobType:   edit(stored.JobType, b.JobType),
		Limit:     edit(stored.Limit, b.Limit),
		Branch:    edit(stored.Branch, b.Branch),
		JobTags:   edit(stored.JobTags, b.JobTags),
		SkipTags:  edit(stored.SkipTags, b.SkipTags),
	}
	if b.Inventory.Present {
		edited.Inventory = b.Inventory.ID()
	}
	return edited
}

// Command reads the body of an ad hoc command.
func (b Body) Command() Command {
	return Command{
		Options: b.Options(), Module: b.Module.Text(), Arguments: b.Arguments.Text(),
		Become: b.Become.MayBeTrue(), Credential: b.Credential.ID(), ExtraVars: b.ExtraVars,
	}
}
