package predict

import (
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/lookup"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
)

// A Sync is what some sources may do to their inventory. Which hosts that
// concerns is known only once they have run.
type Sync struct {
	Runs              bool // hosts may be added, regrouped, enabled or disabled
	Deletes           bool // the hosts and groups that a source made, and no longer lists
	ReplacesVariables bool // rather than merge them
}

// SyncOf joins what each source does.
func SyncOf(sources ...model.SyncedSource) (sync Sync) {
	for _, source := range sources {
		sync.Runs = true
		sync.Deletes = sync.Deletes || source.Overwrite
		sync.ReplacesVariables = sync.ReplacesVariables || source.OverwriteVars
	}
	return sync
}

// SyncBefore is the sync that may come before a job on an inventory. Whether a source's
// cache is still fresh then depends on the clock, and so is left open. holders are as for lookup's Inventory.
func SyncBefore(r *lookup.Reader, id model.ID, holders ...string) (Sync, error) {
	inventory, err := r.Inventory(id, holders...)
	switch {
	case inventory.Kind == "constructed": // AAP does not count the source that it makes for one
		return Sync{Runs: true, Deletes: true, ReplacesVariables: true}, nil
	case inventory.ID != "" && !inventory.HasSources:
		return Sync{}, nil
	case err != nil, !inventory.HasSources:
		return Sync{}, err // to a user who may not read the inventory, its sources are an empty list
	}
	query := []string{"inventory", string(id), "update_on_launch", "true"}
	sources, err := lookup.All[model.SyncedSource](r, "inventory_sources/", query...)
	return SyncOf(sources...), err
}
