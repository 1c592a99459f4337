package everyday

import (
	"fmt"
	"strings"
)

func onboard(m *model, w *world) {
	web, db := numbered("~pay-web", 24), numbered("~pay-db", 6)
	m.isAsked(`Onboard ~pay in ~shop: the project ~pay-code, the inventory ~pay-hosts with %v and %v in two groups,
		the Machine credential ~pay-login, a survey for the release, and the schedule ~pay-nightly.
		Tell ~chat of failures, and give ~ops the role JobTemplate Execute.`, web, db)
	m.searchWidely("create a project, a credential and a job template")
	m.searchWidely("create an inventory with groups and hosts")
	m.searchWidely("add a survey and a schedule to a job template")
	m.search("notify when a job template fails")
	m.search("grant a team a role")
	m.discover("projects_create", "inventories_create", "groups_create", "groups_hosts_create", "credentials_create",
		"job_templates_create", "job_templates_credentials_create", "job_templates_survey_spec_create",
		"job_templates_schedules_create", "job_templates_notification_templates_error_create", "role_team_assignments_create")
	m.call("apply_changes", `{"summary":"Onboard pay","steps":[
		{"name":"code","tool":"projects_create","wait":true,
			"arguments":{"name":"~pay-code","organization":"~shop","scm_type":"git","scm_url":%q}},
		{"name":"hosts","tool":"inventories_create","arguments":{"name":"~pay-hosts","organization":"~shop"}},
		{"name":"web","tool":"groups_create","arguments":{"name":"pay_web","inventory":"$id:hosts"}},
		{"name":"db","tool":"groups_create","arguments":{"name":"pay_db","inventory":"$id:hosts"}},
		{"tool":"groups_hosts_create","arguments":{"id":"$id:web"},%s},
		{"tool":"groups_hosts_create","arguments":{"id":"$id:db"},%s},
		{"name":"login","tool":"credentials_create","arguments":{"name":"~pay-login","organization":"~shop",
			"credential_type":"Machine","inputs":{"username":"pay","password":"$ask"}}},
		{"name":"pay","tool":"job_templates_create","arguments":{"name":"~pay","project":"$id:code","inventory":"$id:hosts",
			"playbook":"deploy.yml","survey_enabled":true}},
		{"tool":"job_templates_credentials_create","arguments":{"id":"$id:pay","requestBody":{"id":"$id:login"}}},
		{"tool":"job_templates_survey_spec_create","arguments":{"id":"$id:pay","name":"","description":"",
			"spec":[{"question_name":"Release","variable":"release","type":"text","required":true,"default":"1"}]}},
		{"tool":"job_templates_schedules_create","arguments":{"id":"$id:pay","name":"~pay-nightly",
		"extra_data":{"release":"1"},
			"rrule":"DTSTART;TZID=Europe/Berlin:20900101T030000 RRULE:FREQ=DAILY;INTERVAL=1"}},
		{"tool":"job_templates_notification_templates_error_create",
		"arguments":{"id":"$id:pay","requestBody":{"id":"~chat"}}},
		{"tool":"role_team_assignments_create",
			"arguments":{"team":"~ops","role_definition":"JobTemplate Execute","object_id":"$id:pay"}}]}`,
		w.playbooks, each(`{"name":%q}`, web), each(`{"name":%q}`, db))

	template := w.find("job_templates", "pay")
	m.expect(template, "summary_fields.[project.name,inventory.name,credentials.0.name]",
		`["~pay-code","~pay-hosts","~pay-login"]`)
	m.expect(w.get("inventories/%s/script/", template.Get("inventory")), "[pay_web.hosts.#,pay_db.hosts.#]", "[24,6]")
	m.expect(w.find("credentials", "pay-login"), "inputs.password", `"$encrypted$"`)
	path := fmt.Sprintf("job_templates/%s/", template.Get("id"))
	m.expect(w.get("%ssurvey_spec/", path), "spec.#.variable", `["release"]`)
	m.expect(w.get("%sschedules/", path), "results.#.next_run", `["2090-01-01T02:00:00Z"]`)
	m.expect(w.get("%snotification_templates_error/", path), "results.#.name", `["~chat"]`)
	m.expect(w.get("%saccess_list/?username=~operator", path), "count", "1")
}

func changeVariable(m *model, w *world) {
	m.isAsked("Set workers to 8 in the group ~web.")
	m.call("edit_variables", `{"kind":"group","id":"~web","set":{"workers":8}}`)
	if got := w.get("%s", w.at("groups", "web")).Get("variables").Str; strings.TrimSpace(got) !=
		strings.TrimSpace(strings.Replace(tuning(), "workers: 4", "workers: 8", 1)) {
		m.t.Errorf("more or less than one value changed: %.300s", got)
	}
}

