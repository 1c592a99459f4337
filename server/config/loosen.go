package config

import (
	"fmt"
	"slices"
)

// Loosened says, in sentences for a person, how next loosens write access,
// confirm, TLS checks or the shell. It is empty when next needs no yes.
func Loosened(accepted, next Settings) []string {
	_, changes := restrain(accepted, next)
	return changes
}

// Restrain returns next without what Loosened reports. All else in it stands.
func Restrain(accepted, next Settings) Settings {
	held, _ := restrain(accepted, next)
	return held
}

func restrain(accepted, next Settings) (Settings, []string) {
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

	keepOff(accepted.AllowWrites, &next.AllowWrites, "Write access to AAP is turned on.")
	keepOff(accepted.Woodpecker.AllowWrites, &next.Woodpecker.AllowWrites, "Write access to Woodpecker is turned on.")
	// Only a window can accept a change, and with one an empty Confirm means writes.
	if next.Confirm == ConfirmDestructive && accepted.Confirm != ConfirmDestructive {
		next.Confirm = accepted.Confirm
		changes = append(changes, "Launches, edits and other writes run without a question; only destructive ones ask.")
	}
	keepOff(accepted.IgnoreCertificateErrors, &next.IgnoreCertificateErrors, "TLS certificates are no longer checked.")
	if next.CAFile != "" && next.CAFile != accepted.CAFile {
		changes = append(changes, fmt.Sprintf("The certificate authorities in %q are trusted.", next.CAFile))
		next.CAFile = accepted.CAFile
	}
	keepOff(accepted.Shell.Enabled, &next.Shell.Enabled, "The shell is turned on: clients can ask to run commands on this computer.")
	keepOut(accepted.Shell.UnaskedCommands, &next.Shell.UnaskedCommands, "Shell commands that start with %q run without a question.")
	keepOut(accepted.Shell.UnaskedFolders, &next.Shell.UnaskedFolders, "The listed shell commands run without a question in %q.")
	for _, ban := range accepted.Shell.BannedCommands {
		if !slices.Contains(next.Shell.BannedCommands, ban) {
			next.Shell.BannedCommands = append(slices.Clip(next.Shell.BannedCommands), ban)
			changes = append(changes, fmt.Sprintf("Shell commands that match %#q are no longer banned.", ban))
		}
	}
	return next, changes
}
