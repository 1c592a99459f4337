package supervisor_test

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/aap-mcp/aap-mcp/app/internal/apptest"
	"github.com/aap-mcp/aap-mcp/app/internal/supervisor"
	"github.com/aap-mcp/aap-mcp/app/internal/supervisor/supervisortest"
	"github.com/aap-mcp/aap-mcp/server/config"
)

func held(s snapshot) bool { return len(s.Held.Changes) > 0 }

func TestALooseningWaitsForAYes(t *testing.T) {
	for edit, inForce := range map[string]func(config.Settings) bool{
		"allow_write_operations: true":               func(s config.Settings) bool { return s.AllowWrites },
		"confirm: destructive":                       func(s config.Settings) bool { return s.Confirm == config.ConfirmDestructive },
		"ignore-certificate-errors: true":            func(s config.Settings) bool { return s.IgnoreCertificateErrors },
		"ca_file: ca.pem":                            func(s config.Settings) bool { return s.CAFile != "" },
		"woodpecker: {allow_write_operations: true}": func(s config.Settings) bool { return s.Woodpecker.AllowWrites },
		"shell: {enabled: true}":                     func(s config.Settings) bool { return s.Shell.Enabled },
		"shell: {unasked_commands: [git status]}":    func(s config.Settings) bool { return len(s.Shell.UnaskedCommands) > 0 },
		"shell: {unasked_folders: [/srv]}":           func(s config.Settings) bool { return len(s.Shell.UnaskedFolders) > 0 },
	} {
		t.Run(edit, func(t *testing.T) {
			r := supervisortest.New(t, edit)
			want := func(when string, on, waits bool) {
				t.Helper()
				if s := r.Snapshot(); inForce(s.Settings) != on || held(s) != waits {
					t.Fatalf("%s: in force %v, held %q", when, inForce(s.Settings), s.Held.Changes)
				}
			}
			r.Start(nil)
			want("first seen at start-up", false, true)
			check(t, r.Answer(r.Snapshot().Held.ID, true))
			want("after a yes", true, false)
			r.Start(nil)
			want("after a restart", true, false)

			r.Write("")
			r.Wait(func(s snapshot) bool { return !inForce(s.Settings) })
			r.Write(edit)
			r.Wait(held)
			want("tightened and loosened again", false, true)
			check(t, r.Answer(r.Snapshot().Held.ID, false))
			r.Start(nil)
			want("after it was undone", false, false)
		})
	}
}

func TestRemovingABanWaitsForAYes(t *testing.T) {
	r := supervisortest.New(t, "shell: {banned_commands: [git push]}")
	r.Start(nil)
	r.Write("")
	if s := r.Wait(held); !reflect.DeepEqual(s.Settings.Shell.BannedCommands, []string{"git push"}) {
		t.Errorf("bans in force: %q", s.Settings.Shell.BannedCommands)
	}
}

func TestAYesCoversOnlyWhatWasShown(t *testing.T) {
	r := supervisortest.New(t, "allow_write_operations: true")
	r.Start(nil)
	shown := r.Snapshot().Held
	r.Write("allow_write_operations: true\nshell: {enabled: true}")
	if err := r.Answer(shown.ID, true); err == nil || r.Snapshot().WritesOn() {
		t.Fatalf("a yes to the earlier edit gave %v, and writes are %v", err, r.Snapshot().WritesOn())
	}
	check(t, r.SetWrites(defaultID, supervisor.WritesOn))
	if s := r.Snapshot(); !s.Settings.AllowWrites || s.Settings.Shell.Enabled || len(s.Held.Changes) != 1 {
		t.Errorf("after one switch: shell %v, held %q", s.Settings.Shell.Enabled, s.Held.Changes)
	}
}

func TestAYesLeavesOutWhatAVariableHid(t *testing.T) {
	r := supervisortest.New(t, "allow_write_operations: true\nconfirm: destructive")
	r.Start(config.Env{"ALLOW_WRITE_OPERATIONS": "false"})
	check(t, r.Answer(r.Snapshot().Held.ID, true))
	r.Start(nil)
	if s := r.Snapshot(); s.Settings.AllowWrites || s.Settings.Confirm != config.ConfirmDestructive || len(s.Held.Changes) != 1 {
		t.Errorf("writes %v, confirm %q, held %q", s.Settings.AllowWrites, s.Settings.Confirm, s.Held.Changes)
	}
}

