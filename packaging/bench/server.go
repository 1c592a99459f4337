//go:build linux

package main

import (
	"context"
	"encoding/json"
	"log"
	"net/http"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func measureServer() {
	ours, session := startServe() // the cache is empty
	time.Sleep(3 * time.Second)
	row("Resident memory 3 s after the first `tools/list`, empty cache", " MiB", ours.residentMiB(), 0, 35)

	bare := start(nil, "./bare", "serve", *instance+"/api/controller/v2/jobs/4/")
	bareSession := connect(bare.url())
	// In turns, so that both meet the same machine.
	const turns = 10
	var oursCPU, bareCPU time.Duration
	requests := 0
	for range turns {
		takeRequests()
		oursCPU += spend(ours, session, calls/turns)
		requests += takeRequests()
		bareCPU += spend(bare, bareSession, calls/turns)
	}
	row("The same after 2,000 `jobs_retrieve` calls", " MiB", ours.residentMiB(), 0, 50)
	// A token's check lasts a minute, so a slow run may hold one more.
	row("AAP requests a call", "", float64(requests*100/calls)/100, 0, 1)
	baseline := milliseconds(bareCPU) / calls
	hardRow("CPU a call", " ms", milliseconds(oursCPU)/calls, baseline, 1.25*baseline, 1.4*baseline)
	ours.stop()
	bare.stop()

	var starts, loads []float64
	for range 5 {
		again, _ := startServe()
		starts = append(starts, milliseconds(again.cpu()))
		again.stop()
		load := exec.Command("./bare", "load")
		for _, name := range []string{"controller", "gateway", "eda", "galaxy", "lightspeed"} {
			load.Args = append(load.Args, *shared+"/aap/openapi/"+name+".json")
		}
		check(load.Run())
		loads = append(loads, milliseconds(load.ProcessState.UserTime()+load.ProcessState.SystemTime()))
	}
	row("CPU from start to the first `tools/list`, second start", " ms", median(starts), median(loads), median(loads)/10)
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

// startServe returns once the first tools/list is answered.
func startServe() (process, *mcp.ClientSession) {
	p := start([]string{"BASE_URL=" + *instance}, "./headless", "serve", "--config", *shared+"/aap/aap-mcp.yaml", "--listen", "127.0.0.1:0")
	session := connect(p.url())
	if list := must(session.ListTools(context.Background(), nil)); len(list.Tools) < 79 {
		log.Fatalf("only %d tools are listed", len(list.Tools))
	}
	return p, session
}

type withToken struct{}

func (withToken) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+token)
	return http.DefaultTransport.RoundTrip(r)
}

// connect opens a legacy session, which is what most clients speak.
func connect(url string) *mcp.ClientSession {
	transport := &mcp.StreamableClientTransport{Endpoint: url, HTTPClient: &http.Client{Transport: withToken{}}, MaxRetries: -1}
	client := mcp.NewClient(&mcp.Implementation{Name: "bench"}, nil)
	return must(client.Connect(context.Background(), transport, &mcp.ClientSessionOptions{ProtocolVersion: "2025-11-25"}))
}

// spend makes n calls, and returns the CPU time that they cost p.
func spend(p process, session *mcp.ClientSession, n int) time.Duration {
	before := p.cpu()
	for range n {
		result := must(session.CallTool(context.Background(), &mcp.CallToolParams{Name: "jobs_retrieve", Arguments: map[string]int{"id": 4}}))
		if text := result.Content[0].(*mcp.TextContent).Text; !strings.Contains(text, "Deploy shop") {
			log.Fatalf("job 4 came back as %s", text)
		}
	}
	return p.cpu() - before
}

// takeRequests counts what the replay received since the last count.
func takeRequests() int {
	var seen []json.RawMessage
	list, err := http.Get(*instance + "/_requests")
	check(err)
	defer list.Body.Close()
	check(json.NewDecoder(list.Body).Decode(&seen))
	cleared, err := http.DefaultClient.Do(must(http.NewRequest(http.MethodDelete, *instance+"/_requests", nil)))
	check(err)
	check(cleared.Body.Close())
	return len(seen)
}
