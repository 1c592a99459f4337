package plan_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/demo"
	"github.com/aap-mcp/aap-mcp/server/internal/servertest"
)

// Once its first step is done, this plan can no longer be planned.
var deleteThenDisable = planOf(`{"tool":"hosts_destroy","arguments":{"id":"web03"}}`,
	`{"tool":"hosts_partial_update","arguments":{"enabled":false},"each":[{"id":1},{"id":2}]}`)

// halfDone leaves that plan running, with no call waiting and the reply to its second write held back.
func halfDone(r *rig, client *servertest.Client, arguments string) (id string, release func()) {
	reached := make(chan struct{})
	held := make(chan struct{})
	release = sync.OnceFunc(func() { close(held) })
	r.t.Cleanup(release)
	r.during("PATCH hosts/1/", func() {
		close(reached)
		<-held
	})
	id = gjson.Get(client.Fails("apply_changes", arguments, "list_changes"), "change_id").Str
	<-reached
	return id, release
}

func TestARepeatJoinsAPlanThatIsHalfDone(t *testing.T) {
	for _, generation := range []string{servertest.Legacy, servertest.Modern} {
		r := start(t)
		client := r.Impatient(servertest.Key, generation)
		id, release := halfDone(r, client, deleteThenDisable)
		reworded := strings.Replace(deleteThenDisable, "A plan of a test", "The same, in other words", 1)
		client.Fails("apply_changes", reworded, id, `"state":"running"`, "1 of its 3 writes are done")
		release()
		has(t, r.OK("apply_changes", reworded), id, `"writes":3`, "Nothing was sent again")
		r.expectQuestions(1)
		r.expectWrites("DELETE hosts/3/", "PATCH hosts/1/", "PATCH hosts/2/")
	}
}

func TestStopEndsAPlanWhoseCallHasReturned(t *testing.T) {
	r := start(t)
	id, release := halfDone(r, r.Impatient(servertest.Key, servertest.Modern), deleteThenDisable)
	r.StopChange(id)
	release()
	byID := fmt.Sprintf(`{"id":%q}`, id)
	r.Fails("list_changes", byID, "the user stopped", `"writes":2`, "undo_change")
	has(t, r.OK("list_changes", byID), `"state":"stopped"`) // collected, so this is the journal's account
	r.expectWrites("DELETE hosts/3/", "PATCH hosts/1/")
}

func TestAConfirmedPlanOutlastsItsCallWithNoWindow(t *testing.T) {
	r := start(t, headless)
	confirmed := withToken(deleteThenDisable, r.Fails("apply_changes", deleteThenDisable, "confirm_token"))
	id, release := halfDone(r, r.Impatient(demo.Token, servertest.Modern), confirmed)
	if changes := r.Changes(); len(changes) != 1 || changes[0].State != server.ChangeRunning {
		t.Errorf("the changes are %+v", changes)
	}
	release()
	has(t, r.OK("apply_changes", confirmed), id, `"writes":3`)
	r.expectWrites("DELETE hosts/3/", "PATCH hosts/1/", "PATCH hosts/2/")
}

// held has the person answer only once release is called.
func held(r *rig) (asked <-chan struct{}, release func()) {
	reached := make(chan struct{}, 1)
	answered := make(chan struct{})
	release = sync.OnceFunc(func() { close(answered) })
	r.t.Cleanup(release)
	r.answerWith(func(approval.Request) bool {
		reached <- struct{}{}
		<-answered
		return true
	})
	return reached, release
}

func TestALateAllowSendsAPlanWhoseResultIsCollectedOnce(t *testing.T) {
	r := start(t)
	asked, release := held(r)
	arguments := planOf(disableThree)
	id := gjson.Get(r.Impatient(servertest.Key, servertest.Legacy).Fails("apply_changes", arguments), "change_id").Str
	<-asked
	r.expectWrites()
	sent := make(chan struct{}, 2)
	r.during("PATCH hosts/3/", func() { sent <- struct{}{} })
	release()
	<-sent // with no call waiting
	has(t, r.OK("apply_changes", arguments), id, "joined")
	r.expectWrites("PATCH hosts/1/", "PATCH hosts/2/", "PATCH hosts/3/")
	has(t, r.OK("apply_changes", arguments), "!"+id, "!joined")
	r.expectQuestions(2)
}

func TestACancelDeniesAPlanOnlyUntilItIsAllowed(t *testing.T) {
	r := start(t)
	call := func(ctx context.Context) {
		_, _ = r.CallTool(ctx, &mcp.CallToolParams{Name: "apply_changes", Arguments: json.RawMessage(deleteThenDisable)})
	}
	ctx, cancel := context.WithCancel(t.Context())
	denied := make(chan struct{})
	r.window.Answer = func(open context.Context, _ approval.Request) approval.Decision {
		defer close(denied)
		cancel()
		<-open.Done()
		return approval.Decision{Allow: true}
	}
	call(ctx)
	<-denied
	r.expectWrites()

	ctx, cancel = context.WithCancel(t.Context())
	finished := make(chan struct{})
	r.window.Answer = r.decide
	r.intercept(func(request string, _ http.ResponseWriter, pass func()) {
		pass()
		switch request {
		case "DELETE hosts/3/":
			cancel()
		case "PATCH hosts/2/":
			close(finished)
		}
	})
	call(ctx)
	<-finished
	r.expectWrites("DELETE hosts/3/", "PATCH hosts/1/", "PATCH hosts/2/")
}

func TestACallJoinsAPlanOfThatOneWrite(t *testing.T) {
	r := start(t)
	asked, release := held(r)
	client := r.Impatient(servertest.Key, servertest.Modern)
	id := gjson.Get(client.Fails("apply_changes", planOf(launchCheck)), "change_id").Str
	<-asked
	release()
	has(t, r.OK("job_templates_launch_create", `{"id":7}`), id, "joined")
	r.expectWrites("POST job_templates/7/launch/")
}

func TestQuitEndsAPlanBetweenItsSteps(t *testing.T) {
	r := start(t)
	_, release := halfDone(r, r.Impatient(servertest.Key, servertest.Modern), deleteThenDisable)
	r.Server.Close()
	release()
	r.expectWrites("DELETE hosts/3/", "PATCH hosts/1/")
}
