package main

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"net"
	"net/http"
	"os"
	"regexp"
	"strings"
	"sync"
	"testing"
)

// lockedBuffer is a log that the server's goroutines may share.
type lockedBuffer struct {
	sync.Mutex
	bytes.Buffer
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.Lock()
	defer b.Unlock()
	return b.Buffer.Write(p)
}

// startServe runs the command in a scratch folder and home that hold files. It
// returns the address that it printed, or the error that it ended with.
func startServe(t *testing.T, files map[string]string, args ...string) (url string, log func() string, err error) {
	t.Helper()
	dir := t.TempDir()
	t.Chdir(dir)
	for _, name := range []string{"HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME", "AppData", "LocalAppData"} {
		t.Setenv(name, dir)
	}
	for name, content := range files {
		if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	var stderr lockedBuffer
	stdout, out := io.Pipe()
	cmd := rootCommand()
	cmd.SetArgs(append([]string{"serve"}, args...))
	cmd.SetOut(out)
	cmd.SetErr(&stderr)
	ctx, stop := context.WithCancel(t.Context())
	done := make(chan error, 1)
	go func() {
		done <- cmd.ExecuteContext(ctx)
		_ = out.Close()
	}()
	log = func() string {
		stderr.Lock()
		defer stderr.Unlock()
		return stderr.String()
	}
	line, _ := bufio.NewReader(stdout).ReadString('\n')
	if url = regexp.MustCompile(`http://\S+`).FindString(line); url == "" {
		stop()
		return "", log, <-done
	}
	t.Cleanup(func() {
		stop()
		_, _ = io.Copy(io.Discard, stdout)
		if err := <-done; err != nil {
			t.Errorf("serve ended with %v", err)
		}
	})
	return url, log, nil
}

func listAt(t *testing.T, url, bearer string) (int, string) {
	t.Helper()
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, url, strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"tools/list"}`))
	request.Header.Set("Content-Type", "application/json")
	if bearer != "" {
		request.Header.Set("Authorization", "Bearer "+bearer)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(body)
}

func TestServeReadsTheFolderAndTheEnvironment(t *testing.T) {
	files := map[string]string{
		"aap-mcp.yaml": "\uFEFFallow_write_operations: \"false\"\r\nenable_metric: true\r\ntoolsets:\r\n  mine:\r\n    - controller.hosts_destroy\r\n    - controller.hosts_list\r\n",
		".env":         "ALLOW_WRITE_OPERATIONS=\"true\"\r\n",
	}
	for variable, writes := range map[string]bool{"": true, "false": false} {
		t.Run("ALLOW_WRITE_OPERATIONS="+variable, func(t *testing.T) {
			if variable != "" {
				t.Setenv("ALLOW_WRITE_OPERATIONS", variable)
			}
			url, log, err := startServe(t, files, "--demo", "--listen", "127.0.0.1:0")
			if err != nil {
				t.Fatal(err)
			}
			_, list := listAt(t, url, "demo-token")
			if !strings.Contains(list, `"hosts_list"`) || strings.Contains(list, `"jobs_list"`) || strings.Contains(list, `"hosts_destroy"`) != writes {
				t.Errorf("listed: %s", list)
			}
			if !strings.Contains(log(), "enable_metrics") {
				t.Errorf("the misspelt key is not reported: %s", log())
			}
		})
	}
}

func TestServeFailsClearly(t *testing.T) {
	busy, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer busy.Close()
	_, port, _ := net.SplitHostPort(busy.Addr().String())
	for want, c := range map[string]struct {
		files map[string]string
		args  []string
	}{
		"port is in use":    {files: map[string]string{".env": "MCP_PORT=" + port}, args: []string{"--demo"}},
		"default-page-size": {files: map[string]string{"aap-mcp.yaml": "default-page-size: 900"}},
		"--config":          {args: []string{"--config", "absent.yaml"}},
		"no certificate":    {files: map[string]string{"ca.pem": "text", "aap-mcp.yaml": "ca_file: ca.pem"}, args: []string{"--demo", "--listen", "127.0.0.1:0"}},
	} {
		t.Run(want, func(t *testing.T) {
			if url, _, err := startServe(t, c.files, c.args...); url != "" || err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("it printed %q and ended with %v", url, err)
			}
		})
	}
}

func TestServeStopsAtAnAllowListThatItDoesNotUnderstand(t *testing.T) {
	settings := "allow_write_operations: true\ncategories:\n  read_only:\n    - controller.jobs_list\n"
	url, _, err := startServe(t, map[string]string{"aap-mcp.yaml": settings}, "--demo", "--listen", "127.0.0.1:0")
	if err == nil || !strings.Contains(err.Error(), `"toolsets"`) {
		t.Errorf("serving at %q, with the error %v", url, err)
	}
}
