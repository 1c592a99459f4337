package undo_test

import (
	"flag"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/internal/demo"
	"github.com/aap-mcp/aap-mcp/server/internal/servertest"
)

var kills = flag.Int("kills", 3, "how often to kill the program in mid-plan")

// The variables that make the test the program to be killed.
const (
	childAddress = "UNDO_TEST_ADDRESS"
	childJournal = "UNDO_TEST_JOURNAL"
)

var doomedSteps = []string{
	`hosts_partial_update {"id":"undo-b","enabled":true}`,
	`out=groups_create {"name":"undo_out",` + inInv + `}`,
	`groups_hosts_create {"id":"$id:out","requestBody":{"id":<hosts undo-c>}}`,
	`hosts_destroy {"id":"undo-a"}`,
	`job_templates_survey_spec_create {` + check + `,` + survey + `}`,
	`schedules_destroy {"id":<schedules undo-weekly>}`,
}

func TestAfterAKillInMidPlanTheJournalSaysWhatWasSent(t *testing.T) {
	if address := os.Getenv(childAddress); address != "" {
		s := servertest.Start(t, server.Options{
			Settings: servertest.Settings(address), Tokens: server.Tokens{AAP: demo.Token},
			Approver: &servertest.Window{}, JournalDir: os.Getenv(childJournal), JournalKey: journalKey,
		})
		s.Connect("/mcp", servertest.Key).OK("apply_changes", flag.Arg(0))
		return
	}
	w := start(t, &servertest.Window{})
	before := w.dump()
	random := rand.New(rand.NewPCG(1, 2))
	for round := range *kills {
		dir := t.TempDir()
		received, applied := w.killInMidPlan(dir, 1+random.IntN(len(doomedSteps)-1), moment(round%3), random)
		w.restartOn(dir)

		id := gjson.Parse(w.listed()).Get("0").Str
		change := gjson.Get(w.client.OK("list_changes", `{"id":"`+id+`"}`), "results.0")
		done := len(change.Get(`steps.#(status=="done")#`).Array())
		sent := int(change.Get("writes_sent").Int())
		// The kill may have come after the plan's end.
		ended := change.Get("state").Str == "interrupted" || done == len(doomedSteps)
		if !ended || done > applied || sent < received || sent > done+1 {
			t.Fatalf("AAP received %d writes and applied %d, but the journal has %s", received, applied, change)
		}
		if applied > 0 {
			w.undo(id)
		} else {
			w.refuses(id, "nothing to undo")
		}
		w.is("after the undo", before)
	}
}

// moment is when the program is killed, as one of its writes reaches AAP.
type moment int

const (
	beforeItIsApplied moment = iota
	beforeTheReply
	soonAfterTheReply
)

// killInMidPlan has another process send the plan, kills that at its nth write, and counts the writes.
func (w *world) killInMidPlan(dir string, nth int, when moment, random *rand.Rand) (received, applied int) {
	_, plan, _ := strings.Cut(w.fill(planOf(doomedSteps...)), " ")
	child := exec.CommandContext(w.t.Context(), os.Args[0], "-test.run=^"+w.t.Name()+"$", plan)
	child.Env = append(os.Environ(),
		childAddress+"="+w.options.Settings.BaseURL, childJournal+"="+dir, "TMPDIR="+w.t.TempDir())
	var output strings.Builder
	child.Stdout = &output
	child.Stderr = &output

	var mu sync.Mutex
	exited := make(chan struct{})
	kill := func() {
		_ = child.Process.Kill()
		<-exited
	}
	w.intercept(func(out http.ResponseWriter, _ *http.Request, send func(http.ResponseWriter)) {
		mu.Lock()
		defer mu.Unlock()
		received++
		switch {
		case received == nth && when == beforeItIsApplied:
			kill()
			return
		case received == nth && when == beforeTheReply:
			send(httptest.NewRecorder())
			kill()
		case received == nth:
			send(out)
			time.AfterFunc(time.Duration(random.IntN(8000))*time.Microsecond, kill)
		default:
			send(out)
		}
		applied++
	})
	mu.Lock()
	err := child.Start()
	mu.Unlock()
	if err != nil {
		w.t.Fatal(err)
	}
	_ = child.Wait()
	close(exited)
	w.front.CloseClientConnections() // a write that is still on its way must not come after the undo
	w.intercept(nil)

	mu.Lock()
	defer mu.Unlock()
	if received < nth {
		w.t.Fatalf("the program ended by itself: %s", &output)
	}
	return received, applied
}
