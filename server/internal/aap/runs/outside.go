package runs

import (
	"context"
	"time"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/api"
)

// This file has what other packages ask about a run. A kind is AAP's type, such as "job".

func newReader(s *api.Session) *reader {
	return &reader{Session: s, poll: time.Second, began: time.Now()}
}

// Diagnose explains a run of any kind.
func Diagnose(ctx context.Context, s *api.Session, id int64) (*Report, error) {
	rd := newReader(s)
	r, err := rd.find(ctx, id)
	if err != nil {
		return nil, err
	}
	return rd.diagnose(ctx, r)
}

// Cause is Diagnose without the search for stopped and unreached hosts. Its Next may therefore be wrong to follow.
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
	return rd.changes(ctx, r, selection{most: 100})
}

// Doing says which task a running run is at, and how long it has been quiet.
func Doing(ctx context.Context, s *api.Session, kind string, id int64) (Activity, error) {
	rd := newReader(s)
	r, err := rd.get(ctx, kind, id)
	if err != nil {
		return Activity{}, err
	}
	return rd.activity(ctx, r, false)
}
