package supervisor_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/aap-mcp/aap-mcp/app/internal/apptest"
	"github.com/aap-mcp/aap-mcp/app/internal/keychain"
	"github.com/aap-mcp/aap-mcp/app/internal/supervisor"
	"github.com/aap-mcp/aap-mcp/app/internal/supervisor/supervisortest"
	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/approval"
)

type allowingWindow struct{ supervisortest.Denier }

func (allowingWindow) Ask(context.Context, approval.Request) approval.Decision {
	return approval.Decision{Allow: true}
}

// startWriting starts the app with writes on. onWrite runs as each write reaches AAP.
func startWriting(t *testing.T, onWrite func(*supervisortest.Rig)) *supervisortest.Rig {
	demo, err := url.Parse(apptest.StartDemo(t))
	check(t, err)
	var r *supervisortest.Rig
	aap := httptest.NewUnstartedServer(&httputil.ReverseProxy{Rewrite: func(request *httputil.ProxyRequest) {
		request.SetURL(demo)
		if request.In.Method != http.MethodGet {
			onWrite(r)
		}
	}})
	address := "http://" + aap.Listener.Addr().String()
	settings := fmt.Sprintf("base_url: %s\nallow_write_operations: true", address)
	r = supervisortest.New(t, settings)
	aap.Start()
	t.Cleanup(aap.Close)
	check(t, os.WriteFile(filepath.Join(r.Dir, "accepted.yaml"), []byte(settings), 0o600))
	r.Approver = allowingWindow{}
	r.Store(address, server.DemoToken)
	restart(r)
	return r
}

func restart(r *supervisortest.Rig) {
	r.Start(nil)
	r.Wait(areConnected(defaultID))
}

// setVariables edits a host, and gives the id of the change.
func setVariables(t *testing.T, r *supervisortest.Rig, variables string) string {
	t.Helper()
	reply := r.Call("hosts_partial_update", fmt.Sprintf(`{"id":1,"variables":%q}`, variables))
	id := regexp.MustCompile(`chg-\w+`).FindString(reply)
	if id == "" || strings.Contains(reply, `"isError":true`) {
		t.Fatalf("the edit gave %s", reply)
	}
	return id
}

func wantUndone(t *testing.T, r *supervisortest.Rig, id, comment string) {
	t.Helper()
	reply := r.Call("undo_change", `{"id":"`+id+`"}`)
	if host := r.Call("hosts_retrieve", `{"id":1}`); !strings.Contains(host, comment) {
		t.Errorf("after the undo %s, the host is %s", reply, host)
	}
}

func TestTheJournalIsSealedOnTheDiskBeforeAWriteGoesOut(t *testing.T) {
	stored := make(chan []string, 9)
	r := startWriting(t, func(r *supervisortest.Rig) {
		files, _ := filepath.Glob(filepath.Join(r.Dir, "journal", "*"))
		stored <- files
	})
	setVariables(t, r, "# by the door\ndb_password: made-up-secret")
	<-stored
	id := setVariables(t, r, "rack: 5")
	file := filepath.Join(r.Dir, "journal", id+".change")
	if files := <-stored; !slices.Contains(files, file) {
		t.Fatalf("as the write went out, the journal had %q", files)
	}
	if info, err := os.Stat(file); err != nil || runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("the file is %v, %v", info, err)
	}
	key := r.StoredFor("journal key", "")
	if len(key) < 32 {
		t.Fatalf("the keychain has a key of %d characters", len(key))
	}
	wantNowhere(t, r, key)
	wantNowhere(t, r, "made-up-secret")

	r.StoreFor("journal key", "", "another key")
	restart(r)
	if reply := r.Call("undo_change", `{"id":"`+id+`"}`); !strings.Contains(reply, "there is no change") {
		t.Errorf("under another key, the undo gave %s", reply)
	}
	r.StoreFor("journal key", "", key)
	restart(r)
	wantUndone(t, r, id, "# by the door")
}

func TestChangesAreSavedOnceTheKeychainWorksAgain(t *testing.T) {
	r := startWriting(t, func(*supervisortest.Rig) {})
	r.Intercept(func(call supervisortest.KeychainCall) error {
		if call.Entry == keychain.JournalKey {
			return keychain.ErrLocked
		}
		return nil
	})
	setVariables(t, r, "# by the door\nrack: 4")
	id := setVariables(t, r, "rack: 5")
	warns := func(s snapshot) bool {
		return slices.ContainsFunc(s.Problems, func(p supervisor.Problem) bool { return p.Name == "Changes are not saved" })
	}
	r.Wait(warns)

	r.Intercept(nil)
	check(t, r.Reload())
	r.Wait(func(s snapshot) bool { return !warns(s) })
	restart(r)
	wantUndone(t, r, id, "# by the door")
}
