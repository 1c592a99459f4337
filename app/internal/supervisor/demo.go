package supervisor

import (
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/config"
)

// demoSettings needs addresses to load. The server puts a made-up AAP in the place of each.
const demoSettings = `instance_name: staging
base_url: https://staging.invalid
instances:
  production:
    url: https://production.invalid
    production: true
`

// The calls behind the demo's two buttons. The launch fails on one host, so that there is a diagnosis to read.
var (
	DemoLaunch = server.Call{
		Client: "Demo client", InstanceID: "production", Tool: "job_templates_launch_create",
		Arguments: `{"id": "Deploy web shop", "requestBody": {"extra_vars": {"release": "2.4.2"}}}`,
	}
	DemoPlan = server.Call{
		Client: "Demo client", InstanceID: config.DefaultInstance, Tool: "apply_changes",
		Arguments: `{"summary": "Take the staging servers out for maintenance", "steps": [
			{"name": "out", "tool": "groups_create", "arguments": {"name": "maintenance", "inventory": 2}},
			{"tool": "groups_hosts_create", "arguments": {"id": "$id:out"},
				"each": [{"requestBody": {"id": 7}}, {"requestBody": {"id": 8}}]},
			{"tool": "hosts_partial_update", "arguments": {"enabled": false}, "each": [{"id": 7}, {"id": 8}]}]}`,
	}
)

// SetDemo restarts the server on the demo or on the user's own settings. The
// demo's settings and audit log are in a folder that goes when it ends.
func (s *Supervisor) SetDemo(on bool) error {
	return s.update(func() (err error) {
		demoDir := ""
		if on {
			demoDir, err = makeDemoDir()
		}
		if err != nil {
			return fmt.Errorf("cannot start the demo: %w", err)
		}
		s.end()
		s.demoDir = demoDir
		s.toolsChanged = time.Time{}
		clear(s.hours)
		edits := s.file.held.ID
		s.file = newSettingsFile(s.files().Settings, s.opts.Env)
		s.file.held.ID = edits + 1 // so that no answer fits an edit of the other file
		s.begin()
		return nil
	})
}

// inDemo expects s.mu to be held.
func (s *Supervisor) inDemo() bool { return s.demoDir != "" }

func makeDemoDir() (string, error) {
	dir, err := os.MkdirTemp("", "aap-mcp-demo-")
	if err != nil {
		return "", err
	}
	for _, name := range []string{config.FileName, acceptedName} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(demoSettings), 0o600); err != nil {
			_ = os.RemoveAll(dir)
			return "", err
		}
	}
	return dir, nil
}
