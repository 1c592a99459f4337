package plan_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server"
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
