package shape

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"

	"github.com/tidwall/gjson"
	"golang.org/x/sync/errgroup"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/api"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/runlog"
	"github.com/aap-mcp/aap-mcp/server/internal/logtext"
	"github.com/aap-mcp/aap-mcp/server/internal/rest"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

// readOutput gives the same plain text for every format that AAP offers.
func readOutput(ctx context.Context, s *api.Session, run string, query url.Values) (tool.Result, error) {
	q := logtext.Query{Search: query.Get("search")}
	for name, into := range map[string]**int{"start_line": &q.Start, "end_line": &q.End} {
		if query.Has(name) {
			n, err := strconv.Atoi(query.Get(name))
			if err != nil {
				return tool.Result{}, fmt.Errorf("%s must be a whole number", name)
			}
			*into = &n
		}
	}
	detail, err := readRun(ctx, s, run)
	if err != nil {
		return tool.Result{}, err
	}
	excerpt, err := runlog.Log{Session: s, Path: run, Detail: detail}.Read(ctx, q)
	return tool.Result{Data: scrub.Marshal(excerpt), Status: http.StatusOK}, err
}

// readRun fetches a run for the sake of its secrets. One that does not exist has none.
func readRun(ctx context.Context, s *api.Session, path string) ([]byte, error) {
	reply, err := s.Do(ctx, api.Request{Service: "controller", Path: path, Route: api.Controller + "{run}/{id}/"})
	switch {
	case err == nil:
		return reply.Body, nil
	case rest.Status(err) == http.StatusNotFound:
		return nil, nil
	}
	return nil, fmt.Errorf("output is shown only with its run's secrets masked, and the run could not be read: %w", err)
}

// scrubEvents masks, in one event or a page of them, the secret values of the
// runs that they belong to.
func scrubEvents(ctx context.Context, s *api.Session, body []byte) ([]byte, error) {
	events := gjson.GetBytes(body, "results").Array()
	if len(events) == 0 {
		events = []gjson.Result{gjson.ParseBytes(body)}
	}
	var runs []string
	for _, event := range events {
		for _, kind := range []string{"job", "ad_hoc_command", "project_update", "inventory_update", "system_job"} {
			if event.Get("type").Str == kind+"_event" && event.Get(kind).Int() > 0 {
				runs = append(runs, fmt.Sprintf("%s%ss/%d/", api.Controller, kind, event.Get(kind).Int()))
			}
		}
	}
	slices.Sort(runs)
	runs = slices.Compact(runs)

	rules := scrub.RulesOf(ctx)
	known := make([][]string, len(runs))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(4)
	for i, run := range runs {
		group.Go(func() error {
			detail, err := readRun(ctx, s, run)
			if err != nil {
				return err
			}
			known[i] = runlog.Known(rules, detail)
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return rules.JSON(body, slices.Concat(known...)...), nil
}
