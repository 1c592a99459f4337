package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	random "math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"time"
)

// result is the tally of a trial.
type result struct {
	seed     uint64
	writes   int // that were carried out, without undos
	launches int // among the writes
	jobs     int // that those ran
	plans    int // among the writes
	undos    int
	refused  int // by aap-mcp or by AWX, and so not among the writes
	faults   []string
	took     time.Duration
}

func (r result) String() string {
	return fmt.Sprintf("%sSeed %d: %d writes (%d launches with %d jobs, %d plans), %d undos, %d refused, %d faults, %s\n",
		strings.Join(r.faults, ""), r.seed, r.writes, r.launches, r.jobs, r.plans, r.undos, r.refused, len(r.faults),
		r.took.Round(time.Second))
}

// A trial is one seed's world and writes. A fault does not end it, but an error does.
type trial struct {
	*world
	options options
	session *session
	state   dump      // the last one
	started []*record // the runs that can be relaunched
	result  result
}

func run(ctx context.Context, o options) (result, error) {
	began := time.Now()
	// The name is this trial's alone, even beside another with the same seed.
	prefix := fmt.Sprintf("live-%d-%s-", o.seed, strings.ToLower(rand.Text()[:4]))
	t := &trial{options: o, result: result{seed: o.seed}, world: &world{
		dice: &dice{Rand: random.New(random.NewPCG(o.seed, 0)), prefix: prefix}, awx: awx{o.url, o.token}, poll: o.poll,
	}}
	t.logf("Building %s*", prefix)
	err := t.play(ctx)
	t.logf("Removing %s*", prefix)
	err = errors.Join(err, t.remove(context.WithoutCancel(ctx)))
	t.result.took = time.Since(began)
	return t.result, err
}

func (t *trial) play(ctx context.Context) (err error) {
	t.session, err = connect(ctx, t.options)
	if err != nil {
		return err
	}
	defer t.session.close()
	if err := t.build(ctx, t.options.playbooks); err != nil {
		return fmt.Errorf("building the world: %w", err)
	}
	t.state, err = t.dump(ctx)
	for err == nil && t.result.writes < t.options.writes {
		if t.result.refused > 20+2*t.options.writes {
			return errors.New("nearly every write is refused")
		}
		err = t.round(ctx)
	}
	if err == nil && t.options.fires {
		err = t.fire(ctx)
	}
	if err == nil {
		err = t.lastWrites(ctx)
	}
	return err
}

// round makes one deletion or one plan, or else a few changes and perhaps a launch on top of them. Then it undoes them.
func (t *trial) round(ctx context.Context) error {
	moves := []move{pick(t.dice, changes...), pick(t.dice, changes...), pick(t.dice, changes...)}
	launches := !t.oneIn(3)
	switch n := t.IntN(10); {
	case n < 3:
		moves, launches = []move{deletion}, false
	case n == 3 && t.options.undo:
		moves = []move{plan}
	}
	var made []*change
	for _, next := range moves {
		done, err := t.change(ctx, next(t.world, t.state))
		if err != nil {
			return err
		}
		if done != nil {
			made = append(made, done)
		}
	}
	if launches {
		if err := t.launch(ctx, t.launchMove()); err != nil {
			return err
		}
	}
	for _, done := range slices.Backward(made) {
		restored, err := t.undo(ctx, done)
		if err != nil || !restored {
			return err // the earlier ones have no dump to return to
		}
	}
	return nil
}

// lastWrites are those that cannot be undone, and that leave too little to go on with.
func (t *trial) lastWrites(ctx context.Context) error {
	if err := t.sync(ctx); err != nil {
		return err
	}
	for _, kind := range []string{credentials, inventories, projects, organizations} {
		if _, err := t.change(ctx, t.on(t.state.all(kind), destroy)); err != nil {
			return err
		}
	}
	return nil
}

