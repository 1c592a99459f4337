package supervisor

import (
	"github.com/aap-mcp/aap-mcp/server"
)

// This file passes on what the Runs and Changes pages ask of the server.

// running gives the server, for work that takes too long to hold the lock.
func (s *Supervisor) running() (found *server.Server, err error) {
	err = s.withServer(func(srv *server.Server) { found = srv })
	return found, err
}

// Call makes a tool call for the person, and waits until its change has ended.
func (s *Supervisor) Call(call server.Call) error {
	srv, err := s.running()
	if err == nil {
		_, err = srv.Call(s.ctx, call)
	}
	return err
}

// StopChange denies a change that waits, or ends one that runs before its next write.
func (s *Supervisor) StopChange(id string) error {
	return s.withServer(func(srv *server.Server) { srv.StopChange(id) })
}

// ExplainRun gives the diagnosis or the changes of a run.
func (s *Supervisor) ExplainRun(id string) (server.Finding, error) {
	srv, err := s.running()
	if err != nil {
		return server.Finding{}, err
	}
	return srv.ExplainRun(s.ctx, id)
}

// Attend says which runs the window shows. It holds for a server that starts later too.
func (s *Supervisor) Attend(attention server.Attention) error {
	return s.update(func() error {
		s.attention = attention
		if s.process.server != nil {
			s.process.server.Attend(attention)
		}
		return nil
	})
}
