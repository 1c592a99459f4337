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
	v.minor(func() { v.inventory(run.Inventory) })
	if hosts.Blank(run.Limit.Text) {
		v.minor(func() { v.fact("Limit", "none: the whole inventory") })
	} else {
		v.fact("Limit", run.Limit.Text)
	}
	v.inBackground(func(v *view) { v.hosts(run.Inventory, run.Limit.Text, note) })
}

func (v *view) inventory(id model.ID) {
	v.inBackground(func(v *view) {
		inventory, err := v.reader.Inventory(id, v.op.Object)
		if inventory.Label() == "" {
			v.known(err, "The name of the inventory")
		}
		name := labelOrID(inventory.Object, id)
		v.forHeadline(func(l *lead) { l.inventory = labelOrID(inventory.Object, id) })
		if organization := inventory.Summary.Organization.Label(); organization != "" {
			name += " (" + organization + ")"
		}
		v.fact("Inventory", name)
		sync, err := v.syncBefore(id)
		if v.known(err, "Whether the inventory syncs first") && sync.Runs {
			v.warn("The inventory may sync before the run: " + syncWords(sync) + ".")
		}
	})
}

// beforeSync follows a count that a sync may outdate.
const beforeSync = " for now"

func (v *view) hosts(id model.ID, limit, note string) {
	reach, err := predict.Hosts(v.reader, id, limit)
	var when string
	if sync, err := v.syncBefore(id); sync.Runs || err != nil {
		when = beforeSync
	}
	if err == nil {
		v.forHeadline(func(l *lead) { l.hosts = hostCount(len(reach.Hosts), reach.Of, reach.Exact) })
	}
	switch {
	case !v.known(err, "Which hosts it reaches"):
		inventory, _ := v.reader.Inventory(id, v.op.Object)
		if inventory.TotalHosts != nil {
			v.fact("Hosts", fmt.Sprintf("up to %d%s", *inventory.TotalHosts, when))
			v.forHeadline(func(l *lead) { l.hosts = hostCount(*inventory.TotalHosts, 0, false) })
		}
	case len(reach.Hosts) == 0:
		v.warn("No enabled host matches" + when + ".")
		v.fact("Hosts", amountOf(reach)+when)
	default:
		v.names("Hosts", amountOf(reach)+when+note, reach.Hosts)
	}
}

// whereItRuns is for a step. template is the path of what it runs.
func (v *view) whereItRuns(run model.Options, template string) (string, error) {
	picked, err := v.pickedHosts(run.Inventory, run.Limit.Text)
	inventory, _ := v.reader.Inventory(run.Inventory, template, v.op.Object)
	where := cmp.Or(inventory.Label(), nounAndID("inventories", run.Inventory))
	v.lead.steps.addInventory(run.Inventory, where)
	if err == nil {
		where = fmt.Sprintf("%s hosts in %s%s", picked.amount, where, picked.sample)
	} else if inventory.TotalHosts != nil {
		where = fmt.Sprintf("up to %d hosts in %s", *inventory.TotalHosts, where)
	}
	sync, syncErr := predict.SyncBefore(v.reader, run.Inventory, template, v.op.Object)
	if sync.Runs {
		where += beforeSync + "; the inventory may sync first: " + syncWords(sync)
	}
	return where, cmp.Or(err, syncErr)
}

type hostWords struct{ amount, sample string }

// pickedHosts keeps only the words, since many steps may each reach a whole large inventory.
func (v *view) pickedHosts(inventory model.ID, limit string) (hostWords, error) {
	return lookup.Once(v.reader, [2]string{string(inventory), limit}, func() (hostWords, error) {
		reach, err := predict.Hosts(v.reader, inventory, limit)
		v.lead.steps.addHosts(inventory, reach)
		return hostWords{amountOf(reach), sample(reach.Hosts)}, err
	})
}

func amountOf(reach predict.Reach) string {
	amount := fmt.Sprintf("%d of %d", len(reach.Hosts), reach.Of)
	if !reach.Exact {
		return "up to " + amount
	}
	return amount
}
