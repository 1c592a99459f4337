package guard

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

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
	Denied     bool      // by a person, or by their not answering
	GoesOn     bool      // the change has outlasted the call, and the same call waits for it again
	Question   *Question // set instead of the rest
}

type failure struct {
	Instance     string `json:"aap_instance,omitempty"`
	Error        string `json:"error"`
	Status       int    `json:"status,omitempty"`
	ConfirmToken string `json:"confirm_token,omitempty"`

	ChangeID string           `json:"change_id,omitempty"`
	State    tool.ChangeState `json:"state,omitempty"` // of a change that has not ended
	Running  bool             `json:"running,omitempty"`
}

// underWay is the reply about a step that runs on, and has something to show.
type underWay struct {
	Instance string          `json:"aap_instance,omitempty"`
	Running  bool            `json:"running"`
	ChangeID string          `json:"change_id"`
	Next     string          `json:"next"`
	SoFar    json.RawMessage `json:"so_far,omitempty"`
}

func (f failure) reply() Reply {
	var encoded []byte
	// Escaping can multiply the length, so one cut may not be enough.
	fit.Halve(tool.DefaultBudget-errorEnvelopeLen, func(limit int) bool {
		f.Error = fit.Text(f.Error, limit)
		encoded = scrub.Marshal(f)
		return utf8.RuneCount(encoded) <= tool.DefaultBudget
	})
	return Reply{Text: string(encoded), IsError: true}
}

// finish scrubs what the call came to, and records it.
func (r *run) finish(result tool.Result, err error) (reply Reply) {
	question, isQuestion := errors.AsType[*Question](err)
	switch {
	case isQuestion:
		reply.Question = question
	case err != nil:
		reply = r.failed(err)
	default:
		reply = r.succeeded(result)
	}
	reply.Denied = r.record.Decision == activity.Denied
	r.record.Bytes = len(reply.Text)
	r.record.Duration = time.Since(r.record.Time)
	r.recordEnd()
	if !isQuestion {
		r.observe()
	}
	return reply
}

func (r *run) observe() {
	counted := r.record
	if r.call.Unknown {
		counted.Tool = "unknown" // a caller's text must not become a metric's label
	}
	r.guard.Observe(counted)
}

func (r *run) failed(err error) Reply {
	message := scrub.Clean(err.Error())
	forModel := r.scrubbed(message)
	forRecord := r.recordMask().text(message)
	mayBeWrite := !r.call.Unknown && r.record.Risk != approval.Read.String()
	if mayBeWrite && r.record.Outcome == activity.NotRun && !rest.IsNotSent(err) {
		// After masking, or a mask that runs to the end of the line would take it.
		forModel = withNothingChanged(forModel)
		forRecord = withNothingChanged(forRecord)
	}
	forModel += r.earlierChangeHint()
	r.record.Status = rest.Status(err)
	r.record.Error = fmt.Sprintf("%.*s", maxAuditedError, forRecord)

	f := failure{Instance: r.target.Instance.inReply(), Error: forModel, Status: rest.Status(err)}
	f.ChangeID = r.changeInReply()
	if needs, ok := errors.AsType[*needsToken](err); ok {
		f.ConfirmToken = needs.token
	}
	return f.reply()
}

func withNothingChanged(message string) string {
	return strings.TrimSuffix(message, ".") + ". Nothing was changed."
}

func (r *run) succeeded(result tool.Result) (reply Reply) {
	if !result.IsError || result.Final {
		r.record.Outcome = activity.OK
	}
	r.record.Status = result.Status
	r.record.Link = result.Link
	reply.IsError = result.IsError
	if result.Final {
		reply.Text = result.Text
		return reply
	}
	if !result.Verbatim && result.Text != "" {
		result.Text = r.scrubbed(result.Text)
	}
	if !result.Verbatim && result.Data != nil {
		result.Data = r.rules.JSON(result.Data, r.secrets.list()...)
	}

	if result.Warning != "" {
		reply.Text = result.Warning + "\n"
	}
	budget := cmp.Or(r.target.Tool.Budget, tool.DefaultBudget) - len(reply.Text)
	name := r.target.Instance.inReply()
	data := r.fitData(result, name, budget)
	if result.Text != "" {
		reply.Text += fitNamedText(result.Text, name, budget)
	} else {
		reply.Text += string(data)
	}
	if r.target.Tool.OutputSchema != nil {
		reply.Structured = data
	}
	return reply
}

// fitData cuts a result's data to the budget. An object that is not the user's own document gains the change's id.
func (r *run) fitData(result tool.Result, name string, budget int) []byte {
	id := r.changeInReply()
	if id == "" || result.Document && name == "" {
		return fitNamedJSON(result.Data, result.Document, name, budget)
	}
	data := fitNamedJSON(result.Data, result.Document, name, budget-len(`,"change_id":""`+id))
	if parsed := gjson.ParseBytes(data); parsed.IsObject() && !parsed.Get("change_id").Exists() {
		data, _ = sjson.SetBytes(data, "change_id", id) // a plain name can be set in any object
	}
	return data
}

// changeInReply is the id of a change that has sent something, and so is in the journal.
func (r *run) changeInReply() string {
	if r.change == nil || r.record.Outcome == activity.NotRun {
		return ""
	}
	return r.change.id
}

func (r *run) scrubbed(text string) string { return r.rules.Text(text, r.secrets.list()...) }
