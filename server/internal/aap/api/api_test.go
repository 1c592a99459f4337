package api

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/aap-mcp/aap-mcp/server/internal/rest"
	"github.com/aap-mcp/aap-mcp/server/internal/testenv"
)

func instance(url string) *Instance {
	client, _ := rest.New(rest.Options{})
	return New(url, client)
}

func TestLayoutAndTokenCheck(t *testing.T) {
	for kind, want := range map[string]string{"awx": "/api/v2/jobs/4/", "gateway": "/api/controller/v2/jobs/4/"} {
		replay := testenv.StartReplay(t, kind)
		in := instance(replay.URL + "/")
		if _, err := in.User(t.Context(), "wrong"); !Rejected(err) {
			t.Errorf("%s: a wrong token gave %v", kind, err)
		}
		if user, err := in.User(t.Context(), testenv.Token); err != nil || user.Name != "admin" || user.Limited {
			t.Errorf("%s: %+v, %v", kind, user, err)
		}
		replay.Take()
		_, _ = in.User(t.Context(), testenv.Token)
		var job struct{ Name string }
		if err := in.As(testenv.Token).Get(t.Context(), "jobs/4/", nil, &job); err != nil || job.Name != "Deploy shop" {
			t.Errorf("%s: %+v, %v", kind, job, err)
		}
		if seen := replay.Take(); len(seen) != 1 || seen[0].Path != want {
			t.Errorf("%s received %+v", kind, seen)
		}
	}
}

func TestErrorsNameTheCause(t *testing.T) {
	const html, json = "text/html", "application/json"
	for _, c := range []struct {
		method     string
		status     int
		kind, body string
		want       string
	}{
		{"POST", 400, json, `{"name":["This field is required."],"inputs":{"password":["Too short."]}}`, "400 Bad Request to POST x/: name - This field is required.; inputs.password - Too short"},
		{"GET", 403, json, `{"detail":"No."}`, "403 Forbidden to GET x/: No. The user lacks a role"},
		{"POST", 409, json, `{"Error":"In use"}`, ": In use"},
		{"POST", 400, json, `{"a":` + strings.Repeat("[", 8<<20), "400 Bad Request"},
		{"DELETE", 403, "", "", "403 Forbidden"},
		{"GET", 404, html, "<h1>Not Found</h1>", "404 Not Found to GET x/. The id"},
		{"POST", 503, "", "", "in maintenance. The outcome is unknown"},
		{"GET", 200, html, "<form>", "likely a login page"},
		{"GET", 302, "", "", `redirects to "/login"`},
		{"DELETE", 204, json, "", ""},
		{"POST", 202, html, "", ""},
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/sub/api/" {
				fmt.Fprint(w, `{"current_version":"https://elsewhere.example/sub/api/v2/"}`)
				return
			}
			if r.URL.Path != "/sub/api/v2/x/" {
				t.Errorf("a request for %s", r.URL.Path)
			}
			w.Header().Set("Content-Type", c.kind)
			w.Header().Set("Location", "/login?state=1")
			w.WriteHeader(c.status)
			fmt.Fprint(w, c.body)
		}))
		_, err := instance(server.URL+"/sub/").As("t").Do(t.Context(), Request{Method: c.method, Path: Controller + "x/"})
		server.Close()
		if c.want == "" && err != nil || c.want != "" && (rest.Status(err) != c.status || !strings.Contains(err.Error(), c.want)) {
			t.Errorf("%s %d gave %v, want %s", c.method, c.status, err, c.want)
		}
	}
}
