package demo

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/internal/distinct"
)

// slot names the place that a credential takes in a run: one for each type, and for each vault id.
func slot(credential *row) string {
	return text(credential.fields["credential_type"]) + " " + text(orEmpty(credential.fields["inputs"])["vault_id"])
}

func (a *aap) fitsJobs(credential *row) bool {
	kind := text(a.follow(credential, "credential_type").fields["kind"])
	return slices.Contains([]string{"ssh", "vault", "cloud", "net", "kubernetes"}, kind)
}

// undisplaced returns the credentials among own whose slots none of given takes.
func undisplaced(own, given []*row) []*row {
	slots := each(given, slot)
	return where(own, func(r *row) bool { return !slices.Contains(slots, slot(r)) })
}

func runCredentials(template *row, given config) []*row {
	added := given.links["credentials"]
	return slices.Concat(undisplaced(template.links["credentials"], added), added)
}

// passwords names what credentials ask for at launch.
func passwords(credentials []*row) []string {
	needed := []string{}
	for _, credential := range credentials {
		inputs := orEmpty(credential.fields["inputs"])
		for name, value := range inputs {
			switch {
			case value != "ASK":
			case name == "password":
				needed = append(needed, "ssh_password")
			case text(inputs["vault_id"]) != "":
				needed = append(needed, name+"."+text(inputs["vault_id"]))
			default:
				needed = append(needed, name)
			}
		}
	}
	slices.Sort(needed)
	return needed
}

func missingPasswords(credentials []*row, body object) []string {
	given := merged(body, orEmpty(body["credential_passwords"]))
	return slices.DeleteFunc(passwords(credentials), func(name string) bool { return text(given[name]) != "" })
}

// launchOptions answers a GET of launch/.
func (a *aap) launchOptions(template *row) object {
	asks, required := object{}, []string{}
	for option := range prompts {
		maps.Copy(asks, pick(template.fields, askField(option)))
	}
	for _, q := range questions(template) {
		if q["required"] == true {
			required = append(required, q.variable())
		}
	}
	out := merged(asks, object{
		"defaults":                     a.launchDefaults(template),
		"survey_enabled":               questions(template) != nil,
		"variables_needed_to_start":    required,
		"can_start_without_user_input": len(required) == 0,
		template.kind.Type + "_data":   pick(template.fields, "id", "name", "description"),
	})
	if !template.is("job_templates") {
		return out
	}
	needed := passwords(template.links["credentials"])
	prompted := slices.Contains(slices.Collect(maps.Values(asks)), any(true))
	return merged(out, object{
		"passwords_needed_to_start":    needed,
		"inventory_needed_to_start":    template.fields["inventory"] == nil,
		"credential_needed_to_start":   false,
		"can_start_without_user_input": len(required)+len(needed) == 0 && !prompted,
	})
}

func (a *aap) launchDefaults(template *row) object {
	defaults := pick(template.fields, slices.Collect(maps.Keys(prompts))...)
	defaults["inventory"] = object{"id": nil, "name": nil}
	if template.is("job_templates") {
		defaults["execution_environment"] = object{}
		defaults["instance_groups"] = []object{}
	}
	idAndName := func(r *row) object { return pick(r.fields, "id", "name") }
	for _, field := range []string{"inventory", "execution_environment"} {
		if template.fields[field] != nil {
			defaults[field] = idAndName(a.follow(template, field))
		}
	}
	if len(template.links["labels"]) > 0 {
		defaults["labels"] = each(template.links["labels"], idAndName)
	}
	if len(template.links["credentials"]) > 0 {
		defaults["credentials"] = each(template.links["credentials"], func(r *row) object {
			vault := pick(orEmpty(r.fields["inputs"]), "vault_id")
			shown := merged(pick(r.fields, "id", "name", "credential_type"), vault)
			shown["passwords_needed"] = passwords([]*row{r})
			return shown
		})
	}
	return defaults
}

// launch drops what a job template does not prompt for and runs all the same, as AWX does.
func (a *aap) launch(r request, template *row) reply {
	offered, refusal := a.readConfig(template.kind, r.body)
	if refusal != nil {
		return *refusal
	}
	s := a.sortOptions(template, offered)
	if template.is("job_templates") {
		maps.Copy(s.faults, a.jobFaults(template, offered, s.taken, r.body))
	}
	refusal = s.refusal(template.is("workflow_job_templates"))
	if refusal != nil {
		return *refusal
	}
	return a.started(http.StatusCreated, a.start(template, s.taken, nil), object{"ignored_fields": s.ignored})
}

