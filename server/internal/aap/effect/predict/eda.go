package predict

import (
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/api"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/lookup"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
	"github.com/aap-mcp/aap-mcp/server/internal/rest"
)

// inEDA is what an organization has there. The gateway deletes it in every service.
var inEDA = []Dependents{
	{"EDA activations", Deleted, api.EDA + "activations/", "organization_id"},
	{"EDA projects", Deleted, api.EDA + "projects/", "organization_id"},
	{"EDA credentials", Deleted, api.EDA + "eda-credentials/", "organization_id"},
	{"EDA decision environments", Deleted, api.EDA + "decision-environments/", "organization_id"},
	{"EDA event streams", Deleted, api.EDA + "event-streams/", "organization_id"},
}

// credentialUsers lists what uses a credential. With it, a filter is the type of user.
const credentialUsers = api.EDA + "eda-credentials/#/"

var edaDependents = map[string][]Dependents{
	"organizations": inEDA,
	"projects": {
		{"Activations", Uses, api.EDA + "activations/", "project_id"},
		{"Rulebooks", Deleted, api.EDA + "rulebooks/", "project_id"},
	},
	"decision_environments": {{"Activations", Uses, api.EDA + "activations/", "decision_environment_id"}},
	"event_streams":         {{"Activations", Uses, api.EDA + "event-streams/#/activations/", ""}},
	"credential_types":      {{"Credentials", OfType, api.EDA + "eda-credentials/", "credential_type_id"}},
	"eda_credentials": {
		{"Activations", Uses, credentialUsers, "Activation"},
		{"Projects", Uses, credentialUsers, "Project"},
		{"Decision environments", Uses, credentialUsers, "DecisionEnvironment"},
		{"Event streams", Uses, credentialUsers, "EventStream"},
	},
}

// findInEDA applies each filter itself, since EDA ignores one that its version lacks.
func (d Dependents) findInEDA(r *lookup.Reader, object model.Object) (found []model.Named, err error) {
	id := object.ID
	if d.filter == "organization_id" {
		id, err = edaOrganization(r, object.Label())
		if id == "" {
			return nil, err
		}
	}
	if !id.Numeric() {
		return nil, model.ErrUnexpected
	}
	path := strings.Replace(d.path, "#", string(id), 1)
	if d.path == credentialUsers {
		credential, err := lookup.Get[model.EDAObject](r, path, "refs", "true")
		for _, user := range credential.Users {
			if user.Type == d.filter {
				found = append(found, user.Named)
			}
		}
		return found, err
	}
	rows, err := lookup.All[model.EDAObject](r, path)
	for _, row := range rows {
		if d.filter == "" || row.PointsTo(d.filter) == id {
			found = append(found, row.Named)
		}
	}
	return found, err
}

// edaOrganization gives EDA's own id for an organization, or "" if it has none.
func edaOrganization(r *lookup.Reader, name string) (model.ID, error) {
	organizations, err := lookup.All[model.Named](r, api.EDA+"organizations/", "name", name) // a prefix
	if rest.Status(err) == http.StatusNotFound {
		return "", nil // the platform has no EDA
	}
	at := slices.IndexFunc(organizations, func(o model.Named) bool { return o.Name == name })
	if at < 0 {
		return "", err
	}
	return organizations[at].ID, err
}

// withIDs gives a stored object the ids that a body sets, where EDA returns the whole object instead.
func withIDs(stored, body map[string]any) map[string]any {
	idOf := func(related any) any {
		if object, isObject := related.(map[string]any); isObject {
			return object["id"]
		}
		return related
	}
	stored = maps.Clone(stored)
	for field := range body {
		name, isID := strings.CutSuffix(field, "_id")
		switch related := stored[name].(type) {
		case map[string]any:
			if isID {
				delete(stored, name)
				stored[field] = idOf(related)
			}
		case []any:
			if field == model.EDACredentials {
				ids := make([]any, len(related))
				for i, credential := range related {
					ids[i] = idOf(credential)
				}
				stored[field] = ids
			}
		}
	}
	return stored
}
