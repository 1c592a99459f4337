package woodpecker_test

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/config"
	"github.com/aap-mcp/aap-mcp/server/internal/servertest"
	"github.com/aap-mcp/aap-mcp/server/internal/testenv"
)

// TestMain lets the test binary stand in for the service on stdio.
func TestMain(m *testing.M) {
	if os.Getenv("WOODPECKER_URL") == "" || len(os.Args) != 2 || os.Args[1] != "alone" {
		os.Exit(m.Run())
	}
	if err := server.ServeWoodpecker(context.Background(), config.Environ(), slog.Default()); err != nil {
		slog.Error(err.Error())
		os.Exit(1)
	}
}

func alone(t *testing.T, url, revision string, options *mcp.ClientOptions) *servertest.Client {
	t.Helper()
	cmd, home := exec.Command(os.Args[0], "alone"), t.TempDir()
	cmd.Env = []string{
		"WOODPECKER_URL=" + url, "WOODPECKER_TOKEN=" + testenv.Token,
		"HOME=" + home, "XDG_CONFIG_HOME=" + home, "AppData=" + home, "GORACE=atexit_sleep_ms=0",
	}
	return servertest.Attach(t, &mcp.CommandTransport{Command: cmd}, revision, options)
}

// exchange is one request and its reply.
type exchange struct {
	Request struct {
		Method, Path string
		Body         json.RawMessage
	}
	Response struct {
		Status  int
		Headers map[string]string
		Body    json.RawMessage
	}
	text   []byte // follows the body, and need not be valid UTF-8
	served bool
}

// stage is a Woodpecker that plays chosen recordings. A write must be the next
// one listed, to the letter. A read gets the latest match that is listed before
// that write, and equal reads in a row are played in turn.
type stage struct {
	*httptest.Server
	*servertest.Client
	t       *testing.T
	lenient bool // a read that is not listed is no failure
	older   bool // it has no download route for logs, as before 3.18
	topics  map[string][]byte

	mu     sync.Mutex
	script []*exchange
}

func newStage(t *testing.T) *stage {
	s := &stage{t: t, topics: map[string][]byte{}}
	s.Server = httptest.NewServer(s)
	t.Cleanup(s.Close)
	return s
}

// onStdio is a stage with the service alone, and a client that cannot elicit.
func onStdio(t *testing.T) *stage {
	s := newStage(t)
	s.Client = alone(t, s.URL, servertest.Modern, nil)
	return s
}

// recording finds "topic:name". Words after it adapt the request: a path
// replaces the recorded one, and JSON the recorded body.
func (s *stage) recording(spec string) *exchange {
	s.t.Helper()
	name, changes, _ := strings.Cut(spec, " ")
	topic, name, _ := strings.Cut(name, ":")
	if s.topics[topic] == nil {
		s.topics[topic], _ = os.ReadFile(testenv.Shared(s.t, "woodpecker/recordings/"+topic+".jsonl"))
	}
	for line := range bytes.Lines(s.topics[topic]) {
		if gjson.GetBytes(line, "name").Str != name {
			continue
		}
		e := &exchange{}
		if err := json.Unmarshal(line, e); err != nil {
			s.t.Fatal(err)
		}
		if strings.HasPrefix(changes, "/") {
			e.Request.Path, changes, _ = strings.Cut(changes, " ")
		}
		if changes != "" {
			e.Request.Body = json.RawMessage(changes)
		}
		return e
	}
	s.t.Fatalf("there is no recording %s", spec)
	return nil
}

// edited is a recording whose reply has pairs of texts replaced.
func (s *stage) edited(spec string, oldNew ...string) *exchange {
	e := s.recording(spec)
	body := strings.NewReplacer(oldNew...).Replace(string(e.Response.Body))
	if body == string(e.Response.Body) {
		s.t.Fatalf("%s has none of %q", spec, oldNew)
	}
	e.Response.Body = json.RawMessage(body)
	return e
}

