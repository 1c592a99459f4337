package predict

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/lookup"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

const (
	// recentDryRuns is how many of a template's dry runs are looked through.
	recentDryRuns = 50
	// maxExamined bounds those of them that cost further requests.
	maxExamined = 3
)

// DryRun is a finished dry run of the same launch. The further fields say what could not be compared.
type DryRun struct {
	ID       model.ID // of the job, or of the workflow of its slices
	Finished string

	Passwords   bool // AAP does not give them back, or they are yet to be typed
	MayFetch    bool // the project fetches before the run, or its revision could not be read
	Unversioned bool // the project is a folder
	MissedHosts int  // that the launch may reach, and that it ran no task on
}

// launchPlan is a launch that is compared with dry runs.
type launchPlan struct {
	r        *lookup.Reader
	template model.Template
	sent     model.Body
	setup    Setup
}

// MatchingDryRun finds the newest dry run that had every option of a launch but the mode, and its playbook,
// revision and hosts. It is nil if there is none.
func MatchingDryRun(r *lookup.Reader, template model.ID, sent model.Body) (*DryRun, error) {
	jobs, err := lookup.Newest[model.Job](r, "jobs/", recentDryRuns, "job_template", string(template), "job_type", "check")
	if err != nil || len(jobs) == 0 {
		return nil, err
	}
	path := model.Runnable{Collection: model.JobTemplates, ID: template}.Path()
	p := launchPlan{r: r, sent: sent}
	p.setup, err = LaunchSetup(r, path, sent)
	if err != nil {
		return nil, err
	}
	p.template, _ = lookup.Get[model.Template](r, path) // it was just read

	examined := map[model.ID]bool{}
	for _, job := range jobs {
		found := DryRun{ID: job.ID}
		parts := []model.Job{job}
		if job.Slices > 1 {
			found.ID = job.Summary.SourceWorkflowJob.ID
			parts = slices.DeleteFunc(slices.Clone(jobs), func(j model.Job) bool {
				return j.Summary.SourceWorkflowJob.ID != found.ID
			})
		}
		unfinished := slices.ContainsFunc(parts, func(j model.Job) bool { return j.Finished == "" })
		if job.JobType.Text != "check" || unfinished || len(parts) < job.Slices || examined[found.ID] ||
			!p.sameSetup(job, &found) || !p.sameRevision(job, &found) {
			continue
		}
		examined[found.ID] = true
		same, err := p.sameInDetail(parts, &found)
		if same {
			for _, part := range parts {
				found.Finished = max(found.Finished, part.Finished)
			}
			return &found, nil
		}
		if err != nil || len(examined) == maxExamined {
			return nil, err
		}
	}
	return nil, nil
}

func (p launchPlan) sameSetup(job model.Job, found *DryRun) bool {
	then, now := SetupOf(job), p.setup
	for _, name := range model.OptionNames {
		differs := strings.TrimSpace(then.Option(name).Text) != strings.TrimSpace(now.Option(name).Text)
		if differs && name != "job_type" {
			return false
		}
	}
	then.Further["diff_mode"] = now.Further["diff_mode"] // it is part of the mode
	if !maps.Equal(then.Further, now.Further) {
		return false
	}
	return maps.EqualFunc(then.Variables, now.Variables, func(old, given any) bool {
		if old == scrub.Encrypted || given == tool.Ask {
			found.Passwords = true
			return true
		}
		return bytes.Equal(scrub.Marshal(old), scrub.Marshal(given))
	})
}

// sameRevision compares a job's revision with the newest that AAP is known to have of the launch's branch.
func (p launchPlan) sameRevision(job model.Job, found *DryRun) bool {
	branch := p.setup.Branch.Text
	project, err := lookup.ByID[model.Project](p.r, model.Projects, job.Project)
	switch {
	case err == nil && project.SCMType == "":
		found.Unversioned = true
		return true
	case err == nil && (branch == "" || branch == project.Branch):
		found.MayFetch = project.UpdatesOnLaunch
		return project.Revision == job.Revision
	case branch != "" && branch == job.Revision:
		return true
	}
	found.MayFetch = true
	latest, err := lookup.Newest[model.Job](p.r, "jobs/", 1,
		"project", string(job.Project), "scm_branch", branch, "not__scm_revision", "")
	return err == nil && job.Revision != "" && len(latest) > 0 && latest[0].Revision == job.Revision
}

// sameInDetail compares what a list of jobs does not show. parts are a job, or all its slices.
// The window waits only briefly, so the look-ups go side by side.
func (p launchPlan) sameInDetail(parts []model.Job, found *DryRun) (bool, error) {
	checks := []func() (bool, error){
		func() (bool, error) { return p.sameEscalation(parts[0]) },
		func() (bool, error) { return p.samePlacement(parts[0]) },
		func() (bool, error) { return p.samePasswordsGiven(parts[0]) },
		func() (bool, error) { return p.sameHosts(parts, found) },
	}
	same := make([]bool, len(checks))
	failures := make([]error, len(checks))
	lookup.SideBySide(len(checks), func(i int) { same[i], failures[i] = checks[i]() })
	if at := slices.Index(same, false); at >= 0 {
		return false, failures[at]
	}
	return true, nil
}

// sameEscalation reads a job's command line, which alone tells whether it escalated privileges.
func (p launchPlan) sameEscalation(listed model.Job) (bool, error) {
	job, err := lookup.ByID[model.Job](p.r, "jobs", listed.ID)
	if err != nil || job.EventsStored != nil && !*job.EventsStored {
		return false, err
	}
	known := strings.Contains(job.Command, "ansible-playbook")
	return !known || strings.Contains(job.Command, `--become"`) == p.template.Become, nil
}

// samePasswordsGiven compares all that can be known of a survey's passwords: which of them a launch gave.
func (p launchPlan) samePasswordsGiven(job model.Job) (bool, error) {
	for name, value := range job.ExtraVars.Variables() {
		if value != scrub.Encrypted {
			continue
		}
		prompts, err := PromptsOf(p.r, job)
		if err != nil {
			return false, err
		}
		_, givenThen := model.ReadBody(prompts).ExtraVars.Variables()[name]
		now, givenNow := p.sent.ExtraVars.Variables()[name]
		if givenThen != (givenNow && now != scrub.Encrypted) {
			return false, nil
		}
	}
	return true, nil
}

// samePlacement compares the labels, and where a job runs.
func (p launchPlan) samePlacement(job model.Job) (bool, error) {
	environment := cmp.Or(p.sent.ExecutionEnvironment.ID(), p.template.ExecutionEnvironment)
	if environment != "" && environment != job.ExecutionEnvironment {
		return false, nil
	}
	t := p.template
	if !t.AskExecutionEnvironment && !t.AskInstanceGroups && !t.AskLabels {
		return true, nil
	}
	prompts, err := PromptsOf(p.r, job)
	if err != nil {
		return false, err
	}
	then := model.ReadBody(prompts)
	own := model.IDs(t.Summary.Labels.First)
	return (environment != "" || then.ExecutionEnvironment.Raw == nil) &&
		slices.Equal(then.InstanceGroups.IDs(), p.sent.InstanceGroups.IDs()) &&
		idList(append(then.Labels.IDs(), own...)) == idList(append(p.sent.Labels.IDs(), own...)), nil
}
