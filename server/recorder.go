package server

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/aap-mcp/aap-mcp/server/activity"
	"github.com/aap-mcp/aap-mcp/server/internal/instance"
)

const (
	maxBacklog = 8 << 20 // bytes
	// How often the audit log is checked: while all is well, and while it is not.
	checkInterval = 30 * time.Second
	retryInterval = time.Second
)

// recorder writes the audit log. While it cannot, it holds records in memory
// and says why, and it catches up by itself.
type recorder struct {
	log      *activity.Log // nil if none is set up
	logger   *slog.Logger
	onChange func()
	recheck  instance.Signal
	trouble  atomic.Pointer[error] // apart from mu, which a wait for the disk may hold

	mu           sync.Mutex
	backlog      []activity.Record
	backlogBytes int
	lost         int // records that the backlog had no room for
}

func newRecorder(o Options) *recorder {
	r := &recorder{log: o.Audit, logger: o.Logger, onChange: o.OnChange, recheck: instance.NewSignal()}
	r.trouble.Store(new(error))
	return r
}

// append returns nil only if the record was written, after all that came before it.
func (r *recorder) append(record activity.Record) error {
	if r.log == nil {
		if record.Outcome == activity.Sending {
			return errors.New("none is set up")
		}
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	err := r.catchUp()
	if err == nil {
		err = r.log.Append(record)
	}
	if err != nil {
		r.hold(record)
		if r.problem() == nil {
			r.recheck.Raise()
		}
	}
	return err
}

// hold keeps a record for later. r.mu is held.
func (r *recorder) hold(record activity.Record) {
	if record.Outcome == activity.Sending {
		return // the write is refused, so this would be untrue
	}
	line, err := json.Marshal(record)
	if err != nil || r.backlogBytes+len(line) > maxBacklog {
		r.lost++
		return
	}
	r.backlog = append(r.backlog, record)
	r.backlogBytes += len(line)
}

// catchUp writes the backlog. r.mu is held.
func (r *recorder) catchUp() error {
	for len(r.backlog) > 0 {
		if err := r.log.Append(r.backlog[0]); err != nil {
			return err
		}
		r.backlog = r.backlog[1:]
	}
	if r.lost > 0 {
		r.logger.Error("the audit log has a gap, since it could not be written for too long", "lost_records", r.lost)
	}
	r.backlog, r.backlogBytes, r.lost = nil, 0, 0
	return nil
}

// problem says why the audit log cannot be written, as last seen.
func (r *recorder) problem() error { return *r.trouble.Load() }

// watch keeps problem up to date until ctx ends, which must be after the last call.
func (r *recorder) watch(ctx context.Context) {
	if r.log == nil {
		return
	}
	for {
		wait := checkInterval
		if r.check() != nil {
			wait = retryInterval
		}
		select {
		case <-ctx.Done():
			r.finish()
			return
		case <-r.recheck:
		case <-time.After(wait):
		}
	}
}

func (r *recorder) check() error {
	r.mu.Lock()
	err := r.catchUp()
	r.mu.Unlock()
	if err == nil {
		err = r.log.Check()
	}
	before := *r.trouble.Swap(&err)
	switch {
	case err == nil && before == nil:
		return nil
	case err == nil:
		r.logger.Info("the audit log can be written again")
	case before != nil && before.Error() == err.Error():
		return err
	default:
		r.logger.Error("trouble with the audit log; a write that cannot be recorded is refused", "error", err)
	}
	r.onChange()
	return err
}

func (r *recorder) finish() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if err := r.catchUp(); err != nil {
		r.logger.Error("the audit log lacks the last calls", "lost_records", len(r.backlog)+r.lost, "error", err)
	}
}
