package preview

import (
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/lookup"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
)

// machineCredential has the users that a run logs in as, and becomes.
type machineCredential struct {
	Kind   string `json:"kind"`
	Inputs struct {
		User   model.Value `json:"username"`
		Become model.Value `json:"become_username"`
	} `json:"inputs"`
}

// login says as whom a run acts. One who may only launch cannot read a credential, and then it is left open.
func (v *view) login(elevated bool, credentials ...model.ID) {
	v.forHeadline(func(l *lead) { l.elevated = elevated })
	for _, id := range credentials {
		v.inBackground(func(v *view) {
			credential, _ := lookup.ByID[machineCredential](v.reader, "credentials", id)
			user := credential.Inputs.User.Text()
			if elevated {
				user = credential.Inputs.Become.Text()
			}
			if credential.Kind == "ssh" && user != "" {
				v.minor(func() { v.fact("As the user", user) })
				v.forHeadline(func(l *lead) { l.login = user })
			}
		})
	}
}

// machineOnly picks from a template's credentials those that log in to hosts.
func machineOnly(credentials []model.Named) (ids []model.ID) {
	for _, credential := range credentials {
		if credential.Kind == "ssh" {
			ids = append(ids, credential.ID)
		}
	}
	return ids
}
