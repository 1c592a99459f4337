// Package config loads, checks and saves settings: the environment over
// aap-mcp.yaml over defaults.
package config

import "time"

// Settings are the resolved values that the server runs with.
type Settings struct {
	BaseURL                 string // with no final slash; empty when no instance is set up
	Port                    int
	AllowWrites             bool    // for AAP; the other services have their own switch
	Confirm                 Confirm // empty: ConfirmWrites with a window, else ConfirmDestructive
	Elicitation             bool
	IgnoreCertificateErrors bool
	CAFile                  string
	Proxy                   string // for every outbound request; it may hold a password, so it is never shown whole
	RequestTimeout          time.Duration
	Metrics                 bool
	PageSize                int
	AllowedOrigins          []string
	AuditLog                string          // the file that serve records to; empty for the default place
	MaskNames               []string        // variables to mask beside those that the rules find; * stands for any text
	ShowNames               []string        // variables to show though the rules would mask them
	Services                []Service       // all five AAP services, always, controller first
	Toolsets                []Toolset       // in the file's order; nil selects the built-in ones
	ToolsetModes            map[string]Mode // overrides, by toolset name
	OAuth                   OAuth
	Skills                  Skills
	Woodpecker              Woodpecker
	Shell                   Shell

	InstanceName string              // another name for the default instance; may be empty
	Production   bool                // marks the default instance
	Instances    []InstanceSettings  // further AAP instances, as written; AllInstances gives what is in force
	Sections     map[string]*Section // of any service that has no field here, by its name

	Notifications bool // on the desktop, from the tray app
}

// Section sets up a service that has one instance.
type Section struct {
	Enabled     bool
	URL         string
	AllowWrites bool
}

// Confirm is the lowest risk that waits for a person.
type Confirm string

// The values of Confirm.
const (
	ConfirmWrites      Confirm = "writes"
	ConfirmDestructive Confirm = "destructive"
)

// Mode is how a toolset is offered.
type Mode string

// The values of Mode.
const (
	Listed   Mode = "listed"
	OnDemand Mode = "on_demand"
	Off      Mode = "off"
)

// Service is one part of AAP, and where its OpenAPI document is.
type Service struct {
	Name      string
	Enabled   bool
	URL       string
	LocalPath string // absolute; a relative one is resolved against the settings file
}

// Toolset is a group of tools that the settings file names.
type Toolset struct {
	Name  string
	Tools []ToolName
}

// ToolName is a config name, such as controller.jobs_list, and its line in the file.
type ToolName struct {
	Name string
	Line int
}

// OAuth controls the protected-resource metadata.
type OAuth struct {
	Enabled          bool
	ServerURL        string // the public address; empty means http://localhost:<port>
	DiscoveryTimeout time.Duration
	MaxRetries       int // -1 is endless
	RetryDelay       time.Duration
	MaxRetryDelay    time.Duration
}

// Skills says which skills are served.
type Skills struct {
	Path         string
	URIPrefix    string
	Instructions bool
	Disabled     []string // skills switched off, by name
}

// Woodpecker sets up Woodpecker CI as a service of the tray app.
type Woodpecker struct {
	Enabled     bool
	URL         string
	AllowWrites bool
}

// Shell sets up the local shell as a service.
type Shell struct {
	Enabled         bool
	UnaskedCommands []string // prefixes, such as "git status"
	UnaskedFolders  []string // where those may run without a question
	BannedCommands  []string // regular expressions, beside the built-in bans
}

// Defaults returns the settings of an empty file and an empty environment.
func Defaults() Settings {
	s := Settings{
		Port:           3000,
		Elicitation:    true,
		Notifications:  true,
		RequestTimeout: 30 * time.Second,
		PageSize:       10,
		OAuth: OAuth{
			DiscoveryTimeout: 10 * time.Second,
			MaxRetries:       -1,
			RetryDelay:       30 * time.Second,
			MaxRetryDelay:    3 * time.Minute,
		},
		Skills: Skills{URIPrefix: "aap", Instructions: true},
	}
	for _, name := range []string{"controller", "gateway", "eda", "galaxy", "lightspeed"} {
		s.Services = append(s.Services, Service{Name: name, Enabled: true})
	}
	s.Sections = emptySections()
	return s
}
