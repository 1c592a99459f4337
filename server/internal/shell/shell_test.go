//go:build unix

package shell

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/config"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

type args = map[string]any

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func scratch(t *testing.T) string {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	return dir
}

// plan makes the tools anew, as a change of settings does. It runs nothing.
func plan(ctx context.Context, o Options, command string, more args) (*tool.Step, error) {
	tools, err := New(o)
	if err != nil {
		return nil, err
	}
	all := args{"shell_path": "/bin/sh", "command": command}
	maps.Copy(all, more)
	return tools[1].Plan(ctx, &tool.Call{Args: all})
}

func execute(ctx context.Context, o Options, command string, more args) (string, error) {
	action, err := plan(ctx, o, command, more)
	if err != nil {
		return "", err
	}
	outcome := action.Send(ctx, nil)
	result, err := outcome.Result, outcome.Err
	if err != nil {
		return "", err
	}
	var out printed
	err = json.Unmarshal(result.Data, &out)
	return out.Stdout, err
}

func TestEveryListedShellRuns(t *testing.T) {
	if !slices.Contains(shells(), "/bin/sh") {
		t.Errorf("got %q", shells())
	}
	for _, shell := range shells() {
		if got, err := execute(t.Context(), Options{Dir: scratch(t)}, "echo hello", args{"shell_path": shell}); got != "hello\n" || err != nil {
			t.Errorf("%s: %q, %v", shell, got, err)
		}
	}
}

func TestOutcomes(t *testing.T) {
	dir := scratch(t)
	t.Setenv("HOME", dir)
	must(t, os.Mkdir(dir+"/sub", 0o700))
	for _, c := range []struct {
		command     string
		more        args
		want, fails string
	}{
		{command: `echo "a <b> & é"; echo noise >&2`, want: "a <b> & é\n"},
		{command: `printf '\033[31mred\033[0m password=hunter22\n'`, want: "red password=$masked$\n"},
		{command: `cat; read -r line || echo closed`, want: "closed\n"},
		{command: `pwd`, want: dir + "\n"},
		{command: `pwd`, more: args{"cwd": "sub"}, want: dir + "/sub\n"},
		{command: `pwd`, more: args{"cwd": "~/sub"}, want: dir + "/sub\n"},
		{command: `echo out; echo why >&2; exit 3`, fails: "failed with exit code 3\nstderr:\nwhy\nstdout:\nout"},
		{command: `seq 100000 >&2; false`, fails: "99999\n100000"},
		{command: `kill -9 $$`, fails: "was ended (signal: killed)"},
		{command: `-x`, fails: "exit code 127"},
		{command: `true`, more: args{"cwd": "absent"}, fails: "cwd must be a folder that exists"},
		{command: `true`, more: args{"cwd": "/bin/sh"}, fails: "is a file"},
		{command: `true`, more: args{"shell_path": "/bin/true"}, fails: "not an allowed shell; use one of: /bin/sh"},
		{command: `true`, more: args{"shell_path": "sh"}, fails: "not an allowed shell"},
	} {
		got, err := execute(t.Context(), Options{Dir: dir}, c.command, c.more)
		if got != c.want || (err != nil) != (c.fails != "") || !strings.Contains(fmt.Sprint(err), c.fails) {
			t.Errorf("%s: %q, %.200v", c.command, got, err)
		}
	}
}

func TestSecretsStayOut(t *testing.T) {
	for name, value := range map[string]string{"MINE": "own-value", "WOODPECKER_TOKEN": "ci-value", "COPY": "x stored-in-the-keychain", "KEPT": "plain"} {
		t.Setenv(name, value)
	}
	o := Options{Dir: scratch(t), TokenField: "MINE", Hidden: []string{"", "stored-in-the-keychain"}}
	const command = `echo "[$MINE$WOODPECKER_TOKEN$COPY$KEPT]" own-value ci-value stored-in-the-keychain`
	const want = "[plain] $masked$ $masked$ $masked$"
	if got, err := execute(t.Context(), o, command, nil); got != want+"\n" {
		t.Errorf("%q, %v", got, err)
	}
	if _, err := execute(t.Context(), o, command+"; false", nil); !strings.HasSuffix(fmt.Sprint(err), want) {
		t.Errorf("in an error: %v", err)
	}
}

// lifeline makes a named pipe for a command's processes to hold. Opening it
// waits for the first of them, and reading it waits until the last is gone.
func lifeline(t *testing.T, dir, name string) (open func() *os.File) {
	path := filepath.Join(dir, name)
	must(t, syscall.Mkfifo(path, 0o600))
	return func() *os.File {
		f, err := os.Open(path)
		must(t, err)
		t.Cleanup(func() { _ = f.Close() })
		return f
	}
}

