package supervisor_test

import (
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/aap-mcp/aap-mcp/app/internal/apptest"
	"github.com/aap-mcp/aap-mcp/app/internal/supervisor/supervisortest"
	"github.com/aap-mcp/aap-mcp/server"
)

// sharedAAP accepts every token that tokenOf makes, and gives job 4 the name of that token's user.
type sharedAAP struct {
	*apptest.AAP
	mu    sync.Mutex
	users []string // of every request with a token
}

const tokenPrefix = "token-0123456789-of-"

func tokenOf(user string) string { return tokenPrefix + user }

func startSharedAAP(t *testing.T) *sharedAAP {
	aap := &sharedAAP{AAP: apptest.NewAAP(t)}
	plain := aap.Config.Handler
	aap.Config.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		user, known := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer "+tokenPrefix)
		if known {
			aap.mu.Lock()
			aap.users = append(aap.users, user)
			aap.mu.Unlock()
			r.Header.Set("Authorization", "Bearer "+apptest.Token)
		}
		if !known || r.URL.Path != "/api/v2/jobs/4/" {
			plain.ServeHTTP(w, r)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"id":4,"type":"job","name":"read by %s."}`, user)
	})
	aap.Start()
	return aap
}

func (a *sharedAAP) saw(user string) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.Contains(a.users, user)
}

// newRig has settings that have had their yes, and use the controller's tools alone. It starts nothing.
func newRig(t *testing.T, format string, addresses ...any) *supervisortest.Rig {
	t.Helper()
	settings := fmt.Sprintf(format, addresses...) +
		"\ntoolsets: {mine: [controller.jobs_retrieve, controller.hosts_destroy]}"
	r := supervisortest.New(t, settings)
	r.Approver = supervisortest.Denier{}
	check(t, os.WriteFile(filepath.Join(r.Dir, "accepted.yaml"), []byte(settings), 0o600))
	return r
}

// startPair starts two instances at one address: the default one as "reader", and lab as "admin".
func startPair(t *testing.T) (*supervisortest.Rig, *sharedAAP) {
	t.Helper()
	aap := startSharedAAP(t)
	r := newRig(t, "base_url: %s\ninstances: {lab: {url: '%[1]s'}}", aap.URL)
	r.Store(aap.URL, tokenOf("reader"))
	r.StoreFor("lab", aap.URL, tokenOf("admin"))
	r.Start(nil)
	r.Wait(areConnected(defaultID, "lab"))
	return r, aap
}

func areConnected(ids ...string) func(snapshot) bool {
	return func(s snapshot) bool {
		lacking := func(id string) bool { return s.Instance(id).Connection.State != server.Connected }
		return !slices.ContainsFunc(ids, lacking)
	}
}

func readJob(r *supervisortest.Rig, instance string) string {
	return r.Call("jobs_retrieve", fmt.Sprintf(`{"id":"4","aap_instance":%q}`, instance))
}

// wantUser checks whose token a call to an instance goes out with. An empty user means nobody's.
func wantUser(t *testing.T, r *supervisortest.Rig, instance, user string) {
	t.Helper()
	reply := readJob(r, instance)
	_, got, _ := strings.Cut(reply, "read by ")
	got, _, _ = strings.Cut(got, ".")
	if got != user || user == "" && !strings.Contains(reply, `"isError":true`) {
		t.Errorf("%s was read by %q, want %q: %s", instance, got, user, reply)
	}
}

// asksToWrite reports whether a write to an instance gets as far as the window, which denies it.
func asksToWrite(r *supervisortest.Rig, instance string) bool {
	return strings.Contains(r.Call("hosts_destroy", fmt.Sprintf(`{"id":"1","aap_instance":%q}`, instance)), "denied")
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("got the error %v, want one with %q", err, part)
	}
}

// wantNowhere looks for a secret in the app's files, its log and its snapshot.
func wantNowhere(t *testing.T, r *supervisortest.Rig, secret string) {
	t.Helper()
	if strings.Contains(r.Logged()+fmt.Sprintf("%+v", r.Snapshot()), secret) {
		t.Errorf("%q is in the log or the snapshot", secret)
	}
	check(t, filepath.WalkDir(r.Dir, func(path string, _ fs.DirEntry, err error) error {
		if content, _ := os.ReadFile(path); strings.Contains(path+string(content), secret) {
			t.Errorf("%q is in %s", secret, path)
		}
		return err
	}))
}

// blockSaving makes every save of a file in the settings folder fail.
func blockSaving(t *testing.T, r *supervisortest.Rig, name string) {
	lock := filepath.Join(r.Dir, name+".lock")
	check(t, os.RemoveAll(lock))
	check(t, os.Symlink(filepath.Join("no such folder", name), lock))
}

// reread has the app read the keychain again, as login does, and waits for the answer about an instance.
func reread(r *supervisortest.Rig, name string) {
	asked := make(chan struct{}, 100)
	r.Intercept(func(call supervisortest.KeychainCall) error {
		if call.Op == "get" && call.Instance == name {
			asked <- struct{}{}
		}
		return nil
	})
	for range 2 { // by the second question, the first has had its answer
		r.Write(r.Read())
		<-asked
	}
	r.Intercept(nil)
}
