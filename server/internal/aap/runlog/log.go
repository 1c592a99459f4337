package runlog

import (
	"context"
	"io"
	"net/url"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/api"
	"github.com/aap-mcp/aap-mcp/server/internal/logtext"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
)

// Log is the output of one run. Its lines count from 0, as AAP's events count them.
type Log struct {
	Session *api.Session
	Path    string // of the run, such as /api/controller/v2/jobs/4/
	Detail  []byte // the reply at Path
}

// Excerpt is a part of a run's output, marked as outside text.
type Excerpt struct {
	Untrusted string `json:"untrusted"`
	logtext.Excerpt
}

// Each visits every line, and looks in it for search, whatever its case.
func (l Log) Each(ctx context.Context, search string, visit func(logtext.Line)) error {
	return l.text(ctx).Each(ctx, search, visit)
}

// Read returns a tail, a range, or the matches of a search within either.
func (l Log) Read(ctx context.Context, q logtext.Query) (Excerpt, error) {
	e, err := l.text(ctx).Read(ctx, q)
	switch {
	case q.Search != "":
	case e.Total == 0:
		e.More = "The run has no output: it has not started, or ended before Ansible ran."
	case e.More == logtext.EarlierLines: // the tools made from AAP's description cannot all search
		e.More = strings.TrimSuffix(e.More, ".") + " it with job_output."
	}
	return Excerpt{Untrusted, e}, err
}

func (l Log) text(ctx context.Context) logtext.Log {
	return logtext.Log{Open: l.open, Known: Known(scrub.RulesOf(ctx), l.Detail)}
}

// open takes the download, since AAP serves nothing else above 1 MiB.
func (l Log) open(ctx context.Context) (io.ReadCloser, error) {
	if inline := gjson.GetBytes(l.Detail, "result_stdout"); inline.Exists() { // a management job
		return io.NopCloser(strings.NewReader(inline.Str)), nil
	}
	return l.Session.Open(ctx, api.Request{
		Service: "controller", Path: l.Path + "stdout/", Route: api.Controller + "{run}/{id}/stdout/",
		Query: url.Values{"format": {"txt_download"}}, Accept: "text/plain",
	})
}
