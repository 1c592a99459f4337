package supervisor

import (
	"reflect"
	"strings"
	"testing"

	"github.com/aap-mcp/aap-mcp/server/config"
)

func TestLooseningWaitsAndTighteningDoesNot(t *testing.T) {
	accepted := config.Defaults()
	accepted.Shell = config.Shell{UnaskedCommands: []string{"ls"}, BannedCommands: []string{"curl"}}
	for want, loosen := range map[string]func(*config.Settings){
		"AAP":                 func(s *config.Settings) { s.AllowWrites = true },
		"Woodpecker":          func(s *config.Settings) { s.Woodpecker.AllowWrites = true },
		"only destructive":    func(s *config.Settings) { s.Confirm = config.ConfirmDestructive },
		"no longer checked":   func(s *config.Settings) { s.IgnoreCertificateErrors = true },
		"/ca.pem":             func(s *config.Settings) { s.CAFile = "/ca.pem" },
		`"http://proxy:3128"`: func(s *config.Settings) { s.Proxy = "http://me:secret@proxy:3128" },
		"shell is turned on":  func(s *config.Settings) { s.Shell.Enabled = true },
		`"make"`:              func(s *config.Settings) { s.Shell.UnaskedCommands = []string{"make", "ls"} },
		`"/src"`:              func(s *config.Settings) { s.Shell.UnaskedFolders = []string{"/src"} },
		"`curl`":              func(s *config.Settings) { s.Shell.BannedCommands = nil },
	} {
		harmless := accepted
		harmless.Port = 1
		next := harmless
		loosen(&next)
		if kept, changes := restrain(accepted, next); len(changes) != 1 || !strings.Contains(changes[0], want) || !reflect.DeepEqual(kept, harmless) {
			t.Errorf("got %q, want one sentence with %s; in force: %+v", changes, want, kept)
		}
		if kept, changes := restrain(next, accepted); changes != nil || !reflect.DeepEqual(kept, accepted) {
			t.Errorf("taking %s back gave %q; in force: %+v", want, changes, kept)
		}
	}
}

func TestTheSampleLoosensNothing(t *testing.T) {
	sample, err := config.Load("../../../docs/aap-mcp.sample.yaml", nil)
	if _, changes := restrain(config.Defaults(), sample.Settings); err != nil || sample.BaseURL == "" || changes != nil {
		t.Errorf("got %q, %v", changes, err)
	}
}
