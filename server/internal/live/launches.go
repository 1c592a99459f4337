package main

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"strings"
	"time"
)

func (t *trial) launchMove() write {
	template := pick(t.dice, t.state.all(pick(t.dice, templates, templates, workflows))...)
	switch n := t.IntN(10); {
	case template == nil:
		return write{}
	case n < 3 && len(t.started) > 0:
		return t.relaunch(pick(t.dice, t.started...))
	case n == 3:
		return t.adHoc()
	}
	body := t.given(t.state, template, "extra_vars")
	if template.fields["ask_credential_on_launch"] == true && t.oneIn(2) {
		body["credentials"] = []int{pick(t.dice, t.state.all(credentials)...).id}
	}
	return post(template, "launch", body)
}

func (t *trial) relaunch(run *record) write {
	if run.Sliced && len(run.steps) > 0 && t.oneIn(3) {
		run = pick(t.dice, run.steps...)
	}
	again := write{tool: run.Type + "s_relaunch_create", id: run.ID}
	if run.Type == "job" && run.Status == "failed" && len(run.hosts) > 0 {
		again.body = fields{"hosts": pick(t.dice, "all", "failed")}
	}
	if template := t.state[key{templates, run.Template}]; template != nil && run.Type == "job" && t.oneIn(3) {
		again.body = t.given(t.state, template, "extra_vars")
		maps.DeleteFunc(again.body, func(field string, _ any) bool { return field == "inventory" })
	}
	return again
}

func (t *trial) adHoc() write {
	return t.on(t.state.all(inventories, groups, hosts), func(o *object) write {
		body := fields{
			"module_name": "ping", "module_args": "data=" + t.prefix, "job_type": t.option("job_type", t.state),
			"credential": pick(t.dice, t.state.all(credentials)...).id,
		}
		if o.kind == inventories {
			body["limit"] = t.limit()
		}
		return post(o, "ad_hoc_commands", body)
	})
}

// launch starts a run through the protocol, sees it to its end, and judges it.
func (t *trial) launch(ctx context.Context, w write) error {
	a, err := t.send(ctx, w)
	if err != nil || a.failed {
		return err
	}
	run := &record{}
	if json.Unmarshal([]byte(a.text), run) != nil || run.ID == 0 {
		return fmt.Errorf("%s gave no run: %.300s", w, a.text)
	}
	started, err := list[record](ctx, t.awx, "unified_jobs", fmt.Sprintf("id=%d", run.ID))
	if err != nil || len(started) != 1 {
		return fmt.Errorf("cannot find run %d: %w", run.ID, err)
	}
	run = &started[0]
	j, err := t.follow(ctx, a, run)
	if err != nil {
		return err
	}
	if strings.HasSuffix(w.tool, "_launch_create") {
		j.account(run, j.before, j.sent())
	}
	t.started = append(t.started, run)
	t.report(w, a, j.unshown())
	return nil
}

// follow waits for a run, decides its approvals, and judges all that it did.
func (t *trial) follow(ctx context.Context, a answer, run *record) (*judge, error) {
	var decisions []decision
	err := until(ctx, t.poll, run.path(), func() (bool, error) {
		err := t.refresh(ctx, run)
		run.walk(nil, func(step *record, around []*record) {
			if err != nil || step.Type != "workflow_approval" || step.Status != "pending" {
				return
			}
			verb := pick(t.dice, "approve", "approve", "approve", "deny")
			w := write{tool: "workflow_approvals_" + verb + "_create", id: step.ID}
			var decided answer
			decided, err = t.send(ctx, w)
			if !decided.failed {
				decisions = append(decisions, decision{decided.question(), around})
			}
		})
		return run.ended, err
	})
	if err != nil {
		return nil, err
	}
	j, err := t.judgeNext(ctx, a)
	if err != nil {
		return nil, err
	}
	j.run(run)
	for _, d := range decisions {
		j.decided(d)
	}
	t.result.launches++
	run.walk(nil, func(step *record, _ []*record) {
		if step.Type == "job" || step.Type == "ad_hoc_command" {
			t.result.jobs++
		}
	})
	return j, nil
}

// fire has a schedule run once, and judges that run by the preview of the edit.
func (t *trial) fire(ctx context.Context) error {
	schedule := pick(t.dice, t.state.all(schedules)...)
	if schedule == nil {
		return nil
	}
	at := time.Now().Add(45 * time.Second).UTC()
	rule := "DTSTART:" + at.Format("20060102T150405Z") + " RRULE:FREQ=DAILY;INTERVAL=1;COUNT=1"
	done, err := t.change(ctx, patch(schedule, fields{"rrule": rule, "enabled": true}))
	if err != nil || done == nil {
		return err
	}
	var runs []record
	err = until(ctx, 2*t.poll, "the schedule", func() (bool, error) {
		var err error
		runs, err = list[record](ctx, t.awx, schedule.path()+"jobs", "")
		return len(runs) > 0 || time.Since(at) > 90*time.Second, err
	})
	if err != nil || len(runs) == 0 {
		t.logf("     the schedule did not fire")
		return err
	}
	j, err := t.follow(ctx, done.answer, &runs[0])
	if err == nil {
		j.account(&runs[0], j.before, schedule.fields)
		t.report(done.write, done.answer, j.unshown())
	}
	return err
}
