package ui

import (
	"strings"
	"testing"

	"github.com/aap-mcp/aap-mcp/app/internal/apptest"
)

func TestAFirstRunBehindAProxy(t *testing.T) {
	proxy, gone := apptest.StartProxy(t, apptest.StartAAP(t)), apptest.StartAAP(t)
	gone.Close()
	s := newScreen(t, false)
	s.window.open()
	form := s.window.welcomeForm
	form.address.SetText(gone.URL)
	form.token.SetText(apptest.Token)
	s.tap("Connect")
	s.see("Unreachable")

	s.tap("Set a proxy…")
	fields := all[*entry](s.window)
	fields[0].SetText("http://wpad/proxy.pac")
	s.tap("Save")
	s.see("a PAC file cannot be used")
	for i, text := range []string{proxy.Listener.Addr().String(), "me", apptest.ProxyPassword} {
		fields[i].SetText(text)
	}
	s.tap("Save")
	s.until(func() bool { return s.snap.Settings.Proxy != "" && len(s.window.dialogs) == 0 })

	form.address.SetText("http://aap.invalid") // only the proxy knows this name
	s.tap("Connect")
	s.see("Signed in as admin")
	s.window.goTo("Instances")
	s.see("Requests go through " + proxy.URL)
	s.tap("Change the proxy…")
	if text := all[*entry](s.window)[0].Text; strings.Contains(text, apptest.ProxyPassword) || text != proxy.URL {
		t.Errorf("the dialog shows %q", text)
	}
}
