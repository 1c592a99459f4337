package model

import "cmp"

// Named is an object as another one's summary gives it.
type Named struct {
	ID          ID     `json:"id"`
	Name        string `json:"name"`
	Username    string `json:"username"`
	Hostname    string `json:"hostname"`
	Identifier  string `json:"identifier"`
	Description string `json:"description"`
	Kind        string `json:"kind"` // such as "smart" for an inventory, or "ssh" for a credential
}

// Label is what people call the object. It is empty for none.
func (n Named) Label() string {
	label := cmp.Or(n.Name, n.Username, n.Hostname, n.Identifier, n.Description)
	if label == "" && n.ID != "" {
		return "id " + string(n.ID)
	}
	return label
}

// Labels gives the label of each object.
func Labels[T interface{ Label() string }](objects []T) []string {
	labels := make([]string, len(objects))
	for i, object := range objects {
		labels[i] = object.Label()
	}
	return labels
}

// IDs gives the id of each object.
func IDs(objects []Named) []ID {
	ids := make([]ID, len(objects))
	for i, object := range objects {
		ids[i] = object.ID
	}
	return ids
}

// Object has what objects of any kind and service have in common.
type Object struct {
	Named
	Type    string  `json:"type"`
	Summary Summary `json:"summary_fields"`
}

// Label calls a workflow node, which has no name, by what it runs.
func (o Object) Label() string {
	return cmp.Or(o.Name, o.Username, o.Hostname, o.Summary.Template.Name, o.Named.Label())
}

// Summary names the objects that one points to.
type Summary struct {
	Organization         Named   `json:"organization"`
	Project              Named   `json:"project"`
	SourceProject        Named   `json:"source_project"`
	Credential           Named   `json:"credential"`
	Credentials          []Named `json:"credentials"`
	WebhookCredential    Named   `json:"webhook_credential"`
	SourceCredential     Named   `json:"source_credential"`
	TargetCredential     Named   `json:"target_credential"`
	CredentialType       Named   `json:"credential_type"`
	ExecutionEnvironment Named   `json:"execution_environment"`
	Workflow             Named   `json:"workflow_job_template"`
	SourceWorkflowJob    Named   `json:"source_workflow_job"`
	User                 Named   `json:"user"`
	Team                 Named   `json:"team"`

	Inventory struct {
		Named
		Organization ID   `json:"organization_id"`
		HasSources   bool `json:"has_inventory_sources"`
		TotalHosts   *int `json:"total_hosts"`
	} `json:"inventory"`
	// Capabilities say what the user may do with this token. Each is nil where AAP does not say.
	Capabilities struct {
		Start *bool `json:"start"`
		Edit  *bool `json:"edit"`
	} `json:"user_capabilities"`
	Template struct {
		Named
		RunType string `json:"unified_job_type"`
	} `json:"unified_job_template"`
	Groups struct {
		First []Named `json:"results"`
	} `json:"groups"`
	Labels struct {
		First []Named `json:"results"`
	} `json:"labels"`

	// Of a role assignment.
	RoleDefinition Named `json:"role_definition"`
	ContentObject  Named `json:"content_object"`

	// Of a role in the controller's older API.
	ResourceType string `json:"resource_type"`
	ResourceName string `json:"resource_name"`
}

// Reference is a field that holds another object's id.
type Reference struct {
	Field, Collection string
	In                func(Summary) Named // the object that a stored one points to; nil where no summary has it
}

// References are those that objects of several kinds have.
var References = []Reference{
	{"organization", "organizations", func(s Summary) Named { return s.Organization }},
	{"inventory", "inventories", func(s Summary) Named { return s.Inventory.Named }},
	{"project", "projects", func(s Summary) Named { return s.Project }},
	{"source_project", "projects", func(s Summary) Named { return s.SourceProject }},
	{"credential", "credentials", func(s Summary) Named { return s.Credential }},
	{"webhook_credential", "credentials", func(s Summary) Named { return s.WebhookCredential }},
	{"credential_type", "credential_types", func(s Summary) Named { return s.CredentialType }},
	{"execution_environment", "execution_environments", func(s Summary) Named { return s.ExecutionEnvironment }},
	{"workflow_job_template", "workflow_job_templates", func(s Summary) Named { return s.Workflow }},
	{"user", "users", func(s Summary) Named { return s.User }},
	{"team", "teams", func(s Summary) Named { return s.Team }},
}

// Row is one of a list's objects, with what tells runs of the same name apart.
type Row struct {
	Object
	Status  string `json:"status"`
	Started string `json:"started"`
}

// Inventory is an inventory of any kind.
type Inventory struct {
	Object
	HasSources bool `json:"has_inventory_sources"`
	TotalHosts *int `json:"total_hosts"`
}

// SyncedSource is an inventory source, with what its sync may take away.
type SyncedSource struct {
	Object
	Overwrite     bool `json:"overwrite"`
	OverwriteVars bool `json:"overwrite_vars"`
}

// Member is a host or a group.
type Member struct {
	Object
	Inventory ID `json:"inventory"`
}

// VariableHolder is a host, a group, an inventory or a template.
type VariableHolder struct {
	Object
	Variables Optional `json:"variables"`
	ExtraVars Optional `json:"extra_vars"` // a template's
}

// Project is a source of playbooks.
type Project struct {
	Object
	SCMType         string `json:"scm_type"` // empty for a folder on the controller
	Branch          string `json:"scm_branch"`
	Revision        string `json:"scm_revision"`
	UpdatesOnLaunch bool   `json:"scm_update_on_launch"`
}
