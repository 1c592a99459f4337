// Package keychaintest gives a test a private session bus and a real gnome-keyring.
package keychaintest

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/godbus/dbus/v5"
)

// The bus starts no service on demand, so none of the machine's can appear on it.
const busConfig = `<busconfig><type>session</type><listen>unix:tmpdir=/tmp</listen>
<policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>`

// Session is a bus and a home folder, which the test's environment points at.
type Session struct {
	Home string
	Bus  *dbus.Conn
	t    *testing.T
}

// NewSession starts a bus with no service on it.
func NewSession(t *testing.T) *Session {
	t.Helper()
	s := &Session{Home: t.TempDir(), t: t}
	for name, folder := range map[string]string{
		"HOME": "", "XDG_RUNTIME_DIR": "",
		"XDG_CONFIG_HOME": ".config", "XDG_DATA_HOME": "data", "XDG_CACHE_HOME": "cache",
	} {
		t.Setenv(name, filepath.Join(s.Home, folder))
	}
	for _, name := range []string{"DISPLAY", "WAYLAND_DISPLAY", "GNOME_KEYRING_CONTROL"} {
		t.Setenv(name, "")
	}
	config := filepath.Join(s.Home, "bus.xml")
	s.check(os.WriteFile(config, []byte(busConfig), 0o600))
	cmd := exec.CommandContext(t.Context(), "dbus-daemon", "--config-file", config, "--nofork", "--print-address")
	out, err := cmd.StdoutPipe()
	s.check(err)
	s.start(cmd)
	address, err := bufio.NewReader(out).ReadString('\n')
	s.check(err)
	t.Setenv("DBUS_SESSION_BUS_ADDRESS", strings.TrimSpace(address))
	s.Bus, err = dbus.ConnectSessionBus()
	s.check(err)
	t.Cleanup(func() { _ = s.Bus.Close() })
	return s
}

// StartKeyring starts gnome-keyring, with an unlocked login keyring or with none.
func (s *Session) StartKeyring(create bool) *os.Process {
	s.t.Helper()
	cmd := exec.CommandContext(s.t.Context(), "gnome-keyring-daemon", "--foreground", "--components=secrets")
	if create {
		cmd.Args = append(cmd.Args, "--unlock")
		cmd.Stdin = strings.NewReader("test")
	}
	s.start(cmd)
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(10 * time.Millisecond) {
		_, err := s.Service().GetProperty("org.freedesktop.Secret.Service.Collections")
		if err == nil {
			return cmd.Process
		} else if time.Now().After(deadline) {
			s.t.Fatalf("gnome-keyring did not start: %v", err)
		}
	}
}

// Service is the Secret Service on the bus.
func (s *Session) Service() dbus.BusObject {
	return s.Bus.Object("org.freedesktop.secrets", "/org/freedesktop/secrets")
}

// Lock locks the login keyring.
func (s *Session) Lock() {
	s.t.Helper()
	login := []dbus.ObjectPath{"/org/freedesktop/secrets/collection/login"}
	s.check(s.Service().Call("org.freedesktop.Secret.Service.Lock", 0, login).Err)
}

func (s *Session) start(cmd *exec.Cmd) {
	s.t.Helper()
	if cmd.Err != nil && os.Getenv("CI") == "" {
		s.t.Skipf("%v; packaging/test.sh installs it", cmd.Err)
	}
	s.check(cmd.Start())
	s.t.Cleanup(func() { _ = cmd.Wait() })
}

func (s *Session) check(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}
