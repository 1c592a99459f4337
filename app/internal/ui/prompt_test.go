package ui

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"reflect"
	"slices"
	"strings"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/software"
	"fyne.io/fyne/v2/test"
	"fyne.io/fyne/v2/widget"
	"pgregory.net/rapid"

	"github.com/aap-mcp/aap-mcp/server/approval"
)

func request(client, target string) approval.Request {
	return approval.Request{ClientID: client, Client: client, Tool: "hosts_destroy", Risk: approval.Destructive,
		Preview: approval.Preview{
			Title: "Delete a host", Target: target, Instance: "https://aap.example.com",
			Sends: "DELETE /api/v2/hosts/1/",
		}}
}

// ask returns once the question is in the queue.
func (s *screen) ask(ctx context.Context, r approval.Request) <-chan approval.Decision {
	answer, before := make(chan approval.Decision, 1), len(s.queue.waiting)
	go func() { answer <- s.Ask(ctx, r) }()
	s.until(func() bool { return len(s.queue.waiting) > before })
	return answer
}

// tryAllow reports whether a click on Allow answered.
func (s *screen) tryAllow() bool {
	before := len(s.queue.waiting)
	test.Tap(s.queue.prompt.allow)
	return len(s.queue.waiting) < before
}

func TestAllowIsDisabledAtFirstForEachQuestionAndWhileTypingGoesOn(t *testing.T) {
	s := newScreen(t, false)
	first, second := s.ask(t.Context(), request("Cursor", "web1")), s.ask(t.Context(), request("Cursor", "web2"))
	test.Tap(s.button(s.top, "Details"))
	for _, want := range []string{"Cursor", "Delete a host web1", "https://aap.example.com", "DELETE /api/v2/hosts/1/",
		"1 of 2"} {
		if !strings.Contains(words(s.top), want) {
			t.Errorf("the window lacks %q:\n%s", want, words(s.top))
		}
	}
	if s.top.Canvas().Focused() != nil || s.tryAllow() {
		t.Fatal("a key or a click could answer in the first moment")
	}
	s.aSecondPasses()
	s.top.Canvas().OnTypedRune()('x')
	if s.tryAllow() {
		t.Fatal("Allow works while the person is still typing")
	}
	s.aSecondPasses()
	if !s.tryAllow() || !(<-first).Allow {
		t.Fatal("Allow does not work")
	}
	if s.tryAllow() || !strings.Contains(words(s.top), "web2") {
		t.Fatal("a double click allowed the next question")
	}
	s.Quit()
	if (<-second).Allow {
		t.Error("quitting allowed")
	}
}

func TestAnApprovalLeadsWithItsInstanceAndKeepsItInView(t *testing.T) {
	s := newScreen(t, false)
	for _, production := range []bool{false, true} {
		r := request("Cursor", "web1")
		r.Instance = "**eu**-" + strings.Repeat("west", 100)
		r.Production = production
		r.Preview.Warnings = slices.Repeat([]string{"This fills the window."}, 40)
		s.ask(t.Context(), r)
		press(s.top, fyne.KeyEnd)

		first := all[*widget.RichText](s.top)[0]
		top := s.app.Driver().AbsolutePositionForObject(first).Y
		if !strings.HasPrefix(first.String(), "**eu**-west") || top < -inset || top > 20 {
			t.Errorf("the window leads with %q, at a height of %v", first.String(), top)
		}
		said := strings.Contains(words(s.top), "PRODUCTION")
		red := slices.ContainsFunc(all[*fill](s.top), func(f *fill) bool { return f.paper == colorAlarm })
		if said != production || red != production {
			t.Errorf("production is %v, but the word: %v, and red: %v", production, said, red)
		}
		if width := s.top.Content().MinSize().Width; width > promptWidth {
			t.Errorf("the name widens the window to %v", width)
		}
		press(s.top, fyne.KeyEscape)
	}
}

func TestEscapeDeniesWhereverTheFocusIs(t *testing.T) {
	s := newScreen(t, false)
	r := request("Cursor", "web1")
	r.CanGrant, r.Secrets, r.Preview.Sends = true, []approval.SecretField{{Name: "key", Multiline: true}},
		strings.Repeat("line\n", 50)
	for tabs := range 8 {
		answer := s.ask(t.Context(), r)
		s.aSecondPasses()
		for range tabs {
			s.top.Canvas().FocusNext()
		}
		if press(s.top, fyne.KeyReturn); len(s.queue.waiting) > 0 {
			press(s.top, fyne.KeyEscape)
		}
		if len(s.queue.waiting) > 0 || (<-answer).Allow {
			t.Fatalf("Enter and Escape did not deny after %d tabs", tabs)
		}
	}
}

