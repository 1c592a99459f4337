package supervisor

import (
	"errors"
	"fmt"
	"strings"

	"github.com/aap-mcp/aap-mcp/app/internal/keychain"
	"github.com/aap-mcp/aap-mcp/server/config"
)

// SetField saves one setting of an instance and puts it in force. It counts as the person's yes.
func (s *Supervisor) SetField(id string, field config.Field, value any) error {
	return s.change(func() error {
		instance, err := s.findInstance(id)
		switch {
		case err != nil:
			return err
		case field == config.FieldURL || field == config.FieldWrites:
			return fmt.Errorf("%s is not set by itself; use Connect or SetWrites", field)
		case field == config.FieldProduction && value == false && instance.MarkedBy != "":
			marker, _ := s.findInstance(instance.MarkedBy)
			return fmt.Errorf("the mark comes from %s, which has the same address; take it off there", marker.Label)
		}
		return s.saveField(instance, field, value)
	})
}

// saveField expects s.mu to be held.
func (s *Supervisor) saveField(instance config.Instance, field config.Field, value any) error {
	key := instance.Key(field)
	if key == "" {
		return fmt.Errorf("%s has no setting %s", instance.Label, field)
	}
	return s.file.set(value, strings.Split(key, ".")...)
}

// addedInstance is enough of an instance to name its keychain entry.
func addedInstance(name, address string) config.Instance {
	instance := config.Instance{ID: name, Kind: config.Kind{Several: true}}
	instance.URL = address
	return instance
}

// AddInstance adds an instance with no token, and with write access off. Its name is its ID.
func (s *Supervisor) AddInstance(name, address string) error {
	name = strings.TrimSpace(name)
	check := func(*task) (err error) {
		if err := s.file.checkName(name); err != nil {
			return err
		}
		address, err = CleanAddress(address)
		return err
	}
	return s.runTask("", name, check, func(t *task) error {
		if !t.demo {
			// An instance of this name that was removed in the file has left its token
			// behind. It is not revoked, since a rename that was cut short leaves a copy too.
			err := s.store.Keychain.Delete(s.ctx, keychain.EntryOf(addedInstance(name, address)))
			if keychainFailed(err) {
				return fmt.Errorf("nothing was added, since the instance needs a place for its token: %w", err)
			}
		}
		return s.commit(t, func() error { return s.file.addInstance(name, address) })
	})
}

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
	s.stats.Rename(instance.Label, name)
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

// RemoveInstance removes an instance and forgets its token. The default one stays, with no address.
func (s *Supervisor) RemoveInstance(id string) error {
	check := func(t *task) error {
		_, err := s.file.changeable(id)
		if err == nil && t.demo && !t.instance.Added() {
			return errors.New("the demo always has its first instance")
		}
		return err
	}
	return s.runTask(id, "", check, func(t *task) error {
		err := s.commit(t, func() error {
			if err := s.keepMarksAround(t.instance); err != nil {
				return err
			}
			return s.file.removeInstance(t.instance.ID)
		})
		stays := s.Snapshot().Instance(t.instance.ID).URL != ""
		if t.demo || err != nil && (stays || s.ctx.Err() != nil) {
			return err
		}
		if leftUndone := s.discardToken(t.settings, t.instance); leftUndone != nil {
			return errors.Join(err, fmt.Errorf("the instance is removed, but %w", leftUndone))
		}
		return err
	})
}
