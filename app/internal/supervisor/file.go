package supervisor

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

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
	moving   bool // the held edit has another address for AAP
	err      error
}

func newSettingsFile(path string, env config.Env) settingsFile {
	f := settingsFile{path: path, accepted: acceptedFile(path), env: env, settings: config.Defaults()}
	// While a file is broken from the start, the window shows what the variables say.
	if loaded, err := config.Load("", env); err == nil {
		f.settings, f.fixed = loaded.Settings, loaded.Fixed
	}
	return f
}

// Reading is a settings file as the app takes it.
type Reading struct {
	config.Loaded          // what is in force
	Held          []string // the loosenings that wait for a yes

	asked config.Settings // as it would be after that yes
}

// Moving reports whether another address for the service waits for a yes.
func (r Reading) Moving(service Service) bool { return service.URL(r.asked) != service.URL(r.Settings) }

// ReadSettings returns what the app runs with, given this file. It changes nothing.
func ReadSettings(file string, env config.Env) (Reading, error) {
	loaded, err := config.Load(file, env)
	if err != nil {
		return Reading{}, err
	}
	r := Reading{Loaded: loaded, asked: loaded.Settings}
	r.Settings, r.Held = restrain(loadAccepted(file, env), r.asked) // variables count on both sides, since they are no edit
	// Whoever made the edit may take it to be in force, so the old server gets no write.
	r.AllowWrites = r.AllowWrites && !r.Moving(AAP)
	r.Woodpecker.AllowWrites = r.Woodpecker.AllowWrites && !r.Moving(Woodpecker)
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
	var next Reading
	var unrecorded error
	written, err := config.Load(f.path, nil)
	if err == nil {
		unrecorded = f.record(written.Settings)
		next, err = ReadSettings(f.path, f.env)
	}
	if f.err = cmp.Or(err, unrecorded); err != nil {
		f.settings, _ = restrain(loadAccepted(f.path, f.env), f.settings) // a switch may have been turned off meanwhile
		return
	}
	if !reflect.DeepEqual(guarded(f.written), guarded(written.Settings)) || !slices.Equal(next.Held, f.held.Changes) {
		f.held = Held{ID: f.held.ID + 1, Changes: next.Held}
	}
	f.settings, f.written, f.fixed, f.warnings = next.Settings, written.Settings, next.Fixed, next.Warnings
	f.loaded, f.moving = true, next.Moving(AAP)
}

// record accepts what needs no yes. So what the file tightens needs a new one
// before it is loosened again.
func (f *settingsFile) record(written config.Settings) error {
	if _, err := config.Load(f.accepted, nil); err != nil {
		_ = os.Remove(f.accepted) // or no later yes could be saved
	}
	accepted := loadAccepted(f.path, nil)
	kept, _ := restrain(accepted, written)
	return f.accept(accepted, kept, nil)
}

// accept updates the record, but for the keys in skip. An address is never
// dropped from it, or the next one would pass as the first.
func (f *settingsFile) accept(accepted, next config.Settings, skip map[string]string) error {
	next.BaseURL = cmp.Or(next.BaseURL, accepted.BaseURL)
	next.Woodpecker.URL = cmp.Or(next.Woodpecker.URL, accepted.Woodpecker.URL)
	return copyGuarded(f.accepted, accepted, next, skip)
}

// set saves a choice that the person made in the app, so it needs no second yes.
func (f *settingsFile) set(value any, key ...string) error {
	name := strings.Join(key, ".")
	if err := f.checkFree(name); err != nil {
		return err
	}
	err := config.Set(f.path, value, key...)
	switch _, isGuarded := guarded(f.settings)[name]; {
	case !isGuarded:
	case err == nil:
		err = config.Set(f.accepted, value, key...)
	case value == false || value == string(config.ConfirmWrites):
		// Off must hold though the file says on. Taking the yes back does that, on a full disk by taking all back.
		if config.Set(f.accepted, value, key...) != nil {
			_ = os.Remove(f.accepted)
		}
	}
	return err
}

func (f *settingsFile) checkFree(key string) error {
	if variable := f.fixed[key]; variable != "" {
		return errors.New("the variable " + variable + " fixes this setting; start the app without it to change it here")
	}
	return nil
}

// answer accepts the held edit with this ID, or undoes it in the file.
func (f *settingsFile) answer(id int, yes bool) error {
	if f.load(); f.err != nil {
		return f.err
	}
	if id != f.held.ID {
		return errors.New("the settings file changed again; review the new edit")
	}
	accepted := loadAccepted(f.path, nil)
	// What a variable overrides was not shown, so the answer is not about it.
	if yes {
		return f.accept(accepted, f.written, f.fixed)
	}
	kept, _ := restrain(accepted, f.written)
	return copyGuarded(f.path, f.written, kept, f.fixed)
}

// copyGuarded changes a file that says have into one whose guarded settings are want's, but for the keys in skip.
func copyGuarded(file string, have, want config.Settings, skip map[string]string) error {
	old := guarded(have)
	for key, value := range guarded(want) {
		if skip[key] != "" || reflect.DeepEqual(old[key], value) {
			continue
		}
		if err := config.Set(file, value, strings.Split(key, ".")...); err != nil {
			return err
		}
	}
	return nil
}
