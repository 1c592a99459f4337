package plan_test

import (
	"testing"

	"github.com/aap-mcp/aap-mcp/server/approval"
)

const launchCheck = `{"tool":"job_templates_launch_create","arguments":{"id":"Check the site"}}`

// Each plan ends in a launch, whose hosts the one question must already have right.
func TestALaunchIsShownAsEarlierStepsLeaveIt(t *testing.T) {
	for name, c := range map[string]struct{ steps, hosts string }{
		"a new limit": {`{"tool":"job_templates_partial_update","arguments":{"id":7,"limit":"db"}}`, "db01 db02"},
		"another inventory": {
			`{"tool":"job_templates_partial_update","arguments":{"id":7,"inventory":"Staging"}}`, "stage-web01",
		},
		"hosts off and on": {
			`{"tool":"hosts_partial_update","each":[{"id":2,"enabled":false},{"id":9,"enabled":true}]},
			{"tool":"groups_hosts_create","arguments":{"id":1,"requestBody":{"id":9}}}`, "old-web00 web01 web03 web04",
		},
		"hosts renamed, deleted and unlinked": {
			`{"tool":"hosts_partial_update","arguments":{"id":2,"name":"web22"}},
			{"tool":"hosts_partial_update","arguments":{"id":"web22","description":"renamed"}},
			{"tool":"hosts_destroy","arguments":{"id":3}},
			{"tool":"groups_hosts_create","arguments":{"id":1,"requestBody":{"id":4,"disassociate":true}}}`, "web01 web22",
		},
		"a child group": {
			`{"tool":"groups_children_create","arguments":{"id":1,"requestBody":{"id":3}}}`,
			"db01 db02 web01 web02 web03 web04",
		},
		"a deleted group": {`{"tool":"groups_destroy","arguments":{"id":2}}`, "web02 web03 web04"},
		"hosts in bulk": {
			`{"tool":"bulk_host_create_create","arguments":{"inventory":1,"hosts":[{"name":"n1"},{"name":"n2"}]}},
			{"tool":"groups_hosts_create","arguments":{"id":2,"requestBody":{"id":"n2"}}},
			{"tool":"bulk_host_delete_create","arguments":{"hosts":[2,3]}}`, "n2 web01 web04",
		},
	} {
		t.Run(name, func(t *testing.T) {
			_, asked := start(t).apply(1, c.steps, launchCheck)
			if got := hostsOf(lastRow(asked[0])); got != c.hosts {
				t.Errorf("the launch was shown on %q, want %q", got, c.hosts)
			}
		})
	}
}

