package supervisor

import (
	"errors"
	"fmt"
	"slices"

	"github.com/aap-mcp/aap-mcp/server/config"
)

var errDemo = errors.New("the demo leaves the keychain alone; leave the demo first")

// task is work on one instance that waits for the network or the keychain, and
// so runs without the lock. It holds what was so when it began.
type task struct {
	instance   config.Instance
	settings   config.Settings
	credential credential
	demo       bool

	newName string // one that the task is about to give to an instance
}

func (t *task) covers(name string) bool {
	return name != "" && (t.instance.Answers(name) || config.Instance{ID: t.newName}.Answers(name))
}

// runTask calls work, unless check refuses or another task has the same instance
// or name. Only check runs under the lock. id is empty for an instance yet to be added.
func (s *Supervisor) runTask(id, newName string, check, work func(*task) error) error {
	t := &task{newName: newName}
	err := s.update(func() (err error) {
		t.settings = s.file.settings
		t.demo = s.inDemo()
		if id != "" {
			t.instance, err = s.findInstance(id)
			t.credential = s.credentialOf(t.instance)
		}
		if err != nil {
			return err
		}
		if slices.ContainsFunc(s.tasks, func(other *task) bool { return other.covers(id) || other.covers(newName) }) {
			return errors.New("another change of this instance still waits for the keychain or the server; try later")
		}
		if err := check(t); err != nil {
			return err
		}
		s.tasks = append(s.tasks, t)
		return nil
	})
	if err != nil {
		return err
	}
	defer func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.tasks = slices.DeleteFunc(s.tasks, func(other *task) bool { return other == t })
	}()
	return work(t)
}

// commit is change for the outcome of a task. It refuses if the task's instance has gone or moved meanwhile.
func (s *Supervisor) commit(t *task, edit func() error) error {
	return s.change(func() error {
		now, _ := s.file.settings.FindInstance(t.instance.ID)
		if s.inDemo() != t.demo || now.ID != t.instance.ID || now.URL != t.instance.URL {
			return errors.New("the instance was changed meanwhile; look at it, and try again")
		}
		return edit()
	})
}

// findInstance expects s.mu to be held.
func (s *Supervisor) findInstance(id string) (config.Instance, error) {
	instance, found := s.file.settings.FindInstance(id)
	if !found {
		return instance, fmt.Errorf("there is no instance %q any more", id)
	}
	return instance, nil
}

// needsKeychain is the check of a task that is about a token.
func needsKeychain(t *task) error {
	switch {
	case t.demo:
		return errDemo
	case t.instance.ID == "":
		return errors.New("no instance was named")
	case t.instance.Kind.Local:
		return fmt.Errorf("%s has no address or token", t.instance.Label)
	}
	return nil
}
