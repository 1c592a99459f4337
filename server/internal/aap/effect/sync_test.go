package effect_test

import (
	"net/http"
	"testing"
)

func TestASyncIsShownWhereverItRuns(t *testing.T) {
	const (
		keeps      = `{"id":33,"name":"Cloud","summary_fields":{"inventory":{"id":2,"name":"Staging"}}}`
		overwrites = `{"id":33,"name":"Cloud","overwrite":true,"overwrite_vars":true,
			"summary_fields":{"inventory":{"id":2,"name":"Staging"}}}`
		sourced = `{"id":2,"name":"Staging","has_inventory_sources":true}`
	)
	type call struct{ tool, arguments string }
	launch := call{"job_templates_launch_create", `{"id":8}`}
	workflow := call{"workflow_job_templates_launch_create", `{"id":29}`}
	update := call{"inventory_sources_update_create", `{"id":33}`}
	a := recorded(t, nil)
	for _, c := range []struct {
		call
		inventory string
		source    any
		words     []string
	}{
		{launch, sourced, keeps, []string{"warning: The inventory may sync", "Hosts: 2 of 2 for now", "!DELETED"}},
		{launch, sourced, overwrites, []string{"no longer lists are DELETED"}},
		{launch, `{"id":2,"kind":"constructed"}`, keeps, []string{"Hosts: 2 of 2 for now", "DELETED"}},
		{launch, `{"id":2}`, overwrites, []string{"!sync", "!for now"}},
		{workflow, sourced, overwrites, []string{"stage01, stage02 for now; the inventory may sync first", "DELETED"}},
		{workflow, sourced, http.StatusInternalServerError, []string{"unknown: Where or with what"}},
		{call{"job_templates_schedules_create", `{"id":8,"name":"a","rrule":"R"}`}, sourced, keeps, []string{"may sync first"}},
		{call{"ad_hoc_commands_create", `{"inventory":2,"credential":2,"module_name":"ping"}`}, sourced, keeps, []string{"!sync", "!for now"}},
		{update, sourced, keeps, []string{"none is deleted", "!warning"}},
		{update, sourced, overwrites, []string{"warning: With overwrite on", "DELETED", "replaced, not merged"}},
		{update, sourced, http.StatusInternalServerError, []string{"unknown: Whether the sync deletes", "!none is"}},
	} {
		sources := c.source
		if source, isBody := c.source.(string); isBody {
			sources = list(source)
		}
		a.set("GET inventories/2/", c.inventory)
		a.set("GET inventory_sources/", sources)
		a.set("GET inventory_sources/33/", c.source)
		contains(t, c.tool, shownFor(t, a, c.tool, c.arguments), c.words...)
	}

	a.set("GET inventory_sources/33/", overwrites)
	a.set("GET inventories/2/inventory_sources/", list(keeps, overwrites))
	a.set("GET workflow_job_templates/29/workflow_nodes/", list(`{"id":1,"unified_job_template":33,
		"summary_fields":{"unified_job_template":{"id":33,"name":"Cloud","unified_job_type":"inventory_update"}}}`))
	contains(t, "every source", render(a.preview(t, "POST inventories/2/update_inventory_sources/")), "DELETED")
	contains(t, "a step", shownFor(t, a, workflow.tool, workflow.arguments),
		"Cloud (inventory sync); in Staging, hosts may come or go", "DELETED", "later runs there get the new hosts")
}