func (t *trial) sync(ctx context.Context) error {
	source := pick(t.dice, t.state.all(sources)...)
	if source == nil {
		return nil
	}
	_, err := t.change(ctx, post(source, "update", nil))
	return err
}

// A change is a write that was carried out.
type change struct {
	id     any // as the server gives it
	write  write
	answer answer
	before dump
}

// change makes a write and judges it. It gives nil for one that was refused.
func (t *trial) change(ctx context.Context, w write) (*change, error) {
	a, err := t.send(ctx, w)
	if err != nil || a.failed && len(a.asked) == 0 {
		return nil, err
	}
	j, err := t.judgeNext(ctx, a)
	switch {
	case err != nil:
		return nil, err
	case w.tool == planTool && a.failed: // AWX refused a step, and those before it are still to be undone
	case a.failed:
		t.report(w, a, j.unshown())
	case w.tool == planTool:
		t.report(w, a, j.plan())
	default:
		t.report(w, a, j.objects())
	}
	if a.failed && len(j.all) == 0 {
		return nil, nil
	}
	id, err := t.changeID(ctx, a)
	return &change{id, w, a, j.before}, err
}

// send calls a tool, and counts what came of it. The zero write fails.
func (t *trial) send(ctx context.Context, w write) (answer, error) {
	if w.tool == "" {
		return answer{failed: true}, nil
	}
	a, err := t.session.call(ctx, w.tool, w.arguments())
	switch {
	case err != nil:
		return a, fmt.Errorf("%s: %w", w, err)
	case a.failed:
		t.result.refused++
		t.logf("     refused after %d questions: %s: %.300s", len(a.asked), w, a.text)
	case w.tool == undoTool:
		t.result.undos++
	default:
		t.result.writes++
		t.logf("%4d %s", t.result.writes, w)
		if w.tool == planTool {
			t.result.plans++
		}
	}
	if t.options.verbose {
		t.logf("     %s\n     %.600s", encode(a.question().Preview), a.text)
	}
	if !a.failed && len(a.asked) == 0 {
		t.report(w, a, []string{"nobody was asked"})
	}
	if strings.Contains(a.text, `"unexpected"`) {
		t.report(w, a, []string{"the result has an unexpected effect"})
	}
	return a, nil
}

// judgeNext takes the next dump, once AWX has done what it does in the background.
func (t *trial) judgeNext(ctx context.Context, a answer) (*judge, error) {
	before := t.state
	var err error
	if !a.failed && lingers.MatchString(a.question().Preview.Title) {
		err = t.settle(ctx)
	}
	if err == nil {
		t.state, err = t.dump(ctx)
	}
	return newJudge(a.question(), before, t.state), err
}

var lingers = regexp.MustCompile(`^(Sync|Delete an (inventory|organization))`)

// settle waits for the deletion of an inventory, and for the sync of a source.
func (t *trial) settle(ctx context.Context) error {
	ours := "name__startswith=" + t.prefix
	return until(ctx, t.poll, "a deletion or a sync", func() (bool, error) {
		going, goingErr := list[named](ctx, t.awx, inventories, ours+"&pending_deletion=true")
		updates, updatesErr := list[*record](ctx, t.awx, "inventory_updates", ours)
		return len(going) == 0 && !slices.ContainsFunc(updates, (*record).active), errors.Join(goingErr, updatesErr)
	})
}

func (t *trial) report(w write, a answer, faults []string) {
	if len(faults) == 0 {
		return
	}
	text := fmt.Sprintf("FAULT after write %d: %s\n  - %s\n  preview: %s\n  result: %.1000s\n",
		t.result.writes, w, strings.Join(faults, "\n  - "), encode(a.question().Preview), a.text)
	t.result.faults = append(t.result.faults, text)
	t.logf("%s", text)
}

func (t *trial) logf(format string, arguments ...any) {
	fmt.Fprintf(t.options.out, format+"\n", arguments...)
}
