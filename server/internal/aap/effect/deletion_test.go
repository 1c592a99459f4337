package effect_test

import (
	"fmt"
	"net/http"
	"testing"
)

// The inventory and both outcomes are those of a live AWX.
func TestAGroupsDeletionNamesWhatGoesAndWhatMoves(t *testing.T) {
	a := start(t, "", map[string]any{
		"GET groups/2/":           `{"id":2,"name":"mid","summary_fields":{"inventory":{"id":1,"name":"Lab"}}}`,
		"GET groups/2/all_hosts/": list(),
		"GET inventories/1/script/": `{"all":{"children":["kid","mid","other","shared","top"]},
			"top":{"children":["mid"]},
			"mid":{"hosts":["both","only"],"children":["kid","shared"]},
			"kid":{"hosts":["deep","deepboth"]},
			"other":{"hosts":["both","deepboth"],"children":["shared"]}}`,
	})
	for call, words := range map[string][]string{
		`DELETE groups/2/`: {
			"Hosts deleted with it: 2 deep | only\n", "Child groups deleted with it: 1 kid\n",
			"Hosts that move up: to top both\n", "Child groups that move up: to top shared\n",
		},
		`POST inventories/1/groups/ {"id":2,"disassociate":true}`: {
			"!deleted with it", "Hosts that move up: to top both | only\n", "groups that move up: to top kid | shared\n",
		},
	} {
		contains(t, call, render(a.preview(t, call)), words...)
	}
}

func TestADeletionNamesTheRolesOnTheObject(t *testing.T) {
	a := shop(t)
	a.set("GET role_user_assignments/", list())
	a.set("GET role_team_assignments/", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		contains(t, "the query", r.URL.RawQuery, "object_id=3", "content_type__model=jobtemplate")
		fmt.Fprint(w, list(`{"id":1,"summary_fields":{"team":{"name":"Ops"},"role_definition":{"name":"Runner"}}}`))
	}))
	const call = `DELETE job_templates/3/`
	contains(t, call, render(a.preview(t, call)), "Role assignments deleted with it: 1 Ops: Runner")

	a.set("GET role_team_assignments/", http.StatusNotFound)
	contains(t, call, render(a.preview(t, call)), "!Role assignments")
}

func TestAConvergingStepIsShownToWaitForAllItsParents(t *testing.T) {
	const call = `POST workflow_job_templates/8/launch/ {}`
	link := `POST workflow_job_template_nodes/1/success_nodes/ {"id":3}`
	converge := `PATCH workflow_job_template_nodes/3/ {"all_parents_must_converge":true}`
	contains(t, call, render(shop(t, link).preview(t, call)), "if 1 succeeds, if 2 succeeds")
	contains(t, call, render(shop(t, link, converge).preview(t, call)), "if 1 succeeds and if 2 succeeds")
}
