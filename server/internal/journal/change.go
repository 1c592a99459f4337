package journal

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"strings"
	"time"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

// Change is one or more writes under one approval. Its texts are masked, so
// they may be shown. The JSON names here are the format on the disk.
type Change struct {
	ID   string    `json:"id"`
	Time time.Time `json:"time"`

	Owner  string `json:"owner"`  // the caller's ID
	Client string `json:"client"` // the caller's name

	Service      string `json:"service"`
	Instance     string `json:"instance"` // its ID
	InstanceName string `json:"instance_name"`
	Address      string `json:"address"`
	User         string `json:"user,omitempty"`       // whose token made it, if that was known
	Credential   string `json:"credential,omitempty"` // that token's Fingerprint

	Tool    string `json:"tool"`    // by config name
	Summary string `json:"summary"` // what it does, in words
	Planned int    `json:"planned"` // how many writes were approved
	Undoes  string `json:"undoes,omitempty"`
	// Needs are the tools that it used or stood for, by config name.
	Needs []string `json:"needs,omitempty"`

	// The journal fills these in.
	State    State  `json:"-"`
	Steps    []Step `json:"-"` // those that were tried, in order
	UndoneBy string `json:"-"` // the change that has reversed it
	Damaged  bool   `json:"-"` // a part of its file cannot be read
}

// State says how far a change has got.
type State string

// The values of State.
const (
	Running     State = "running"
	Done        State = "done"
	Failed      State = "failed"      // a step was not done, or had an unexpected effect
	Stopped     State = "stopped"     // by a person or a switch, between steps
	Interrupted State = "interrupted" // the program ended meanwhile
)

// Step is one write of a change.
type Step struct {
	Tool   string `json:"tool"` // by config name
	Title  string `json:"title"`
	Target string `json:"target,omitempty"`
	// Status is Unknown from before the request goes out until its reply is in.
	Status     tool.Status   `json:"status"`
	Error      string        `json:"error,omitempty"`
	Unexpected []string      `json:"unexpected,omitempty"`
	Undo       approval.Undo `json:"undo,omitzero"`
	Touches    []tool.Ref    `json:"touches,omitempty"`
	Made       []tool.Ref    `json:"made,omitempty"`
	Run        *tool.Ref     `json:"run,omitempty"`
	Link       string        `json:"link,omitempty"`

	// These may hold secrets. They are never shown, and only Find gives them.
	Request json.RawMessage `json:"request,omitempty"`
	Before  json.RawMessage `json:"before,omitempty"` // from tool.Step.Keep
	After   json.RawMessage `json:"after,omitempty"`  // from tool.Outcome
}

// Sent reports whether the request may have left this program.
func (s Step) Sent() bool { return s.Status != tool.NotSent }

// MayHaveEffect reports whether there may be something to undo.
func (s Step) MayHaveEffect() bool { return s.Status == tool.Done || s.Status == tool.Unknown }

func (s Step) withoutSecrets() Step {
	s.Request = nil
	s.Before = nil
	s.After = nil
	return s
}

// NewID makes the id of a change, short enough for a person to compare.
func NewID() string { return "chg-" + strings.ToLower(rand.Text()[:10]) }

// Fingerprint stands for a token, and does not give it away.
func Fingerprint(token string) string {
	sum := sha256.Sum256([]byte(token))
	return hex.EncodeToString(sum[:16])
}

// Undo says how far the steps that took effect can be undone together.
func (c Change) Undo() approval.Undo {
	if c.Damaged {
		return approval.Undo{Extent: approval.NotAtAll, Lost: []string{"Its entry in the journal is damaged."}}
	}
	var steps []approval.Undo
	for _, step := range c.Steps {
		if step.MayHaveEffect() {
			steps = append(steps, step.Undo)
		}
	}
	if len(steps) == 0 {
		return approval.Undo{Extent: approval.NotAtAll, Lost: []string{"It changed nothing."}}
	}
	return tool.UndoOfAll(steps)
}

// Sent counts the writes that may have left this program.
func (c Change) Sent() (count int) {
	for _, step := range c.Steps {
		if step.Sent() {
			count++
		}
	}
	return count
}

// event is one line of a change's entry. Exactly one of Begin, Step and End is set.
type event struct {
	Begin *Change `json:"begin,omitempty"`
	Index int     `json:"index,omitempty"` // of Step
	Step  *Step   `json:"step,omitempty"`
	End   State   `json:"end,omitempty"`
}

// apply brings a change up to date with an event.
func (c *Change) apply(e event) {
	switch {
	case e.Begin != nil:
		*c = *e.Begin
		c.State = Running
		c.Steps = nil
	case e.Step == nil:
		c.State = e.End
	case e.Index == len(c.Steps):
		c.Steps = append(c.Steps, *e.Step)
	case e.Index >= 0 && e.Index < len(c.Steps):
		c.Steps[e.Index] = e.Step.after(c.Steps[e.Index])
	default:
		c.Damaged = true
	}
}

// after completes a step's outcome with the snapshot from before it was sent, which is stored only once.
func (s Step) after(earlier Step) Step {
	if s.Request == nil {
		s.Request = earlier.Request
	}
	if s.Before == nil {
		s.Before = earlier.Before
	}
	return s
}