// answering is a made-up reply to a read.
func answering(path string, body any) *exchange {
	e := &exchange{}
	e.Request.Method, e.Request.Path = http.MethodGet, path
	e.Response.Status, e.Response.Headers = http.StatusOK, map[string]string{"Content-Type": "application/json"}
	e.Response.Body, _ = json.Marshal(body)
	return e
}

// play replaces the script with recordings, by name, and exchanges.
func (s *stage) play(script ...any) {
	s.t.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.script = nil
	for _, item := range script {
		e, ok := item.(*exchange)
		if !ok {
			e = s.recording(item.(string))
		}
		s.script = append(s.script, e)
	}
}

// played fails unless all of the script was asked for.
func (s *stage) played() {
	s.t.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, e := range s.script {
		if !e.served {
			s.t.Errorf("%s %s was never sent", e.Request.Method, e.Request.Path)
		}
	}
}

func (s *stage) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	s.mu.Lock()
	defer s.mu.Unlock()
	if has, want := r.Header.Get("Authorization") == "Bearer "+testenv.Token, strings.Contains(r.URL.Path, "/api/"); has != want {
		s.t.Errorf("%s: carries the token is %v, want %v", r.URL, has, want)
	}
	e := s.match(r)
	if e == nil && strings.HasSuffix(r.URL.Path, "/download") {
		e = s.download(r)
	}
	if e == nil {
		if r.Method != http.MethodGet || !s.lenient && !s.readsWhatIsReplaced(r) && !s.looksForStandIn() {
			s.t.Errorf("unexpected request: %s %s %s", r.Method, r.URL, body)
		}
		w.WriteHeader(http.StatusNotFound)
		return
	}
	e.served = true
	if diff := cmp.Diff(gjson.ParseBytes(e.Request.Body).Value(), gjson.ParseBytes(body).Value()); diff != "" {
		s.t.Errorf("the body of %s %s differs (-recorded +sent):\n%s", r.Method, r.URL, diff)
	}
	for name, value := range e.Response.Headers {
		w.Header().Set(name, value)
	}
	w.WriteHeader(e.Response.Status)
	if strings.Contains(w.Header().Get("Content-Type"), "json") {
		_, _ = w.Write(e.Response.Body)
	} else {
		_, _ = io.WriteString(w, gjson.ParseBytes(e.Response.Body).Str)
		_, _ = w.Write(e.text)
	}
}

// download is a listed log as Woodpecker's download route gives it.
func (s *stage) download(r *http.Request) *exchange {
	if s.older {
		return s.recording("version-3.17.0:logs_download")
	}
	list := s.match(httptest.NewRequest(http.MethodGet, path.Dir(r.URL.Path), nil))
	if list == nil || list.Response.Status != http.StatusOK {
		return list
	}
	list.served = true
	var entries []struct {
		Line, Type int
		Data       []byte
	}
	_ = json.Unmarshal(list.Response.Body, &entries)
	lines := make([][]byte, len(entries))
	count := 0
	for _, entry := range entries {
		if entry.Type <= 1 {
			lines[entry.Line] = bytes.TrimSuffix(entry.Data, []byte("\n"))
			count++
		}
	}
	e := s.recording("logs:download")
	e.text = bytes.Join(lines[:count], []byte("\n"))
	e.Response.Body = nil
	return e
}

// looksForStandIn reports that the delete of a secret or a registry login is still to come.
// It must work without its look at the wider scopes, so a script need not list that.
func (s *stage) looksForStandIn() bool {
	return slices.ContainsFunc(s.script, func(e *exchange) bool {
		kind := path.Base(path.Dir(e.Request.Path))
		return !e.served && e.Request.Method == http.MethodDelete && (kind == "secrets" || kind == "registries")
	})
}

