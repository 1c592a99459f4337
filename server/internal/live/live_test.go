package main

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/demo"
)

// hurriedDemo has a clock that gains a second with each request, so that no test waits for a run.
func hurriedDemo() http.Handler {
	var requests atomic.Int64
	return demo.WithClock(func() time.Time { return time.Now().Add(time.Duration(requests.Add(1)) * time.Second) })
}

func onDemo(t *testing.T, handler http.Handler, seed uint64, writes int) options {
	instance := httptest.NewServer(handler)
	t.Cleanup(instance.Close)
	return options{
		url: instance.URL, token: demo.Token, playbooks: "https://git.example.com/playbooks.git",
		seed: seed, writes: writes, undo: true, out: io.Discard, poll: time.Millisecond,
	}
}

func TestPreviewsAgreeWithTheDemo(t *testing.T) {
	for seed := range uint64(2) {
		result, err := run(t.Context(), onDemo(t, hurriedDemo(), seed, 50))
		if err != nil || len(result.faults) > 0 || result.launches == 0 {
			t.Errorf("%v\n%v", err, result)
		}
	}
}

func withoutFact(suffix string) func(*approval.Preview) {
	return func(p *approval.Preview) {
		p.Facts = slices.DeleteFunc(slices.Clone(p.Facts), func(f approval.Fact) bool {
			return strings.HasSuffix(f.Label, suffix)
		})
	}
}

// reworded replaces words in the facts with a label.
func reworded(label, old, next string) func(*approval.Preview) {
	return func(p *approval.Preview) {
		p.Facts = slices.Clone(p.Facts)
		for i, fact := range p.Facts {
			if fact.Label == label {
				p.Facts[i].Value = strings.ReplaceAll(fact.Value, old, next)
				p.Facts[i].Items = nil
				for _, item := range fact.Items {
					p.Facts[i].Items = append(p.Facts[i].Items, strings.ReplaceAll(item, old, next))
				}
			}
		}
	}
}

func TestTheJudgeCatchesFalsePreviews(t *testing.T) {
	lies := map[string]func(*approval.Preview){
		"not shown: hosts": func(p *approval.Preview) {
			if p.Title == "Edit a host" {
				p.Changes = nil
			}
		},
		"shown, but did not happen: forks": func(p *approval.Preview) {
			if p.Title == "Edit a job template" {
				p.Changes = append(slices.Clone(p.Changes), approval.Change{Field: "forks", Old: "0", New: "5"})
			}
		},
		"was deleted":                 withoutFact(" deleted with it"),
		"the later runs that change":  withoutFact("Later runs that change"),
		"shown check, but really run": reworded("Mode", "real run", "check run (dry run)"),
		"the hosts of":                reworded("Hosts", "web", "other"),
		"the variable":                withoutFact("The template's own variables"),
		"ran in":                      reworded("Nodes", "-gate", "-other"),
	}
	o := onDemo(t, hurriedDemo(), 1, 60)
	o.undo = false
	o.falsify = func(p *approval.Preview) {
		for _, lie := range lies {
			lie(p)
		}
	}
	result, err := run(t.Context(), o)
	for words := range lies {
		if !strings.Contains(strings.Join(result.faults, ""), words) {
			t.Errorf("no fault has %q (%v)", words, err)
		}
	}
}

func TestItRefusesAnInstanceThatIsNotCalledDisposable(t *testing.T) {
	o := onDemo(t, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a request was made") }), 0, 0)
	environment := map[string]string{"AAP_MCP_LIVE_URL": o.url, "AAP_MCP_LIVE_TOKEN": o.token}
	getenv := func(name string) string { return environment[name] }
	err := command(t.Context(), []string{"-playbooks", o.playbooks}, getenv, io.Discard)
	if err == nil || !strings.Contains(err.Error(), "-this-instance-is-disposable") {
		t.Errorf("got %v", err)
	}
}

func TestAnInterruptedTrialRemovesWhatItMade(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	instance := hurriedDemo()
	o := onDemo(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		instance.ServeHTTP(w, r)
		if r.Method == http.MethodPost && strings.HasSuffix(r.URL.Path, "/launch/") {
			interrupt()
		}
	}), 1, 60)
	counts := func() map[string]int {
		all := map[string]int{}
		for _, kind := range []string{
			organizations, inventories, hosts, groups, sources, projects, credentials, labels, templates, workflows,
			nodes, schedules, teams, grants, "unified_jobs",
		} {
			rows, err := list[named](t.Context(), awx{o.url, o.token}, kind, "")
			if err != nil {
				t.Fatal(err)
			}
			all[kind] = len(rows)
		}
		return all
	}
	before := counts()
	if _, err := run(ctx, o); ctx.Err() == nil || err == nil {
		t.Fatalf("the trial was not interrupted: %v", err)
	}
	if after := counts(); encode(after) != encode(before) {
		t.Errorf("the instance had %v, and has %v", before, after)
	}
}
