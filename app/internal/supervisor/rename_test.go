package supervisor_test

import (
	"testing"

	"github.com/aap-mcp/aap-mcp/app/internal/keychain"
	"github.com/aap-mcp/aap-mcp/app/internal/supervisor"
	"github.com/aap-mcp/aap-mcp/app/internal/supervisor/supervisortest"
	"github.com/aap-mcp/aap-mcp/server/config"
)

func TestARenameTakesAllAlong(t *testing.T) {
	r, aap := startPair(t)
	r.StoreFor("test_bed", aap.URL, tokenOf("an earlier instance"))
	check(t, r.SetWrites("lab", supervisor.WritesForAnHour))
	until := r.Snapshot().Instance("lab").WritesUntil
	wantUser(t, r, "lab", "admin")
	for _, name := range []string{"test-bed", "Test_Bed"} {
		check(t, r.RenameInstance(r.Snapshot().Instances[1].ID, name))
		s := r.Snapshot()
		if !s.Instance(name).WritesUntil.Equal(until) || held(s) || r.StoredFor("lab", aap.URL) != "" {
			t.Errorf("as %s: %+v, held %q", name, s.Instance(name), s.Held.Changes)
		}
		wantUser(t, r, name, "admin")
	}
	r.Start(nil)
	wantUser(t, r, "test-bed", "admin")

	check(t, r.Forget("Test_Bed"))
	r.StoreFor("lab", aap.URL, tokenOf("an earlier instance"))
	check(t, r.RenameInstance("Test_Bed", "lab"))
	r.Start(nil)
	wantUser(t, r, "lab", "")
}

func TestARenameThatFailsLosesNothing(t *testing.T) {
	failKeychain := func(op string) func(*testing.T, *supervisortest.Rig) {
		return func(_ *testing.T, r *supervisortest.Rig) {
			r.Intercept(func(call supervisortest.KeychainCall) error {
				if call.Op == op {
					return keychain.ErrLocked
				}
				return nil
			})
		}
	}
	failFile := func(name string) func(*testing.T, *supervisortest.Rig) {
		return func(t *testing.T, r *supervisortest.Rig) { blockSaving(t, r, name) }
	}
	for step, c := range map[string]struct {
		spoil   func(*testing.T, *supervisortest.Rig)
		name    string // in force afterwards
		hasCopy bool
	}{
		"reading the token":      {failKeychain("get"), "lab", false},
		"storing the copy":       {failKeychain("set"), "lab", false},
		"saving the name":        {failFile(config.FileName), "lab", false},
		"saving the yes":         {failFile("accepted.yaml"), "lab", true},
		"removing the old entry": {failKeychain("delete"), "test", true},
	} {
		t.Run(step, func(t *testing.T) {
			r, aap := startPair(t)
			c.spoil(t, r)
			if r.RenameInstance("lab", "test") == nil {
				t.Error("no word of the failure")
			}
			r.Intercept(nil)
			wantUser(t, r, c.name, "admin")
			if r.StoredFor("lab", aap.URL) == "" || (r.StoredFor("test", aap.URL) != "") != c.hasCopy {
				t.Errorf("stored %q and %q", r.StoredFor("lab", aap.URL), r.StoredFor("test", aap.URL))
			}
		})
	}
}
