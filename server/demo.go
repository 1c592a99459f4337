package server

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"slices"

	"github.com/aap-mcp/aap-mcp/server/config"
	"github.com/aap-mcp/aap-mcp/server/internal/demo"
)

// runningDemo is a made-up AAP on loopback.
type runningDemo struct {
	url  string
	stop context.CancelFunc
}

func (s *Server) isDemo() bool { return s.options.Demo || s.options.DemoEach }

// demoCredential keeps real tokens out of a demo.
func demoCredential(i config.Instance) Credential {
	if i.Kind.Several {
		return Credential{Token: DemoToken}
	}
	return Credential{}
}

// withDemos points the AAP instances at demos, if the options ask for that. An
// instance whose demo cannot start is left with no address. s.mu is held.
func (s *Server) withDemos(settings config.Settings) (_ config.Settings, err error) {
	if !s.isDemo() {
		return settings, nil
	}
	settings.Instances = slices.Clone(settings.Instances)
	if !s.options.DemoEach {
		settings.Instances = nil
	}
	addresses := map[string]*string{config.DefaultInstance: &settings.BaseURL}
	for i, added := range settings.Instances {
		addresses[added.Name] = &settings.Instances[i].URL
	}
	for id, running := range s.demos {
		if addresses[id] == nil {
			running.stop()
			delete(s.demos, id)
		}
	}
	for id, address := range addresses {
		if _, started := s.demos[id]; !started && err == nil {
			err = s.startDemo(id)
		}
		*address = s.demos[id].url
	}
	return settings, err
}

func (s *Server) startDemo(id string) error {
	if err := s.life.Err(); err != nil {
		return fmt.Errorf("the server is closed: %w", err)
	}
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return fmt.Errorf("cannot start the demo: %w", err)
	}
	life, stop := context.WithCancel(s.life)
	server := &http.Server{Handler: demo.Handler()}
	context.AfterFunc(life, func() { _ = server.Close() })
	s.workers.Go(func() { _ = server.Serve(l) })
	s.demos[id] = runningDemo{url: "http://" + l.Addr().String(), stop: stop}
	return nil
}
