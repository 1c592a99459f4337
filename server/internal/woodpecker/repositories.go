package woodpecker

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server/internal/rest"
	"github.com/aap-mcp/aap-mcp/server/internal/woodpecker/model"
)

const repositoryRoute = "/repos/{repo_id}"

// approvalModes run from the loosest to the strictest.
var approvalModes = []string{"none", "forks", "pull_requests", "all_events"}

var repositoryOps = []op{
	{
		name: "list_repositories",
		about: "List Woodpecker CI repositories with their ids. " +
			"One that was never activated has no id, only a forge_remote_id.",
		args: []arg{
			choice("scope", "account (default) lists your own; instance lists all, for administrators.", "account", "instance"),
			flag("include_inactive", "Also list your forge's repositories that are not active here. Slower."),
			text("name", 1, 200, "Only those with this text in owner/name, in any letter case."),
			page, perPage,
		},
		route: "GET /user/repos", instance: "GET /repos?page&per_page", list: "repositories",
		keep: only("id", "full_name", "owner", "name", "org_id", "active", "private", "visibility",
			"default_branch", "config_file", "forge_id", "forge_remote_id", "forge_url"),
		run: listRepositories,
	},
	{
		name:  "get_repository",
		about: "Get all settings of a Woodpecker CI repository, such as its timeout, approval mode and trust.",
		args:  []arg{repoID}, route: "GET /repos/{repo_id}",
	},
	{
		name:  "lookup_repository",
		about: "Find a repository, and so its repo_id, by owner/name.",
		args:  []arg{fullName("full_name", "Such as acme/shop.")}, route: "GET /repos/lookup/{full_name}",
		hints: map[int]string{
			404: "It does not exist, is hidden from this account or was never activated; " +
				"try list_repositories with include_inactive",
		},
	},
	{
		name:  "get_repository_permissions",
		about: "Show whether this account may pull, push to or administer a repository. Explains a 403 or 404.",
		args:  []arg{repoID}, route: "GET /repos/{repo_id}/permissions",
	},
	{
		name:  "list_repository_branches",
		about: "List the branches of a repository.",
		args:  []arg{repoID, page, perPage}, route: "GET /repos/{repo_id}/branches?page&per_page", list: "branches",
		untrusted: true,
	},
	{
		name:  "list_pull_requests",
		about: "List the open pull requests of a repository, by index and title.",
		args:  []arg{repoID, page, perPage}, route: "GET /repos/{repo_id}/pull_requests?page&per_page",
		list: "pull_requests", untrusted: true,
	},
	{
		name:  "activate_repository",
		about: "Enable CI for a repository of the forge, so that its pushes start pipelines.",
		args: []arg{
			plainName("forge_remote_id", 200,
				"The forge's own id, from list_repositories with include_inactive. Not a repo_id.").need().orNumber(),
		},
		route: "POST /repos?forge_remote_id", title: "Activate a repository",
		hints: map[int]string{
			409: "The repository is already active, so there was nothing to do",
			500: "Most likely the forge has no repository with this id; " +
				"take forge_remote_id from list_repositories with include_inactive",
		},
	},
	{
		name: "update_repository",
		about: "Change a repository's settings; those left out stay. " +
			"Granting trust, loosening approval or going public asks a person.",
		args: []arg{
			repoID,
			text("config_file", 0, 500, "File or folder that holds the pipeline config. Empty restores the default."),
			integer("timeout", 10_080,
				"Minutes before a pipeline is stopped. Past the server's limit it takes an administrator."),
			choice("visibility", "Who sees pipelines and logs: anyone, the repository's members, or anyone signed in.",
				"public", "private", "internal"),
			flag("allow_pr", "Whether pull requests start pipelines."),
			flag("allow_deploy", "Whether pipelines may be restarted as deployments."),
			choice("require_approval", "Which pipelines are blocked until someone approves them.", approvalModes...),
			listOf(choice("cancel_previous_pipeline_events",
				"Events on which a new pipeline cancels the one before.", events...), 0, len(events)),
			flag("trusted_network", "Let steps change network settings. Administrators only."),
			flag("trusted_volumes", "Let steps mount folders of the agent's host. Administrators only."),
			flag("trusted_security", "Let steps run privileged. Administrators only."),
		},
		route: "PATCH /repos/{repo_id}", title: "Change a repository's settings", asks: sometimes,
		prepare: prepareRepositoryUpdate,
	},
	{
		name: "repair_repository",
		about: "Reinstall a repository's webhook and refresh its data, for when pushes start no pipeline. " +
			"Repairing all of them asks a person.",
		args: []arg{
			repoID.optional("The repository. Needed unless scope is instance."),
			choice("scope",
				"repository (default), or instance for all of them, which takes an administrator.", "repository", "instance"),
		},
		route: "POST /repos/{repo_id}/repair", instance: "POST /repos/repair", title: "Repair webhooks", asks: sometimes,
		prepare: func(_ context.Context, c *call) error {
			all := c.arg("scope") == "instance"
			if !all && !c.has("repo_id") {
				return errors.New(`give repo_id, or scope "instance" to repair every repository`)
			}
			c.escalate(all, "The webhook of every repository on the server is rewritten in the forge.")
			return nil
		},
		run: func(ctx context.Context, c *call) (object, error) {
			if _, err := c.send(ctx); err != nil {
				return nil, err
			}
			if c.has("repo_id") {
				return c.sentence("Repository {repo_id} was repaired.", object{"repaired": "{repo_id}"}), nil
			}
			return c.sentence("All repositories were repaired.", object{"repaired": "instance"}), nil
		},
	},
	{
		name:  "move_repository",
		about: "Follow a rename or transfer that was already made in the forge. Moves nothing there. Asks a person.",
		args:  []arg{repoID, fullName("to", "The owner/name that it now has in the forge.")},
		route: "POST /repos/{repo_id}/move?to", title: "Move a repository", asks: always, alters: true,
		warning: "Its pipelines and secrets will belong to the forge repository of the new name.",
		done:    "Repository {repo_id} now follows {to}.", fields: object{"moved": true, "to": "{to}"},
		hints: map[int]string{
			500: "The forge may have no repository of that name, or the move was made already; " +
				"check with get_repository before trying again",
		},
	},
	{
		name:  "chown_repository",
		about: "Make this account the repository's owner in Woodpecker, as when the last owner has left. Asks a person.",
		args:  []arg{repoID},
		route: "POST /repos/{repo_id}/chown", title: "Take over a repository", asks: always, alters: true,
		warning: "From now on Woodpecker reaches the forge for this repository with this account's rights.",
	},
	{
		name: "delete_repository",
		about: "Remove a repository from Woodpecker for good, with its pipelines, logs, secrets, " +
			"registries and cron jobs. The forge keeps the code. Asks a person.",
		args:  []arg{repoID},
		route: "DELETE /repos/{repo_id}?remove=true", title: "Delete a repository", asks: always,
		warning: "This removes it, rather than deactivating it: all its pipelines, logs, secrets, " +
			"registries and cron jobs are deleted for good. The forge keeps the code.",
		run: deleteRepository,
		takes: func(ctx context.Context, p *preview) {
			listNames[model.Secret](ctx, p, "Secrets deleted", "/repos/{repo_id}/secrets", nil)
			listNames[model.Registry](ctx, p, "Registries deleted", "/repos/{repo_id}/registries", nil)
			listNames[model.Cron](ctx, p, "Cron jobs deleted", "/repos/{repo_id}/cron", nil)
		},
	},
}

