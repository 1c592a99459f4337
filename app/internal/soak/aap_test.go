package soak

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"
)

// dice is a seeded source that goroutines may share.
type dice struct {
	sync.Mutex
	random *rand.Rand
}

func newDice(seed uint64) *dice { return &dice{random: rand.New(rand.NewPCG(seed, 0))} }

func (d *dice) roll(sides int) int {
	d.Lock()
	defer d.Unlock()
	return d.random.IntN(sides)
}

// tally counts events by name or by host id.
type tally[K comparable] struct {
	sync.Mutex
	counts map[K]int
}

func (t *tally[K]) add(key K) {
	t.Lock()
	defer t.Unlock()
	if t.counts == nil {
		t.counts = map[K]int{}
	}
	t.counts[key]++
}

func (t *tally[K]) of(key K) int {
	t.Lock()
	defer t.Unlock()
	return t.counts[key]
}

// unreliable is an AAP on loopback that fails one request in twenty.
type unreliable struct {
	name, token string
	address     string
	server      *http.Server
	dice        *dice
	writes      tally[int] // by the id of the host that was deleted or made
	faults      tally[string]
	strays      tally[string] // tokens that are not its own
}

func startAAP(t *testing.T, name string, seed uint64) *unreliable {
	a := &unreliable{name: name, token: "soak-token-" + name, address: "127.0.0.1:0", dice: newDice(seed)}
	a.listen(t)
	t.Cleanup(func() { _ = a.server.Close() })
	return a
}

func (a *unreliable) listen(t *testing.T) {
	l, err := net.Listen("tcp", a.address)
	// An outgoing connection may have drawn the port while it was free.
	for try := 0; err != nil && try < 600; try++ {
		time.Sleep(100 * time.Millisecond)
		l, err = net.Listen("tcp", a.address)
	}
	if err != nil {
		t.Error(err)
		return
	}
	server := &http.Server{Handler: a}
	a.address, a.server = l.Addr().String(), server
	go func() { _ = server.Serve(l) }()
}

func (a *unreliable) restart(t *testing.T) {
	a.faults.add("restart")
	_ = a.server.Close()
	time.Sleep(20 * time.Millisecond)
	a.listen(t)
}

const (
	// object is any job or inventory. Its name is that of the AAP that has it.
	object = `{"id":%d,"name":%q,"status":"successful","extra_vars":"db_password: soak-secret","summary_fields":{}}`
	host   = `{"id":%d,"name":"host-%d","inventory":1,"variables":"db_password: soak-secret","summary_fields":{}}`

	// restored is added to the id of a deleted host to give the id that it comes back under.
	restored = 1 << 29
)

func (a *unreliable) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	kind, rest, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/api/v2/"), "/")
	id, _ := strconv.Atoi(strings.TrimSuffix(rest, "/"))
	if r.Method == http.MethodPost {
		body, _ := io.ReadAll(r.Body)
		id, _ = strconv.Atoi(strings.TrimPrefix(gjson.GetBytes(body, "name").Str, "host-"))
		id += restored
	}
	if r.Method == http.MethodPost || r.Method == http.MethodDelete {
		a.writes.add(id) // before any fault: it arrived, whatever its sender learns
	}
	if sent := r.Header.Get("Authorization"); sent != "" && sent != "Bearer "+a.token {
		a.strays.add(sent)
	}
	w.Header().Set("Content-Type", "application/json")
	if a.dice.roll(20) == 0 {
		a.fail(w, r)
		return
	}
	switch {
	case r.URL.Path == "/api/":
		fmt.Fprint(w, `{"current_version":"/api/v2/"}`)
	case kind == "me":
		fmt.Fprint(w, `{"count":1,"results":[{"username":"soak","is_superuser":true}]}`)
	case r.Method == http.MethodDelete:
		w.WriteHeader(http.StatusNoContent)
	case kind == "hosts" && id > 0 && id&restored == 0 && a.writes.of(id) > 0:
		http.Error(w, `{"detail":"Not found."}`, http.StatusNotFound)
	case kind == "hosts" && id > 0:
		fmt.Fprintf(w, host, id, id&^restored)
	case id > 0:
		fmt.Fprintf(w, object, id, a.name)
	default:
		fmt.Fprint(w, `{"count":0,"results":[]}`)
	}
}

var faults = []string{"reset", "stall", "429", "500", "503", "half reply"}

func (a *unreliable) fail(w http.ResponseWriter, r *http.Request) {
	fault := faults[a.dice.roll(len(faults))]
	a.faults.add(fault)
	switch fault {
	case "reset":
		if conn, _, err := http.NewResponseController(w).Hijack(); err == nil {
			_ = conn.(*net.TCPConn).SetLinger(0)
			_ = conn.Close()
		}
	case "stall":
		<-r.Context().Done()
	case "half reply":
		w.Header().Set("Content-Length", "100")
		fmt.Fprint(w, `{"id":`)
	default:
		status, _ := strconv.Atoi(fault)
		w.Header().Set("Retry-After", "0")
		w.WriteHeader(status)
	}
}
