// Package eda reads Event-Driven Ansible: why an activation failed or its rules
// did not fire, its logs, and the links to its pages.
package eda

import (
	"context"
	"fmt"
	"net/http"
	"net/url"

	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/api"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
	"github.com/aap-mcp/aap-mcp/server/internal/rest"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
)

// reader reads about one activation, and masks that activation's secrets in all of it.
type reader struct {
	session *api.Session
	rules   *scrub.Rules
	known   []string
}

func newReader(ctx context.Context, session *api.Session) *reader {
	return &reader{session: session, rules: scrub.RulesOf(ctx)}
}

// raw reads a path below EDA's root.
func (rd *reader) raw(ctx context.Context, path string, query url.Values) ([]byte, error) {
	reply, err := rd.session.Do(ctx, api.Request{Service: "eda", Path: api.EDA + path, Query: query})
	if err != nil {
		return nil, err
	}
	return reply.Body, nil
}

// get gives a reply that is scrubbed, so that any part of it may be cut.
func get[T any](ctx context.Context, rd *reader, path string, query url.Values) (none T, err error) {
	body, err := rd.raw(ctx, path, query)
	if err != nil {
		return none, err
	}
	return model.Decode[T](rd.rules.JSON(body, rd.known...))
}

// hidden reports an object that is gone, or that this user may not read.
func hidden(err error) bool {
	return rest.Status(err) == http.StatusNotFound || rest.Status(err) == http.StatusForbidden
}

type activation struct {
	ID            int64       `json:"id"`
	Name          string      `json:"name"`
	Enabled       bool        `json:"is_enabled"`
	Status        string      `json:"status"`
	Message       string      `json:"status_message"`
	RestartPolicy string      `json:"restart_policy"`
	Restarts      int         `json:"restart_count"`
	Revision      string      `json:"git_hash"`
	Rulebook      model.ID    `json:"rulebook"`
	Project       *project    `json:"project"`
	Instances     []instance  `json:"instances"` // one for each start, the newest first
	Streams       []stream    `json:"event_streams"`
	Stats         model.Value `json:"ruleset_stats"`
	SkipsAudit    bool        `json:"skip_audit_events"`

	rulesets []ruleset // none if the rulebook is gone or hidden
}

type instance struct {
	ID         int64    `json:"id"`
	Activation model.ID `json:"activation_id"`
	Status     string   `json:"status"`
	Message    string   `json:"status_message"`
	Ended      string   `json:"ended_at"`
}

type project struct {
	ID          int64  `json:"id"`
	Name        string `json:"name"`
	Revision    string `json:"git_hash,omitempty"`
	ImportState string `json:"import_state,omitempty"`
	ImportError string `json:"import_error,omitempty"`
}

type stream struct {
	ID        int64  `json:"id"`
	Name      string `json:"name"`
	TestMode  bool   `json:"test_mode"`
	Received  int    `json:"events_received"`
	Last      string `json:"last_event_received_at,omitempty"`
	TestError string `json:"test_error_message,omitempty"`
}

type ruleset struct {
	Rules []struct {
		Name      string      `json:"name"`
		Condition model.Value `json:"condition"`
		Enabled   model.Value `json:"enabled"`
	} `json:"rules"`
}

// activation reads one with its rulebook, and learns the secrets that the two hold in clear.
func (rd *reader) activation(ctx context.Context, id model.ID) (*activation, error) {
	body, err := rd.raw(ctx, "activations/"+string(id)+"/", nil)
	if err != nil {
		return nil, err
	}
	if _, err := model.Decode[activation](body); err != nil { // gjson has no limit on depth
		return nil, err
	}
	rd.known = rd.rules.Secrets([]byte(gjson.GetBytes(body, `{extra_var,"url":project.url}`).Raw))

	var rulebook []byte
	if id := gjson.GetBytes(body, "rulebook.id").Int(); id > 0 {
		rulebook, err = rd.raw(ctx, fmt.Sprintf("rulebooks/%d/json/", id), nil)
		if err != nil && !hidden(err) {
			return nil, fmt.Errorf("the rulebook's secrets are to be masked, and it could not be read: %w", err)
		}
		rd.known = append(rd.known, rd.rules.Secrets(rulebook)...)
	}
	a, err := model.Decode[activation](rd.rules.JSON(body, rd.known...))
	// EDA stores any YAML as a rulebook. One of another shape has no rules to name.
	parsed, _ := model.Decode[struct{ Rulesets []ruleset }](rd.rules.JSON(rulebook, rd.known...))
	a.rulesets = parsed.Rulesets
	return &a, err
}
