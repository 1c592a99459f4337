package instance

import (
	"cmp"
	"slices"
	"time"

	"github.com/aap-mcp/aap-mcp/server/config"
	"github.com/aap-mcp/aap-mcp/server/internal/journal"
	"github.com/aap-mcp/aap-mcp/server/internal/rest"
)

// Config is all that an instance is told from outside.
type Config struct {
	config.Instance
	Settings config.Settings
	CacheDir string
	Journal  *journal.Journal
	Secrets  []string // as in Setup

	Token        string // the stored one
	TokenErr     error  // why Token cannot be had
	TokenPending bool   // it is still being read, so calls wait for it
	SpareToken   string // serves for checks and loads while there is no Token
}

// State is an instance at one moment. It is replaced, never changed.
type State struct {
	Config
	Connection Connection
	// BusySince is set while the tools or the token that a call needs are on their way.
	BusySince time.Time

	Client    *rest.Client
	ClientErr error // why the CA file cannot be used; Client then does without it
	Backend   Backend
	OpenErr   error // why there is no Backend

	certificates string // the contents of the CA file that Client trusts
	loads
}

// checkedToken is the token that Connection speaks of.
func (c Config) checkedToken() string { return cmp.Or(c.Token, c.SpareToken) }

// ownToken is what the instance may send when no caller is behind a request.
func (c Config) ownToken() string { return Sendable(c.checkedToken()) }

// Configure makes new settings take effect at once, and starts what they make
// necessary. It does not call OnChange.
func (in *Instance) Configure(c Config) {
	certificates, _ := rest.ReadCAFile(c.CAFile) // only to notice an edit; NewClient reports trouble
	client, clientErr := NewClient(c.Instance, c.Settings.RequestTimeout, in.observe)
	if clientErr != nil {
		withoutFile := c.Instance
		withoutFile.CAFile = ""
		client, _ = NewClient(withoutFile, c.Settings.RequestTimeout, in.observe) // only a CA file can fail
	}

	in.replace(func(st *State) {
		old := *st
		st.Config = c
		st.ClientErr = clientErr
		st.certificates = string(certificates)

		moved := old.Client == nil || !sameWay(st, &old)
		if moved && old.Client != nil {
			old.Client.CloseIdle()
		}
		if moved {
			st.Client = client
			// The old tools talk to the old address, and must never see the new token.
			st.loads = loads{loadID: old.loadID, loadAwaited: old.loadAwaited}
		}
		if moved || c.Kind.Local {
			st.Backend, st.OpenErr = in.options.Open(c.setup(st.Client))
		}
		if moved || c.Kind.Local || c.Token != old.Token {
			st.Connection = st.uncheckedConnection()
			in.recheck.Raise()
		}
		// A description may need the token, and most clients list the tools only once.
		tokenMayAddTools := old.Token == "" && c.Token != "" && (old.loadAwaited || old.incomplete())
		if st.Backend.Load != nil && (moved || tokenMayAddTools || !sameLoad(c.Settings, old.Settings)) {
			in.awaitLoad(st)
		}
	})
}

func (c Config) setup(client *rest.Client) Setup {
	setup := Setup{Instance: c.Instance, Settings: c.Settings, Client: client, CacheDir: c.CacheDir, Journal: c.Journal}
	if c.Kind.Local {
		setup.Secrets = c.Secrets
	}
	return setup
}

// sameWay reports whether requests reach the same address in the same way.
func sameWay(a, b *State) bool {
	return a.URL == b.URL && a.Proxy == b.Proxy && a.Settings.RequestTimeout == b.Settings.RequestTimeout &&
		a.certificates == b.certificates && a.IgnoreCertificateErrors == b.IgnoreCertificateErrors
}

func sameLoad(a, b config.Settings) bool {
	return a.PageSize == b.PageSize && slices.Equal(a.Services, b.Services)
}
