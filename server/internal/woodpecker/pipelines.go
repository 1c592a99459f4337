package woodpecker

import (
	"context"
	"fmt"
	"maps"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server/internal/fit"
)

const (
	pipelineRoute   = "/repos/{repo_id}/pipelines/{number}"
	maxChangedFiles = 200
	maxConfigFiles  = 20
	maxConfigBytes  = 200_000
)

var pipelineOps = []op{
	{
		name:  "list_pipelines",
		about: "List a Woodpecker CI repository's pipelines (builds), newest first.",
		args: []arg{
			repoID, branch("Only this branch."),
			choice("event", "Only those that this event started.", events...),
			choice("status", "Only this status.", "created", "pending", "running", "blocked", "declined",
				"success", "failure", "error", "killed", "canceled", "skipped"),
			text("ref", 1, 250, "Only git refs that hold this text, such as refs/pull/7/head."),
			moment("before", "Only older ones."), moment("after", "Only newer ones."), page, perPage,
		},
		route: "GET /repos/{repo_id}/pipelines?branch&event&status&ref&before&after&page&per_page",
		list:  "pipelines", keep: pipelineSummary, untrusted: true,
	},
	{
		name: "get_pipeline",
		about: "Get a pipeline with its workflows and steps. " +
			"Read a step's state first: a skipped or killed one shows exit_code 0.",
		args: []arg{repoID, number}, route: "GET " + pipelineRoute, keep: pipelineDetail, untrusted: true,
	},
	{
		name:  "get_pipeline_config",
		about: "Get the YAML files that a pipeline ran with, as of its commit.",
		args:  []arg{repoID, number}, route: "GET " + pipelineRoute + "/config", run: readConfig, untrusted: true,
	},
	{
		name: "get_pipeline_metadata",
		about: "Get the facts behind a pipeline's CI_* variables: repository, commit, previous run and forge. " +
			"Needs push rights.",
		args: []arg{repoID, number}, route: "GET " + pipelineRoute + "/metadata", untrusted: true,
	},
	{
		name:  "list_queued_pipelines",
		about: "List the pending and running pipelines of all repositories. Administrators only.",
		route: "GET /pipelines", list: "queued", untrusted: true,
	},
	{
		name:  "get_pipeline_feed",
		about: "Show the latest pipeline of each repository that this account can see.",
		route: "GET /user/feed?latest=true", list: "feed", untrusted: true,
		keep: func(v gjson.Result) object {
			entry := pipelineSummary(v)
			entry["repo_id"], entry["full_name"] = v.Get("repo_id").Int(), v.Get("full_name").Str
			return entry
		},
	},
	{
		name: "trigger_pipeline",
		about: "Start a Woodpecker CI pipeline on a branch, as the event manual. " +
			"It returns at once, and says if nothing ran.",
		args: []arg{
			repoID, branch("The branch to build.").need(),
			text("message", 0, 500, "Why it was started. Ignored before Woodpecker 3.18."),
			stringMap("variables", 200, 10_000,
				"Environment variables, as names and strings. Stored in clear, so pass no secret."),
		},
		route: "POST /repos/{repo_id}/pipelines", title: "Start a pipeline", builds: true,
		key: "pipeline", keep: pipelineSummary, run: trigger, untrusted: true,
	},
	{
		name: "restart_pipeline",
		about: "Run a pipeline again at the same commit, under a new number. " +
			"One that was declined, or never approved, asks a person. In the tray app, so does a deployment.",
		args: []arg{
			repoID, number,
			choice("event", "Leave out, or deployment to run it as one. Woodpecker accepts no other.", events...),
			text("deploy_to", 1, 250, "The environment to deploy to. Implies the event deployment."),
		},
		route: "POST " + pipelineRoute + "?event&deploy_to", title: "Restart a pipeline", asks: sometimes, builds: true,
		key: "pipeline", keep: pipelineSummary, prepare: prepareRestart, run: restart, untrusted: true,
		hints: map[int]string{403: "A deployment needs allow_deploy in the repository's settings"},
	},
	{
		name:  "cancel_pipeline",
		about: "Stop a pending, running or blocked pipeline. Running steps are killed where they are.",
		args:  []arg{repoID, number}, route: "POST " + pipelineRoute + "/cancel", title: "Cancel a pipeline",
		done: "Pipeline {number} of repository {repo_id} was canceled.", fields: object{"canceled": true},
		hints: map[int]string{400: "The pipeline has already ended"},
	},
	{
		name:  "approve_pipeline",
		about: "Let a blocked pipeline run. It often comes from a fork, so read get_pipeline_config first. Asks a person.",
		args:  []arg{repoID, number}, route: "POST " + pipelineRoute + "/approve", title: "Approve a pipeline",
		asks: always, builds: true,
		warning: "Its code, which may come from a stranger's fork, runs on your agents with the secrets open to its event.",
		key:     "pipeline", keep: pipelineSummary, run: start, untrusted: true,
		hints: map[int]string{400: "Only a blocked pipeline can be approved"},
	},
	{
		name:  "decline_pipeline",
		about: "Reject a blocked pipeline, so that it does not run.",
		args:  []arg{repoID, number}, route: "POST " + pipelineRoute + "/decline", title: "Decline a pipeline",
		key: "pipeline", keep: pipelineSummary, note: "Pipeline {number} was declined.", untrusted: true,
		hints: map[int]string{500: "Most likely the pipeline is not blocked; only a blocked one can be declined"},
	},
	{
		name:  "delete_pipeline",
		about: "Delete a finished pipeline and its logs. Asks a person.",
		args:  []arg{repoID, number}, route: "DELETE " + pipelineRoute, title: "Delete a pipeline", asks: always,
		warning: "The pipeline, its step results and its logs are deleted for good.",
		done:    "Pipeline {number} of repository {repo_id} was deleted.", fields: object{"deleted": true},
		hints: map[int]string{422: "Cancel a running or blocked pipeline first"},
	},
}

