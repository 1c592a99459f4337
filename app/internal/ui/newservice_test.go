package ui

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"

	"fyne.io/fyne/v2/test"

	"github.com/aap-mcp/aap-mcp/server/activity"
	"github.com/aap-mcp/aap-mcp/server/testdata/notes"
)

// withNotes is set in the process that has the service. One cannot be taken out again, so no other test shares that.
const withNotes = "AAP_MCP_TEST_WITH_NOTES"

func init() {
	if os.Getenv(withNotes) != "" {
		notes.Declare()
	}
}

// rerunWithNotes runs the calling test again, in such a process.
func rerunWithNotes(t *testing.T) {
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.run", "^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), withNotes+"=1")
	out, err := cmd.CombinedOutput()
	if err != nil || !strings.Contains(string(out), "--- PASS: "+t.Name()) {
		t.Fatalf("%v\n%s", err, out)
	}
}

func TestAServiceAddedInOnePlaceHasAllThatTheOthersHave(t *testing.T) {
	if os.Getenv(withNotes) == "" {
		rerunWithNotes(t)
		return
	}
	const token = "notes-token-0123456789"
	var pins atomic.Int32
	board := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Header.Get("Authorization") != "Bearer "+token:
			w.WriteHeader(http.StatusUnauthorized)
		case r.Method == http.MethodPost:
			fmt.Fprint(w, "pinned ", pins.Add(1), " for ", token)
		default:
			fmt.Fprint(w, "writer")
		}
	}))
	defer board.Close()
	s := newScreen(t, false)

	t.Log("it has a switch, a token and a state")
	s.openPage("Instances")()
	test.Tap(beside[*toggle](s, "Notes"))
	s.see("Connect to Notes")
	s.fillIn(board.URL, "wrong")
	s.tap("Connect")
	s.see("Token rejected")
	s.fillIn(board.URL, token)
	s.tap("Connect")
	s.see("Signed in as writer · Notes 1")
	if s.rig.Stored(board.URL) != token {
		t.Fatal("the keychain lacks its token")
	}

	t.Log("write access that the file switches on waits for a yes")
	s.rig.Write(fmt.Sprintf("notes: {enabled: true, url: %q, allow_write_operations: true}", board.URL))
	s.see(editQuestion)
	if got := words(s.window); !strings.Contains(got, "Notes") {
		t.Errorf("the question does not name the service:\n%s", got)
	}
	if reply := s.rig.Call("pin_note", "{}"); !strings.Contains(reply, "off") || pins.Load() > 0 {
		t.Fatalf("before the yes, a write got: %s", reply)
	}
	s.agree("Accept")
	s.until(func() bool { return s.trayHas("Write access: on") })

	t.Log("its write asks under its name, and its token stays out of the reply")
	replied := make(chan string, 1)
	go func() { replied <- s.rig.Call("pin_note", "{}") }()
	s.until(func() bool { return s.queue.prompt != nil })
	if got := words(s.top); !strings.HasPrefix(got, "Notes\n"+board.URL) || pins.Load() > 0 {
		t.Errorf("%d pins were sent, and the approval shows:\n%s", pins.Load(), got)
	}
	s.aSecondPasses()
	s.tryAllow()
	if reply := <-replied; !strings.Contains(reply, "pinned 1") || strings.Contains(reply, token) {
		t.Errorf("the reply is %s", reply)
	}

	t.Log("it is in the audit log and the figures")
	records, err := activity.Read(s.snap.Files.Audit, activity.Filter{Outcome: activity.OK}, 0)
	s.must(err)
	if len(records) != 1 || records[0].InstanceName != "Notes" || records[0].Decision != activity.Allowed {
		t.Errorf("the log has %+v", records)
	}
	if calls := s.sup.SummaryOf("notes").Calls; calls != 2 {
		t.Errorf("%d calls were counted, want the refused one and the allowed one", calls)
	}

	t.Log("the tray switches it off")
	s.clickTray("Services", "Notes")
	s.until(func() bool { return !s.snap.Instance("notes").Enabled })
	if reply := s.rig.Call("pin_note", "{}"); !strings.Contains(reply, "off") || pins.Load() > 1 {
		t.Errorf("with the service off, a write got: %s", reply)
	}
}
