package shell

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/aap-mcp/aap-mcp/server/internal/rest"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

const (
	maxRunning = 4
	maxWait    = 10 * time.Second // for one of those places
	// grace is how long a command has to clean up once told to end, and how
	// long a background child can keep its output open.
	grace = time.Second
)

// running belongs to the process, since tools are made anew when settings change.
var running = semaphore.NewWeighted(maxRunning)

// secretVariables hold this program's own secrets.
var secretVariables = []string{
	"BEARER_TOKEN_OAUTH2_AUTHENTICATION", "WOODPECKER_TOKEN", "REQUEST_STATE_SECRET",
	"TELEMETRY_HMAC_KEY", "ANALYTICS_KEY",
}

func (s *service) run(ctx context.Context, c command, out *output) tool.Outcome {
	if err := waitForPlace(ctx); err != nil {
		return notRun(err)
	}
	defer running.Release(1)

	timeout := c.timeout()
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()

	cmd := shellCommand(ctx, c.Shell, c.Text)
	cmd.Dir = c.Dir
	cmd.Env = s.environment(cmd.Environ())
	cmd.Stdout = &out.stdout
	cmd.Stderr = &out.stderr
	cmd.WaitDelay = grace

	err := runGroup(cmd)
	status := tool.Unknown
	var what string
	switch {
	case cmd.ProcessState == nil:
		return notRun(fmt.Errorf("the shell did not start: %w", err))
	case err == nil || errors.Is(err, exec.ErrWaitDelay):
		// Programs compare the result whole, so it gains no member of the guard's.
		result := tool.Result{Data: out.result(), Document: true, Known: out.secrets}
		return tool.Outcome{Status: tool.Done, Result: result}
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		what = fmt.Sprintf("timed out after %s and was stopped; it may have done part of its work. "+
			"timeout_seconds may be up to %d", timeout, maxSeconds)
	case ctx.Err() != nil:
		what = "was canceled and stopped; it may have done part of its work"
	case cmd.ProcessState.Exited():
		status = tool.Failed
		what = fmt.Sprintf("failed with exit code %d", cmd.ProcessState.ExitCode())
	default:
		what = fmt.Sprintf("was ended (%s)", cmd.ProcessState)
	}
	return tool.Outcome{Status: status, Err: errors.New("the command " + what + out.ofFailure(status == tool.Failed))}
}

func notRun(err error) tool.Outcome { return tool.OutcomeOf(tool.Result{}, rest.NotSent(err)) }

// waitForPlace takes one of the places in running, which the caller must release.
func waitForPlace(ctx context.Context) error {
	waiting, stop := context.WithTimeout(ctx, maxWait)
	defer stop()
	err := running.Acquire(waiting, 1)
	switch {
	case err == nil:
		return nil
	case errors.Is(ctx.Err(), context.Canceled):
		return errors.New("the call was canceled, and the command was not run")
	}
	return fmt.Errorf("%d commands are running already, which is the limit; this one was not run. "+
		"Try again when one ends", maxRunning)
}

// secretNames are the variables that no command gets.
func (s *service) secretNames() []string { return append([]string{s.TokenField}, secretVariables...) }

// secrets are the values to mask in what a command prints.
func (s *service) secrets() []string {
	secrets := slices.Clone(s.Hidden)
	for _, name := range s.secretNames() {
		secrets = append(secrets, os.Getenv(name))
	}
	return slices.DeleteFunc(secrets, func(secret string) bool { return secret == "" })
}

// environment returns the variables that a command gets.
func (s *service) environment(all []string) []string {
	names := s.secretNames()
	secrets := s.secrets()
	return slices.DeleteFunc(all, func(entry string) bool {
		name, value, _ := strings.Cut(entry, "=")
		// A copy under another name goes too. A short secret could be part of PATH by chance.
		copied := func(secret string) bool {
			return value == secret || len(secret) >= 16 && strings.Contains(value, secret)
		}
		named := func(secret string) bool { return secret != "" && strings.EqualFold(name, secret) }
		return slices.ContainsFunc(names, named) || slices.ContainsFunc(secrets, copied)
	})
}
