package woodpecker

import "context"

const cronRoute = "/repos/{repo_id}/cron/{cron_id}"

var (
	cronID     = id("cron_id", "The cron job's id, from list_crons.")
	cronName   = text("name", 1, 250, "A name that is unique in the repository.")
	cronBranch = branch("The branch to build. A new job takes the default branch.")
	schedule   = text("schedule", 1, 200,
		`Five crontab fields, without seconds, such as "30 2 * * 1-5"; or "@daily", "@every 2h" and the like.`)
	timezone = text("timezone", 1, 100, "Such as Asia/Tokyo, if the server has time zone data. A new job takes UTC.").
			like("a time zone name such as Asia/Tokyo", matching(`[\w+/-]+`))
	cronVariables = stringMap("variables", 200, 10_000,
		"All of its environment variables, as names and strings. Stored in clear, so pass no secret.")
)

var cronOps = []op{
	{
		name:  "list_crons",
		about: "List a repository's cron jobs (scheduled pipelines), with whether each is enabled and when it is next due.",
		args:  []arg{repoID, page, perPage}, route: "GET /repos/{repo_id}/cron?page&per_page", list: "crons",
		keep: only("id", "name", "schedule", "branch", "timezone", "enabled", "next_exec", "created", "creator_id"),
	},
	{
		name:  "get_cron",
		about: "Get a cron job with its variables.",
		args:  []arg{repoID, cronID}, route: "GET " + cronRoute,
	},
	{
		name:  "create_cron",
		about: "Schedule a pipeline. The job is enabled at once, and runs the workflows that accept the event cron.",
		args:  []arg{repoID, cronName.need(), schedule.need(), cronBranch, timezone, cronVariables},
		route: "POST /repos/{repo_id}/cron", title: "Create a cron job", key: "cron",
		hints: map[int]string{409: "The repository has a cron job of that name; use update_cron"},
		prepare: func(_ context.Context, c *call) error {
			c.set("enabled", true) // left out, the job would never run
			return nil
		},
	},
	{
		name:  "update_cron",
		about: "Change, pause or resume a cron job. What is left out stays, but variables replaces the whole set.",
		args: []arg{
			repoID, cronID, cronName, schedule, cronBranch, timezone, cronVariables,
			flag("enabled", "False pauses the job, and true resumes it."),
		},
		route: "PATCH " + cronRoute, title: "Change a cron job", key: "cron",
	},
	{
		name:  "run_cron",
		about: "Start a cron job's pipeline now, even if the job is disabled. Its schedule stays.",
		args:  []arg{repoID, cronID}, route: "POST " + cronRoute, title: "Run a cron job", builds: true,
		key: "pipeline", run: start, untrusted: true,
	},
	{
		name:  "delete_cron",
		about: "Delete a cron job. To pause it, use update_cron. Asks a person.",
		args:  []arg{repoID, cronID}, route: "DELETE " + cronRoute, title: "Delete a cron job", asks: always,
		warning: "Its pipeline will no longer run on a schedule.",
		done:    "Cron job {cron_id} of repository {repo_id} was deleted.", fields: object{"deleted_cron_id": "{cron_id}"},
	},
}
