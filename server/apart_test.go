package server_test

import (
	"bytes"
	"errors"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/activity"
	"github.com/aap-mcp/aap-mcp/server/config"
	"github.com/aap-mcp/aap-mcp/server/internal/demo"
	"github.com/aap-mcp/aap-mcp/server/internal/servertest"
)

// heldAAP is a demo that answers nothing until release is called. gaveUp says
// that a request left first, which a load does only once it has timed out.
func heldAAP(t *testing.T) (url string, release func(), gaveUp *atomic.Bool) {
	released := make(chan struct{})
	gaveUp = new(atomic.Bool)
	handler := demo.Handler()
	listener := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		select {
		case <-released:
			handler.ServeHTTP(w, r)
		case <-r.Context().Done():
			gaveUp.Store(true)
		}
	}))
	release = sync.OnceFunc(func() { close(released) })
	t.Cleanup(listener.Close)
	t.Cleanup(release)
	return listener.URL, release, gaveUp
}

func TestASilentInstanceHoldsUpNoOther(t *testing.T) {
	for silent, other := range map[string]string{"default": "staging", "staging": "default"} {
		url, release, gaveUp := heldAAP(t)
		addresses := map[string]string{silent: url, other: watchAAP(t, demo.Token).url}
		settings := servertest.Settings(addresses["default"])
		settings.Instances = []config.InstanceSettings{{Name: "staging", URL: addresses["staging"]}}
		// The addresses come with their tokens, since a later token would end the first load too.
		s := servertest.Start(t, server.Options{Settings: servertest.Settings("")})
		tokens := server.Credentials{"default": {Token: demo.Token}, "staging": {Token: demo.Token}}
		if err := s.ApplyAll(settings, tokens); err != nil {
			t.Fatal(err)
		}

		client := s.Connect("/mcp", servertest.Key)
		waiting := make(chan servertest.Result)
		go func() { waiting <- client.Call("hosts_list", `{"aap_instance":"`+silent+`"}`) }()
		client.OK("hosts_list", `{"aap_instance":"`+other+`"}`)
		client.OK("search_tools", `{"query":"hosts"}`)
		if client.Listed()["jobs_list"] == nil {
			t.Errorf("while %s is silent, the list has %s", silent, names(client))
		}
		eventually(t, "the other is checked", func() bool { return stateOf(s, other) == server.Connected })
		if gaveUp.Load() {
			t.Errorf("%s had to wait until the load of %s timed out", other, silent)
		}
		release()
		expectAnswerFrom(t, silent, (<-waiting).Text)
	}
}

func TestAPendingTokenHoldsUpOnlyItsOwnInstance(t *testing.T) {
	p := startPair(t, nil)
	apply := func(staging server.Credential) {
		t.Helper()
		if err := p.ApplyAll(p.settings, server.Credentials{"default": {Token: liveToken}, "Staging": staging}); err != nil {
			t.Fatal(err)
		}
	}
	apply(server.Credential{Err: server.ErrTokenPending})
	waiting := make(chan servertest.Result)
	go func() { waiting <- p.client.Call("hosts_list", `{"aap_instance":"staging"}`) }()
	p.client.OK("hosts_list", `{}`)
	p.client.Listed()
	apply(server.Credential{Token: stagingToken})
	if result := <-waiting; result.IsError {
		t.Errorf("the call did not wait for its token: %s", result.Text)
	}

	apply(server.Credential{Err: errors.New("the keychain is locked")})
	p.client.Fails("hosts_list", `{"aap_instance":"staging"}`, "Staging token cannot be read", "locked")
	p.client.OK("hosts_list", `{}`)
}

func TestFailuresCountForAnAddedInstance(t *testing.T) {
	url, down := flaky(t)
	settings := servertest.Settings(watchAAP(t, liveToken).url)
	settings.Instances = []config.InstanceSettings{{Name: "staging", URL: url}}
	s := servertest.Start(t, server.Options{Settings: settings, Tokens: server.Tokens{AAP: liveToken}})
	s.SetToken("staging", demo.Token)
	eventually(t, "connected", func() bool { return stateOf(s, "staging") == server.Connected })
	down.Store(true)
	client := s.Connect("/mcp", servertest.Key)
	eventually(t, "the failure is noticed", func() bool {
		client.Fails("hosts_list", `{"aap_instance":"staging"}`)
		return stateOf(s, "staging") == server.Unreachable
	})
	if state := stateOf(s, "default"); state != server.Connected {
		t.Errorf("the other instance is %s", state)
	}
}

func TestTLSSettingsAreNotInherited(t *testing.T) {
	selfSigned := httptest.NewTLSServer(demo.Handler())
	defer selfSigned.Close()
	settings := servertest.Settings(selfSigned.URL)
	settings.IgnoreCertificateErrors = true
	settings.Instances = []config.InstanceSettings{
		{Name: "strict", URL: selfSigned.URL},
		{Name: "broken", URL: selfSigned.URL, CAFile: filepath.Join(t.TempDir(), "absent.pem")},
	}
	s := servertest.Start(t, server.Options{Settings: settings, Tokens: server.Tokens{AAP: demo.Token}})
	s.SetToken("strict", demo.Token)
	client := s.Connect("/mcp", servertest.Key)
	client.OK("hosts_list", `{}`)
	client.Fails("hosts_list", `{"aap_instance":"strict"}`, "certificate")
	err := s.Apply(settings, server.Tokens{})
	if err == nil || !strings.Contains(err.Error(), "instances.broken.ca_file") {
		t.Errorf("Apply says %v", err)
	}

	rows := server.InspectAll(t.Context(), settings, server.Credentials{"default": {Token: demo.Token}}).Instances
	for i, want := range []server.State{server.Connected, server.Untrusted, server.Untrusted} {
		if rows[i].Connection.State != want {
			t.Errorf("%s: %+v", rows[i].ID, rows[i].Connection)
		}
	}
	if detail := rows[2].Connection.Detail; !strings.Contains(detail, "absent.pem") {
		t.Errorf("the fault of the CA file is told as %q", detail)
	}
}

