package config

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/aap-mcp/aap-mcp/server/internal/kind"
)

// option is one setting: where it is written, how its text is read, and which
// changes of it allow more.
type option struct {
	key      string // in the file; a dot descends into a section
	variable string
	set      func(text string) error  // a single value
	list     func(items []string)     // or a list,
	item     func(text *string) error // each of whose items is checked and tidied
	loosens  rule                     // every option with a key has one, if only never
	upstream bool                     // a switch that only the exact word true turns on from a variable
	lenient  bool                     // a bad value is a warning
	clears   bool                     // an empty variable overrides the file
}

// options declares every setting but the structured ones in sections.go and
// those of added instances. Each writes to s. Relative paths start at dir.
func options(s *Settings, dir string) []option {
	return slices.Concat(
		defaultInstanceOptions(s, dir),
		serverOptions(s, dir),
		oauthOptions(&s.OAuth),
		skillOptions(&s.Skills, dir),
		sectionOptions(s),
		shellOptions(&s.Shell),
		ignoredOptions(),
	)
}

func defaultInstanceOptions(s *Settings, dir string) []option {
	subject := s.subject(DefaultInstance)
	return []option{
		{key: "instance_name", set: instanceName(&s.InstanceName), loosens: whenRenamed{&s.InstanceName, s.BaseURL}},
		addressOption("base_url", &s.BaseURL, subject).orVariable("BASE_URL"),
		writesOption("", &s.AllowWrites, subject).orUpstreamVariable("ALLOW_WRITE_OPERATIONS"),
		productionOption("", &s.Production),
		// The other services share these four, so their sentences name no instance.
		confirmOption("", &s.Confirm, "").orVariable("CONFIRM"),
		certificatesOption("", &s.IgnoreCertificateErrors, "").orUpstreamVariable("IGNORE_CERTIFICATE_ERRORS"),
		caFileOption("", &s.CAFile, "", dir).orVariable("CA_FILE"),
		proxyOption("", &s.Proxy, ""),
	}
}

// addedInstanceOptions has the address first, since an instance is not valid without it.
func addedInstanceOptions(i *InstanceSettings, dir string) []option {
	prefix := "instances." + i.Name + "."
	subject := theInstance(i.Name)
	scope := " for " + subject
	return []option{
		addressOption(prefix+string(FieldURL), &i.URL, subject),
		writesOption(prefix, &i.AllowWrites, subject),
		productionOption(prefix, &i.Production),
		confirmOption(prefix, &i.Confirm, scope),
		certificatesOption(prefix, &i.IgnoreCertificateErrors, scope),
		caFileOption(prefix, &i.CAFile, scope, dir),
		proxyOption(prefix, &i.Proxy, scope),
	}
}

// subject names an AAP instance in a sentence. The only one needs no name.
func (s Settings) subject(id string) string {
	switch {
	case id != DefaultInstance:
		return theInstance(id)
	case s.InstanceName == "" && len(s.Instances) == 0:
		return kind.AAP.Title
	}
	return theInstance(cmp.Or(s.InstanceName, DefaultInstance))
}

func theInstance(name string) string { return fmt.Sprintf("the instance %q", name) }

func serverOptions(s *Settings, dir string) []option {
	return []option{
		{key: "port", variable: "MCP_PORT", set: number(&s.Port, 0, 65535), loosens: never},
		{key: "elicitation", variable: "ELICITATION", set: boolean(&s.Elicitation), loosens: never},
		{
			key: "request_timeout", variable: "REQUEST_TIMEOUT",
			set: duration(&s.RequestTimeout, time.Second), loosens: never,
		},
		{key: "enable_metrics", variable: "ENABLE_METRICS", set: boolean(&s.Metrics), upstream: true, loosens: never},
		{key: "default-page-size", variable: "DEFAULT_PAGE_SIZE", set: number(&s.PageSize, 1, 200), loosens: never},
		{
			key: "allowed_origins", variable: "ALLOWED_ORIGINS", clears: true,
			list: store(&s.AllowedOrigins), item: origin, loosens: never, // a page still needs a key or a token
		},
		{key: "notifications", set: boolean(&s.Notifications), loosens: never},
		{key: "audit_log", variable: "AUDIT_LOG", set: path(&s.AuditLog, dir), loosens: never},
		{
			key: "mask_names", list: store(&s.MaskNames), item: variableName,
			loosens: whenRemoved{&s.MaskNames, "Variables named %q are no longer always masked."},
		},
		{
			key: "show_names", list: store(&s.ShowNames), item: variableName,
			loosens: whenAdded{&s.ShowNames, "Variables named %q are shown to clients, even if they hold a secret."},
		},
	}
}

