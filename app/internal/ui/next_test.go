package ui

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/test"

	"github.com/aap-mcp/aap-mcp/app/internal/clients"
	"github.com/aap-mcp/aap-mcp/app/internal/keys"
	"github.com/aap-mcp/aap-mcp/app/internal/supervisor"
	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/config"
)

// allowNext waits for a question that has these words, and allows it.
func (s *screen) allowNext(wanted ...string) {
	s.t.Helper()
	s.until(func() bool { return s.queue.prompt != nil })
	wantAll(s.t, words(s.top), wanted...)
	s.aSecondPasses()
	if !s.tryAllow() {
		s.t.Fatal("Allow did not work")
	}
}

// showWith shows a snapshot of the test's own making. It lasts until the test next waits.
func (s *screen) showWith(edit func(*supervisor.Snapshot)) {
	snap := s.snap
	edit(&snap)
	s.show(snap)
}

func endedRun(n int, name string) server.Run {
	r := server.Run{ID: fmt.Sprint(n), Instance: "staging", Client: "Cursor", Followed: true}
	r.Name = name
	r.Number = fmt.Sprint("job ", n)
	r.State = server.RunFailed
	r.Summary = "password: made-up"
	return r
}

func TestTheDemosLaunchIsFollowedToItsDiagnosis(t *testing.T) {
	s := newScreen(t, true)
	s.window.open()
	s.tap("Launch a job")
	s.allowNext("Run Deploy web shop on", "REAL RUN", "Asked by Demo client", "+ extra_vars.release: 2.4.2")
	s.until(func() bool { return s.trayHas("Running: Deploy web shop on production") && s.trayIcon == "running" })
	s.see("Cancel")

	s.until(func() bool { return s.trayHas("Failed: Deploy web shop on production") && s.trayIcon == "failed" })
	s.aSecondPasses()
	if len(s.told) != 1 || !strings.HasPrefix(s.told[0].title, "Deploy web shop failed on production") {
		t.Fatalf("the notifications are %+v", s.told)
	}
	s.told[0].click()
	s.until(func() bool { return s.window.page == "Runs" && s.trayIcon == "writes" })
	s.see("1 failed")
	s.tap("Why?")
	s.see("address already in use")
	s.tap("Close")

	s.tap("All of mine")
	s.see("Check the site")
	for _, page := range []string{"Changes", "Activity"} {
		s.window.goTo(page)
		s.see("Run failed")
	}
}

func TestTheDemosPlanIsUndoneFromChangesWithAPreviewEvenWhereWritesRunUnasked(t *testing.T) {
	s := newScreen(t, true)
	s.must(s.sup.SetField(config.DefaultInstance, config.FieldConfirm, string(config.ConfirmDestructive)))
	s.window.open()
	s.tap("Propose a plan")
	s.allowNext("Make 5 changes", "Can be undone", "The model says", "Disable 2 hosts in Staging",
		"stage-web01, stage-db01")
	s.window.goTo("Changes")
	s.see("Undo…")
	s.must(s.sup.SetWrites(config.DefaultInstance, supervisor.WritesOff))
	s.until(func() bool { return !s.snap.WritesOn() })
	s.tap("Undo…")
	wantAll(t, words(s.window), "Write access to staging is off", unaskedWarning)
	s.agree("Switch on for an hour")
	s.allowNext("Undo", "Asked by you", "Remove 2 links")
	s.see("Undone")
	if reply := s.rig.Call("hosts_retrieve", `{"id":7,"aap_instance":"staging"}`); !strings.Contains(reply,
		`enabled\":true`) &&
		!strings.Contains(reply, `"enabled":true`) {
		t.Errorf("the host is %s", reply)
	}
}

