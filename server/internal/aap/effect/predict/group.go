package predict

import (
	"maps"
	"slices"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/hosts"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/lookup"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
)

// GroupLoss is what the deletion of a group does to its inventory, by name.
type GroupLoss struct {
	Deleted hosts.Group // the hosts and groups below it that go too
	Moved   hosts.Group // its own hosts and children that stay, and that some parent of it gains
	Parents []string
}

// GroupDeletion works out a group's deletion. A DELETE is recursive: it takes along what is
// in no other group. Disassociating the group from its inventory is not.
func GroupDeletion(r *lookup.Reader, group model.Object, recursive bool) (loss GroupLoss, err error) {
	inventory := group.Summary.Inventory.ID
	if !inventory.Numeric() {
		return loss, model.ErrUnexpected
	}
	// With all, the script has the disabled hosts too.
	groups, err := lookup.Get[map[string]hosts.Group](r, "inventories/"+string(inventory)+"/script/", "all", "1")
	if err != nil {
		return loss, err
	}
	delete(groups, "all")
	hostHolders, groupHolders := map[string]int{}, map[string]int{}
	for _, name := range slices.Sorted(maps.Keys(groups)) {
		countIn(hostHolders, groups[name].Hosts)
		countIn(groupHolders, groups[name].Children)
		if slices.Contains(groups[name].Children, group.Name) {
			loss.Parents = append(loss.Parents, name)
		}
	}

	going := []string{group.Name}
	for i := 0; recursive && i < len(going); i++ { // going grows on the way
		loss.Deleted.Hosts = append(loss.Deleted.Hosts, release(hostHolders, groups[going[i]].Hosts)...)
		going = append(going, release(groupHolders, groups[going[i]].Children)...)
	}
	loss.Deleted.Children = going[1:]

	parentHosts, parentChildren := map[string]int{}, map[string]int{}
	for _, parent := range loss.Parents {
		countIn(parentHosts, groups[parent].Hosts)
		countIn(parentChildren, groups[parent].Children)
	}
	loss.Moved.Hosts = slices.DeleteFunc(groups[group.Name].Hosts, func(host string) bool {
		return hostHolders[host] == 0 || parentHosts[host] == len(loss.Parents)
	})
	loss.Moved.Children = slices.DeleteFunc(groups[group.Name].Children, func(child string) bool {
		return groupHolders[child] == 0 || parentChildren[child] == len(loss.Parents)
	})
	return loss, nil
}

func countIn(holders map[string]int, members []string) {
	for _, member := range members {
		holders[member]++
	}
}

// release takes members out of one group, and gives those that are then in none.
func release(holders map[string]int, members []string) (orphans []string) {
	for _, member := range members {
		holders[member]--
		if holders[member] == 0 {
			orphans = append(orphans, member)
		}
	}
	return orphans
}