func TestNothingOutlivesACommand(t *testing.T) {
	for name, c := range map[string]struct {
		first, then, want string
		more              args
	}{
		"exit":   {then: "true", want: "<nil>"},
		"cancel": {then: "wait", want: "was canceled"},
		// Job control, like the timeout program, gives a child a process group of its own.
		"own group": {first: "set -m;", then: "true", want: "<nil>", more: args{"shell_path": "/bin/bash"}},
		"timeout":   {then: "yes", want: "timed out after 3s", more: args{"timeout_seconds": 3}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if c.first != "" && !slices.Contains(shells(), "/bin/bash") {
				t.Skip("other shells have no job control without a terminal")
			}
			dir := scratch(t)
			open := lifeline(t, dir, "alive")
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			done := make(chan error, 1)
			go func() {
				// The child ignores TERM, holds stdout, and speaks only if it is left alive.
				_, err := execute(ctx, Options{Dir: dir}, c.first+`trap '' TERM; exec 3>alive; (sleep 40; echo survived >&3) & `+c.then, c.more)
				done <- err
			}()
			pipe := open()
			if name == "cancel" {
				cancel()
			}
			if err := <-done; !strings.Contains(fmt.Sprint(err), c.want) {
				t.Errorf("got %.200v, want %s", err, c.want)
			}
			if said, _ := io.ReadAll(pipe); len(said) > 0 {
				t.Errorf("a child %s", said)
			}
		})
	}
}

func TestFourAtOnceAcrossSettings(t *testing.T) {
	o := Options{Dir: scratch(t)}
	ctx, cancel := context.WithCancel(t.Context())
	var wg sync.WaitGroup
	for i := range maxRunning {
		open := lifeline(t, o.Dir, fmt.Sprint("p", i))
		wg.Go(func() { _, _ = execute(ctx, o, fmt.Sprint("sleep 40 3>p", i), nil) })
		open()
	}
	brief, stop := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer stop()
	if _, err := execute(brief, o, "true", nil); !strings.Contains(fmt.Sprint(err), "4 commands are running already") {
		t.Errorf("a fifth: %v", err)
	}
	cancel()
	wg.Wait()
	_, err := execute(t.Context(), o, "true", nil)
	must(t, err)
}

func TestUnasked(t *testing.T) {
	dir := scratch(t)
	for _, name := range []string{"repo/sub", "repo2", "other"} {
		must(t, os.MkdirAll(filepath.Join(dir, name), 0o700))
	}
	must(t, os.Symlink(dir+"/other", dir+"/repo/out"))
	must(t, os.Symlink(dir+"/repo", dir+"/link"))
	o := Options{Dir: dir, Settings: config.Shell{UnaskedCommands: []string{"", "ls *", "git status"}, UnaskedFolders: []string{dir + "/absent", dir + "/link"}}}
	spared := func(o Options, command, cwd string) bool {
		action, err := plan(t.Context(), o, command, args{"cwd": cwd})
		must(t, err)
		return action.Unasked != ""
	}
	for cwd, want := range map[string]bool{"repo": true, "link": true, "repo/sub": true, "repo/out": false, "repo/..": false, "repo2": false, "": false} {
		if spared(o, "git status", cwd) != want {
			t.Errorf("in %q: want %v", cwd, want)
		}
	}
	for command, want := range map[string]bool{
		`git  "status" -s 'a b'`: true, `git`: false, `git statuses`: false, `git -c a=b status`: false, `./git status`: false, `"git status"`: false, `ls a`: false,
		`git status; id`: false, `git status | cat`: false, `git status > f`: false, `git status $(id)`: false, `git status $A`: false, `A=1 git status`: false,
	} {
		if spared(o, command, "repo") != want {
			t.Errorf("%s: want %v", command, want)
		}
	}
	if spared(Options{Dir: dir, Settings: config.Shell{UnaskedCommands: []string{"git status"}}}, "git status", "repo") {
		t.Error("a prefix with no folder spared the question")
	}
}

func TestQuestion(t *testing.T) {
	dir := scratch(t)
	const command = "git log | sudo wc\n$X \u202e"
	action, err := plan(t.Context(), Options{Dir: dir}, command, nil)
	must(t, err)
	p := action.Preview(t.Context())
	facts := []approval.Fact{
		{Label: "Shell", Value: "/bin/sh"}, {Label: "Folder", Value: dir}, {Label: "Time limit", Value: "45 seconds"},
		{Label: "Programs", Items: []string{"git", "sudo", "wc", "$X"}},
	}
	if diff := cmp.Diff(facts, p.Facts); diff != "" || p.Sends != command || len(p.Unknown) != 1 || p.Instance == "" || action.Risk != approval.Destructive {
		t.Errorf("%+v\n%s", p, diff)
	}
	if !strings.HasSuffix(action.Prompt, `"git log | sudo wc\n$X \u202e"`) || !strings.Contains(action.Prompt, dir) {
		t.Errorf("prompt: %s", action.Prompt)
	}
}

func TestACommandCopiedFromAResultIsRefused(t *testing.T) {
	for _, standIn := range []string{"$masked$", shownReturn, "[... the middle of 90000 bytes of output is left out ...]"} {
		_, err := plan(t.Context(), Options{Dir: scratch(t)}, "cat > vars.yml <<'END'\n"+standIn+"\nEND", nil)
		if err == nil || !strings.Contains(err.Error(), "stands in a result") {
			t.Errorf("%s: %v", standIn, err)
		}
	}
}

func TestOutputFollowsMaskNamesAndShowNames(t *testing.T) {
	ctx := scrub.WithRules(t.Context(), scrub.NewRules([]string{"site_code"}, []string{"demo_*"}))
	got, err := execute(ctx, Options{Dir: scratch(t)}, "echo site_code=north demo_password=letmein", nil)
	if err != nil || !strings.Contains(got, "site_code=$masked$ demo_password=letmein") {
		t.Errorf("got %q, %v", got, err)
	}
}
