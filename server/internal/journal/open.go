package journal

import (
	"errors"
	"slices"
	"time"
)

// KeyFunc gives the secret that the files are encrypted under. With create, it
// makes one if there is none yet; without, it then returns nothing and no error.
type KeyFunc func(create bool) (secret string, err error)

// Open makes a journal that keeps its changes in dir. It reads nothing until Load.
func Open(dir string, key KeyFunc) *Journal {
	return &Journal{disk: &folder{dir: dir, key: key}}
}

// Load reads the changes of earlier starts, if it has not yet, and reports whether it has them.
// It may wait for the keychain.
func (j *Journal) Load() bool { return j.unlock(false) }

// Problem says why changes are kept only in memory, though they belong on the disk.
func (j *Journal) Problem() error {
	if j.disk == nil {
		return nil
	}
	if problem := j.disk.problem.Load(); problem != nil {
		return *problem
	}
	return nil
}

// unlock reports whether changes can be stored, and reads those that are when it first has the key.
// A computer with no working keychain can still write: its journal is then in memory.
func (j *Journal) unlock(create bool) bool {
	if j.disk == nil {
		return false
	}
	j.disk.unlocking.Lock()
	defer j.disk.unlocking.Unlock()
	if j.disk.cipher != nil {
		return true
	}
	j.disk.removeOlderThan(time.Now().Add(-maxAge))
	create = create || j.Problem() != nil // a change in memory waits for the key
	if !create && len(j.disk.files()) == 0 {
		return false // there is nothing to ask the keychain for
	}
	secret, err := j.disk.key(create)
	if err == nil && secret == "" && create {
		err = errors.New("no key was made")
	}
	if err == nil && secret != "" {
		err = j.disk.useSecret(secret)
	}
	if j.disk.cipher == nil {
		if create {
			j.disk.problem.Store(&err)
		}
		return false
	}

	earlier := j.disk.readAll()
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, e := range j.entries {
		j.moveToDisk(e)
	}
	j.disk.problem.Store(nil)
	j.entries = append(earlier, j.entries...)
	slices.SortStableFunc(j.entries, func(a, b *entry) int { return a.change.Time.Compare(b.change.Time) })
	j.prune(time.Now())
	return true
}

// moveToDisk stores a change that was made while there was no key. If that fails, it stays in memory. j.mu is held.
func (j *Journal) moveToDisk(e *entry) {
	change := e.change
	events := []event{{Begin: &change}}
	for index, step := range change.Steps {
		events = append(events, event{Index: index, Step: &step})
	}
	if change.State != Running {
		events = append(events, event{End: change.State})
	}
	moved := entry{stored: true}
	for _, ev := range events {
		if j.write(&moved, change.ID, ev) != nil {
			j.disk.remove(change.ID)
			return
		}
	}
	*e = moved
}
