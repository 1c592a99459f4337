package bridge

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aap-mcp/aap-mcp/app/internal/apptest"
	"github.com/aap-mcp/aap-mcp/app/internal/keys"
)

const (
	readJob    = `"name":"jobs_retrieve","arguments":{"id":4}`
	deleteHost = `"name":"hosts_destroy","arguments":{"id":1}`
	modernMeta = `"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}`
)

// rig is a client, written by hand, on a bridge. The test decides when there is an app.
type rig struct {
	*testing.T
	modern bool
	dir    string
	aap    *apptest.AAP
	starts atomic.Int32

	stdin   io.WriteCloser
	stdout  chan message
	backlog []message
	lastID  int
	ended   chan error
}

// eachGeneration runs a test as a legacy client and as a modern one.
func eachGeneration(t *testing.T, test func(*rig)) { eachGenerationWaiting(t, 0, test) }

func eachGenerationWaiting(t *testing.T, changeWait time.Duration, test func(*rig)) {
	for name, modern := range map[string]bool{"legacy": false, "modern": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := &rig{T: t, modern: modern, dir: t.TempDir(), aap: apptest.StartAAP(t), ended: make(chan error, 1)}
			_, err := keys.Open(r.dir).Ensure("cursor", "Cursor")
			r.check(err)
			in, stdin := io.Pipe()
			stdout, out := io.Pipe()
			r.attach(stdin, stdout)
			go func() {
				r.ended <- Run(t.Context(), in, out, Options{
					Dir: r.dir, Client: "cursor", Logger: slog.New(slog.DiscardHandler), Patience: time.Hour,
					ChangeWait: changeWait,
					Start: func(string) (<-chan error, error) {
						r.starts.Add(1)
						return nil, errors.New("no display")
					},
				})
				_ = out.Close()
			}()
			test(r)
		})
	}
}

func (r *rig) attach(stdin io.WriteCloser, stdout io.Reader) {
	r.stdin, r.stdout = stdin, make(chan message, 1000)
	r.Cleanup(func() { _ = stdin.Close() })
	go func() {
		for reader := bufio.NewReader(stdout); ; {
			line, err := reader.ReadBytes('\n')
			if err != nil {
				return
			}
			r.stdout <- line
		}
	}()
}

func (r *rig) check(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) startApp() *apptest.App {
	app, err := apptest.Start(r.dir, r.aap.URL)
	r.check(err)
	r.Cleanup(app.Stop)
	return app
}

func (r *rig) line(text string) {
	_, err := io.WriteString(r.stdin, text+"\n")
	r.check(err)
}

// send returns the request's id. params has no braces.
func (r *rig) send(method, params string) int {
	if r.lastID++; r.modern {
		params = strings.Trim(params+","+modernMeta, ",")
	}
	r.line(fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":%q,"params":{%s}}`, r.lastID, method, params))
	return r.lastID
}

// await returns the first message, not returned before, that has a value at path.
func (r *rig) await(path, value string) message {
	r.Helper()
	for i := 0; ; i++ {
		if i == len(r.backlog) {
			r.backlog = append(r.backlog, receive(r, r.stdout))
		}
		m := r.backlog[i]
		if oneLine(m) == nil {
			r.Fatalf("stdout carried %q", m)
		}
		if m.get(path).Raw == value {
			r.backlog = append(r.backlog[:i], r.backlog[i+1:]...)
			return m
		}
	}
}

func receive[T any](r *rig, from <-chan T) (value T) {
	r.Helper()
	select {
	case value = <-from:
	case <-time.After(time.Minute):
		r.Fatalf("nothing came; unread: %s", r.backlog)
	}
	return value
}

// reply waits for the response to id, which must hold want.
func (r *rig) reply(id int, want string) message {
	r.Helper()
	m := r.await("id", fmt.Sprint(id))
	if !strings.Contains(string(m), want) {
		r.Fatalf("got %s, want %s in it", m, want)
	}
	return m
}

func (r *rig) ask(method, params, want string) message {
	r.Helper()
	return r.reply(r.send(method, params), want)
}

// connect does what a client does first, and asks for notifications.
func (r *rig) connect() {
	r.Helper()
	if r.modern {
		r.ask("server/discover", "", `"supportedVersions":["2026-07-28"`)
		r.send("subscriptions/listen", `"notifications":{"toolsListChanged":true}`)
		r.await("method", `"notifications/subscriptions/acknowledged"`)
		return
	}
	r.ask("initialize", `"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"t","version":"1"}`, `"protocolVersion":"2025-06-18"`)
	r.line(`{"jsonrpc":"2.0","method":"notifications/initialized"}`)
}

func (r *rig) awaitListChanged() {
	r.Helper()
	m := r.await("method", `"notifications/tools/list_changed"`)
	if r.modern && m.get(`params._meta.io\.modelcontextprotocol/subscriptionId`).Int() != 2 {
		r.Fatalf("%s does not name the subscription", m)
	}
}

func (r *rig) received(request string, want int) {
	r.Helper()
	if got := r.aap.Count(request); got != want {
		r.Fatalf("AAP received %s %d times, want %d", request, got, want)
	}
}
