package ui

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/test"
	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/app/internal/apptest"
	"github.com/aap-mcp/aap-mcp/app/internal/supervisor"
	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/activity"
	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/config"
)

func TestFirstRunNamesWhatIsWrongAndThenWhoIsConnected(t *testing.T) {
	aap := apptest.StartAAP(t)
	s := newScreen(t, false)
	s.window.open()
	form := s.window.welcomeForm
	test.Type(form.address, aap.URL)
	test.Type(form.token, "wrong")
	s.tap("Connect")
	s.see("Token rejected")
	form.token.SetText(apptest.Token)
	s.window.Canvas().Focus(form.token)
	press(s.window, fyne.KeyReturn)
	s.see("Signed in as admin · AWX")
	if focused := s.window.Canvas().Focused(); focused != nil {
		t.Errorf("the form is gone, but its %T still gets the keys", focused)
	}
}

func TestAControlThatLeavesThePageLosesTheFocus(t *testing.T) {
	for _, underDialog := range []bool{false, true} {
		s := newScreen(t, true)
		s.window.open()
		s.window.Canvas().Focus(s.button(s.window, "On"))
		if underDialog {
			s.window.showError(errors.New("no"))
		}
		s.window.goTo("Skills")
		if underDialog {
			press(s.window, fyne.KeyEscape)
		}
		if focused := s.window.Canvas().Focused(); focused != nil {
			t.Errorf("under a dialog: %v; Enter would press a %T of another page", underDialog, focused)
		}
	}
}

func TestTheDemoIsOfferedAndLabelled(t *testing.T) {
	s := newScreen(t, false)
	s.window.open()
	s.tap("Try the demo")
	s.see("This is the demo")
	s.ask(t.Context(), request("Cursor", "web1"))
	for _, text := range []string{s.window.Title(), s.top.Title(), s.menu.Items[0].Label, words(s.top)} {
		if !strings.Contains(strings.ToLower(text), "demo") {
			t.Errorf("no word of the demo in %q", text)
		}
	}
}

func TestAHiddenWindowDoesNothing(t *testing.T) {
	s := newScreen(t, true)
	if s.window.body != nil || len(s.timers) > 0 {
		t.Fatal("the window was built, or a timer set, before it was opened")
	}
	s.window.open()
	if s.aSecondPasses(); len(s.timers) != 1 {
		t.Fatalf("%d timers run for the live figures, want 1", len(s.timers))
	}
	s.window.hide()
	page := words(s.window)
	s.clickTray("Pause")
	s.until(func() bool { return s.snap.Paused })
	if s.aSecondPasses(); len(s.timers) > 0 || words(s.window) != page {
		t.Error("the hidden window still ticks or draws")
	}
}

func TestLongNamesDoNotWidenAnyPage(t *testing.T) {
	s := newScreen(t, true)
	s.window.open()
	long := strings.Repeat("long-name", 40)
	s.snap.Files.Logs = long
	s.snap.Warnings = []string{long}
	for n := range s.snap.Instances {
		i := &s.snap.Instances[n]
		i.Label, i.Name, i.URL, i.CAFile, i.Connection.User = long, long, long, long, long
		s.window.unfolded[i.ID] = true
	}
	s.snap.Problems = []supervisor.Problem{{Name: "AAP unreachable", Detail: long, Instance: config.DefaultInstance}}
	s.snap.Toolsets = []server.ToolsetStatus{{Name: long, Description: long}}
	s.snap.Skills = []server.SkillStatus{{Name: long, Description: long, Skipped: long}}
	s.snap.Grants = []approval.Grant{{Client: long, Tool: long, Title: long, Target: long}}
	s.snap.HTTPClients = []supervisor.HTTPClient{{Name: long}}
	s.snap.Runs = []server.Run{{Instance: long, Client: long, Trouble: long, Finding: server.Finding{Summary: long}}}
	s.snap.Runs[0].Name = long
	s.snap.Changes = []server.Change{{Summary: long, Client: long, Instance: long, Error: long}}
	for _, p := range pages() {
		s.window.page = p.name
		s.window.advanced = true
		s.window.render()
		if width := s.window.Content().MinSize().Width; width > 900 {
			t.Errorf("%s needs a width of %v", p.name, width)
		}
	}
}

