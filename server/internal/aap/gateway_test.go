package aap_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/api"
	"github.com/aap-mcp/aap-mcp/server/internal/servertest"
	"github.com/aap-mcp/aap-mcp/server/internal/testenv"
)

func TestASearchThatWouldBeIgnoredIsSentAsANameFilter(t *testing.T) {
	p := recordedPlatform(t)
	client, _ := p.connect("gateway.role_definitions_list", "gateway.users_list",
		"gateway.role_user_assignments_list", "eda.audit_rules_list")
	for name, field := range map[string]string{
		"role_definitions_list": "name", "users_list": "username", "role_user_assignments_list": "user__username",
		"audit_rules_list": "name",
	} {
		client.OK(name, `{"search": "a b"}`)
		seen := p.take()
		expect(t, seen, "!search=")
		if !strings.Contains(seen, "?"+field+"__icontains=a+b") && !strings.Contains(seen,
			"&"+field+"__icontains=a+b") {
			t.Errorf("%s sent %s", name, seen)
		}
	}
}

func TestTheGatewaysActivityStreamSaysWhoActed(t *testing.T) {
	p := recordedPlatform(t)
	client, _ := p.connect("gateway.activitystream_list")
	expect(t, client.OK("activitystream_list", `{}`), `"actor":"olive"`)
	for args, sent := range map[string]string{
		`{"created_by": "admin"}`:     "?created_by__username=admin&",
		`{"created_by": 4}`:           "?created_by=4&",
		`{"actor": "admin"}`:          "?created_by__username=admin&",
		`{"actor": ["admin", "sam"]}`: "?created_by__username__in=admin%2Csam&",
	} {
		client.OK("activitystream_list", args)
		expect(t, p.take(), sent)
	}
	client.Fails("activitystream_list", `{"search": "admin"}`, "created_by")
}

func TestTheControllersDocumentIsFoundAtEitherAddress(t *testing.T) {
	for _, address := range []string{"schema/", "docs/schema/"} {
		p := recordedPlatform(t)
		p.set(api.Controller+address, strings.Replace(tiny, "/things/", "/api/v2/things/", 1))
		p.set(api.Controller+"things/", `{"found": true}`)
		settings := servertest.Settings(p.url, "controller.things_list")
		client := start(t, settings, &servertest.Window{}).Connect("/mcp", servertest.Key)
		awaitTool(t, client, "things_list")
		expect(t, client.OK("things_list", `{}`), `"found":true`)
	}
}

func TestAWrongAddressIsGivenItsRealCause(t *testing.T) {
	base := listen(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/api/" {
			fmt.Fprint(w, `{"apis": {"gateway": "/api/gateway/"}}`)
			return
		}
		if r.Header.Get("Authorization") != "" {
			t.Errorf("%s was sent the token", r.URL.Path)
		}
		w.Header().Set("Content-Type", "text/html") // the web interface has every other path
		fmt.Fprint(w, "<html>")
	})
	for address, cause := range map[string]string{
		base + "/overview":                        "change the address to " + base,
		base + "/execution/jobs":                  "change the address to " + base,
		strings.Replace(base, "http", "https", 1): "start the address with http://",
	} {
		client := start(t, servertest.Settings(address), &servertest.Window{}).Connect("/mcp", servertest.Key)
		expect(t, client.Fails("jobs_list", `{}`), cause, "!VPN", "!"+testenv.Token)
	}
}

func TestAMapThatGivesThePlatformAwayIsWarnedOf(t *testing.T) {
	p := recordedPlatform(t)
	p.set(api.Gateway+"authenticators/1/", p.recorded["gateway.authenticator.create"])
	p.set(api.Gateway+"authenticator_maps/3/", `{"id": 3, "name": "Admins", "map_type": "is_superuser",
		"triggers": {"groups": {"has_or": ["admins"]}}}`)
	client, window := p.connect("gateway.authenticator_maps_create", "gateway.authenticator_maps_partial_update")
	const everyone = "Everyone who signs in through this authenticator "
	for fields, want := range map[string]string{
		`"map_type": "is_superuser", "triggers": {"always": {}}`: everyone + "becomes a superuser",
		`"map_type": "is_superuser", "triggers": {"never": {}}`: everyone +
			"stops being a superuser",
		`"map_type": "is_superuser", "triggers": {"groups": {"has_or": ["a"]}}`: "triggers match becomes a superuser",

		`"map_type": "role", "role": "Platform Auditor", "triggers": {"always": {}}`: everyone + "becomes an auditor",

		`"map_type": "allow", "triggers": {"never": {}}`:  "Nobody can sign in",
		`"map_type": "allow", "triggers": {"always": {}}`: `!"warnings"`,
	} {
		_, shown := asked(t, client, window, "authenticator_maps_create",
			`{"name": "m", "authenticator": 1, `+fields+`}`)
		expect(t, shown, want, `"label":"Authenticator"`)
	}
	_, shown := asked(t, client, window, "authenticator_maps_partial_update", `{"id": 3, "triggers": {"always": {}}}`)
	expect(t, shown, everyone+"becomes a superuser")
}

func TestAHubSyncIsDestructive(t *testing.T) {
	client, window := recordedPlatform(t).connect("galaxy.sync",
		"galaxy.execution_environments_repositories_content_sync")
	for name, args := range map[string]string{
		"sync": `{"path": "ops"}`, "execution_environments_repositories_content_sync": `{"base_path": "ops"}`,
	} {
		request, shown := asked(t, client, window, name, args)
		expect(t, shown, "mirrors the remote", `"target":"ops"`, `!"unknown"`)
		if request.Risk != approval.Destructive {
			t.Errorf("%s is %v", name, request.Risk)
		}
	}
}

func TestTheGatewaysSettingsKeepWhatAPutLeavesOut(t *testing.T) {
	p := recordedPlatform(t)
	p.set(api.Gateway+"settings/all/",
		`{"gateway_token_name": "X-DAB", "password_min_length": 8, "SESSION_COOKIE_AGE": 900}`)
	p.set(api.Gateway+"teams/1/", `{"id": 1, "name": "a", "description": "b", "organization": 1}`)
	client, window := p.connect("gateway.settings_update", "gateway.teams_update")
	_, shown := asked(t, client, window, "settings_update",
		`{"category_slug": "all", "requestBody": {"SESSION_COOKIE_AGE": 60}}`)
	expect(t, shown, `"900"`, "!defaults", "!Left out")
	_, shown = asked(t, client, window, "teams_update", `{"id": 1, "name": "c", "organization": 1}`)
	expect(t, shown, "back to their defaults")
}
