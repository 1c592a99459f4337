package guard

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/aap-mcp/aap-mcp/server/activity"
	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/fit"
	"github.com/aap-mcp/aap-mcp/server/internal/rest"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

const errorEnvelopeLen = 200

// Reply is what goes back to the client.
type Reply struct {
	Text       string
	Structured json.RawMessage
	IsError    bool
	Question   *Question // set instead of the rest
}

// Failure is the reply to a call that never reached the guard.
func Failure(err error) Reply { return failure{Error: scrub.Text(err.Error())}.reply() }

type failure struct {
	Error        string `json:"error"`
	Status       int    `json:"status,omitempty"`
	ConfirmToken string `json:"confirm_token,omitempty"`
}

func (f failure) reply() Reply {
	// Escaping can multiply the length, so the cut is tightened until it fits.
	for limit := tool.DefaultBudget - errorEnvelopeLen; ; limit /= 2 {
		f.Error = fit.Text(f.Error, limit)
		if out := scrub.Marshal(f); len(out) <= tool.DefaultBudget {
			return Reply{Text: string(out), IsError: true}
		}
	}
}

// finish scrubs what the call came to, and records it.
func (r *run) finish(result tool.Result, err error) (reply Reply) {
	if question, ok := errors.AsType[*Question](err); ok {
		reply.Question = question
	} else if err != nil {
		reply = r.failed(err)
	} else {
		reply = r.succeeded(result)
		r.record.Status, r.record.Link = result.Status, result.Link
	}
	r.record.Bytes, r.record.Duration = len(reply.Text), time.Since(r.record.Time)
	if r.record.Arguments == nil && r.Args != nil {
		r.recordArguments()
	}
	counted := r.record
	if r.Unknown {
		r.record.Tool = fmt.Sprintf("%.*s", maxAuditedName, r.recordMask().text(r.Name))
		counted.Tool = "unknown" // a caller's text must not become a metric's label
	}
	r.recordEnd()
	if reply.Question == nil {
		r.Observe(counted)
	}
	return reply
}

func (r *run) failed(err error) Reply {
	message := scrub.Clean(err.Error())
	mayBeWrite := !r.Unknown && r.record.Risk != approval.Read.String()
	// This is added after masking, or a mask that runs to the end of the line would take it.
	reassure := func(text string) string {
		if r.record.Outcome == activity.NotRun && mayBeWrite && !rest.IsNotSent(err) {
			return strings.TrimSuffix(text, ".") + ". Nothing was changed."
		}
		return text
	}
	f := failure{Error: reassure(r.scrubbed(message)), Status: rest.Status(err)}
	r.record.Status = f.Status
	r.record.Error = fmt.Sprintf("%.*s", maxAuditedError, reassure(r.recordMask().text(message)))
	if needs, ok := errors.AsType[*needsToken](err); ok {
		f.ConfirmToken = needs.token
	}
	return f.reply()
}

func (r *run) succeeded(result tool.Result) (reply Reply) {
	if result.Warning != "" {
		reply.Text = result.Warning + "\n"
	}
	budget := cmp.Or(r.target.Tool.Budget, tool.DefaultBudget) - len(reply.Text)
	data, text := []byte(result.Data), result.Text
	if !result.Verbatim {
		if text != "" {
			text = r.scrubbed(text)
		}
		if data != nil {
			data = r.rules.JSON(data, r.secrets.list()...)
		}
	}
	if data != nil {
		data = fit.JSON(data, budget)
	}
	if text != "" {
		reply.Text += fit.Text(text, budget)
	} else {
		reply.Text += string(data)
	}
	if r.target.Tool.OutputSchema != nil {
		reply.Structured = data
	}
	return reply
}

func (r *run) scrubbed(text string) string { return r.rules.Text(text, r.secrets.list()...) }
