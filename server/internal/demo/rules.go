package demo

import (
	"cmp"
	"crypto/rand"
	"net/http"
	"slices"
	"strings"
)

// applyRules checks what is peculiar to a kind, and fills in the fields that follow from others.
func (a *aap) applyRules(d draft) *reply {
	switch d.kind.name {
	case "hosts", "groups":
		return a.checkMember(d)
	case "inventory_sources":
		if d.fields["source"] == "scm" && d.fields["source_project"] == nil {
			return new(invalid("source_project", "A source of the type scm needs a project."))
		}
	case "projects":
		return a.checkProject(d)
	case "job_templates":
		return a.checkJobTemplate(d)
	case "workflow_job_templates":
		dropOtherPrompts(d)
	case "workflow_job_template_nodes":
		return a.checkNode(d)
	case "schedules":
		return a.checkSchedule(d)
	case "credentials":
		return a.checkCredential(d)
	case "notification_templates":
		return a.checkNotifier(d)
	case "users":
		d.fields["password"] = encrypted
	case "ad_hoc_commands":
		return a.checkCommand(d)
	}
	return nil
}

// checkMember checks a host or a group. Ansible cannot tell the two apart by name.
func (a *aap) checkMember(d draft) *reply {
	other := "groups"
	if d.is("groups") {
		other = "hosts"
		d.fields["inventory"] = cmp.Or(d.before("inventory"), d.fields["inventory"]) // a move is ignored
	}
	inventory := a.follow(d.row, "inventory")
	host, port, _ := strings.Cut(d.name(), ":")
	hasPort := d.is("hosts") && strings.Count(d.name(), ":") == 1
	switch {
	case d.old != nil && d.before("inventory") != d.fields["inventory"]:
		return new(refuse(http.StatusForbidden, "Unable to change inventory on a host."))
	case inventory.fields["kind"] != "":
		return new(invalid("inventory", "A smart or constructed inventory has no members of its own."))
	case d.is("groups") && (d.name() == "all" || d.name() == "_meta"):
		return new(invalid("name", "Invalid group name."))
	case a.named(inventory, other, d.name()) != nil:
		return new(invalid("__all__", "One of the inventory's %s has that name.", other))
	case hasPort && (number(port) < 1 || number(port) > 65535):
		return new(invalid("name", "Invalid port specification: %s", port))
	case hasPort:
		d.fields["name"] = host
		vars := variables(d.fields["variables"])
		vars["ansible_ssh_port"] = number(port)
		d.fields["variables"] = asJSON(vars)
	}
	return nil
}

// named returns the child of an object that has a name, or nil.
func (a *aap) named(parent *row, list, name string) *row {
	for _, child := range a.children(parent, list) {
		if child.name() == name {
			return child
		}
	}
	return nil
}

func overridesBranch(template *row) bool {
	return template.fields["scm_branch"] != "" || template.fields["ask_scm_branch_on_launch"] == true
}

func (a *aap) checkProject(d draft) *reply {
	credential := a.follow(d.row, "credential")
	switch {
	case d.fields["scm_type"] != "" && d.fields["scm_url"] == "":
		return new(invalid("scm_url", "SCM URL is required."))
	case d.fields["scm_type"] == "git" && credential != nil && credential.fields["kind"] != "scm":
		return new(invalid("credential", "Credential kind must be 'scm'."))
	case d.old == nil || d.fields["allow_override"] == true:
	case slices.ContainsFunc(a.children(d.old, "job_templates"), overridesBranch):
		return new(invalid("allow_override", "A job template overrides this project's branch."))
	}
	return nil
}

// playbooksOf lists a project's playbooks, which AWX knows only after a sync.
func (a *aap) playbooksOf(project *row) []string {
	if project.syncs() && project.fields["scm_revision"] == "" {
		return []string{}
	}
	return a.playbooks()
}

func (a *aap) checkJobTemplate(d draft) *reply {
	project := a.follow(d.row, "project")
	switch {
	case project == nil:
		return new(invalid("project", "Job Templates must have a project assigned."))
	case d.fields["inventory"] == nil && d.fields["ask_inventory_on_launch"] != true:
		return new(invalid("inventory", "You must either set a default value or ask to prompt on launch."))
	case d.fields["inventory"] == nil && d.fields["host_config_key"] != "":
		return new(invalid("host_config_key", "A callback needs an inventory."))
	case project.fields["allow_override"] == true:
	case !slices.Contains(a.playbooksOf(project), text(d.fields["playbook"])):
		return new(invalid("playbook", "Playbook not found for project."))
	case overridesBranch(d.row):
		return new(invalid("scm_branch", "Project does not allow overriding branch."))
	}
	d.fields["organization"] = project.fields["organization"]
	return nil
}

