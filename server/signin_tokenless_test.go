package server_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/internal/servertest"
)

// startTokenless is AWX after 24.6.1: its index lists no tokens, and a bearer gets the usual 401.
func startTokenless(t *testing.T) string {
	routes := http.NewServeMux()
	routes.Handle("/api/{$}", jsonReply(200, `{"current_version":"/api/v2/"}`))
	routes.Handle("/api/v2/{$}", jsonReply(200, `{"ping":"/api/v2/ping/","me":"/api/v2/me/"}`))
	routes.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		if _, _, found := r.BasicAuth(); found {
			t.Error("a password was sent where it can get no token")
		}
		jsonReply(401, `{"detail":"No credentials."}`)(w, r)
	})
	remote := httptest.NewServer(routes)
	t.Cleanup(remote.Close)
	return remote.URL
}

func TestAServerWithoutTokensIsNamedAsTheCause(t *testing.T) {
	const cause = "this server has no tokens at all, so none can work: AWX dropped them after 24.6.1"
	const token, key = "from-before-the-upgrade", server.KeyPrefix + "key"
	settings := servertest.Settings(startTokenless(t))
	instance := settings.AllInstances()[0]

	c := server.Check(t.Context(), settings, instance, token)
	if c.State != server.Tokenless || !strings.Contains(c.Detail, cause) {
		t.Errorf("the check gave %+v", c)
	}
	_, _, err := server.SignIn(t.Context(), settings, instance, server.Login{User: "a", Password: "b", Scope: "read"})
	if !strings.Contains(fmt.Sprint(err), cause) {
		t.Errorf("signing in gave %v", err)
	}

	s := servertest.Start(t, server.Options{
		Settings: settings, Tokens: server.Tokens{AAP: token},
		Client: func(secret string) (string, string, bool) { return "id", "a client", secret == key },
	})
	send(t, "POST", s.URL+"/mcp", listTools, "Authorization: Bearer "+token).expect(t, 401, cause)
	s.Connect("/mcp", key).Fails("jobs_retrieve", `{"id":4}`, cause)
}

func TestAServerWithTokensRejectsTheToken(t *testing.T) {
	s := startTokenServer(t, false)
	s.Handle("/api/v2/me/", recordedReply(t, awxRecordings+"errors.jsonl", "401.bad_token"))
	if c := server.Check(t.Context(), servertest.Settings(""), s.instance, "wrong"); c.State != server.Rejected {
		t.Errorf("the check gave %+v", c)
	}
}
