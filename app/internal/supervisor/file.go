package supervisor

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/aap-mcp/aap-mcp/server/config"
)

// acceptedName is a second settings file, which holds the loosenings that the
// person said yes to. It lets an edit made while the app was off be held too.
const acceptedName = "accepted.yaml"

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
	written, err := config.Load(f.path, nil)
	var next Reading
	if err == nil {
		next, err = ReadSettings(f.path, f.env)
	}
	if err != nil {
		f.err = err
		// A switch may have been turned off meanwhile.
		f.settings, _ = config.Restrain(loadAccepted(f.path, f.env), f.settings)
		return
	}
	f.err = f.record(written.Settings, next.Production)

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
// keeps its last one for each, or the next would pass as the first.
func blankAddresses(settings config.Settings) map[string]string {
	keys := map[string]string{}
	for _, instance := range settings.AllInstances() {
		if instance.URL == "" {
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
	if !yes {
		kept, _ := config.Restrain(accepted, f.written)
		return config.SaveRestrained(f.path, f.written, kept, f.fixed)
	}
	skip := blankAddresses(f.written)
	if f.written.Production {
		// A remembered address would go on marking the other instances there.
		delete(skip, f.written.AllInstances()[0].Key(config.FieldURL))
	}
	maps.Copy(skip, f.fixed)
	return config.SaveRestrained(f.accepted, accepted, f.written, skip)
}
