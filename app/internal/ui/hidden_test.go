package ui

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/test"

	"github.com/aap-mcp/aap-mcp/app/internal/supervisor"
	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/config"
)

func TestEveryNameThatASentenceCutsIsGivenWhole(t *testing.T) {
	s := newScreen(t, false)
	group := strings.Repeat("west-", 10) + "live" + strings.Repeat("-west", 10)
	phrases := []approval.Phrase{{Text: "Add a host to the group "}, {Text: group, Whole: group, Outside: true}}
	single := request("Cursor", "web1")
	single.Preview.Phrases = phrases
	plan := longPlan(1)
	plan.Preview.Rows[0].Preview.Phrases = phrases
	plan.Preview.Rows[0].Preview.Facts = []approval.Fact{{Label: "Group", Value: group}}
	for _, r := range []approval.Request{single, plan} {
		s.ask(t.Context(), r)
		wantAll(t, words(s.top), group)
		press(s.top, fyne.KeyEscape)
	}
}

func TestAStepOpensToItsOwnWarnings(t *testing.T) {
	s := newScreen(t, false)
	r := longPlan(2)
	r.Preview.Rows[1].Preview.Warnings = []string{"The limit is removed."}
	s.ask(t.Context(), r)
	test.Tap(s.button(s.top, "step 2"))
	wantAll(t, words(s.top), "The limit is removed.")
}

func TestAVeryTallWindowDrawsAllThatItHasRoomFor(t *testing.T) {
	s := newScreen(t, false)
	r := request("Cursor", "")
	r.Preview.Local = true
	r.Preview.Sends = strings.Repeat("true\n", 120) + "echo the end"
	s.ask(t.Context(), r)
	s.top.Resize(fyne.NewSize(promptWidth, 2800))
	wantAll(t, words(s.top), "echo the end")
}

func TestASecretThatChangesInALongTextIsNotCalledUnchanged(t *testing.T) {
	s := newScreen(t, true)
	s.must(s.sup.SetWrites(config.DefaultInstance, supervisor.WritesOn))
	setTo := func(secret string) {
		text := "password: " + secret + strings.Repeat("\nmore", 10)
		s.UI.call(server.Call{
			Client: "Cursor", InstanceID: config.DefaultInstance, Tool: "edit_variables",
			Arguments: fmt.Sprintf(`{"kind": "host", "id": 1, "set": {"motd": %q}}`, text),
		})
	}
	setTo("made-up-first")
	s.allowNext()
	s.until(func() bool { return len(s.snap.Changes) == 1 && !isOpen(s.snap.Changes[0]) })
	setTo("made-up-second")
	s.allowNext("only a masked value may differ")
}

func TestAClickThatArrivesAfterItsQuestionHasGoneDoesNothing(t *testing.T) {
	s := newScreen(t, false)
	ctx, end := context.WithCancel(t.Context())
	s.ask(ctx, request("Cursor", "web1"))
	s.aSecondPasses()
	buttons := all[*button](s.top)
	end()
	s.until(func() bool { return s.queue.prompt == nil })
	for _, b := range buttons {
		test.Tap(b)
	}
	if s.queue.window != nil {
		t.Error("the question has come back")
	}
}

func TestALaunchWhoseRunsAreNoLongerListedIsNotGreen(t *testing.T) {
	s := newScreen(t, false)
	s.openPage("Changes")()
	run := endedRun(1, "Deploy")
	run.State = server.RunSucceeded
	run.Change = "plan"
	s.showWith(func(snap *supervisor.Snapshot) {
		snap.Runs = []server.Run{run}
		snap.Changes = []server.Change{
			{ID: "launch", State: server.ChangeDone, Runs: 1}, {ID: "plan", State: server.ChangeDone, Runs: 2},
		}
	})
	if got := words(s.window); strings.Count(got, "Started") != 2 {
		t.Errorf("the page says:\n%s", got)
	}
}

func TestAModelsSummaryIsQuotedWhileItsPlanWaits(t *testing.T) {
	s := newScreen(t, true)
	s.window.open()
	s.tap("Propose a plan")
	s.see(`"Take the staging servers out for maintenance"`)
}
