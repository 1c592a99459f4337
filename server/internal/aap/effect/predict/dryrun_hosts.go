package predict

import (
	"maps"
	"slices"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/lookup"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
)

const recapEvent = "playbook_on_stats"

// playEvent is the start of a play, or a recap.
type playEvent struct {
	Kind string `json:"event"`
	Data struct {
		Pattern   string         `json:"play_pattern"`
		Processed map[string]int `json:"processed"`
	} `json:"event_data"`
}

// sameHosts reports whether the plays of a dry run, under the launch's limit, would have the same hosts now.
func (p launchPlan) sameHosts(parts []model.Job, found *DryRun) (bool, error) {
	patterns := map[string]bool{}
	then := map[string]bool{}
	complete := true // so that a host that it did not reach was not one of its hosts
	for _, job := range parts {
		events, err := lookup.All[playEvent](p.r, "jobs/"+string(job.ID)+"/job_events/",
			"event__in", "playbook_on_play_start,"+recapEvent)
		if err != nil {
			return false, err
		}
		// A run that was canceled or broke off has no recap, and so no record of its hosts.
		if !slices.ContainsFunc(events, func(e playEvent) bool { return e.Kind == recapEvent }) {
			return false, nil
		}
		for _, e := range events {
			patterns[e.Data.Pattern] = true
			for host := range e.Data.Processed {
				then[host] = true
			}
		}
		complete = complete && job.Status == "successful"
	}
	delete(patterns, "")

	inventory, err := p.r.Hosts(p.setup.Inventory)
	if err != nil {
		return false, err
	}
	within, limitExact := inventory.Match(p.setup.Limit.Text)
	now := map[string]bool{}
	for pattern := range patterns {
		picked, exact := inventory.Match(pattern)
		for _, host := range picked {
			if _, isWithin := slices.BinarySearch(within, host); !isWithin {
				continue
			}
			now[host] = true
			if !then[host] && complete && exact && limitExact {
				return false, nil
			}
		}
	}
	for host := range then {
		if !now[host] && host != "localhost" { // which Ansible supplies by itself
			return false, nil
		}
	}
	maps.DeleteFunc(now, func(host string, _ bool) bool { return then[host] })
	found.MissedHosts = len(now)
	if len(now) == 0 {
		return true, nil
	}
	// It may not have got to the other hosts. One that was added, enabled or renamed since is taken to be new.
	path := "inventories/" + string(p.setup.Inventory) + "/hosts/"
	edited, err := lookup.All[model.Named](p.r, path, "modified__gt", parts[0].Created)
	return err == nil && !slices.ContainsFunc(edited, func(host model.Named) bool { return now[host.Name] }), err
}
