// Package changes has the tools that list what was changed, and that take a change back.
package changes

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/internal/journal"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

// Instance is the one that the tools belong to.
type Instance struct {
	Service string // of the tools' config names
	ID      string
	Address string // with no slash at its end
	Journal *journal.Journal

	// User says whose token that is.
	User func(ctx context.Context, token string) (string, error)
	// Reverse plans the undo of a change that this caller may undo. later are the undos
	// at this address since then, oldest first, which may have given objects new ids.
	Reverse func(ctx context.Context, call *tool.Call, change journal.Change, later []journal.Change) (*tool.Step, error)
}

// sees is false for one who brings a token of their own, unless the change is theirs.
// A user of the same name at an earlier address is somebody else.
func (i Instance) sees(caller tool.Caller, change journal.Change) bool {
	return !caller.OwnToken || change.Owner == caller.ID && i.isAddressOf(change)
}

func (i Instance) isAddressOf(change journal.Change) bool {
	return strings.TrimRight(change.Address, "/") == i.Address
}

// find gives the same answer for another's change as for none.
func (i Instance) find(caller tool.Caller, id string) (journal.Change, error) {
	change, err := i.Journal.Find(id)
	if errors.Is(err, journal.ErrUnknown) || err == nil && !i.sees(caller, change) {
		const unknown = "there is no change %.80q: it may have sent nothing, or be too old to be kept. " +
			"list_changes gives the recent ones"
		return journal.Change{}, fmt.Errorf(unknown, id)
	}
	return change, err
}
