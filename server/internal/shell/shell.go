// Package shell offers this computer's shells as two tools.
package shell

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/config"
	"github.com/aap-mcp/aap-mcp/server/internal/fit"
	"github.com/aap-mcp/aap-mcp/server/internal/headline"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/shell/inspect"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

// Name is the service's name.
const Name = "shell"

const (
	// defaultSeconds lets a command that starts at once end within its call.
	defaultSeconds = 45
	maxSeconds     = 30 * 60
)

// Options set the service up.
type Options struct {
	Settings   config.Shell
	Hidden     []string // secret values, kept from commands' environments and from results
	TokenField string   // a further variable that commands do not get
	Dir        string   // where a command runs unless its call says; empty is the working folder
}

type service struct {
	Options
	checker *inspect.Checker
}

// New returns list_shells and execute_command.
func New(o Options) ([]*tool.Tool, error) {
	checker, err := inspect.New(o.Settings.BannedCommands)
	if err != nil {
		return nil, err
	}
	s := &service{Options: o, checker: checker}
	return []*tool.Tool{{
		Service:     Name,
		Name:        "list_shells",
		Description: "List the shells on the user's computer that execute_command accepts as shell_path.",
		Keywords:    "terminal bash powershell local",
		Schema:      tool.Object(nil).JSON(),
		Risk:        approval.Read,
		Hints:       &tool.Hints{Idempotent: true},
		Plan: tool.Reading(func(context.Context, *tool.Call) (tool.Result, error) {
			return tool.JSON(shellList{shells()})
		}),
	}, {
		Service: Name,
		Name:    "execute_command",
		Alone:   true,
		Description: "Run one command on the user's computer, once they approve it, and return its output. " +
			"A non-zero exit is an error with the code and the output. Stdin is closed, background " +
			"processes end with the command, and long output loses its middle. Recursive deletes, shutdowns, " +
			"disk writes and piping a download into a shell are refused.",
		Keywords: "terminal bash powershell local git ansible-lint ansible-playbook",
		Schema: tool.Object(map[string]*tool.Schema{
			"shell_path": {Type: "string", Description: "A path from list_shells."},
			"command":    {Type: "string", Description: "The command line, at most 64 kB."},
			"cwd":        {Type: "string", Description: "The folder to run in. Nothing carries over between commands."},
			"timeout_seconds": {
				Type: "integer", Minimum: new(int64(1)), Maximum: new(int64(maxSeconds)),
				Description: "Default 45. If the reply says running, repeat the call to go on waiting.",
			},
		}, "shell_path", "command").JSON(),
		Risk:  approval.Destructive,
		Hints: &tool.Hints{Destructive: true, OpenWorld: true},
		Plan:  s.plan,
	}}, nil
}

// Sets returns the service's one toolset.
func Sets() []tool.Set {
	return []tool.Set{{
		Name: Name, Description: "Run commands on this computer, each with the user's approval.", Mode: config.Listed,
		Tools: []string{Name + ".list_shells", Name + ".execute_command"},
	}}
}

// shellList is the result of list_shells.
type shellList struct {
	Value []string `json:"value"`
}

// command is the arguments of execute_command.
type command struct {
	Shell   string `json:"shell_path"`
	Text    string `json:"command"`
	Dir     string `json:"cwd"`
	Seconds int    `json:"timeout_seconds"`
}

func (s *service) plan(ctx context.Context, call *tool.Call) (*tool.Step, error) {
	var c command
	if err := call.Decode(&c); err != nil {
		return nil, err
	}
	found := shells()
	i := slices.IndexFunc(found, func(path string) bool { return samePath(path, c.Shell) })
	if i < 0 {
		allowed := strings.Join(found, ", ")
		return nil, fmt.Errorf("shell_path %.200q is not an allowed shell; use one of: %s", c.Shell, allowed)
	}
	c.Shell = found[i]
	if err := checkNotCopied(c.Text); err != nil {
		return nil, err
	}
	report, err := s.checker.Check(c.Shell, c.Text)
	if err != nil {
		return nil, err
	}
	c.Dir, err = s.folder(c.Dir)
	if err != nil {
		return nil, fmt.Errorf("cwd must be a folder that exists: %w", err)
	}
	prompt := fmt.Sprintf("Run a command on this computer with the user's full rights, using %s in the folder %q. ",
		c.Shell, c.Dir)
	if c.Seconds > defaultSeconds {
		prompt += "It may run for " + c.timeLimit() + ". "
	}
	out := &output{rules: scrub.RulesOf(ctx), secrets: s.secrets()}
	return &tool.Step{
		Risk:    approval.Destructive,
		Request: scrub.Marshal(c),
		Touches: []tool.Ref{{Kind: "folder", Name: c.Dir}},
		Prompt:  prompt + fmt.Sprintf("The command is: %q", c.Text),
		Preview: func(context.Context) approval.Preview { return preview(c, report) },
		Unasked: s.unasked(c, report),
		Send:    func(ctx context.Context, _ tool.Secrets) tool.Outcome { return s.run(ctx, c, out) },
		Interim: func() tool.Result { return tool.Result{Data: out.soFar(), Known: out.secrets} },

		Interruptible: true,
	}, nil
}

