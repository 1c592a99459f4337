package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
)

// Each input is several times the cap, so a program that read it whole would die.
const (
	memoryCap = 512 << 20
	hugeInput = 4 * memoryCap
)

type letters struct{}

func (letters) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = 'a'
	}
	return len(p), nil
}

func huge(opening string) io.Reader {
	return io.MultiReader(strings.NewReader(opening), io.LimitReader(letters{}, hugeInput))
}

// capped is the program in a scratch home, with a cap on its memory.
type capped struct {
	*testing.T
	program, home string
}

func (c capped) write(name, content string, size int64) {
	name = filepath.Join(c.home, name)
	if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		c.Fatal(err)
	}
	if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
		c.Fatal(err)
	}
	if err := os.Truncate(name, max(size, int64(len(content)))); err != nil { // sparse, so it takes no disk
		c.Fatal(err)
	}
}

func (c capped) command(args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(c.Context(), 2*time.Minute)
	c.Cleanup(cancel)
	script := fmt.Sprintf(`ulimit -d %d && exec "$0" "$@"`, memoryCap>>10)
	cmd := exec.CommandContext(ctx, "/bin/sh", append([]string{"-c", script, c.program}, args...)...)
	cmd.Dir, cmd.Env = c.home, []string{"HOME=" + c.home, "GOMAXPROCS=2"}
	return cmd
}

func (c capped) output(stdin io.Reader, args ...string) string {
	cmd := c.command(args...)
	cmd.Stdin = stdin
	out, _ := cmd.CombinedOutput() // the caller checks the message
	return string(out)
}

// post sends one message to a new server, and returns its reply and its log.
func (c capped) post(body io.Reader) string {
	var log lockedBuffer
	cmd := c.command("serve", "--listen", "127.0.0.1:0")
	cmd.Stderr = &log
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		c.Fatal(err)
	}
	line, _ := bufio.NewReader(stdout).ReadString('\n')
	request, _ := http.NewRequestWithContext(c.Context(), http.MethodPost, regexp.MustCompile(`http://\S+`).FindString(line), body)
	request.Header = http.Header{"Authorization": {"Bearer a-token"}, "Content-Type": {"application/json"}}
	var reply []byte
	if response, err := http.DefaultClient.Do(request); err != nil {
		reply = []byte(err.Error())
	} else {
		reply, _ = io.ReadAll(response.Body)
		response.Body.Close()
	}
	_ = cmd.Process.Kill()
	_ = cmd.Wait()
	return string(reply) + "\n" + log.String()
}

func TestInputPastALimitIsRefusedUnderAMemoryCap(t *testing.T) {
	// The race detector reserves more than any useful cap, so this is a plain build.
	program := os.Getenv("AAP_MCP_TEST_HEADLESS")
	if program == "" {
		program = filepath.Join(t.TempDir(), "aap-mcp")
		build := exec.CommandContext(t.Context(), "go", "build", "-o", program, ".")
		build.Env = append(os.Environ(), "CGO_ENABLED=0")
		if out, err := build.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
	}
	aap := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		switch r.URL.Path {
		case "/api/":
			fmt.Fprint(w, `{"current_version":"/api/v2/"}`)
		case "/api/v2/me/":
			fmt.Fprint(w, `{"results":[{"username":"admin"}]}`)
		case "/api/v2/jobs/1/", "/huge.json":
			_, _ = io.Copy(w, huge(`{"name":"`))
		default:
			http.NotFound(w, r)
		}
	}))
	defer aap.Close()
	settings := "base_url: " + aap.URL + "\n"
	const (
		list = `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`
		call = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"jobs_retrieve","arguments":{"id":`
	)

	for name, test := range map[string]struct {
		want string
		run  func(capped) string
	}{
		"request": {"4 MiB", func(c capped) string { return c.post(huge(call + `"`)) }},
		"reply":   {"32 MiB", func(c capped) string { return c.post(strings.NewReader(call + "1}}}")) }},
		"OpenAPI address": {"64 MiB", func(c capped) string {
			c.write("aap-mcp.yaml", settings+"services: [{name: controller, url: '"+aap.URL+"/huge.json'}]", 0)
			return c.post(strings.NewReader(list))
		}},
		"OpenAPI file": {"64 MiB", func(c capped) string {
			c.write("huge.json", "{", hugeInput)
			c.write("aap-mcp.yaml", settings+"services: [{name: controller, local_path: huge.json}]", 0)
			return c.post(strings.NewReader(list))
		}},
		"skill": {"256 MiB", func(c capped) string {
			c.write("skills/huge/SKILL.md", "---\nname: huge\ndescription: Too large.\n---\n", hugeInput)
			c.write("aap-mcp.yaml", settings+"skills_path: skills", 0)
			return c.post(strings.NewReader(list))
		}},
		"settings": {"1 MiB", func(c capped) string {
			c.write("aap-mcp.yaml", settings, hugeInput)
			return c.output(nil, "serve", "--listen", "127.0.0.1:0")
		}},
		".env": {"1 MiB", func(c capped) string {
			c.write(".env", "A=", hugeInput)
			return c.output(nil, "serve", "--listen", "127.0.0.1:0")
		}},
		"client's config": {"64 MiB", func(c capped) string {
			c.write(".cursor/mcp.json", "{", hugeInput)
			return c.output(nil, "register", "cursor")
		}},
		"line on stdio": {"maximum line length", func(c capped) string { return c.output(huge(call+`"`), "woodpecker") }},
	} {
		t.Run(name, func(t *testing.T) {
			c := capped{t, program, t.TempDir()}
			c.write("aap-mcp.yaml", settings, 0)
			if got := test.run(c); !strings.Contains(got, test.want) || strings.Contains(got, "fatal error") {
				t.Errorf("want %q, got %.1500s", test.want, got)
			}
		})
	}
}
