package supervisor_test

import (
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aap-mcp/aap-mcp/app/internal/apptest"
	"github.com/aap-mcp/aap-mcp/app/internal/keychain"
	"github.com/aap-mcp/aap-mcp/app/internal/supervisor"
	"github.com/aap-mcp/aap-mcp/app/internal/supervisor/supervisortest"
	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/config"
)

type snapshot = supervisor.Snapshot

const defaultID = config.DefaultInstance

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func connected(s snapshot) bool { return s.AAP.State == server.Connected && len(s.Problems) == 0 }

func problem(name string, fix supervisor.Fix) func(snapshot) bool {
	return func(s snapshot) bool {
		return len(s.Problems) == 1 && s.Problems[0].Name == name && s.Problems[0].Fix == fix
	}
}

func TestAHostWithOnlyPlainHTTPIsNotCalledUnreachable(t *testing.T) {
	aap, r := apptest.StartAAP(t), supervisortest.New(t, "")
	r.Start(nil)
	host := strings.TrimPrefix(aap.URL, "http://")
	c, err := r.Connect(defaultID, host, apptest.Token)
	if c.State != "" || !strings.HasSuffix(fmt.Sprint(err), "enter "+aap.URL) || r.Stored(aap.URL) != "" {
		t.Errorf("it gave %+v, %v, and stored %q", c, err, r.Stored(aap.URL))
	}
	aap.Close()
	if c, err = r.Connect(defaultID, host, apptest.Token); c.State != server.Unreachable || err != nil {
		t.Errorf("a host that is down gave %+v, %v", c, err)
	}
}

func TestOnlyATokenThatWorksIsKept(t *testing.T) {
	aap, r := apptest.StartAAP(t), supervisortest.New(t, "")
	r.Start(nil)
	c, err := r.Connect(defaultID, aap.URL, "wrong")
	if err != nil || c.State != server.Rejected || !r.Snapshot().FirstRun() || r.Stored(aap.URL) != "" {
		t.Fatalf("a wrong token gave %+v, %v, and stored %q", c, err, r.Stored(aap.URL))
	}
	c, err = r.Connect(defaultID, " "+aap.URL+"/#/home", apptest.Token+"\n")
	if err != nil || c.User != "admin" || c.Version != "AWX 24.6.1" || r.Stored(aap.URL) != apptest.Token {
		t.Fatalf("the right token gave %+v, %v, and stored %q", c, err, r.Stored(aap.URL))
	}
	r.Wait(connected)

	check(t, r.Forget(defaultID))
	r.Wait(problem("No AAP token", supervisor.EnterToken))
	if r.Stored(aap.URL) != "" {
		t.Error("the keychain still has the token")
	}
}

func TestCleanAddress(t *testing.T) {
	for text, want := range map[string]string{
		"aap.example.com":                    "https://aap.example.com",
		"HTTPS://AAP.example.com:8443/":      "https://aap.example.com:8443",
		"http://awx/#/jobs/4":                "http://awx",
		"https://example.com/awx/api/v2/?x=": "https://example.com/awx",
		"":                                   "",
		"https://aap/overview":               "https://aap",
		"aap/execution/jobs?page=1":          "https://aap",
		"https://example.com/executions":     "https://example.com/executions",
		"ftp://awx":                          "",
		"https://me:secret@awx":              "",
	} {
		if got, err := supervisor.CleanAddress(text); got != want || (err != nil) != (want == "") {
			t.Errorf("CleanAddress(%q) = %q, %v, want %q", text, got, err, want)
		}
	}
}

// A token is kept under the cleaned address and looked up under the settings' one.
func FuzzCleanAddress(f *testing.F) {
	f.Add("HTTPS://AAP.example.com:8443/a%20b/api/v2/?x#y")
	f.Add("[::1]:8052")
	f.Fuzz(func(t *testing.T, text string) {
		address, err := supervisor.CleanAddress(text)
		if err != nil {
			return
		}
		if loaded, err := config.Load("", config.Env{"BASE_URL": address}); err == nil && loaded.BaseURL != address {
			t.Errorf("%q is cleaned to %q, but the settings say %q", text, address, loaded.BaseURL)
		}
	})
}

