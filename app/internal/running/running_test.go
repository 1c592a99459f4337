package running

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func want(t *testing.T, err, target error) {
	t.Helper()
	if !errors.Is(err, target) {
		t.Fatalf("got %v, want %v", err, target)
	}
}

func claim(t *testing.T, dir string, onRaise func()) *App {
	t.Helper()
	app, err := Claim(dir, onRaise)
	want(t, err, nil)
	t.Cleanup(app.Close)
	return app
}

// listen answers challenges with prove, and with the caller's address as the body.
func listen(t *testing.T, prove func(string) string) int {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Aap-Mcp-Proof", prove(r.FormValue("challenge")))
		fmt.Fprint(w, r.RemoteAddr)
	}))
	t.Cleanup(server.Close)
	return server.Listener.Addr().(*net.TCPAddr).Port
}

func TestOneAppAtATime(t *testing.T) {
	dir := t.TempDir()
	raised := make(chan bool, 1)
	first := claim(t, dir, func() { raised <- true })
	_, err := Claim(dir, nil)
	want(t, err, ErrRunning)
	want(t, Raise(dir), nil)
	<-raised

	first.Close()
	if Alive(dir) {
		t.Error("a closed app is alive")
	}
	second := claim(t, dir, nil)
	want(t, second.Publish(1234), nil)
	first.Close()
	if port := readRecord(dir).Port; !Alive(dir) || port != 1234 {
		t.Errorf("closing the first again hurt the second; its port is %d", port)
	}
	if info, _ := os.Stat(path(dir, recordFile)); info.Mode() != 0o600 {
		t.Errorf("the secret's file has mode %v", info.Mode())
	}
}

func TestDialReturnsTheConnectionThatGaveTheProof(t *testing.T) {
	dir := t.TempDir()
	_, err := Dial(t.Context(), dir)
	want(t, err, ErrDown)
	app := claim(t, dir, nil)
	_, err = Dial(t.Context(), dir)
	want(t, err, ErrNoPort)

	want(t, app.Publish(listen(t, app.Prove)), nil)
	conn, err := Dial(t.Context(), dir)
	want(t, err, nil)
	defer conn.Close()
	fmt.Fprint(conn, "GET / HTTP/1.1\r\nHost: localhost\r\n\r\n")
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	want(t, err, nil)
	defer response.Body.Close()
	if body, _ := io.ReadAll(response.Body); string(body) != conn.LocalAddr().String() {
		t.Errorf("the next request got %q", body)
	}
}

func TestDialRefusesOtherListeners(t *testing.T) {
	dir := t.TempDir()
	app := claim(t, dir, nil)
	for name, prove := range map[string]func(string) string{
		"no proof":       func(string) string { return "" },
		"an echo":        func(challenge string) string { return challenge },
		"an older proof": func(string) string { return app.Prove("earlier") },
		"the proof of another port": func(challenge string) string {
			moved := readRecord(dir)
			moved.Port++
			return moved.proof(challenge)
		},
	} {
		want(t, app.Publish(listen(t, prove)), nil)
		if _, err := Dial(t.Context(), dir); !errors.Is(err, ErrStranger) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestTheAppInheritsNoSettings(t *testing.T) {
	repository := []string{
		"HOME=/home/u", "BASE_URL=https://elsewhere.example", "ALLOW_WRITE_OPERATIONS=true", "HTTPS_PROXY=p", "https_proxy=p",
		"SSL_CERT_FILE=ca.pem", "GODEBUG=x", "LD_PRELOAD=x.so", "PATH=./bin", "DISPLAY=",
	}
	last := []string{"DISPLAY=:0", "XAUTHORITY=/old"}
	if diff := cmp.Diff([]string{"DISPLAY=:0", "XAUTHORITY=/old", "HOME=/home/u", systemPath, bridgeMark + "=1"}, cleanEnvironment(repository, last)); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff([]string{"HOME=/home/u", "DISPLAY=:1", systemPath, bridgeMark + "=1"}, cleanEnvironment(append(repository, "DISPLAY=:1"), last)); diff != "" {
		t.Error(diff)
	}
}
