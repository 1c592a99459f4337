package effect_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"
	"go.yaml.in/yaml/v3"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/rest"
)

func TestAskIsTypedIntoItsField(t *testing.T) {
	a := recorded(t, map[string]any{
		"GET job_templates/21/survey_spec/": `{"spec":[{"variable":"env"},{"variable":"db_password"},{"variable":"word","type":"password"}]}`,
		"GET credential_types/30/":          `{"inputs":{"fields":[{"id":"kubeconfig","secret":true,"multiline":true},{"id":"url","secret":true}]}}`,
	})
	for _, c := range []struct {
		call, field string
		multiline   bool
	}{
		{`POST credentials/ {"inputs":{"username":"a","password":"$ask"}}`, "inputs.password", false},
		{`POST credentials/ {"inputs":{"ssh_key_data":"$ask"}}`, "inputs.ssh_key_data", true},
		{`POST credentials/ {"inputs":{"ssh_key_unlock":"$ask"}}`, "inputs.ssh_key_unlock", false},
		{`PATCH credentials/4/ {"inputs":{"kubeconfig":"$ask"}}`, "inputs.kubeconfig", true},
		{`POST credentials/ {"credential_type":30,"inputs":{"url":"$ask"}}`, "inputs.url", false},
		{`POST /api/lightspeed/v1/wca/apikey/ {"key":"$ask"}`, "key", false},
		{`PATCH users/2/ {"password":"$ask"}`, "password", false},
		{`PUT hosts/2/variable_data/ {"db":{"password":"$ask"}}`, "db.password", false},
		{`POST notification_templates/ {"notification_configuration":{"url":"$ask"}}`, "notification_configuration.url", false},
		{`POST job_templates/8/survey_spec/ {"spec":[{"variable":"a","type":"password","default":"$ask"}]}`, "spec.0.default", false},
		{`POST job_templates/21/launch/ {"extra_vars":{"env":"a","db_password":"b","word":"$ask"}}`, "extra_vars.word", false},
		{`POST job_templates/21/schedules/ {"extra_data":{"word":"$ask"}}`, "extra_data.word", false},
		{`POST job_templates/22/launch/ {"extra_vars":{"api_token":"$ask"}}`, "extra_vars.api_token", false},
		// A run's own passwords need no $ask.
		{`POST job_templates/23/launch/`, "credential_passwords.ssh_password", false},
		{`POST job_templates/22/launch/ {"credentials":[3]}`, "credential_passwords.ssh_password", false},
		{`POST jobs/23/relaunch/`, "credential_passwords.ssh_password", false},
		{`POST ad_hoc_commands/ {"inventory":2,"credential":3}`, "ssh_password", false},
	} {
		action := a.mustPlan(t, c.call)
		if diff := cmp.Diff([]approval.SecretField{{Name: c.field, Multiline: c.multiline}}, action.Secrets); diff != "" {
			t.Errorf("%s:\n%s", c.call, diff)
			continue
		}
		if sent := a.run(t, action, map[string]string{c.field: "FAKE-typed"}); gjson.Get(sent, c.field).Str != "FAKE-typed" {
			t.Errorf("%s sent %s", c.call, sent)
		}
		contains(t, c.call, action.Preview(t.Context()).Sends, `"$ask"`, "!FAKE-typed")
	}
	contains(t, "a survey password", render(a.preview(t, `POST job_templates/21/launch/ {"extra_vars":{"env":"a","db_password":"b","word":"FAKE-w"}}`)), "!FAKE-w")
}

