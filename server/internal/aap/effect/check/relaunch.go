package check

import (
	"fmt"
	"maps"
	"slices"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/hosts"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/lookup"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/operation"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/predict"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
)

// refuseAllBut refuses the fields that a relaunch would ignore.
func (c checker) refuseAllBut(accepted ...string) error {
	c.dropNulls()
	for _, field := range sortedKeys(c.body) {
		if !slices.Contains(accepted, field) {
			return fmt.Errorf("a relaunch repeats the run, and AAP may ignore %.80q; "+
				"to change it, start a new run from the template", field)
		}
	}
	return nil
}

func (c checker) dropNulls() {
	maps.DeleteFunc(c.body, func(_ string, value any) bool { return value == nil })
}

// CopyWarning is for a relaunch on the failed hosts, where AAP can only copy the job.
const CopyWarning = "AAP will not limit this to the failed hosts: it has no template or no record of the launch, " +
	"and so repeats the whole job."

func (c checker) relaunch() error {
	if c.write.Sent().Hosts.Raw == "failed" {
		job, err := lookup.Get[model.Job](c.reader, c.op.Object)
		if err == nil && job.Template == "" {
			c.write.escalate(CopyWarning)
		}
	}
	if err := c.refuseAllBut("hosts", "credential_passwords"); err != nil || !c.window {
		return err
	}
	job, _ := lookup.Get[model.Job](c.reader, c.op.Object) // if this fails, AAP names the missing passwords
	return c.needPasswords(job.PasswordsNeeded, "credential_passwords")
}

func (c checker) workflowRelaunch() error {
	c.inspect(predict.Values{}).workflow(c.op.Object, 0)
	// The new run takes its template's nodes as they are now.
	job, err := lookup.Get[model.WorkflowJob](c.reader, c.op.Object)
	if err != nil {
		c.write.escalate(cleanupUnknown)
	} else if job.Template.Numeric() {
		c.inspect(predict.Values{}).workflow(job.TemplatePath(), 0)
	}
	return c.refuseAllBut()
}

// adHoc checks a new command, or the relaunch of one.
func (c checker) adHoc() error {
	command := c.write.Sent().Command()
	relaunches := c.op.Kind == "ad_hoc_commands"
	if (c.op.Kind == "hosts" || c.op.Kind == "groups") && !hosts.Blank(command.Limit.Text) {
		return fmt.Errorf("AAP would ignore limit here and run on the whole %s; "+
			"use ad_hoc_commands_create with inventory and limit", operation.Noun(c.op.Kind))
	}
	if relaunches {
		if err := c.refuseAllBut("ssh_password", "become_password", "ssh_key_unlock"); err != nil {
			return err
		}
	}
	c.dropNulls()
	if !c.window {
		return nil
	}
	if relaunches {
		command, _ = lookup.Get[model.Command](c.reader, c.op.Object) // as for a job
	}
	return c.needPasswords(c.passwordsOf(command.Credential), "")
}
