package predict

import (
	"cmp"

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

// FailedHosts is the limit of a relaunch on the failed hosts of the job at a path.
// AAP takes those that still exist, under the names that they have now.
func FailedHosts(r *lookup.Reader, job string) (names []string, err error) {
	rows, err := lookup.All[model.HostSummary](r, job+"job_host_summaries/", "failed", "true")
	for _, row := range rows {
		if !row.Host.IsNull() {
			names = append(names, cmp.Or(row.Summary.Host.Name, row.Name))
		}
	}
	return names, err
}
