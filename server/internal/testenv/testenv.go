// Package testenv gives tests the reference material in ../shared.
package testenv

import (
	"bufio"
	"encoding/json"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// Token is the one token that the replay accepts.
const Token = "FAKE-token"

// Shared returns the path of a file in ../shared. Where that folder is absent
// the test skips, or in CI fails.
func Shared(t testing.TB, name string) string {
	t.Helper()
	_, here, _, _ := runtime.Caller(0)
	path := filepath.Join(filepath.Dir(here), "../../../../shared", name)
	if _, err := os.Stat(path); err != nil {
		if os.Getenv("CI") != "" {
			t.Fatalf("CI needs ../shared/%s: %v", name, err)
		}
		t.Skip("the recordings of real servers in ../shared are absent")
	}
	return path
}

// Replay is a recorded server on loopback.
type Replay struct {
	URL string
	t   testing.TB
}

// Request is what a Replay received.
type Request struct {
	Method string          `json:"method"`
	Path   string          `json:"path"`
	Query  [][2]string     `json:"query"`
	Body   json.RawMessage `json:"body"`
	Auth   string          `json:"auth"`
}

// StartReplay serves awx, gateway or woodpecker until the test ends.
func StartReplay(t testing.TB, kind string) *Replay {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "python3", Shared(t, "tools/replay.py"), kind)
	out, err := cmd.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() })
	line, err := bufio.NewReader(out).ReadString('\n')
	if err != nil {
		t.Fatalf("the replay did not start: %v", err)
	}
	return &Replay{URL: strings.TrimSpace(line), t: t}
}

// Take returns what was received since the last Take.
func (r *Replay) Take() []Request {
	r.t.Helper()
	var requests []Request
	for _, method := range []string{http.MethodGet, http.MethodDelete} {
		request, _ := http.NewRequestWithContext(r.t.Context(), method, r.URL+"/_requests", nil)
		response, err := http.DefaultClient.Do(request)
		if err == nil && method == http.MethodGet {
			err = json.NewDecoder(response.Body).Decode(&requests)
		}
		if err != nil {
			r.t.Fatal(err)
		}
		_ = response.Body.Close()
	}
	return requests
}

// TakeWrites is Take without the GETs.
func (r *Replay) TakeWrites() []Request {
	r.t.Helper()
	var writes []Request
	for _, request := range r.Take() {
		if request.Method != http.MethodGet {
			writes = append(writes, request)
		}
	}
	return writes
}
