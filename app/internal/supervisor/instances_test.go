package supervisor_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/aap-mcp/aap-mcp/app/internal/keychain"
	"github.com/aap-mcp/aap-mcp/app/internal/supervisor"
	"github.com/aap-mcp/aap-mcp/app/internal/supervisor/supervisortest"
	"github.com/aap-mcp/aap-mcp/server/config"
)

func TestTwoInstancesAtOneAddressKeepApart(t *testing.T) {
	r, aap := startPair(t)
	wantUser(t, r, defaultID, "reader")
	wantUser(t, r, "lab", "admin")

	check(t, r.SetWrites("lab", supervisor.WritesForAnHour))
	if !asksToWrite(r, "lab") || asksToWrite(r, defaultID) ||
		r.Snapshot().Instance(defaultID).Writes != supervisor.WritesOff {
		t.Error("the hour is not for lab alone")
	}

	check(t, r.Forget("lab"))
	s := r.Wait(problem("No lab token", supervisor.EnterToken))
	if s.Problems[0].Instance != "lab" || s.Instance("lab").HasToken || !s.Instance(defaultID).HasToken {
		t.Errorf("got %+v", s.Problems)
	}
	wantUser(t, r, "lab", "")
	wantUser(t, r, defaultID, "reader")
	if r.Stored(aap.URL) != tokenOf("reader") {
		t.Error("the other instance's token was forgotten")
	}
}

func TestOnlyAnAddedInstanceHasAnAddress(t *testing.T) {
	r, aap := startPair(t)
	check(t, r.SetWrites(defaultID, supervisor.WritesOn))
	check(t, r.RenameInstance(defaultID, "main"))
	wantUser(t, r, "main", "reader")
	check(t, r.RemoveInstance(defaultID))
	for range 2 {
		s := r.Wait(areConnected("lab"))
		if s.FirstRun() || s.WritesOn() || len(s.Problems) > 0 ||
			s.Instance(defaultID).Name != defaultID || r.Stored(aap.URL) != "" {
			t.Errorf("first run %v, problems %+v, the file:\n%s", s.FirstRun(), s.Problems, r.Read())
		}
		wantUser(t, r, "lab", "admin")
		wantUser(t, r, defaultID, "")
		r.Start(nil)
	}
	check(t, r.RemoveInstance("lab"))
	if !r.Snapshot().FirstRun() {
		t.Errorf("something is left:\n%s", r.Read())
	}
}

func TestRemovingTheDefaultInstanceLeavesOnlyWhatIsShared(t *testing.T) {
	const loose = "base_url: %s\nconfirm: destructive\nignore-certificate-errors: true\nproduction: true\n"
	for other, want := range map[string]config.InstanceSettings{
		"":                       {Name: defaultID},
		"shell: {enabled: true}": {Name: defaultID, Confirm: config.ConfirmDestructive},
	} {
		r := newRig(t, loose+other, startSharedAAP(t).URL)
		r.Start(nil)
		check(t, r.RemoveInstance(defaultID))
		if s := r.Snapshot(); s.Instance(defaultID).InstanceSettings != want || held(s) {
			t.Errorf("held %q, the file:\n%s", s.Held.Changes, r.Read())
		}
	}
}

func TestOneKeychainEntryHoldsUpNoOtherInstance(t *testing.T) {
	aap := startSharedAAP(t)
	r := newRig(t, "base_url: %s\ninstances: {slow: {url: '%[1]s'}, locked: {url: '%[1]s'}}", aap.URL)
	r.Store(aap.URL, tokenOf("reader"))
	r.Intercept(func(call supervisortest.KeychainCall) error {
		switch call.Instance {
		case "slow":
			<-t.Context().Done()
		case "locked":
			return keychain.ErrLocked
		}
		return nil
	})
	r.Start(nil)
	go func() { _ = r.Unlock("slow") }()
	r.Wait(problem("Keychain locked for locked", supervisor.Unlock))
	wantUser(t, r, defaultID, "reader")
	if reply := readJob(r, "locked"); !strings.Contains(reply, "the keychain is locked") {
		t.Errorf("got %s", reply)
	}
	if list := r.Send("tools/list", "{}"); !strings.Contains(list, `"jobs_retrieve"`) {
		t.Errorf("got %s", list)
	}
	_, err := r.Connect(defaultID, aap.URL, tokenOf("other"))
	check(t, err)
	wantUser(t, r, defaultID, "other")
}

func TestANewInstanceInheritsNothing(t *testing.T) {
	for name, remove := range map[string]func(*testing.T, *supervisortest.Rig, *sharedAAP){
		"in the window": func(t *testing.T, r *supervisortest.Rig, aap *sharedAAP) {
			check(t, r.RemoveInstance("lab"))
			if r.StoredFor("lab", aap.URL) != "" {
				t.Error("its token is still stored")
			}
		},
		"with a locked keychain": func(t *testing.T, r *supervisortest.Rig, aap *sharedAAP) {
			r.Break(keychain.ErrLocked)
			wantError(t, r.RemoveInstance("lab"), "is removed, but the token may still be in the keychain")
			wantError(t, r.AddInstance("lab", aap.URL), "nothing was added")
			r.Break(nil)
		},
		"in the file": func(_ *testing.T, r *supervisortest.Rig, aap *sharedAAP) {
			r.Write("base_url: " + aap.URL)
			r.Wait(func(s snapshot) bool { return s.Instance("lab").ID == "" })
		},
	} {
		t.Run(name, func(t *testing.T) {
			r, aap := startPair(t)
			check(t, r.SetWrites("lab", supervisor.WritesForAnHour))
			wantUser(t, r, "lab", "admin")
			remove(t, r, aap)
			check(t, r.AddInstance(" Lab ", aap.URL+"/#/home"))
			s := r.Wait(problem("No Lab token", supervisor.EnterToken))
			if s.WritesOn() || held(s) {
				t.Errorf("writes %v, held %q", s.WritesOn(), s.Held.Changes)
			}
			wantUser(t, r, "lab", "")
		})
	}
}