func TestASwitchWorksByKeyboardAndKeepsTheFocus(t *testing.T) {
	s := newScreen(t, true)
	s.openPage("Instances")()
	for _, on := range []bool{false, true} {
		for s.window.Canvas().Focused() != beside[*toggle](s, "Controller") {
			s.window.Canvas().FocusNext()
		}
		press(s.window, fyne.KeySpace)
		s.until(func() bool { return s.snap.Settings.Services[0].Enabled == on })
		if s.window.Canvas().Focused() != beside[*toggle](s, "Controller") {
			t.Fatal("the switch lost the focus")
		}
	}
	s.see("Restart Claude Desktop")
}

func TestTooManyListedToolsAreWarnedOf(t *testing.T) {
	s := newScreen(t, true)
	s.openPage("Tools")()
	s.tap("Advanced")
	const warning = "More than 40 tools"
	if strings.Contains(words(s.window), warning) {
		t.Error("the default toolsets are warned of")
	}
	s.tapAfter("Job management", "Listed")
	s.see(warning)
}

func TestTheTrayIconFollowsTheState(t *testing.T) {
	s := newScreen(t, true)
	seen := []string{s.trayIcon}
	step := func(act func()) {
		act()
		s.until(func() bool { return s.trayIcon != seen[len(seen)-1] })
		seen = append(seen, s.trayIcon)
	}
	step(func() { s.clickWrites("For an hour") })
	step(func() { s.clickTray("Pause") })
	step(func() { s.set("ca_file", "absent.pem") })
	step(func() { s.ask(t.Context(), request("Cursor", "web1")) })
	if want := []string{"ready", "writes", "paused", "trouble", "waiting"}; !slices.Equal(seen, want) {
		t.Errorf("icons %q, want %q", seen, want)
	}
	for _, name := range seen {
		if len(icon("tray-"+name).Content()) == 0 {
			t.Errorf("there is no icon for %s", name)
		}
	}
	before := s.menus
	if s.refreshTray(); s.menus != before {
		t.Error("the menu was rebuilt though nothing changed")
	}
}

// Any program on the session bus can click the tray.
func TestNoTrayClickApprovesOrLetsAWriteRunUnasked(t *testing.T) {
	s := newScreen(t, false)
	s.set("confirm", "destructive")
	s.set("woodpecker.enabled", true)
	s.until(func() bool { return s.snap.Settings.Woodpecker.Enabled })
	answer := s.ask(t.Context(), request("Cursor", "web1"))
	var clickAll func(*fyne.Menu)
	clickAll = func(menu *fyne.Menu) {
		for _, item := range menu.Items {
			if item.ChildMenu != nil && !strings.HasPrefix(item.Label, "Tools") {
				clickAll(item.ChildMenu)
			} else if item.Action != nil && !item.IsQuit {
				item.Action()
				s.aSecondPasses()
				<-s.lastAct
				if now := s.rig.Snapshot().Settings; now.AllowWrites || now.Woodpecker.AllowWrites ||
					now.Shell.Enabled || len(answer) > 0 {
					t.Fatalf("%q loosened or answered", item.Label)
				}
			}
		}
	}
	s.act(func() error { return nil })
	clickAll(s.menu)

	s.clickWrites("On")
	if !s.button(s.window, "Switch on").Disabled() {
		t.Error("the yes can be given in the first moment")
	}
	s.aSecondPasses()
	s.tap("Switch on")
	s.until(func() bool { return s.snap.Settings.AllowWrites })
}