func TestTwoInstancesAtOneAddressKeepTheirTokens(t *testing.T) {
	aap := watchAAP(t, "the-reader", "the-administrator")
	settings := servertest.Settings(aap.url)
	settings.Instances = []config.InstanceSettings{{Name: "admin", URL: aap.url, AllowWrites: true}}
	s := servertest.Start(t, server.Options{Settings: settings, Tokens: server.Tokens{AAP: "the-reader"}})
	client := s.Connect("/mcp", servertest.Key)
	client.OK("hosts_retrieve", `{"id":"web01"}`)
	client.Fails("hosts_retrieve", `{"id":"web01","aap_instance":"admin"}`, "no AAP token")

	s.SetToken("admin", "the-administrator")
	client.OK("hosts_partial_update", `{`+renameHost+`,"aap_instance":"admin"}`)
	client.OK("hosts_partial_update", `{`+renameHost+`,"aap_instance":"default"}`)
	aap.expectWrites(t, "PATCH /api/v2/hosts/1/ the-administrator", "PATCH /api/v2/hosts/1/ the-reader")
}

// logBuffer collects what a server logs.
type logBuffer struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (b *logBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

func (b *logBuffer) has(words string) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return strings.Contains(b.text.String(), words)
}

func TestSetToken(t *testing.T) {
	var log logBuffer
	p := startPair(t, func(o *server.Options) { o.Logger = slog.New(slog.NewTextHandler(&log, nil)) })
	expect := func(when, instance string, hasToken bool) {
		t.Helper()
		result := p.client.Call("hosts_list", `{"aap_instance":"`+instance+`"}`)
		if result.IsError == hasToken || strings.Contains(result.Text, "no AAP token") == hasToken {
			t.Errorf("%s, %s: %.200s", when, instance, result.Text)
		}
	}
	applyNoTokens := func() { _ = p.Apply(p.settings, server.Tokens{}) }

	applyNoTokens()
	expect("a token from Tokens is cleared", "live", false)
	expect("one from SetToken stays", "staging", true)
	p.SetToken("LIVE", liveToken)
	applyNoTokens()
	expect("set by its name", "live", true)
	p.SetToken("default", "")
	expect("an empty token clears", "live", false)

	p.SetToken("a-token-by-mistake", "staging")
	if !log.has("SetToken names no instance") || log.has("a-token-by-mistake") {
		t.Error("an unknown name is not logged, or is repeated")
	}

	p.change(t, func(s *config.Settings) { s.Instances[0].URL = watchAAP(t).url })
	expect("moved", "staging", false)
	p.change(t, func(s *config.Settings) { s.Instances[0].URL = p.staging.url })
	expect("moved back", "staging", true)
	added := p.settings.Instances
	p.change(t, func(s *config.Settings) { s.Instances = nil })
	p.change(t, func(s *config.Settings) { s.Instances = added })
	expect("removed and added again", "staging", false)
}

func TestAnInstanceCannotTakeAnothersName(t *testing.T) {
	p := startPair(t, nil)
	for _, name := range []string{"default", "Live", "woodpecker", "STAGING", ""} {
		settings := p.settings
		settings.Instances = append(settings.Instances[:1:1], config.InstanceSettings{Name: name, URL: watchAAP(t).url})
		if _, err := server.New(server.Options{Settings: settings}); err == nil {
			t.Errorf("New accepts %q", name)
		}
		if err := p.Apply(settings, server.Tokens{AAP: liveToken, Woodpecker: "token-for-ci"}); err == nil {
			t.Errorf("Apply accepts %q", name)
		}
		p.client.OK("hosts_list", `{}`)
	}
}

func TestWithoutClientKeysOnlyTheDefaultInstanceIsServed(t *testing.T) {
	var log logBuffer
	aap := watchAAP(t, liveToken)
	unreached := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		t.Error("an instance that is not served was contacted")
	}))
	defer unreached.Close()
	settings := servertest.Settings(aap.url, "controller.hosts_partial_update")
	settings.Instances = []config.InstanceSettings{
		{Name: "admin", URL: aap.url, Production: true}, {Name: "staging", URL: unreached.URL},
	}
	audit := activity.Open(filepath.Join(t.TempDir(), "audit.jsonl"))
	defer audit.Close()
	logger := slog.New(slog.NewTextHandler(&log, nil))
	s, err := server.New(server.Options{Settings: settings, Audit: audit, Logger: logger})
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	listener := httptest.NewUnstartedServer(nil).Listener
	go func() { _ = s.Serve(listener) }()

	client := servertest.Dial(t, "http://"+listener.Addr().String()+"/mcp", liveToken, servertest.Modern, nil)
	properties := schemaOf(client.Listed()["hosts_partial_update"]).Get("properties")
	if properties.Get("aap_instance").Exists() || !properties.Get("confirm_token").Exists() {
		t.Errorf("the tool takes %s", properties)
	}
	client.Fails("hosts_partial_update", `{`+renameHost+`}`, "confirm_token") // the mark at this address holds
	aap.expectWrites(t)
	if !log.has("the instance staging is ignored") {
		t.Error("there was no warning")
	}
}
