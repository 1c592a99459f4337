package server

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"time"

	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/endpoint"
	"github.com/aap-mcp/aap-mcp/server/internal/journal"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

// Change is one or more writes under one approval. Its texts are masked, but hold names from outside.
type Change struct {
	ID         string
	Time       time.Time
	Client     string
	InstanceID string // empty until it has sent something
	Instance   string // its name at the time
	Summary    string

	State       ChangeState
	Done, Total int    // writes
	Runs        int    // that it has started; Server.Runs may no longer list them all
	Progress    string // what it is doing, if that is more than sending
	Steps       []ChangeStep
	Error       string // why one that was allowed sent nothing

	Undo             approval.Undo
	Undoes, UndoneBy string // the ids of other changes
}

// ChangeState says how far a Change has got.
type ChangeState string

// The values of ChangeState.
const (
	ChangeChecking    = ChangeState(tool.Checking)
	ChangeWaiting     = ChangeState(tool.Waiting) // for the person's answer
	ChangeRunning     = ChangeState(tool.Running)
	ChangeDone        = ChangeState(journal.Done)
	ChangeFailed      = ChangeState(journal.Failed)
	ChangeStopped     = ChangeState(journal.Stopped)
	ChangeInterrupted = ChangeState(journal.Interrupted) // by the end of the program
)

// ChangeStep is one write that was tried.
type ChangeStep struct {
	Title, Target string
	Status        string // "done", "failed", "not_sent" or "unknown"
	Error         string
	Unexpected    []string
}

// maxChanges is how many of the journal's Changes gives.
const maxChanges = 50

// Changes lists those that have not ended and the latest that have, newest first.
func (s *Server) Changes() []Change {
	var changes []Change
	for _, stored := range s.journal.Recent(maxChanges, nil) {
		changes = append(changes, changeOf(stored))
	}
	for _, unsent := range s.guard.Unsent() {
		changes = append(changes, unstoredChange(unsent))
	}
	for _, open := range s.guard.Changes() {
		at := slices.IndexFunc(changes, func(c Change) bool { return c.ID == open.ID })
		if at < 0 {
			at = len(changes)
			changes = append(changes, unstoredChange(open))
		}
		changes[at].State = ChangeState(open.State)
		changes[at].Progress = open.Progress
	}
	slices.SortStableFunc(changes, func(a, b Change) int { return b.Time.Compare(a.Time) })
	return changes
}

// unstoredChange is one that the journal does not have, since it has sent nothing.
func unstoredChange(c tool.Change) Change {
	summary := cmp.Or(c.Title, c.Tool)
	if c.Target != "" { // a name, or a model's summary, which must not pass for our words
		summary += ": " + strconv.Quote(c.Target)
	}
	return Change{
		ID: c.ID, Time: c.Started, Client: c.Client, Instance: c.Instance, Total: c.Total,
		Summary: summary, State: ChangeFailed, Error: c.Error,
	}
}

func changeOf(stored journal.Change) Change {
	change := Change{
		ID: stored.ID, Time: stored.Time, Client: stored.Client,
		InstanceID: stored.Instance, Instance: stored.InstanceName, Summary: stored.Summary,
		State: ChangeState(stored.State), Total: stored.Planned,
		Undo: stored.Undo(), Undoes: stored.Undoes, UndoneBy: stored.UndoneBy,
	}
	for _, step := range stored.Steps {
		change.Steps = append(change.Steps, ChangeStep{
			Title: step.Title, Target: step.Target,
			Status: step.Status.String(), Error: step.Error, Unexpected: step.Unexpected,
		})
		if step.Status == tool.Done {
			change.Done++
		}
		if step.Run != nil {
			change.Runs++
		}
	}
	return change
}

// StopChange denies a change that waits, or ends one that runs before its next write.
func (s *Server) StopChange(id string) { s.guard.Stop(id) }

// Call is a tool call that the program makes for the person, such as behind a button.
type Call struct {
	Client     string // the name to show and to record
	InstanceID string
	Tool       string
	Arguments  string // a JSON object
}

// ErrDenied is the error of a Call that was not allowed.
var ErrDenied = errors.New("the call was denied")

// OwnCaller is the ClientID of every Call. No client's ID has a space.
const OwnCaller = "the window"

// Call goes through the guard like any call, except that the Approver is asked about every write.
// It returns the tool's result once the change has ended.
func (s *Server) Call(ctx context.Context, call Call) (string, error) {
	if !s.hasWindow() {
		return "", errors.New("a call for the person needs an Approver")
	}
	args, err := tool.ParseArgs([]byte(call.Arguments))
	if err != nil {
		return "", err
	}
	if args == nil {
		args = map[string]any{}
	}
	caller := endpoint.Caller{ID: OwnCaller, Name: call.Client, AlwaysAsked: true}
	switch reply := s.endpoint.Call(ctx, caller, call.InstanceID, call.Tool, args); {
	case reply.Denied:
		return "", ErrDenied
	case reply.IsError:
		return "", errors.New(cmp.Or(gjson.Get(reply.Text, "error").Str, reply.Text))
	default:
		return reply.Text, nil
	}
}
