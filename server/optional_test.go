package server_test

import (
	"strings"
	"testing"

	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/config"
	"github.com/aap-mcp/aap-mcp/server/internal/servertest"
)

func TestOnlyClientKeysReachTheOptionalServices(t *testing.T) {
	s, withKey := startEverything(t, nil)
	if listed := withKey.Listed(); listed["execute_command"] == nil || listed["get_pipeline"] == nil {
		t.Errorf("a client key lists %s", names(withKey))
	}
	for _, path := range []string{"/mcp", "/mcp/shell", "/mcp/woodpecker", "/mcp/discover"} {
		withToken := s.Connect(path, server.DemoToken)
		if listed := withToken.Listed(); listed["list_shells"] != nil || listed["get_pipeline"] != nil || listed["read_skill"] == nil {
			t.Errorf("an AAP token lists at %s: %s", path, names(withToken))
		}
		withToken.Fails("list_shells", `{}`, "unknown tool")
		withToken.Fails("call_tool", `{"tool_name":"list_shells"}`)
		withToken.Fails("call_tool", `{"toolset_name":"shell","tool_name":"shell.list_shells"}`)
	}
	if found := s.Connect("/mcp", server.DemoToken).OK("discover", `{}`); strings.Contains(found, "woodpecker") {
		t.Errorf("an AAP token discovers %s", found)
	}

	headless := startDemo(t, func(o *server.Options) {
		o.Settings.Shell.Enabled, o.Settings.Woodpecker = true, config.Woodpecker{Enabled: true}
	})
	headless.Connect("/mcp", servertest.Key).Fails("list_shells", `{}`, "unknown tool")
}
