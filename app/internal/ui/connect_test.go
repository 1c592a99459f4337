package ui

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/test"

	"github.com/aap-mcp/aap-mcp/app/internal/apptest"
)

const password = "correct horse"

// startTokenMaker returns a tiny AAP that gives admin its one token for a password, and reports each request about it.
func startTokenMaker(t *testing.T, expires time.Time) (address string, requests chan string) {
	aap := apptest.NewAAP(t)
	requests = make(chan string, 10)
	mux := http.NewServeMux()
	mux.Handle("/", aap.Config.Handler)
	mux.HandleFunc("POST /api/v2/tokens/", func(w http.ResponseWriter, r *http.Request) {
		var body struct{ Scope string }
		_ = json.NewDecoder(r.Body).Decode(&body)
		requests <- "make " + body.Scope
		if user, given, _ := r.BasicAuth(); user != "admin" || given != password {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		w.WriteHeader(http.StatusCreated)
		fmt.Fprintf(w, `{"id":3,"token":%q,"scope":%q,"expires":%q}`, apptest.Token, body.Scope,
			expires.Format(time.RFC3339))
	})
	mux.HandleFunc("DELETE /api/v2/tokens/3/", func(w http.ResponseWriter, _ *http.Request) {
		requests <- "revoke"
		w.WriteHeader(http.StatusNoContent)
	})
	aap.Config.Handler = mux
	aap.Start()
	return aap.URL, requests
}

func wantRequests(t *testing.T, requests chan string, want string) {
	t.Helper()
	var got []string
	for len(requests) > 0 {
		got = append(got, <-requests)
	}
	if strings.Join(got, ", ") != want {
		t.Fatalf("the server got %q, want %q", got, want)
	}
}

func TestAPasswordIsSentOnceAndLeavesTheFormAtOnce(t *testing.T) {
	address, requests := startTokenMaker(t, time.Now().AddDate(1, 0, 0))
	s := newScreen(t, false)
	s.window.open()
	s.tap("With a password")
	form := s.window.welcomeForm
	s.fillIn(address, "admin")
	test.Type(form.password, "wrong one")
	s.tap("Connect")
	form.password.Undo()
	if form.password.Text != "" {
		t.Fatalf("the form still has %q", form.password.Text)
	}
	s.see("AUTH_BASIC_ENABLED")
	s.tap("Connect")
	s.see("a password are needed")
	wantRequests(t, requests, "make read")

	s.tap("Read and write")
	form.password.SetText(password)
	s.tap("Connect")
	s.see("Signed in as admin")
	wantRequests(t, requests, "make write")
	if s.rig.Stored(address) != apptest.Token || strings.Contains(s.rig.Logged()+s.rig.Read(), password) {
		t.Error("the token was not stored, or the password was")
	}

	s.window.goTo("Instances")
	s.see("Made when you signed in · write scope, ends on")
	if strings.Contains(words(s.window), "ends soon") {
		t.Error("a token with a year to go is warned of")
	}
	s.tap("Forget…")
	s.see("revoked if the server allows it")
	s.agree("Forget")
	s.see("No token")
	s.until(func() bool { return len(requests) > 0 })
	wantRequests(t, requests, "revoke")
}

func TestATokenThatEndsSoonIsAWarningAndNoTrouble(t *testing.T) {
	address, _ := startTokenMaker(t, time.Now().AddDate(0, 0, 13))
	s := newScreen(t, false)
	s.window.open()
	s.tap("With a password")
	s.fillIn(address, "admin", password)
	s.tap("Connect")
	s.until(func() bool { return s.trayHas("AAP token ends soon…") && s.trayHas("Connected as admin") })
	if s.trayIcon != "ready" {
		t.Errorf("the icon is %s", s.trayIcon)
	}
	for _, page := range []string{"Home", "Instances"} {
		s.window.goTo(page)
		s.see("AAP token ends soon")
	}
	s.tap("On")
	s.see("The token is for reading")

	s.window.Canvas().Focus(s.button(s.window, "Connect…"))
	press(s.window, fyne.KeySpace) // which must not end up in the password
	test.Type(s.window.Canvas().Focused(), "x")
	if fields := all[*entry](s.window); len(fields) != 3 || fields[1].Text != "admin" || fields[2].Text != "x" {
		t.Errorf("renewing asks for more than the password:\n%s", words(s.window))
	}
}

// Nothing is sent in this test: the warning must come first.
func TestTheFormWarnsBeforeAPasswordCouldBeOverheard(t *testing.T) {
	s := newScreen(t, false)
	s.window.open()
	s.tap("With a password")
	form := s.window.welcomeForm
	for address, warned := range map[string]bool{"": false, "aap.invalid": false, "http://aap.invalid": true} {
		form.address.SetText(address)
		if form.warning.Visible() != warned {
			t.Errorf("for %q the warning shows: %v", address, !warned)
		}
	}
	form.address.SetText("http://aap.invalid")
	s.see("The password travels to aap.invalid unencrypted.")

	form.address.SetText("aap.invalid")
	s.must(s.sup.Set("ignore-certificate-errors", true))
	s.until(form.warning.Visible)
	s.see("anyone on the way can read the password")
}

// browser is an app that notes the pages that it is asked to open.
type browser struct {
	fyne.App
	opened []string
}

func (b *browser) OpenURL(u *url.URL) error {
	b.opened = append(b.opened, u.String())
	return nil
}

func TestTheFormLinksToTheTokenPageOfTheAddressTyped(t *testing.T) {
	aap := apptest.StartAAP(t)
	s := newScreen(t, false)
	b := &browser{App: s.app}
	s.app = b
	s.window.open()
	s.tap("Open the token page")
	s.see("Enter an address")
	s.fillIn(aap.URL + "/api/v2/")
	s.tap("Open the token page")
	s.until(func() bool { return len(b.opened) > 0 })
	if !strings.HasPrefix(b.opened[0], aap.URL+"/#/") {
		t.Errorf("opened %q", b.opened)
	}
}
