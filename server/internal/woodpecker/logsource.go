package woodpecker

import (
	"cmp"
	"context"
	"encoding/base64"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server/internal/logtext"
	"github.com/aap-mcp/aap-mcp/server/internal/poll"
	"github.com/aap-mcp/aap-mcp/server/internal/woodpecker/model"
)

const (
	lastLogType = 1 // 0 is stdout and 1 stderr; the others are not output

	// An agent reports a step's end at once, but sends lines only when all of its steps have been
	// quiet for a second. So they usually come within usualDelay, and Woodpecker takes them for longestDelay.
	usualDelay   = 4 * time.Second
	longestDelay = 5 * time.Minute
	// mostLogWaits is for all the logs of one call together.
	mostLogWaits = 8
)

// logPause is a variable for the sake of tests.
var logPause = time.Second

// scrubbedPipeline reads the call's pipeline, and has its secret variables masked in all that the call gives.
// In a log, Woodpecker hides only the secrets that it stores as such.
func (c *call) scrubbedPipeline(ctx context.Context) (gjson.Result, error) {
	reply, err := c.get(ctx, pipelineRoute)
	if err != nil {
		return reply, err
	}
	variables := reply.Get("[variables,workflows.#.environ]").Raw
	c.result.Known = append(c.result.Known, c.rules.Secrets([]byte(variables))...)
	return c.scrubbed(reply), nil
}

// openLog streams a step's log. Before 3.18 the web interface answers in place of
// the download, and the log comes as one list. That route also words any refusal.
func (c *call) openLog(ctx context.Context) (io.ReadCloser, error) {
	download, err := c.outgoing(c.build("GET " + logRoute + "/download"))
	if err != nil {
		return nil, err
	}
	download.Accept = "text/plain"
	reply, err := c.client.Open(ctx, download)
	if err != nil {
		return nil, err
	}
	if reply.StatusCode == http.StatusOK && strings.HasPrefix(reply.Header.Get("Content-Type"), "text/plain") {
		return reply.Body, nil
	}
	_ = reply.Body.Close()
	entries, err := wantList(c.fetch(ctx, c.build("GET "+logRoute)))
	if err != nil {
		return nil, err
	}
	return io.NopCloser(strings.NewReader(joinEntries(entries))), nil
}

// joinEntries puts a log's entries in order, which only 3.18 promises, and decodes them.
func joinEntries(entries []gjson.Result) string {
	type line struct {
		number int64
		text   string
	}
	var lines []line
	for _, e := range entries {
		if e.Get("type").Int() <= lastLogType {
			lines = append(lines, line{e.Get("line").Int(), fromBase64(e)})
		}
	}
	slices.SortStableFunc(lines, func(a, b line) int { return cmp.Compare(a.number, b.number) })
	var log strings.Builder
	for _, l := range lines {
		log.WriteString(strings.TrimRight(l.text, "\r\n") + "\n")
	}
	return log.String()
}

// fromBase64 reads the bytes of a log entry or a config file.
func fromBase64(v gjson.Result) string {
	data, err := base64.StdEncoding.DecodeString(v.Get("data").Str)
	if err != nil {
		return "[not valid base64]"
	}
	return strings.ToValidUTF8(string(data), "\uFFFD")
}

// awaitLog hands the log of the call's step to read, and again for a few seconds while it is
// still arriving. Only the first reading has to succeed, so read keeps its result only if it does.
func (c *call) awaitLog(ctx context.Context, step model.Step, read func(logtext.Log) (lines int, err error)) error {
	log := logtext.Log{Open: c.openLog, Known: c.secrets(), CountsAll: true}
	tooSoon := endedWithin(step, usualDelay)
	lines, err := read(log)
	if err != nil {
		return err
	}
	grew := false
	arriving := func() bool {
		return c.logWaits < mostLogWaits && endedWithin(step, longestDelay) && (lines == 0 || grew || tooSoon)
	}
	_ = poll.While(ctx, arriving, func(int) time.Duration { return logPause }, func() error {
		c.logWaits++
		tooSoon = endedWithin(step, usualDelay)
		latest, err := read(log)
		grew = latest > lines
		lines = latest
		return err
	})
	return nil
}

// endedWithin reports a step that ran and has just ended. Its agent's clock may be ahead of ours.
func endedWithin(step model.Step, span time.Duration) bool {
	return step.Started != 0 && !step.CouldNotStart() && time.Since(time.Unix(step.Finished, 0)).Abs() < span
}

// logGap says why a log may be less than what the step printed.
func logGap(pipeline model.Pipeline, step model.Step, lines int) string {
	fresh := endedWithin(step, longestDelay)
	switch state := step.State; {
	case state == "running":
		return "The step is still running, so its log is not complete."
	case lines == 0 && step.CouldNotStart():
		return "There is no log, because the step could not be started. Its error says why."
	case lines == 0 && step.ID != 0 && step.Started == 0:
		return "There is no log, because the step has not run."
	case lines == 0 && fresh:
		return "The log has not arrived yet. An agent sends it some time after the step ends, so ask again shortly."
	case lines == 0 && state == "failure":
		return "The log was lost or deleted. " +
			"Woodpecker can drop the log of a step that fails quickly, so the step may well have printed something."
	case lines == 0:
		return "Woodpecker has no log for this step. It may have been deleted or lost."
	case fresh:
		return "The step has only just ended, so its log may not be whole yet. If its end is missing, ask again shortly."
	case state == "failure" && pipeline.Status == "failure" && pipeline.Finished == 0:
		return "The end of the log may be lost: " +
			"Woodpecker closed the pipeline early, and then refuses an agent's last lines."
	}
	return ""
}
