package supervisor

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/aap-mcp/aap-mcp/server/config"
)

// acceptedName is a second settings file, which holds the loosenings that the
// person said yes to. It lets an edit made while the app was off be held too.
const acceptedName = "accepted.yaml"

// undoneName holds the settings file as it was before the last Undo.
const undoneName = "undone.yaml"

// settingsFile is aap-mcp.yaml, less any loosening that waits for a yes.
type settingsFile struct {
	path, accepted string
	env            config.Env

	settings config.Settings // the last good ones, restrained
	written  config.Settings // what the file alone said then
	fixed    map[string]string
	warnings []string
	loaded   bool // the file was good at least once
	held     Held
	moving   map[string]bool // by instance ID, as Reading.Moving
	err      error
}

func newSettingsFile(path string, env config.Env) settingsFile {
	f := settingsFile{path: path, accepted: acceptedFile(path), env: env, settings: config.Defaults()}
	// While a file is broken from the start, the window shows what the variables say.
	if loaded, err := config.Load("", env); err == nil {
		f.settings = loaded.Settings
		f.fixed = loaded.Fixed
	}
	return f
}

// Reading is a settings file as the app takes it.
type Reading struct {
	config.Loaded          // what is in force
	Held          []string // the loosenings that wait for a yes

	asked config.Settings // as it would be after that yes
}

// Moving reports whether an edit waits for a yes that gives an instance another
// address, or puts another instance in its place.
func (r Reading) Moving(id string) bool {
	inForce, _ := r.FindInstance(id)
	asked, _ := r.asked.FindInstance(id)
	return asked.URL != inForce.URL || asked.ID != inForce.ID
}

// ReadSettings returns what the app runs with, given this file. It changes nothing.
func ReadSettings(file string, env config.Env) (Reading, error) {
	loaded, err := config.Load(file, env)
	if err != nil {
		return Reading{}, err
	}
	r := Reading{Loaded: loaded, asked: loaded.Settings}
	// Variables are no edit, so both sides have them.
	r.Settings, r.Held = config.Restrain(loadAccepted(file, env), r.asked)
	for _, instance := range r.AllInstances() {
		// Whoever made the edit may take it to be in force, so the old server gets no write.
		if r.Moving(instance.ID) {
			r.Settings = r.WithWrites(instance.ID, false)
		}
	}
	return r, nil
}

func acceptedFile(file string) string { return filepath.Join(filepath.Dir(file), acceptedName) }

// loadAccepted takes a damaged record as one that accepts nothing.
func loadAccepted(file string, env config.Env) config.Settings {
	for _, name := range []string{acceptedFile(file), ""} {
		if loaded, err := config.Load(name, env); err == nil {
			return loaded.Settings
		}
	}
	return config.Defaults()
}

func (f *settingsFile) load() {
	written, next, err := f.read()
	var unrecorded error
	if err == nil {
		unrecorded = f.record(written.Settings, next.Production)
		next, err = ReadSettings(f.path, f.env) // with what is now on record
	}
	if err != nil {
		f.err = err
		// A switch may have been turned off meanwhile.
		f.settings, _ = config.Restrain(loadAccepted(f.path, f.env), f.settings)
		return
	}
	f.err = unrecorded

	_, looser := config.Restrain(f.written, written.Settings) // the sentences leave out a proxy's password
	if len(looser) > 0 || !slices.Equal(next.Held, f.held.Changes) {
		f.held = Held{ID: f.held.ID + 1, Changes: next.Held}
	}
	f.settings = next.Settings
	f.written = written.Settings
	f.fixed = next.Fixed
	f.warnings = next.Warnings
	f.loaded = true
	f.moving = map[string]bool{}
	for _, instance := range next.AllInstances() {
		f.moving[instance.ID] = next.Moving(instance.ID)
	}
}

// read returns what the file alone says, and what the app makes of it.
func (f *settingsFile) read() (config.Loaded, Reading, error) {
	written, err := config.Load(f.path, nil)
	if err != nil {
		return config.Loaded{}, Reading{}, err
	}
	reading, err := ReadSettings(f.path, f.env)
	return written, reading, err
}

// record accepts what needs no yes. So what the file tightens needs a new one
// before it is loosened again. marked is the default instance's production mark
// as in force, which may rest on an address that only a variable gives.
func (f *settingsFile) record(written config.Settings, marked bool) error {
	if _, err := config.Load(f.accepted, nil); err != nil {
		_ = os.Remove(f.accepted) // or no later yes could be saved
	}
	accepted := loadAccepted(f.path, nil)
	kept, _ := config.Restrain(accepted, written)
	kept.Production = kept.Production || marked
	return config.SaveRestrained(f.accepted, accepted, kept, blankAddresses(kept))
}

// blankAddresses returns the keys of the addresses that settings lack. The record
// keeps its last one for each, or the next would pass as the first. Beside added
// instances no address passes as the first, so there the record keeps none.
func blankAddresses(settings config.Settings) map[string]string {
	keys := map[string]string{}
	for _, instance := range settings.AllInstances() {
		hasOthers := instance.Kind.Several && len(settings.Instances) > 0
		if instance.URL == "" && !hasOthers {
			keys[instance.Key(config.FieldURL)] = "blank"
		}
	}
	return keys
}

// answer accepts the held edit with this ID, or undoes it in the file.
func (f *settingsFile) answer(id int, yes bool) error {
	f.load()
	if f.err != nil {
		return f.err
	}
	if id != f.held.ID {
		return errors.New("the settings file changed again; review the new edit")
	}
	accepted := loadAccepted(f.path, nil)
	// What a variable overrides was not shown, so the answer is not about it.
	if yes {
		skip := blankAddresses(f.written)
		maps.Copy(skip, f.fixed)
		return config.SaveRestrained(f.accepted, accepted, f.written, skip)
	}
	if err := f.keepUndone(); err != nil {
		return fmt.Errorf("nothing was undone, since no copy of the edit could be kept: %w", err)
	}
	kept, _ := config.Restrain(accepted, f.written)
	return config.SaveRestrained(f.path, f.written, kept, f.fixed)
}

// keepUndone copies the file, since undoing an edit can delete whole instances from it.
func (f *settingsFile) keepUndone() error {
	text, err := os.ReadFile(f.path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) { // deleting the file is an edit too
		return err
	}
	return os.WriteFile(filepath.Join(filepath.Dir(f.path), undoneName), text, 0o600)
}
