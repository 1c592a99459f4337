package supervisor

import (
	"errors"
	"fmt"
	"slices"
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
		if t.demo {
			return s.commit(t, func() error { return s.file.addInstance(name, address) })
		}
		added := addedInstance(name, address)
		entry := keychain.EntryOf(added)
		err := s.clearLeftover(t.settings, added)
		if keychainFailed(err) {
			return fmt.Errorf("nothing was added, since the instance needs a place for its token: %w", err)
		}
		return s.commit(t, func() error {
			s.keep(entry, credential{err: keychain.ErrNone}) // so that no slow read brings the earlier token
			return s.file.addInstance(name, address)
		})
	})
}

// clearLeftover discards the token of an earlier instance of this name, which was
// removed in the file. Its error is the keychain's.
func (s *Supervisor) clearLeftover(settings config.Settings, added config.Instance) error {
	entry := keychain.EntryOf(added)
	leftover, err := s.store.Keychain.Unlock(s.ctx, entry)
	if err != nil {
		return err
	}
	if s.inUse(leftover, settings) { // a rename that was cut short leaves a copy
		return s.store.Keychain.Delete(s.ctx, entry)
	}
	added.Kind = settings.AllInstances()[0].Kind
	retired, err := s.store.Forget(s.ctx, settings, added)
	if retired.Err != nil {
		s.opts.Logger.Warn("the token of an earlier instance is still valid", "instance", added.ID, "error", retired.Err)
	}
	return err
}

// inUse reports whether an instance has this token.
func (s *Supervisor) inUse(token string, settings config.Settings) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.ContainsFunc(settings.AllInstances(), func(instance config.Instance) bool {
		return s.credentials[keychain.EntryOf(instance)].token == token
	})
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
		var removed bool
		err := s.commit(t, func() error {
			err := s.keepMarksAround(t.instance)
			if err == nil {
				err = s.file.removeInstance(t.instance.ID)
			}
			s.file.load() // after an error too, the file may have been saved
			left, _ := s.file.settings.FindInstance(t.instance.ID)
			removed = left.URL == ""
			return err
		})
		if t.demo || !removed {
			return err
		}
		if leftUndone := s.discardToken(t.settings, t.instance); leftUndone != nil {
			return errors.Join(err, fmt.Errorf("the instance is removed, but %w", leftUndone))
		}
		return err
	})
}