func TestAnotherAddressWaitsForAYes(t *testing.T) {
	for id, form := range map[string]string{
		defaultID:    "{allow_write_operations: true, base_url: '%s'}",
		"woodpecker": "woodpecker: {enabled: true, allow_write_operations: true, url: '%s'}",
	} {
		t.Run(id, func(t *testing.T) {
			staging, production := apptest.StartAAP(t), apptest.StartAAP(t)
			r := supervisortest.New(t, fmt.Sprintf(form, staging.URL))
			r.Store(production.URL, apptest.Token)
			want := func(when, url string, writes bool) {
				t.Helper()
				if s := r.Snapshot(); s.Instance(id).URL != url || s.WritesOn() != writes || held(s) == writes {
					t.Fatalf("%s: at %s, writes %v, held %q", when, s.Instance(id).URL, s.WritesOn(), s.Held.Changes)
				}
			}
			restartWith := func(url string) {
				r.Close()
				r.Write(fmt.Sprintf(form, url))
				r.Start(nil)
			}
			r.Start(nil)
			check(t, r.Answer(r.Snapshot().Held.ID, true))
			want("at the first address", staging.URL, true)

			restartWith(production.URL)
			want("after the edit", staging.URL, false)
			check(t, r.Answer(r.Snapshot().Held.ID, false))
			want("after it was undone", staging.URL, true)

			restartWith("")
			restartWith(production.URL)
			want("by way of no address", staging.URL, false)
			if n := production.Count("GET /api/") + production.Count("GET /api/user"); n != 0 {
				t.Errorf("the new address had %d requests before the yes", n)
			}
			check(t, r.Answer(r.Snapshot().Held.ID, true))
			want("after a yes", production.URL, true)

			_, err := r.Connect(id, staging.URL, apptest.Token)
			check(t, err)
			if s := r.Snapshot(); s.Instance(id).URL != staging.URL || s.WritesOn() || held(s) {
				t.Errorf("after a change in the window: %+v, held %q", s.Instance(id), s.Held.Changes)
			}
		})
	}
}

func TestNoHourRunsWhileTheAddressIsInDoubt(t *testing.T) {
	r := supervisortest.New(t, "base_url: "+apptest.StartAAP(t).URL)
	r.Start(nil)
	check(t, r.SetWrites(defaultID, supervisor.WritesForAnHour))
	r.Write("base_url: " + apptest.StartAAP(t).URL)
	s := r.Wait(held)
	if err := r.SetWrites(defaultID, supervisor.WritesForAnHour); s.WritesOn() || err == nil || r.Snapshot().WritesOn() {
		t.Errorf("writes were %v, and switching them on gave %v", s.WritesOn(), err)
	}
}

func TestAnEditDoesNotWakeWoodpeckersWriteAccess(t *testing.T) {
	r := supervisortest.New(t, "")
	r.Start(nil)
	check(t, r.SetWrites("woodpecker", supervisor.WritesOn))
	r.Write("woodpecker: {enabled: true, allow_write_operations: true}")
	s := r.Wait(func(s snapshot) bool { return held(s) || s.WritesOn() })
	if s.WritesOn() || r.Answer(s.Held.ID, true) != nil || !r.Snapshot().WritesOn() {
		t.Errorf("writes were %v before the yes and %v after it", s.WritesOn(), r.Snapshot().WritesOn())
	}
}

func TestOffHoldsWhenItCannotBeSaved(t *testing.T) {
	const loose = "allow_write_operations: true\nshell: {enabled: true}\nconfirm: destructive"
	for name, spoil := range map[string]func(*testing.T, *supervisortest.Rig){
		"a broken file":    func(_ *testing.T, r *supervisortest.Rig) { r.Write(loose + "\n[:") },
		"a read-only file": func(t *testing.T, r *supervisortest.Rig) { blockSaving(t, r, config.FileName) },
		"a full disk": func(t *testing.T, r *supervisortest.Rig) {
			blockSaving(t, r, config.FileName)
			blockSaving(t, r, "accepted.yaml")
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := supervisortest.New(t, loose)
			r.Start(nil)
			check(t, r.Answer(r.Snapshot().Held.ID, true))
			spoil(t, r)
			if r.SetWrites(defaultID, supervisor.WritesOff) == nil ||
				r.SetField("shell", config.FieldEnabled, false) == nil ||
				r.SetField(defaultID, config.FieldConfirm, "writes") == nil {
				t.Error("no word that a switch was not saved")
			}
			if s := r.Snapshot(); s.WritesOn() || s.Settings.Confirm == config.ConfirmDestructive {
				t.Errorf("in force: %+v", s.Settings)
			}
			r.Write(loose + "\ndefault-page-size: 8")
			if s := r.Wait(func(s snapshot) bool { return s.Settings.PageSize == 8 }); s.WritesOn() || len(s.Held.Changes) != 3 {
				t.Errorf("after the next edit: writes %v, held %q", s.WritesOn(), s.Held.Changes)
			}
		})
	}
}

func TestADamagedRecordAcceptsNothing(t *testing.T) {
	r := supervisortest.New(t, "allow_write_operations: true")
	check(t, os.WriteFile(filepath.Join(r.Dir, "accepted.yaml"), []byte("allow_write_operations: true\n[:"), 0o600))
	r.Start(nil)
	s := r.Snapshot()
	if s.Settings.AllowWrites || r.Answer(s.Held.ID, true) != nil || !r.Snapshot().Settings.AllowWrites {
		t.Errorf("writes were %v before the yes and %v after it", s.Settings.AllowWrites, r.Snapshot().Settings.AllowWrites)
	}
}