// jobFaults holds the complaints that only the launch of a job template makes.
func (a *aap) jobFaults(template *row, offered, taken config, body object) object {
	faults := object{}
	project := a.follow(template, "project")
	if project != nil && project.fields["status"] == "failed" && project.fields["scm_update_on_launch"] != true {
		faults["playbook"] = []string{"Missing a revision to run due to failed project update."}
	}
	given, hasCredentials := offered.links["credentials"]
	added := taken.links["credentials"]
	slots := distinct.Sorted(each(added, slot))
	switch {
	case len(slots) < len(added):
		faults["credentials"] = []string{"Cannot assign multiple credentials of one type."}
	case len(where(added, a.fitsJobs)) < len(added):
		faults["credentials"] = []string{"A job cannot use this kind of credential."}
	case hasCredentials && undisplaced(template.links["credentials"], given) != nil:
		faults["credentials"] = []string{"A credential of the template can be replaced at launch, but not left out."}
	}
	missing := missingPasswords(runCredentials(template, taken), body)
	if len(missing) > 0 {
		faults["passwords_needed_to_start"] = missing
	}
	return faults
}

// started is the reply to a launch, which repeats the new id under its type.
func (a *aap) started(status int, run *row, more object) reply {
	return reply{status, merged(a.view(run), object{run.kind.Type: run.id}, more)}
}

func (a *aap) failedHosts(job *row) []string {
	failed := where(a.children(job, "job_host_summaries"), func(summary *row) bool {
		return summary.fields["failed"] == true && summary.fields["host"] != nil
	})
	hosts := each(failed, func(summary *row) *row { return a.follow(summary, "host") })
	return each(byName(hosts), (*row).name)
}

// savedPrompts is what a job was launched with, as create_schedule/ gives it.
func (a *aap) savedPrompts(job *row) object {
	given := a.current(job.given)
	saved := merged(given.fields)
	for name, id := range given.fields {
		if references[name] != "" {
			saved[name] = brief(a.find(references[name], id))
		}
	}
	if len(given.vars) > 0 {
		saved["extra_vars"] = given.vars
	}
	for name, rows := range given.links {
		switch {
		case rows == nil:
		case name == "labels":
			saved[name] = counted(rows)
		default:
			saved[name] = each(rows, brief)
		}
	}
	return saved
}

// relaunch starts the template as it is now under what the first launch gave, prompted for or not.
func (a *aap) relaunch(r request, old *row) reply {
	given := a.current(old.given)
	fixed := merged(pick(old.fields, "job_slice_number", "job_slice_count"), object{"launch_type": "relaunch"})
	var refusal *reply
	switch old.kind.name {
	case "ad_hoc_commands":
		r.body = old.fields
		return a.create(r, old.kind, nil, nil)
	case "jobs":
		refusal = a.checkRelaunch(r, old)
		if r.body["hosts"] == "failed" {
			given.fields["limit"] = strings.Join(a.failedHosts(old), ",")
		}
	case "workflow_jobs":
		refusal = a.checkSlices(old)
	default:
		return noRoute
	}
	if refusal != nil {
		return *refusal
	}
	var run *row
	if template := a.follow(old, "unified_job_template"); template != nil {
		run = a.start(template, given, fixed)
	} else {
		run = a.repeat(old)
	}
	if old.is("workflow_jobs") {
		return reply{http.StatusCreated, a.view(run)}
	}
	return a.started(http.StatusCreated, run, nil)
}

func (a *aap) checkRelaunch(r request, job *row) *reply {
	missing := missingPasswords(job.links["credentials"], r.body)
	hosts := cmp.Or(text(r.body["hosts"]), "all")
	switch {
	case hosts != "all" && hosts != "failed":
		return new(invalid("hosts", "%q is not a valid choice.", hosts))
	case len(missing) > 0:
		return new(invalid("credential_passwords", "Missing passwords: %s", strings.Join(missing, ", ")))
	case job.fields["project"] == nil || job.fields["inventory"] == nil:
		return new(invalid("errors", "The job's project or inventory is gone."))
	case hosts == "failed" && len(a.failedHosts(job)) == 0:
		return problem("hosts", "Cannot relaunch because previous job had 0 failed hosts.")
	}
	return nil
}

// checkSlices refuses the relaunch of a sliced job that its template alone would now cut otherwise.
func (a *aap) checkSlices(workflow *row) *reply {
	if workflow.fields["is_sliced_job"] != true {
		return nil
	}
	template, inventory := a.follow(workflow, "job_template"), a.follow(workflow, "inventory")
	if template == nil || inventory == nil {
		return problem("detail", "The sliced job's template or inventory is gone.")
	}
	count := min(len(a.children(inventory, "hosts")), number(template.fields["job_slice_count"]))
	if count != len(a.children(workflow, "workflow_job_nodes")) {
		return problem("detail", "Cannot relaunch sliced workflow job after slice count has changed.")
	}
	return nil
}
