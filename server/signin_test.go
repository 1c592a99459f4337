package server_test

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/config"
	"github.com/aap-mcp/aap-mcp/server/internal/testenv"
)

const (
	awxRecordings     = "awx/recordings/"
	gatewayRecordings = "aap/gateway/"
	typedPassword     = " pä55:word "
)

// recordedReply serves what a real server answered.
func recordedReply(t *testing.T, file, name string) http.HandlerFunc {
	t.Helper()
	data, err := os.ReadFile(testenv.Shared(t, file))
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(data)) {
		var recording struct {
			Name     string
			Response struct {
				Status int
				Body   json.RawMessage
			}
		}
		if json.Unmarshal([]byte(line), &recording) == nil && recording.Name == name {
			return jsonReply(recording.Response.Status, string(recording.Response.Body))
		}
	}
	t.Fatalf("%s has no %s", file, name)
	return nil
}

func jsonReply(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}
}

// tokenServer is AWX or a gateway with only the routes that a test adds.
type tokenServer struct {
	*http.ServeMux
	instance config.Instance
	root     string // of me/ and tokens/

	mu           sync.Mutex
	withPassword []string // the requests that carried one
}

func startTokenServer(t *testing.T, gateway bool) *tokenServer {
	s := &tokenServer{ServeMux: http.NewServeMux(), root: "/api/v2/", instance: config.Defaults().AllInstances()[0]}
	if gateway {
		s.root = "/api/gateway/v1/"
		s.Handle("/api/{$}", jsonReply(200, `{"apis":{"gateway":"/api/gateway/"}}`))
	} else {
		s.Handle("/api/{$}", recordedReply(t, awxRecordings+"discovery.jsonl", "api_root.anonymous"))
		s.Handle("/api/v2/{$}", recordedReply(t, awxRecordings+"discovery.jsonl", "v2_root.anonymous"))
	}
	remote := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if user, password, found := r.BasicAuth(); found {
			s.mu.Lock()
			s.withPassword = append(s.withPassword, fmt.Sprint(r.Method, " ", r.URL, " ", user, "/", password))
			s.mu.Unlock()
		}
		s.ServeHTTP(w, r)
	}))
	t.Cleanup(remote.Close)
	s.instance.URL = remote.URL
	return s
}

// signIn also checks that the password went once, to the list of tokens, and is in no error.
func (s *tokenServer) signIn(t *testing.T, scope string) (string, server.TokenInfo, error) {
	t.Helper()
	login := server.Login{User: "admin", Password: typedPassword, Scope: scope}
	token, info, err := server.SignIn(t.Context(), config.Defaults(), s.instance, login)
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.withPassword) != 1 || s.withPassword[0] != "POST "+s.root+"tokens/ admin/"+typedPassword {
		t.Errorf("the password went in %q", s.withPassword)
	}
	if strings.Contains(fmt.Sprint(err), "55:word") {
		t.Errorf("the password is in: %v", err)
	}
	return token, info, err
}

func TestSignInOnRecordedServers(t *testing.T) {
	for _, c := range []struct {
		gateway                  bool
		file, name, scope, token string
	}{
		{false, awxRecordings + "auth.jsonl", "token.create", "write", "FAKE-token-admin"},
		{true, gatewayRecordings + "oauth.jsonl", "token.basic_mint.admin.read", "read", "FAKE-000"},
	} {
		s := startTokenServer(t, c.gateway)
		made := recordedReply(t, c.file, c.name)
		s.HandleFunc("POST "+s.root+"tokens/", func(w http.ResponseWriter, r *http.Request) {
			var asked struct{ Scope string }
			if json.NewDecoder(r.Body).Decode(&asked) != nil || asked.Scope != c.scope {
				t.Errorf("%s: the scope asked for is %q", c.name, asked.Scope)
			}
			made(w, r)
		})
		token, info, err := s.signIn(t, c.scope)
		if err != nil || token != c.token || info.ID != 1 || info.Scope != c.scope || info.Expires.Year() != 3026 ||
			!info.Made || info.EndsSoon(time.Now()) {
			t.Errorf("%s: %q, %+v, %v", c.name, token, info, err)
		}
	}
}

