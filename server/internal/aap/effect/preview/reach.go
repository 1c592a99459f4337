package preview

import (
	"cmp"
	"fmt"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/hosts"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/lookup"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/predict"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
)

const playbookNote = " (the playbook's own hosts line may pick fewer)"

// reach says where a run goes: inventory, limit and hosts.
func (v *view) reach(run model.Options, note string) {
	v.inventory(run.Inventory)
	if hosts.Blank(run.Limit.Text) {
		v.fact("Limit", "none: the whole inventory")
	} else {
		v.fact("Limit", run.Limit.Text)
	}
	v.inBackground(func(v *view) { v.hosts(run.Inventory, run.Limit.Text, note) })
}

func (v *view) inventory(id model.ID) {
	v.inBackground(func(v *view) {
		inventory, err := lookup.ByID[model.Inventory](v.reader, "inventories", id)
		v.known(err, "The name of the inventory")
		name := labelOrID(inventory.Object, id)
		if organization := inventory.Summary.Organization.Label(); organization != "" {
			name += " (" + organization + ")"
		}
		v.fact("Inventory", name)
		if !inventory.HasSources {
			return
		}
		query := []string{"inventory", string(id), "update_on_launch", "true"}
		_, syncs, err := lookup.Page[model.Object](v.reader, "inventory_sources/", query...)
		if v.known(err, "Whether the inventory syncs first") && syncs > 0 {
			v.warn("The inventory syncs before the run, which may change its hosts.")
		}
	})
}

func (v *view) hosts(id model.ID, limit, note string) {
	reach, err := predict.Hosts(v.reader, id, limit)
	switch {
	case !v.known(err, "Which hosts it reaches"):
		inventory, _ := lookup.ByID[model.Inventory](v.reader, "inventories", id)
		if inventory.TotalHosts != nil {
			v.fact("Hosts", fmt.Sprintf("up to %d", *inventory.TotalHosts))
		}
	case len(reach.Hosts) == 0:
		v.warn("No enabled host matches.")
		v.fact("Hosts", amountOf(reach))
	default:
		v.names("Hosts", amountOf(reach)+note, reach.Hosts)
	}
}

func (v *view) whereItRuns(run model.Options) (string, error) {
	inventory, _ := lookup.ByID[model.Inventory](v.reader, "inventories", run.Inventory) // only for its name
	name := cmp.Or(inventory.Label(), nounAndID("inventories", run.Inventory))
	reach, err := predict.Hosts(v.reader, run.Inventory, run.Limit.Text)
	if err != nil {
		return name, err
	}
	return fmt.Sprintf("%s hosts in %s%s", amountOf(reach), name, sample(reach.Hosts)), nil
}

func amountOf(reach predict.Reach) string {
	amount := fmt.Sprintf("%d of %d", len(reach.Hosts), reach.Of)
	if !reach.Exact {
		return "up to " + amount
	}
	return amount
}
