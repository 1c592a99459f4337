package rehearsal

import (
	"context"
	"slices"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
)

func (s *stage) survey(ctx context.Context, template ref) (object, error) {
	if replaced := s.last(surveyed, template); replaced != nil {
		return replaced.fields, nil
	}
	if s.origin(template) != nil {
		return object{}, nil
	}
	return s.fromAAP(ctx, template.request("survey_spec"))
}

// launch works out what a template takes and needs at launch, as AAP does from the template itself.
func (s *stage) launch(ctx context.Context, r ref) (object, error) {
	mayAlter := func(e event) bool {
		return e.object == r || e.verb == gone || e.verb == edited && e.object.collection == "credentials"
	}
	if r.collection != model.JobTemplates && r.collection != model.WorkflowTemplates ||
		!slices.ContainsFunc(s.events, mayAlter) {
		return nil, errUnaltered
	}
	template, err := s.fields(ctx, r)
	if err != nil {
		return nil, err
	}
	launch := object{"defaults": object{}}
	if s.origin(r) == nil {
		launch, err = s.fromAAP(ctx, r.request("launch"))
		if err != nil {
			return nil, err
		}
	}
	defaults, _ := launch["defaults"].(map[string]any)
	if defaults == nil {
		return nil, model.ErrUnexpected
	}
	for field, value := range template {
		if strings.HasPrefix(field, "ask_") {
			launch[field] = value
		} else if model.IsOption(field) {
			defaults[field] = value
		}
	}
	launch[TypeOf(r.collection)+"_data"] = object{"id": template["id"], "name": template["name"]}
	defaults["labels"] = s.members(ctx, r, "labels", nil, objectsIn(defaults["labels"]))
	if r.collection == model.JobTemplates {
		launch["inventory_needed_to_start"] = template["inventory"] == nil
		defaults["credentials"], launch["passwords_needed_to_start"], err = s.credentials(ctx, r)
		if err != nil {
			return nil, err
		}
	}
	var questions []model.Question
	if template["survey_enabled"] == true {
		questions, err = s.questions(ctx, r)
	}
	launch["survey_enabled"] = len(questions) > 0
	launch["variables_needed_to_start"] = required(questions)
	return launch, err
}

// credentials gives those of a job template, and the passwords that they prompt for.
func (s *stage) credentials(ctx context.Context, template ref) (rows []object, passwords []string, err error) {
	rows, err = s.rows(ctx, template.request("credentials"))
	for _, row := range rows {
		credential, _ := model.Decode[model.Credential](scrub.Marshal(row)) // what is no credential needs none
		passwords = append(passwords, credential.PasswordsNeeded()...)
	}
	return rows, passwords, err
}

func (s *stage) questions(ctx context.Context, template ref) ([]model.Question, error) {
	stored, err := s.survey(ctx, template)
	if err != nil {
		return nil, err
	}
	survey, err := model.Decode[model.Survey](scrub.Marshal(stored))
	return survey.Questions, err
}

func required(questions []model.Question) (variables []string) {
	for _, question := range questions {
		if question.Required.IsTrue() {
			variables = append(variables, question.Variable)
		}
	}
	return variables
}
