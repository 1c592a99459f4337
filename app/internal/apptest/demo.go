package apptest

import (
	"testing"

	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/config"
)

// StartDemo returns the address of a new made-up AAP. It accepts server.DemoToken,
// and makes further tokens for server.DemoUser.
func StartDemo(t *testing.T) string {
	t.Helper()
	host, err := server.New(server.Options{Settings: config.Defaults(), Demo: true})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(host.Close)
	return host.Status().AAP.URL
}
