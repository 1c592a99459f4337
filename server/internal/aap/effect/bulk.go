package effect

import (
	"fmt"
	"slices"

	"github.com/tidwall/gjson"
)

// maxBulk is AWX's own default limit.
const maxBulk = 100

func (c checker) bulkLaunch() error {
	jobs, _ := rewrite("", c.body["jobs"], func(_ string, leaf any) any { return leaf }).([]any)
	if len(jobs) == 0 || len(jobs) > maxBulk {
		return fmt.Errorf("jobs must list 1 to %d objects, each with a unified_job_template id", maxBulk)
	}
	c.body["jobs"] = jobs
	shared := map[string]any{}
	for _, field := range keys(c.body) {
		if value := c.body[field]; value == nil || value == "" {
			delete(c.body, field)
		} else if field != "extra_vars" && slices.Contains(launchOptions, field) {
			shared[field] = value // variables, unlike these, reach every job
		}
	}
	// Read ahead, so that the checks below wait for no request.
	ids := texts(c.sent().Get("jobs.#.unified_job_template"))
	sideBySide(len(ids), func(i int) {
		if t, _ := c.template(ids[i]); t.prompts() {
			_, _ = c.offer(t.path())
		}
	})
	for i, item := range jobs {
		job, _ := item.(map[string]any)
		if err := c.bulkJob(job, shared); err != nil {
			return fmt.Errorf("jobs[%d]: %w", i, err)
		}
	}
	return nil
}

func (c checker) bulkJob(job, shared map[string]any) error {
	template, err := c.template(show(job["unified_job_template"]))
	if err != nil {
		return fmt.Errorf("cannot check its unified_job_template: %w", err)
	}
	var offer gjson.Result // a sync or a cleanup prompts for nothing
	if template.prompts() {
		if offer, err = c.offer(template.path()); err != nil {
			return err
		}
	}

	options := map[string]any{}
	for field, value := range job {
		if !slices.Contains([]string{"unified_job_template", "identifier", "all_parents_must_converge", "do_not_run"}, field) {
			options[field] = value
		}
	}
	own := keys(options)
	for _, field := range keys(shared) {
		if value := options[field]; value != nil && !same(value, shared[field]) {
			return fmt.Errorf("%s is given both for this job and for all, and AAP would apply only one; give it in one place", field)
		}
		options[field] = shared[field]
	}
	if err := c.options(template.path(), offer, options, "extra_data"); err != nil {
		return err
	}
	for _, field := range own {
		if _, kept := options[field]; !kept {
			delete(job, field)
		}
	}
	c.inspection(gjson.Parse(encode(options))).template(template, 0)
	return nil
}
