package server_test

import (
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/config"
	"github.com/aap-mcp/aap-mcp/server/internal/demo"
	"github.com/aap-mcp/aap-mcp/server/internal/servertest"
)

// withSpec is the demo AAP, with a gateway document that needs a token and can fail.
func withSpec(t *testing.T) (settings config.Settings, broken *atomic.Bool) {
	broken, aap := new(atomic.Bool), demo.Handler()
	instance := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path != "/spec":
			aap.ServeHTTP(w, r)
		case r.Header.Get("Authorization") != "Bearer "+demo.Token:
			w.WriteHeader(http.StatusUnauthorized)
		case broken.Load():
			w.WriteHeader(http.StatusInternalServerError)
		default:
			fmt.Fprint(w, `{"openapi":"3.0.3","paths":{"/api/gateway/v1/things/":{"get":{"operationId":"things_list"}}}}`)
		}
	}))
	t.Cleanup(instance.Close)
	settings = servertest.Settings(instance.URL, "gateway.things_list")
	settings.Services[1].URL = instance.URL + "/spec"
	return settings, broken
}

func TestTheFirstCallerLendsItsTokenForASpec(t *testing.T) {
	settings, _ := withSpec(t)
	for _, firstLoadIsDone := range []bool{false, true} {
		s := servertest.Start(t, server.Options{Settings: settings})
		if firstLoadIsDone {
			eventually(t, "the refusal is reported", func() bool { return s.Status().Services[1].Error != "" })
		}
		send(t, "POST", s.URL+"/mcp", listTools, asDemo).expect(t, 200, "things_list")
	}
}

func TestAFailedReloadKeepsWorkingTools(t *testing.T) {
	settings, broken := withSpec(t)
	s := servertest.Start(t, server.Options{Settings: settings, Tokens: server.Tokens{AAP: demo.Token}})
	client := s.Connect("/mcp", servertest.Key)
	broken.Store(true)
	s.Reload()
	eventually(t, "the failure is reported", func() bool { return s.Status().Services[1].Error != "" })
	if got := names(client); got != "things_list" {
		t.Errorf("listed: %s", got)
	}
}

func TestACAFileThatIsPutRightIsReadAgain(t *testing.T) {
	instance := httptest.NewTLSServer(demo.Handler())
	defer instance.Close()
	settings := servertest.Settings(instance.URL)
	s := servertest.Start(t, server.Options{Settings: settings, Tokens: server.Tokens{AAP: demo.Token}})
	settings.CAFile, settings.AllowWrites = filepath.Join(t.TempDir(), "ca.pem"), false
	if err := s.Apply(settings, server.Tokens{AAP: demo.Token}); err == nil {
		t.Error("a missing CA file is no error")
	}
	s.Connect("/mcp", servertest.Key).Fails("jobs_cancel_create", `{"id":1}`, "writes are off")
	eventually(t, "untrusted", func() bool { return s.Status().AAP.State == server.Untrusted })

	if err := os.WriteFile(settings.CAFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: instance.Certificate().Raw}), 0o600); err != nil {
		t.Fatal(err)
	}
	s.Reload()
	eventually(t, "connected", func() bool { return s.Status().AAP.State == server.Connected })
}
