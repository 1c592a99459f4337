package config

import "github.com/aap-mcp/aap-mcp/server/internal/kind"

// Unasked returns the commands that a local instance runs without a question,
// and the folders in which it does. Both are empty if every call asks.
func (s Settings) Unasked(i Instance) (commands, folders []string) {
	if i.Kind.Name != kind.Shell.Name || len(s.Shell.UnaskedCommands) == 0 || len(s.Shell.UnaskedFolders) == 0 {
		return nil, nil
	}
	return s.Shell.UnaskedCommands, s.Shell.UnaskedFolders
}
