// Package rehearsal answers reads of AAP as though the earlier writes of a plan had been
// made, so that a later one can be checked and previewed by the code that does so for any write.
//
// It knows the everyday effects of a write, and need not know them all: each write is
// planned again at its turn, and a person is asked again if the rehearsal was wrong.
package rehearsal

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/api"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/operation"
	"github.com/aap-mcp/aap-mcp/server/internal/plan"
	"github.com/aap-mcp/aap-mcp/server/internal/rest"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
)

// On gives the plan.Plan.Stage of a session.
func On(session *api.Session) func() plan.Stage {
	return func() plan.Stage { return &stage{reads: newReads(session, true)} }
}

// stage is AAP as it was read, and some events on top of that.
type stage struct {
	reads  *reads
	events []event
	// names has the reads that the turns of a plan share. It is nil in a rehearsal.
	names *reads
}

// Enter implements plan.Stage.
func (s *stage) Enter(ctx context.Context) context.Context { return api.WithReader(ctx, s.read) }

// Live implements plan.Stage. Every preview names an organization, so only those are not read anew for each turn.
func (s *stage) Live() plan.Stage {
	live := &stage{reads: newReads(s.reads.session, false)}
	if !s.changes("organizations") {
		live.names = s.reads
	}
	return live
}

var errUnknown error = &rest.Error{
	Status:  http.StatusNotFound, // checks know what to make of an object that they cannot see
	Message: "that is known only once an earlier step has run",
	Cause:   plan.ErrNotYet,
}

var errGone = &rest.Error{Status: http.StatusNotFound, Message: "an earlier step deletes it"}

// read is the api.Reader of a stage.
func (s *stage) read(ctx context.Context, request api.Request) (*rest.Reply, error) {
	op := operation.Parse(request.Service, http.MethodGet, request.Path, request.Path)
	if s.names != nil && op.Pattern == "organizations/#" && rest.IsOptional(ctx) {
		if reply := s.names.known(request); reply != nil {
			return reply, nil
		}
	}
	if len(s.events) == 0 || !isRehearsed(op) {
		return s.reads.get(ctx, request)
	}
	answer, err := s.answer(ctx, op, request)
	if errors.Is(err, errUnaltered) {
		return s.reads.get(ctx, request)
	}
	if err != nil {
		return nil, err
	}
	return &rest.Reply{Status: http.StatusOK, Header: http.Header{}, Body: scrub.Marshal(answer)}, nil
}

// errUnaltered says that AAP's own reply is the answer.
var errUnaltered = errors.New("no earlier step alters it")

// isRehearsed reports a path of the usual shape: a collection, one of its objects, or something just below that.
func isRehearsed(op operation.Operation) bool {
	return slices.Contains([]string{"controller", "gateway", "eda"}, op.Service) &&
		strings.Count(op.Object, "/") <= 2 &&
		!strings.Contains(op.Sub, "/") && (op.Object == "" || op.ID.Numeric())
}

func (s *stage) answer(ctx context.Context, op operation.Operation, request api.Request) (any, error) {
	if op.Object == "" {
		return s.list(ctx, op, request)
	}
	subject := subjectOf(op)
	origin := s.origin(subject)
	switch {
	case origin != nil && origin.opaque && origin.fields["name"] == nil: // a run
		return nil, errUnknown
	case op.Sub == "":
		return s.object(ctx, subject)
	case s.isGone(subject):
		return nil, errGone
	case op.Sub == "launch":
		return s.launch(ctx, subject)
	case op.Sub == "survey_spec":
		return s.survey(ctx, subject)
	case op.Sub == "variable_data":
		return s.variables(ctx, subject)
	case origin != nil && origin.opaque:
		return nil, errUnknown
	case op.Sub == "script":
		return s.script(ctx, subject, request)
	}
	return s.list(ctx, op, request)
}
