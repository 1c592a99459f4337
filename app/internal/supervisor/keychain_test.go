package supervisor_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/aap-mcp/aap-mcp/app/internal/apptest"
	"github.com/aap-mcp/aap-mcp/app/internal/keychain"
	"github.com/aap-mcp/aap-mcp/app/internal/supervisor/supervisortest"
)

// firstCalls has a call for each service that needs a token, and a part of its result.
var firstCalls = []struct{ service, settings, tool, arguments, result string }{
	{"AAP", "base_url: %s", "jobs_retrieve", `{"id":"4"}`, "Deploy shop"},
	{"Woodpecker", "woodpecker: {enabled: true, url: '%s'}", "call_tool", `{"tool_name":"get_current_user"}`, "builder"},
}

// startSlowly starts the app with a keychain that answers only after a request has had time to overtake it.
func startSlowly(r *supervisortest.Rig) {
	r.Approver = supervisortest.Denier{}
	thaw := r.Freeze()
	r.Start(nil)
	time.AfterFunc(time.Second, thaw)
}

func TestTheFirstCallWaitsForTheKeychain(t *testing.T) {
	for _, call := range firstCalls {
		t.Run(call.service, func(t *testing.T) {
			url := apptest.StartAAP(t).URL
			r := supervisortest.New(t, fmt.Sprintf(call.settings, url))
			r.Store(url, apptest.Token)
			startSlowly(r)
			if reply := r.Call(call.tool, call.arguments); !strings.Contains(reply, call.result) {
				t.Errorf("got %s", reply)
			}
		})
	}
}

func TestTheFirstListHasTheToolsThatNeedTheToken(t *testing.T) {
	const document = `{"openapi":"3.0.3","paths":{"/api/v2/rarities/":{"get":{"operationId":"rarities_list"}}}}`
	aap := apptest.NewAAP(t)
	others := aap.Config.Handler
	aap.Config.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path != "/document":
			others.ServeHTTP(w, r)
		case r.Header.Get("Authorization") != "Bearer "+apptest.Token:
			w.WriteHeader(http.StatusUnauthorized)
		default:
			fmt.Fprint(w, document)
		}
	})
	aap.Start()
	r := supervisortest.New(t, fmt.Sprintf(`
base_url: %s
services: [{name: controller, url: '%[1]s/document'}]
toolsets: {mine: [controller.rarities_list]}`, aap.URL))
	r.Store(aap.URL, apptest.Token)
	startSlowly(r)
	if reply := r.Send("tools/list", "{}"); !strings.Contains(reply, `"rarities_list"`) {
		t.Errorf("got %.500s", reply)
	}
}

func TestACallSaysWhyTheKeychainGaveNoToken(t *testing.T) {
	for want, cause := range map[string]error{
		"the keychain is locked":    keychain.ErrLocked,
		"did not answer within 20s": fmt.Errorf("%w: it did not answer within 20s", keychain.ErrUnavailable),
	} {
		for _, call := range firstCalls {
			t.Run(call.service+", "+want, func(t *testing.T) {
				url := apptest.StartAAP(t).URL
				r := supervisortest.New(t, fmt.Sprintf(call.settings, url))
				r.Store(url, apptest.Token)
				r.Break(cause)
				startSlowly(r)
				reply := r.Call(call.tool, call.arguments)
				if !strings.Contains(reply, want) || !strings.Contains(reply, call.service+" token") {
					t.Errorf("got %s", reply)
				}

				r.Break(nil)
				r.Write(r.Read()) // as login does, so that the keychain is read again
				r.Wait(func(s snapshot) bool { return len(s.Problems) == 0 })
				if reply := r.Call(call.tool, call.arguments); !strings.Contains(reply, call.result) {
					t.Errorf("once the keychain works: got %s", reply)
				}
			})
		}
	}
}
