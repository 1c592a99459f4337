package config

import (
	"math"
	"time"
)

// option is one setting: where it is written, and how its text is read.
type option struct {
	key      string // in the file; a dot descends into a section
	variable string
	set      func(text string) error  // a single value
	list     func(items []string)     // or a list,
	item     func(text *string) error // each of whose items is checked and tidied
	upstream bool                     // a switch that only the exact word true turns on from a variable
	lenient  bool                     // a bad value is a warning
	clears   bool                     // an empty variable overrides the file
}

// options declares every setting but the structured ones in sections.go. Each
// writes to s. Relative paths start at dir.
func options(s *Settings, dir string) []option {
	ignore := func(string) error { return nil }
	return []option{
		{key: "base_url", variable: "BASE_URL", set: address(&s.BaseURL)},
		{key: "port", variable: "MCP_PORT", set: number(&s.Port, 0, 65535)},
		{key: "allow_write_operations", variable: "ALLOW_WRITE_OPERATIONS", set: boolean(&s.AllowWrites), upstream: true},
		{key: "confirm", variable: "CONFIRM", set: choice(&s.Confirm, ConfirmWrites, ConfirmDestructive)},
		{key: "elicitation", variable: "ELICITATION", set: boolean(&s.Elicitation)},
		{key: "ignore-certificate-errors", variable: "IGNORE_CERTIFICATE_ERRORS", set: boolean(&s.IgnoreCertificateErrors), upstream: true},
		{key: "ca_file", variable: "CA_FILE", set: path(&s.CAFile, dir)},
		{key: "proxy", set: proxyAddress(&s.Proxy)},
		{key: "request_timeout", variable: "REQUEST_TIMEOUT", set: duration(&s.RequestTimeout, time.Second)},
		{key: "enable_metrics", variable: "ENABLE_METRICS", set: boolean(&s.Metrics), upstream: true},
		{key: "default-page-size", variable: "DEFAULT_PAGE_SIZE", set: number(&s.PageSize, 1, 200)},
		{key: "allowed_origins", variable: "ALLOWED_ORIGINS", list: store(&s.AllowedOrigins), item: origin, clears: true},
		{key: "audit_log", variable: "AUDIT_LOG", set: path(&s.AuditLog, dir)},
		{key: "mask_names", list: store(&s.MaskNames), item: variableName},
		{key: "show_names", list: store(&s.ShowNames), item: variableName},

		{variable: "OAUTH2_ENABLED", set: boolean(&s.OAuth.Enabled), upstream: true},
		{variable: "MCP_SERVER_URL", set: address(&s.OAuth.ServerURL)},
		{variable: "OAUTH2_DISCOVERY_TIMEOUT", set: duration(&s.OAuth.DiscoveryTimeout, time.Second)},
		{variable: "OAUTH2_DISCOVERY_MAX_RETRIES", set: number(&s.OAuth.MaxRetries, -1, math.MaxInt32)},
		{variable: "OAUTH2_DISCOVERY_RETRY_DELAY_MS", set: duration(&s.OAuth.RetryDelay, time.Millisecond)},
		{variable: "OAUTH2_DISCOVERY_MAX_RETRY_DELAY_MS", set: duration(&s.OAuth.MaxRetryDelay, time.Millisecond)},

		{key: "skills_path", variable: "SKILLS_PATH", set: path(&s.Skills.Path, dir), clears: true},
		{key: "skills_uri_prefix", variable: "SKILLS_URI_PREFIX", set: uriPrefix(&s.Skills.URIPrefix)},
		{key: "skills_instructions", variable: "SKILLS_INSTRUCTIONS", set: boolean(&s.Skills.Instructions), lenient: true},
		{key: "skills_disabled", list: store(&s.Skills.Disabled)},

		{key: "woodpecker.enabled", set: boolean(&s.Woodpecker.Enabled)},
		{key: "woodpecker.url", set: address(&s.Woodpecker.URL)},
		{key: "woodpecker.allow_write_operations", set: boolean(&s.Woodpecker.AllowWrites)},

		{key: "shell.enabled", set: boolean(&s.Shell.Enabled)},
		{key: "shell.unasked_commands", list: store(&s.Shell.UnaskedCommands)},
		{key: "shell.unasked_folders", list: store(&s.Shell.UnaskedFolders), item: folder},
		{key: "shell.banned_commands", list: store(&s.Shell.BannedCommands), item: pattern},

		// The upstream's keys that have no effect here.
		{key: "analytics_key", set: ignore},
		{key: "session_timeout", set: ignore},
		{key: "record_api_queries", set: ignore},
	}
}
