package predict

import (
	"encoding/json"
	"errors"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/lookup"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
	"github.com/aap-mcp/aap-mcp/server/internal/distinct"
)

// PromptsOf gives what a job was launched with, as the body of a launch of its template.
func PromptsOf(r *lookup.Reader, job model.Job) (map[string]any, error) {
	path := "jobs/" + string(job.ID) + "/"
	saved, err := r.Fields(path + "create_schedule/")
	if err != nil {
		return nil, err
	}
	prompts, isObject := saved["prompts"].(map[string]any)
	if _, unknown := prompts["all"]; unknown || !isObject {
		return nil, errors.New("AAP has no record of it")
	}
	body := map[string]any{}
	for name, value := range prompts {
		switch name {
		case "inventory", "execution_environment":
			body[name] = idOf(value)
		case "instance_groups":
			body[name] = idsOf(value)
		case "credentials":
			body[name], err = withOwnCredentials(r, job.Template, idsOf(value))
		case "labels": // the prompts name only the first few
			var labels []model.Named
			labels, err = lookup.All[model.Named](r, path+"labels/")
			body[name] = numbers(model.IDs(labels))
		default:
			body[name] = value
		}
		if err != nil {
			return nil, err
		}
	}
	return body, nil
}

// idOf reads an object's summary.
func idOf(summary any) any {
	fields, _ := summary.(map[string]any)
	return fields["id"]
}

func idsOf(summaries any) (ids []any) {
	for _, item := range model.ValueOf(summaries).Items() {
		ids = append(ids, idOf(item.Raw))
	}
	return ids
}

func numbers(ids []model.ID) []any {
	list := []any{}
	for _, id := range ids {
		list = append(list, json.Number(id))
	}
	return list
}

// withOwnCredentials adds the template's credentials that none of the given ones replaces.
// AAP records only the given ones, but a launch must name them all.
func withOwnCredentials(r *lookup.Reader, template model.ID, given []any) ([]any, error) {
	launch, err := lookup.Get[struct {
		Defaults struct {
			Credentials []struct {
				ID      model.ID `json:"id"`
				Type    model.ID `json:"credential_type"`
				VaultID string   `json:"vault_id"`
			} `json:"credentials"`
		} `json:"defaults"`
	}](r, model.JobTemplates+"/"+string(template)+"/launch/")
	if err != nil {
		return nil, err
	}
	ids := model.ValueOf(given).IDs()
	taken := map[[2]string]bool{}
	for _, id := range ids {
		credential, err := lookup.ByID[model.Credential](r, "credentials", id)
		if err != nil {
			return nil, err
		}
		vault, _ := credential.Inputs["vault_id"].(string)
		taken[[2]string{string(credential.CredentialType), vault}] = true
	}
	for _, own := range launch.Defaults.Credentials {
		if !taken[[2]string{string(own.Type), own.VaultID}] {
			ids = append(ids, own.ID)
		}
	}
	return numbers(distinct.Sorted(ids)), nil
}
