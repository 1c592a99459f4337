package model

// User has the flags that give a user everything.
type User struct {
	Superuser       bool `json:"is_superuser"`
	SystemAuditor   bool `json:"is_system_auditor"`
	PlatformAuditor bool `json:"is_platform_auditor"` // the gateway's name for it
}

// RoleDefinition is a set of permissions.
type RoleDefinition struct {
	Object
	ContentType string   `json:"content_type"` // empty for a role on the whole platform
	Permissions []string `json:"permissions"`
}

// Assignment gives a user or a team a role.
type Assignment struct {
	Object
	ContentType string `json:"content_type"`
	ObjectID    ID     `json:"object_id"`
}

// Resource is a user, a team or an organization under the id that all services share.
type Resource struct {
	Name     string `json:"name"`
	SharedID string `json:"ansible_id"`
}

// Credential is one of the controller's credentials.
type Credential struct {
	Object
	CredentialType ID             `json:"credential_type"`
	Inputs         map[string]any `json:"inputs"` // as its type declares them
}

// Excludes reports two credentials that surely cannot be used together: those of one
// type, except for vaults, which need only differ in an id that another system may supply.
func (c Credential) Excludes(other Credential) bool {
	if c.CredentialType == "" || c.CredentialType != other.CredentialType {
		return false
	}
	id, _ := c.Inputs["vault_id"].(string)
	return c.Kind != "vault" || id != "" && other.Inputs["vault_id"] == id
}

// PasswordsNeeded names those that it prompts for, as a launch takes them.
func (c Credential) PasswordsNeeded() []string {
	vault := "vault_password"
	if id, _ := c.Inputs["vault_id"].(string); id != "" {
		vault += "." + id
	}
	var needed []string
	for _, password := range []struct{ input, atLaunch string }{
		{"password", "ssh_password"},
		{"become_password", "become_password"},
		{"ssh_key_unlock", "ssh_key_unlock"},
		{"vault_password", vault},
	} {
		if c.Inputs[password.input] == "ASK" {
			needed = append(needed, password.atLaunch)
		}
	}
	return needed
}

// CredentialType declares the inputs of its credentials.
type CredentialType struct {
	Inputs struct {
		Fields []Input `json:"fields"`
	} `json:"inputs"`
}

// Input is one field of a credential type.
type Input struct {
	ID        string `json:"id"`
	Secret    bool   `json:"secret"`
	Multiline bool   `json:"multiline"`
}
