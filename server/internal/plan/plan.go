// Package plan joins several writes into one Step, for one approval.
//
// Each write is first rehearsed: it is planned on a Stage, where the earlier ones
// seem to have happened. At its turn it is planned again for real, and compared
// with its rehearsal. The package names no service, and sends nothing.
package plan

import (
	"cmp"
	"context"
	"errors"

	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

// Plan is a sequence of writes to one instance.
type Plan struct {
	Title   string // in our own words, such as "Undo a change"
	Summary string // what it is for; it may be a model's text
	ByModel bool   // a model made it and wrote Summary; otherwise Summary is the change that it reverses
	Parts   []Part
	// Stage gives the service as it is now. If it is nil, each part is
	// rehearsed as though the earlier ones had changed nothing.
	Stage func() Stage
}

// Part is one write of a Plan.
type Part struct {
	Step, Repeat int    // as in tool.Part; if Step is 0, the part's place counts
	Name         string // by which later parts ask Made for what this one makes
	Tool         string // its config name
	Wait         bool
	// Plan is called several times, also side by side with that of other parts.
	Plan func(ctx context.Context, call *tool.Call) (*tool.Step, error)
}

// A Stage is a service as it would be after some writes. It never changes.
type Stage interface {
	// Enter returns a context whose reads see this stage.
	Enter(ctx context.Context) context.Context
	// Check refuses a step that names an object which is not there.
	Check(ctx context.Context, step *tool.Step) error
	// After gives the stage that a step leaves, and what the step makes, with ids from newID.
	After(ctx context.Context, step *tool.Step, newID func() string) (Stage, []tool.Ref, error)
	// Live gives the service as it really is, for one part's turn.
	Live() Stage
}

// ErrNotYet is behind the error of a read whose answer depends on what an earlier part turns out to do.
var ErrNotYet = errors.New("so this belongs in a later plan")

// bareStage is for a service that cannot be rehearsed.
type bareStage struct{}

func (bareStage) Enter(ctx context.Context) context.Context { return ctx }

func (bareStage) Check(context.Context, *tool.Step) error { return nil }

func (s bareStage) After(context.Context, *tool.Step, func() string) (Stage, []tool.Ref, error) {
	return s, nil, nil
}

func (s bareStage) Live() Stage { return s }

// Compose checks every part, and gives the Step that stands for them all. Its error names each part that has one.
func Compose(ctx context.Context, call *tool.Call, p Plan) (*tool.Step, error) {
	if len(p.Parts) == 0 {
		return nil, errors.New("the plan has no steps")
	}
	s := &sequence{plan: p, parts: make([]rehearsed, len(p.Parts))}
	for n, part := range p.Parts {
		s.parts[n].Part = tool.Part{
			Step: cmp.Or(part.Step, n+1), Repeat: part.Repeat, Tool: part.Tool, Wait: part.Wait,
		}
	}
	return s.compose(ctx, call)
}
