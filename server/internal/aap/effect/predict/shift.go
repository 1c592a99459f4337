package predict

import (
	"slices"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/hosts"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/lookup"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
)

// A Shift is a later job whose options a write changes.
type Shift struct {
	Way           []model.Runnable // its schedule if it has one, its workflows, and its job template
	Before, After model.Options
	Harms         []Harm
}

// Changed names the options that differ. To a job, empty text is the same as none.
func (s Shift) Changed() []string {
	return slices.DeleteFunc(slices.Clone(model.OptionNames), func(name string) bool {
		return s.Before.Option(name).Text == s.After.Option(name).Text
	})
}

// shifts compares every job in which the holders have a say, before and after a change.
func shifts(r *lookup.Reader, holders []holder, change func(holder) holder) ([]Shift, error) {
	chains, err := lookup.Gather(holders, func(h holder) ([]chain, error) { return chainsThrough(r, h) })
	if err != nil {
		return nil, err
	}

	var all []Shift
	seen := map[string]bool{}
	harmsByOptions := map[[2]model.Options][]Harm{}
	for _, c := range slices.Concat(chains...) {
		shift := Shift{Before: c.run(func(h holder) holder { return h }), After: c.run(change)}
		key := ""
		for _, h := range c {
			key += h.path()
			if h.collection != workflowNodes {
				shift.Way = append(shift.Way, h.runnable())
			}
		}
		if seen[key] || len(shift.Changed()) == 0 {
			continue
		}
		seen[key] = true
		pair := [2]model.Options{shift.Before, shift.After}
		if _, done := harmsByOptions[pair]; !done {
			harmsByOptions[pair] = harmsOf(r, shift.Before, shift.After)
		}
		shift.Harms = harmsByOptions[pair]
		all = append(all, shift)
	}
	return all, nil
}

func (h holder) runnable() model.Runnable {
	return model.Runnable{Collection: h.collection, ID: h.ID, Name: h.Label()}
}

func harmsOf(r *lookup.Reader, before, after model.Options) (harms []Harm) {
	if before.JobType.Text == "check" && after.JobType.Text != "check" {
		harms = append(harms, RunsForReal)
	}
	// A job that is left with no inventory has not moved, but a launch may still give it one.
	moves := before.Inventory != "" && after.Inventory != "" && after.Inventory != before.Inventory
	if moves {
		harms = append(harms, OtherInventory)
	}
	switch {
	case hosts.Blank(before.Limit.Text), before.Limit.Text == after.Limit.Text:
	case hosts.Blank(after.Limit.Text):
		harms = append(harms, NoLimit)
	case !moves:
		harms = append(harms, compareLimits(r, after.Inventory, before.Limit.Text, after.Limit.Text)...)
	}

	picksMore := PicksMoreTasks(before.JobTags.Text, after.JobTags.Text)
	if picksMore || SkipsFewerTasks(before.SkipTags.Text, after.SkipTags.Text) {
		harms = append(harms, MoreTasks)
	}
	return harms
}

// compareLimits takes another limit for harmless only if the inventory shows that it is.
func compareLimits(r *lookup.Reader, inventory model.ID, before, after string) []Harm {
	old, oldErr := Hosts(r, inventory, before)
	next, nextErr := Hosts(r, inventory, after)
	switch {
	case oldErr != nil, nextErr != nil, !old.Exact, !next.Exact:
		return []Harm{MaybeOtherHosts}
	case !within(next.Hosts, old.Hosts):
		return []Harm{OtherHosts}
	}
	return nil
}

func within(some, sortedAll []string) bool {
	return !slices.ContainsFunc(some, func(name string) bool {
		_, found := slices.BinarySearch(sortedAll, name)
		return !found
	})
}
