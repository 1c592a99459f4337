package soak

import (
	"bufio"
	"bytes"
	"context"
	"flag"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/app/internal/keys"
	"github.com/aap-mcp/aap-mcp/app/internal/running"
	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/activity"
	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/config"
)

var calls = flag.Int("calls", 2400, "how many calls the soak makes")

const (
	clients = 16
	rounds  = 4 // every client connects anew in each, and resources are measured after each
)

type soak struct {
	t         *testing.T
	dir, url  string
	keys      *keys.Store
	aaps      [2]*unreliable // the default instance and an added one
	server    *server.Server
	dice      *dice
	lastID    atomic.Int64
	leaving   sync.Map // host id to the cancel function of its call
	restores  sync.Map // the id of a change to that of the host which its undo makes
	allowed   tally[int]
	outcomes  tally[string]
	succeeded tally[int]
}

func TestSoak(t *testing.T) {
	s := &soak{t: t, dir: t.TempDir(), dice: newDice(2)}
	s.aaps = [2]*unreliable{startAAP(t, config.DefaultInstance, 1), startAAP(t, "staging", 3)}
	auditFile := filepath.Join(s.dir, "audit.jsonl")
	audit := activity.Open(auditFile)
	s.start(audit)

	var levels []level
	for round := range rounds {
		done := make(chan struct{})
		var trouble, work sync.WaitGroup
		if round > 0 { // on a busy machine few plans end between two switches, so the first round has none
			trouble.Go(func() { s.makeTrouble(done) })
		}
		for n := range clients {
			work.Go(func() { s.work(n, (*calls-1)/(rounds*clients)+1) })
		}
		work.Wait()
		close(done)
		trouble.Wait()
		levels = append(levels, s.settle())
	}
	s.server.Close()
	if err := audit.Close(); err != nil {
		t.Fatal(err)
	}
	t.Logf("calls: %v\nafter each round: %+v", s.outcomes.counts, levels)

	first, last := levels[0], levels[rounds-1]
	if last.Goroutines > first.Goroutines+100 || last.Files > first.Files+50 ||
		last.Sessions > clients || last.HeapKiB > first.HeapKiB+8<<10 {
		t.Errorf("resources did not level off: %+v", levels)
	}
	outcomes := []string{"read", "written", "written late", "planned", "undone", "denied", "abandoned", "failed"}
	for _, outcome := range outcomes {
		if s.outcomes.counts[outcome] == 0 {
			t.Errorf("no call was %s, so the soak shows too little", outcome)
		}
	}
	if _, err := activity.Verify(auditFile); err != nil {
		t.Error(err)
	}
	for _, aap := range s.aaps {
		s.compare(aap, auditFile)
	}
}

// aapOf is the instance that the call with this id is for.
func (s *soak) aapOf(id int) *unreliable { return s.aaps[id%len(s.aaps)] }

// compare holds what one AAP received against the window's answers and the audit log.
func (s *soak) compare(aap *unreliable, auditFile string) {
	var log bytes.Buffer
	if err := activity.Export(&log, auditFile, activity.Filter{WritesOnly: true}); err != nil {
		s.t.Fatal(err)
	}
	recorded := map[int]int{}
	unrecorded := map[string][]int{} // by call: a plan's later lines do not repeat its arguments
	for line := range bytes.Lines(log.Bytes()) {
		r := gjson.ParseBytes(line)
		sent := r.Get("outcome").Str == activity.Sending && r.Get("decision").Str == activity.Allowed
		if !sent || r.Get("instance_name").Str != aap.name {
			continue
		}
		call := r.Get("id").Str
		hosts, known := unrecorded[call]
		if !known {
			hosts = s.hostsIn(r.Get("arguments"))
		}
		if len(hosts) == 0 {
			s.t.Fatalf("a call sent more than it had asked for: %s", line)
		}
		recorded[hosts[0]]++
		unrecorded[call] = hosts[1:]
	}
	aap.writes.Lock()
	defer aap.writes.Unlock()
	for id, n := range aap.writes.counts {
		if s.aapOf(id) != aap {
			s.t.Errorf("host %d: its write reached %s", id, aap.name)
		}
		if n != 1 || s.allowed.counts[id] == 0 || recorded[id] != 1 {
			s.t.Errorf("host %d: %d writes, %d Allows, %d records", id, n, s.allowed.counts[id], recorded[id])
		}
	}
	for id := range s.succeeded.counts {
		if s.aapOf(id) == aap && aap.writes.counts[id] == 0 {
			s.t.Errorf("host %d: the caller was told of a write that AAP never received", id)
		}
	}
	aap.strays.Lock()
	defer aap.strays.Unlock()
	if len(aap.strays.counts) > 0 {
		s.t.Errorf("%s was sent the tokens %v", aap.name, aap.strays.counts)
	}
	if len(aap.writes.counts) == 0 {
		s.t.Errorf("%s received no write, so the soak shows too little", aap.name)
	}
	s.t.Logf("%s received %d writes, and had the faults %v", aap.name, len(aap.writes.counts), aap.faults.counts)
}

// hostsIn gives the hosts that a call with these arguments writes to.
func (s *soak) hostsIn(arguments gjson.Result) (hosts []int) {
	if id, isUndo := s.restores.Load(arguments.Get("id").Str); isUndo {
		return []int{id.(int)}
	}
	for _, id := range append(arguments.Get("id").Array(), arguments.Get("steps.0.each.#.id").Array()...) {
		hosts = append(hosts, int(id.Int()))
	}
	return hosts
}

