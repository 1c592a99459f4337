package aap_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/aap-mcp/aap-mcp/server/config"
	"github.com/aap-mcp/aap-mcp/server/internal/aap"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/api"
	"github.com/aap-mcp/aap-mcp/server/internal/rest"
	"github.com/aap-mcp/aap-mcp/server/internal/servertest"
	"github.com/aap-mcp/aap-mcp/server/internal/testenv"
)

func load(t *testing.T, baseURL, token string, services []config.Service) []aap.Loaded {
	t.Helper()
	client, err := rest.New(rest.Options{})
	if err != nil {
		t.Fatal(err)
	}
	tools, reports := aap.Load(t.Context(), aap.Options{Instance: api.New(baseURL, client), Services: services, Token: token, CacheDir: cacheDir})
	count := 0
	for _, report := range reports {
		count += report.Tools
	}
	if count != len(tools) {
		t.Errorf("%d tools, but %d are reported", len(tools), count)
	}
	return reports
}

func listen(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

const tiny = "openapi: 3.0.3\npaths: {/things/: {get: {operationId: things_list}}}"

func TestPlainAWXHasTheBuiltInDescriptionAlone(t *testing.T) {
	replay := testenv.StartReplay(t, "awx")
	for i, report := range load(t, replay.URL, testenv.Token, builtIn(t)) {
		if report.Error != "" || report.Retry || report.Absent != (i > 0) || i == 0 && (report.Source != aap.BuiltIn || report.Tools < 200) {
			t.Errorf("%+v", report)
		}
	}
	var paths []string
	for _, r := range replay.Take() {
		paths = append(paths, r.Path)
	}
	if diff := cmp.Diff([]string{"/api/", "/api/v2/schema/", "/api/v2/docs/schema/"}, paths); diff != "" {
		t.Error(diff)
	}
}

func TestGatewayServesItsOwnDocuments(t *testing.T) {
	replay := testenv.StartReplay(t, "gateway")
	var counts []int
	for _, report := range load(t, replay.URL, testenv.Token, builtIn(t)) {
		counts = append(counts, report.Tools)
		if !strings.HasPrefix(report.Source, replay.URL) || report.Error != "" {
			t.Errorf("%+v", report)
		}
	}
	if diff := cmp.Diff([]int{632 + len(ownControllerTools), 206, 120 + 1, 59, 22}, counts); diff != "" {
		t.Error(diff)
	}
}

func TestOneFailureLeavesTheRest(t *testing.T) {
	gateway := listen(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/api/":
			fmt.Fprint(w, `{"apis": {"gateway": "/api/gateway/", "eda": "/api/eda/", "galaxy": "/api/galaxy/"}}`)
		case "/api/gateway/v1/docs/schema/":
			fmt.Fprint(w, tiny)
		case "/api/lightspeed/v1/openapi.json":
			http.NotFound(w, r)
		default:
			w.WriteHeader(http.StatusUnauthorized)
		}
	})
	services := builtIn(t)
	services[3].LocalPath = filepath.Join(t.TempDir(), "absent.json")
	reports := load(t, gateway, "", services)
	controller, own, eda, galaxy, lightspeed := reports[0], reports[1], reports[2], reports[3], reports[4]
	if controller.Source != aap.BuiltIn || !controller.Retry || own.Tools != 1 ||
		!eda.Retry || !strings.Contains(eda.Error, "401") || !strings.Contains(eda.Error, "no token") ||
		galaxy.Retry || !strings.Contains(galaxy.Error, "absent.json") || !strings.Contains(galaxy.Error, "local_path") ||
		!lightspeed.Absent || lightspeed.Error != "" {
		t.Errorf("%+v", reports)
	}
}

func TestUnreachableInstanceIsTriedOnce(t *testing.T) {
	asked := make(chan string, 10)
	broken := listen(t, func(w http.ResponseWriter, r *http.Request) {
		asked <- r.URL.Path
		w.WriteHeader(http.StatusInternalServerError)
	})
	services := builtIn(t)
	services[4].Enabled = false
	reports := load(t, broken, "token", services)
	if reports[0].Tools == 0 || !reports[0].Retry || !reports[1].Retry || reports[4] != (aap.Loaded{Name: "lightspeed"}) || len(asked) != 1 {
		t.Errorf("after %d requests: %+v", len(asked), reports)
	}
}

func TestOnlyTheBaseOriginGetsTheToken(t *testing.T) {
	seen := make(chan string, 10)
	elsewhere := listen(t, func(w http.ResponseWriter, r *http.Request) {
		seen <- "elsewhere " + r.Header.Get("Authorization")
		fmt.Fprint(w, tiny)
	})
	base := listen(t, func(w http.ResponseWriter, r *http.Request) {
		seen <- "base " + r.Header.Get("Authorization")
		http.Redirect(w, r, elsewhere, http.StatusFound)
	})
	reports := load(t, base+"/tower", "token", []config.Service{
		{Name: "eda", Enabled: true, URL: elsewhere + "/eda.yaml?signature=private"},
		{Name: "gateway", Enabled: true, URL: base + "/moved.yaml"},
	})
	close(seen)
	var got []string
	for line := range seen {
		got = append(got, line)
	}
	if want := []string{"elsewhere ", "base Bearer token", "elsewhere "}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if reports[0].Tools != 1+1 || reports[1].Tools != 1 || strings.Contains(reports[0].Source, "private") {
		t.Errorf("%+v", reports)
	}
}

func TestBadSourceNamesTheCause(t *testing.T) {
	address := listen(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/huge":
			w.Header().Set("Content-Length", fmt.Sprint(65<<20))
		case "/loop":
			http.Redirect(w, r, "/loop", http.StatusFound)
		default:
			fmt.Fprint(w, "<html><body>Log in</body></html>")
		}
	})
	for want, service := range map[string]config.Service{
		"64 MiB": {URL: address + "/huge"}, "302": {URL: address + "/loop"}, "login page": {URL: address}, "folder": {LocalPath: t.TempDir()},
	} {
		service.Name, service.Enabled = "eda", true
		if got := load(t, address, "", []config.Service{service})[0].Error; !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestSubPathPrefixesEachRequestOnce(t *testing.T) {
	instance := record(t)
	instance.replies["/tower/api/"] = `{"current_version": "/tower/api/v2/"}`
	instance.replies["/tower/api/v2/me/"] = `{"results": [{"username": "admin"}]}`
	instance.replies["/tower/api/v2/schema/"] = "openapi: 3.0.3\npaths: {/tower/api/v2/jobs/: {get: {operationId: jobs_list}}}"
	serve(t, servertest.Settings(instance.URL+"/tower/")).Connect("/mcp", testenv.Token).OK("jobs_list", `{}`)
	if got := instance.last(t).Line; got != "GET /tower/api/v2/jobs/?order_by=-id&page_size=10" {
		t.Errorf("got %s", got)
	}
}
