package ui

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/test"

	"github.com/aap-mcp/aap-mcp/app/internal/apptest"
	"github.com/aap-mcp/aap-mcp/app/internal/supervisor"
	"github.com/aap-mcp/aap-mcp/server/config"
)

// withInstances connects a tiny AAP of its own under each name, and opens the Instances page.
// The first is the default instance.
func withInstances(t *testing.T, names ...string) *screen {
	s := newScreen(t, false)
	for n, name := range names {
		id, address := name, apptest.StartAAP(t).URL
		if n == 0 {
			id = config.DefaultInstance
			s.must(s.sup.RenameInstance(id, name))
		} else {
			s.must(s.sup.AddInstance(name, address))
		}
		_, err := s.sup.Connect(id, address, apptest.Token)
		s.must(err)
	}
	s.openPage("Instances")()
	s.until(func() bool {
		state, _ := s.headline()
		return state == "Connected as admin" && len(names) == 1 ||
			state == fmt.Sprint(len(names), " instances connected")
	})
	return s
}

func (s *screen) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

// fillIn types into the entries of the dialog on top, in order.
func (s *screen) fillIn(texts ...string) {
	for n, text := range texts {
		all[*entry](s.window)[n].SetText(text)
	}
}

func (s *screen) trayHas(label string) bool {
	return slices.ContainsFunc(s.menu.Items, func(item *fyne.MenuItem) bool { return item.Label == label })
}

func TestAddingAnInstanceKeepsWhatWasTypedUntilItIsRight(t *testing.T) {
	s := withInstances(t, "staging")
	address := apptest.StartAAP(t).URL
	s.tap("Add an instance…")
	s.fillIn("Staging", address)
	test.Tap(all[*toggle](s.window)[0])
	s.tap("Add")
	s.until(func() bool { return !s.button(s.window, "Add").Disabled() })
	if got := strings.ToLower(words(s.window)); !strings.Contains(got, `"staging"`) ||
		len(s.snap.Settings.Instances) > 0 {
		t.Fatalf("a name that is taken was not refused:\n%s", got)
	}

	s.fillIn(" live ")
	s.tap("Add")
	s.see("Connect to live")
	test.Type(s.window.Canvas().Focused(), apptest.Token)
	press(s.window, fyne.KeyReturn)
	s.see("2 instances connected")
	live := s.snap.Instance("live")
	if live.URL != address || !live.Production || live.AllowWrites ||
		s.rig.StoredFor("live", address) != apptest.Token {
		t.Errorf("got %+v, want production with its own token and writes off", live)
	}
}

func TestEachInstanceHasItsOwnWriteSwitchOnBothPagesAndInTheTray(t *testing.T) {
	s := withInstances(t, "dev", "qa", "live")
	s.must(s.sup.SetField("live", config.FieldProduction, true))
	writes := func(dev, qa, live supervisor.Writes) {
		t.Helper()
		s.until(func() bool {
			at := s.snap.Instance
			return at(config.DefaultInstance).Writes == dev && at("qa").Writes == qa && at("live").Writes == live
		})
	}
	const off, hour, on = supervisor.WritesOff, supervisor.WritesForAnHour, supervisor.WritesOn
	s.tapAfter("qa", "For an hour")
	writes(off, hour, off)
	s.see("On until " + clock(s.snap.Instance("qa").WritesUntil))
	s.window.goTo("Home")
	s.tapAfter("live", "On")
	writes(off, hour, on)
	s.clickTray("qa", "Off")
	writes(off, off, on)
	for _, want := range []string{"qa: connected, writes off", "live (production): connected, writes on"} {
		if !s.trayHas(want) {
			t.Errorf("the tray lacks %q", want)
		}
	}
}

func TestAskingLessIsForOneInstanceAndThenTheTrayTakesAYes(t *testing.T) {
	s := withInstances(t, "dev", "qa")
	s.tapAfter("qa", "Details")
	s.tapAfter("qa", "Destructive ones")
	s.see("This is for qa,")
	s.agree("Ask less")
	s.until(func() bool { return s.snap.Instance("qa").Confirm == config.ConfirmDestructive })
	if s.snap.Settings.Confirm == config.ConfirmDestructive {
		t.Error("the default instance asks less too")
	}

	s.clickTray("qa", "On")
	s.see("Switch write access to qa on?")
	if <-s.lastAct; s.rig.Snapshot().Instance("qa").AllowWrites {
		t.Fatal("a click in the tray let writes run unasked")
	}
	s.agree("Switch on")
	s.until(func() bool { return s.snap.Instance("qa").AllowWrites })
}

func TestTheTrayCannotSwitchOnAServiceWhoseWritesWouldRunUnasked(t *testing.T) {
	s := newScreen(t, false)
	s.must(s.sup.Set("confirm", "destructive"))
	s.must(s.sup.Set("woodpecker.allow_write_operations", true))
	s.until(func() bool { return s.snap.Settings.Woodpecker.AllowWrites })
	s.clickTray("Services", "Woodpecker")
	s.agree("Switch on")
	s.see("Connect to Woodpecker")
	if strings.Contains(words(s.window), "With a password") {
		t.Error("a password is offered to a service that makes no token for one")
	}
}