// listRepositories filters and pages by itself: Woodpecker's name filter is
// exact or ignored, and an account's list comes whole.
func listRepositories(ctx context.Context, c *call) (object, error) {
	instance := c.arg("scope") == "instance"
	if !instance && c.arg("include_inactive") == "true" {
		c.request.query.Set("all", "true")
	}
	var repos []gjson.Result
	var err error
	if instance && c.has("name") {
		repos, err = c.all(ctx, "/repos")
	} else {
		repos, err = wantList(c.send(ctx))
	}
	if wanted := strings.ToLower(c.arg("name")); wanted != "" {
		repos = slices.DeleteFunc(repos, func(repo gjson.Result) bool {
			return !strings.Contains(strings.ToLower(loosely[model.Repository](repo).FullName), wanted)
		})
	}
	if (!instance || c.has("name")) && (c.has("page") || c.has("per_page")) {
		size := c.count("per_page", pageSize)
		start := min((c.count("page", 1)-1)*size, len(repos))
		repos = repos[start:min(start+size, len(repos))]
	}
	return object{c.op.list: each(repos, c.op.keep)}, err
}

// count returns an integer argument, or its default.
func (c *call) count(name string, absent int) int {
	if n, err := strconv.Atoi(c.arg(name)); err == nil {
		return n
	}
	return absent
}

func prepareRepositoryUpdate(ctx context.Context, c *call) error {
	trusted := object{}
	granted := false
	for _, kind := range []string{"network", "volumes", "security"} {
		if name := "trusted_" + kind; c.has(name) {
			trusted[kind] = c.args[name]
			granted = granted || c.arg(name) == "true"
			delete(c.request.body, name)
			c.set("trusted", trusted)
		}
	}
	c.escalate(granted, "Trust lets anyone who can push to the repository reach the agent's host.")
	if !c.has("visibility") && !c.has("require_approval") {
		return nil
	}
	repo, err := readCurrentAs[model.Repository](ctx, c)
	if err != nil {
		return err
	}
	before := slices.Index(approvalModes, repo.RequireApproval)
	after := slices.Index(approvalModes, c.arg("require_approval"))
	c.escalate(c.has("require_approval") && (before < 0 || after < before),
		"More pipelines will run, with the repository's secrets, before anyone has approved them.")
	c.escalate(c.arg("visibility") == "public" && repo.Visibility != "public",
		"Anyone will be able to read its pipelines and logs, old ones too.")
	return nil
}

// deleteRepository reads back, because removing and merely deactivating get the same reply.
func deleteRepository(ctx context.Context, c *call) (object, error) {
	if _, err := c.send(ctx); err != nil {
		return nil, err
	}
	repo, err := read[model.Repository](ctx, c, repositoryRoute)
	switch {
	case rest.Status(err) == http.StatusNotFound:
		return c.sentence("Repository {repo_id} was removed with its pipelines, logs and secrets, not merely deactivated.",
			object{"deleted_repo_id": "{repo_id}", "removed": true}), nil
	case err == nil && !repo.Active:
		return c.sentence("Repository {repo_id} was only deactivated: Woodpecker still has its pipelines and secrets.",
			object{"removed": false, "deactivated": true}), nil
	}
	return c.sentence("Woodpecker accepted the removal of repository {repo_id}, but a second look did not confirm it. "+
		"See with get_repository whether it is gone or only deactivated.", nil), nil
}
