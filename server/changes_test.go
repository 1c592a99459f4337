package server_test

import (
	"context"
	"errors"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/config"
	"github.com/aap-mcp/aap-mcp/server/internal/demo"
	"github.com/aap-mcp/aap-mcp/server/internal/servertest"
)

// onOwnDemo gives the options of a tray app on a demo that outlasts the server.
func onOwnDemo(t *testing.T, window *servertest.Window) server.Options {
	aap := httptest.NewServer(demo.Handler())
	t.Cleanup(aap.Close)
	return server.Options{
		Settings: servertest.Settings(aap.URL), Tokens: server.Tokens{AAP: server.DemoToken}, Approver: window,
		JournalDir: filepath.Join(t.TempDir(), "journal"),
		JournalKey: func(bool) (string, error) { return "made-up key", nil },
	}
}

func TestEveryWriteIsAChangeThatOutlastsARestart(t *testing.T) {
	options := onOwnDemo(t, &servertest.Window{})
	s := servertest.Start(t, options)
	client := s.Connect("/mcp", servertest.Key)
	client.OK("hosts_partial_update", `{"id":1,"variables":"db_password: made-up-first"}`)
	edit := gjson.Get(client.OK("hosts_partial_update", `{"id":1,"variables":"a: 1"}`), "change_id").Str
	command := client.OK("ad_hoc_commands_create", `{"inventory":1,"credential":1,"module_name":"ping"}`)
	launch := gjson.Get(command, "change_id").Str
	s.Close()

	s = servertest.Start(t, options)
	client = s.Connect("/mcp", servertest.Key)
	listed := client.OK("list_changes", `{}`) + client.OK("list_changes", `{"id":"`+edit+`"}`)
	rows := gjson.Get(listed, "results").Array()
	if len(rows) != 3 || rows[0].Get("id").Str != launch || rows[1].Get("id").Str != edit ||
		rows[0].Get("state").Str != "done" || rows[0].Get("undo").Str != "cannot" || strings.Contains(listed, "made-up") {
		t.Errorf("listed %s", listed)
	}
	if shown := s.Changes(); len(shown) != 3 || shown[1].ID != edit || shown[1].Done != 1 {
		t.Errorf("the window has %+v", shown)
	}
	client.Fails("list_changes", `{"id":"../settings"}`, "there is no change")
}

func TestABearerSeesOnlyItsOwnChanges(t *testing.T) {
	s := servertest.Start(t, onOwnDemo(t, &servertest.Window{}))
	withKey := s.Connect("/mcp", servertest.Key)
	bearer := s.Connect("/mcp", server.DemoToken)
	others := gjson.Get(withKey.OK("hosts_partial_update", `{"id":1,"enabled":false}`), "change_id").Str
	own := gjson.Get(bearer.OK("hosts_partial_update", `{"id":2,"enabled":false}`), "change_id").Str

	if got := gjson.Get(bearer.OK("list_changes", `{}`), "results.#.id").Raw; got != `["`+own+`"]` {
		t.Errorf("the bearer sees %s", got)
	}
	bearer.Fails("list_changes", `{"id":"`+others+`"}`, "there is no change")
	if got := gjson.Get(withKey.OK("list_changes", `{}`), "results.#").Int(); got != 2 {
		t.Errorf("a client with a key sees %d changes", got)
	}
}

func TestTheWindowsOwnCallIsAlwaysAskedAbout(t *testing.T) {
	allow := false
	window := &servertest.Window{Answer: func(context.Context, approval.Request) approval.Decision {
		return approval.Decision{Allow: allow}
	}}
	options := onOwnDemo(t, window)
	options.Settings.Confirm = config.ConfirmDestructive
	s := servertest.Start(t, options)
	call := server.Call{
		Client: "You", InstanceID: config.DefaultInstance,
		Tool: "hosts_partial_update", Arguments: `{"id":1,"enabled":false}`,
	}
	if _, err := s.Call(t.Context(), call); !errors.Is(err, server.ErrDenied) || len(s.Changes()) != 0 {
		t.Errorf("a denied call gave %v, and left %+v", err, s.Changes())
	}
	allow = true
	if _, err := s.Call(t.Context(), call); err != nil || s.Changes()[0].Client != "You" {
		t.Errorf("an allowed call gave %v, and left %+v", err, s.Changes())
	}
	call.InstanceID = "gone"
	if _, err := s.Call(t.Context(), call); err == nil || len(s.Changes()) != 1 {
		t.Errorf("a call for an instance that is gone gave %v", err)
	}
}

func TestUpkeepStartsOffForOneWhoHasSwitchedToolsetsOff(t *testing.T) {
	type modes = map[string]config.Mode
	for _, c := range []struct {
		modes   modes
		written bool
		reaches bool
	}{
		{reaches: true},
		{modes: modes{"everything": config.Off, "health": config.Listed}, reaches: true},
		{modes: modes{"workflows": config.Off}},
		{modes: modes{"workflows": config.Off, "upkeep": config.OnDemand}, reaches: true},
		{modes: modes{"workflows": config.Off, "everything": config.OnDemand}, reaches: true},
		{written: true},
	} {
		options := onOwnDemo(t, &servertest.Window{})
		if c.written {
			options.Settings = servertest.Settings(options.Settings.BaseURL, "controller.hosts_list")
		}
		options.Settings.ToolsetModes = c.modes
		result := servertest.Start(t, options).Connect("/mcp", servertest.Key).Call("hosts_destroy", `{"id":1}`)
		if result.IsError == c.reaches {
			t.Errorf("with %+v, deleting a host gave %s", c, result.Text)
		}
	}
}