func TestAWithdrawnQuestionGoesAndTheNextStartsDisabled(t *testing.T) {
	s := newScreen(t, false)
	ctx, hangUp := context.WithCancel(t.Context())
	first := s.ask(ctx, request("Cursor", "web1"))
	s.ask(t.Context(), request("Cursor", "web2"))
	s.aSecondPasses()
	stale := s.button(s.top, "Allow")
	hangUp()
	s.until(func() bool { return len(s.queue.waiting) == 1 })
	if test.Tap(stale); (<-first).Allow || len(s.queue.waiting) != 1 || s.tryAllow() {
		t.Error("a click meant for the withdrawn question counted")
	}
}

func TestTheDecisionCarriesSecretsGrantAndNote(t *testing.T) {
	s := newScreen(t, false)
	const key = "-----BEGIN-----\nabc\n-----END-----\n"
	r := request("Cursor", "deploy")
	r.Secrets = []approval.SecretField{{Name: "password"}, {Name: "key", Multiline: true}}
	answer := s.ask(t.Context(), r)
	s.aSecondPasses()
	test.Type(all[*entry](s.top)[0], "hunter2")
	if s.tryAllow() || len(all[*toggle](s.top)) > 0 {
		t.Fatal("Allow works with a secret missing, or a grant is offered")
	}
	s.app.Clipboard().SetContent(key)
	all[*entry](s.top)[1].TypedShortcut(&fyne.ShortcutPaste{Clipboard: s.app.Clipboard()})
	if markup := test.RenderToMarkup(s.top.Canvas()); strings.Contains(markup, "hunter2") ||
		strings.Contains(markup, "BEGIN") {
		t.Error("a secret is drawn in clear")
	}
	s.tryAllow()
	if got, want := <-answer, (approval.Decision{Allow: true,
		Secrets: map[string]string{"password": "hunter2", "key": key}}); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}

	r.Secrets, r.CanGrant = nil, true
	answer = s.ask(t.Context(), r)
	s.aSecondPasses()
	test.Tap(all[*toggle](s.top)[0])
	if s.tryAllow(); !(<-answer).Grant {
		t.Error("the grant was lost")
	}

	answer = s.ask(t.Context(), r)
	test.Tap(all[*toggle](s.top)[0])
	test.Tap(s.button(s.top, "Deny with a note…"))
	test.Type(all[*entry](s.top)[0], "use staging")
	test.Tap(s.button(s.top, "Deny"))
	if got := <-answer; !reflect.DeepEqual(got, approval.Decision{Note: "use staging"}) {
		t.Errorf("got %+v, want only the note", got)
	}
}

func TestPausingAClientDeniesAllOfItsQuestionsAndNoOthers(t *testing.T) {
	s := newScreen(t, false)
	first := s.ask(t.Context(), request("flood", "a"))
	s.ask(t.Context(), request("calm", "b"))
	third := s.ask(t.Context(), request("flood", "c"))
	test.Tap(s.button(s.top, "Deny with a note…"))
	test.Tap(s.button(s.top, "Pause this client"))
	s.until(func() bool { return slices.Equal(s.snap.PausedIDs, []string{"flood"}) })
	if (<-first).Allow || (<-third).Allow || len(s.queue.waiting) != 1 || s.queue.waiting[0].ClientID != "calm" {
		t.Errorf("still waiting: %d", len(s.queue.waiting))
	}
}

func TestAMintedSecretCanBeCopied(t *testing.T) {
	s := newScreen(t, false)
	s.Reveal(request("Cursor", "ci"), []approval.Secret{{Label: "Token", Value: "s3cret"}})
	s.until(func() bool { return s.top != nil })
	test.Tap(s.button(s.top, "Copy"))
	if got := s.app.Clipboard().Content(); got != "s3cret" || !strings.Contains(words(s.top), "s3cret") {
		t.Errorf("copied %q from:\n%s", got, words(s.top))
	}
}

