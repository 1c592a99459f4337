package effect

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strconv"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/hosts"
)

const playbookNote = " (the playbook's own hosts line may pick fewer)"

// reach says where a run goes: inventory, limit and hosts.
func (v *view) reach(run settings, note string) {
	v.inventory(run["inventory"])
	if hosts.Blank(run["limit"]) {
		v.fact("Limit", "none: the whole inventory")
	} else {
		v.fact("Limit", run["limit"])
	}
	v.aside(func(v *view) { v.hosts(run["inventory"], run["limit"], note) })
}

func (v *view) inventory(id string) {
	v.aside(func(v *view) {
		inventory, err := v.byID("inventories", id)
		v.known(err, "The name of the inventory")
		name := cmp.Or(nameOf(inventory), "id "+id)
		if organization := related(inventory, "organization"); organization != "" {
			name += " (" + organization + ")"
		}
		v.fact("Inventory", name)
		if inventory.Get("has_inventory_sources").Bool() {
			_, syncs, err := v.page("inventory_sources/", "inventory", id, "update_on_launch", "true")
			if v.known(err, "Whether the inventory syncs first") && syncs > 0 {
				v.warn("The inventory syncs before the run, which may change its hosts.")
			}
		}
	})
}

func (v *view) hosts(inventory, limit, note string) {
	names, amount, err := v.match(inventory, limit)
	switch {
	case !v.known(err, "Which hosts it reaches"):
		v.fact("Hosts", amount)
	case len(names) == 0:
		v.warn("No enabled host matches.")
		v.fact("Hosts", amount)
	default:
		v.named("Hosts", amount+note, names)
	}
}

// match finds the hosts that a limit picks, and says how many in words. The
// inventory's script has every enabled host and group in one reply.
func (r *reader) match(inventory, limit string) (names []string, amount string, err error) {
	if !isID(inventory) {
		return nil, "", errNoID
	}
	script, err := r.get("inventories/" + inventory + "/script/")
	var groups map[string]hosts.Group
	if err == nil {
		err = json.Unmarshal([]byte(script.Raw), &groups)
	}
	if err != nil {
		if object, _ := r.byID("inventories", inventory); object.Get("total_hosts").Exists() {
			amount = "up to " + strconv.FormatInt(object.Get("total_hosts").Int(), 10)
		}
		return nil, amount, err
	}
	delete(groups, "_meta")
	all := hosts.New(groups)
	names, exact := all.Match(limit)
	amount = fmt.Sprintf("%d of %d", len(names), all.Size())
	if !exact {
		amount = "up to " + amount
	}
	return names, amount, nil
}
