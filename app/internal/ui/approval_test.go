package ui

import (
	"fmt"
	"image"
	"slices"
	"strings"
	"testing"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/driver/software"
	"fyne.io/fyne/v2/test"

	"github.com/aap-mcp/aap-mcp/server/approval"
)

func launch(mode approval.Mode) approval.Request {
	r := request("Claude Desktop", "Patch servers")
	r.Risk = approval.Write
	r.Preview.Headline = `Run "Patch servers" on all 286 hosts in "Production", as root`
	r.Preview.Verb = "Run on 286 hosts"
	r.Preview.Mode = mode
	return r
}

func longPlan(steps int) approval.Request {
	r := request("Cursor", "Tidy up")
	r.Preview.Headline = fmt.Sprintf("Make %d changes", steps)
	r.Preview.TargetLabel = "The model says"
	for i := 1; i <= steps; i++ {
		name := fmt.Sprintf("web%03d", i)
		r.Preview.Rows = append(r.Preview.Rows, approval.Row{
			Steps: fmt.Sprint(i), Risk: approval.Write, Targets: []string{name}, Preview: approval.Preview{
				Headline: fmt.Sprintf("Change the host %q", name), Sends: "PATCH " + name,
				Changes: []approval.Change{{Field: "port", Old: "22", New: fmt.Sprint(2000 + i)}},
			},
		})
	}
	return r
}

// pinned returns the words of the approval that no scrolling can take out of view.
func (s *screen) pinned() string {
	pane := s.queue.prompt.pane
	content := pane.Content
	pane.Content = container.NewStack()
	pane.Refresh()
	defer func() { pane.Content = content }()
	return words(s.top)
}

func wantAll(t *testing.T, got string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(got, want) {
			t.Errorf("%q is missing from:\n%.3000s", want, got)
		}
	}
}

func TestWhatMattersStaysInViewWhateverTheCallHolds(t *testing.T) {
	s := newScreen(t, false)
	r := launch(approval.RealRun)
	r.Instance = "live"
	r.Expires = time.Now().Add(time.Hour + 30*time.Minute)
	r.Preview.Headline = strings.Replace(r.Preview.Headline, "Patch servers", strings.Repeat("W", 2000), 1)
	r.Preview.Warnings = []string{"The limit is removed."}
	for i := range 40 {
		r.Preview.Unknown = append(r.Preview.Unknown, fmt.Sprint("Doubt ", i))
		r.Preview.Changes = append(r.Preview.Changes, approval.Change{Field: fmt.Sprint("v", i), New: "1"})
	}
	s.ask(t.Context(), r)
	if size := s.top.Content().MinSize(); size.Width > promptWidth || size.Height > promptHeight {
		t.Errorf("the window needs %v", size)
	}
	wantAll(t, words(s.top), "Doubt 8")
	wantAll(t, s.pinned(), "live", "on all 286 hosts in Production , as root", "REAL RUN", "Cannot be undone",
		"Asked by Claude Desktop", "The limit is removed.", "32 more warnings below", "1:", " left", "Run on 286 hosts")
}

func TestWhatTheHeadlineCutsIsGivenWholeBelow(t *testing.T) {
	s := newScreen(t, false)
	r := launch(approval.RealRun)
	inventory := strings.Repeat("Production ", 10) + "east"
	r.Preview.Phrases = []approval.Phrase{{Text: "Run in "}, {Text: "Production …", Whole: inventory, Outside: true}}
	r.Preview.Facts = []approval.Fact{{Label: "Inventory", Value: inventory + " (Shop)", Minor: true}}
	s.ask(t.Context(), r)
	wantAll(t, words(s.top), inventory+" (Shop)")
	wantAll(t, s.pinned(), "Run in Production", "…", " east")
}

func TestEachKindHasItsOwnLooks(t *testing.T) {
	shell := request("Cursor", "")
	shell.Preview.Local = true
	var seen []looks
	for _, r := range []approval.Request{launch(approval.DryRun), launch(approval.RealRun), request("Cursor", "web1"),
		shell} {
		for _, other := range seen {
			if now := looksOf(r); now.paper == other.paper || now.button == other.button {
				t.Errorf("%+v looks like another kind", r.Preview)
			}
		}
		seen = append(seen, looksOf(r))
	}
}

func TestALongPlanBuildsOnlyTheRowsNearTheViewAndLosesNone(t *testing.T) {
	s := newScreen(t, false)
	s.ask(t.Context(), longPlan(500))
	first := words(s.top)
	wantAll(t, first, "Make 500 changes", "The model says", "Tidy up", "Change the host web001", "+ port: 2001")
	press(s.top, fyne.KeyEnd)
	test.Tap(s.button(s.top, "step 500"))
	last := words(s.top)
	wantAll(t, last, "Change the host web500", "PATCH web500")
	if n := strings.Count(first+last, "Change the host"); n > 140 {
		t.Errorf("%d rows were drawn", n)
	}
}

