package supervisor

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/config"
)

// This file saves what the person chooses in the app. That is a yes already, so
// it goes into the settings file and into the record of what was accepted.

func (f *settingsFile) set(value any, key ...string) error {
	name := strings.Join(key, ".")
	if err := f.checkFree(name); err != nil {
		return err
	}
	err := config.Set(f.path, value, key...)
	switch {
	case !config.Restrains(name):
	case err == nil:
		err = config.Set(f.accepted, value, key...)
	case tightens(key, value):
		// The choice must hold though the file could not be saved. Once the record
		// has it, the file's value waits for a new yes. A record that cannot be
		// saved either is removed, which takes every yes back.
		if config.Set(f.accepted, value, key...) != nil && value != true {
			_ = os.Remove(f.accepted)
		}
	}
	return err
}

// tightens reports whether a switch is being put to its safe side.
func tightens(key []string, value any) bool {
	if key[len(key)-1] == string(config.FieldProduction) {
		return value == true
	}
	return value == false || fmt.Sprint(value) == string(config.ConfirmWrites)
}

func (f *settingsFile) checkFree(key string) error {
	if variable := f.fixed[key]; variable != "" {
		return fmt.Errorf("the variable %s fixes this setting; start the app without it to change it here", variable)
	}
	return nil
}

// inBoth makes one change in the settings file, and then in the record.
func (f *settingsFile) inBoth(change func(file string) error) error {
	if err := change(f.path); err != nil {
		return err
	}
	return change(f.accepted)
}

// checkName refuses the name of an instance that waits for a yes, too.
func (f *settingsFile) checkName(name string) error {
	if err := config.CheckInstanceName(f.settings, name); err != nil {
		return err
	}
	return config.CheckInstanceName(f.written, name)
}

func (f *settingsFile) addInstance(name, address string) error {
	if err := f.checkName(name); err != nil {
		return err
	}
	return f.set(address, "instances", name, string(config.FieldURL))
}

// renameInstance changes an added instance's ID too. The default one keeps its ID.
func (f *settingsFile) renameInstance(id, name string) error {
	instance, err := f.changeable(id)
	if err != nil {
		return err
	}
	if !instance.Answers(name) {
		if err := f.checkName(name); err != nil {
			return err
		}
	}
	if !instance.Added() {
		return f.set(name, "instance_name")
	}
	return f.inBoth(func(file string) error { return config.RenameInstance(file, id, name) })
}

// removeInstance clears the default instance's keys, so that the next server there starts afresh.
func (f *settingsFile) removeInstance(id string) error {
	instance, err := f.changeable(id)
	if err != nil {
		return err
	}
	if instance.Added() {
		return f.inBoth(func(file string) error { return config.Unset(file, "instances", id) })
	}
	address := instance.Key(config.FieldURL)
	if err := f.checkFree(address); err != nil {
		return err
	}
	// The mark goes after the address, so that a failure between them leaves it on.
	keys := []string{instance.Key(config.FieldWrites), address, instance.Key(config.FieldProduction), "instance_name"}
	for _, key := range append(keys, unsharedKeys(f.settings, instance)...) {
		if err := f.inBoth(func(file string) error { return config.Unset(file, key) }); err != nil {
			return err
		}
	}
	return nil
}

// unsharedKeys returns those of an instance's confirm, TLS settings and proxy that no service in use shares.
func unsharedKeys(settings config.Settings, instance config.Instance) []string {
	var keys []string
	for _, field := range []config.Field{
		config.FieldConfirm, config.FieldIgnoreCertificates, config.FieldCAFile, config.FieldProxy,
	} {
		shares := func(other config.Instance) bool {
			return other.ID != instance.ID && other.InUse() && other.Key(field) == instance.Key(field)
		}
		if !slices.ContainsFunc(settings.AllInstances(), shares) {
			keys = append(keys, instance.Key(field))
		}
	}
	return keys
}

// changeable finds an instance that can be renamed or removed.
func (f *settingsFile) changeable(id string) (config.Instance, error) {
	instance, found := f.settings.FindInstance(id)
	switch {
	case !found:
		return instance, fmt.Errorf("there is no instance %q any more", id)
	case !instance.Kind.Several:
		return instance, fmt.Errorf("%s has only one instance; switch it off instead", instance.Label)
	case f.moving[instance.ID]:
		return instance, errors.New("an edit of this instance waits for your yes; accept or undo it first")
	}
	return instance, nil
}
