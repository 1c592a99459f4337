package supervisor_test

import (
	"strings"
	"testing"

	"github.com/aap-mcp/aap-mcp/app/internal/supervisor"
	"github.com/aap-mcp/aap-mcp/app/internal/supervisor/supervisortest"
	"github.com/aap-mcp/aap-mcp/server/config"
)

func notesOfConnect(t *testing.T, r *supervisortest.Rig, id, address string) string {
	t.Helper()
	entered, err := r.Connect(id, address, tokenOf("mover"))
	check(t, err)
	return strings.Join(entered.Notes, " ")
}

func TestWriteAccessStaysWithItsServer(t *testing.T) {
	for name, writes := range map[string]supervisor.Writes{
		"on": supervisor.WritesOn, "for an hour": supervisor.WritesForAnHour,
	} {
		t.Run(name, func(t *testing.T) {
			r, first := startPair(t)
			second := startSharedAAP(t)
			check(t, r.SetWrites("lab", writes))
			if notes := notesOfConnect(t, r, "lab", first.URL+"/"); notes != "" || !asksToWrite(r, "lab") {
				t.Errorf("a new token alone ended write access: %q", notes)
			}
			notes := notesOfConnect(t, r, "lab", second.URL)
			if !strings.Contains(notes, "Write access is now off") || asksToWrite(r, "lab") || held(r.Snapshot()) {
				t.Errorf("notes %q, the file:\n%s", notes, r.Read())
			}
			wantUser(t, r, "lab", "mover")
			if second.saw("admin") || second.saw("reader") || r.StoredFor("lab", first.URL) != "" {
				t.Error("a token of the first address went along, or stayed behind")
			}
		})
	}
}

func TestWriteAccessDoesNotMoveByADetour(t *testing.T) {
	first := startSharedAAP(t).URL
	second := startSharedAAP(t).URL
	const settings = "allow_write_operations: true\nbase_url: %s"
	t.Run("no address", func(t *testing.T) {
		r := newRig(t, settings, first)
		r.Write("allow_write_operations: true")
		r.Start(nil)
		if notes := notesOfConnect(t, r, defaultID, second); r.Snapshot().WritesOn() || notes == "" {
			t.Errorf("notes %q, the file:\n%s", notes, r.Read())
		}
	})
	t.Run("a variable that hides the switch", func(t *testing.T) {
		r := newRig(t, settings, first)
		r.Start(config.Env{"ALLOW_WRITE_OPERATIONS": "false"})
		notesOfConnect(t, r, defaultID, second)
		r.Start(nil)
		if r.Snapshot().WritesOn() {
			t.Errorf("the file:\n%s", r.Read())
		}
	})
	t.Run("a variable that fixes it is named", func(t *testing.T) {
		r := newRig(t, settings, first)
		r.Start(config.Env{"ALLOW_WRITE_OPERATIONS": "true"})
		if notes := notesOfConnect(t, r, defaultID, second); !strings.Contains(notes, "ALLOW_WRITE_OPERATIONS") {
			t.Errorf("notes %q", notes)
		}
	})
}

func TestAMoveThatCannotBeSavedChangesNothing(t *testing.T) {
	r, first := startPair(t)
	second := startSharedAAP(t)
	blockSaving(t, r, config.FileName)
	_, err := r.Connect("lab", second.URL, tokenOf("mover"))
	wantError(t, err, "cannot save")
	wantUser(t, r, "lab", "admin")
	if r.StoredFor("lab", first.URL) == "" || r.StoredFor("lab", second.URL) != "" {
		t.Error("the keychain changed")
	}
}

func TestNoMoveWhileAnotherWaitsForAYes(t *testing.T) {
	r, first := startPair(t)
	second := startSharedAAP(t)
	r.Write(strings.Replace(r.Read(), "'"+first.URL, "'"+second.URL, 1))
	r.Wait(held)
	_, err := r.Connect("lab", second.URL, tokenOf("mover"))
	wantError(t, err, "waits for your yes")
	wantError(t, r.RenameInstance("lab", "test"), "waits for your yes")
	if second.saw("mover") || second.saw("admin") {
		t.Error("the address got a token before its yes")
	}
}

func TestOnlyTheSwitchTakesAProductionMarkOff(t *testing.T) {
	elsewhere := startSharedAAP(t).URL
	moving := func(id string) func(*testing.T, *supervisortest.Rig) {
		return func(t *testing.T, r *supervisortest.Rig) {
			if notes := notesOfConnect(t, r, id, elsewhere); !strings.Contains(notes, "still marked as production") {
				t.Errorf("notes %q", notes)
			}
		}
	}
	const both = "default production, lab production"
	for name, c := range map[string]struct {
		change func(*testing.T, *supervisortest.Rig)
		want   string
	}{
		"the marked one moves": {moving("lab"), both},
		"the other one moves":  {moving(defaultID), both},
		"the marked one is removed": {
			func(t *testing.T, r *supervisortest.Rig) { check(t, r.RemoveInstance("lab")) }, "default production",
		},
		"the other one's switch": {func(t *testing.T, r *supervisortest.Rig) {
			wantError(t, r.SetField(defaultID, config.FieldProduction, false), "comes from lab")
		}, both},
		"the marked one's switch": {
			func(t *testing.T, r *supervisortest.Rig) { check(t, r.SetField("lab", config.FieldProduction, false)) },
			"default, lab",
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, "base_url: %s\ninstances: {lab: {url: '%[1]s'}}", startSharedAAP(t).URL)
			r.Start(nil)
			check(t, r.SetField("lab", config.FieldProduction, true))
			c.change(t, r)
			r.Start(nil)
			if s := r.Snapshot(); instancesInForce(s) != c.want || held(s) {
				t.Errorf("in force: %s; held %q", instancesInForce(s), s.Held.Changes)
			}
		})
	}
}