func TestBadChangesOfInstancesAreRefused(t *testing.T) {
	r, aap := startPair(t)
	before := r.Read()
	wantError(t, r.AddInstance("LAB", aap.URL), "is taken")
	wantError(t, r.AddInstance("default", aap.URL), "stands for the first instance")
	wantError(t, r.AddInstance("a.b", aap.URL), "one word")
	wantError(t, r.AddInstance("", aap.URL), "one word")
	wantError(t, r.AddInstance("new", "ftp://awx"), "enter an address")
	wantError(t, r.RenameInstance("lab", "shell"), "is taken")
	wantError(t, r.RenameInstance(defaultID, "lab"), "is taken")
	wantError(t, r.RenameInstance("lab", ""), "one word")
	wantError(t, r.RemoveInstance("woodpecker"), "switch it off")
	wantError(t, r.RemoveInstance("gone"), "no instance")
	wantError(t, r.Forget(""), "no instance")
	wantError(t, r.Forget("shell"), "no address or token")
	wantError(t, r.SetWrites("shell", supervisor.WritesForAnHour), "has no setting")
	wantError(t, r.SetField("lab", config.FieldEnabled, false), "has no setting")
	wantError(t, r.SetField("lab", config.FieldURL, aap.URL+"/other"), "use Connect")
	if r.Read() != before {
		t.Errorf("the file changed:\n%s", r.Read())
	}
	wantUser(t, r, "lab", "admin")
}

func TestAChangeThatWaitsForTheKeychainCannotBeOvertaken(t *testing.T) {
	r, aap := startPair(t)
	other := startSharedAAP(t)
	prompting := make(chan struct{})
	answered := make(chan struct{})
	r.Intercept(func(call supervisortest.KeychainCall) error {
		if call.Op == "set" {
			close(prompting)
			<-answered
		}
		return nil
	})
	done := make(chan error)
	go func() {
		_, err := r.Connect("lab", other.URL, tokenOf("mover"))
		done <- err
	}()
	<-prompting
	wantError(t, r.RenameInstance("lab", "test"), "still waits")
	wantError(t, r.RemoveInstance("lab"), "still waits")
	r.Write("base_url: " + aap.URL)
	r.Wait(func(s snapshot) bool { return s.Instance("lab").ID == "" })
	close(answered)
	wantError(t, <-done, "changed meanwhile")
	if strings.Contains(r.Read(), "lab") || r.StoredFor("lab", other.URL) != "" {
		t.Errorf("stored %q, and the file is:\n%s", r.StoredFor("lab", other.URL), r.Read())
	}
}

func TestAForgottenTokenDoesNotComeBack(t *testing.T) {
	r, aap := startPair(t)
	r.Break(keychain.ErrLocked)
	wantError(t, r.Forget("lab"), "may still be in the keychain")
	r.Break(nil)
	reread(r, "lab")
	wantUser(t, r, "lab", "")

	r.StoreFor("lab", aap.URL, tokenOf("next"))
	reread(r, "lab")
	wantUser(t, r, "lab", "next")
}

func TestAServiceAtAnothersAddressGetsNoToken(t *testing.T) {
	aap := startSharedAAP(t)
	r := newRig(t, "base_url: %s\nwoodpecker: {enabled: true, url: '%[1]s'}", aap.URL)
	r.Store(aap.URL, tokenOf("reader"))
	r.Start(nil)
	r.Wait(func(s snapshot) bool {
		return areConnected(defaultID)(s) && problem("No Woodpecker token", supervisor.EnterToken)(s)
	})
	_, err := r.Connect("woodpecker", aap.URL, tokenOf("builder"))
	wantError(t, err, "another service has this address")
	check(t, r.Forget("woodpecker"))
	_, err = r.Connect("woodpecker", startSharedAAP(t).URL, tokenOf("builder"))
	check(t, err)
	if r.Stored(aap.URL) != tokenOf("reader") || aap.saw("builder") {
		t.Errorf("AAP's entry holds %q", r.Stored(aap.URL))
	}
}

func TestEachInstanceHasItsOwnFigures(t *testing.T) {
	aap := startSharedAAP(t)
	r := newRig(t, "base_url: %s", aap.URL)
	r.Store(aap.URL, tokenOf("reader"))
	r.Start(nil)
	want := func(when, figures string) {
		t.Helper()
		got := fmt.Sprint(r.SummaryOf(defaultID).Calls, r.SummaryOf("lab").Calls, r.SummaryOf("test").Calls)
		if got != figures {
			t.Errorf("%s: default, lab and test had %s calls, want %s", when, got, figures)
		}
	}
	r.Call("jobs_retrieve", `{"id":"4"}`)
	check(t, r.AddInstance("lab", aap.URL))
	readJob(r, "lab")
	readJob(r, "lab")
	want("at first", "1 2 0")
	check(t, r.RenameInstance("lab", "test"))
	check(t, r.RenameInstance(defaultID, "main"))
	want("after the renames", "1 0 2")
	check(t, r.RemoveInstance("test"))
	check(t, r.AddInstance("test", aap.URL))
	want("for a new instance of the same name", "1 0 0")
}
