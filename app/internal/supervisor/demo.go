package supervisor

import (
	"fmt"
	"os"
	"time"
)

// SetDemo restarts the server on the demo or on the user's own settings. The
// demo's settings and audit log are in a folder that goes when it ends.
func (s *Supervisor) SetDemo(on bool) error {
	return s.update(func() (err error) {
		demoDir := ""
		if on {
			demoDir, err = os.MkdirTemp("", "aap-mcp-demo-")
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
