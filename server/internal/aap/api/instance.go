// Package api talks to one AWX or AAP: its layout, its users and its errors.
package api

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/aap-mcp/aap-mcp/server/internal/rest"
)

// Controller is the root under which all code here names the controller's
// paths. Instance.URL moves it to where the instance really has it.
const Controller = "/api/controller/v2/"

// The roots of the gateway's own API and of Event-Driven Ansible's.
const (
	Gateway = "/api/gateway/v1/"
	EDA     = "/api/eda/v1/"
)

// Instance is one AWX or AAP. It is safe for concurrent use.
type Instance struct {
	Base   string // with no final slash
	Client *rest.Client
	// AddedAs is the name that commands need for this instance. It is empty for the default one.
	AddedAs string

	layout  atomic.Pointer[Layout]
	support atomic.Pointer[tokenSupport]
	checks  singleflight.Group

	mu    sync.Mutex
	users map[[sha256.Size]byte]checkedUser
}

// Layout is how an instance arranges its APIs.
type Layout struct {
	Gateway    bool
	Controller string          // the controller's root below Base, such as /api/v2/
	Services   map[string]bool // those that a gateway advertises
}

// User is the owner of a token.
type User struct {
	ID      int
	Name    string
	Limited bool   // known not to be a superuser
	Product string // AWX or AAP
	Version string // empty when the instance does not say
}

type checkedUser struct {
	User
	until time.Time
}

const (
	rememberFor = time.Minute
	maxUsers    = 1000
)

// New makes an Instance without contacting it.
func New(base string, client *rest.Client) *Instance {
	return &Instance{Base: strings.TrimRight(base, "/"), Client: client, users: map[[sha256.Size]byte]checkedUser{}}
}

// Layout finds out, once, whether the instance is plain AWX or a gateway.
func (in *Instance) Layout(ctx context.Context) (*Layout, error) {
	if known := in.layout.Load(); known != nil {
		return known, nil
	}
	if in.Base == "" {
		return nil, errors.New("no AAP address is set; enter one in the aap-mcp window, or set BASE_URL")
	}
	root, err := in.root(ctx, "/api/")
	if errors.As(err, new(notAAPError)) {
		return nil, cmp.Or(in.misplaced(ctx), err)
	}
	if err != nil {
		return nil, err
	}
	layout := &Layout{Gateway: len(root.APIs) > 0, Controller: Controller, Services: map[string]bool{}}
	for name := range root.APIs {
		layout.Services[name] = true
	}
	if path := root.APIs["controller"]; path != "" {
		root, err = in.root(ctx, belowBase(path))
		if err != nil {
			return nil, err
		}
	}
	if root.CurrentVersion != "" {
		layout.Controller = belowBase(root.CurrentVersion)
	} else if !layout.Gateway {
		return nil, fmt.Errorf("%s/api/ does not look like AWX or AAP; check the address", in.Base)
	}
	in.layout.Store(layout)
	return layout, nil
}

type apiRoot struct {
	CurrentVersion string            `json:"current_version"`
	APIs           map[string]string `json:"apis"`
	Me             string            `json:"me"` // this and Tokens are in a version's index
	Tokens         string            `json:"tokens"`
}

func (in *Instance) root(ctx context.Context, path string) (root apiRoot, err error) {
	request := rest.Request{Method: http.MethodGet, URL: in.Base + path, Service: "platform", Route: "/api/"}
	reply, err := in.Client.Do(ctx, request)
	if err == nil {
		err = replyError(request, path, reply)
	}
	if err != nil {
		// Flattened, so that a proxy's 401 here is never taken for a bad token.
		message := "AAP is down, or is not at this address: " + err.Error()
		switch status := rest.Status(err); {
		case status >= http.StatusInternalServerError:
			err = errors.New(message)
		case status != 0:
			err = notAAPError(message)
		}
		return root, err
	}
	if json.Unmarshal(reply.Body, &root) != nil {
		return root, notAAPError(in.Base + path + " does not look like AWX or AAP; check the address")
	}
	return root, nil
}

// notAAPError says that a server answered, but not as AAP's API does.
type notAAPError string

func (e notAAPError) Error() string { return string(e) }