func TestABrokenEditKeepsTheLastGoodSettings(t *testing.T) {
	r := supervisortest.New(t, "# mine\ndefault-page-size: 7")
	r.Start(nil)
	check(t, r.SetWrites(defaultID, supervisor.WritesOn))
	if !strings.Contains(r.Read(), "# mine") {
		t.Errorf("saving lost the comment:\n%s", r.Read())
	}
	r.Write("allow_write_operations: true\nconfirm: sometimes")
	s := r.Wait(problem("Settings file is broken", supervisor.EditSettings))
	if s.Settings.PageSize != 7 || !s.Settings.AllowWrites || !strings.Contains(s.Problems[0].Detail, "line 2") {
		t.Errorf("page size %d, writes %v, problem %q", s.Settings.PageSize, s.Settings.AllowWrites, s.Problems[0].Detail)
	}
	if err := r.SetWrites(defaultID, supervisor.WritesOff); err == nil || r.Snapshot().Settings.AllowWrites {
		t.Errorf("switching writes off gave %v and left them %v; want them off, and word that it was not saved", err, r.Snapshot().Settings.AllowWrites)
	}
	r.Write("default-page-size: 8")
	r.Wait(func(s snapshot) bool { return s.Settings.PageSize == 8 && len(s.Problems) == 0 })
}

func TestEditsAreSeenAfterTheFileBecomesALink(t *testing.T) {
	r := supervisortest.New(t, "")
	r.Start(nil)
	link, target := filepath.Join(r.Dir, config.FileName), filepath.Join(t.TempDir(), "dotfile.yaml")
	check(t, os.WriteFile(target, []byte("default-page-size: 7"), 0o600))
	check(t, os.Remove(link))
	check(t, os.Symlink(target, link))
	r.Wait(func(s snapshot) bool { return s.Settings.PageSize == 7 })
	check(t, os.WriteFile(target, []byte("default-page-size: 8"), 0o600))
	r.Wait(func(s snapshot) bool { return s.Settings.PageSize == 8 })
}

func TestTheHourIsNeverSaved(t *testing.T) {
	r := supervisortest.New(t, "")
	r.Start(nil)
	check(t, r.SetWrites(defaultID, supervisor.WritesOn))
	check(t, r.SetWrites(defaultID, supervisor.WritesForAnHour))
	s := r.Snapshot()
	left := time.Until(s.Instance(defaultID).WritesUntil)
	if !s.Settings.AllowWrites || left > time.Hour || left < 50*time.Minute || s.ToolsChanged.IsZero() {
		t.Fatalf("writes %v for %v, tools changed at %v", s.Settings.AllowWrites, left, s.ToolsChanged)
	}
	r.Start(nil)
	if s := r.Snapshot(); s.Instance(defaultID).Writes != supervisor.WritesOff || held(s) {
		t.Errorf("after a restart: writes %v, held %q", s.Instance(defaultID).Writes, s.Held.Changes)
	}
}

func TestTheHourEnds(t *testing.T) {
	r := supervisortest.New(t, "toolsets: {mine: [controller.hosts_list, controller.hosts_destroy]}")
	r.Start(nil)
	offersAWrite := func() bool { return strings.Contains(r.Send("tools/list", "{}"), `"hosts_destroy"`) }
	if offersAWrite() {
		t.Fatal("a write is offered before the hour")
	}
	r.ShortenHour(3 * time.Second)
	check(t, r.SetWrites(defaultID, supervisor.WritesForAnHour))
	if s := r.Snapshot(); s.Instance(defaultID).Writes != supervisor.WritesForAnHour || !offersAWrite() {
		t.Fatalf("no write is offered during the hour; the switch is at %v", s.Instance(defaultID).Writes)
	}
	r.Wait(func(s snapshot) bool { return s.Instance(defaultID).Writes == supervisor.WritesOff })
	if offersAWrite() {
		t.Error("a write is offered after the hour")
	}
}

func TestAVariableFixesASettingAndIsNoEdit(t *testing.T) {
	r := supervisortest.New(t, "")
	r.Start(config.Env{"ALLOW_WRITE_OPERATIONS": "true"})
	err := r.SetWrites(defaultID, supervisor.WritesOff)
	if s := r.Snapshot(); !s.Settings.AllowWrites || held(s) || err == nil || !strings.Contains(err.Error(), "ALLOW_WRITE_OPERATIONS") {
		t.Fatalf("writes %v, held %q, switching gave %v", s.Settings.AllowWrites, s.Held.Changes, err)
	}
	r.Close()
	r.Write("allow_write_operations: true")
	r.Start(nil)
	if !held(r.Snapshot()) {
		t.Error("the variable counted as a yes to the file")
	}
}
