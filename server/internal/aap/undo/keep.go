package undo

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/check"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/lookup"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/operation"
	"github.com/aap-mcp/aap-mcp/server/internal/rest"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
	"github.com/aap-mcp/aap-mcp/server/internal/vars"
)

// The limits of one write's snapshot.
const (
	maxEntries = 5000
	maxBytes   = 8_000_000
	sizeLimit  = "5,000 objects and links, or 8 MB"
)

// Keeper takes the snapshot of one write.
type Keeper struct {
	write  *check.Write
	op     operation.Operation // the write's
	window bool                // a person can type a secret that AAP does not reveal
	action *Action             // set if the write is part of an undo

	mu   sync.Mutex
	kept *snapshot // once one has been taken, so that what a preview promised is what is kept
}

// snapshot is the record that a write is meant to leave.
type snapshot struct {
	record *record // nil if there is nothing to keep
	cannot string  // why the write cannot be undone
	unread bool    // that is only since a read failed
	// atRisk is lost too, unless the undo of another write, or a role that is granted meanwhile, makes room for it.
	atRisk []string
	// complete gives the record that the write did leave. It is nil if the reply tells nothing new.
	complete func(s source, reply fields) *record
}

func cannot(why string) (*snapshot, error) { return &snapshot{cannot: why}, nil }

// NewKeeper makes the Keeper of a write that has passed its checks. action may be nil.
func NewKeeper(w *check.Write, window bool, action *Action) *Keeper {
	return &Keeper{write: w, op: w.Op, window: window, action: action}
}

// Extent says how far the write can be undone.
func (k *Keeper) Extent(r *lookup.Reader) approval.Undo { return k.snapshot(r).extent() }

// Keep gives what the journal holds before the write goes out.
func (k *Keeper) Keep(r *lookup.Reader) tool.Snapshot {
	taken := k.snapshot(r)
	if taken.unread { // r may hold a read that only ran out of a preview's time
		taken = k.snapshot(r.Anew())
	}
	if taken.record == nil {
		return tool.Snapshot{Undo: taken.extent()}
	}
	if sought := taken.record.Sought; sought != nil {
		highest, err := newSource(r).highest(sought.Kind)
		if err != nil && isGrant(sought.Kind) { // AAP answers alike for a grant that was there already
			*taken = snapshot{cannot: whyNoSnapshot(err)}
			return tool.Snapshot{Undo: taken.extent()}
		}
		if err == nil {
			sought.Highest = highest
		}
	}
	return tool.Snapshot{Undo: taken.extent(), Before: taken.record.encode()}
}

// After gives the record of a write that is done, or nil if that is the one from Keep.
// r must not have read anything yet.
func (k *Keeper) After(r *lookup.Reader, reply *rest.Reply) json.RawMessage {
	k.mu.Lock()
	taken := k.kept
	k.mu.Unlock()
	if taken == nil || taken.complete == nil {
		return nil
	}
	row, _ := vars.Decode(string(reply.Body)).(fields)
	left := taken.complete(newSource(r), row)
	if left == nil {
		return nil
	}
	left.Lost = taken.record.Lost
	return left.encode()
}

func (k *Keeper) snapshot(r *lookup.Reader) *snapshot {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.kept != nil {
		return k.kept
	}
	taken, err := k.take(newSource(r))
	if err == nil && taken.record != nil {
		err = taken.record.withinLimits()
	}
	if err != nil {
		return &snapshot{cannot: whyNoSnapshot(err), unread: !isTooLarge(err)}
	}
	k.kept = taken
	return taken
}

func (r *record) withinLimits() error {
	if len(r.Objects)+len(r.Links) > maxEntries || len(r.encode()) > maxBytes {
		return errTooLarge
	}
	return nil
}

func isTooLarge(err error) bool {
	return errors.Is(err, errTooLarge) || errors.Is(err, lookup.ErrTooMany)
}

// whyNoSnapshot uses fixed words, since an approval is bound to them.
func whyNoSnapshot(err error) string {
	if isTooLarge(err) {
		return fmt.Sprintf("It is too large: a snapshot holds at most %s.", sizeLimit)
	}
	return "What it replaces could not be read, so there is no snapshot."
}

func (s *snapshot) extent() approval.Undo {
	if s.cannot != "" {
		return approval.Undo{Extent: approval.NotAtAll, Lost: []string{s.cannot}}
	}
	lost := slices.Concat(s.record.Lost, s.atRisk)
	switch {
	case len(lost) == 0:
		return approval.Undo{Extent: approval.Fully}
	case len(s.record.Objects)+len(s.record.Links) == 0 && s.record.Sought == nil:
		return approval.Undo{Extent: approval.NotAtAll, Lost: lost}
	}
	return approval.Undo{Extent: approval.Partly, Lost: lost}
}

var (
	startsRun = operation.AnyOf(
		`controller POST .*/(launch|relaunch|job_launch|update|update_inventory_sources|approve)`,
	)
	makesApproval = operation.AnyOf(`controller POST workflow_job_template_nodes/#/create_approval_template`)
	copies        = operation.AnyOf(`controller POST \w+/#/copy`)
	associates    = operation.AnyOf(`gateway POST (teams|organizations)/#/(users|admins)/(dis)?associate`)
)

// take tells the kinds of write apart.
func (k *Keeper) take(s source) (*snapshot, error) {
	op := k.op
	switch {
	case op.Is(startsRun, operation.AdHoc):
		return cannot("What a run does cannot be taken back.")
	case op.Is(operation.Minting):
		return cannot("A new secret cannot be taken back.")
	case op.Service != "controller" && op.Service != "gateway":
		return cannot("Undo covers only the controller and the gateway.")
	case op.Sub == surveyField:
		return k.surveyEdit(s)
	case op.Is(makesApproval):
		return k.approvalEdit(s)
	case op.Edits() && op.Object != "" && (op.Sub == "" || op.Sub == "variable_data"):
		return k.edit(s)
	case op.Is(operation.BulkDelete):
		return k.hostsDeletion(s)
	case k.write.DeletesMember():
		return k.deletion(s, k.ref(op.Collection(), text(k.write.Fields["id"])))
	case op.Method == http.MethodDelete && op.Sub == "":
		return k.deletion(s, k.target())
	case op.Is(associates):
		return k.association(s)
	case op.Links() && k.isLinkList():
		return k.linking(s)
	case op.Is(copies):
		return k.copying(s)
	case op.Is(operation.BulkCreate), op.Creates() && !k.write.Attaches():
		return k.creation(nil)
	}
	return cannot("AAP has no request that reverses this one.")
}

func (k *Keeper) ref(collection, id string) Ref {
	if k.op.Service == "gateway" {
		collection = gateway + collection
	}
	return Ref{collection, id}
}

// target is the object in the write's path.
func (k *Keeper) target() Ref { return k.ref(k.op.Kind, string(k.op.ID)) }

var errGone = errors.New("the object does not exist")

// existing is row for an object that the write needs.
func (s source) existing(ref Ref) (fields, error) {
	row, err := s.row(ref)
	if err == nil && row == nil {
		err = errGone
	}
	return row, err
}
