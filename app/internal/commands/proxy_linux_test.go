package commands_test

import (
	"strings"
	"testing"

	"github.com/aap-mcp/aap-mcp/app/internal/apptest"
)

func TestLoginAndDoctorUseAProxyOnlyAfterTheYes(t *testing.T) {
	u := newUser(t)
	u.StartKeyring(true)
	proxy, gone := apptest.StartProxy(t, apptest.StartAAP(t)), apptest.StartAAP(t)
	gone.Close()
	setting := "proxy: " + proxy.Address(apptest.ProxyPassword) + "\n"
	u.stdin = apptest.Token
	u.put("aap-mcp.yaml", "port: 0\n"+setting)
	u.run("login --url "+gone.URL, 1, "waits for a yes.*through the proxy \""+proxy.URL)

	u.put("accepted.yaml", setting)
	u.run("login --url http://aap.invalid", 0, "Logged in to http://aap.invalid as admin")
	report, _ := u.command(u.program, "doctor").CombinedOutput()
	if !strings.Contains(string(report), "http://aap.invalid as admin") || strings.Contains(string(report), apptest.ProxyPassword) {
		t.Errorf("doctor said:\n%s", report)
	}
}