func TestATokenGoesOnlyToItsOwnAddress(t *testing.T) {
	first, second := apptest.StartAAP(t), apptest.StartAAP(t)
	r := supervisortest.New(t, "base_url: "+first.URL)
	r.Store(first.URL, apptest.Token)
	r.Start(nil)
	r.Wait(connected)
	r.Write("base_url: " + second.URL)
	check(t, r.Answer(r.Wait(held).Held.ID, true))
	r.Wait(func(s snapshot) bool { return s.AAP.State == server.NoToken && s.AAP.URL == second.URL })
	if n := second.Count("GET /api/v2/me/"); n != 0 {
		t.Errorf("the second address was shown a token %d times", n)
	}
}

// A bad variable keeps the saved address from coming into force.
func TestATokenIsStoredForTheAddressThatWasTested(t *testing.T) {
	aap, r := apptest.StartAAP(t), supervisortest.New(t, "")
	r.Start(config.Env{"CONFIRM": "sometimes"})
	_, err := r.Connect(defaultID, aap.URL, apptest.Token)
	if err != nil || r.Stored(aap.URL) != apptest.Token || r.Stored("") != "" {
		t.Errorf("got %v, and stored %q", err, r.Stored(aap.URL))
	}
}

func TestCleanToken(t *testing.T) {
	for text, want := range map[string]string{
		" abc\r\n": "abc", `"abc"`: "abc", "Bearer abc": "abc",
		"": "", "a b": "", "abc\u200b": "", strings.Repeat("x", keychain.MaxToken+1): "",
	} {
		if got, err := supervisor.CleanToken(text); got != want || (err != nil) != (want == "") {
			t.Errorf("CleanToken(%.20q) = %q, %v, want %q", text, got, err, want)
		}
	}
}

func TestTheAppMovesOffATakenPort(t *testing.T) {
	other := apptest.StartAAP(t)
	r := supervisortest.New(t, fmt.Sprint("port: ", other.Listener.Addr().(*net.TCPAddr).Port))
	r.Start(config.Env{"MCP_PORT": " "}) // as good as unset
	r.Wait(problem("Port in use", supervisor.ChangePort))
	if r.Port() != 0 {
		t.Errorf("bridges were sent to port %d", r.Port())
	}
	check(t, r.Set(supervisor.KeyPort, 0))
	want := fmt.Sprintf("http://127.0.0.1:%d/mcp", r.Port())
	copied, err := r.NewHTTPConfig()
	if s := r.Snapshot(); err != nil || s.Address != want || !strings.Contains(copied, want) || strings.Contains(copied, other.URL+"/") {
		t.Errorf("the address is %s, want %s; copied %s, %v", s.Address, want, copied, err)
	}
}

func TestLoginAndLogoutReachTheRunningApp(t *testing.T) {
	aap := apptest.StartAAP(t)
	r := supervisortest.New(t, "base_url: "+aap.URL)
	r.Start(nil)
	for _, step := range []struct {
		token string
		want  func(snapshot) bool
	}{
		{"expired", problem("AAP token rejected", supervisor.EnterToken)},
		{apptest.Token, connected},
		{"", problem("No AAP token", supervisor.EnterToken)},
	} {
		r.Store(aap.URL, step.token)
		r.Write("base_url: " + aap.URL)
		r.Wait(step.want)
	}
}

func TestKeychainTroubleIsNamedAndNoTokenReachesAFile(t *testing.T) {
	for name, cause := range map[string]error{"Keychain locked": keychain.ErrLocked, "Keychain missing": keychain.ErrUnavailable} {
		t.Run(name, func(t *testing.T) {
			aap := apptest.StartAAP(t)
			r := supervisortest.New(t, "base_url: "+aap.URL)
			r.Break(cause)
			r.Start(nil)
			r.Wait(problem(name, supervisor.Unlock))

			_, err := r.Connect(defaultID, aap.URL, apptest.Token)
			check(t, err)
			r.Wait(func(s snapshot) bool { return s.AAP.State == server.Connected && problem(name, supervisor.Unlock)(s) })
			wantNowhere(t, r, apptest.Token)

			r.Break(nil)
			check(t, r.Unlock(defaultID))
			r.Wait(connected)
			if r.Stored(aap.URL) != apptest.Token {
				t.Error("the token was not saved once the keychain opened")
			}
		})
	}
}

