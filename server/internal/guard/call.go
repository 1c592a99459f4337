package guard

import (
	"encoding/json"
	"time"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

// Call is one tools/call.
type Call struct {
	CallerID, Caller string
	OwnToken         bool   // as in tool.Caller
	Key              string // what the caller presented; no approval passes from one key to the next
	Bridge           string // the bridge that relayed it, if one did; see Guard.BridgeEnded
	Token            string // the service's, to mask even if the call is refused
	Service, Name    string
	Instance         string // its address, for the record
	InstanceName     string // its Instance.Label, for the record of a call that Resolve refuses
	Unknown          bool   // Name is the caller's own text, and Resolve says why it leads to no tool
	Args             map[string]any
	Risk             approval.Risk   // as tool.Tool.Risk; none for an unknown tool
	Schema           json.RawMessage // as tool.Tool.Schema
	Hidden           []string        // as tool.Tool.Hidden
	// Resolve says how the call may run right now. It is asked again after every wait, and whenever
	// settings change. With an error it may still give Target.Instance, for the refusal to name.
	Resolve  func() (Target, error)
	Progress func(message string)

	CanList  bool          // the caller can reach list_changes
	Patience time.Duration // how long it waits for a change; 0 means as long as a call may

	CanElicit bool
	NoElicit  string  // why not, in fixed words
	Answer    *Answer // the client's reply to a Question
}

// Target is a tool under the present settings.
type Target struct {
	Tool    *tool.Tool
	Writes  bool
	AskFrom approval.Risk // the lowest risk that asks, by the confirm setting
	Address string        // of the service; an approval does not outlive it, or Token
	Token   string
	User    string // whose Token it is, if that is known

	Instance Instance
}

// Instance is the one server, or this computer, that a call is addressed to.
type Instance struct {
	ID         string // no approval passes from one to another
	Label      string // the name that the user knows it by
	Production bool   // every write asks, and there are no grants
	Named      bool   // there are several, so results, errors and questions name it
}
