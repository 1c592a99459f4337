package bridge

import (
	"bytes"
	"context"
	"fmt"
	"net"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aap-mcp/aap-mcp/app/internal/apptest"
	"github.com/aap-mcp/aap-mcp/app/internal/keys"
	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/config"
)

func TestRelaysCallsAndNotifications(t *testing.T) {
	eachGeneration(t, func(r *rig) {
		app := r.startApp()
		r.connect()
		r.ask("tools/list", "", `"hosts_destroy"`)
		r.ask("no/such", "", `"code":-32601`)
		r.ask("tools/call", `"name":"no_such_tool"`, `"code":-32602`)

		waiting := r.send("tools/call", deleteHost)
		question := receive(r, app.Questions)
		r.ask("tools/call", readJob, "Deploy shop")
		question.Allow()
		if m := r.reply(waiting, `"result"`); m.get("result.isError").Bool() {
			r.Fatalf("got %s", m)
		}
		r.received("DELETE /api/v2/hosts/1/", 1)

		// A legacy client's stream opens in its own time, so switch until a notice gets through.
		for r.backlog = nil; !strings.Contains(fmt.Sprintf("%s", r.backlog), "tools/list_changed"); {
			settings := app.Settings
			settings.ToolsetModes = map[string]config.Mode{"test": config.Off}
			r.check(app.Apply(app.Settings, server.Tokens{AAP: apptest.Token}))
			r.check(app.Apply(settings, server.Tokens{AAP: apptest.Token}))
			time.Sleep(30 * time.Millisecond)
			r.ask("tools/list", "", `"tools"`)
			if r.lastID > 1000 {
				r.Fatal("no list_changed came")
			}
		}
		if r.starts.Load() != 0 {
			r.Error("it started an app while one ran")
		}
	})
}

func TestValuesSentAsTextAreShownAsTheirTypedForm(t *testing.T) {
	eachGeneration(t, func(r *rig) {
		app := r.startApp()
		r.connect()
		for _, arguments := range []string{`{"id":7,"extra_vars":{"a":1}}`, `{"id":"7","extra_vars":"{\"a\":1}"}`} {
			id := r.send("tools/call", `"name":"job_templates_launch_create","arguments":`+arguments)
			question := receive(r, app.Questions)
			if sends := strings.Join(strings.Fields(question.Preview.Sends), ""); sends != `POST/api/v2/job_templates/7/launch/{"extra_vars":{"a":1}}` {
				r.Errorf("%s is shown as %s", arguments, question.Preview.Sends)
			}
			question.Allow()
			r.reply(id, `"result"`)
		}
		r.received("POST /api/v2/job_templates/7/launch/", 2)
	})
}

func TestSurvivesARestartAndANewPort(t *testing.T) {
	eachGeneration(t, func(r *rig) {
		app := r.startApp()
		r.connect()
		r.ask("tools/call", readJob, "Deploy shop")
		app.Stop()
		app = r.startApp()
		r.ask("tools/call", readJob, "Deploy shop")
		r.received("GET /api/v2/jobs/4/", 2)
		r.check(app.Listen())
		r.awaitListChanged()
		r.ask("tools/call", readJob, "Deploy shop")
		r.received("GET /api/v2/jobs/4/", 3)
	})
}

func TestAnswersWhileTheAppIsDown(t *testing.T) {
	eachGeneration(t, func(r *rig) {
		r.connect()
		r.ask("tools/list", "", `"tools":[]`)
		r.ask("prompts/list", "", `"prompts":[]`)
		r.ask("resources/read", `"uri":"skill://x"`, `"error"`)
		r.ask("tools/call", readJob, "nothing was sent: the aap-mcp app is not running (no display)")
		if starts := r.starts.Load(); starts != 1 {
			r.Errorf("it tried %d starts in a row", starts)
		}

		app := r.startApp()
		r.awaitListChanged()
		r.received("GET /api/v2/jobs/4/", 0)
		r.ask("tools/call", readJob, "Deploy shop")
		live := r.ask("tools/list", "", `"jobs_retrieve"`)

		app.Stop()
		r.ask("tools/list", "", live.get("result.tools").Raw)
		if r.starts.Load() != 1 {
			r.Error("a list brought back an app that was quit")
		}
		r.ask("tools/call", readJob, `"isError":true`)
		if r.starts.Load() != 2 {
			r.Error("a call did not start the app")
		}
	})
}

func TestNeverResendsACallThatMayHaveRun(t *testing.T) {
	eachGeneration(t, func(r *rig) {
		app := r.startApp()
		r.connect()
		id := r.send("tools/call", `"name":"jobs_retrieve","arguments":{"id":5}`)
		receive(r, r.aap.Stalled)
		r.check(app.Listen()) // the app is there to resend to, but the connection is cut
		r.reply(id, "may have run")
		r.ask("tools/call", readJob, "Deploy shop")
		r.received("GET /api/v2/jobs/5/", 1)
	})
}

