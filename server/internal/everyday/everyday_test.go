package everyday

import (
	"context"
	"flag"
	"fmt"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"text/tabwriter"
	"time"

	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/demo"
	"github.com/aap-mcp/aap-mcp/server/internal/servertest"
)

var (
	disposable = flag.Bool("this-instance-is-disposable", false, "work on the AWX at AAP_MCP_LIVE_URL")
	playbooks  = flag.String("playbooks", "", "the Git `address` of a repository with the files of packaging/everyday")
	prefix     = flag.String("prefix", "day", "the `word` with which the name of all that is made begins")
	transcript = flag.Bool("transcript", false, "print every call and its answer")
)

// cost is what a job takes. bytes are those of the answers.
type cost struct{ calls, bytes, questions int }

var target = cost{calls: 75, bytes: 70_000, questions: 18}

const (
	longestWait = 45 // seconds, of wait_for_job
	// demoSpeed makes a wait of one second on the demo what the longest is on AWX.
	demoSpeed = longestWait
)

func newWorld(t *testing.T) *world {
	w := &world{t: t, playbooks: "https://git.example/shop/playbooks.git", poll: 20 * time.Millisecond, waitSeconds: 1}
	if !*disposable {
		// The demo starts half a day ago, so that it does not run ahead of the tools' own clock.
		start := time.Now()
		aap := httptest.NewServer(demo.WithClock(func() time.Time {
			return start.Add(min(demoSpeed*time.Since(start)-12*time.Hour, time.Since(start)))
		}))
		t.Cleanup(aap.Close)
		w.url, w.token = aap.URL, demo.Token
		return w
	}
	w = &world{
		t: t, url: strings.TrimRight(os.Getenv("AAP_MCP_LIVE_URL"), "/"), token: os.Getenv("AAP_MCP_LIVE_TOKEN"),
		playbooks: *playbooks, poll: 2 * time.Second, waitSeconds: longestWait,
	}
	if w.url == "" || w.token == "" || w.playbooks == "" {
		t.Fatal("set AAP_MCP_LIVE_URL and AAP_MCP_LIVE_TOKEN, and give -playbooks")
	}
	return w
}

func allowAll(_ context.Context, r approval.Request) approval.Decision {
	typed := map[string]string{}
	for _, field := range r.Secrets {
		typed[field.Name] = "made-up-" + field.Name
	}
	return approval.Decision{Allow: true, Secrets: typed}
}

func TestTwentyJobs(t *testing.T) {
	w := newWorld(t)
	w.build()
	window := &servertest.Window{Answer: allowAll}
	s := servertest.Start(t, server.Options{
		Settings: servertest.Settings(w.url), Tokens: server.Tokens{AAP: w.token}, Approver: window,
	})

	var report strings.Builder
	table := tabwriter.NewWriter(&report, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\tJob\tCalls\tBytes\tQuestions\tRight")
	var total cost
	right := 0
	for i, job := range jobs {
		var spent cost
		passed := t.Run(fmt.Sprint(i+1), func(t *testing.T) {
			m := newModel(t, s, window, w)
			defer func() { spent = m.spent }()
			job.do(m, w.in(t))
		})
		if passed {
			right++
		}
		total = cost{total.calls + spent.calls, total.bytes + spent.bytes, total.questions + spent.questions}
		fmt.Fprintf(table, "%d\t%s\t%d\t%d\t%d\t%v\n", i+1, job.name, spent.calls, spent.bytes, spent.questions, passed)
	}
	fmt.Fprintf(table, "\tIn all\t%d\t%d\t%d\t%d of %d\n", total.calls, total.bytes, total.questions, right, len(jobs))
	_ = table.Flush() // to memory
	t.Log("\n" + report.String())
	if *disposable {
		return // a busy AWX takes more calls to wait for, and its other runs make summaries longer
	}
	if total.calls > target.calls || total.bytes > target.bytes || total.questions > target.questions {
		t.Errorf("the jobs may cost at most %+v", target)
	}
}

var jobs = []struct {
	name string
	do   func(*model, *world)
}{
	{"What failed overnight, and why", whatFailed},
	{"Which hosts fail again and again", whichHostsFail},
	{"Run again on the failed hosts", runAgain},
	{"Dry run, read what would change, run for real", dryRunFirst},
	{"Compare a failed run with the last good one", compareWithGood},
	{"Onboard an app", onboard},
	{"Change one variable in 9 kB of YAML", changeVariable},
	{"Which hosts run CentOS", whichRunCentOS},
	{"A host's effective variables", effectiveVariables},
	{"What is scheduled tonight", scheduledTonight},
	{"Who changed this template", whoChanged},
	{"Who can run it", whoCanRun},
	{"Disable 40 hosts, and enable them again", disableRack},
	{"Get a deleted host back", restoreHost},
	{"Get a deleted template back, with its schedule", restoreTemplate},
	{"Copy a template for production", copyForProduction},
	{"Run a workflow with an approval", runWorkflow},
	{"Follow a two-minute job", followJob},
	{"Find the slowest tasks", slowestTasks},
	{"Find and delete three unused templates", deleteUnused},
}
