package server

import (
	"context"
	"net/url"
	"os"
	"reflect"

	"github.com/aap-mcp/aap-mcp/server/config"
	"github.com/aap-mcp/aap-mcp/server/internal/catalog"
	"github.com/aap-mcp/aap-mcp/server/internal/rest"
	"github.com/aap-mcp/aap-mcp/server/internal/shell"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
	"github.com/aap-mcp/aap-mcp/server/internal/woodpecker"
)

// optional is the services beside AAP. Only client keys reach them, so they
// exist only where there is a window.
type optional struct {
	groups     []catalog.Group
	off        []string
	warnings   []string
	woodpecker *woodpecker.Service // nil while it is off or has no address
}

func sameOptional(a, b *state) bool {
	return a.settings.Woodpecker == b.settings.Woodpecker && reflect.DeepEqual(a.settings.Shell, b.settings.Shell) &&
		a.tokens == b.tokens && a.instance == b.instance
}

func newOptional(st *state, window bool) (o optional) {
	add := func(name string, tools []*tool.Tool, sets []tool.Set, writes bool) {
		if tools == nil {
			o.off = append(o.off, name)
			return
		}
		o.groups = append(o.groups, catalog.Group{Tools: tools, Sets: sets, Writes: writes, KeysOnly: true})
	}

	var woodpeckerTools, shellTools []*tool.Tool
	if ci := st.settings.Woodpecker; window && ci.Enabled {
		service := woodpecker.New(ci.URL, st.instance.Client)
		if woodpeckerTools = service.Tools(); ci.URL != "" {
			o.woodpecker = service
		}
	}
	add(woodpecker.Name, woodpeckerTools, woodpecker.Sets(), st.settings.Woodpecker.AllowWrites)

	if window && st.settings.Shell.Enabled {
		home, _ := os.UserHomeDir() // a tray app's working folder is anyone's guess
		var err error
		hidden := []string{st.tokens.AAP, st.tokens.Woodpecker}
		if proxy, err := url.Parse(st.settings.Proxy); err == nil {
			password, _ := proxy.User.Password()
			hidden = append(hidden, password)
		}
		shellTools, err = shell.New(shell.Options{Settings: st.settings.Shell, Hidden: hidden, Dir: home})
		if err != nil {
			o.warnings = append(o.warnings, "the shell stays off: "+err.Error())
		}
	}
	add(shell.Name, shellTools, shell.Sets(), true)
	return o
}

// CheckWoodpecker tests the Woodpecker address in settings with a token, once.
func CheckWoodpecker(ctx context.Context, settings config.Settings, token string) Connection {
	return checkOnce(settings, settings.Woodpecker.URL, func(client *rest.Client) Connection {
		return checkWoodpecker(ctx, woodpecker.New(settings.Woodpecker.URL, client), settings.Woodpecker.URL, token)
	})
}

func checkWoodpecker(ctx context.Context, service *woodpecker.Service, url, token string) Connection {
	if c, settled := precheck(url, token); settled {
		return c
	}
	if token == "" {
		return Connection{State: NoToken, URL: url}
	}
	ctx, cancel := context.WithTimeout(ctx, checkTime)
	defer cancel()
	user, version, err := service.User(ctx, token)
	if version != "" {
		version = "Woodpecker " + version
	}
	return judge(Connection{URL: url, User: user, Version: version}, token, err)
}

// woodpeckerURL is empty while the service is off.
func (st *state) woodpeckerURL() string {
	if st.optional.woodpecker == nil {
		return ""
	}
	return st.settings.Woodpecker.URL
}
