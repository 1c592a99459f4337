package supervisor_test

import (
	"strings"
	"testing"

	"github.com/aap-mcp/aap-mcp/app/internal/supervisor"
	"github.com/aap-mcp/aap-mcp/app/internal/supervisor/supervisortest"
)

func TestNothingIsServedUntilTheSettingsAreUnderstood(t *testing.T) {
	const allowList = ": {jobs: [controller.jobs_list]}"
	for text, want := range map[string]string{"categories" + allowList: "toolsets", "port: x\ntoolsets" + allowList: "port"} {
		r := supervisortest.New(t, text)
		r.Start(nil)
		s := r.Snapshot()
		if r.Port() != 0 || s.Address != "" {
			t.Fatalf("%q is served: %.200s", text, r.Send("tools/list", "{}"))
		}
		if !problem("Settings file is broken", supervisor.EditSettings)(s) || !strings.Contains(s.Problems[0].Detail, want) {
			t.Errorf("%q: got the problems %+v", text, s.Problems)
		}

		r.Write("toolsets" + allowList)
		r.Wait(func(s snapshot) bool { return s.Address != "" && len(s.Problems) == 0 })
		r.Write(text)
		r.Wait(problem("Settings file is broken", supervisor.EditSettings))
		if list := r.Send("tools/list", "{}"); !strings.Contains(list, `"jobs_list"`) || strings.Contains(list, `"hosts_list"`) {
			t.Errorf("after a later slip, the last good list should stay: %.500s", list)
		}
	}
}
