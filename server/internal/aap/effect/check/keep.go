package check

import (
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/lookup"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/operation"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
	"github.com/aap-mcp/aap-mcp/server/internal/rest"
)

var workflowPatch = operation.AnyOf(`controller PATCH workflow_job_templates/#`)

// workflowPrompts share one column of a workflow template, which AWX builds anew
// from the request alone. A schedule's or a node's starts from what is stored.
var workflowPrompts = []string{"limit", "scm_branch", "job_tags", "skip_tags"}

// keepWorkflowPrompts sends the stored prompts along with those that an edit
// changes, since AWX would erase them.
func (c checker) keepWorkflowPrompts() error {
	omitted := slices.DeleteFunc(slices.Clone(workflowPrompts), func(field string) bool {
		_, given := c.body[field]
		return given
	})
	if len(omitted) == 0 || len(omitted) == len(workflowPrompts) {
		return nil
	}
	stored, err := lookup.Get[model.Template](c.reader, c.op.Object)
	if err != nil {
		return fmt.Errorf("AAP erases a workflow's %q in this edit unless they are sent too, "+
			"and they cannot be read: %w", omitted, err)
	}
	for _, field := range omitted {
		// Empty text is a value too: unlike null, it overrides that of the steps.
		if option := stored.Option(field); option.Set {
			c.body[field] = option.Text
		}
	}
	return nil
}

// refusePromptsOfEmptyNode is for a workflow node that runs no template. AWX
// drops its prompts in silence, so a template given later would run without them.
func (c checker) refusePromptsOfEmptyNode() error {
	var stored model.StoredLaunch // a node keeps its prompts when its template is deleted
	if c.op.Edits() {
		var err error
		stored, err = lookup.Get[model.StoredLaunch](c.reader, c.op.Object)
		if err != nil || !stored.Template.IsNull() {
			return err
		}
	}
	sent := c.write.Sent().Options()
	for _, field := range []string{"limit", "job_tags", "skip_tags", "inventory", "job_type"} {
		if value := sent.Option(field).Text; value != "" && value != stored.Option(field).Text {
			return fmt.Errorf("AAP would drop %s, since there is no template to run; "+
				"give unified_job_template in the same call", field)
		}
	}
	return nil
}

// refuseLostWrapper is for stored variables whose only name is "variables". Sent
// back, they look like the wrapper that is taken off such a body.
func (c checker) refuseLostWrapper() error {
	stored, err := c.reader.Fields(c.op.Path)
	if err != nil && rest.Status(err) != http.StatusNotFound { // what is absent has nothing to lose
		return fmt.Errorf("cannot read the variables that this would replace: %w", err)
	}
	if _, wrapped := stored["variables"]; wrapped && len(stored) == 1 && c.body["variables"] == nil {
		return errors.New(`the only stored variable is named "variables", ` +
			"which this tool takes for a wrapper and drops. " +
			"Edit the variables field of the host, group or inventory instead")
	}
	return nil
}
