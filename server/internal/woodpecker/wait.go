package woodpecker

import (
	"context"
	"time"

	"github.com/aap-mcp/aap-mcp/server/internal/poll"
	"github.com/aap-mcp/aap-mcp/server/internal/woodpecker/model"
)

const maxWait = 45 // seconds, so that the reply beats a client's timeout

// wait goes by status, since a failed pipeline can keep finished at 0 for ever.
func wait(ctx context.Context, c *call) (object, error) {
	waiting, cancel := context.WithTimeout(ctx, time.Duration(c.count("timeout_seconds", maxWait))*time.Second)
	defer cancel()
	reply, err := wantObject(c.send(ctx))
	if err != nil {
		return nil, err
	}
	pipeline := loosely[model.Pipeline](reply)
	busy := func() bool {
		if pipeline.Active() {
			c.progress(c.say("Pipeline {number} is ") + pipeline.Status)
		}
		return pipeline.Active()
	}
	err = poll.While(waiting, busy, pauseBefore, func() error {
		latest, err := c.get(waiting, pipelineRoute)
		if err == nil {
			reply = latest
			pipeline = loosely[model.Pipeline](reply)
		}
		return err
	})
	if err != nil {
		return nil, err
	}

	failures := len(findFailures(pipeline))
	c.note("%s", verdict(pipeline, failures))
	if pipeline.Active() {
		c.note("Call again to wait longer.")
	} else if failures > 0 || pipeline.Status == "error" {
		c.note("diagnose_pipeline tells why.")
	}
	finished := !pipeline.Active() && pipeline.Status != "blocked"
	return object{"pipeline": pipelineSummary(c.scrubbed(reply)), "finished": finished}, ctx.Err()
}

// pauseBefore doubles from a quarter of a second up to three seconds.
func pauseBefore(look int) time.Duration {
	doublings := min(look-1, 4)
	return min(250*time.Millisecond<<doublings, 3*time.Second)
}