// firstLine takes scrubbed text.
func firstLine(message string) string {
	line, _, _ := strings.Cut(message, "\n")
	return fit.Start(line, 200)
}

// pipelineSummary takes a scrubbed pipeline.
func pipelineSummary(v gjson.Result) object {
	summary := only("number", "status", "event", "branch", "ref", "author",
		"created", "started", "finished", "title", "errors", "cancel_info")(v)
	if commit := v.Get("commit"); commit.Exists() {
		summary["commit"] = fmt.Sprintf("%.12s", commit.Str)
	}
	if message := v.Get("message"); message.Exists() {
		summary["message"] = firstLine(message.Str)
	}
	return summary
}

func pipelineDetail(v gjson.Result) object {
	workflows := each(v.Get("workflows").Array(), func(w gjson.Result) object {
		summary := only("id", "pid", "name", "environ", "state", "error", "started", "finished")(w)
		stepSummary := only("id", "pid", "name", "type", "state", "error", "exit_code", "started", "finished")
		summary["steps"] = each(w.Get("children").Array(), stepSummary)
		return summary
	})
	pipeline := pipelineSummary(v)
	maps.Copy(pipeline, only("deploy_to", "variables", "forge_url")(v))
	pipeline["from_fork"] = v.Get("from_fork").Bool()
	files := v.Get("changed_files").Array()
	pipeline["changed_files"] = each(fit.Items(files, maxChangedFiles, fit.Head), nil)
	if len(files) > maxChangedFiles {
		pipeline["total_changed_files"] = len(files)
	}
	return object{"pipeline": pipeline, "workflows": workflows}
}

func readConfig(ctx context.Context, c *call) (object, error) {
	files, err := wantList(c.send(ctx))
	if len(files) > maxConfigFiles {
		c.note("Only the first %d of %d files are shown.", maxConfigFiles, len(files))
		files = files[:maxConfigFiles]
	}
	return object{"configs": each(files, func(file gjson.Result) object {
		config := only("name", "hash")(file)
		content := c.rules.Text(fromBase64(file), c.secrets()...)
		config["content"] = fit.Lines(content, maxConfigBytes, fit.Head)
		if len(content) > maxConfigBytes {
			c.note("A file was cut at %d bytes.", maxConfigBytes)
		}
		return config
	})}, err
}
