// Package activity keeps the audit log and the live figures of tool calls.
package activity

import (
	"encoding/json"
	"time"

	"github.com/aap-mcp/aap-mcp/server/approval"
)

// Record is one call. A write is recorded several times under one ID: as Pending
// before a person is asked, as Sending before its request goes out, and with its outcome.
type Record struct {
	ID        string            `json:"id"`
	Time      time.Time         `json:"time"`
	Client    string            `json:"client"`
	Service   string            `json:"service"`
	Instance  string            `json:"instance,omitempty"` // the server's address, or this computer's name
	Tool      string            `json:"tool"`
	Arguments json.RawMessage   `json:"arguments,omitempty"` // scrubbed
	Risk      string            `json:"risk,omitempty"`
	Preview   *approval.Preview `json:"preview,omitempty"`    // as shown in the window, scrubbed
	Decision  string            `json:"decision,omitempty"`   // Allowed, Denied or Pending; empty if nobody was asked
	DecidedBy string            `json:"decided_by,omitempty"` // such as "window", "grant", "confirm_token" or "timeout"
	Outcome   string            `json:"outcome"`
	Status    int               `json:"status,omitempty"` // the service's HTTP status
	Error     string            `json:"error,omitempty"`
	Link      string            `json:"link,omitempty"`  // the run in the service's web interface
	Bytes     int               `json:"bytes,omitempty"` // sent to the model
	Duration  time.Duration     `json:"duration_ns,omitempty"`

	// InstanceName is what the instance was called at the time. Records from before there were names have none.
	InstanceName string `json:"instance_name,omitempty"`
	// Change is the id of the change that the call began or, with Joined, only waited for.
	Change string `json:"change_id,omitempty"`
	Joined bool   `json:"joined,omitempty"`
	// Unexpected says how the effect of a write differed from what was planned.
	Unexpected []string `json:"unexpected,omitempty"`
}

// The values of Record.Decision.
const (
	Allowed = "allowed"
	Denied  = "denied"
	Pending = "pending"
)

// The values of Record.Outcome.
const (
	Sending = "sending" // alone, it means that the program ended before the reply came
	OK      = "ok"
	Failed  = "failed"  // it ran, or may have
	NotRun  = "not_run" // refused, denied or still waiting
)
