package server

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"

	"github.com/aap-mcp/aap-mcp/server/config"
	"github.com/aap-mcp/aap-mcp/server/internal/instance"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
)

// runningInstance is an instance that is served, with the means to end its workers.
type runningInstance struct {
	*instance.Instance
	stop context.CancelFunc
}

// apply makes settings take effect, together with what storeTokens does to s.tokens.
func (s *Server) apply(settings config.Settings, storeTokens func()) error {
	settings, nameErr := withoutNameClashes(settings)
	var err error
	s.skills.Configure(settings.Skills, s.hasWindow())
	s.update(func() {
		s.given = settings
		storeTokens()
		err = s.configure()
	})
	return errors.Join(nameErr, err)
}

// withoutNameClashes leaves out each added instance whose name another has,
// since tokens and calls find their instance by name. Only settings that a
// program has built itself can have one.
func withoutNameClashes(settings config.Settings) (config.Settings, error) {
	added := settings.Instances
	settings.Instances = nil
	var clashes []error
	for _, i := range added {
		if _, taken := settings.FindInstance(i.Name); taken || i.Name == "" {
			clashes = append(clashes, fmt.Errorf("the instance %q needs a name that no other instance has", i.Name))
		} else {
			settings.Instances = append(settings.Instances, i)
		}
	}
	return settings, errors.Join(clashes...)
}

// configure starts, changes and stops instances to suit s.given and s.tokens. s.mu is held.
func (s *Server) configure() error {
	settings, demoErr := s.withDemos(s.given)
	s.settings = settings
	s.masks = scrub.NewRules(settings.MaskNames, settings.ShowNames)
	all := settings.AllInstances()
	s.tokens.dropRemoved(s.given.AllInstances())
	secrets := s.secrets(all)

	troubles := []error{demoErr}
	served := map[string]bool{}
	for _, wanted := range all {
		if !s.serves(wanted) {
			continue
		}
		served[wanted.ID] = true
		if running, ok := s.running[wanted.ID]; ok {
			running.Configure(s.configOf(wanted, secrets))
		} else {
			s.running[wanted.ID] = s.start(s.configOf(wanted, secrets))
		}
		troubles = append(troubles, caFileError(s.running[wanted.ID].State()))
	}
	for id, running := range s.running {
		if !served[id] {
			running.stop()
			delete(s.running, id)
		}
	}
	return errors.Join(troubles...)
}

// serves reports whether any caller can reach an instance. All but the default
// one need a client key, and the other services need a window too.
func (s *Server) serves(i config.Instance) bool {
	_, known := serviceOf(i.Kind)
	switch {
	case !known || !i.Enabled:
		return false
	case i.Added():
		return s.options.Client != nil
	}
	return i.ID == config.DefaultInstance || s.hasWindow()
}

func (s *Server) start(c instance.Config) runningInstance {
	service, _ := serviceOf(c.Kind)
	live := instance.New(c, instance.Options{
		Open: service.Open, Logger: s.options.Logger, Observe: s.metrics.Upstream, OnChange: s.refresh,
	})
	life, stop := context.WithCancel(s.life)
	if life.Err() == nil {
		s.workers.Go(func() { live.Run(life) })
	}
	return runningInstance{live, stop}
}

func (s *Server) configOf(i config.Instance, secrets []string) instance.Config {
	credential := s.tokens.of(i)
	if s.isDemo() {
		credential = demoCredential(i)
	}
	c := instance.Config{
		Instance: i, Settings: s.settings, CacheDir: s.options.CacheDir, Journal: s.journal, Secrets: secrets,
		Token: credential.Token, TokenErr: credential.Err, TokenPending: errors.Is(credential.Err, ErrTokenPending),
	}
	if i.ID == config.DefaultInstance {
		c.SpareToken = s.options.DefaultBearer
	}
	return c
}

// secrets are the tokens and proxy passwords of all instances, whether or not those are served.
func (s *Server) secrets(all []config.Instance) []string {
	secrets := []string{s.options.DefaultBearer}
	for _, stored := range s.tokens {
		secrets = append(secrets, stored.Token)
	}
	for _, i := range all {
		if proxy, err := url.Parse(i.Proxy); err == nil {
			password, _ := proxy.User.Password()
			secrets = append(secrets, password)
		}
	}
	return slices.DeleteFunc(secrets, func(secret string) bool { return secret == "" })
}

// caFileError is nil for an instance that shares the default one's file, so that a fault is told once.
func caFileError(st *instance.State) error {
	switch {
	case st.ID == config.DefaultInstance:
		return st.ClientErr
	case st.Added() && st.ClientErr != nil:
		return fmt.Errorf("%s: %w", st.Key(config.FieldCAFile), st.ClientErr)
	}
	return nil
}
