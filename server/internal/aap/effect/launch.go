package effect

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/hosts"
)

// promptFlag is the setting that lets a launch give a field.
func promptFlag(field string) string {
	odd := map[string]string{"job_tags": "tags", "credentials": "credential", "extra_vars": "variables", "extra_data": "variables"}
	return "ask_" + cmp.Or(odd[field], field) + "_on_launch"
}

var launchOptions = []string{
	"credentials", "diff_mode", "execution_environment", "extra_vars", "forks", "instance_groups", "inventory", "job_slice_count",
	"job_tags", "job_type", "labels", "limit", "scm_branch", "skip_tags", "timeout", "verbosity",
}

// runs checks whatever starts a run, now or later, or stores what one goes by.
func (c checker) runs() error {
	switch {
	case jobLaunch.has(c.op), workflowLaunch.has(c.op):
		return c.launch()
	case bulkLaunch.has(c.op):
		return c.bulkLaunch()
	case jobRelaunch.has(c.op):
		return c.relaunch()
	case workflowRelaunch.has(c.op):
		c.inspection(gjson.Result{}).nodes(c.op.object, 0)
		// The new run takes its template's nodes as they are now.
		if job, err := c.get(c.op.object); err != nil {
			c.escalate(cleanupUnknown)
		} else if id := job.Get("workflow_job_template").String(); isID(id) {
			c.inspection(gjson.Result{}).nodes("workflow_job_templates/"+id+"/", 0)
		}
		return c.only()
	case adHoc.has(c.op):
		return c.adHoc()
	case cleanup.has(c.op):
		c.escalate(cleanupWarning)
	case deferred.has(c.op):
		return c.storedLaunch()
	case workflowPatch.has(c.op):
		return c.keepWorkflowPrompts()
	case c.op.sub == "variable_data" && c.op.edits():
		return c.refuseLostWrapper()
	}
	return nil
}

// offer reads what a template takes at launch. template is its path.
func (c checker) offer(template string) (gjson.Result, error) {
	offer, err := c.get(template + "launch/")
	if err != nil {
		return offer, fmt.Errorf("cannot check what the template accepts at launch: %w", err)
	}
	return offer, nil
}

func (c checker) launch() error {
	offer, err := c.offer(c.op.object)
	if err != nil {
		return err
	}
	if err := c.options(c.op.object, offer, c.body, "extra_vars"); err != nil {
		return err
	}
	if workflowLaunch.has(c.op) {
		c.inspection(c.sent()).nodes(c.op.object, 0)
		return nil
	}
	if offer.Get("inventory_needed_to_start").Bool() && c.body["inventory"] == nil {
		return errors.New("the template has no inventory; give an inventory's id in inventory")
	}
	needed := texts(offer.Get("passwords_needed_to_start"))
	if ids := c.sent().Get("credentials"); ids.Exists() {
		needed = c.passwordsOf(texts(ids)...)
	}
	return c.needPasswords(needed, "credential_passwords")
}

// options takes unset fields out of a launch, and refuses those that AAP would
// drop while it runs the job all the same.
func (c checker) options(template string, offer gjson.Result, given map[string]any, variablesField string) error {
	var problems []string
	for _, field := range keys(given) {
		value, own := gjson.Parse(encode(given[field])), offer.Get("defaults").Map()[field]
		prompts := offer.Map()[promptFlag(field)].Bool()
		empty := erases(field, value.String())
		switch {
		case value.Type == gjson.Null, empty && own.String() == "", !empty && slices.Contains([]string{`""`, "[]", "{}"}, value.Raw):
			delete(given, field)
		case field == variablesField, field == "credential_passwords":
		case prompts && empty:
			c.escalate(erasures[field])
		case prompts:
		case !slices.Contains(launchOptions, field):
			problems = append(problems, fmt.Sprintf("%.80q is not a launch option, and AAP would ignore it; a variable goes in %s", field, variablesField))
		case repeats(value, own):
			delete(given, field)
		default:
			problems = append(problems, fmt.Sprintf("AAP would not apply %s: the template's \"Prompt on launch\" for it (%s) is off", field, promptFlag(field)))
		}
	}
	if err := c.answers(template, offer, given, variablesField); err != nil && len(problems) == 0 {
		return err
	} else if err != nil {
		problems = append(problems, err.Error())
	}
	if len(problems) > 0 {
		return errors.New(strings.Join(problems, ". Also, ") + ". Do not just leave such an option out, since the run would then differ from what was meant: ask the user, or use a template that prompts for it")
	}
	return nil
}

var erasures = map[string]string{
	"limit":     "The empty limit erases the template's own, so the run reaches the whole inventory.",
	"job_tags":  "The empty job tags erase the template's own, so every task runs.",
	"skip_tags": "The empty skip tags erase the template's own, so the tasks that it skips will run.",
}

func erases(field, value string) bool { return erasures[field] != "" && hosts.Blank(value) }

// repeats reports a value that the template has anyway.
func repeats(value, own gjson.Result) bool {
	if value.IsArray() {
		return slices.Equal(slices.Sorted(slices.Values(texts(value))), slices.Sorted(slices.Values(texts(own.Get("#.id")))))
	}
	return own.Exists() && value.String() == idOrValue(own)
}

// idOrValue reads a field that is either plain or an object with an id.
func idOrValue(field gjson.Result) string {
	if field.IsObject() {
		return field.Get("id").String()
	}
	return field.String()
}

// only refuses the fields that a relaunch would ignore.
func (c checker) only(accepted ...string) error {
	for _, field := range keys(c.body) {
		if c.body[field] == nil {
			delete(c.body, field)
		} else if !slices.Contains(accepted, field) {
			return fmt.Errorf("a relaunch repeats the run, and AAP may ignore %.80q; to change it, start a new run from the template", field)
		}
	}
	return nil
}

func (c checker) relaunch() error {
	// job_type is left off this list: a controller that does not know it would
	// make a real run of what was meant as a check.
	accepted := []string{"hosts", "credential_passwords"}
	if c.body["job_type"] == "run" {
		accepted = append(accepted, "job_type")
	}
	if err := c.only(accepted...); err != nil || !c.window {
		return err
	}
	job, _ := c.get(c.op.object) // if this fails, AAP names the missing passwords
	return c.needPasswords(texts(job.Get("passwords_needed_to_start")), "credential_passwords")
}

var adHocPasswords = []string{"ssh_password", "become_password", "ssh_key_unlock"}

func (c checker) adHoc() error {
	command := c.sent()
	switch c.op.kind {
	case "hosts", "groups":
		if !hosts.Blank(command.Get("limit").String()) {
			return fmt.Errorf("AAP would ignore limit here and run on the whole %s; use ad_hoc_commands_create with inventory and limit", noun(c.op.kind))
		}
	case "ad_hoc_commands":
		if err := c.only(adHocPasswords...); err != nil {
			return err
		}
	}
	for field, value := range c.body {
		if value == nil {
			delete(c.body, field)
		}
	}
	if !c.window {
		return nil
	}
	if c.op.kind == "ad_hoc_commands" {
		command, _ = c.get(c.op.object)
	}
	return c.needPasswords(c.passwordsOf(command.Get("credential").String()), "")
}
