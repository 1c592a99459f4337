package aap_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/servertest"
)

func TestAskPassesAsASecret(t *testing.T) {
	instance := record(t)
	window := typist("typed-in-the-window")
	settings := servertest.Settings(instance.URL, "gateway.users_create", "controller.credentials_create")
	settings.Services = published(t)
	client := start(t, settings, window).Connect("/mcp", servertest.Key)
	for name, args := range map[string]string{
		"users_create":       `{"username": "a", "password": "$ask"}`,
		"credentials_create": `{"name": "a", "credential_type": 1, "inputs": {"password": "$ask"}}`,
	} {
		client.OK(name, args)
		if got := instance.last(t).Body; !strings.Contains(got, `"password":"typed-in-the-window"`) {
			t.Errorf("%s sent %s", name, got)
		}
	}
}

// typist is a window that allows, and types one value for every secret.
func typist(value string) *servertest.Window {
	return &servertest.Window{Answer: func(_ context.Context, r approval.Request) approval.Decision {
		decision := approval.Decision{Allow: true, Secrets: map[string]string{}}
		for _, field := range r.Secrets {
			decision.Secrets[field.Name] = value
		}
		return decision
	}}
}

func TestPlainlyNamedSecretsAreMaskedAndCanBeTyped(t *testing.T) {
	instance, window := record(t), typist("FAKE-typed")
	settings := servertest.Settings(instance.URL, "lightspeed.wca_api_key_set", "eda.token_refresh", "controller.config_create")
	settings.Services = published(t)
	server := start(t, settings, window)
	client := server.Connect("/mcp", servertest.Key)
	for name, field := range map[string]string{"wca_api_key_set": "key", "token_refresh": "refresh", "config_create": "manifest"} {
		for args, want := range map[string]string{
			`{%q: "FAKE-one"}`: "FAKE-one", `{"requestBody": {%q: "FAKE-two"}}`: "FAKE-two", `{"requestBody": {%q: "$ask"}}`: "FAKE-typed",
		} {
			client.OK(name, fmt.Sprintf(args, field))
			if got := instance.last(t).Body; gjson.Get(got, field).Str != want {
				t.Errorf("%s %s sent %s", name, args, got)
			}
		}
		client.Fails(name, fmt.Sprintf(`{"requestBody": {%q: "FAKE-three", "other": 1}}`, field), "other")
	}
	asked, _ := window.Take()
	shown, _ := json.Marshal(asked)
	log, _ := os.ReadFile(server.AuditFile)
	for _, text := range []string{string(shown), string(log)} {
		if !strings.Contains(text, `\"manifest\": \"$masked$\"`) || strings.Contains(text, "FAKE-") {
			t.Errorf("a secret is not masked in %s", text)
		}
	}
}

func TestCostlyInputIsRefusedWithNothingSent(t *testing.T) {
	instance := record(t)
	client := connect(t, instance.URL, published(t)[:1])
	nested := strings.Repeat("[", 5000) + strings.Repeat("]", 5000)
	aliases := `a: &a ` + strings.Repeat("x", 1<<14) + `\nb: [` + strings.Repeat("*a,", 1<<12) + `]\nc: $masked$`
	for _, c := range [][2]string{
		{"hosts_partial_update", `"variables": "{\"a\":` + nested + `}"`},
		{"hosts_partial_update", `"variables": "` + aliases + `"`},
		{"hosts_partial_update", `"description": "` + aliases + `"`},
		{"job_templates_launch_create", `"extra_vars": "` + aliases + `"`},
		{"credentials_partial_update", `"inputs": "{\"a\":` + nested + `}"`},
		{"hosts_variable_data_update", `"requestBody": {"` + strings.Repeat("k", 1<<14) + `": [` + strings.Repeat("1,", 1<<12) + `1]}`},
	} {
		client.Fails(c[0], `{"id": 7, `+c[1]+`}`, "64 levels")
	}
	client.Fails("job_templates_launch_create", `{"id": 7, "extra_vars": "`+strings.Repeat("[", 1<<20)+`"}`, "neither JSON nor YAML")
	if calls := instance.take(); len(calls) > 0 {
		t.Errorf("sent %s", calls[0].Line)
	}
}
