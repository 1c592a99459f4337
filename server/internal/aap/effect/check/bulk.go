package check

import (
	"fmt"
	"maps"
	"slices"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/lookup"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/predict"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
	"github.com/aap-mcp/aap-mcp/server/internal/jsontree"
)

// maxBulk is AWX's own default limit.
const maxBulk = 100

// nodeFields are those of a bulk launch's job that are no launch options.
var nodeFields = []string{"unified_job_template", "identifier", "all_parents_must_converge", "do_not_run"}

func (c checker) bulkLaunch() error {
	jobs, _ := jsontree.Clone(c.body["jobs"]).([]any)
	if len(jobs) == 0 || len(jobs) > maxBulk {
		return fmt.Errorf("jobs must list 1 to %d objects, each with a unified_job_template id", maxBulk)
	}
	c.body["jobs"] = jobs
	shared := map[string]any{}
	for field, value := range c.body {
		if value == nil || value == "" {
			delete(c.body, field)
		} else if field != "extra_vars" && model.IsOption(field) {
			shared[field] = value // variables, unlike these, reach every job
		}
	}
	// Read ahead, so that the checks below wait for no request.
	rows := model.ValueOf(jobs).Rows()
	lookup.SideBySide(len(rows), func(i int) {
		if runs, _ := c.reader.Runnable(rows[i].Template.ID()); runs.TakesOptions() {
			_, _ = c.reader.Launch(runs.Path())
		}
	})
	for i, item := range jobs {
		job, _ := item.(map[string]any)
		if err := c.bulkJob(rows[i].Template.ID(), job, shared); err != nil {
			return fmt.Errorf("jobs[%d]: %w", i, err)
		}
	}
	return nil
}

func (c checker) bulkJob(template model.ID, job, shared map[string]any) error {
	runs, err := c.reader.Runnable(template)
	if err != nil {
		return fmt.Errorf("cannot check its unified_job_template: %w", err)
	}
	var launch model.Launch // a sync or a cleanup prompts for nothing
	if runs.TakesOptions() {
		launch, err = c.readLaunch(runs.Path())
		if err != nil {
			return err
		}
	}

	options := maps.Clone(job)
	maps.DeleteFunc(options, func(field string, _ any) bool { return slices.Contains(nodeFields, field) })
	own := sortedKeys(options)
	for _, field := range sortedKeys(shared) {
		if value := options[field]; value != nil && !sameJSON(value, shared[field]) {
			return fmt.Errorf("%s is given both for this job and for all, and AAP would apply only one; "+
				"give it in one place", field)
		}
		options[field] = shared[field]
	}
	if err := c.options(runs.Path(), launch, options, "extra_data"); err != nil {
		return err
	}
	for _, field := range own {
		if _, kept := options[field]; !kept {
			delete(job, field)
		}
	}
	sent := model.ReadBody(options)
	if err := c.validAnswers(runs.Path(), launch, sent.ExtraData.Variables()); err != nil {
		return err
	}
	c.inspect(predict.Values{Options: sent.Options(), Variables: sent.ExtraData.Variables()}).runnable(runs, 0)
	c.inspect(predict.Values{Variables: c.write.Sent().ExtraVars.Variables()}).runnable(runs, 0)
	return nil
}
