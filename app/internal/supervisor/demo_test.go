package supervisor_test

import (
	"strings"
	"testing"

	"github.com/aap-mcp/aap-mcp/app/internal/supervisor"
	"github.com/aap-mcp/aap-mcp/app/internal/supervisor/supervisortest"
)

func TestTheDemoHasStagingAndProduction(t *testing.T) {
	r := supervisortest.New(t, "")
	r.Demo = true
	r.Approver = supervisortest.Denier{}
	r.Start(nil)
	s := r.Wait(areConnected(defaultID, "production"))
	if instancesInForce(s) != "staging, production production" || len(s.Problems) > 0 ||
		s.Instance(defaultID).URL == s.Instance("production").URL {
		t.Fatalf("problems %+v, instances %+v", s.Problems, s.Instances)
	}
	for _, name := range []string{"staging", "production"} {
		if reply := r.Call("jobs_list", `{"aap_instance":"`+name+`"}`); !strings.Contains(reply, "Deploy") {
			t.Errorf("%s: got %s", name, reply)
		}
	}

	check(t, r.AddInstance("lab", "lab.invalid"))
	check(t, r.RenameInstance("lab", "test"))
	check(t, r.SetWrites("test", supervisor.WritesOn))
	r.Wait(areConnected("test"))
	check(t, r.RemoveInstance("test"))
	wantError(t, r.RemoveInstance(defaultID), "demo")
	_, err := r.SignIn("production", s.Instance("production").URL, demoLogin("read"))
	wantError(t, err, "leave the demo")
	if r.KeychainCalls() != 0 || strings.TrimSpace(r.Read()) != "" {
		t.Errorf("%d keychain calls, and the real settings are:\n%s", r.KeychainCalls(), r.Read())
	}
}
