package soak

import (
	"bufio"
	"bytes"
	"context"
	"flag"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/app/internal/bridge"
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
	for _, outcome := range []string{"read", "written", "written late", "planned", "denied", "abandoned", "failed"} {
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
	unrecorded := map[string][]gjson.Result{} // by call: a plan's later lines do not repeat its arguments
	for line := range bytes.Lines(log.Bytes()) {
		r := gjson.ParseBytes(line)
		sent := r.Get("outcome").Str == activity.Sending && r.Get("decision").Str == activity.Allowed
		if !sent || r.Get("instance_name").Str != aap.name {
			continue
		}
		call := r.Get("id").Str
		hosts, known := unrecorded[call]
		if !known {
			hosts = append(r.Get("arguments.id").Array(), r.Get("arguments.steps.0.each.#.id").Array()...)
		}
		if len(hosts) == 0 {
			s.t.Fatalf("a call sent more than it had asked for: %s", line)
		}
		recorded[int(hosts[0].Int())]++
		unrecorded[call] = hosts[1:]
	}
	aap.deletes.Lock()
	defer aap.deletes.Unlock()
	for id, n := range aap.deletes.counts {
		if s.aapOf(id) != aap {
			s.t.Errorf("host %d: its delete reached %s", id, aap.name)
		}
		if n != 1 || s.allowed.counts[id] == 0 || recorded[id] != 1 {
			s.t.Errorf("host %d: %d deletes, %d Allows, %d records", id, n, s.allowed.counts[id], recorded[id])
		}
	}
	for id := range s.succeeded.counts {
		if s.aapOf(id) == aap && aap.deletes.counts[id] == 0 {
			s.t.Errorf("host %d: the caller was told of a delete that AAP never received", id)
		}
	}
	aap.strays.Lock()
	defer aap.strays.Unlock()
	if len(aap.strays.counts) > 0 {
		s.t.Errorf("%s was sent the tokens %v", aap.name, aap.strays.counts)
	}
	if len(aap.deletes.counts) == 0 {
		s.t.Errorf("%s received no write, so the soak shows too little", aap.name)
	}
	s.t.Logf("%s received %d writes, and had the faults %v", aap.name, len(aap.deletes.counts), aap.faults.counts)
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
		{Name: "controller.apply_changes"},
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

var hostID = regexp.MustCompile(`hosts/(\d+)/`)

// Ask is a person who allows, at once or late, denies, or lets the caller give up and then clicks Allow.
func (s *soak) Ask(ctx context.Context, r approval.Request) approval.Decision {
	var ids []int
	for _, match := range hostID.FindAllStringSubmatch(r.Preview.Sends, -1) {
		id, _ := strconv.Atoi(match[1])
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

type bearer struct {
	http.RoundTripper
	key  string
	wait time.Duration // for a change; 0 leaves that to the server
}

func (b bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+b.key)
	if b.wait > 0 {
		r.Header.Set("Prefer", fmt.Sprint("wait=", b.wait.Seconds()))
	}
	return b.RoundTripper.RoundTrip(r)
}

// shortWait is how long an impatient client waits for a change, so that most of its changes outlast their calls.
const shortWait = 20 * time.Millisecond

func isImpatient(n int) bool { return n%3 == 0 }

// connect joins as client n: odd ones are modern, and the first four go through the bridge.
func (s *soak) connect(ctx context.Context, n int) (*mcp.ClientSession, error) {
	id := fmt.Sprint("client-", n)
	key, err := s.keys.Ensure(id, id)
	if err != nil {
		return nil, err
	}
	var wait time.Duration
	if isImpatient(n) {
		wait = shortWait
	}
	connections := &http.Transport{}
	context.AfterFunc(ctx, connections.CloseIdleConnections)
	var transport mcp.Transport = &mcp.StreamableClientTransport{
		Endpoint: s.url + "/mcp", HTTPClient: &http.Client{Transport: bearer{connections, key.Secret, wait}},
	}
	if n < 4 {
		stdin, toBridge := io.Pipe()
		fromBridge, stdout := io.Pipe()
		go func() {
			_ = bridge.Run(ctx, stdin, stdout, bridge.Options{
				Dir: s.dir, Client: id, Logger: slog.New(slog.DiscardHandler), Patience: time.Minute, ChangeWait: wait,
				Start: func(string) (<-chan error, error) { return nil, os.ErrExist },
			})
			_ = stdout.Close()
		}()
		transport = &mcp.IOTransport{Reader: fromBridge, Writer: toBridge}
	}
	options := &mcp.ClientSessionOptions{ProtocolVersion: []string{"2025-11-25", "2026-07-28"}[n%2]}
	return mcp.NewClient(&mcp.Implementation{Name: id}, nil).Connect(ctx, transport, options)
}

func (s *soak) work(n, count int) {
	ctx, cancel := context.WithCancel(s.t.Context())
	defer cancel()
	session, err := s.connect(ctx, n)
	if err != nil {
		s.t.Errorf("client %d: %v", n, err)
		return
	}
	defer session.Close()
	for range count {
		s.outcomes.add(s.call(ctx, session, isImpatient(n)))
	}
}

var neverShown = regexp.MustCompile(`soak-secret|soak-token|fault of its own`)

// secondHost is added to an id to give the other host of its plan, on the same instance.
const secondHost = 1 << 30

// next picks a call, and gives the hosts that it deletes.
func (s *soak) next(id int) (call *mcp.CallToolParams, hosts []int) {
	arguments := map[string]any{"aap_instance": s.aapOf(id).name}
	switch s.dice.roll(24) {
	case 0:
		arguments["summary"] = "Delete two hosts"
		arguments["steps"] = []map[string]any{
			{"tool": "hosts_destroy", "each": []map[string]int{{"id": id}, {"id": id + secondHost}}},
		}
		return &mcp.CallToolParams{Name: "apply_changes", Arguments: arguments}, []int{id, id + secondHost}
	case 1, 2:
		arguments["id"] = id
		return &mcp.CallToolParams{Name: "hosts_destroy", Arguments: arguments}, []int{id}
	}
	arguments["id"] = id
	return &mcp.CallToolParams{Name: "jobs_retrieve", Arguments: arguments}, nil
}

var goesOn = regexp.MustCompile(`"state":"(checking|waiting|running)"`)

// call makes one call, and repeats it for as long as its change goes on.
func (s *soak) call(ctx context.Context, session *mcp.ClientSession, impatient bool) (outcome string) {
	ctx, leave := context.WithTimeout(ctx, 50*time.Second)
	defer leave()
	id := int(s.lastID.Add(1))
	call, hosts := s.next(id)
	if !impatient { // between two calls there would be nothing to cancel
		s.leaving.Store(id, leave)
		defer s.leaving.Delete(id)
	}
	for late := false; ; late = true {
		result, err := session.CallTool(ctx, call)
		if ctx.Err() == context.Canceled {
			return "abandoned"
		} else if err != nil {
			s.t.Errorf("%s %d got no answer: %v", call.Name, id, err)
			return "unanswered"
		}
		text := result.Content[0].(*mcp.TextContent).Text
		switch {
		case neverShown.MatchString(text):
			s.t.Errorf("%s %d: %s", call.Name, id, text)
			return "wrong"
		case goesOn.MatchString(text):
			continue
		case strings.Contains(text, "the user denied"):
			return "denied"
		case result.IsError:
			return "failed"
		case hosts != nil:
			return s.written(hosts, late)
		case gjson.Get(text, "id").Int() != int64(id) || gjson.Get(text, "name").Str != s.aapOf(id).name:
			s.t.Errorf("job %d of %s was answered with %s", id, s.aapOf(id).name, text)
		}
		return "read"
	}
}

func (s *soak) written(hosts []int, late bool) (outcome string) {
	for _, id := range hosts {
		s.succeeded.add(id)
	}
	switch {
	case len(hosts) > 1:
		return "planned"
	case late:
		return "written late"
	}
	return "written"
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
