package supervisor

import (
	"fmt"
	"slices"
	"time"

	"github.com/aap-mcp/aap-mcp/app/internal/clients"
	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/config"
)

// Snapshot is everything that the tray and the window show. Nothing in it changes later.
type Snapshot struct {
	server.Status
	Instances    []InstanceView // of every service; the default one is first
	Demo         bool
	Settings     config.Settings   // as in force
	Fixed        map[string]string // config key -> the variable that fixes it
	Address      string            // of the MCP endpoint; empty while nothing listens
	Problems     []Problem         // the most urgent first
	Held         Held
	Clients      []clients.Status
	HTTPClients  []HTTPClient
	FirstUsed    map[string]time.Time // by client ID; zero for one that has not connected yet
	Runs         []server.Run
	Changes      []server.Change
	ToolsChanged time.Time // when a switch last changed what clients list
	AtLogin      bool
	Files        Files
}

// InstanceView is one instance as the tray and the window show it. Its Proxy has no user or password.
type InstanceView struct {
	server.InstanceStatus
	Writes      Writes
	WritesUntil time.Time // when "for an hour" ends; zero otherwise
	HasToken    bool
	Token       server.TokenInfo
	CAInFile    bool // the settings file names its CA file, so that can be removed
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

// Instance returns the instance with this ID, or a zero one.
func (s Snapshot) Instance(id string) InstanceView {
	for _, view := range s.Instances {
		if view.ID == id {
			return view
		}
	}
	return InstanceView{}
}

// FirstRun reports whether there is no instance to show yet.
func (s Snapshot) FirstRun() bool {
	return !s.Demo && !slices.ContainsFunc(s.Instances, InstanceView.chosen)
}

// chosen reports whether the person wants the instance: they switched it on,
// or where there is no switch, gave an address.
func (v InstanceView) chosen() bool { return v.InUse() || v.Enabled && !v.Kind.Several }

// WritesOn reports whether any instance may change something.
func (s Snapshot) WritesOn() bool {
	return slices.ContainsFunc(s.Instances, func(v InstanceView) bool { return v.Enabled && v.AllowWrites })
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
		Demo: s.inDemo(), Settings: s.inForce(), Fixed: s.file.fixed,
		Held: s.file.held, Clients: s.clients, HTTPClients: s.httpClients, FirstUsed: s.firstUsed,
		ToolsChanged: s.toolsChanged, AtLogin: s.atLogin, Files: s.files(),
	}
	if s.process.server != nil {
		snap.Status = s.process.server.Status()
		snap.Runs = s.process.server.Runs()
		snap.Changes = s.process.server.Changes()
	}
	for _, instance := range snap.Settings.AllInstances() {
		snap.Instances = append(snap.Instances, s.view(instance, snap.Status))
	}
	snap.Status.Instances = nil // the views take their place
	if s.process.listener != nil {
		snap.Address = endpoint(s.boundPort())
	}
	snap.Warnings = append(append([]string(nil), s.file.warnings...), snap.Warnings...)
	snap.Problems = s.problems(snap)
	return snap
}

// view expects s.mu to be held. status is empty while no server runs.
func (s *Supervisor) view(instance config.Instance, status server.Status) InstanceView {
	stored := s.credentialOf(instance)
	written, _ := s.file.written.FindInstance(instance.ID)
	view := InstanceView{
		InstanceStatus: server.InstanceStatus{Instance: instance},
		WritesUntil:    s.hours[instance.ID].until,
		HasToken:       stored.token != "",
		Token:          stored.info,
		CAInFile:       written.CAFile != "",
	}
	for _, served := range status.Instances {
		if served.ID == instance.ID {
			view.InstanceStatus = served
		}
	}
	view.Proxy = ShownProxy(view.Proxy)
	switch {
	case !view.WritesUntil.IsZero():
		view.Writes = WritesForAnHour
	case instance.AllowWrites:
		view.Writes = WritesOn
	}
	return view
}

func endpoint(port int) string {
	return fmt.Sprintf("http://127.0.0.1:%d/mcp", port)
}