func TestOutsideTextIsEscaped(t *testing.T) {
	for text, want := range map[string]string{
		"web\u202e1":      `web\u202e1`,
		"a\nb\r\x1b[2J\t": `a\nb\r\x1b[2J\t`,
		"a\u200b\u00a0":   `a\u200b\u00a0`,
		"\u3164\u2800":    `\u3164\u2800`,
		"x\U000e0041\xff": `x\U000e0041\xff`,
		`Größe "東京" \n`:   `Größe "東京" \n`,
	} {
		if got := escape(text); got != want {
			t.Errorf("escape(%q) = %s, want %s", text, got, want)
		}
	}
	s := newScreen(t, false)
	const bad = "x\u202ey"
	s.ask(t.Context(), approval.Request{Instance: bad, Client: bad, Tool: bad, Risk: approval.Write,
		Secrets: []approval.SecretField{{Name: bad}}, Preview: approval.Preview{
			Title: bad, Target: bad, Instance: bad, Warnings: []string{bad}, Unknown: []string{bad}, Sends: bad,
			Facts:   []approval.Fact{{Label: bad, Value: bad, Items: []string{bad}}},
			Changes: []approval.Change{{Field: bad, Old: bad, New: bad}},
		}})
	test.Tap(s.button(s.top, "Details"))
	if got := words(s.top); strings.Contains(got, "\u202e") || strings.Count(got, `x\u202ey`) != 18 {
		t.Errorf("want the text escaped, in all 18 places:\n%s", got)
	}
}

func TestWrappingLosesNothing(t *testing.T) {
	test.NewTempApp(t)
	rapid.Check(t, func(t *rapid.T) {
		line, room := rapid.StringMatching(`[a-z é東]{0,300}`).Draw(t, "line"),
			rapid.Float32Range(50, 400).Draw(t, "room")
		lines := wrapLine(line, room)
		for _, piece := range lines {
			if width := fyne.MeasureText(piece, quoteSize, mono).Width; width > room+2 {
				t.Fatalf("%q is %v wide, in a room of %v", piece, width, room)
			}
		}
		if got := strings.ReplaceAll(strings.Join(lines, ""), wrapMark, ""); got != line {
			t.Fatalf("the pieces make %q", got)
		}
	})
}

func TestEveryPrintableASCIICharacterLeavesInkAtEveryScale(t *testing.T) {
	New(t.Context(), test.NewTempApp(t), Options{})
	for _, scale := range []float32{1, 1.1, 1.2, 1.3, 1.5, 2} {
		pixels := func(text string) []byte {
			c := software.NewCanvas()
			c.SetScale(scale)
			c.SetContent(quoted(text))
			c.Resize(fyne.NewSize(90, 36))
			return c.Capture().(*image.NRGBA).Pix
		}
		blank := pixels(" ")
		for r := '!'; r <= '~'; r++ {
			if bytes.Equal(pixels(string(r)), blank) {
				t.Errorf("%q is invisible at scale %v", r, scale)
			}
		}
	}
}

func manyHosts(n int) approval.Request {
	r, hosts := request("Cursor", "Deploy"), make([]string, n)
	for i := range hosts {
		hosts[i] = fmt.Sprintf("web%d.example.com", i+1)
	}
	r.Preview.Facts = []approval.Fact{{Label: "Hosts", Items: hosts}}
	return r
}

func TestALongListScrollsToItsEndAndDrawsOnlyWhatIsInView(t *testing.T) {
	s := newScreen(t, false)
	s.ask(t.Context(), manyHosts(5000))
	test.Tap(s.button(s.top, "Show all 5,000"))
	press(s.top, fyne.KeyEnd)
	if got := words(s.top); !strings.Contains(got, "web5000.") || strings.Count(got, "example.com") > 1500 {
		t.Errorf("the window draws:\n%.2000s", got)
	}
}

func manyNodes(n int) approval.Request {
	r := launch(approval.RealRun)
	nodes := slices.Repeat([]string{"2. if 1 succeeds: Deploy (deploy.yml), real run on 4 of 6 hosts in Production"}, n)
	r.Preview.Facts = []approval.Fact{{Label: "Nodes", Items: nodes}}
	return r
}

// BenchmarkPreview reports how long the largest approvals take to show, and a tenth of each.
func BenchmarkPreview(b *testing.B) {
	u := New(b.Context(), test.NewTempApp(b), Options{})
	for name, r := range map[string]approval.Request{
		"500 hosts": manyHosts(500), "5000 hosts": manyHosts(5000),
		"50 steps": longPlan(50), "500 steps": longPlan(500),
		"15 nodes": manyNodes(15), "150 nodes": manyNodes(150),
	} {
		b.Run(name, func(b *testing.B) {
			window := u.app.NewWindow("")
			for b.Loop() {
				newPrompt(u, &question{Request: r}).fill(window)
			}
		})
	}
}
