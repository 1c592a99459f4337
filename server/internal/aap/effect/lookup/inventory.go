package lookup

import (
	"sync"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/hosts"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
	"github.com/aap-mcp/aap-mcp/server/internal/rest"
)

// Hosts reads an inventory as Ansible gets it: every enabled host, by group. It
// is parsed once, however many steps run on it.
func (r *Reader) Hosts(inventory model.ID) (*hosts.Inventory, error) {
	if !inventory.Numeric() {
		return nil, errNoID
	}
	path := "inventories/" + string(inventory) + "/script/"
	once, _ := r.parsed.LoadOrStore(path, sync.OnceValues(func() (*hosts.Inventory, error) {
		groups, err := Get[map[string]hosts.Group](r, path)
		if err != nil {
			return nil, err
		}
		delete(groups, "_meta")
		parsed := hosts.New(groups)
		parsed.MaySearch = func(term string) bool { return rest.InTime(r.ctx, path+term) }
		return parsed, nil
	}))
	return once.(func() (*hosts.Inventory, error))()
}
