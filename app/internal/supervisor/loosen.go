package supervisor

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/aap-mcp/aap-mcp/server/config"
)

// guarded returns, by config key, the settings that restrain looks at.
func guarded(s config.Settings) map[string]any {
	return map[string]any{
		KeyBaseURL:               s.BaseURL,
		KeyWrites:                s.AllowWrites,
		KeyConfirm:               string(cmp.Or(s.Confirm, config.ConfirmWrites)),
		KeyIgnoreCertificates:    s.IgnoreCertificateErrors,
		KeyCAFile:                s.CAFile,
		KeyProxy:                 s.Proxy,
		KeyWoodpecker:            s.Woodpecker.Enabled,
		KeyWoodpeckerURL:         s.Woodpecker.URL,
		KeyWoodpeckerWrites:      s.Woodpecker.AllowWrites,
		KeyShell:                 s.Shell.Enabled,
		"mask_names":             append([]string{}, s.MaskNames...),
		"show_names":             append([]string{}, s.ShowNames...),
		"shell.unasked_commands": append([]string{}, s.Shell.UnaskedCommands...),
		"shell.unasked_folders":  append([]string{}, s.Shell.UnaskedFolders...),
		"shell.banned_commands":  append([]string{}, s.Shell.BannedCommands...),
	}
}

// restrain returns next without what it loosens, and a sentence for each such change.
func restrain(accepted, next config.Settings) (config.Settings, []string) {
	var changes []string
	keepOff := func(was bool, now *bool, sentence string) {
		if *now && !was {
			*now = false
			changes = append(changes, sentence)
		}
	}
	keepOut := func(was []string, now *[]string, format string) {
		var kept []string
		for _, item := range *now {
			if slices.Contains(was, item) {
				kept = append(kept, item)
			} else {
				changes = append(changes, fmt.Sprintf(format, item))
			}
		}
		if len(kept) < len(*now) {
			*now = kept
		}
	}
	keepIn := func(was []string, now *[]string, format string) {
		for _, item := range was {
			if !slices.Contains(*now, item) {
				*now = append(slices.Clip(*now), item)
				changes = append(changes, fmt.Sprintf(format, item))
			}
		}
	}
	// Every yes so far was for the old server, and tokens follow the address.
	keepAddress := func(was string, now *string, service Service) {
		if was != "" && *now != "" && *now != was {
			changes = append(changes, fmt.Sprintf("%s's address changes from %q to %q.", service, was, *now))
			*now = was
		}
	}

	keepAddress(accepted.BaseURL, &next.BaseURL, AAP)
	keepAddress(accepted.Woodpecker.URL, &next.Woodpecker.URL, Woodpecker)
	keepOff(accepted.AllowWrites, &next.AllowWrites, "Write access to AAP is turned on.")
	keepOff(accepted.Woodpecker.AllowWrites, &next.Woodpecker.AllowWrites, "Write access to Woodpecker is turned on.")
	if next.Woodpecker.AllowWrites {
		keepOff(accepted.Woodpecker.Enabled, &next.Woodpecker.Enabled, "Woodpecker is turned on, with write access.")
	}
	if next.Confirm == config.ConfirmDestructive && accepted.Confirm != config.ConfirmDestructive {
		next.Confirm = accepted.Confirm
		changes = append(changes, "Launches, edits and other writes run without a question; only destructive ones ask.")
	}
	keepOff(accepted.IgnoreCertificateErrors, &next.IgnoreCertificateErrors, "TLS certificates are no longer checked.")
	if next.CAFile != "" && next.CAFile != accepted.CAFile {
		changes = append(changes, fmt.Sprintf("The certificate authorities in %q are trusted.", next.CAFile))
		next.CAFile = accepted.CAFile
	}
	// Unlike the first address, the first proxy waits too: the tokens are there already.
	if next.Proxy != "" && next.Proxy != accepted.Proxy {
		changes = append(changes, fmt.Sprintf("Requests and their tokens go through the proxy %q.", ShownProxy(next.Proxy)))
		next.Proxy = accepted.Proxy
	}
	keepOff(accepted.Shell.Enabled, &next.Shell.Enabled, "The shell is turned on: clients can ask to run commands on this computer.")
	keepOut(accepted.Shell.UnaskedCommands, &next.Shell.UnaskedCommands, "Shell commands that start with %q run without a question.")
	keepOut(accepted.Shell.UnaskedFolders, &next.Shell.UnaskedFolders, "The listed shell commands run without a question in %q.")
	keepIn(accepted.Shell.BannedCommands, &next.Shell.BannedCommands, "Shell commands that match %#q are no longer banned.")
	keepIn(accepted.MaskNames, &next.MaskNames, "Variables named %q are no longer always masked.")
	keepOut(accepted.ShowNames, &next.ShowNames, "Variables named %q are shown to clients, even if they hold a secret.")
	return next, changes
}
