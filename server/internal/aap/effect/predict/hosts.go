package predict

import (
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/lookup"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
)

// Reach is the hosts that a run goes to.
type Reach struct {
	Hosts []string // sorted
	Of    int      // the enabled hosts of the inventory
	Exact bool     // if not, it may be fewer
}

// Hosts finds those that a limit picks.
func Hosts(r *lookup.Reader, inventory model.ID, limit string) (Reach, error) {
	all, err := r.Hosts(inventory)
	if err != nil {
		return Reach{}, err
	}
	names, exact := all.Match(limit)
	return Reach{Hosts: names, Of: all.Size(), Exact: exact}, nil
}
