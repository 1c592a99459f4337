package supervisor

import (
	"fmt"
	"time"

	"github.com/aap-mcp/aap-mcp/app/internal/clients"
	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/config"
)

// Snapshot is everything that the tray and the window show. Nothing in it changes later.
type Snapshot struct {
	server.Status
	Demo         bool
	Settings     config.Settings   // as in force
	Fixed        map[string]string // config key -> the variable that fixes it
	WritesUntil  time.Time         // when "for an hour" ends; zero otherwise
	Address      string            // of the MCP endpoint; empty while nothing listens
	Problems     []Problem         // the most urgent first
	Held         Held
	Clients      []clients.Status
	HTTPClients  []HTTPClient
	ToolsChanged time.Time // when a switch last changed what clients list
	CAInFile     bool      // the settings file names a CA file, so it can be removed
	AtLogin      bool
	Files        Files
}

// Held is an edit of the settings file that waits for a yes.
type Held struct {
	ID      int      // tells one edit from the next
	Changes []string // empty when nothing waits
}

// HTTPClient is a client key that was handed out in an HTTP config.
type HTTPClient struct {
	ID, Name string
	Created  time.Time
}

// Files are the places that the app uses.
type Files struct {
	Settings, Audit, Logs, Skills string
}

// FirstRun reports whether there is no instance to show yet.
func (s Snapshot) FirstRun() bool {
	return !s.Demo && s.Settings.BaseURL == "" && !s.Settings.Woodpecker.Enabled && !s.Settings.Shell.Enabled
}

// WritesOn reports whether any service may change something.
func (s Snapshot) WritesOn() bool {
	woodpecker := s.Settings.Woodpecker
	return s.Settings.AllowWrites || s.Settings.Shell.Enabled || woodpecker.Enabled && woodpecker.AllowWrites
}

// SkillCount sums the skills up, as in "5 loaded, 1 skipped".
func (s Snapshot) SkillCount() string {
	var loaded, skipped, off int
	for _, skill := range s.Skills {
		switch {
		case skill.Skipped != "":
			skipped++
		case skill.Disabled:
			off++
		default:
			loaded++
		}
	}
	text := fmt.Sprintf("%d loaded", loaded)
	if skipped > 0 {
		text += fmt.Sprintf(", %d skipped", skipped)
	}
	if off > 0 {
		text += fmt.Sprintf(", %d off", off)
	}
	return text
}

// Snapshot returns the present state.
func (s *Supervisor) Snapshot() Snapshot {
	s.mu.Lock()
	defer s.mu.Unlock()
	snap := Snapshot{
		Demo: s.demoDir != "", Settings: s.inForce(), Fixed: s.file.fixed, WritesUntil: s.writesUntil,
		Held: s.file.held, Clients: s.clients, HTTPClients: s.httpClients,
		ToolsChanged: s.toolsChanged, CAInFile: s.file.written.CAFile != "", AtLogin: s.atLogin, Files: s.files(),
	}
	if s.server != nil {
		snap.Status = s.server.Status()
	}
	if s.listener != nil {
		snap.Address = endpoint(s.boundPort())
	}
	snap.Warnings = append(append([]string(nil), s.file.warnings...), snap.Warnings...)
	snap.Problems = s.problems(snap)
	return snap
}

func endpoint(port int) string {
	return fmt.Sprintf("http://127.0.0.1:%d/mcp", port)
}
