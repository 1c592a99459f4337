package woodpecker_test

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server/internal/servertest"
)

func TestAWriteWithNoWindowReadsNothingForIt(t *testing.T) {
	ci := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet && r.URL.Path == "/api/repos/1/cron/1" {
			t.Error("the cron was read, though nobody is shown it")
		}
		w.WriteHeader(http.StatusNoContent)
	}))
	defer ci.Close()
	client := alone(t, ci.URL, servertest.Modern, nil)
	const args = `{"repo_id":1,"cron_id":1}`
	token := gjson.Get(client.Fails("delete_cron", args), "confirm_token").Str
	client.OK("delete_cron", withToken(args, token))
}
