package plan

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/internal/parallel"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

var (
	errNested = errors.New("a plan cannot hold another plan")
	errNoRun  = errors.New(`this step starts no run that can be waited for; leave "wait" out`)
)

// rehearse plans the parts in order, each on the stage that the one before leaves.
func (s *sequence) rehearse(ctx context.Context, call *tool.Call) error {
	var stage Stage = bareStage{}
	if s.plan.Stage != nil {
		stage = s.plan.Stage()
	}
	cold := s.warm(ctx, call, stage, s.first, len(s.parts))
	for n := s.first; n < len(s.parts); n++ {
		if ctx.Err() != nil {
			return fmt.Errorf("the plan could not be checked in time; try one with fewer steps (%w)", ctx.Err())
		}
		// Like parts that needed an earlier one get a second chance, now that it has been played.
		end := n
		for end < len(s.parts) && cold[end] && s.parts[end].Tool == s.parts[n].Tool {
			cold[end] = false
			end++
		}
		s.warm(ctx, call, stage, n, end)
		stage = s.play(ctx, call, stage, n)
	}
	s.end = stage
	return s.problems()
}

// warm plans some parts side by side, only so that the stage has their reads at hand when
// they are planned in order. By each part's number, it reports those that failed.
func (s *sequence) warm(ctx context.Context, call *tool.Call, stage Stage, from, to int) (cold []bool) {
	cold = make([]bool, to)
	if s.plan.Stage == nil || to-from < 2 {
		return cold
	}
	s.sideBySide(from, to, func(n int) {
		_, err := s.check(ctx, call, stage, n)
		cold[n] = err != nil
	})
	return cold
}

func (s *sequence) check(ctx context.Context, call *tool.Call, stage Stage, n int) (*tool.Step, error) {
	step, err := s.planPart(stage.Enter(ctx), call, n)
	if err != nil {
		return nil, err
	}
	return step, stage.Check(ctx, step)
}

// play rehearses one part, and gives the stage that it leaves. A part with an error changes nothing.
func (s *sequence) play(ctx context.Context, call *tool.Call, stage Stage, n int) Stage {
	part := &s.parts[n]
	part.stage = stage
	if s.paused && n == s.first {
		part.stage = stage.Live() // just as at its turn, so that one more answer settles it
	}
	step, err := s.check(ctx, call, part.stage, n)
	if err != nil {
		part.err = err
		return stage
	}
	next, makes, err := stage.After(ctx, step, placeholders(n))
	if err != nil {
		part.err = err
		return stage
	}
	part.Wait = part.Wait || step.Unsettles && n+1 < len(s.parts)
	part.step = step
	part.makes = makes
	part.Prompt = s.forPeople(step.Prompt)
	return next
}

// problems joins the errors of all parts. Neighbours with the same error share a line.
func (s *sequence) problems() error {
	var lines []string
	for from := s.first; from < len(s.parts); from++ {
		first := s.parts[from]
		if first.err == nil {
			continue
		}
		for from+1 < len(s.parts) && fmt.Sprint(s.parts[from+1].err) == first.err.Error() {
			from++
		}
		text := s.forPeople(first.err.Error())
		lines = append(lines, fmt.Sprintf("Step %s: %s", tool.Span(first.Part, s.parts[from].Part), text))
	}
	if len(lines) == 0 {
		return nil
	}
	return errors.New("the plan cannot run as it is:\n" + strings.Join(lines, "\n"))
}

const (
	atOnce = 8
	// A stage joins the reads of many parts in one request, and bounds the requests itself.
	atOnceOnStage = 256
)

// sideBySide calls f for the steps from from up to, but not including, to.
func (s *sequence) sideBySide(from, to int, f func(n int)) {
	limit := atOnce
	if s.plan.Stage != nil {
		limit = atOnceOnStage
	}
	parallel.Each(to-from, limit, func(i int) { f(from + i) })
}
