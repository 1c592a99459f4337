package woodpecker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/aap-mcp/aap-mcp/server/internal/poll"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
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
	var outage error // of the latest look
	err = poll.While(waiting, busy, pauseBefore, func() error {
		return poll.Outlast(waiting, pauseBefore, func() error {
			latest, err := c.get(waiting, pipelineRoute)
			if err == nil {
				reply = latest
				pipeline = loosely[model.Pipeline](reply)
			}
			if err == nil || waiting.Err() == nil {
				outage = err
			}
			return err
		})
	})
	if err != nil {
		return nil, err
	}

	reply = c.scrubbed(reply)
	c.note("%s", verdict(loosely[model.Pipeline](reply)))
	if outage != nil {
		c.note("Woodpecker has stopped answering, so this status may be old.")
	}
	switch {
	case pipeline.Status == "pending":
		c.note("Call again to wait longer. diagnose_pipeline tells what it waits for.")
	case pipeline.Active():
		c.note("Call again to wait longer.")
	case len(findFailures(pipeline)) > 0 || pipeline.Status == "error":
		c.note("diagnose_pipeline tells why.")
	}
	finished := !pipeline.Active() && pipeline.Status != "blocked"
	return object{"pipeline": pipelineSummary(reply), "finished": finished}, ctx.Err()
}

// succeeds is the Await of a write that starts a pipeline.
func (c *call) succeeds(ctx context.Context, sent tool.Outcome) error {
	if sent.Run == nil {
		return errors.New("the reply does not say which pipeline was started")
	}
	route := strings.Replace(pipelineRoute, "{number}", sent.Run.ID, 1)
	pipeline := model.Pipeline{Status: "created"}
	look := func() (err error) {
		pipeline, err = read[model.Pipeline](ctx, c, route)
		return err
	}
	active := func() bool { return pipeline.Active() } //nolint:gocritic // a method value would keep the first pipeline
	err := poll.While(ctx, active, pauseBefore, func() error {
		return poll.Outlast(ctx, pauseBefore, look)
	})
	switch {
	case err != nil || ctx.Err() != nil:
		return fmt.Errorf("how pipeline %s ended is not known: %w", sent.Run.ID, cmp.Or(err, ctx.Err()))
	case pipeline.Status != "success":
		return fmt.Errorf("pipeline %s has the status %.20q", sent.Run.ID, pipeline.Status)
	case len(findFailures(pipeline)) > 0:
		return fmt.Errorf("a step of pipeline %s failed. diagnose_pipeline tells why", sent.Run.ID)
	}
	return nil
}

var pauseBefore = poll.Doubling(3 * time.Second)
