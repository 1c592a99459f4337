package preview

import (
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/predict"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
)

const templateCopyWarning = "The copy gets none of the schedules, notifications or granted roles."

var copyWarnings = map[string]string{
	model.JobTemplates:      templateCopyWarning,
	model.WorkflowTemplates: templateCopyWarning,
	model.Projects:          templateCopyWarning,
	"inventories":           "The copy gets the hosts and groups, but none of the sources or granted roles.",
	"credentials":           "The copy gets the secrets, but none of the granted roles.",
}

// duplicate says what a copy lacks.
func (v *view) duplicate() {
	object, found := subject[model.Object](v)
	v.place(object)
	v.details()
	if v.op.Service != "controller" || copyWarnings[v.op.Kind] == "" {
		return
	}
	v.warn(copyWarnings[v.op.Kind])
	if found {
		v.allDependents(predict.Copy(v.op.Kind), object)
	}
}