// misplaced is the error for an address that is a page of AAP's web interface, or nil.
// It only names the right address, since a token belongs to the one that it was stored for.
func (in *Instance) misplaced(ctx context.Context) error {
	const origin, deepest = 3, 5 // in parts of scheme://host/a/b
	parts := strings.Split(in.Base, "/")
	for n := origin; n < len(parts) && n <= deepest; n++ {
		shorter := New(strings.Join(parts[:n], "/"), in.Client)
		root, err := shorter.root(ctx, "/api/")
		if err == nil && (root.CurrentVersion != "" || len(root.APIs) > 0) {
			return fmt.Errorf("%s is not where AAP's API is; change the address to %s", in.Base, shorter.Base)
		}
	}
	return nil
}

// belowBase reduces a link from the instance to its part from /api/ on, so that
// neither its host nor a sub-path that Base already has is used.
func belowBase(link string) string {
	if u, err := url.Parse(link); err == nil {
		link = u.EscapedPath()
	}
	if i := strings.LastIndex(link, "/api/"); i >= 0 {
		return link[i:]
	}
	return "/" + strings.TrimLeft(link, "/")
}

// URL gives the address of an escaped path in the gateway's layout.
func (in *Instance) URL(ctx context.Context, path string) (string, error) {
	layout, err := in.Layout(ctx)
	if err != nil {
		return "", err
	}
	if below, ok := strings.CutPrefix(path, Controller); ok {
		path = layout.Controller + below
	}
	return in.Base + path, nil
}

// Rejected reports whether err means that the instance refused the token.
func Rejected(err error) bool { return rest.Status(err) == http.StatusUnauthorized }

// User checks a token, and remembers a good one for a minute.
func (in *Instance) User(ctx context.Context, token string) (User, error) {
	in.mu.Lock()
	known := in.users[sha256.Sum256([]byte(token))]
	in.mu.Unlock()
	if time.Now().Before(known.until) {
		return known.User, nil
	}

	return in.Check(ctx, token)
}

// Ping finds out whether the instance answers at all.
func (in *Instance) Ping(ctx context.Context) error {
	if in.layout.Load() == nil {
		_, err := in.Layout(ctx)
		return err
	}
	_, err := in.root(ctx, "/api/")
	return err
}

// Check is User without the memory: it always asks the instance.
func (in *Instance) Check(ctx context.Context, token string) (User, error) {
	key := sha256.Sum256([]byte(token))
	// Callers share one check, so the first one to leave must not end it.
	var user User
	check := in.checks.DoChan(string(key[:]), func() (any, error) {
		return in.checkUser(context.WithoutCancel(ctx), key, token)
	})
	select {
	case done := <-check:
		user, _ = done.Val.(User)
		return user, done.Err
	case <-ctx.Done():
		return user, fmt.Errorf("AAP did not answer in time: %w", ctx.Err())
	}
}

func (in *Instance) checkUser(ctx context.Context, key [sha256.Size]byte, token string) (User, error) {
	layout, err := in.Layout(ctx)
	if err != nil {
		return User{}, err
	}
	reply, err := in.As(token).Do(ctx, layout.account("me/"))
	if err != nil {
		return User{}, err
	}
	var me struct {
		Results []struct {
			ID          int    `json:"id"`
			Username    string `json:"username"`
			IsSuperuser *bool  `json:"is_superuser"`
		} `json:"results"`
	}
	if json.Unmarshal(reply.Body, &me) != nil || len(me.Results) == 0 {
		return User{}, errors.New("AAP's me/ reply names no user; a proxy or a login page may stand in front of it")
	}
	row := me.Results[0]
	user := User{
		ID:      row.ID,
		Name:    row.Username,
		Limited: row.IsSuperuser != nil && !*row.IsSuperuser,
		Product: "AWX",
		Version: reply.Header.Get("X-API-Product-Version"),
	}
	if layout.Gateway || strings.Contains(reply.Header.Get("X-API-Product-Name"), "Ansible") {
		user.Product = "AAP"
	}

	in.mu.Lock()
	defer in.mu.Unlock()
	if len(in.users) >= maxUsers {
		clear(in.users)
	}
	in.users[key] = checkedUser{user, time.Now().Add(rememberFor)}
	return user, nil
}

// forget drops a token's remembered check, once AAP has refused the token.
func (in *Instance) forget(token string) {
	in.mu.Lock()
	defer in.mu.Unlock()
	delete(in.users, sha256.Sum256([]byte(token)))
}