func TestOurOwnEarlierStepsAreNoReasonToAskAgain(t *testing.T) {
	for name, c := range map[string]struct{ steps, shown string }{
		"two edits of one field": {
			`{"tool":"hosts_partial_update","arguments":{"id":1},"each":[{"description":"one "},{"description":"two"}]}`,
			`"old":"one","new":"two"`,
		},
		"variables, whole and singly": {
			`{"tool":"hosts_partial_update","arguments":{"id":1,"variables":"a: 1\n"}},
			{"tool":"edit_variables","arguments":{"kind":"host","id":1,"set":{"a":2}}},
			{"tool":"hosts_partial_update","arguments":{"id":1,"variables":{"a":3}}}`,
			`"old":"2","new":"3"`,
		},
		"an edit and a delete of what is new": {
			`{"name":"h","tool":"hosts_create","arguments":{"name":"brief","inventory":1}},
			{"tool":"hosts_partial_update","arguments":{"id":"$id:h","enabled":false}},
			{"tool":"hosts_destroy","arguments":{"id":"brief"}}`, `"old":"true","new":"false"`,
		},
		"a swap of credentials": {
			`{"tool":"job_templates_credentials_create","arguments":{"id":7},
			"each":[{"requestBody":{"id":1,"disassociate":true}},{"requestBody":{"id":2}}]},` + launchCheck,
			`Credentials","items":["Staging SSH"]`,
		},
		"a prompt that is turned on first": {
			`{"tool":"job_templates_partial_update","arguments":{"id":7,"ask_job_type_on_launch":true}},
			{"tool":"job_templates_launch_create","arguments":{"id":7,"job_type":"check"}}`, "dry",
		},
		"a copy": {
			`{"name":"c","tool":"job_templates_copy_create","arguments":{"id":6,"name":"Restart staging"}},
			{"tool":"job_templates_partial_update","arguments":{"id":"$id:c","inventory":2}},
			{"tool":"job_templates_launch_create","arguments":{"id":"$id:c","extra_vars":{"service":"shop"}}}`,
			"stage-web01",
		},
		"schedules, old and new": {
			`{"name":"s","tool":"job_templates_schedules_create","arguments":{"id":7,"name":"Nightly",
				"rrule":"DTSTART:20400101T030000Z RRULE:FREQ=DAILY;INTERVAL=1"}},
			{"tool":"schedules_partial_update","arguments":{"enabled":false},"each":[{"id":1},{"id":2},{"id":"$id:s"}]},
			{"tool":"schedules_partial_update","arguments":{"id":"Nightly","description":"by name"}},
			{"tool":"job_templates_destroy","arguments":{"id":7}}`,
			`Schedules deleted with it`,
		},
		"what AAP works out from a schedule's rule": {
			`{"tool":"schedules_partial_update","arguments":{"id":1,
				"rrule":"DTSTART;TZID=Asia/Tokyo:20400101T030000 RRULE:FREQ=DAILY;INTERVAL=1;UNTIL=20410101T000000Z"}},
			{"tool":"schedules_destroy","arguments":{"id":1}}`, "Asia/Tokyo",
		},
		"a group that is emptied first": {
			`{"tool":"groups_hosts_create","arguments":{"id":3,"requestBody":{"id":5,"disassociate":true}}},
			{"tool":"groups_destroy","arguments":{"id":3}}`, `"items":["db02"]`,
		},
		"a new workflow": {
			`{"name":"w","tool":"workflow_job_templates_create","arguments":{"name":"Gated","organization":1}},
			{"name":"gate","tool":"workflow_job_templates_workflow_nodes_create","arguments":{"id":"$id:w","identifier":"g"}},
			{"tool":"workflow_job_template_nodes_create_approval_template_create","arguments":{"id":"$id:gate","name":"Go?"}},
			{"name":"run","tool":"workflow_job_templates_workflow_nodes_create",
				"arguments":{"id":"Gated","identifier":"r","unified_job_template":7}},
			{"tool":"workflow_job_template_nodes_success_nodes_create",
				"arguments":{"id":"$id:gate","requestBody":{"id":"$id:run"}}},
			{"tool":"workflow_job_templates_launch_create","arguments":{"id":"$id:w"}}`, "if 1 succeeds: Check the site",
		},
	} {
		t.Run(name, func(t *testing.T) {
			_, asked := start(t).apply(1, c.steps)
			has(t, told(asked[0].Preview), c.shown)
			start(t, headless).confirm(c.steps)
		})
	}
}

func TestHostsAfterASyncAreUnknownUntilTheirTurn(t *testing.T) {
	t.Parallel()
	_, asked := start(t).apply(2,
		`{"tool":"inventory_sources_update_create","arguments":{"id":2}}`,
		`{"tool":"job_templates_launch_create","arguments":{"id":"Deploy to staging"}}`)
	if !asked[0].Preview.Rows[0].Waits {
		t.Error("the launch would be previewed in the middle of the sync")
	}
	has(t, told(asked[0].Preview), "Which hosts it reaches: it depends on what an earlier step does", "!stage-web01")
	has(t, hostsOf(lastRow(asked[1])), "stage-web01")
}

func TestAPlanPausesForWhatSomeoneElseHasChanged(t *testing.T) {
	r := start(t)
	steps := []string{
		`{"name":"g","tool":"groups_create","arguments":{"name":"late","inventory":1}}`, launchCheck,
		`{"tool":"groups_hosts_create","arguments":{"id":"$id:g","requestBody":{"id":1}}}`,
	}
	r.during("POST groups/", func() { r.direct("PATCH hosts/2/", `{"enabled":false}`) })
	_, asked := r.apply(2, steps...)
	again := asked[1]
	if !again.Changed || len(again.Preview.Rows) != 2 || hostsOf(again.Preview.Rows[0]) != "web01 web03 web04" {
		t.Errorf("the second question is %+v", again)
	}
	has(t, told(again.Preview), "paused after 1 of its 3 writes")
	r.expectWrites("POST groups/", "POST job_templates/7/launch/", "POST groups/6/hosts/")

	r.during("PATCH hosts/5/", func() { r.direct("PATCH job_templates/7/", `{"limit":""}`) })
	r.answerWith(func(request approval.Request) bool { return !request.Changed })
	r.Fails("apply_changes", planOf(`{"tool":"hosts_partial_update","arguments":{"id":5,"description":"x"}}`, launchCheck),
		"denied", `"writes":1`, `"outcome":"not sent"`, "undo_change")
	r.expectWrites("PATCH hosts/5/")
}
