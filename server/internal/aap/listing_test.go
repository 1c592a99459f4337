package aap_test

import (
	"testing"

	"github.com/aap-mcp/aap-mcp/server/internal/testenv"
)

func TestAnnotationsAreTrueToFact(t *testing.T) {
	listed := connect(t, record(t).URL, published(t)).Listed()
	type hints struct{ readOnly, destructive, idempotent bool }
	for name, want := range map[string]hints{
		"jobs_list":                         {readOnly: true, idempotent: true},
		"schedules_preview_create":          {readOnly: true, idempotent: true},
		"hosts_create":                      {},
		"hosts_partial_update":              {destructive: true, idempotent: true},
		"hosts_destroy":                     {destructive: true, idempotent: true},
		"groups_hosts_create":               {destructive: true}, // it can detach
		"instances_install_bundle_retrieve": {destructive: true}, // a GET that mints a key
	} {
		a := listed[name].Annotations
		if got := (hints{a.ReadOnlyHint, a.DestructiveHint != nil && *a.DestructiveHint, a.IdempotentHint}); got != want {
			t.Errorf("%s: got %+v, want %+v", name, got, want)
		}
	}
}

func TestOnlyAKnownOrdinaryUserMissesAdminWrites(t *testing.T) {
	for me, want := range map[string]bool{
		`{"username": "admin", "is_superuser": true}`:  true,
		`{"username": "olive", "is_superuser": false}`: false,
		`{"username": "unsaid"}`:                       true,
	} {
		instance := record(t)
		instance.replies["/api/gateway/v1/me/"] = `{"results": [` + me + `]}`
		listed := serve(t, sample(t, instance.URL, true)).Connect("/mcp", testenv.Token).Listed()
		if got := listed["settings_partial_update"] != nil; got != want || listed["job_templates_launch_create"] == nil {
			t.Errorf("%s: settings_partial_update is listed: %v", me, got)
		}
	}
}