func TestAnUntrustedCertificateIsMendedByACAFile(t *testing.T) {
	aap := apptest.NewAAP(t)
	aap.StartTLS()
	r := supervisortest.New(t, "base_url: "+aap.URL)
	r.Store(aap.URL, apptest.Token)
	r.Start(nil)
	r.Wait(problem("Certificate not trusted", supervisor.ChooseCA))

	file := filepath.Join(t.TempDir(), "ca.pem")
	check(t, os.WriteFile(file, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: aap.Certificate().Raw}), 0o600))
	check(t, r.SetField(defaultID, config.FieldCAFile, file))
	r.Wait(connected)
}

func TestItRecoversByItself(t *testing.T) {
	t.Run("when AAP returns", func(t *testing.T) {
		aap := apptest.NewAAP(t)
		up, answer := make(chan struct{}), aap.Config.Handler
		aap.Config.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			select {
			case <-up:
				answer.ServeHTTP(w, r)
			default:
				panic(http.ErrAbortHandler)
			}
		})
		aap.Start()
		r := supervisortest.New(t, "base_url: "+aap.URL)
		r.Store(aap.URL, apptest.Token)
		r.Start(nil)
		r.Wait(problem("AAP unreachable", supervisor.Retry))
		close(up)
		r.Wait(connected)
	})
	t.Run("when bridges can be told the port", func(t *testing.T) {
		r := supervisortest.New(t, "")
		r.BreakBeacon(errors.New("no space left on device"))
		r.Start(nil)
		r.Wait(problem("Clients cannot find the app", supervisor.Retry))
		r.BreakBeacon(nil)
		s := r.Wait(func(s snapshot) bool { return len(s.Problems) == 0 })
		if s.Address != fmt.Sprintf("http://127.0.0.1:%d/mcp", r.Port()) {
			t.Errorf("bridges were told port %d, but the app is at %s", r.Port(), s.Address)
		}
	})
	t.Run("when the port is free again", func(t *testing.T) {
		taken, err := net.Listen("tcp", "127.0.0.1:0")
		check(t, err)
		port := taken.Addr().(*net.TCPAddr).Port
		r := supervisortest.New(t, "")
		r.Start(map[string]string{"MCP_PORT": fmt.Sprint(port)})
		r.Wait(problem("Port in use", supervisor.ChangePort))
		check(t, taken.Close())
		r.Wait(func(s snapshot) bool {
			return s.Address == fmt.Sprintf("http://127.0.0.1:%d/mcp", port) && len(s.Problems) == 0
		})
		if r.Port() != port {
			t.Errorf("bridges were told port %d, want %d", r.Port(), port)
		}
	})
}

func TestTheDemoLeavesTheUsersThingsAlone(t *testing.T) {
	aap := apptest.StartAAP(t)
	r := supervisortest.New(t, "base_url: "+aap.URL)
	r.Store(aap.URL, apptest.Token)
	r.Demo = true
	before := r.Read()
	r.Start(map[string]string{"MCP_PORT": "0"})
	demo := r.Wait(connected)
	check(t, r.SetWrites(defaultID, supervisor.WritesOn))
	if _, err := r.Connect(defaultID, aap.URL, apptest.Token); err == nil || r.Forget(defaultID) == nil {
		t.Error("the demo lets the keychain be changed")
	}
	if !demo.Demo || r.Read() != before || r.KeychainCalls() != 0 || aap.Count("GET /api/") != 0 {
		t.Errorf("demo %v, %d keychain calls, settings:\n%s", demo.Demo, r.KeychainCalls(), r.Read())
	}

	check(t, r.SetDemo(false))
	if s := r.Wait(connected); s.AAP.URL != aap.URL || s.Settings.AllowWrites {
		t.Errorf("after the demo: %+v, writes %v", s.AAP, s.Settings.AllowWrites)
	}
	if _, err := os.Stat(demo.Files.Settings); err == nil {
		t.Error("the demo's folder is still there")
	}
}