func TestCancelGoesThroughTheGuard(t *testing.T) {
	s := newScreen(t, true)
	s.window.open()
	s.tap("Launch a job")
	s.allowNext()
	s.see("Cancel")
	s.tap("Cancel")
	s.until(func() bool { return s.queue.prompt != nil })
	wantAll(t, words(s.top), "Cancel the job Deploy web shop", "Asked by you")
	if s.queue.prompt.allow.Text != "Cancel the job" || strings.Contains(words(s.top), "Deny with a note") {
		t.Errorf("the button reads as a no, or the window could pause itself:\n%s", words(s.top))
	}
	press(s.top, fyne.KeyEscape)
	s.until(func() bool { return !slices.ContainsFunc(s.snap.Changes, isOpen) })
	if len(s.snap.Changes) != 1 || len(s.window.dialogs) > 0 {
		t.Errorf("a denied cancel left %+v, and %d dialogs", s.snap.Changes, len(s.window.dialogs))
	}
}

func TestAnUndoNamesWhatDoesNotComeBack(t *testing.T) {
	s := newScreen(t, true)
	s.must(s.sup.SetWrites(config.DefaultInstance, supervisor.WritesOn))
	s.UI.call(server.Call{Client: "Cursor", InstanceID: config.DefaultInstance, Tool: "hosts_destroy",
		Arguments: `{"id": 2}`})
	s.allowNext("Can be partly undone", "past runs")
	s.openPage("Changes")()
	s.see("Undo…")
	s.tap("Undo…")
	s.allowNext("bring back the host web02", "Does not come back", "past runs")
}

func TestALongCommandShowsItsTimeLimitAndIsStoppedFromChanges(t *testing.T) {
	if _, err := os.Stat("/bin/sh"); err != nil {
		t.Skip(err)
	}
	s := newScreen(t, false)
	s.must(s.sup.SetField("shell", config.FieldEnabled, true))
	command := "sleep 600 # " + strings.Repeat("and more ", 10)
	go s.rig.Call("execute_command", fmt.Sprintf(`{"shell_path": "/bin/sh", "command": %q, "timeout_seconds": 900}`,
		command))
	s.allowNext("Run the command below on this computer", "sleep 600 #", "15 minutes", "Cannot be undone")
	s.openPage("Activity")()
	s.see("Running")
	s.window.goTo("Changes")
	s.see("Stop")
	s.tap("Stop")
	s.until(func() bool { return !slices.ContainsFunc(s.snap.Changes, isOpen) })
}

func TestAnUnexpectedEffectIsShownOnHomeAndOnChanges(t *testing.T) {
	s := withInstances(t, "qa")
	const surprise = "The limit is all, not web."
	for _, page := range []string{"Home", "Changes"} {
		s.window.goTo(page)
		s.showWith(func(snap *supervisor.Snapshot) {
			snap.Changes = []server.Change{{
				ID: "1", Summary: `Make 2 changes ("Tidy \" (\"up")`, State: server.ChangeDone,
				Steps: []server.ChangeStep{{Unexpected: []string{surprise}}},
			}}
		})
		wantAll(t, words(s.window), "Unexpected", surprise, "Make 2 changes\n", `“Tidy " ("up”`)
	}
}

func TestAMaskedValueCanBeShownAndIsNotRecorded(t *testing.T) {
	s := newScreen(t, true)
	s.must(s.sup.SetWrites(config.DefaultInstance, supervisor.WritesOn))
	s.UI.call(server.Call{
		Client: "Cursor", InstanceID: config.DefaultInstance, Tool: "edit_variables",
		Arguments: `{"kind": "host", "id": 1, "set": {"db_password": "made-up-value"}}`,
	})
	s.until(func() bool { return s.queue.prompt != nil })
	test.Tap(s.button(s.top, "Details"))
	if strings.Contains(words(s.top), "made-up-value") {
		t.Fatal("the value is shown unasked")
	}
	test.Tap(s.button(s.top, "Show"))
	s.allowNext("made-up-value")
	s.until(func() bool { return len(s.snap.Changes) == 1 && !isOpen(s.snap.Changes[0]) })
	log, err := os.ReadFile(s.snap.Files.Audit)
	if err != nil || strings.Contains(string(log), "made-up-value") {
		t.Errorf("the log (%v) has:\n%s", err, log)
	}
}

