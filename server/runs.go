package server

import (
	"context"

	"github.com/aap-mcp/aap-mcp/server/internal/instance"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/watch"
)

// Run is a job, a workflow, a pipeline or the like. Its texts are masked, but hold words from outside.
type Run = watch.Run

// Finding is the diagnosis of a Run that failed, or the changes of one that did not.
type Finding = watch.Finding

// The values of Run.State. It is empty for a run that has not been looked at yet.
const (
	RunWaiting   = watch.Waiting
	RunRunning   = watch.Running
	RunSucceeded = watch.Succeeded
	RunFailed    = watch.Failed
	RunCanceled  = watch.Canceled
	RunGone      = watch.Gone
)

// Attention says how much of the runs the person is looking at.
type Attention = watch.Attention

// The values of Attention.
const (
	Away         = watch.Away
	AtClientRuns = watch.Looking
	AtAllRuns    = watch.AtAll
)

func (s *Server) newWatcher(onChange func()) *watch.Watcher {
	return watch.New(watch.Options{
		Journal: s.journal, Places: s.places, OnChange: onChange,
		Rules: func() *scrub.Rules { return s.current.Load().masks },
	})
}

// places are the instances whose runs can be read with a stored token.
func (s *Server) places() (places []watch.Place) {
	for _, i := range s.current.Load().instances {
		if token := instance.Sendable(i.Token); token != "" && i.Backend.Runs != nil {
			places = append(places, watch.Place{
				ID: i.ID, Name: i.Label, Service: i.Kind.Title, Address: i.URL, Token: token, Source: i.Backend.Runs,
			})
		}
	}
	return places
}

// Runs lists the runs that calls have started, newest first. They are followed only with Options.FollowRuns.
func (s *Server) Runs() []Run { return s.watcher.Runs() }

// Attend says which runs the person is looking at. Those are looked at more often, and in more detail.
func (s *Server) Attend(attention Attention) { s.watcher.Attend(attention) }

// ExplainRun gives the Finding of the run with this ID.
func (s *Server) ExplainRun(ctx context.Context, id string) (Finding, error) {
	return s.watcher.Explain(ctx, id)
}
