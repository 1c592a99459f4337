package supervisor

import (
	"cmp"
	"errors"
	"strings"

	"github.com/aap-mcp/aap-mcp/app/internal/keychain"
	"github.com/aap-mcp/aap-mcp/server/config"
)

// This file changes an instance's address from the window. What the person
// allowed was for the old server, and what they protected stays protected.
// Its methods expect s.mu to be held.

var errMoving = errors.New("another address for this instance waits for your yes; accept or undo that edit first")

// atAddress returns an instance as it would be at an address that a person typed, if it may go there.
func (s *Supervisor) atAddress(instance config.Instance, typed string) (target config.Instance, err error) {
	target = instance
	target.URL, err = CleanAddress(typed)
	switch {
	case err != nil:
		return target, err
	case !ownsEntry(s.file.settings, target):
		return target, errors.New("another service has this address; enter the one of " + instance.Label)
	case keychain.EntryOf(target) == keychain.EntryOf(instance):
		return instance, nil
	case s.file.moving[instance.ID]:
		return target, errMoving
	}
	return target, s.file.checkFree(instance.Key(config.FieldURL))
}

// move saves the address last, so that a failure leaves nothing looser. It returns what else it changed.
func (s *Supervisor) move(id, address string) (notes []string, err error) {
	instance, _ := s.file.settings.FindInstance(id)
	if _, err := s.atAddress(instance, address); err != nil {
		return nil, err
	}
	// The record has the last address even where the file has none now.
	last, _ := loadAccepted(s.file.path, nil).FindInstance(id)
	if earlier := cmp.Or(instance.URL, last.URL); earlier != "" && earlier != address {
		notes, err = s.leaveServer(instance)
	}
	if err == nil {
		err = s.saveField(instance, config.FieldURL, address)
	}
	return notes, err
}

func (s *Supervisor) leaveServer(instance config.Instance) (notes []string, err error) {
	key := instance.Key(config.FieldWrites)
	// A variable that hides the file's switch today may be gone tomorrow, so this passes over it.
	if written, _ := s.file.written.FindInstance(instance.ID); written.AllowWrites {
		err = s.file.inBoth(func(file string) error { return config.Set(file, false, strings.Split(key, ".")...) })
	}
	_, forAnHour := s.hours[instance.ID]
	switch variable := s.file.fixed[key]; {
	case instance.AllowWrites && variable != "":
		notes = append(notes, "Write access is on at the new address too, since the variable "+variable+" fixes it.")
	case instance.AllowWrites || forAnHour:
		notes = append(notes, "Write access is now off, since you gave it for the earlier address.")
	}
	if instance.IgnoreCertificateErrors {
		notes = append(notes, "Certificates are not checked at the new address either.")
	}
	if instance.Production {
		notes = append(notes, "It is still marked as production.")
	}
	if err == nil && instance.MarkedBy != "" {
		err = s.saveField(instance, config.FieldProduction, true)
	}
	if err == nil {
		err = s.keepMarksAround(instance)
	}
	return notes, err
}

// keepMarksAround gives a production mark of its own to each instance that has it from one that is leaving.
func (s *Supervisor) keepMarksAround(leaving config.Instance) error {
	for _, other := range s.file.settings.AllInstances() {
		if other.MarkedBy != leaving.ID {
			continue
		}
		if err := s.saveField(other, config.FieldProduction, true); err != nil {
			return err
		}
	}
	return nil
}
