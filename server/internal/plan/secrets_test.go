package plan_test

import (
	"os"
	"strings"
	"testing"
)

// Only the template's survey says that word is a password.
func TestAPlansSurveyPasswordsAreNotAudited(t *testing.T) {
	r := start(t)
	result := r.OK("apply_changes", `{"summary":"Restart","steps":[
		{"tool":"job_templates_survey_spec_create","arguments":{"id":6,"name":"","description":"","spec":[
			{"variable":"word","question_name":"Word","type":"password","required":false,"default":"FAKE-default"}]}},
		{"tool":"job_templates_launch_create","arguments":{"id":6,"limit":"canary","extra_vars":"word: FAKE-replaced"},
			"each":[{"extra_vars":"word: FAKE-sent"}]}]}`)
	audit, _ := os.ReadFile(r.AuditFile)
	said := result + string(audit) + r.OK("list_changes", `{}`)
	if strings.Contains(said, "FAKE-") || !strings.Contains(said, "canary") {
		t.Errorf("a secret is there, or the limit is not:\n%s", said)
	}
}