func TestLeavingWithdrawsAnApproval(t *testing.T) {
	eachGeneration(t, func(r *rig) {
		app := r.startApp()
		r.connect()
		id := r.send("tools/call", deleteHost)
		question := receive(r, app.Questions)
		r.line(fmt.Sprintf(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":%d}}`, id))
		receive(r, question.Withdrawn)

		r.send("tools/call", deleteHost)
		question = receive(r, app.Questions)
		r.check(r.stdin.Close())
		r.check(receive(r, r.ended))
		receive(r, question.Withdrawn)
		app.Stop()
		r.received("DELETE /api/v2/hosts/1/", 0)
	})
}

func TestAnotherListenerGetsNoKey(t *testing.T) {
	eachGeneration(t, func(r *rig) {
		app := r.startApp()
		r.connect()
		listener, err := net.Listen("tcp", app.Deafen())
		r.check(err)
		challenged := make(chan bool, 1000)
		other := http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
			if request.URL.Path != "/api/v1/health" || request.Header.Get("Authorization") != "" {
				r.Errorf("the other listener got %s with %v", request.URL, request.Header)
			}
			w.Header().Set("Aap-Mcp-Proof", request.FormValue("challenge"))
			challenged <- true
		})}
		go func() { _ = other.Serve(listener) }()
		defer other.Close()

		id := r.send("tools/call", readJob)
		for range 4 {
			receive(r, challenged)
		}
		r.check(app.Listen())
		r.reply(id, "Deploy shop")
		r.received("GET /api/v2/jobs/4/", 1)
	})
}

func TestARevokedKeyNamesTheFix(t *testing.T) {
	eachGeneration(t, func(r *rig) {
		r.startApp()
		r.connect()
		store := keys.Open(r.dir)
		r.check(store.Revoke("cursor"))
		r.ask("tools/call", readJob, "aap-mcp register cursor")
		_, err := store.Ensure("cursor", "Cursor")
		r.check(err)
		r.ask("tools/call", readJob, "Deploy shop")
	})
}

func TestBadLinesDoNotEndIt(t *testing.T) {
	eachGeneration(t, func(r *rig) {
		r.startApp()
		r.connect()
		r.line("not JSON")
		r.await("error.code", "-32700")
		r.line(`[{"jsonrpc":"2.0","id":1,"method":"ping"}]`)
		r.await("error.code", "-32600")
		r.ask("tools/call", `"name":"`+strings.Repeat("x", 2*maxRequest)+`"`, "longer than 4 MiB")
		r.line("\r")
		r.line("\uFEFF" + `{"jsonrpc":"2.0","id":9007199254740993,"method":"ping"}` + "\r")
		r.await("id", "9007199254740993")
		r.ask("tools/call", `"name":"a\r\nX-Injected: 1"`, `"error"`)
		r.ask("tools/call", readJob, "Deploy shop")
	})
}

func TestRetriesBackOff(t *testing.T) {
	dir := t.TempDir()
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), 10*time.Minute)
		defer cancel()
		connects, starts := 0, 0
		go new(bridge).keepOpen(ctx, func(context.Context, bool) bool {
			connects++
			return true
		})
		l := newLauncher(dir, func(string) (<-chan error, error) {
			starts++
			return nil, net.ErrClosed
		}, 8*time.Second)
		for ; ctx.Err() == nil; time.Sleep(time.Second) {
			l.wait(ctx, message(`{"method":"tools/call"}`))
		}
		synctest.Wait()
		if connects < 150 || connects > 260 || starts < 8 || starts > 12 {
			t.Errorf("ten minutes saw %d connections and %d starts", connects, starts)
		}
	})
}

// Whatever a client or a listener sends, what the bridge would write is one line of JSON-RPC.
func FuzzMessages(f *testing.F) {
	f.Add([]byte(`{"jsonrpc":"2.0","id":"a","method":"initialize","params":{` + modernMeta + "}}\n[1]\n{\"id\":1e\n"))
	f.Add([]byte("event: message\r\ndata: {\"jsonrpc\":\r\ndata: \"2.0\"}\r\n\r\n: note\n\ndata: x\n\n"))
	b := &bridge{Options: Options{Dir: f.TempDir()}}
	f.Fuzz(func(t *testing.T, input []byte) {
		written := func(m message) {
			if oneLine(m) == nil || bytes.ContainsAny(m, "\r\n") {
				t.Fatalf("it would write %q", m)
			}
		}
		readEvents(bytes.NewReader(input), func(m message) bool {
			written(m)
			return true
		})
		if err := readLines(bytes.NewReader(input), func(m message) { written(b.standIn(m, errStopped)) }, written); err != nil {
			t.Fatal(err)
		}
	})
}
