package server

import (
	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/config"
	"github.com/aap-mcp/aap-mcp/server/internal/instance"
)

// State names how a connection to a service stands.
type State string

// The values of State.
const (
	NotSetUp    = State(instance.NotSetUp)
	Connecting  = State(instance.Connecting)
	Connected   = State(instance.Connected)
	NoToken     = State(instance.NoToken)
	Rejected    = State(instance.Rejected)
	Tokenless   = State(instance.Tokenless) // the server has none at all, so no other token would help
	Untrusted   = State(instance.Untrusted)
	Unreachable = State(instance.Unreachable)
)

// Connection is the outcome of checking an address and a token.
type Connection struct {
	State   State
	URL     string
	User    string
	Version string // such as "AWX 24.6.1"
	Detail  string // why it is not Connected
}

// Status is a snapshot of a Server.
type Status struct {
	Instances  []InstanceStatus // of every service, in the order of config.Settings.AllInstances
	AAP        Connection       // of the default instance
	Woodpecker Connection
	Services   []ServiceStatus // the five of AAP, on the default instance
	Toolsets   []ToolsetStatus
	Listed     int // tools in tools/list at /mcp
	Skills     []SkillStatus
	SkillsErr  string // why the skills folder cannot be read
	Grants     []approval.Grant
	Paused     bool
	PausedIDs  []string // clients paused one by one
	Warnings   []string // such as a toolset entry that names no tool
	AuditErr   error    // why records cannot be written; it may wrap activity.ErrLocked or activity.ErrFull
	JournalErr error    // why the last change was kept only in memory, though Options name a folder
}

// InstanceStatus is one instance, with the settings in force, and how it stands.
type InstanceStatus struct {
	config.Instance
	Connection Connection      // NotSetUp while it is off, and Connected while a local one is on
	Services   []ServiceStatus // its parts that load their tools from a description, if it has any
}

// ServiceStatus says where one AAP service's tools came from.
type ServiceStatus struct {
	Name    string
	Enabled bool
	Source  string // such as "built-in description"; empty when nothing was loaded
	Tools   int
	Absent  bool   // the instance does not have this service
	Error   string // why loading failed
}

// ToolsetStatus describes one toolset.
type ToolsetStatus struct {
	Name        string
	Description string
	Mode        config.Mode
	Tools       []ToolStatus
	Bytes       int         // its size in tools/list, as write access now stands
	Usual       config.Mode // its Mode where the settings switch no toolset
}

// ToolStatus describes one tool.
type ToolStatus struct {
	Name        string
	Description string
	Risk        approval.Risk
	Offered     bool // false for a write while writes are off
}

// SkillStatus describes one skill. With no Skipped reason and not Disabled, it is served.
type SkillStatus struct {
	Name        string
	Description string
	Bundled     bool
	Disabled    bool
	Skipped     string // file, line and reason
	Warning     string
	Files       []string
	Bytes       int64
}
