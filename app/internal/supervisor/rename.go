package supervisor

import (
	"fmt"
	"strings"

	"github.com/aap-mcp/aap-mcp/app/internal/keychain"
	"github.com/aap-mcp/aap-mcp/server/config"
)

// RenameInstance gives an instance another name. Its token and its hour of write access stay with it.
func (s *Supervisor) RenameInstance(id, name string) error {
	name = strings.TrimSpace(name)
	check := func(t *task) error {
		_, err := s.file.changeable(id)
		if err != nil || t.instance.Answers(name) {
			return err
		}
		return s.file.checkName(name)
	}
	return s.runTask(id, name, check, func(t *task) error {
		if !t.instance.Added() { // it keeps its ID
			return s.commit(t, func() error { return s.file.renameInstance(t.instance.ID, name) })
		}
		from := keychain.EntryOf(t.instance)
		to := keychain.EntryOf(addedInstance(name, t.instance.URL))
		if t.demo || from == to {
			return s.commit(t, func() error { return s.saveName(t.instance, name) })
		}
		return s.renameWithToken(t, name, from, to)
	})
}

// saveName renames an added instance. It expects s.mu to be held.
func (s *Supervisor) saveName(instance config.Instance, name string) error {
	if err := s.file.renameInstance(instance.ID, name); err != nil {
		return err
	}
	s.process.stats.Rename(instance.Label, name)
	if hour, runs := s.hours[instance.ID]; runs {
		delete(s.hours, instance.ID)
		s.hours[name] = hour
	}
	return nil
}

// renameWithToken copies the token, saves the name and only then removes the old
// entry. So whichever step fails, the name in the file has the token.
func (s *Supervisor) renameWithToken(t *task, name string, from, to keychain.Entry) error {
	copied, err := s.copyToken(t.credential, from, to)
	if err != nil {
		return fmt.Errorf("nothing was renamed, since the token cannot be moved: %w", err)
	}
	err = s.commit(t, func() error {
		if err := s.saveName(t.instance, name); err != nil {
			return err
		}
		s.keep(to, copied)
		return nil
	})
	if err != nil {
		if !s.fileHas(name) { // if it has, the rename waits for a yes and either entry may be needed
			_ = s.store.Keychain.Delete(s.ctx, to) // AddInstance clears a copy that stays
		}
		return err
	}
	if err := s.store.Keychain.Delete(s.ctx, from); keychainFailed(err) {
		return fmt.Errorf("it is renamed, but a copy of its token stays in the keychain under the old name: %w", err)
	}
	return nil
}

// copyToken leaves at to what belongs at from, be that no token.
func (s *Supervisor) copyToken(known credential, from, to keychain.Entry) (credential, error) {
	token, err := s.store.Keychain.Unlock(s.ctx, from)
	if keychainFailed(err) {
		return credential{}, err
	}
	if known.unsaved {
		token = known.token
	}
	if token != "" && token != known.forgotten {
		return credential{token: token}, s.store.Keychain.Set(s.ctx, to, token)
	}
	if err := s.store.Keychain.Delete(s.ctx, to); keychainFailed(err) {
		return credential{}, err
	}
	return credential{err: keychain.ErrNone}, nil
}

func (s *Supervisor) fileHas(name string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	_, found := s.file.written.FindInstance(name)
	return found
}