func TestABurstIsOneNotificationWithNothingThatADesktopCouldActOn(t *testing.T) {
	s := newScreen(t, false)
	var runs []server.Run
	for n := range 6 {
		runs = append(runs, endedRun(n, "$(calc) <a href=\"http://x.example\">`b`\u202e\u201d"))
		s.showWith(func(snap *supervisor.Snapshot) { snap.Runs = slices.Clone(runs) })
		if n%2 == 1 {
			s.aSecondPasses()
		}
	}
	s.aSecondPasses()
	if len(s.told) != 1 || !strings.HasSuffix(s.told[0].title, "failed on staging, and 5 more") {
		t.Fatalf("the notifications are %+v", s.told)
	}
	if text := s.told[0].title + s.told[0].body; strings.ContainsAny(text, "$<>&\"`/\u202e\u201d") || strings.Contains(text, "made-up") {
		t.Errorf("it says %q", text)
	}

	s.showWith(func(snap *supervisor.Snapshot) {
		snap.Settings.Notifications = false
		snap.Runs = []server.Run{endedRun(9, "Deploy")}
	})
	s.aSecondPasses()
	if len(s.told) != 1 || !s.trayHas("Failed: Deploy") {
		t.Errorf("with notifications off, they are %+v, and the tray must still tell", s.told)
	}
}

func TestWhatIsNewsOfAChangeOrAQuestion(t *testing.T) {
	s := newScreen(t, false)
	told := func() string {
		s.aSecondPasses()
		defer func() { s.told = nil }()
		if len(s.told) == 0 {
			return ""
		}
		return s.told[0].title
	}
	surprise := []server.ChangeStep{{Unexpected: []string{"The limit is all."}}}
	for n, c := range []struct {
		change server.Change
		want   string
	}{
		{server.Change{State: server.ChangeDone, Total: 3}, ""},
		{server.Change{State: server.ChangeRunning, Total: 3}, ""},
		{server.Change{State: server.ChangeStopped, Total: 3}, "A plan stopped on qa"},
		{server.Change{State: server.ChangeFailed, Total: 1, Steps: surprise}, "A write had an unexpected effect on qa"},
		{server.Change{State: server.ChangeFailed, Error: "it is gone"}, "A change failed on qa"},
	} {
		c.change.ID = fmt.Sprint(n)
		c.change.Instance = "qa"
		c.change.Time = time.Now()
		s.showWith(func(snap *supervisor.Snapshot) { snap.Changes = []server.Change{c.change} })
		if got := told(); got != c.want {
			t.Errorf("%+v is told as %q", c.change, got)
		}
	}

	for expires, want := range map[time.Duration]string{0: "A question from Cursor has expired", time.Hour: ""} {
		r := request("Cursor", "web1")
		r.Expires = time.Now().Add(expires)
		ctx, end := context.WithCancel(t.Context())
		s.ask(ctx, r)
		end()
		s.until(func() bool { return s.queue.prompt == nil })
		if got := told(); got != want {
			t.Errorf("a question that ended with %v left is told as %q", expires, got)
		}
	}
}

