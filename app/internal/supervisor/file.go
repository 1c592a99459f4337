package supervisor

import (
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
	held     Held
	err      error
}

func newSettingsFile(path string, env config.Env) settingsFile {
	f := settingsFile{path: path, accepted: acceptedFile(path), env: env, settings: config.Defaults()}
	// A file that is broken from the start leaves the variables in force.
	if loaded, err := config.Load("", env); err == nil {
		f.settings, f.fixed = loaded.Settings, loaded.Fixed
	}
	return f
}

// ReadSettings returns what the app runs with, given this file, and the
// loosenings in it that wait for a yes. It changes nothing.
func ReadSettings(file string, env config.Env) (inForce config.Loaded, held []string, err error) {
	if inForce, err = config.Load(file, env); err != nil {
		return inForce, nil, err
	}
	accepted := loadAccepted(file, env) // variables count on both sides, since they are no edit
	held = config.Loosened(accepted, inForce.Settings)
	inForce.Settings = config.Restrain(accepted, inForce.Settings)
	return inForce, held, nil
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
	next, held, err := ReadSettings(f.path, f.env)
	if f.err = err; err != nil {
		return
	}
	written, err := config.Load(f.path, nil)
	if f.err = err; err != nil {
		return
	}
	if !reflect.DeepEqual(guarded(f.written), guarded(written.Settings)) || !slices.Equal(held, f.held.Changes) {
		f.held = Held{ID: f.held.ID + 1, Changes: held}
	}
	f.settings, f.written, f.fixed, f.warnings = next.Settings, written.Settings, next.Fixed, next.Warnings

	if _, err := config.Load(f.accepted, nil); err != nil {
		_ = os.Remove(f.accepted) // or no later yes could be saved
	}
	// What the file tightened needs a new yes before it is loosened again.
	accepted := loadAccepted(f.path, nil)
	f.err = copyGuarded(f.accepted, accepted, config.Restrain(accepted, f.written))
}

// set saves a choice that the person made in the app, so it needs no second yes.
func (f *settingsFile) set(value any, key ...string) error {
	name := strings.Join(key, ".")
	if err := f.checkFree(name); err != nil {
		return err
	}
	if err := config.Set(f.path, value, key...); err != nil {
		return err
	}
	if _, ok := guarded(f.settings)[name]; ok {
		return config.Set(f.accepted, value, key...)
	}
	return nil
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
	if yes {
		return copyGuarded(f.accepted, accepted, f.written)
	}
	return copyGuarded(f.path, f.written, config.Restrain(accepted, f.written))
}

// guarded returns, by config key, the settings that config.Loosened looks at.
func guarded(s config.Settings) map[string]any {
	confirm := s.Confirm
	if confirm == "" {
		confirm = config.ConfirmWrites
	}
	return map[string]any{
		KeyWrites:                s.AllowWrites,
		KeyConfirm:               string(confirm),
		KeyIgnoreCertificates:    s.IgnoreCertificateErrors,
		KeyCAFile:                s.CAFile,
		KeyWoodpeckerWrites:      s.Woodpecker.AllowWrites,
		KeyShell:                 s.Shell.Enabled,
		"shell.unasked_commands": append([]string{}, s.Shell.UnaskedCommands...),
		"shell.unasked_folders":  append([]string{}, s.Shell.UnaskedFolders...),
		"shell.banned_commands":  append([]string{}, s.Shell.BannedCommands...),
	}
}

// copyGuarded changes a file that says have into one whose guarded settings are want's.
func copyGuarded(file string, have, want config.Settings) error {
	old := guarded(have)
	for key, value := range guarded(want) {
		if reflect.DeepEqual(old[key], value) {
			continue
		}
		if err := config.Set(file, value, strings.Split(key, ".")...); err != nil {
			return err
		}
	}
	return nil
}