// dropOtherPrompts does as AWX, which keeps these four fields of a workflow in
// one column: an edit that sets any of them erases those that it leaves out.
func dropOtherPrompts(d draft) {
	names := []string{"limit", "scm_branch", "job_tags", "skip_tags"}
	if !slices.ContainsFunc(names, func(name string) bool { return d.sent[name] != nil }) {
		return
	}
	for _, name := range names {
		d.fields[name] = d.sent[name]
	}
}

func (a *aap) checkNode(d draft) *reply {
	if d.old != nil {
		d.fields["workflow_job_template"] = d.before("workflow_job_template")
	}
	d.fields["identifier"] = cmp.Or(text(d.fields["identifier"]), strings.ToLower(rand.Text()))
	if d.fields["unified_job_template"] != nil {
		return a.checkSaved(d)
	}
	if d.old == nil { // a new node with nothing to run keeps no prompts
		kept := pick(d.fields, "workflow_job_template", "identifier", "all_parents_must_converge")
		d.fields = merged(d.kind.Fields, kept)
	}
	return nil
}

func (a *aap) checkCredential(d draft) *reply {
	credentialType := a.follow(d.row, "credential_type")
	team := a.find("teams", d.body["team"])
	owners := without([]*row{a.follow(d.row, "organization"), team, a.find("users", d.body["user"])}, nil)
	switch {
	case d.old == nil && len(owners) != 1:
		return new(invalid("detail", "Give exactly one of user, team and organization."))
	case d.old == nil && team != nil:
		d.fields["organization"] = team.fields["organization"]
	case d.old != nil && d.before("credential_type") != d.fields["credential_type"] && a.usersOf(d.old) != nil:
		return new(invalid("credential_type", "The type of a credential in use cannot change."))
	}
	d.fields["kind"] = credentialType.fields["namespace"]
	d.fields["cloud"] = credentialType.fields["kind"] == "cloud"
	if !d.gives("inputs") {
		return nil
	}
	inputs := orEmpty(d.fields["inputs"])
	known := objects(orEmpty(credentialType.fields["inputs"])["fields"])
	for name, value := range inputs {
		i := slices.IndexFunc(known, func(input object) bool { return input["id"] == name })
		kept := orEmpty(d.before("inputs"))[name]
		switch {
		case i < 0:
			return new(invalid("inputs", "This type of credential has no input %s.", name))
		case known[i]["secret"] != true || value == "" || value == "ASK":
		case value != encrypted:
			inputs[name] = conceal(value)
		case d.old == nil:
			return new(invalid("inputs", "%s is a reserved keyword, and cannot be used for %s.", encrypted, name))
		case kept == nil:
			return &crashed
		default:
			inputs[name] = kept
		}
	}
	d.fields["inputs"] = inputs
	return nil
}

func (a *aap) checkNotifier(d draft) *reply {
	if !d.gives("notification_configuration") {
		return nil
	}
	wanted := a.world.Notifiers[text(d.fields["notification_type"])]
	settings := merged(wanted, orEmpty(d.fields["notification_configuration"]))
	for name := range wanted {
		if settings[name] == nil {
			return new(invalid("__all__", "The notification configuration lacks %s.", name))
		}
	}
	for name, value := range pick(settings, "password", "token") {
		if value == encrypted {
			settings[name] = cmp.Or(orEmpty(d.before("notification_configuration"))[name], value)
		} else if value != "" {
			settings[name] = conceal(value)
		}
	}
	d.fields["notification_configuration"] = settings
	return nil
}

func (a *aap) checkCommand(d draft) *reply {
	module := text(d.fields["module_name"])
	allowed, _ := a.world.Settings["jobs"]["AD_HOC_COMMANDS"].([]any)
	switch {
	case !slices.Contains(allowed, any(module)):
		return new(invalid("module_name", "%q is not a valid choice.", module))
	case (module == "command" || module == "shell") && d.fields["module_args"] == "":
		return new(invalid("module_args", "No argument passed to %s module.", module))
	case a.follow(d.row, "credential").fields["kind"] != "ssh":
		return new(invalid("credential", "An ad hoc command needs a machine credential."))
	}
	d.fields["name"] = module
	return nil
}
