package supervisor

import (
	"time"

	"github.com/aap-mcp/aap-mcp/app/internal/keychain"
	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/config"
)

// describeTokens finds the scope and end of each new token, in the background. It expects s.mu to be held.
func (s *Supervisor) describeTokens() {
	for _, instance := range s.tokenHolders() {
		entry := keychain.EntryOf(instance)
		c := s.credentials[entry]
		if c.token == "" || c.described {
			continue
		}
		c.info = s.store.Made(c.token)
		c.described = true
		s.credentials[entry] = c
		if !c.info.Made {
			go s.askAboutToken(s.file.settings, instance, c.token)
		}
	}
}

func (s *Supervisor) askAboutToken(settings config.Settings, instance config.Instance, token string) {
	info, err := server.DescribeToken(s.ctx, settings, instance, token)
	_ = s.update(func() error {
		entry := keychain.EntryOf(instance)
		if c := s.credentials[entry]; c.token == token {
			c.info = info
			c.described = err == nil
			s.credentials[entry] = c
		}
		return nil
	})
}

// watchTokenEnds asks again where an instance was down, and has the window look at
// the date again, since the app may run for months.
func (s *Supervisor) watchTokenEnds() {
	for {
		select {
		case <-s.ctx.Done():
			return
		case <-time.After(15 * time.Minute):
		}
		_ = s.update(func() error {
			s.describeTokens()
			return nil
		})
	}
}
