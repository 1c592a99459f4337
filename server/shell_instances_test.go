//go:build unix

package server_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/internal/servertest"
)

func TestTheShellHidesTheSecretsOfEveryInstance(t *testing.T) {
	const password = "made-up-proxy-words"
	t.Setenv("NOTE_ONE", stagingToken)
	t.Setenv("NOTE_TWO", password)
	t.Setenv("NOTE_THREE", "harmless")
	p := startPair(t, func(o *server.Options) {
		o.Approver = &servertest.Window{}
		o.Settings.Shell.Enabled = true
		o.Settings.Instances[0].Proxy = "http://me:" + password + "@127.0.0.1:1" // loopback goes round it
	})
	const command = "echo ${#NOTE_ONE} ${#NOTE_TWO} ${#NOTE_THREE}"
	result := p.client.OK("execute_command", fmt.Sprintf(`{"shell_path":"/bin/sh","command":%q}`, command))
	if !strings.Contains(result, "0 0 8") {
		t.Errorf("the lengths of the variables: %s", result)
	}
}
