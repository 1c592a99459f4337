package bridge

import (
	"testing"
	"time"

	"github.com/aap-mcp/aap-mcp/app/internal/apptest"
	"github.com/aap-mcp/aap-mcp/app/internal/keys"
)

const hostDeleted = "DELETE /api/v2/hosts/1/"

// afterTheCall runs a test on a question whose call has returned.
func afterTheCall(t *testing.T, test func(*rig, *apptest.App, apptest.Question)) {
	eachGenerationWaiting(t, time.Second, func(r *rig) {
		app := r.startApp()
		r.connect()
		call := r.send("tools/call", deleteHost)
		question := receive(r, app.Questions)
		r.reply(call, "chg-")
		test(r, app, question)
	})
}

func TestALateAllowIsSentOnce(t *testing.T) {
	afterTheCall(t, func(r *rig, _ *apptest.App, question apptest.Question) {
		question.Allow()
		for r.ask("tools/call", deleteHost, "chg-").get("result.isError").Bool() {
			r.Log("it still runs")
		}
		r.received(hostDeleted, 1)
	})
}

func TestALateQuestionEndsWithItsBridge(t *testing.T) {
	afterTheCall(t, func(r *rig, app *apptest.App, question apptest.Question) {
		r.check(r.stdin.Close())
		receive(r, question.Withdrawn)
		app.Stop()
		r.received(hostDeleted, 0)
	})
}

func TestALateQuestionEndsWithItsKey(t *testing.T) {
	afterTheCall(t, func(r *rig, app *apptest.App, question apptest.Question) {
		r.check(keys.Open(r.dir).Revoke("cursor"))
		receive(r, question.Withdrawn)
		app.Stop()
		r.received(hostDeleted, 0)
	})
}
