package supervisor

import (
	"crypto/rand"
	"errors"
	"path/filepath"

	"github.com/aap-mcp/aap-mcp/app/internal/keychain"
)

// journalDir is empty in the demo, whose changes end with it.
func (s *Supervisor) journalDir() string {
	if s.inDemo() {
		return ""
	}
	return filepath.Join(s.opts.Dir, "journal")
}

// journalKey is server.Options.JournalKey. It makes a key only when the keychain has said that it
// holds none, since a new one would make every stored change unreadable.
func (s *Supervisor) journalKey(create bool) (string, error) {
	secret, err := s.opts.Keychain.Get(s.ctx, keychain.JournalKey)
	switch {
	case !errors.Is(err, keychain.ErrNone):
		return secret, err
	case !create:
		return "", nil
	}
	secret = rand.Text() + rand.Text()
	return secret, s.opts.Keychain.Set(s.ctx, keychain.JournalKey, secret)
}
