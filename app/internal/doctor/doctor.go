// Package doctor checks every link between an MCP client and its services, and says how to mend each.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/aap-mcp/aap-mcp/app/internal/clients"
	"github.com/aap-mcp/aap-mcp/app/internal/keys"
	"github.com/aap-mcp/aap-mcp/app/internal/running"
	"github.com/aap-mcp/aap-mcp/app/internal/supervisor"
	"github.com/aap-mcp/aap-mcp/app/internal/tokens"
	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/activity"
	"github.com/aap-mcp/aap-mcp/server/config"
)

// Run checks the set-up in the settings folder dir: with every instance, or only
// the one named. It returns an error if a check failed. It never prompts, and sends only reads.
func Run(ctx context.Context, out io.Writer, dir string, env config.Env, only string) error {
	r := &report{out: out}
	loaded, usable := r.settings(filepath.Join(dir, config.FileName), env)
	switch {
	case usable && only == "":
		r.services(ctx, tokens.Open(dir), loaded.Settings, worthChecking(loaded.Settings))
	case usable:
		instance, err := FindInstance(loaded, only)
		if err != nil {
			return err
		}
		r.services(ctx, tokens.Open(dir), narrowed(loaded.Settings, instance), []config.Instance{instance})
	}
	r.server(ctx, dir, loaded.Port)
	r.clients(keys.Open(dir))
	r.audit(dir, loaded.AuditLog)
	if r.failed {
		return errors.New("some checks failed; each is marked FAIL, with its fix below it")
	}
	return nil
}

func (r *report) settings(file string, env config.Env) (loaded supervisor.Reading, usable bool) {
	const topic = "Settings"
	loaded, err := supervisor.ReadSettings(file, env)
	if err != nil {
		r.fail(topic, err.Error(), "Correct that, and run doctor again for the checks that need settings.")
		loaded.Settings = config.Defaults()
		return loaded, false
	}
	if _, err := os.Stat(file); err != nil {
		file = "the defaults; there is no " + file
	}
	r.ok(topic, file)
	for _, warning := range loaded.Warnings {
		r.warn(topic, warning, "")
	}
	for _, change := range loaded.Held {
		r.warn(topic, "Not in force yet: "+change, "Say yes to this edit in the app's window, or undo it.")
	}
	return loaded, true
}

func (r *report) skills(status server.Status) {
	const topic = "Skills"
	if status.SkillsErr != "" {
		r.fail(topic, status.SkillsErr, "Correct skills_path in the settings, or the folder's permissions.")
	}
	var served []string
	for _, skill := range status.Skills {
		switch {
		case skill.Skipped != "":
			r.fail(topic, skill.Name+" is not served: "+skill.Skipped, "Correct the skill, or move it out of the skills folder.")
		case skill.Disabled:
			r.skip(topic, skill.Name+" is switched off")
		default:
			served = append(served, skill.Name)
		}
		if skill.Warning != "" {
			r.warn(topic, skill.Name+": "+skill.Warning, "")
		}
	}
	if len(served) > 0 {
		r.ok(topic, strings.Join(served, ", "))
	}
}

func (r *report) server(ctx context.Context, dir string, port int) {
	const topic, freePort = "Server", "Stop the program that has the port, or choose another on the app's Settings page."
	conn, err := running.Dial(ctx, dir)
	if err == nil {
		defer conn.Close()
		r.ok(topic, "the app answers at http://"+conn.RemoteAddr().String()+"/mcp")
		return
	}
	if !errors.Is(err, running.ErrDown) {
		r.fail(topic, err.Error(), "The app's Home page names the cause. "+freePort)
		return
	}
	listener, err := net.Listen("tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(port)))
	if err != nil {
		r.fail(topic, fmt.Sprintf("the app is not running, and could not have port %d: %v", port, err), freePort)
		return
	}
	_ = listener.Close()
	r.warn(topic, "the app is not running", "Run aap-mcp. A registered client starts it too.")
}

func (r *report) clients(store *keys.Store) {
	all, err := store.List()
	if err != nil {
		r.fail("Client keys", err.Error(), "No client can call until that is done.")
	} else if len(all) == 0 {
		r.warn("Client keys", "no client has one", "Run: aap-mcp register CLIENT")
	}
	for _, c := range clients.List(store) {
		register := "Run: aap-mcp register " + c.ID
		switch c.State {
		case clients.Registered:
			r.ok(c.Name, "registered in "+c.Path)
		case clients.NotInstalled:
			r.skip(c.Name, "not installed")
		case clients.Stale:
			r.fail(c.Name, c.Detail, register)
		case clients.Broken:
			r.fail(c.Name, c.Detail, "Correct the file, or restore it from a backup.")
		case clients.Found:
			if slices.ContainsFunc(all, func(key keys.Key) bool { return key.ID == c.ID }) {
				r.fail(c.Name, "it has a key, but our entry is gone from "+c.Path, register)
			} else {
				r.skip(c.Name, "installed, not registered")
			}
		}
	}
}

// auditWritable reports each lock that is stuck, and a full disk once for each folder.
func (r *report) auditWritable(files []string) {
	fullFolders := map[string]bool{}
	for _, file := range files {
		folder := filepath.Dir(file)
		err := activity.Open(file).Check()
		full := errors.Is(err, activity.ErrFull)
		if err == nil || full && fullFolders[folder] {
			continue
		}
		fullFolders[folder] = fullFolders[folder] || full
		problem := supervisor.AuditProblem(err)
		r.fail("Audit log", problem.Detail, problem.Advice)
	}
}

func (r *report) audit(dir, configured string) {
	// The app and serve have a log each, and so has a service that runs alone.
	names := []string{"audit.jsonl", "audit-serve.jsonl"}
	for _, instance := range config.Defaults().AllInstances() {
		if !instance.Kind.Several {
			names = append(names, "audit-"+instance.Kind.Name+".jsonl")
		}
	}
	var files []string
	for _, name := range names {
		files = append(files, filepath.Join(dir, "logs", name))
	}
	if configured != "" && !slices.Contains(files, configured) {
		files = append(files, configured)
	}
	r.auditWritable(files)
	found := false
	for _, file := range files {
		records, err := activity.Verify(file)
		if err != nil {
			r.fail("Audit log", err.Error(), "The log was edited or damaged there. Keep a copy as evidence; moving its files away starts a new chain.")
		} else if records > 0 {
			r.ok("Audit log", fmt.Sprintf("%s: an unbroken chain of %d records", file, records))
		}
		found = found || err != nil || records > 0
	}
	if !found {
		r.skip("Audit log", "nothing is recorded yet")
	}
}
