package woodpecker_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

// editing is a stage's script: a stored object, and the edit that must follow.
func editing(path, stored, body string) []any {
	edit := answering(strings.Split(path, "?")[0], json.RawMessage(stored))
	edit.Request.Method, edit.Request.Body = http.MethodPatch, json.RawMessage(body)
	return []any{answering(path, json.RawMessage(stored)), edit}
}

const forgeFields = `"type": "github", "url": "https://forge.example.test", "orgs": ["acme"], "new.field": {"a": [1]},
	"additional_options": {"proxy": "https://robot:FAKE-PROXY-PASSWORD@proxy.example.test", "keys": [{"token": "FAKE-LISTED-TOKEN"}]}`

func TestAnEditSendsEveryStoredFieldAlong(t *testing.T) {
	s := onStdio(t)
	for _, c := range []struct{ tool, args, path, stored, want string }{
		{"update_forge", `{"forge_id": 1, "client": "new"}`, "/api/forges/1",
			`{"id": 1, "client": "old", ` + forgeFields + `}`, `{"client": "new", ` + forgeFields + `}`},
		{"update_agent", `{"agent_id": 1, "name": "new"}`, "/api/agents/1",
			`{"id": 1, "name": "old", "no_schedule": true, "token": "FAKE-AGENT-TOKEN", "last_contact": 5, "custom_labels": {"gpu": "yes"}, "pool": "a"}`,
			`{"name": "new", "no_schedule": true, "custom_labels": {"gpu": "yes"}, "pool": "a"}`},
		{"update_user", `{"login": "bob", "forge_id": 1, "admin": false}`, "/api/users/bob?forge_id=1",
			`{"id": 2, "login": "bob", "forge_id": 1, "forge_remote_id": "7", "admin": true, "locked": true}`,
			`{"login": "bob", "forge_id": 1, "forge_remote_id": "7", "admin": false, "locked": true}`},
	} {
		s.play(editing(c.path, c.stored, c.want)...)
		s.do(c.tool, c.args).ok()
		s.played()
	}
}

func TestStoredFieldsAreNoChangeAndTheirSecretsStayMasked(t *testing.T) {
	s := inTray(t, nil)
	s.play(editing("/api/forges/1", `{"id": 1, `+forgeFields+`}`, `{"skip_verify": true, `+forgeFields+`}`)...)
	s.preview("update_forge", `{"forge_id": 1, "skip_verify": true}`).
		has(`changes=[{"field":"skip_verify","new":"true"}]`, `sends~"acme"`, "sends!~FAKE-")
	s.played()
	s.auditHasNoSecret()
}

func TestTextThatWasCleanedIsSentBackAsStored(t *testing.T) {
	s := onStdio(t)
	for _, c := range []struct{ read, edit, target, path, field, stored string }{
		{"get_secret", "update_secret", `"scope": "global", "name": "a"`, "/api/secrets/a", "note", `"one\r\ntwo\u200d\n"`},
		{"get_secret", "update_secret", `"scope": "global", "name": "a"`, "/api/secrets/a", "images", `["a\u200b", "b", "a"]`},
		{"get_registry", "update_registry", `"scope": "global", "address": "a"`, "/api/registries/a", "username", `"ro\u00adbot"`},
		{"get_cron", "update_cron", `"repo_id": 1, "cron_id": 1`, "/api/repos/1/cron/1", "name", `"\u001b[1mnightly"`},
		{"get_repository", "update_repository", `"repo_id": 1`, "/api/repos/1", "config_file", `"ci\u200c.yml"`},
		{"get_agent", "update_agent", `"agent_id": 1`, "/api/agents/1", "name", `"\u200fbuilder"`},
		{"get_forge", "update_forge", `"forge_id": 1`, "/api/forges/1", "client", `"abc "`},
	} {
		s.play(editing(c.path, fmt.Sprintf(`{"id": 1, %q: %s}`, c.field, c.stored), fmt.Sprintf(`{%q: %s}`, c.field, c.stored))...)
		shown := s.do(c.read, "{"+c.target+"}").ok().gjson.Get(c.field).Raw
		s.do(c.edit, fmt.Sprintf(`{%s, %q: %s}`, c.target, c.field, shown)).ok("note~kept as stored")
		s.played()
	}
}

func TestAValueThatWasCutCannotBeSentBack(t *testing.T) {
	s := onStdio(t)
	images := strings.Fields(strings.Repeat(strings.Repeat("i", 3000)+" ", 50))
	s.play(
		answering("/api/secrets/a", map[string]any{"note": strings.Repeat("n", 200_000), "images": images}),
		answering("/api/repos/1/pipelines/1", map[string]any{"branch": strings.Repeat("b", 200), "message": strings.Repeat("m", 400)}),
	)
	secret := s.do("get_secret", `{"scope": "global", "name": "a"}`).ok().gjson
	pipeline := s.do("diagnose_pipeline", `{"repo_id": 1, "number": 1}`).ok().gjson.Get("pipeline")
	lastImage := gjson.Get(secret.Get("images").Raw, "@reverse.0")

	s.do("update_secret", `{"scope": "global", "name": "a", "value": `+secret.Get("note").Raw+`}`).fails("was cut")
	s.do("update_secret", `{"scope": "global", "name": "a", "images": [`+lastImage.Raw+`]}`).fails("was cut")
	s.do("trigger_pipeline", `{"repo_id": 1, "branch": `+pipeline.Get("branch").Raw+`}`).fails("was cut")
	s.do("trigger_pipeline", `{"repo_id": 1, "branch": "main", "variables": {"A": `+pipeline.Get("message").Raw+`}}`).fails("was cut")
}

func TestAForgesOwnIDMayBeANumber(t *testing.T) {
	listed := onStdio(t).Listed()
	for _, name := range []string{"activate_repository", "get_user"} {
		schema, _ := json.Marshal(listed[name].InputSchema)
		if got := gjson.GetBytes(schema, "properties.forge_remote_id.type").Raw; got != `["integer","string"]` {
			t.Errorf("%s declares %s", name, got)
		}
	}
}

func TestAnEditConfirmsNoGuessAtAStoredSecret(t *testing.T) {
	s := onStdio(t)
	const options = `"additional_options": {"git-password": "stored-1234"}`
	for _, guess := range []string{"stored-1234", "stored-9999"} {
		args := fmt.Sprintf(`{"forge_id": 1, "client": %q}`, guess)
		body := fmt.Sprintf(`{"client": %q, %s}`, guess, options)
		s.play(editing("/api/forges/1", body, body)...)
		s.do("update_forge", args).ok("forge.client="+guess, "forge.additional_options.git-password=$masked$")

		s.play(refusing(body, "bad client "+guess)...)
		s.do("update_forge", args).fails("bad client " + guess)
	}
	s.play(refusing(`{"client": "a", `+options+`}`, "the forge refused stored-1234")...)
	s.do("update_forge", `{"forge_id": 1, "client": "a"}`).fails("the forge refused $masked$")
}

// refusing is an edit of a forge that Woodpecker refuses in the given words.
func refusing(forge, words string) []any {
	script := editing("/api/forges/1", forge, forge)
	edit := script[1].(*exchange)
	edit.Response.Status = http.StatusBadRequest
	edit.Response.Body, _ = json.Marshal(words)
	return script
}