func oauthOptions(o *OAuth) []option {
	return []option{
		{variable: "OAUTH2_ENABLED", set: boolean(&o.Enabled), upstream: true},
		{variable: "MCP_SERVER_URL", set: address(&o.ServerURL)},
		{variable: "OAUTH2_DISCOVERY_TIMEOUT", set: duration(&o.DiscoveryTimeout, time.Second)},
		{variable: "OAUTH2_DISCOVERY_MAX_RETRIES", set: number(&o.MaxRetries, -1, math.MaxInt32)},
		{variable: "OAUTH2_DISCOVERY_RETRY_DELAY_MS", set: duration(&o.RetryDelay, time.Millisecond)},
		{variable: "OAUTH2_DISCOVERY_MAX_RETRY_DELAY_MS", set: duration(&o.MaxRetryDelay, time.Millisecond)},
	}
}

func skillOptions(s *Skills, dir string) []option {
	return []option{
		{key: "skills_path", variable: "SKILLS_PATH", set: path(&s.Path, dir), clears: true, loosens: never},
		{key: "skills_uri_prefix", variable: "SKILLS_URI_PREFIX", set: uriPrefix(&s.URIPrefix), loosens: never},
		{
			key: "skills_instructions", variable: "SKILLS_INSTRUCTIONS",
			set: boolean(&s.Instructions), lenient: true, loosens: never,
		},
		{key: "skills_disabled", list: store(&s.Disabled), loosens: never},
	}
}

// sectionOptions gives every service with one instance its switch, and if it is
// on the network its address and write switch.
func sectionOptions(s *Settings) []option {
	var all []option
	for _, k := range kind.All() {
		if k.Several {
			continue
		}
		prefix := k.Name + "."
		own := cmp.Or(s.sectionOf(k.Name), new(Section))
		on := &own.Enabled
		if k == kind.Shell {
			on = &s.Shell.Enabled
		}
		enabled := option{key: prefix + string(FieldEnabled), set: boolean(on)}
		if k.Local {
			enabled.loosens = whenOn{on, fmt.Sprintf("The %s is turned on. %s", k.Name, k.Summary)}
			all = append(all, enabled)
			continue
		}
		enabled.loosens = whenOnWithWrites{whenOn{on, k.Title + " is turned on, with write access."}, &own.AllowWrites}
		all = append(all,
			addressOption(prefix+string(FieldURL), &own.URL, k.Title),
			writesOption(prefix, &own.AllowWrites, k.Title),
			enabled, // after the write switch, whose outcome its rule looks at
		)
	}
	return all
}

func shellOptions(s *Shell) []option {
	return []option{
		{
			key: "shell.unasked_commands", list: store(&s.UnaskedCommands),
			loosens: whenAdded{&s.UnaskedCommands, "Shell commands that start with %q run without a question."},
		},
		{
			key: "shell.unasked_folders", list: store(&s.UnaskedFolders), item: folder,
			loosens: whenAdded{&s.UnaskedFolders, "The listed shell commands run without a question in %q."},
		},
		{
			key: "shell.banned_commands", list: store(&s.BannedCommands), item: pattern,
			loosens: whenRemoved{&s.BannedCommands, "Shell commands that match %#q are no longer banned."},
		},
	}
}

// ignoredOptions are the upstream's keys that have no effect here.
func ignoredOptions() []option {
	ignore := func(string) error { return nil }
	return []option{
		{key: "analytics_key", set: ignore, loosens: never},
		{key: "session_timeout", set: ignore, loosens: never},
		{key: "record_api_queries", set: ignore, loosens: never},
	}
}

// findOption takes a key in any spelling.
func findOption(all []option, key string) (option, bool) {
	for _, o := range all {
		if o.key != "" && fold(o.key) == fold(key) {
			return o, true
		}
	}
	return option{}, false
}
