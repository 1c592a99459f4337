package supervisor

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/activity"
)

// process is one life of the server, on the demo or on the user's settings.
// The methods in this file expect s.mu to be held.
type process struct {
	server    *server.Server // nil until it could be made
	serverErr error
	applied   server.Credentials // as the server last got them
	audit     *activity.Log
	stats     *activity.Stats
	unwatch   func()

	port       int          // as the settings say; 0 lets the system choose
	listener   net.Listener // nil while nothing listens
	listenErr  error
	publishErr error // why bridges do not know the port

	delays *backoff.ExponentialBackOff
	retry  *time.Timer // set only while something is wrong that may mend by itself
}

func (s *Supervisor) begin() {
	s.process = process{
		audit: activity.Open(s.files().Audit), stats: new(activity.Stats),
		delays: &backoff.ExponentialBackOff{
			InitialInterval: 500 * time.Millisecond, Multiplier: 2, MaxInterval: 30 * time.Second,
		},
	}
	s.process.unwatch = s.watch(s.file.path, s.reloadSettings)
	s.file.load()
	s.apply()
}

func (s *Supervisor) end() {
	if s.process.audit == nil {
		return
	}
	s.process.unwatch()
	s.unlisten()
	if s.process.retry != nil {
		s.process.retry.Stop()
	}
	if s.process.server != nil {
		s.process.server.Close()
	}
	_ = s.process.audit.Close()
	if s.inDemo() {
		_ = os.RemoveAll(s.demoDir)
	}
}

// apply brings the server and its listener in line with the settings and tokens.
func (s *Supervisor) apply() {
	if !s.file.loaded {
		return // the defaults may serve more than the broken file allows
	}
	settings := s.inForce()
	credentials := s.gatherCredentials()
	if s.process.server == nil {
		s.process.server, s.process.serverErr = server.New(server.Options{
			Settings: settings, DemoEach: s.inDemo(),
			Approver: s.opts.Approver, Client: s.keys.Admit, Prove: s.opts.Beacon.Prove,
			Audit: s.process.audit, Stats: s.process.stats,
			JournalDir: s.journalDir(), JournalKey: s.journalKey, FollowRuns: true,
			CacheDir: s.opts.CacheDir, Logger: s.opts.Logger, OnChange: s.notify,
		})
	}
	if s.process.server != nil {
		s.process.serverErr = s.process.server.ApplyAll(settings, credentials)
		if tokenReplaced(s.process.applied, credentials) {
			s.process.server.Reload() // another user may be shown other tools
		}
		s.process.applied = credentials
		s.process.server.Attend(s.attention)
	}
	s.describeTokens()
	if s.process.serverErr != nil {
		s.opts.Logger.Error("the settings cannot be used", "error", s.process.serverErr)
	}
	if s.process.server != nil && (s.process.listener == nil || s.process.port != settings.Port) {
		s.listen(settings.Port)
	} else if s.process.publishErr != nil {
		s.publish(s.boundPort())
	}
	s.retryIfNeeded()
}

// tokenReplaced leaves out the keychain's first answer, for which the server waits anyway.
func tokenReplaced(before, after server.Credentials) bool {
	for id, old := range before {
		if token := after[id].Token; token != "" && token != old.Token && !errors.Is(old.Err, server.ErrTokenPending) {
			return true
		}
	}
	return false
}

func (s *Supervisor) listen(port int) {
	s.unlisten()
	s.process.port = port
	listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", fmt.Sprintf("127.0.0.1:%d", port))
	if err != nil && s.process.listenErr == nil {
		s.opts.Logger.Error("cannot listen", "error", err)
	}
	s.process.listenErr = err
	if err != nil {
		return
	}
	s.process.listener = listener
	s.publish(s.boundPort())
	s.opts.Logger.Info("listening", "address", endpoint(s.boundPort()))
	go func(srv *server.Server) {
		err := srv.Serve(listener)
		_ = s.update(func() error {
			if s.process.listener == listener { // nobody asked it to stop
				s.opts.Logger.Error("the server stopped, and will be restarted", "error", err)
				s.unlisten()
				s.retryIfNeeded()
			}
			return nil
		})
	}(s.process.server)
}

func (s *Supervisor) boundPort() int { return s.process.listener.Addr().(*net.TCPAddr).Port }

func (s *Supervisor) unlisten() {
	if s.process.listener != nil {
		s.publish(0)
		s.process.publishErr = nil // a port that was given up proves nothing, so bridges leave it alone
		_ = s.process.listener.Close()
		s.process.listener = nil
	}
}

func (s *Supervisor) publish(port int) {
	err := s.opts.Beacon.Publish(port)
	if err != nil && s.process.publishErr == nil {
		s.opts.Logger.Error("cannot tell bridges the port", "error", err)
	}
	s.process.publishErr = err
}

func (s *Supervisor) serving() bool {
	return s.process.listener != nil && s.process.serverErr == nil && s.process.publishErr == nil
}

// retryIfNeeded tries again, ever more slowly, while the server cannot serve or
// the keychain cannot be read. The server itself retries its connections.
func (s *Supervisor) retryIfNeeded() {
	if s.serving() && !s.keychainDown() {
		s.process.delays.Reset()
		return
	}
	if s.process.retry != nil {
		return
	}
	s.process.retry = time.AfterFunc(s.process.delays.NextBackOff(), func() {
		_ = s.update(func() error {
			s.process.retry = nil
			if s.keychainDown() {
				s.retryUnreadTokens()
			}
			if !s.serving() {
				s.apply()
			}
			s.retryIfNeeded()
			return nil
		})
	})
}
