// Package watch follows the runs that writes have started, for the window. It only reads.
package watch

import (
	"context"
	"time"

	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

// Source is how a service's runs are followed. All the text that it gives is scrubbed.
type Source interface {
	// Key names a run that a step started, for the other methods. touched is what that step reached.
	Key(run tool.Ref, touched []tool.Ref) string
	// Look says how a run stands. With detail it may take further requests, for the task and the hosts.
	Look(ctx context.Context, token, key string, detail bool) (Sighting, error)
	// Explain gives the diagnosis of a run that failed, or the changes of one that did not.
	Explain(ctx context.Context, token, key string) (Finding, error)
	// Recent lists the latest runs of the token's user, however they were started.
	Recent(ctx context.Context, token string) ([]Sighting, error)
}

// State says where a run stands.
type State string

// The values of State. The zero value is for a run that has not been looked at yet.
const (
	Waiting   State = "waiting" // for its turn, or for a person
	Running   State = "running"
	Succeeded State = "succeeded"
	Failed    State = "failed"
	Canceled  State = "canceled"
	Gone      State = "gone" // deleted, or not for this user to see
)

// Active reports a run that is known to go on.
func (s State) Active() bool { return s == Waiting || s == Running }

// Sighting is a run at one moment.
type Sighting struct {
	Key    string
	Name   string // from outside
	Number string // in our own words, such as "job 12"
	Link   string
	DryRun bool

	State          State
	Started, Ended time.Time
	Task           string // from outside
	Hosts          string // counts in our own words, such as "1 failed, 3 changed"

	// CancelTool with CancelArguments, a JSON object, cancels it.
	CancelTool, CancelArguments string
}

// Finding is what came of a run.
type Finding struct {
	Summary string // one sentence
	Advice  string // what to do about a failure, in our own words but for names
	Text    string // the rest, with any diffs
}

// Run is all that is known of one run.
type Run struct {
	Sighting
	Finding

	ID                   string
	InstanceID, Instance string
	Service              string // its title, such as "AAP"
	Client               string // who started it; empty for one that only Source.Recent has named
	Change               string // the id of the change that started it
	Since                time.Time

	// Followed is set for a client's run that was going on while this program ran, so that its end is news.
	Followed bool
	Trouble  string // why the last look failed
}

// Place is an instance whose runs can be followed.
type Place struct {
	ID, Name, Service string
	Address, Token    string
	Source            Source
}

// Attention says how much of the runs somebody is looking at.
type Attention int

// The values of Attention.
const (
	Away    Attention = iota // only the ends of runs matter
	Looking                  // at the runs of clients
	AtAll                    // at all of the user's runs
)
