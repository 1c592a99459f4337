package changes

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/journal"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

// UndoTool is undo_change.
func (i Instance) UndoTool() *tool.Tool {
	return &tool.Tool{
		Service: i.Service, Name: "undo_change", Risk: approval.Write, Escalates: true, Alone: true,
		Description: "Take back a change or a whole plan, by its id from list_changes. It restores deleted objects too.",
		Keywords:    "revert restore rollback roll back recover undelete mistake",
		Schema:      tool.Object(map[string]*tool.Schema{"id": {Type: "string"}}, "id").JSON(),
		Needs:       i.needs,
		Plan:        i.planUndo,
	}
}

func idOf(args map[string]any) string {
	id, _ := args["id"].(string)
	return strings.TrimSpace(id)
}

// needs are the tools of the change, so that an undo does not get round a switch.
func (i Instance) needs(args map[string]any) (needs []string) {
	id := idOf(args)
	i.Journal.Load() // or the plan could find a change that this has not
	for _, change := range i.Journal.Recent(1, func(change journal.Change) bool { return change.ID == id }) {
		needs = slices.Clone(change.Needs)
		for _, step := range change.Steps {
			if change.Undoes == "" { // an undo's own steps were never held to a switch
				needs = append(needs, step.Tool)
			}
		}
	}
	slices.Sort(needs)
	return slices.Compact(needs) // for an unknown id there are none, and the plan refuses it
}

func (i Instance) planUndo(ctx context.Context, call *tool.Call) (*tool.Step, error) {
	change, err := i.find(call.Caller, idOf(call.Args))
	if err != nil {
		return nil, err
	}
	switch undo := change.Undo(); {
	case change.State == journal.Running:
		return nil, errors.New("that change still runs. Wait for it with list_changes, or have the user stop it")
	case change.UndoneBy != "":
		return nil, fmt.Errorf("that change has been undone by %s; to have it back, undo that one", change.UndoneBy)
	case undo.Extent == approval.NotAtAll:
		return nil, errors.New(strings.TrimSpace("that change cannot be undone. " + strings.Join(undo.Lost, " ")))
	}
	if err := i.checkSameAccount(ctx, call.Token, change); err != nil {
		return nil, err
	}
	later := i.undosSince(change)
	for _, undo := range later {
		if undo.Undoes == change.ID && undo.State == journal.Running {
			return nil, fmt.Errorf("that change is being undone by %s. Wait for that one with list_changes", undo.ID)
		}
	}
	step, err := i.Reverse(ctx, call, change, later)
	if err != nil {
		return nil, err
	}
	step.Undoes = change.ID
	return step, nil
}

// maxLaterUndos bounds the files that one undo reads.
const maxLaterUndos = 200

func (i Instance) undosSince(change journal.Change) (undos []journal.Change) {
	listed := i.Journal.Recent(maxLaterUndos, func(other journal.Change) bool {
		return other.Undoes != "" && i.isAddressOf(other) && other.Time.After(change.Time)
	})
	for _, undo := range slices.Backward(listed) {
		if whole, err := i.Journal.Find(undo.ID); err == nil {
			undos = append(undos, whole)
		}
	}
	return undos
}

// checkSameAccount keeps a snapshot, with its secrets, from another server and from another user.
func (i Instance) checkSameAccount(ctx context.Context, token string, change journal.Change) error {
	if !i.isAddressOf(change) {
		const elsewhere = "that change was made on %q, at %s, and can be undone only at that address"
		return fmt.Errorf(elsewhere, change.InstanceName, change.Address)
	}
	if change.Credential == journal.Fingerprint(token) {
		return nil
	}
	user, err := i.User(ctx, token)
	switch {
	case err != nil:
		return fmt.Errorf("cannot check that this is the user who made the change: %w", err)
	case change.User == "":
		return errors.New("that change was made with another token, whose user is not known, " +
			"so only that token can undo it")
	case user != change.User:
		return fmt.Errorf("that change was made as %q, and can be undone only as that user, not as %q", change.User, user)
	}
	return nil
}
