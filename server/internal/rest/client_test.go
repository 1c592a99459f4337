package rest

import (
	"context"
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

func serve(t *testing.T, handler http.HandlerFunc) (client *Client, url string, hits *atomic.Int32) {
	hits = new(atomic.Int32)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		hits.Add(1)
		handler(w, r)
	}))
	t.Cleanup(server.Close)
	client, _ = New(Options{})
	return client, server.URL, hits
}

func TestOnlyReadsAreRetried(t *testing.T) {
	for _, c := range []struct {
		request    Request
		status     int
		retryAfter string
		want       int32
	}{
		{Request{}, 429, "0", 3}, {Request{}, 502, "0", 3}, {Request{}, 503, "0", 3}, {Request{}, 504, "0", 3},
		{Request{}, 500, "0", 1}, {Request{}, 429, "120", 1}, {Request{}, 302, "", 1},
		{Request{Method: "POST"}, 503, "0", 1}, {Request{Method: "DELETE"}, 429, "0", 1}, {Request{SideEffect: true}, 503, "0", 1},
	} {
		client, url, hits := serve(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", c.retryAfter)
			w.Header().Set("Location", "/login")
			w.WriteHeader(c.status)
		})
		c.request.URL = url
		if reply, err := client.Do(t.Context(), c.request); err != nil || reply.Status != c.status || hits.Load() != c.want {
			t.Errorf("%+v: %d requests, %+v, %v", c, hits.Load(), reply, err)
		}
	}
}

func TestRetryAfterIsHonoured(t *testing.T) {
	for header, want := range map[string]time.Duration{"3": 3 * time.Second, "": 200 * time.Millisecond, "soon": 200 * time.Millisecond} {
		if wait, again := retryAfter(&http.Response{StatusCode: http.StatusTooManyRequests, Header: http.Header{"Retry-After": {header}}}, 0); wait != want || !again {
			t.Errorf("%q: waits %s", header, wait)
		}
	}
}

func TestAWriteSaysWhetherItMayHaveArrived(t *testing.T) {
	client, url, hits := serve(t, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	if _, err := client.Do(t.Context(), Request{Method: "DELETE", URL: url}); err == nil || !IsMaybeSent(err) || !strings.Contains(err.Error(), outcomeUnknown) || hits.Load() != 1 {
		t.Errorf("a broken connection, after %d requests: %v", hits.Load(), err)
	}
	closed := httptest.NewServer(nil)
	closed.Close()
	if _, err := client.Do(t.Context(), Request{Method: "DELETE", URL: closed.URL}); err == nil || !IsNotSent(err) || !strings.Contains(err.Error(), "Nothing was sent") {
		t.Errorf("a refused connection: %v", err)
	}
	if _, err := client.Do(ReadOnly(t.Context()), Request{Method: "POST", URL: url}); err == nil || hits.Load() != 1 {
		t.Errorf("a write while planning: %v", err)
	}
}

func TestASilentServer(t *testing.T) {
	arrived, ended := make(chan bool, 2), make(chan bool, 2)
	client, url, _ := serve(t, func(_ http.ResponseWriter, r *http.Request) {
		arrived <- true
		<-r.Context().Done()
		ended <- true
	})
	ctx, leave := context.WithCancel(t.Context())
	go func() { <-arrived; leave() }()
	if _, err := client.Do(ctx, Request{URL: url}); err == nil || !strings.Contains(err.Error(), "canceled") {
		t.Errorf("a caller that left: %v", err)
	}
	<-ended
	hasty, _ := New(Options{Timeout: 10 * time.Millisecond})
	if _, err := hasty.Do(t.Context(), Request{URL: url}); err == nil || !strings.Contains(err.Error(), "did not answer in time") {
		t.Errorf("a timeout: %v", err)
	}
}

func TestReplyLimit(t *testing.T) {
	for name, handler := range map[string]http.HandlerFunc{
		"declared": func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Length", "99999999999") },
		"streamed": func(w http.ResponseWriter, _ *http.Request) {
			for range 40 {
				_, _ = w.Write(make([]byte, 1<<20))
			}
		},
	} {
		client, url, _ := serve(t, handler)
		if _, err := client.Do(t.Context(), Request{URL: url}); err == nil || !strings.Contains(err.Error(), "32 MiB") {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestCertificates(t *testing.T) {
	server := httptest.NewTLSServer(http.NotFoundHandler())
	defer server.Close()
	file := filepath.Join(t.TempDir(), "ca.pem")
	text := string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
	if err := os.WriteFile(file, []byte("\uFEFF"+strings.ReplaceAll(text, "\n", "\r\n")), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, o := range []Options{{}, {CAFile: file}, {Insecure: true}} {
		client, err := New(o)
		if err != nil {
			t.Fatal(err)
		}
		trusted := o.CAFile != "" || o.Insecure
		if _, err = client.Do(t.Context(), Request{URL: server.URL}); trusted && err != nil || !trusted && !Untrusted(err) {
			t.Errorf("%+v: %v", o, err)
		}
	}
}