func TestAHeldEditOpensTheWindowAndTakesAYes(t *testing.T) {
	s := newScreen(t, false)
	s.rig.Write("confirm: destructive")
	s.until(func() bool { return len(s.window.dialogs) == 1 })
	s.see("Launches, edits and other writes")
	s.aSecondPasses()
	s.tap("Accept")
	s.until(func() bool { return s.snap.Settings.Confirm == config.ConfirmDestructive })
}

func TestActivityFollowsTheLogFiltersItAndShowsOneWhole(t *testing.T) {
	s := newScreen(t, false)
	s.openPage("Activity")()
	s.see("No calls yet")
	log := activity.Open(s.snap.Files.Audit)
	defer log.Close()
	deleted := request("Cursor", "web1").Preview
	for i := range activityLimit + 1 {
		r := activity.Record{ID: fmt.Sprint(i), Time: time.Now(), Client: "Cursor", Tool: "jobs_list", Risk: "read",
			Outcome: activity.OK}
		if i == 0 {
			r.Tool, r.Risk, r.Preview, r.Link = "hosts_destroy", "destructive", &deleted, "file:///etc/passwd"
			r.Instance = deleted.Instance
			r.InstanceName = "staging"
		}
		if err := log.Append(r); err != nil {
			t.Fatal(err)
		}
	}
	s.aSecondPasses()
	s.see("The newest 1,000 calls")
	test.Type(all[*entry](s.window)[0], "web1")
	s.see("1 call,")
	s.see("Delete a host · web1\nstaging · Cursor · hosts_destroy")
	s.window.activityView.list.Select(0)
	s.tap("Details")
	s.see("DELETE /api/v2/hosts/1/")
	if got := words(s.window); !strings.Contains(got, "staging") || strings.Count(got, deleted.Instance) != 1 {
		t.Errorf("want the instance's name, and its address once:\n%s", got)
	}
	s.tap("Open in the browser")
	s.see("no web address")
}

func TestGrantsAreListedUntilRevoked(t *testing.T) {
	s := newScreen(t, true)
	s.clickWrites("On")
	s.clickTray("Copy an HTTP client config")
	s.until(func() bool { return s.snap.Settings.AllowWrites && s.app.Clipboard().Content() != "" })
	s.window.open()
	launched := s.call("job_templates_launch_create", `{"id":7,"aap_instance":"staging"}`)
	s.until(func() bool { return s.queue.prompt != nil })
	s.aSecondPasses()
	test.Tap(all[*toggle](s.top)[0])
	s.tryAllow()
	s.see("Allowed again for 15 minutes")
	s.see("staging · " + s.snap.Grants[0].Client)
	<-launched
	s.aSecondPasses()
	s.see("Busiest tools")
	s.tap("Revoke")
	s.until(func() bool { return len(s.snap.Grants) == 0 })
	s.call("job_templates_launch_create", `{"id":7,"aap_instance":"staging"}`)
	s.until(func() bool { return s.queue.prompt != nil })

	s.clickWrites("Off")
	s.until(func() bool { return s.queue.prompt == nil })
}

// call calls a tool with the config on the clipboard. The channel closes when the call ends.
func (s *screen) call(tool, arguments string) <-chan struct{} {
	entry := gjson.Get(s.app.Clipboard().Content(), "mcpServers.aap")
	body := fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":%q,"arguments":%s}}`, tool,
		arguments)
	request, _ := http.NewRequestWithContext(s.t.Context(), http.MethodPost, entry.Get("url").Str,
		strings.NewReader(body))
	request.Header = http.Header{
		"Authorization": {entry.Get("headers.Authorization").Str},
		"Content-Type":  {"application/json"}, "Accept": {"application/json, text/event-stream"},
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		if response, err := http.DefaultClient.Do(request); err == nil {
			_, _ = io.Copy(io.Discard, response.Body)
			_ = response.Body.Close()
		}
	}()
	return done
}
