package instance

import (
	"context"
	"strings"
	"time"

	"github.com/aap-mcp/aap-mcp/server/config"
	"github.com/aap-mcp/aap-mcp/server/internal/journal"
	"github.com/aap-mcp/aap-mcp/server/internal/rest"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
	"github.com/aap-mcp/aap-mcp/server/internal/watch"
)

// Open sets a service up for one instance, without contacting it. It is called
// again when the address or the client changes, and for a local service at
// every change of settings. An error keeps the instance off.
type Open func(Setup) (Backend, error)

// Setup is what a service is told of one instance.
type Setup struct {
	config.Instance
	Settings config.Settings
	Client   *rest.Client     // this instance's own
	CacheDir string           // for what is costly to work out again; empty means no cache
	Journal  *journal.Journal // of all instances
	Secrets  []string         // for a local service: the tokens and proxy passwords of all instances
}

// Backend is what a service does for one instance. Any field may be left out.
type Backend struct {
	Tools []*tool.Tool
	// Check tests a token. An error with the status 401 means that it was rejected.
	Check func(ctx context.Context, token string) (Account, error)
	// ErrTokenless is the error with which a check says that the server takes no tokens at all.
	ErrTokenless error
	// Ping finds out whether the instance answers, while there is no token to check.
	Ping func(ctx context.Context) error
	// Identify names the owner of a token that a caller presented.
	Identify func(ctx context.Context, token string) (Account, error)
	// Load takes the place of Tools where they come from the instance's own
	// descriptions. It reports on each of the Services in settings, in order.
	Load func(ctx context.Context, settings config.Settings, token string) ([]*tool.Tool, []Part)
	// Runs follows the runs that its tools start, for the window.
	Runs watch.Source
}

// Account is what a check of a token found.
type Account struct {
	User    string
	Version string // of the service, such as "AWX 24.6.1"
	Limited bool   // known not to be a superuser
}

// Part says how loading went for one part of an instance, such as AAP's gateway.
type Part struct {
	Name    string
	Enabled bool
	Source  string
	Tools   int
	Absent  bool // the instance does not have this part
	Error   string
	Retry   bool // a token, or the instance coming back, may give more
}

// Observer is told of every request that a client sends. status is 0 when no reply came.
type Observer func(r rest.Request, status int, took time.Duration)

// NewClient makes a client with the instance's TLS settings and proxy. observe may be nil.
func NewClient(instance config.Instance, timeout time.Duration, observe Observer) (*rest.Client, error) {
	return rest.New(rest.Options{
		CAFile: instance.CAFile, Proxy: instance.Proxy, Insecure: instance.IgnoreCertificateErrors,
		Timeout: timeout, Observe: observe,
	})
}

// KeyPrefix starts every client key.
const KeyPrefix = "aapmcp_"

// Sendable is a token as it may go upstream: a client key, pasted by mistake, never does.
func Sendable(token string) string {
	if strings.HasPrefix(token, KeyPrefix) {
		return ""
	}
	return token
}
