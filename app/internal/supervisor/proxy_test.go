package supervisor_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/aap-mcp/aap-mcp/app/internal/apptest"
	"github.com/aap-mcp/aap-mcp/app/internal/supervisor/supervisortest"
	"github.com/aap-mcp/aap-mcp/server"
)

// startBehind starts the app with a proxy that the person has said yes to.
// Only that proxy knows the address's host, which comes into the settings after the yes.
func startBehind(t *testing.T, proxy, settings, address string) *supervisortest.Rig {
	t.Helper()
	r := supervisortest.New(t, "proxy: "+proxy)
	r.Approver = supervisortest.Denier{}
	r.Store(address, apptest.Token)
	r.Start(nil)
	if s := r.Snapshot(); len(s.Held.Changes) != 1 {
		t.Fatalf("the first proxy should wait for a yes: held %q, warnings %q", s.Held.Changes, s.Warnings)
	}
	check(t, r.Answer(r.Snapshot().Held.ID, true))
	r.Close()
	r.Write(r.Read() + fmt.Sprintf(settings, address))
	r.Start(nil)
	return r
}

func TestEveryServiceIsReachedThroughTheProxy(t *testing.T) {
	for _, call := range firstCalls {
		for _, scheme := range []string{"http", "https"} {
			t.Run(call.service+" by "+scheme, func(t *testing.T) {
				aap := apptest.NewAAP(t)
				settings := call.settings
				if scheme == "https" {
					aap.StartTLS()
					settings += "\nignore-certificate-errors: true"
				} else {
					aap.Start()
				}
				proxy := apptest.StartProxy(t, aap)
				r := startBehind(t, proxy.Address(apptest.ProxyPassword), settings, scheme+"://service.invalid")
				check(t, r.Answer(r.Snapshot().Held.ID, true))
				if reply := r.Call(call.tool, call.arguments); !strings.Contains(reply, call.result) {
					t.Errorf("got %s", reply)
				}
			})
		}
	}
}

func TestAnotherProxyWaitsForAYes(t *testing.T) {
	aap := apptest.StartAAP(t)
	first, second := apptest.StartProxy(t, aap), apptest.StartProxy(t, aap)
	r := startBehind(t, first.Address(apptest.ProxyPassword), "base_url: %s", "http://aap.invalid")
	r.Wait(connected)
	edited := "base_url: http://aap.invalid\nproxy: " + second.Address(apptest.ProxyPassword)
	want := func(when string, secondUsed bool) {
		t.Helper()
		reply := r.Call("jobs_retrieve", `{"id":"4"}`)
		if n := second.Requests.Load(); !strings.Contains(reply, "Deploy shop") || (n > 0) != secondUsed {
			t.Fatalf("%s: the new proxy had %d requests, and the reply is %s", when, n, reply)
		}
	}

	r.Write(edited)
	question := r.Wait(held).Held.Changes[0]
	if !strings.Contains(question, second.URL) || strings.Contains(question, apptest.ProxyPassword) {
		t.Errorf("the question is %q", question)
	}
	want("after the edit", false)
	r.Start(nil)
	want("after a restart", false)
	check(t, r.Answer(r.Snapshot().Held.ID, false))
	want("after it was undone", false)
	r.Write(edited)
	check(t, r.Answer(r.Wait(held).Held.ID, true))
	want("after a yes", true)
}

func TestTroubleWithTheProxyIsNamedWithoutItsPassword(t *testing.T) {
	const password = "wrong-secret-1234"
	aap := apptest.StartAAP(t)
	strict, gone := apptest.StartProxy(t, aap), apptest.StartProxy(t, aap)
	gone.Close()
	for proxy, want := range map[*apptest.Proxy]string{strict: "user name and password", gone: "through the proxy"} {
		for _, address := range []string{"http://aap.invalid", "https://aap.invalid"} {
			r := startBehind(t, proxy.Address(password), "base_url: %s", address)
			s := r.Wait(func(s snapshot) bool { return s.AAP.State == server.Unreachable })
			reply := r.Call("jobs_retrieve", `{"id":"4"}`)
			for _, text := range []string{fmt.Sprint(s.Problems), reply} {
				if !strings.Contains(text, want) || !strings.Contains(text, proxy.Listener.Addr().String()) {
					t.Errorf("%s: want the proxy and %q in %s", address, want, text)
				}
			}
			if all := fmt.Sprint(s.Problems, s.Status, reply, r.Logged()); strings.Contains(all, password) {
				t.Errorf("the password shows in %s", all)
			}
		}
	}
}