// checkNotCopied refuses a command that could write one of our own stand-ins, from
// an earlier result, over the real content of a file.
func checkNotCopied(text string) error {
	standIn := fit.Marker(text)
	for _, mark := range []string{shownReturn, scrub.Mask} {
		if strings.Contains(text, mark) {
			standIn = mark
		}
	}
	if standIn == "" {
		return nil
	}
	return fmt.Errorf("the command holds %.60q, which stands in a result for text that was left out. "+
		"Change only the lines that need it, with a program such as sed", standIn)
}

func (c command) timeout() time.Duration {
	return time.Duration(cmp.Or(c.Seconds, defaultSeconds)) * time.Second
}

func (c command) timeLimit() string {
	seconds := int(c.timeout().Seconds())
	if seconds >= 120 && seconds%60 == 0 {
		return fmt.Sprintf("%d minutes", seconds/60)
	}
	return fmt.Sprintf("%d seconds", seconds)
}

// folder resolves symlinks, so that the folder shown and judged is the real one.
func (s *service) folder(dir string) (string, error) {
	if dir == "~" || strings.HasPrefix(filepath.ToSlash(dir), "~/") {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", err
		}
		dir = filepath.Join(home, dir[1:])
	} else if !filepath.IsAbs(dir) {
		dir = filepath.Join(s.Dir, dir)
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return "", fmt.Errorf("%q is a file", dir)
	}
	return filepath.EvalSymlinks(dir)
}

// unasked names the user's rule that spares the question, if there is one.
func (s *service) unasked(c command, report inspect.Report) string {
	if !report.Parsed || !slices.ContainsFunc(s.Settings.UnaskedFolders, func(listed string) bool { return within(listed, c.Dir) }) {
		return ""
	}
	words := inspect.Words(c.Text)
	for _, prefix := range s.Settings.UnaskedCommands {
		if start := inspect.Words(prefix); len(start) > 0 && len(start) <= len(words) && slices.Equal(start, words[:len(start)]) {
			return "unasked_commands: " + prefix
		}
	}
	return ""
}

func within(listed, dir string) bool {
	root, err := filepath.EvalSymlinks(listed)
	if err != nil {
		return false
	}
	below, err := filepath.Rel(root, dir)
	return err == nil && filepath.IsLocal(below)
}

func preview(c command, report inspect.Report) approval.Preview {
	host, _ := os.Hostname()
	p := approval.Preview{
		Title:    "Run a shell command",
		Instance: cmp.Or(host, "this computer"),
		Warnings: []string{"It runs on this computer, with all of your rights."},
		Facts: []approval.Fact{
			{Label: "Shell", Value: c.Shell},
			{Label: "Folder", Value: c.Dir},
			{Label: "Time limit", Value: c.timeLimit()},
		},
		Sends: c.Text,
		Local: true,
	}
	headline.Of("Run %s on this computer, in %s", c.Text, c.Dir).Lead(&p, "Run the command")
	if len(report.Programs) > 0 {
		p.Facts = append(p.Facts, approval.Fact{Label: "Programs", Items: report.Programs})
	}
	if !report.Parsed {
		p.Unknown = []string{"Which programs it starts: this shell's language is not parsed, so read the whole command."}
	} else if report.Opaque {
		p.Unknown = []string{"It also runs code from a file, a variable or its input, which may start other programs."}
	}
	return p
}
