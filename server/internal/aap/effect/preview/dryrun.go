package preview

import (
	"cmp"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/predict"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/runs"
	"github.com/aap-mcp/aap-mcp/server/internal/rest"
)

// dryRun adds the newest dry run of a real launch, with what it found.
func (v *view) dryRun() {
	match, err := predict.MatchingDryRun(v.reader, v.op.ID, v.sent)
	// What this user may not read cannot be shown as a match, and is no news.
	if status := rest.Status(err); status != http.StatusForbidden && status != http.StatusNotFound {
		v.known(err, "Whether a dry run of this launch was made")
	}
	if match == nil {
		return
	}
	shown := &approval.DryRunReport{ID: string(match.ID), Doubts: doubts(*match)}
	shown.Finished, _ = time.Parse(time.RFC3339, match.Finished) // the zero time is an unknown age
	id, _ := strconv.ParseInt(shown.ID, 10, 64)                  // no run has the id 0
	report, err := runs.Changes(v.reader.Context(), v.reader.Session(), id)
	if err != nil {
		report = &runs.ChangeReport{Summary: "What it found could not be read just now. job_changes with its id says."}
	}
	shown.Summary = report.Summary
	shown.Text = report.Text()
	shown.Link = report.Link
	v.add(func(p *approval.Preview) { p.DryRun = shown })
}

func doubts(match predict.DryRun) (sentences []string) {
	if match.Passwords {
		sentences = append(sentences, "Its passwords cannot be compared with those of this launch.")
	}
	if match.MayFetch {
		sentences = append(sentences, "It had the newest revision that is known, but this launch may fetch a newer one.")
	}
	if match.Unversioned {
		sentences = append(sentences, "The project has no revisions, so its files may have changed since.")
	}
	if match.MissedHosts > 0 {
		sentences = append(sentences, fmt.Sprintf("It checked nothing on %d of the hosts that this launch may reach.",
			match.MissedHosts))
	}
	return sentences
}

// differencesFromFirst says how a relaunch with edits differs from the job that it repeats.
func (v *view) differencesFromFirst() {
	first := *v.write.First
	v.fact("Repeats", "job "+string(first.ID)+", with edits")
	if first.Slices > 1 {
		v.warn("That job was one slice. This launches the template, and so all of its slices.")
	}
	now, err := predict.LaunchSetup(v.reader, v.op.Object, v.sent)
	if !v.known(err, "How it differs from the first run") {
		return
	}
	then := predict.SetupOf(first)
	fields := func(setup predict.Setup, environment string) map[string]any {
		all := map[string]any{"execution_environment": environment}
		for name, value := range setup.Further {
			all[name] = value
		}
		return all
	}
	rerun := predict.Rerun{Values: now.Values, First: then.Values}
	rerun.PassOverMasked()
	environment := string(first.ExecutionEnvironment)
	v.differences(rerun, fields(then, environment), fields(now, cmp.Or(v.sent.ExecutionEnvironment.Text(), environment)))
}
