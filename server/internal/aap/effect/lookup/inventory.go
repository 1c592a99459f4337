package lookup

import (
	"net/http"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/hosts"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
	"github.com/aap-mcp/aap-mcp/server/internal/rest"
)

// Inventory reads one. A user may run a template without a role on its inventory. Then the error
// comes with as much as is in the summary of a holder: an object at one of these paths that uses it.
func (r *Reader) Inventory(id model.ID, holders ...string) (model.Inventory, error) {
	inventory, err := ByID[model.Inventory](r, "inventories", id)
	for _, path := range holders {
		if rest.Status(err) != http.StatusForbidden || path == "" {
			continue
		}
		holder, _ := Get[model.Object](r, path)
		if known := holder.Summary.Inventory; known.ID == id {
			object := model.Object{Named: known.Named}
			return model.Inventory{Object: object, HasSources: known.HasSources, TotalHosts: known.TotalHosts}, err
		}
	}
	return inventory, err
}

// parsing bounds the memory of a plan, whose steps may all want a large inventory at the same moment.
var parsing = make(chan struct{}, 4)

// Hosts reads an inventory as Ansible gets it: every enabled host, by group. It
// is parsed once, however many steps run on it.
func (r *Reader) Hosts(inventory model.ID) (*hosts.Inventory, error) {
	if !inventory.Numeric() {
		return nil, errNoID
	}
	path := "inventories/" + string(inventory) + "/script/"
	return Once(r, path, func() (*hosts.Inventory, error) {
		body, err := r.Raw(path)
		if err != nil {
			return nil, err
		}
		parsing <- struct{}{}
		defer func() { <-parsing }()
		groups, err := model.Decode[map[string]hosts.Group](body)
		if err != nil {
			return nil, err
		}
		delete(groups, "_meta")
		parsed := hosts.New(groups)
		parsed.MaySearch = func(term string) bool { return rest.InTime(r.ctx, path+term) }
		return parsed, nil
	})
}