func TestSignInNamesTheCauseAndThePage(t *testing.T) {
	badPassword := recordedReply(t, awxRecordings+"errors.jsonl", "401.bad_password")
	anonymous := recordedReply(t, gatewayRecordings+"gateway.jsonl", "gateway.bad_token")
	barred := recordedReply(t, gatewayRecordings+"oauth.jsonl", "token.external_user")
	for _, c := range []struct {
		gateway bool
		reply   http.HandlerFunc
		want    string
	}{
		{false, badPassword, "setting AUTH_BASIC_ENABLED is off"},
		{true, anonymous, "gateway_basic_auth_enabled is off"},
		{true, jsonReply(401, `{"detail":"Invalid username/password."}`), "password is wrong, or the account"},
		{true, barred, "ALLOW_OAUTH2_FOR_EXTERNAL_USERS"},
		{false, barred, "ALLOW_OAUTH2_FOR_EXTERNAL_USERS"},
		{false, jsonReply(403, `{"detail":"No."}`), "403 Forbidden"},
		{true, http.NotFound, "404 Not Found"},
		{false, jsonReply(400, `{"detail":"We got`+typedPassword+`"}`), "400 Bad Request"},
		{false, http.RedirectHandler("/api/v2/sso/", http.StatusTemporaryRedirect).ServeHTTP, "follows no redirect"},
		{false, jsonReply(503, ""), "If a token was made all the same"},
		{false, jsonReply(200, "<form>"), "gave no token"},
		{false, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, "If a token was made"},
	} {
		s := startTokenServer(t, c.gateway)
		s.Handle("POST "+s.root+"tokens/", c.reply)
		page := s.instance.URL + map[bool]string{false: "/#/users", true: "/access/users"}[c.gateway]
		token, _, err := s.signIn(t, "read")
		if text := fmt.Sprint(err); token != "" || !strings.Contains(text, c.want) || !strings.Contains(text, page) {
			t.Errorf("got %q, %v; want %s and %s", token, err, c.want, page)
		}
	}
}

func TestSignInSendsNothingForABadLogin(t *testing.T) {
	s := startTokenServer(t, true)
	for _, login := range []server.Login{
		{User: "a", Password: "b"}, {User: "a", Password: "b", Scope: "admin"},
		{User: "a", Scope: "read"}, {Password: "b", Scope: "read"}, {User: "a:b", Password: "c", Scope: "read"},
	} {
		_, _, err := server.SignIn(t.Context(), config.Defaults(), s.instance, login)
		if err == nil || len(s.withPassword) > 0 {
			t.Errorf("%+v: %v, after %q", login, err, s.withPassword)
		}
	}
}

func TestRevokeToken(t *testing.T) {
	for _, c := range []struct {
		gateway          bool
		file, name, want string
	}{
		{false, awxRecordings + "auth.jsonl", "token.delete", ""},
		{false, awxRecordings + "auth.jsonl", "token.after_delete", ""},
		{true, gatewayRecordings + "oauth.jsonl", "token.delete_self_read_scope", ""},
		{false, awxRecordings + "errors.jsonl", "403.launch_with_read_scope_token", "/#/users/2/tokens"},
	} {
		s := startTokenServer(t, c.gateway)
		s.Handle("DELETE "+s.root+"tokens/6/", recordedReply(t, c.file, c.name))
		s.Handle("GET "+s.root+"me/", recordedReply(t, awxRecordings+"auth.jsonl", "me.basic"))
		err := server.RevokeToken(t.Context(), config.Defaults(), s.instance, "t", server.TokenInfo{ID: 6, Made: true})
		explained := errors.Is(err, server.ErrMayNotRevoke) && strings.HasSuffix(err.Error(), c.want)
		if c.want == "" && err != nil || c.want != "" && !explained {
			t.Errorf("%s: %v", c.name, err)
		}
		if server.RevokeToken(t.Context(), config.Defaults(), s.instance, "t", server.TokenInfo{ID: 6}) == nil {
			t.Errorf("%s: a token that we did not make was revoked", c.name)
		}
	}
}

func TestAPastedTokenIsDescribedOnlyIfNoOtherCouldBeIt(t *testing.T) {
	row := func(user int, ends, used time.Duration) string {
		at := func(d time.Duration) string { return time.Now().Add(d).Format(time.RFC3339Nano) }
		const format = `{"id":7,"user":%d,"scope":"read write","expires":%q,"last_used":%q}`
		return fmt.Sprintf(format, user, at(ends), at(used))
	}
	const day = 24 * time.Hour
	own := row(2, 13*day, 0)
	for name, c := range map[string]struct {
		gateway, known, endsSoon bool
		rows, next               string
	}{
		"alone":                   {known: true, endsSoon: true, rows: own},
		"alone on a gateway":      {gateway: true, known: true, rows: row(2, 15*day, 0)},
		"beside an ended one":     {known: true, endsSoon: true, rows: row(2, -day, 0) + "," + own},
		"beside another user's":   {known: true, endsSoon: true, rows: row(3, 99*day, 0) + "," + own},
		"one of two":              {rows: own + "," + row(2, 99*day, -day)},
		"with a further page":     {rows: own, next: `"?page=2"`},
		"not the one in the list": {gateway: true, rows: row(2, day, -day)},
		"in no list":              {},
	} {
		s := startTokenServer(t, c.gateway)
		s.Handle("GET "+s.root+"me/", recordedReply(t, gatewayRecordings+"gateway.jsonl", "gateway.me"))
		list := fmt.Sprintf(`{"next":%s,"results":[%s]}`, cmp.Or(c.next, "null"), c.rows)
		s.Handle("GET "+s.root+"tokens/", jsonReply(200, list))
		info, err := server.DescribeToken(t.Context(), config.Defaults(), s.instance, "t")
		if err != nil || info.Made || c.known != (info.Scope == "write") || c.known == info.Expires.IsZero() ||
			info.EndsSoon(time.Now()) != c.endsSoon {
			t.Errorf("%s: %+v, %v", name, info, err)
		}
	}
}