func (s *soak) settings() config.Settings {
	settings := config.Defaults()
	settings.BaseURL = "http://" + s.aaps[0].address
	settings.InstanceName = s.aaps[0].name // so that it keeps its name while it is alone
	settings.AllowWrites = true
	settings.Instances = []config.InstanceSettings{
		{Name: s.aaps[1].name, URL: "http://" + s.aaps[1].address, AllowWrites: true},
	}
	settings.Metrics = true
	settings.RequestTimeout = time.Second
	settings.Skills.Path = s.dir
	tools := []config.ToolName{
		{Name: "controller.jobs_retrieve"}, {Name: "controller.hosts_destroy"},
		{Name: "controller.apply_changes"}, {Name: "controller.undo_change"},
	}
	settings.Toolsets = []config.Toolset{{Name: "soak", Tools: tools}}
	return settings
}

func (s *soak) apply(settings config.Settings) {
	credentials := server.Credentials{}
	for _, aap := range s.aaps {
		credentials[aap.name] = server.Credential{Token: aap.token}
	}
	if err := s.server.ApplyAll(settings, credentials); err != nil {
		s.t.Error(err)
	}
}

func (s *soak) start(audit *activity.Log) {
	app, err := running.Claim(s.dir, func() {})
	if err != nil {
		s.t.Fatal(err)
	}
	s.t.Cleanup(app.Close)
	s.keys = keys.Open(s.dir)
	s.server, err = server.New(server.Options{
		Settings: s.settings(), Approver: s, Client: s.keys.Lookup, Prove: app.Prove,
		Audit: audit, Stats: &activity.Stats{},
		JournalDir: filepath.Join(s.dir, "journal"), JournalKey: func(bool) (string, error) { return "soak-key", nil },
	})
	if err != nil {
		s.t.Fatal(err)
	}
	s.apply(s.settings())
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err == nil {
		err = app.Publish(l.Addr().(*net.TCPAddr).Port)
	}
	if err != nil {
		s.t.Fatal(err)
	}
	s.url = "http://" + l.Addr().String()
	go func() { _ = s.server.Serve(l) }()
}

// hostID finds a host that is deleted, by its address, or one that is restored, by its name.
var hostID = regexp.MustCompile(`(hosts/|host-)(\d+)`)

// Ask is a person who allows, at once or late, denies, or lets the caller give up and then clicks Allow.
func (s *soak) Ask(ctx context.Context, r approval.Request) approval.Decision {
	var ids []int
	for _, match := range hostID.FindAllStringSubmatch(r.Preview.Sends, -1) {
		id, _ := strconv.Atoi(match[2])
		if match[1] == "host-" {
			id += restored
		}
		if want := s.aapOf(id).name; r.Instance != want {
			s.t.Errorf("host %d of %s was asked about as one of %s", id, want, r.Instance)
		}
		ids = append(ids, id)
	}
	leave, canLeave := s.leaving.Load(ids[0])
	switch s.dice.roll(5) {
	case 0:
		return approval.Decision{}
	case 1:
		if canLeave {
			leave.(context.CancelFunc)()
			<-ctx.Done()
			return approval.Decision{Allow: true}
		}
		time.Sleep(2 * shortWait)
	}
	for _, id := range ids {
		s.allowed.add(id)
	}
	return approval.Decision{Allow: true}
}

func (s *soak) Reveal(approval.Request, []approval.Secret) {}

// makeTrouble flips switches, removes the added instance and restarts an AAP until done closes.
func (s *soak) makeTrouble(done <-chan struct{}) {
	for {
		select {
		case <-done:
			return
		case <-time.After(200 * time.Millisecond):
		}
		settings := s.settings()
		aap := s.aaps[s.dice.roll(len(s.aaps))]
		switch s.dice.roll(6) {
		case 0:
			aap.restart(s.t)
		case 1:
			s.server.Pause("", true)
		case 2:
			settings.ToolsetModes = map[string]config.Mode{"soak": config.Off}
		case 3:
			settings.Instances = nil
		default:
			settings = settings.WithWrites(aap.name, false)
		}
		s.apply(settings)
		time.Sleep(5 * time.Millisecond)
		s.apply(s.settings())
		s.server.Pause("", false)
	}
}

type level struct{ Goroutines, Files, Sessions, HeapKiB int }

// settle measures the process once the number of goroutines has stopped falling.
func (s *soak) settle() (l level) {
	for before := 0; before == 0 || l.Goroutines < before; {
		before = runtime.NumGoroutine()
		time.Sleep(300 * time.Millisecond)
		l.Goroutines = runtime.NumGoroutine()
	}
	files, _ := os.ReadDir("/dev/fd")
	runtime.GC()
	runtime.GC() // the second empties the pools
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	l.Files, l.HeapKiB, l.Sessions = len(files), int(memory.HeapAlloc>>10), -1

	response, err := http.Get(s.url + "/metrics")
	if err != nil {
		s.t.Fatal(err)
	}
	defer response.Body.Close()
	for lines := bufio.NewScanner(response.Body); lines.Scan(); {
		_, _ = fmt.Sscanf(lines.Text(), "mcp_sessions_active_total %d", &l.Sessions)
	}
	if l.Sessions < 0 {
		s.t.Fatal("/metrics does not count sessions")
	}
	return l
}
