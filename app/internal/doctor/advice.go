package doctor

import (
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"
	"time"

	"github.com/aap-mcp/aap-mcp/app/internal/keychain"
	"github.com/aap-mcp/aap-mcp/app/internal/supervisor"
	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/config"
)

// The words here are shared with login and logout.

// FindInstance looks up an instance that is in force. Its error lists those that are.
func FindInstance(loaded supervisor.Reading, name string) (config.Instance, error) {
	if instance, found := loaded.FindInstance(name); found {
		return instance, nil
	}
	var names []string
	for _, instance := range loaded.AllInstances() {
		names = append(names, instance.Name)
	}
	const unknown = "there is no instance %.80q; the known ones are %s. Add one on the app's Instances page.%s"
	return config.Instance{}, fmt.Errorf(unknown, name, strings.Join(names, ", "), Waiting(loaded))
}

// Waiting lists the edits that wait for a yes, each after a line break.
func Waiting(loaded supervisor.Reading) string {
	var lines string
	for _, change := range loaded.Held {
		lines += "\nThis waits for a yes in the app's window: " + Plain(change)
	}
	return lines
}

// Describe puts a connection in one line.
func Describe(c server.Connection) string {
	if c.State == server.Connected {
		return Plain(strings.TrimSuffix(fmt.Sprintf("%s as %s, %s", c.URL, c.User, c.Version), ", "))
	}
	return Plain(strings.TrimSuffix(fmt.Sprintf("%s: %s: %s", c.URL, c.State, c.Detail), ": "))
}

// Exposure says how others could read a secret on its way to an instance. It is empty if they cannot.
func Exposure(instance config.Instance, secret string) string {
	u, err := url.Parse(instance.URL)
	switch {
	case err != nil:
	case u.Scheme == "https" && instance.IgnoreCertificateErrors:
		return "certificates are not checked, so anyone on the way can read the " + secret
	case u.Scheme != "https" && u.Hostname() != "localhost" && !net.ParseIP(u.Hostname()).IsLoopback():
		return "the " + secret + " travels to " + u.Host + " unencrypted"
	}
	return ""
}

// Concern is something about a working token that will get in the way.
type Concern struct{ Finding, Fix string }

// Concerns lists them for an instance's token.
func Concerns(instance config.Instance, token server.TokenInfo) []Concern {
	var all []Concern
	if token.EndsSoon(time.Now()) {
		all = append(all, Concern{"the token has less than two weeks left", Remedy(instance, server.Rejected)})
	}
	if token.Scope == server.ScopeRead && instance.AllowWrites {
		fix := "Run: " + login(instance) + " --username USER --scope write"
		all = append(all, Concern{"writes are on, but the token can only read", fix})
	}
	return all
}

func login(instance config.Instance) string {
	if instance.ID == config.DefaultInstance {
		return "aap-mcp login"
	}
	return "aap-mcp login --instance " + instance.ID
}

// Remedy says what to do about a connection that is in state.
func Remedy(instance config.Instance, state server.State) string {
	switch state {
	case server.NotSetUp:
		return "Open the app, or run: " + login(instance) + " --url ADDRESS"
	case server.NoToken:
		return "Run: " + login(instance)
	case server.Rejected:
		if server.CanSignIn(instance.Kind) {
			return "Get a new token with " + login(instance) + " --username USER, or paste one without that flag."
		}
		return fmt.Sprintf("Make a new token in %s, then run: %s", instance.Kind.Title, login(instance))
	case server.Tokenless:
		return "No other token would help. Give a server that has tokens: " + login(instance) + " --url ADDRESS"
	case server.Untrusted:
		return "Choose the PEM file of the authority that signed the certificate, on the app's Instances page."
	}
	return "Unless the error names another cause, check the address, the network and any VPN. " +
		"If you reach it through a proxy, name that on the app's Instances page."
}

// KeychainRemedy says what to do about an error from the keychain.
func KeychainRemedy(instance config.Instance, err error) string {
	switch {
	case errors.Is(err, keychain.ErrNone):
		return Remedy(instance, server.NoToken)
	case errors.Is(err, keychain.ErrLocked):
		return "Unlock it, in the app's window or your desktop's password manager."
	}
	return keychain.Remedy + " On a machine with no desktop, use aap-mcp serve."
}