func TestDryRunFirstIsAnAnswerLikeAllow(t *testing.T) {
	s := newScreen(t, false)
	r := launch(approval.RealRun)
	r.CanDryRun = true
	r.CanGrant = true
	answer := s.ask(t.Context(), r)
	wantAll(t, s.pinned(), "No dry run of this launch was found.", "check_mode: false", "in clear")
	if !s.button(s.top, "Dry run first").Disabled() {
		t.Error("it can be chosen in the first moment")
	}
	s.aSecondPasses()
	test.Tap(all[*toggle](s.top)[0])
	test.Tap(s.button(s.top, "Dry run first"))
	if got := <-answer; !got.Allow || !got.DryRun || got.Grant {
		t.Errorf("got %+v", got)
	}

	r.CanDryRun = false
	r.Preview.DryRun = &approval.DryRunReport{
		ID: "44", Finished: time.Now().Add(-4 * time.Minute), Summary: "It would change 3 files.",
		Text:   "It would change 3 files.\n\nWrite it, on web01\n/etc/a.conf\n@@ -0,0 +1 @@\n+listen 8080",
		Doubts: []string{"The project syncs first."},
	}
	s.ask(t.Context(), r)
	wantAll(t, words(s.top), "4 minutes ago", "It would change 3 files.", "The project syncs first.")
	test.Tap(s.button(s.top, "Diffs"))
	wantAll(t, words(s.top), "Write it, on web01", "/etc/a.conf", "+listen 8080")
}

func TestAQuestionPickedFromTheQueueStartsDisabledAndIsTheOneAnswered(t *testing.T) {
	s := newScreen(t, false)
	first := s.ask(t.Context(), request("Cursor", "web1"))
	second := s.ask(t.Context(), request("Codex", "web2"))
	s.aSecondPasses()
	test.Tap(s.button(s.top, "1 of 2"))
	wantAll(t, words(s.top), "2. Delete a host · web2")
	s.aSecondPasses()
	test.Tap(s.button(s.top, "question 2"))
	if s.tryAllow() {
		t.Fatal("a double click allowed it")
	}
	s.aSecondPasses()
	if !s.tryAllow() || !(<-second).Allow || len(first) > 0 || s.tryAllow() {
		t.Error("the wrong question was answered, or the one that came back could be allowed at once")
	}
}

func TestTextsAreComparedLineByLine(t *testing.T) {
	lines := func(from, to int) (text string) {
		for i := from; i <= to; i++ {
			text += fmt.Sprintf("l%d\n", i)
		}
		return text
	}
	var got []string
	for _, line := range textDiff(lines(1, 9)+"old\n"+lines(11, 19)+"end", lines(1, 9)+"- new\n"+lines(11, 19)+"end") {
		got = append(got, line.text)
	}
	want := []string{
		"… 6 unchanged lines", "    l7", "    l8", "    l9", "-   old", "+   - new", "    l11", "    l12", "    l13",
		"… 7 unchanged lines",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestDescendersInTheFixedWidthFontAreWhole(t *testing.T) {
	New(t.Context(), test.NewTempApp(t), Options{})
	depth := func(scale float32) float32 {
		lowest := func(text string) (row int) {
			c := software.NewCanvas()
			c.SetScale(scale)
			c.SetContent(quoted(text))
			c.Resize(fyne.NewSize(120, 40))
			picture := c.Capture().(*image.NRGBA)
			paper := picture.NRGBAAt(int(100*scale), int(18*scale))
			for y := int(9 * scale); y < int(32*scale); y++ {
				for x := int(12 * scale); x < int(60*scale); x++ {
					if picture.NRGBAAt(x, y) != paper {
						row = y
					}
				}
			}
			return row
		}
		return float32(lowest("gjpqy")-lowest("mnxz")) / scale
	}
	whole := depth(6)
	for _, scale := range []float32{1, 1.1, 1.3, 1.5, 2} {
		if got := depth(scale); got < whole-0.3 {
			t.Errorf("at scale %v they reach %.1f below the line, not %.1f", scale, got, whole)
		}
	}
}

func TestGoErrorsAreReworded(t *testing.T) {
	for theirs, want := range map[string]string{
		"listen tcp 127.0.0.1:3000: bind: address already in use":                      "another program listens on 127.0.0.1:3000",
		`down: Get "http://a/api/": dial tcp 127.0.0.1:1: connect: connection refused`: "down: nothing listens at that address",
		"dial tcp: lookup aap.invalid on 127.0.0.53:53: no such host":                  "the name aap.invalid could not be found",
		"cannot read the CA file: open /etc/my ca.pem: no such file or directory":      "cannot read the CA file: /etc/my ca.pem does not exist",
		"cannot open the log: mkdir /var/x: permission denied":                         "cannot open the log: you have no permission for /var/x",
		"it is switched off. Only the user can change that":                            "it is switched off. You can switch it on under Tools",
		"the token was rejected": "the token was rejected",
	} {
		if got := inPlainWords(theirs); got != want {
			t.Errorf("%q became %q", theirs, got)
		}
	}
}
