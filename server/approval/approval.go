// Package approval holds what the guard and an approval window share.
package approval

import (
	"context"
	"time"
)

// Risk says how much harm a call can do. A greater value is a greater risk.
type Risk int

// The zero Risk is deliberately none of these, so that a forgotten one is refused.
const (
	Read Risk = iota + 1
	Write
	Destructive
)

func (r Risk) String() string {
	switch r {
	case Read:
		return "read"
	case Write:
		return "write"
	case Destructive:
		return "destructive"
	}
	return "unknown"
}

// Preview says what a call will do. Title, Warnings, Unknown and each Label are
// this program's own words. Everything else came from a model or a server, and
// must be shown escaped and set apart.
type Preview struct {
	Title    string   `json:"title"`              // such as "Delete a host"
	Target   string   `json:"target,omitempty"`   // the real name of what is acted on
	Instance string   `json:"instance"`           // the server's address, or this computer's name
	Warnings []string `json:"warnings,omitempty"` // consequences to read before the facts
	Facts    []Fact   `json:"facts,omitempty"`
	Changes  []Change `json:"changes,omitempty"`
	Unknown  []string `json:"unknown,omitempty"` // what a failed look-up left open
	Sends    string   `json:"sends,omitempty"`   // the whole request, secrets masked

	// Headline says it all in one sentence of plain text. It holds names from outside.
	Headline string `json:"headline,omitempty"`
	// Phrases are Headline in parts, so that a window can set the names apart.
	Phrases []Phrase `json:"-"`
	Verb    string   `json:"-"` // our own words for the button that allows it, such as "Run on 4 hosts"
	Mode    Mode     `json:"mode,omitempty"`
	Undo    Undo     `json:"undo,omitzero"`
	// DryRun is the newest dry run of this same launch, or nil.
	DryRun *DryRunReport `json:"dry_run,omitempty"`
	// Rows are the steps of a plan. Changes, Sends and the minor Facts then repeat what they hold.
	Rows []Row `json:"rows,omitempty"`

	// TargetLabel introduces a Target that is no name, such as a model's summary of its plan.
	TargetLabel string `json:"target_label,omitempty"`
	Local       bool   `json:"local,omitempty"` // Sends is a command for this computer
}

// Row is one step of a plan, or several that differ in their target alone.
type Row struct {
	Steps   string   `json:"steps"` // their numbers, such as "1" or "2.1 to 2.40"
	Risk    Risk     `json:"risk"`
	Targets []string `json:"targets"`         // one for each step
	Waits   bool     `json:"waits,omitempty"` // the plan goes on only once the step's run has succeeded
	Preview Preview  `json:"preview"`         // what they have in common, and all their requests
}

// DryRunReport is a finished dry run. Summary and Text are scrubbed, but hold text from outside.
type DryRunReport struct {
	ID       string    `json:"id"`
	Finished time.Time `json:"finished,omitzero"`
	Summary  string    `json:"summary,omitempty"`
	Doubts   []string  `json:"doubts,omitempty"` // what could not be compared with the launch, in our own words
	Text     string    `json:"text,omitempty"`   // all its findings, with unified diffs
	Link     string    `json:"link,omitempty"`
}

// Phrase is a part of a headline.
type Phrase struct {
	Text    string
	Outside bool   // a name from a model or a server: not escaped, and perhaps shortened
	Whole   string // that name before it was shortened
}

// Mode tells a dry run from a real one. It is empty for what starts no run.
type Mode string

// The values of Mode. A run that may be real counts as real.
const (
	DryRun  Mode = "dry_run"
	RealRun Mode = "real_run"
)

// Undo says how far a change can be taken back. The zero value says nothing, and promises nothing.
type Undo struct {
	Extent Extent   `json:"extent"`
	Lost   []string `json:"lost,omitempty"` // what does not come back, or why nothing does
}

// Extent is how much of a change an undo restores.
type Extent string

// The values of Extent.
const (
	Fully    Extent = "fully"
	Partly   Extent = "partly"
	NotAtAll Extent = "cannot"
)

// Fact is one labelled value, or a list such as host names.
type Fact struct {
	Label string   `json:"label"`
	Value string   `json:"value,omitempty"`
	Items []string `json:"items,omitempty"`

	Minor bool `json:"-"` // the headline has it, or the call did not choose it, so a window may fold it away
	Code  bool `json:"-"` // it is a command or variables
}

// Change is one field that an edit alters. An empty Old or New means absent.
type Change struct {
	Field string `json:"field"`
	Old   string `json:"old,omitempty"`
	New   string `json:"new,omitempty"`
}

// SecretField is a value that the person types, so that it never enters the chat.
type SecretField struct {
	Name      string // unique within a request, such as "inputs.password"
	Multiline bool   // a private key or the like
}

// Request is one question to a person.
type Request struct {
	ClientID string // what pausing and grants go by
	Client   string // the name to show
	Tool     string
	Risk     Risk
	Preview  Preview
	Secrets  []SecretField
	CanGrant bool // Decision.Grant may be offered
	Changed  bool // asked again, because the target changed after the last Allow

	Instance   string // the name to lead with, such as "staging"; Preview.Instance has its address
	Production bool   // the user has marked that instance as production

	Expires   time.Time // when it is denied for want of an answer
	CanDryRun bool      // Decision.DryRun may be offered
	// Unmask gives the call's arguments with no masks, for the person's eyes alone. It is nil if Preview masks nothing.
	Unmask func() string `json:"-"`
}

// Decision is the answer to a Request. The zero value denies.
type Decision struct {
	Allow   bool
	Grant   bool              // allow the identical call again for GrantTime
	Note    string            // for the model, with a denial
	Secrets map[string]string // by SecretField.Name
	DryRun  bool              // with Allow: send a dry run in place of the call, and make no grant
}

// GrantTime is how long a Grant lasts.
const GrantTime = 15 * time.Minute

// Grant lets one client repeat one call without a question.
type Grant struct {
	ID      string
	Client  string
	Tool    string
	Title   string
	Target  string
	Expires time.Time

	Instance string // as Request.Instance
}

// Secret is a newly minted value that only the person may see.
type Secret struct {
	Label string
	Value string
}

// Approver puts questions to a person. Its methods are called concurrently.
type Approver interface {
	// Ask blocks until the person answers. When ctx ends it withdraws the
	// question and denies.
	Ask(ctx context.Context, r Request) Decision
	// Reveal shows, once, the secrets that the approved request minted. It
	// does not wait for the person.
	Reveal(r Request, secrets []Secret)
}
