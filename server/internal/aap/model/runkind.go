package model

import "slices"

// IsActive reports the status of a run that has not ended.
func IsActive(status string) bool {
	return slices.Contains([]string{"new", "pending", "waiting", "running"}, status)
}

// HasHosts reports a type of run whose hosts are the user's. An update runs on AAP's own localhost.
func HasHosts(runType string) bool { return runType == "job" || runType == "ad_hoc_command" }

// EventList is the list below a run of some type that has its events.
func EventList(runType string) string {
	if runType == "job" {
		return "job_events/"
	}
	return "events/"
}