func TestAskIsRefusedWhereItWouldBeShown(t *testing.T) {
	a := recorded(t, nil)
	for call, word := range map[string]string{
		`PATCH hosts/2/ {"description":"$ask"}`:                                         "in clear",
		`PATCH hosts/2/ {"variables":"note: $ask"}`:                                     "in clear",
		`PATCH hosts/2/ {"variables":"password: &p $ask\nnote: *p"}`:                    "alias",
		`PATCH hosts/2/ {"variables":"password: a$ask"}`:                                "whole value",
		`PATCH hosts/2/ {"variables":"password: |\n  $ask\n"}`:                          "whole value",
		`PATCH hosts/2/ {"variables":"password: $ask\n["}`:                              "whole value",
		`PATCH hosts/2/ {"variables":"$ask"}`:                                           "whole value",
		`PATCH hosts/2/ {"variables":"$ask: 1"}`:                                        "whole value",
		`PATCH hosts/2/ {"variables":"{\"password\":\"\\u0024ask\"}"}`:                  "whole value",
		`PATCH hosts/2/ {"password":"$ask","description":"$ask-0"}`:                     "whole value",
		`PATCH projects/6/ {"scm_url":"https://a:$ask@git.example/a"}`:                  "whole value",
		`POST credentials/ {"inputs":{"username":"$ask"}}`:                              "in clear",
		`POST ad_hoc_commands/ {"module_args":"$ask"}`:                                  "in clear",
		`POST job_templates/21/launch/ {"extra_vars":{"env":"$ask","db_password":"a"}}`: "in clear",
	} {
		a.refuses(t, call, word)
	}

	a.noWindow = true
	a.refuses(t, `PATCH users/2/ {"password":"$ask"}`, "no window")
	a.refuses(t, `POST job_templates/23/launch/`, "ssh_password", "no window")
	a.mustPlan(t, `POST job_templates/23/launch/ {"credential_passwords":{"ssh_password":"given"}}`)
}

func TestATypedSecretStaysOneValueInsideText(t *testing.T) {
	a := start(t, "", nil)
	for _, text := range []string{
		"# keep this: $ask\nport: 80\ndb_password: $ask # and this\n", "port: 80\r\ndb_password: '$ask'\r\n",
		"{port: 80, db_password: $ask}", `{"port": 80, "db_password": "$ask"}`,
	} {
		for _, secret := range []string{`a"b\c`, "a\nport: 1", "it's # so: [", "$1 \"$ask-0\"", "é😀\u0085\u007f\u2028x", "-----BEGIN\r\nAA\r\n"} {
			action := a.mustPlan(t, "PATCH hosts/2/ "+asJSON(map[string]string{"variables": text}))
			sent := gjson.Get(a.run(t, action, map[string]string{"variables.db_password": secret}), "variables").Str
			var got map[string]any
			if err := yaml.Unmarshal([]byte(sent), &got); err != nil || !cmp.Equal(got, map[string]any{"port": 80, "db_password": secret}) {
				t.Errorf("%q with %q became %q (%v)", text, secret, sent, err)
			}
			if json.Valid([]byte(text)) != json.Valid([]byte(sent)) || strings.Count(text, "this") != strings.Count(sent, "this") {
				t.Errorf("%q lost its form: %q", text, sent)
			}
		}
	}
}

func TestATypedSecretNeverComesBack(t *testing.T) {
	const secret = `FAKE-ty"ped-value`
	a := start(t, "", nil)
	action := a.mustPlan(t, `PATCH users/2/ {"password":"$ask"}`)
	typed := map[string]string{"password": secret}
	outcome := action.Send(t.Context(), typed)
	if result, err := outcome.Result, outcome.Err; err != nil || !slices.Contains(result.Known, secret) {
		t.Errorf("known %q, error %v", result.Known, err)
	}

	for reason, want := range map[string]string{"bad " + secret: "withheld", "near ...ped-val": "withheld", "too short": "too short"} {
		a.set("PATCH users/2/", http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(http.StatusBadRequest)
			fmt.Fprint(w, asJSON(map[string]string{"detail": reason}))
		}))
		err := action.Send(t.Context(), typed).Err
		if rest.Status(err) != http.StatusBadRequest {
			t.Fatalf("error %v", err)
		}
		contains(t, reason, err.Error(), want, "!ped-val")
	}
}

func TestAValueThatCannotBeHiddenIsNotSent(t *testing.T) {
	a := start(t, "", nil)
	action := a.mustPlan(t, `PATCH hosts/2/ {"variables":"deploy_key: $ask"}`)
	a.take()
	for _, value := range []string{"", "/a/path"} {
		if err := action.Send(t.Context(), map[string]string{"variables.deploy_key": value}).Err; err == nil || len(a.take()) > 0 {
			t.Errorf("%q was sent", value)
		}
	}
}

