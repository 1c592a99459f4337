package autostart

import (
	"errors"

	"golang.org/x/sys/windows/registry"
)

const (
	runKey = `Software\Microsoft\Windows\CurrentVersion\Run`
	name   = "aap-mcp"
)

func withKey(use func(registry.Key) error) error {
	key, _, err := registry.CreateKey(registry.CURRENT_USER, runKey, registry.QUERY_VALUE|registry.SET_VALUE)
	if err != nil {
		return err
	}
	defer key.Close()
	return use(key)
}

// Enabled reports whether the login item exists.
func Enabled() bool {
	return withKey(func(key registry.Key) error {
		_, _, err := key.GetStringValue(name)
		return err
	}) == nil
}

func add(program string) error {
	return withKey(func(key registry.Key) error { return key.SetStringValue(name, `"`+program+`" `+flag) })
}

func lacksFlag(program string) bool {
	var command string
	_ = withKey(func(key registry.Key) (err error) {
		command, _, err = key.GetStringValue(name)
		return err
	})
	return command == `"`+program+`"`
}

func remove() error {
	err := withKey(func(key registry.Key) error { return key.DeleteValue(name) })
	if errors.Is(err, registry.ErrNotExist) {
		return nil
	}
	return err
}
