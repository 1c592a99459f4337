package preview

import (
	"cmp"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/lookup"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/operation"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/predict"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
)

func syncWords(sync predict.Sync) string {
	if sync.Deletes {
		return "hosts may come or go, and the hosts and groups that a source no longer lists are DELETED"
	}
	return "hosts may come or change"
}

// sync previews the update of one inventory source, or of all that an inventory has.
func (v *view) sync() {
	v.general()
	var sources []model.SyncedSource
	var err error
	if v.op.Kind == "inventories" {
		sources, err = lookup.All[model.SyncedSource](v.reader, v.op.Object+"inventory_sources/")
		v.names("Sources", "", model.Labels(sources))
	} else {
		sources = make([]model.SyncedSource, 1)
		sources[0], err = lookup.Get[model.SyncedSource](v.reader, v.op.Object)
	}
	sync := predict.SyncOf(sources...)
	if !v.known(err, "Whether the sync deletes hosts") || !sync.Runs {
		return
	}
	if sync.Deletes {
		v.warn("With overwrite on, " + syncWords(sync) + ".")
	} else {
		v.fact("Hosts", "may come or change; none is deleted")
	}
	if sync.ReplacesVariables {
		v.warn("The variables of the source's hosts and groups are replaced, not merged.")
	}
}

// syncBefore is for the inventory of the write's own run. An ad hoc command waits for no sync.
func (v *view) syncBefore(inventory model.ID) (predict.Sync, error) {
	if v.op.Is(operation.AdHoc) {
		return predict.Sync{}, nil
	}
	return predict.SyncBefore(v.reader, inventory, v.op.Object)
}

// syncNote says what a step does that syncs an inventory source. For any other step it is empty.
func (v *view) syncNote(runs model.Runnable) (string, error) {
	if runs.Collection != model.InventorySources {
		return "", nil
	}
	source, err := lookup.Get[model.SyncedSource](v.reader, runs.Path())
	words := syncWords(predict.SyncOf(source))
	if err != nil {
		words = "hosts may come, go or be deleted"
	}
	inventory := cmp.Or(source.Summary.Inventory.Label(), "its inventory")
	return "; in " + inventory + ", " + words + "; later runs there get the new hosts", err
}