func disableRack(m *model, w *world) {
	m.isAsked("Disable the hosts of the group ~rack4, and then enable them again.")
	enabled := w.at("groups", "rack4") + "hosts/?enabled=true"
	hosts := m.call("hosts_list", `{"host_filter":"groups__name=~rack4","page_size":200,"select":["name"]}`)
	m.find("disable a host", "hosts_partial_update")
	out := m.call("apply_changes", `{"summary":"Take rack 4 out","steps":[
		{"tool":"hosts_partial_update","arguments":{"enabled":false},%s}]}`,
		each(`{"id":%s}`, hosts.Get("results.#.id").Array()))
	m.expect(w.get("%s", enabled), "count", "0")
	m.call("undo_change", `{"id":%s}`, out.Get("change_id").Raw)
	m.expect(w.get("%s", enabled), "count", "40")
}

// deleteByMistake is what happened before a job, in another conversation. It is not counted.
func deleteByMistake(m *model, collection, name string) {
	m.client.OK("call_tool", named(fmt.Sprintf(`{"tool_name":"%s_destroy","arguments":{"id":"~%s"}}`, collection, name)))
	m.window.Take()
	m.expect(m.world.in(m.t).find(collection, name), "id", "")
}

// undoDelete finds the newest change that names an object.
func undoDelete(m *model, name string) {
	for _, change := range m.call("list_changes", `{}`).Get("results").Array() {
		if strings.Contains(change.Raw, named("~"+name)) {
			m.call("undo_change", `{"id":%s}`, change.Get("id").Raw)
			return
		}
	}
	m.t.Fatalf("no change names %s: %s", name, m.read)
}

func restoreHost(m *model, w *world) {
	m.isAsked("The host ~db01 was deleted by mistake. Get it back.")
	before := w.find("hosts", "db01")
	deleteByMistake(m, "hosts", "db01")
	undoDelete(m, "db01")
	const kept = "[variables,inventory,summary_fields.groups.results.#.name]"
	m.expect(w.find("hosts", "db01"), kept, "%s", before.Get(kept).Raw)
}

func restoreTemplate(m *model, w *world) {
	m.isAsked("The template ~backup was deleted by mistake. Get it back, with its schedule.")
	before, schedule := w.find("job_templates", "backup"), w.find("schedules", "nightly")
	deleteByMistake(m, "job_templates", "backup")
	undoDelete(m, "backup")
	const kept = "[playbook,limit,inventory,project]"
	m.expect(w.find("job_templates", "backup"), kept, "%s", before.Get(kept).Raw)
	m.expect(w.find("schedules", "nightly"), "[rrule,enabled,summary_fields.unified_job_template.name]",
		`[%s,true,"~backup"]`, schedule.Get("rrule").Raw)
}

func copyForProduction(m *model, w *world) {
	m.isAsked("Copy ~rollback as ~rollback-production, for ~rack4 in the inventory ~production.")
	m.search("copy a job template, and edit the copy")
	if !strings.Contains(m.read, "without its schedules, notifications") {
		m.t.Fatal("nothing says that a copy loses its notifications")
	}
	m.find("a job template's failure notifications", "job_templates_notification_templates_error_list")
	notified := m.call("job_templates_notification_templates_error_list", `{"id":"~rollback"}`)
	m.discover("job_templates_copy_create", "job_templates_partial_update",
		"job_templates_notification_templates_error_create")
	m.call("apply_changes", `{"summary":"Copy the rollback for production","steps":[
		{"name":"copy","tool":"job_templates_copy_create","arguments":{"id":"~rollback","name":"~rollback-production"}},
		{"tool":"job_templates_partial_update","arguments":{"id":"$id:copy","inventory":"~production","limit":"~rack4"}},
		{"tool":"job_templates_notification_templates_error_create","arguments":{"id":"$id:copy"},%s}]}`,
		each(`{"requestBody":{"id":%s}}`, notified.Get("results.#.id").Array()))
	copied := w.find("job_templates", "rollback-production")
	m.expect(copied, "[inventory,limit,playbook]", `[%d,"~rack4","deploy.yml"]`, w.ids["production"])
	m.expect(w.get("job_templates/%s/notification_templates_error/", copied.Get("id")), "results.#.name", `["~chat"]`)
}

func deleteUnused(m *model, w *world) {
	m.isAsked("Delete those of the ~legacy templates that have never run.")
	legacy := m.call("job_templates_list", `{"search":"~legacy"}`)
	m.find("delete a job template", "job_templates_destroy")
	m.call("apply_changes", `{"summary":"Delete the unused templates","steps":[{"tool":"job_templates_destroy",%s}]}`,
		each(`{"id":%s}`, legacy.Get(`results.#(status=="never updated")#.id`).Array()))
	m.expect(w.get("job_templates/?name__startswith=~legacy"), "results.#.name", `["~legacy-report"]`)
}
