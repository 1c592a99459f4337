package doctor

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode"

	"github.com/aap-mcp/aap-mcp/app/internal/keychain"
	"github.com/aap-mcp/aap-mcp/app/internal/supervisor"
	"github.com/aap-mcp/aap-mcp/server"
)

// report prints each finding as it is made, since some checks wait for the network.
type report struct {
	out    io.Writer
	failed bool
}

func (r *report) ok(topic, finding string)        { r.line("ok", topic, finding, "") }
func (r *report) skip(topic, finding string)      { r.line("-", topic, finding, "") }
func (r *report) warn(topic, finding, fix string) { r.line("warn", topic, finding, fix) }

func (r *report) fail(topic, finding, fix string) {
	r.failed = true
	r.line("FAIL", topic, finding, fix)
}

func (r *report) line(mark, topic, finding, fix string) {
	fmt.Fprintf(r.out, "%-4s  %-15s %s\n", mark, topic, plain(finding))
	if fix != "" {
		fmt.Fprintf(r.out, "%22s%s\n", "Fix: ", plain(fix))
	}
}

// plain keeps text from a server or a file from steering the terminal.
func plain(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) {
			return r
		}
		return ' '
	}, text)
}

// Describe puts a connection in one line.
func Describe(c server.Connection) string {
	if c.State == server.Connected {
		return plain(strings.TrimSuffix(fmt.Sprintf("%s as %s, %s", c.URL, c.User, c.Version), ", "))
	}
	return plain(strings.TrimSuffix(fmt.Sprintf("%s: %s: %s", c.URL, c.State, c.Detail), ": "))
}

func login(service supervisor.Service) string {
	if service == supervisor.Woodpecker {
		return "aap-mcp login --woodpecker"
	}
	return "aap-mcp login"
}

// Remedy says what to do about a connection that is in state.
func Remedy(service supervisor.Service, state server.State) string {
	switch state {
	case server.NotSetUp:
		return "Open the app, or run: " + login(service) + " --url ADDRESS"
	case server.NoToken:
		return "Run: " + login(service)
	case server.Rejected:
		return fmt.Sprintf("Make a new token in %s, then run: %s", service, login(service))
	case server.Untrusted:
		return "Choose the PEM file of the authority that signed the certificate, on the app's Services page."
	}
	return "Check the address, the network and any VPN. If you reach it through a proxy, name that on the app's Services page."
}

// KeychainRemedy says what to do about an error from the keychain.
func KeychainRemedy(service supervisor.Service, err error) string {
	switch {
	case errors.Is(err, keychain.ErrNone):
		return Remedy(service, server.NoToken)
	case errors.Is(err, keychain.ErrLocked):
		return "Unlock it, in the app's window or your desktop's password manager."
	}
	return keychain.Remedy + " On a machine with no desktop, use aap-mcp serve."
}