func TestTakingTheProductionMarkOffAsksAndABorrowedMarkSaysWhose(t *testing.T) {
	s := withInstances(t, "admin")
	s.must(s.sup.AddInstance("reader", s.snap.Settings.BaseURL))
	s.see("reader")
	s.tapAfter("admin", "Details")
	s.tapAfter("reader", "Details")
	mark := func(name string) *toggle { return beside[*toggle](s, name, "Ask before") }
	test.Tap(mark("admin"))
	s.see("The mark comes from admin, which has the same address.")
	if borrowed := mark("reader"); !borrowed.on || !borrowed.Disabled() {
		t.Error("the borrowed mark is not shown as on and fixed")
	}
	if !s.button(s.window, "Destructive ones").Disabled() {
		t.Error("production can be set to ask less")
	}

	test.Tap(mark("admin"))
	s.see("The mark on reader")
	s.tap("Cancel")
	if <-s.lastAct; !s.rig.Snapshot().Settings.Production {
		t.Fatal("the mark went without a yes")
	}
	test.Tap(mark("admin"))
	s.agree("Take it off")
	s.until(func() bool { return !s.snap.Instance("reader").Production })
}

func TestRemovingAnInstanceLeavesItsMarkOnTheOthersAndSaysSo(t *testing.T) {
	s := withInstances(t, "reader")
	s.must(s.sup.AddInstance("admin", s.snap.Settings.BaseURL))
	s.must(s.sup.SetField("admin", config.FieldProduction, true))
	s.until(func() bool { return s.snap.Instance(config.DefaultInstance).MarkedBy == "admin" })
	s.tapAfter("admin", "Details")
	s.tapAfter("admin", "Remove…")
	s.see("The production mark stays on reader")
	s.agree("Remove")
	s.until(func() bool { return len(s.servers()) == 1 })
	if !s.servers()[0].Production {
		t.Error("the mark went")
	}
}

func TestARenamedInstanceKeepsItsTokenAndARemovedOneLosesIt(t *testing.T) {
	s := withInstances(t, "dev", "qa")
	address := s.snap.Instance("qa").URL
	s.tapAfter("qa", "Details")
	s.tapAfter("qa", "Rename…")
	s.fillIn("test")
	press(s.window, fyne.KeyReturn)
	s.see("Clients know this instance as “test”.")
	s.see("2 instances connected")

	s.tapAfter("test", "Remove…")
	s.see("Remove test?")
	if s.rig.StoredFor("test", address) != apptest.Token {
		t.Fatal("the token did not follow the name")
	}
	s.agree("Remove")
	s.until(func() bool { return len(s.servers()) == 1 && s.rig.StoredFor("test", address) == "" })
	if !s.snap.Instance(config.DefaultInstance).HasToken {
		t.Error("the other instance lost its token")
	}
}

func TestAProblemShowsOnItsOwnCardAndItsRemedyIsForThatInstance(t *testing.T) {
	s := withInstances(t, "dev", "qa")
	s.tapAfter("qa", "Details")
	s.tapAfter("qa", "Forget…")
	s.see("It stays valid until you revoke it")
	s.agree("Forget")
	s.until(func() bool { return s.trayHas("qa: no token, writes off") && s.trayHas("dev: connected, writes off") })
	for _, page := range []string{"Instances", "Home"} {
		s.window.goTo(page)
		if n := strings.Count(words(s.window), "Connect…"); n != 1 {
			t.Errorf("%s has %d Connect buttons, want one", page, n)
		}
		s.tapAfter("qa", "Connect…")
		s.see("Connect to qa")
		s.tap("Cancel")
	}
}

func TestAProxyIsForOneInstance(t *testing.T) {
	s := withInstances(t, "dev", "qa")
	proxy := apptest.StartProxy(t, apptest.StartAAP(t))
	s.tapAfter("qa", "Details")
	s.tapAfter("qa", "Set a proxy…")
	s.fillIn(proxy.URL, "me", apptest.ProxyPassword)
	s.tap("Save")
	s.see("Requests go through " + proxy.URL)
	if s.snap.Settings.Proxy != "" || s.snap.Instance("qa").Proxy == "" {
		t.Errorf("the settings file has:\n%s", s.rig.Read())
	}
}

func TestDetailsOpenByKeyboardAndKeepTheFocus(t *testing.T) {
	s := withInstances(t, "dev", "qa")
	s.window.Canvas().Focus(s.button(s.window, "Details"))
	for _, want := range []bool{true, false} {
		press(s.window, fyne.KeySpace)
		if shown := strings.Contains(words(s.window), "Certificates"); shown != want {
			t.Fatalf("details are shown: %v, want %v", shown, want)
		}
	}
}

func TestTheFiguresAreShownForEachInstance(t *testing.T) {
	s := withInstances(t, "dev", "qa")
	s.until(func() bool { return s.snap.Listed > 0 })
	for _, name := range []string{"qa", "dev", "qa"} {
		s.rig.Call("jobs_retrieve", fmt.Sprintf(`{"id":4,"aap_instance":%q}`, name))
	}
	s.rig.Call("jobs_retrieve", `{"id":9,"aap_instance":"qa"}`)
	s.window.goTo("Home")
	s.see("dev\n1\n0\n")
	s.see("qa\n3\n1\n")
}
