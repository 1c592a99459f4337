package plan

import (
	"context"
	"fmt"
	"slices"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

// sequence is one rehearsal of a Plan. It implements tool.Parts.
type sequence struct {
	plan   Plan
	parts  []rehearsed
	first  int   // the parts before it had been sent when it was made
	paused bool  // the first part was not as an earlier rehearsal had it
	end    Stage // after the last part
}

// rehearsed is a part as it was planned beforehand.
type rehearsed struct {
	tool.Part
	stage   Stage // before it
	step    *tool.Step
	preview *approval.Preview // nil until the whole is previewed
	err     error

	makes []tool.Ref // under placeholder ids
	made  []tool.Ref // once it was sent
	sent  bool
}

func (s *sequence) List() []tool.Part {
	list := make([]tool.Part, len(s.parts))
	for n, part := range s.parts {
		list[n] = part.Part
	}
	return list
}

func (s *sequence) From(ctx context.Context, call *tool.Call, n int) (*tool.Step, error) {
	rest := &sequence{plan: s.plan, parts: slices.Clone(s.parts), first: n, paused: true}
	for i := n; i < len(rest.parts); i++ {
		rest.parts[i] = rehearsed{Part: rest.parts[i].Part}
	}
	return rest.compose(ctx, call)
}

func (s *sequence) compose(ctx context.Context, call *tool.Call) (*tool.Step, error) {
	if err := s.rehearse(ctx, call); err != nil {
		return nil, err
	}
	return s.whole(), nil
}

func (s *sequence) Plan(ctx context.Context, call *tool.Call, n int) (*tool.Step, error) {
	live := s.end.Live()
	step, err := s.planPart(live.Enter(ctx), call, n)
	if err != nil {
		return nil, err
	}
	// These share the reads of the plan. Send does not, since it may have to see the very latest.
	if preview := step.Preview; preview != nil {
		step.Preview = func(ctx context.Context) approval.Preview { return preview(live.Enter(ctx)) }
	}
	if keep := step.Keep; keep != nil {
		step.Keep = func(ctx context.Context) tool.Snapshot { return keep(live.Enter(ctx)) }
	}
	return step, nil
}

// planPart plans one part on the stage that ctx has entered.
func (s *sequence) planPart(ctx context.Context, call *tool.Call, n int) (*tool.Step, error) {
	own := *call
	own.AskFrom = approval.Write // if one part asks, all are shown
	step, err := s.plan.Parts[n].Plan(withMade(ctx, s, n), &own)
	switch {
	case err != nil:
		return nil, err
	case step.Parts != nil:
		return nil, errNested
	case s.parts[n].Wait && step.Await == nil:
		return nil, errNoRun
	}
	if step.Risk < approval.Read {
		step.Risk = approval.Destructive // nobody said what it is
	}
	step.Risk = max(step.Risk, approval.Write)
	return step, nil
}

func (s *sequence) Sent(n int, outcome tool.Outcome) {
	part := &s.parts[n]
	part.sent = true
	part.made = outcome.Made
	if len(part.made) == 0 && outcome.Run != nil {
		part.made = []tool.Ref{*outcome.Run}
	}
}

func (s *sequence) Secrets(n int, typed tool.Secrets) tool.Secrets {
	part := s.parts[n]
	if len(part.step.Secrets) == 0 {
		return nil
	}
	own := tool.Secrets{}
	for _, field := range part.step.Secrets {
		if value, given := typed[part.secretName(field)]; given {
			own[field.Name] = value
		}
	}
	return own
}

// secretName tells a part's secret from those of the others, and says what it is for.
func (p rehearsed) secretName(field approval.SecretField) string {
	name := "step " + p.Label()
	if objects := slices.Concat(p.makes, p.step.Touches); len(objects) > 0 && objects[0].Name != "" {
		name += fmt.Sprintf(" (%.60s)", objects[0].Name)
	}
	return name + ": " + field.Name
}
