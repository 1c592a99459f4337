//go:build linux && cgo

package e2e

import (
	"context"
	"encoding/json"
	"net"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// entry is our server in a client's config.
type entry struct {
	URL, Command string
	Args         []string
	Headers, Env map[string]string
}

func parseEntry(config string) (entry, bool) {
	var file struct{ MCPServers map[string]entry }
	_ = json.Unmarshal([]byte(config), &file)
	e, ok := file.MCPServers["aap"]
	return e, ok
}

// copyConfig takes an HTTP client config from the tray, by way of the clipboard.
func (d *desktop) copyConfig() (e entry) {
	d.t.Helper()
	polls := 0
	eventually(d.t, "a client config on the clipboard", func() (ok bool) {
		polls++
		if polls%100 == 1 {
			d.clickTray("Copy an HTTP client config")
		}
		e, ok = parseEntry(d.run("", "xclip", "-out", "-selection", "clipboard"))
		return ok
	})
	return e
}

type client struct {
	*mcp.ClientSession
	t      *testing.T
	hangUp func() // drops its connections without a word, as a killed client does
}

type withHeaders struct {
	http.RoundTripper
	headers map[string]string
}

func (w withHeaders) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	for name, value := range w.headers {
		r.Header.Set(name, value)
	}
	return w.RoundTripper.RoundTrip(r)
}

// connect does what a client does with its config entry.
func connect(t *testing.T, e entry) *client {
	t.Helper()
	line, hangUp := context.WithCancel(t.Context())
	dial := func(_ context.Context, network, address string) (net.Conn, error) {
		conn, err := new(net.Dialer).DialContext(line, network, address)
		if err == nil {
			context.AfterFunc(line, func() { _ = conn.Close() })
		}
		return conn, err
	}
	var transport mcp.Transport = &mcp.StreamableClientTransport{
		Endpoint: e.URL, MaxRetries: -1,
		HTTPClient: &http.Client{Transport: withHeaders{&http.Transport{DialContext: dial}, e.Headers}},
	}
	if e.Command != "" {
		cmd := command(t, e.Command, e.Args...)
		cmd.Env = []string{"HOME=" + os.Getenv("HOME")} // clients pass little else
		for name, value := range e.Env {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
		transport = &mcp.CommandTransport{Command: cmd}
	}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test", Version: "1"}, nil).Connect(t.Context(), transport,
		nil)
	check(t, err)
	t.Cleanup(func() { _ = session.Close() })
	return &client{session, t, hangUp}
}

type result struct {
	text   string
	failed bool
}

// begin starts a call that may wait for the person.
func (c *client) begin(tool, arguments string) <-chan result {
	done := make(chan result, 1)
	go func() {
		reply, err := c.CallTool(c.t.Context(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
		if err != nil {
			done <- result{err.Error(), true}
			return
		}
		r := result{failed: reply.IsError}
		for _, content := range reply.Content {
			if text, ok := content.(*mcp.TextContent); ok {
				r.text += text.Text
			}
		}
		done <- r
	}()
	return done
}

func (c *client) call(tool, arguments string) result { return <-c.begin(tool, arguments) }

func (r result) succeeds(t *testing.T, with string) {
	t.Helper()
	if r.failed || !strings.Contains(r.text, with) {
		t.Fatalf("got %+v, want success with %q", r, with)
	}
}

func (r result) fails(t *testing.T, with string) {
	t.Helper()
	if !r.failed || !strings.Contains(r.text, with) {
		t.Fatalf("got %+v, want an error with %q", r, with)
	}
}