func TestAMaskKeepsTheStoredValue(t *testing.T) {
	a := recorded(t, map[string]any{
		"GET credentials/9/": `{"inputs":{"host":"a.example","password":"$encrypted$"}}`,
		"GET hosts/8/":       `{"variables":"port: 1\n# password: FAKE-old"}`,
		"GET hosts/9/":       http.StatusForbidden,
	})
	for call, want := range map[string]string{
		`PATCH hosts/1/ {"variables":"http_port: 1\nansible_become_password: $masked$"}`:      "FAKE-host-secret",
		`PUT hosts/1/variable_data/ {"ansible_become_password":"$masked$"}`:                   "FAKE-host-secret",
		`PATCH hosts/8/ {"variables":"port: 2\n# password: $masked$"}`:                        "# password: FAKE-old",
		`PATCH hosts/1/ {"variables":"ansible_become_password: '$masked$'\nb: yes\nc: 1e10"}`: `'FAKE-host-secret'\nb: yes\nc: 1e10`,
		`PATCH job_templates/8/ {"host_config_key":"$masked$"}`:                               "FAKE-host-config-key",
		`PATCH projects/7/ {"scm_url":"http://deploy:$masked$@127.0.0.1:32003/new.git"}`:      "deploy:FAKE-scm-password@127.0.0.1:32003/new.git",
	} {
		contains(t, call, a.run(t, a.mustPlan(t, call), nil), want, "!$masked$")
		contains(t, call, render(a.preview(t, call)), "!FAKE-")
	}
	a.refuses(t, `PATCH projects/7/ {"scm_url":"http://deploy:$masked$@other.example/gone.git"}`, "host", "$ask", "!FAKE-")
	a.refuses(t, `PATCH credentials/9/ {"inputs":{"host":"other.example","password":"$encrypted$"}}`, "host")
	a.refuses(t, `PATCH hosts/2/ {"variables":"password: $masked$"}`, "no stored value")
	a.refuses(t, `PATCH hosts/9/ {"variables":"password: $masked$"}`, "cannot read the stored")
	a.refuses(t, `POST hosts/ {"variables":"password: $masked$"}`, "only in an edit")
}

func TestMintedSecretsGoOnlyToTheWindow(t *testing.T) {
	const bundle = "\x1f\x8bFAKE-bundle"
	a := start(t, "", map[string]any{
		"POST tokens/":                         `{"id":5,"token":"FAKE-a","refresh_token":"FAKE-b","scope":"read"}`,
		"POST job_templates/8/webhook_key/":    `{"webhook_key":"FAKE-a"}`,
		"POST /api/eda/v1/auth/token/refresh/": `{"access":"FAKE-a"}`,
		"GET instances/1/install_bundle/":      bundle,
		"POST /api/gateway/v1/session/": http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			http.SetCookie(w, &http.Cookie{Name: "gateway_sessionid", Value: "FAKE-a"})
		}),
	})
	for call, want := range map[string][]string{
		"POST tokens/":                         {"FAKE-a", "FAKE-b"},
		"POST job_templates/8/webhook_key/":    {"FAKE-a"},
		"POST /api/eda/v1/auth/token/refresh/": {"FAKE-a"},
		"POST /api/gateway/v1/session/":        {"gateway_sessionid=FAKE-a"},
		"GET instances/1/install_bundle/":      {base64.StdEncoding.EncodeToString([]byte(bundle))},
	} {
		a.noWindow = true
		a.take()
		a.refuses(t, call, "no window")
		if sent := a.take(); len(sent) > 0 {
			t.Errorf("%s sent %q with no window", call, sent)
		}

		a.noWindow = false
		outcome := a.mustPlan(t, call).Send(t.Context(), nil)
		result, err := outcome.Result, outcome.Err
		var got []string
		for _, secret := range result.Minted {
			got = append(got, secret.Value)
		}
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("%s minted %q (%v), want %q", call, got, err, want)
		}
		contains(t, call, result.Warning+string(result.Data), "shown to the user", "!FAKE-")
	}
}