// readsWhatIsReplaced reports a plan's read of the object that a listed edit or delete
// is about. The call must work without its reply, so a script need not list it.
func (s *stage) readsWhatIsReplaced(r *http.Request) bool {
	return slices.ContainsFunc(s.script, func(e *exchange) bool {
		replaces := e.Request.Method == http.MethodPatch || e.Request.Method == http.MethodDelete
		write, _ := url.Parse(e.Request.Path)
		// An organization's agent is read from the list.
		inList := strings.HasSuffix(r.URL.Path, "/agents") && path.Dir(write.Path) == r.URL.Path
		return replaces && !e.served && (write.Path == r.URL.Path || inList)
	})
}

func (s *stage) match(r *http.Request) (found *exchange) {
	for _, e := range s.script {
		want, _ := url.Parse(e.Request.Path)
		same := e.Request.Method == r.Method && want.EscapedPath() == r.URL.EscapedPath() && want.Query().Encode() == r.URL.Query().Encode()
		switch write := e.Request.Method != http.MethodGet; {
		case same && !e.served:
			return e
		case same && !write:
			found = e
		case write && !e.served:
			return found
		}
	}
	return found
}

var (
	fakeValue    = regexp.MustCompile(`FAKE-[\w-]+`)
	forgeClients = regexp.MustCompile(`^FAKE-OAUTH-CLIENT-ID(-\d)?$`)
)

// outcome is a call's last result, and what it asked on the way.
type outcome struct {
	servertest.Result
	gjson  gjson.Result
	prompt string
	t      *testing.T
}

// do calls a tool, confirms by token if it asks, and checks that no secret came back.
func (s *stage) do(name, args string, allowed ...string) outcome {
	s.t.Helper()
	o := outcome{Result: s.Call(name, args), t: s.t}
	if token := gjson.Get(o.Text, "confirm_token").Str; o.IsError && token != "" {
		o.prompt = gjson.Get(o.Text, "error").Str
		o.Result = s.Call(name, withToken(args, token))
	}
	if o.gjson = gjson.ParseBytes(o.Structured); o.IsError {
		o.gjson = gjson.Parse(o.Text)
	}
	for _, fake := range fakeValue.FindAllString(o.prompt+o.Text+string(o.Structured), -1) {
		if !forgeClients.MatchString(fake) && !slices.Contains(allowed, fake) {
			s.t.Errorf("%s gave away %s: %.500s", name, fake, o.Text)
		}
	}
	return o
}

func withToken(args, token string) string {
	return strings.Replace(`{"confirm_token":"`+token+`",`+args[1:], ",}", "}", 1)
}

// has checks facts such as path=value, path~part and path!~part, where a path is gjson's.
func (o outcome) has(facts ...string) outcome {
	o.t.Helper()
	for _, fact := range facts {
		m := regexp.MustCompile(`(?s)^(.*?)(=|!~|~)(.*)$`).FindStringSubmatch(fact)
		got := o.gjson.Get(m[1]).String()
		if ok := map[string]bool{"=": got == m[3], "~": strings.Contains(got, m[3]), "!~": !strings.Contains(got, m[3])}; !ok[m[2]] {
			o.t.Errorf("want %s, got %.300q in %.600s", fact, got, o.Text)
		}
	}
	return o
}

func (o outcome) ok(facts ...string) outcome {
	o.t.Helper()
	if o.IsError {
		o.t.Errorf("failed: %s", o.Text)
		return o
	}
	return o.has(facts...)
}

func (o outcome) fails(words ...string) outcome {
	o.t.Helper()
	if !o.IsError {
		o.t.Errorf("succeeded: %.300s", o.Text)
	}
	for _, word := range words {
		o.has("error~" + word)
	}
	return o
}

// asked checks that the call asked, in the given words, or with none that it did not.
func (o outcome) asked(words ...string) outcome {
	o.t.Helper()
	if (o.prompt != "") != (len(words) > 0) {
		o.t.Errorf("want a question with %q, got %q", words, o.prompt)
	}
	for _, word := range words {
		if !strings.Contains(o.prompt, word) {
			o.t.Errorf("the question lacks %q: %s", word, o.prompt)
		}
	}
	return o
}
