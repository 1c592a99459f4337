package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"sync"
	"time"

	"github.com/tidwall/gjson"
)

// mcpClient is one client, with the API that it expects of its model.
type mcpClient interface {
	// prepare writes what the client needs in the home folder, beside our entry.
	prepare() error
	// command runs the client once, with no user to ask.
	command(ctx context.Context, modelURL string, turn turn) *exec.Cmd
	// skillPrompt is what the user types to run a skill, or "" if the client has no prompts.
	skillPrompt(skill, request string) string

	// search is the step with which a model looks for tools, or nil if it is given them all.
	search(word string) *step
	// found gives the part of a transcript that names the tools found by that word.
	found(word string, t transcript) string
	// call is the step that calls one of our tools.
	call(tool, arguments string) step

	// isTurn tells a request for the model's next step from the client's side requests.
	isTurn(r *http.Request, body gjson.Result) bool
	// results gives the results of the steps so far, as the model would read them.
	results(body gjson.Result) []string
	// answer gives the events that take a step, or with nil that end the turn.
	answer(id string, next *step) []object
}

var clients = map[string]mcpClient{"claude-code": claudeCode{}, "codex": codex{}, "gemini": gemini{}}

// object is JSON in one of the models' APIs.
type object = map[string]any

// step is the model's use of one of the client's tools.
type step struct{ tool, input string }

// turn is what the user types, and the steps that the model then takes.
type turn struct {
	name   string
	prompt string
	steps  []step
	writes bool // the client is set up to pass writes on, as the manual says
}

// transcript is what the model received.
type transcript struct {
	first   gjson.Result // the request before any step
	results []string     // one for each step
}

// model is the stand-in. It takes the step that follows the results in each request.
type model struct {
	client mcpClient
	turn   turn
	log    io.Writer

	mu       sync.Mutex
	received transcript
}

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	data, _ := io.ReadAll(r.Body) // a body that is cut short is no turn
	body := gjson.ParseBytes(data)
	m.mu.Lock()
	defer m.mu.Unlock()
	fmt.Fprintf(m.log, "%s %s %s\n", r.Method, r.URL, data)
	if !m.client.isTurn(r, body) {
		http.NotFound(w, r)
		return
	}
	if !m.received.first.Exists() {
		m.received.first = body
	}
	m.received.results = m.client.results(body)

	var next *step
	taken := len(m.received.results)
	if taken < len(m.turn.steps) {
		next = &m.turn.steps[taken]
	}
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range m.client.answer(fmt.Sprint("step_", taken), next) {
		if name, ok := event["type"]; ok {
			fmt.Fprintf(w, "event: %s\n", name)
		}
		encoded, _ := json.Marshal(event) // it is made of literals
		fmt.Fprintf(w, "data: %s\n\n", encoded)
	}
}

// play runs the client through one turn, and keeps its output and the model's requests in a log.
func play(client mcpClient, t turn) (transcript, error) {
	log, err := os.Create(t.name + ".log")
	if err != nil {
		return transcript{}, err
	}
	defer log.Close()
	m := &model{client: client, turn: t, log: log}
	api := httptest.NewServer(m)

	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	cmd := client.command(ctx, api.URL, t)
	cmd.Stdout = log
	cmd.Stderr = log
	cmd.WaitDelay = time.Second
	err = cmd.Run()
	api.Close()
	switch {
	case err != nil:
		return transcript{}, fmt.Errorf("the client failed: %w; see %s", err, log.Name())
	case !m.received.first.Exists():
		return transcript{}, fmt.Errorf("the client never asked the model; see %s", log.Name())
	case len(m.received.results) != len(t.steps):
		return transcript{}, fmt.Errorf("the model got %d of %d results; see %s",
			len(m.received.results), len(t.steps), log.Name())
	}
	return m.received, nil
}

// texts joins every string in some JSON, whichever blocks an API wraps them in.
func texts(value gjson.Result) string {
	if !value.IsObject() && !value.IsArray() {
		return value.String()
	}
	var text string
	value.ForEach(func(_, inner gjson.Result) bool {
		text += texts(inner) + "\n"
		return true
	})
	return text
}
