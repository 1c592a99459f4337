// Package clients adds our entry to the configs of MCP clients, and removes it,
// leaving everything else in those files as it was.
package clients

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/aap-mcp/aap-mcp/app/internal/keys"
	"github.com/aap-mcp/aap-mcp/app/internal/place"
)

// State says how a client stands.
type State string

// The values of State.
const (
	NotInstalled State = "not installed"
	Found        State = "found"
	Registered   State = "registered"
	Stale        State = "stale"  // our entry is there but out of date; Register repairs it
	Broken       State = "broken" // the config cannot be read
)

// Status describes one client. Detail is the reason for State or, after a change, what the user does next.
type Status struct {
	ID, Name, Path string
	State          State
	Detail         string
}

// List reads every client's config afresh, since clients rewrite them.
func List(store *keys.Store) []Status {
	s, err := thisSystem()
	var list []Status
	for _, c := range table {
		if err != nil {
			list = append(list, Status{ID: c.id, Name: c.name, State: Broken, Detail: err.Error()})
		} else {
			list = append(list, s.status(store, c))
		}
	}
	return list
}

// Register gives a client a key and our entry, or repairs them.
func Register(store *keys.Store, id string) (Status, error) {
	return change(store, id, system.register)
}

// Unregister revokes a client's key and removes our entry.
func Unregister(store *keys.Store, id string) (Status, error) {
	return change(store, id, system.unregister)
}

func change(store *keys.Store, id string, do func(system, *keys.Store, client) (string, error)) (Status, error) {
	c, err := find(id)
	if err != nil {
		return Status{}, err
	}
	s, err := thisSystem()
	if err != nil {
		return Status{}, err
	}
	detail, err := do(s, store, c)
	status := s.status(store, c)
	if detail != "" {
		status.Detail = detail
	}
	return status, err
}

func (s system) register(store *keys.Store, c client) (detail string, err error) {
	if err := place.CheckLasting(s.program); err != nil {
		return "", err
	}
	if s.goos == "windows" && c.inAppData {
		if err := place.CheckUnpackaged(s.getenv); err != nil {
			return "", err
		}
	}
	path, _ := c.locate(s)
	detail = c.next
	err = edit(path, c.format, func(old entry) (entry, error) {
		if old != nil && !old.ours() {
			detail = fmt.Sprintf("The earlier entry named %s is kept in %s. %s", entryName, path+replacedSuffix, c.next)
		}
		_, err := store.Ensure(c.id, c.name)
		return s.entry(c, old), err
	})
	if err != nil {
		return "", err
	}
	return detail, nil
}

func (s system) unregister(store *keys.Store, c client) (detail string, err error) {
	// The key goes first, so that a config that cannot be edited still loses access.
	if err := store.Revoke(c.id); err != nil {
		return "", err
	}
	path, _ := c.locate(s)
	err = edit(path, c.format, func(old entry) (entry, error) {
		if !old.ours() {
			return old, nil
		}
		detail = c.next
		return nil, nil
	})
	if err != nil {
		return "", fmt.Errorf("the key is revoked, but the entry stays: %w", err)
	}
	return detail, nil
}

func (s system) status(store *keys.Store, c client) Status {
	path, folder := c.locate(s)
	status := Status{ID: c.id, Name: c.name, Path: path, State: Found}
	file, err := load(path, c.format)
	switch {
	case err != nil:
		status.State, status.Detail = Broken, err.Error()
	case file.entry.ours():
		status.State = Registered
		status.Detail = s.staleness(store, c, file)
		if status.Detail != "" {
			status.State = Stale
		}
	case file.entry != nil:
		status.Detail = "It has another entry named " + entryName + ", which registering replaces."
	case !exists(path) && !exists(folder):
		status.State = NotInstalled
	}
	return status
}

// staleness says why our entry will not work, or returns "".
func (s system) staleness(store *keys.Store, c client, file config) string {
	command, _ := file.entry["command"].(string)
	registered, err := os.Stat(command)
	self, _ := os.Stat(s.program)
	fleeting := place.CheckLasting(command)
	switch {
	case err != nil || !filepath.IsAbs(command):
		return fmt.Sprintf("Its entry starts %q, which is not the path of a program.", command)
	case fleeting != nil:
		return fleeting.Error() + "."
	case !os.SameFile(registered, self):
		return fmt.Sprintf("Its entry starts another copy of aap-mcp, %q.", command)
	case len(file.raw) != len(file.text) && !c.format.lenient():
		return "Its config begins with a byte-order mark, which the client may refuse."
	}
	s.program = command // a link to this program is as good
	if !file.entry.equal(s.entry(c, file.entry)) {
		return "Its entry was changed."
	}
	if key, err := store.Get(c.id); err != nil {
		return err.Error()
	} else if key.Secret == "" {
		return "Its key was revoked."
	}
	return ""
}
