package server_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/config"
	"github.com/aap-mcp/aap-mcp/server/internal/servertest"
	"github.com/aap-mcp/aap-mcp/server/internal/testenv"
)

// awaitWholeLoad waits until every added instance has the tools of all five services.
func awaitWholeLoad(t *testing.T, s *servertest.Server) (tools int) {
	t.Helper()
	eventually(t, "the documents are loaded", func() bool {
		for _, row := range s.Status().Instances {
			if !row.Added() {
				continue
			}
			tools = 0
			for _, service := range row.Services {
				if service.Tools == 0 || service.Source == "built-in" {
					return false
				}
				tools += service.Tools
			}
		}
		return true
	})
	return tools
}

func TestTheListIsTheUnionOfAnAWXAndAGateway(t *testing.T) {
	awx := testenv.StartReplay(t, "awx")
	gateway := testenv.StartReplay(t, "gateway")
	settings := servertest.Settings(awx.URL, "controller.jobs_list", "gateway.teams_list",
		"controller.users_list", "gateway.users_list")
	settings.Instances = []config.InstanceSettings{{Name: "platform", URL: gateway.URL}}
	s := servertest.Start(t, server.Options{Settings: settings, Tokens: server.Tokens{AAP: testenv.Token}})
	s.SetToken("platform", testenv.Token)
	awaitWholeLoad(t, s)
	client := s.Connect("/mcp", servertest.Key)
	if got := names(client); got != "controller-users_list gateway-users_list jobs_list teams_list" {
		t.Errorf("a client key lists %s", got)
	}
	if got := names(s.Connect("/mcp", testenv.Token)); got != "jobs_list users_list" {
		t.Errorf("a bearer lists %s", got)
	}

	client.Fails("teams_list", `{}`, "instance default does not have the tool", "offered on platform")
	client.OK("teams_list", `{"aap_instance":"platform"}`)
	client.OK("jobs_list", `{"aap_instance":"platform"}`)
	client.OK("jobs_list", `{}`)
	client.OK("users_list", `{}`) // AWX has only one of that name
	client.Fails("users_list", `{"aap_instance":"platform"}`, "names several tools")
	for replay, want := range map[*testenv.Replay][]string{
		awx:     {"/api/v2/jobs/"},
		gateway: {"/api/gateway/v1/teams/", "/api/controller/v2/jobs/"},
	} {
		var got []string
		for _, request := range replay.Take() {
			if strings.Contains(request.Path, "jobs") || strings.Contains(request.Path, "teams") {
				got = append(got, request.Path)
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("received %q, want %q", got, want)
		}
	}
}

// describedAs is an AAP whose document has these paths of the controller, and which answers all else with a page.
func describedAs(t *testing.T, paths string) string {
	listener := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		switch r.URL.Path {
		case "/api/":
			fmt.Fprint(w, `{"current_version":"/api/v2/"}`)
		case "/api/v2/schema/":
			fmt.Fprintf(w, `{"openapi":"3.0.3","paths":{%s}}`, paths)
		default:
			fmt.Fprint(w, `{"count":1,"results":[{"username":"admin"}]}`)
		}
	}))
	t.Cleanup(listener.Close)
	return listener.URL
}

func TestACallIsCheckedAgainstItsOwnInstancesSchema(t *testing.T) {
	const ping = `"/api/controller/v2/ping/":{"get":{"operationId":"ping_retrieve",
		"parameters":[{"name":%q,"in":"query","schema":{"type":"integer"}}]}}`
	settings := servertest.Settings(describedAs(t, fmt.Sprintf(ping, "older")))
	settings.Instances = []config.InstanceSettings{{Name: "next", URL: describedAs(t, fmt.Sprintf(ping, "newer"))}}
	// This describes the default instance alone.
	settings.Services[0].URL = settings.BaseURL + "/api/v2/schema/"
	s := servertest.Start(t, server.Options{Settings: settings, Tokens: server.Tokens{AAP: liveToken}})
	s.SetToken("next", stagingToken)
	client := s.Connect("/mcp", servertest.Key)

	client.OK("ping_retrieve", `{"older":1}`)
	client.OK("ping_retrieve", `{"newer":1,"aap_instance":"next"}`)
	client.Fails("ping_retrieve", `{"newer":1}`, "unknown argument", "older")
	client.Fails("ping_retrieve", `{"older":1,"aap_instance":"next"}`, "unknown argument", "newer")
	found := client.OK("discover", `{"tool_name":"ping_retrieve","aap_instance":"next"}`)
	if !strings.Contains(found, "newer") {
		t.Errorf("discover gives %s", found)
	}
}

func TestASecondInstanceWithEqualSpecsCostsLittleMemory(t *testing.T) {
	gateway := testenv.StartReplay(t, "gateway")
	settings := servertest.Settings("")
	s := servertest.Start(t, server.Options{Settings: settings})
	var tools int
	heapWith := func(name string) int64 {
		added := config.InstanceSettings{Name: name, URL: gateway.URL}
		settings.Instances = append(slices.Clone(settings.Instances), added)
		if err := s.Apply(settings, server.Tokens{}); err != nil {
			t.Fatal(err)
		}
		tools = awaitWholeLoad(t, s)
		runtime.GC()
		runtime.GC() // the second empties the pools
		var memory runtime.MemStats
		runtime.ReadMemStats(&memory)
		return int64(memory.HeapAlloc)
	}
	withOne := heapWith("first")
	cost := heapWith("second") - withOne
	t.Logf("a second instance with %d tools takes %d KiB", tools, cost>>10)
	if cost > 1<<20 {
		t.Error("that is over 1 MiB, as it is when the documents are compiled again")
	}
}
