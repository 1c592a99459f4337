package runs

import (
	"context"
	"time"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/api"
)

// This file has what other packages ask about a run. A kind is AAP's type, such as "job".

// forWindow is as much of a run's changes as a person is shown.
var forWindow = selection{most: 100}

func newReader(s *api.Session) *reader {
	return &reader{Session: s, poll: time.Second, began: time.Now()}
}

// Cause explains a run, with no search for stopped and unreached hosts. Its Next may therefore be wrong to follow.
func Cause(ctx context.Context, s *api.Session, kind string, id int64) (*Report, error) {
	rd := newReader(s)
	rd.causeOnly = true
	r, err := rd.get(ctx, kind, id)
	if err != nil {
		return nil, err
	}
	return rd.diagnose(ctx, r)
}

// Changes says what a job, a workflow or a command changed, or would change.
func Changes(ctx context.Context, s *api.Session, id int64) (*ChangeReport, error) {
	rd := newReader(s)
	r, err := rd.find(ctx, id)
	if err != nil {
		return nil, err
	}
	return rd.changes(ctx, r, forWindow)
}
