package keychain

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/godbus/dbus/v5"
	secrets "github.com/zalando/go-keyring/secret_service"
)

// ChildCommand is the hidden command that runs Serve. go-keyring shares its bus
// connection with the tray, where one unlock prompt breaks the icon for good,
// and its calls cannot be cancelled. A child process cures both.
const ChildCommand = "keychain-child"

// Remedy says what to do about ErrUnavailable.
const Remedy = "Start a keychain, such as GNOME Keyring, KWallet or KeePassXC."

// self still names this program after an upgrade has replaced its file.
const self = "/proc/self/exe"

var states = []error{ErrNone, ErrLocked, ErrUnavailable}

type reply struct {
	Token string
	Error string // begins with the text of one of states
}

func dispatch(ctx context.Context, r request) (string, error) {
	input, _ := json.Marshal(r)
	cmd := exec.CommandContext(ctx, self, ChildCommand)
	cmd.Args[0] = os.Args[0]
	cmd.Stdin = bytes.NewReader(input)
	output, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%w: its process failed: %w", ErrUnavailable, err)
	}
	var answer reply
	if json.Unmarshal(output, &answer) != nil {
		return "", fmt.Errorf("%w: its process gave no answer", ErrUnavailable)
	}
	for _, state := range states {
		if detail, ok := strings.CutPrefix(answer.Error, state.Error()); ok {
			return "", fmt.Errorf("%w%s", state, detail)
		}
	}
	return answer.Token, nil
}

// Serve answers one request from the parent process, which must be this
// program, so that the command is no handy way to print a token.
func Serve(in io.Reader, out io.Writer) error {
	child, _ := os.Stat(self)
	parent, _ := os.Stat(fmt.Sprintf("/proc/%d/exe", os.Getppid()))
	if !os.SameFile(child, parent) {
		return errors.New("only aap-mcp itself runs this command; use login, logout or doctor")
	}
	var r request
	if json.NewDecoder(in).Decode(&r) != nil {
		return errors.New("the request cannot be read")
	}
	token, err := serve(r)
	answer := reply{Token: token}
	if err != nil {
		answer.Error = err.Error()
	}
	return json.NewEncoder(out).Encode(answer)
}

func serve(r request) (string, error) {
	// Left to itself, go-keyring would launch a bus that nothing ever stops.
	bus, err := dbus.SessionBusPrivateNoAutoStartup()
	if err != nil {
		return "", fmt.Errorf("%w: there is no D-Bus session; run this in a desktop session", ErrUnavailable)
	}
	_ = bus.Close()

	state := lockState()
	switch {
	case errors.Is(state, ErrUnavailable),
		errors.Is(state, ErrLocked) && r.Op == opGet,
		errors.Is(state, ErrNone) && r.Op != opSet:
		return "", state
	}
	token, err := r.run()
	if errors.Is(err, ErrUnavailable) {
		// A dismissed prompt is an untyped error, so look again.
		switch state := lockState(); {
		case errors.Is(state, ErrLocked):
			return "", state
		case errors.Is(state, ErrNone):
			const why = "it has no default keyring; create one in your desktop's password manager"
			return "", fmt.Errorf("%w: %s", ErrUnavailable, why)
		}
	}
	return token, err
}

// lockState is nil for an open keyring and ErrNone where none was created yet. It never prompts.
func lockState() error {
	client, err := secrets.NewSecretService()
	if err == nil {
		_, err = client.Object("org.freedesktop.secrets", "/org/freedesktop/secrets").
			GetProperty("org.freedesktop.Secret.Service.Collections")
	}
	if err != nil {
		const why = "no Secret Service answers; install and start one, such as gnome-keyring"
		return fmt.Errorf("%w: %s (%w)", ErrUnavailable, why, err)
	}
	locked, err := client.GetLoginCollection().GetProperty("org.freedesktop.Secret.Collection.Locked")
	var refusal dbus.Error
	switch {
	case errors.As(err, &refusal) && slices.Contains(noSuchObject, refusal.Name):
		return ErrNone
	case err != nil:
		return fmt.Errorf("%w: %w", ErrUnavailable, err)
	case locked.Value() == true:
		return ErrLocked
	}
	return nil
}

// noSuchObject lists how services say that a collection does not exist.
var noSuchObject = []string{
	"org.freedesktop.DBus.Error.UnknownMethod",
	"org.freedesktop.DBus.Error.UnknownObject",
	"org.freedesktop.Secret.Error.NoSuchObject",
}