func TestNewStateKeepsTheWidgetsTheFocusAndTheScroll(t *testing.T) {
	s := newScreen(t, false)
	s.openPage("Changes")()
	done := func(n int) server.Change {
		return server.Change{
			ID: fmt.Sprint(n), Summary: fmt.Sprint("Edit ", n), State: server.ChangeDone, Undo: approval.Undo{Extent: approval.Fully},
		}
	}
	var changes []server.Change
	for n := range 20 {
		changes = append(changes, done(n))
	}
	s.showWith(func(snap *supervisor.Snapshot) { snap.Changes = changes })
	undo := beside[*button](s, "Edit 15")
	s.window.Canvas().Focus(undo)
	offset := s.window.scroll.Offset

	running := server.Change{ID: "new", Summary: "A plan", State: server.ChangeRunning, Done: 12, Total: 43}
	s.showWith(func(snap *supervisor.Snapshot) { snap.Changes = append([]server.Change{running}, changes...) })
	wantAll(t, words(s.window), "12 of 43 done", "Stop")
	if s.window.Canvas().Focused() != undo || beside[*button](s, "Edit 15") != undo || offset.Y == 0 || s.window.scroll.Offset != offset {
		t.Errorf("the focus or the scroll (%v, then %v) has moved", offset, s.window.scroll.Offset)
	}

	s.showWith(func(snap *supervisor.Snapshot) {
		snap.Changes = slices.Concat(changes[:15], []server.Change{done(99)}, changes[16:])
	})
	if focused := s.window.Canvas().Focused(); focused != nil {
		t.Error("the focus passed to the button of another change")
	}
}

func TestPresetsAndTicksAndWhereTheRestartNoticeGoes(t *testing.T) {
	s := newScreen(t, true)
	mode := func(name string) config.Mode {
		i := slices.IndexFunc(s.snap.Toolsets, func(set server.ToolsetStatus) bool { return set.Name == name })
		return s.snap.Toolsets[i].Mode
	}
	isPreset := func(want supervisor.Preset) func() bool {
		return func() bool {
			got, matched := s.snap.Preset()
			return matched && got == want
		}
	}
	s.until(isPreset(supervisor.Everyday))
	s.openPage("Tools")()
	s.tap("The essentials")
	s.until(isPreset(supervisor.Essentials))
	s.see("look at inventories.\nRestart Claude Desktop")
	if mode("essentials") != config.Listed || mode("upkeep") != config.Off {
		t.Errorf("the toolsets are %+v", s.snap.Settings.ToolsetModes)
	}

	s.clickTray("Tools", "Everything")
	s.until(isPreset(supervisor.Everything))
	s.clickTray("Tools", "Toolsets", "Hosts and groups")
	s.see("Your own mix")
	inPage := strings.Contains(words(s.window), "Restart")
	if mode("hosts_and_groups") != config.Off || inPage || !s.trayHas("Restart your client to see the changed tools") {
		t.Errorf("the toolset is %s, and the notice is on the page: %v", mode("hosts_and_groups"), inPage)
	}
	for _, part := range s.partItems() {
		if part.Label != "Controller" {
			t.Errorf("the tray offers %q, which the demo lacks", part.Label)
		}
	}
}

func TestNothingSaysReadOnlyWhileTheShellCanWrite(t *testing.T) {
	s := withInstances(t, "dev")
	s.window.goTo("Home")
	s.see("can only read")
	s.must(s.sup.SetField("shell", config.FieldEnabled, true))
	s.see("Shell is on: every command asks")
	if strings.Contains(words(s.window), "only read") || s.trayHas("Write access: off") || s.trayIcon != "writes" ||
		!s.trayHas("Shell is on: every command asks") {
		t.Errorf("the icon is %s, and Home says:\n%s", s.trayIcon, words(s.window))
	}
}

func TestClientsNoticesARegistrationByCommandAndTheFirstConnection(t *testing.T) {
	s := newScreen(t, false)
	if s.trayIcon != "setup" {
		t.Errorf("the first run has the icon %q", s.trayIcon)
	}
	s.openPage("Clients")()
	store := keys.Open(s.rig.Dir)
	_, err := clients.Register(store, "cursor")
	s.must(err)
	s.see("Registered. Restart Cursor")
	key, err := store.Get("cursor")
	s.must(err)
	store.Admit(key.Secret)
	s.see("First connected " + clock(time.Now())[:2])
}
