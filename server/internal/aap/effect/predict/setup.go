package predict

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/lookup"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
	"github.com/aap-mcp/aap-mcp/server/internal/distinct"
)

// Setup is all that one job goes by, in a form in which a launch and a past job can be compared.
type Setup struct {
	Values
	Further map[string]string // by name in the API
}

func tuningFields(t model.Tuning) map[string]string {
	return map[string]string{
		"forks": cmp.Or(t.Forks.String(), "0"), "timeout": cmp.Or(t.Timeout.String(), "0"),
		"verbosity": cmp.Or(t.Verbosity.String(), "0"), "start_at_task": t.StartAtTask,
		"diff_mode": fmt.Sprint(t.DiffMode), "force_handlers": fmt.Sprint(t.ForceHandlers),
		"use_fact_cache": fmt.Sprint(t.UseFactCache),
	}
}

func idList(ids []model.ID) string {
	var texts []string
	for _, id := range ids {
		texts = append(texts, string(id))
	}
	return strings.Join(distinct.Sorted(texts), ", ")
}

// SetupOf is what a job went by.
func SetupOf(job model.Job) Setup {
	further := tuningFields(job.Tuning)
	further["playbook"] = job.Playbook
	further["project"] = string(job.Project)
	further["job_slice_count"] = fmt.Sprint(max(job.Slices, 1))
	further["credentials"] = idList(model.IDs(job.Summary.Credentials))
	return Setup{Values: JobValues(job), Further: further}
}

// LaunchSetup is what the job of a launch will go by. template is the path of a job template.
func LaunchSetup(r *lookup.Reader, template string, sent model.Body) (Setup, error) {
	t, err := ReadTemplate(r, template)
	if err != nil {
		return Setup{}, err
	}
	further := tuningFields(t.Tuning)
	further["playbook"] = t.Playbook
	further["project"] = string(t.Project)
	further["job_slice_count"] = fmt.Sprint(max(t.Slices, 1))
	further["credentials"] = idList(model.IDs(t.Summary.Credentials))
	given := map[string]model.Value{
		"forks": sent.Forks, "timeout": sent.Timeout, "verbosity": sent.Verbosity, "job_slice_count": sent.Slices,
	}
	for name, value := range given {
		further[name] = cmp.Or(value.Text(), further[name])
	}
	if sent.DiffMode.Present {
		further["diff_mode"] = fmt.Sprint(sent.DiffMode.IsTrue())
	}
	if sent.Credentials.Present {
		further["credentials"] = idList(sent.Credentials.IDs())
	}
	return Setup{Values: t.Launch(Given(sent)), Further: further}, nil
}
