package woodpecker

import (
	"context"
	"net/http"
	"slices"

	"github.com/aap-mcp/aap-mcp/server/internal/woodpecker/model"
)

const forgeRoute = "/forges/{forge_id}"

var (
	forgeType = choice("type", "The forge's software.",
		"github", "gitlab", "gitea", "forgejo", "bitbucket", "bitbucket-dc", "addon")
	forgeURL    = link("url", "The forge's address.")
	oauthClient = text("client", 1, 500, "The client id of Woodpecker's OAuth application at the forge.")
	oauthSecret = secret("oauth_client_secret", 1000, "That application's secret.")
	oauthHost   = link("oauth_host", "The address that browsers sign in at, if it is not url.")
	skipVerify  = flag("skip_verify", "Do not check the forge's TLS certificate.")

	// These two lie outside /api, and get no token.
	versionRequest = request{method: http.MethodGet, route: "/version", path: "/version"}
	healthRequest  = request{method: http.MethodGet, route: "/healthz", path: "/healthz"}

	silentLevels = []string{"fatal", "panic", "disabled"}
	logLevels    = append([]string{"trace", "debug", "info", "warn", "error"}, silentLevels...)
)

var forgeOps = []op{
	{
		name: "list_forges",
		about: "List the forges (GitHub, GitLab, Gitea and so on) that Woodpecker is connected to. " +
			"Only administrators see their options.",
		args: []arg{page, perPage}, route: "GET /forges?page&per_page", list: "forges",
	},
	{
		name:  "get_forge",
		about: "Get a forge's settings, without its secrets.",
		args:  []arg{forgeID}, route: "GET " + forgeRoute,
	},
	{
		name:  "create_forge",
		about: "Connect another forge, through an OAuth application that exists there. Administrators only. Asks a person.",
		args:  []arg{forgeType.need(), forgeURL.need(), oauthClient.need(), oauthSecret.need(), oauthHost, skipVerify},
		route: "POST /forges", title: "Add a forge", asks: always, key: "forge",
		warning: "Whoever runs that forge decides who can sign in through it, and under which name.",
	},
	{
		name:  "update_forge",
		about: "Change a forge's settings; those left out stay. Administrators only. Asks a person.",
		args:  []arg{forgeID, forgeType, forgeURL, oauthClient, oauthSecret, oauthHost, skipVerify},
		route: "PATCH " + forgeRoute, title: "Change a forge", asks: always, key: "forge",
		warning: "A wrong value can lock everyone out, and a new address receives the forge's credentials.",
		prepare: mergeCurrent,
	},
	{
		name:  "delete_forge",
		about: "Disconnect a forge. Administrators only. Asks a person.",
		args:  []arg{forgeID}, route: "DELETE " + forgeRoute, title: "Delete a forge", asks: always,
		warning: "Its users can no longer sign in, and its repositories no longer build.",
		done:    "Forge {forge_id} was deleted.", fields: object{"deleted_forge_id": "{forge_id}"},
		takes: func(ctx context.Context, p *preview) {
			forge := p.call.id("forge_id")
			listNames(ctx, p, "Repositories cut off", "/repos", func(r model.Repository) bool { return r.ForgeID == forge })
			listNames(ctx, p, "Users locked out", "/users", func(u model.User) bool { return u.ForgeID == forge })
		},
	},
}

var serverOps = []op{
	{
		name:  "get_server_info",
		about: "Show Woodpecker's version and health. It needs no token, so it tells a wrong address from a wrong token.",
		route: "GET /version",
		run: func(ctx context.Context, c *call) (object, error) {
			c.request = versionRequest
			version, err := wantObject(c.send(ctx))
			if err != nil {
				return nil, err
			}
			_, unwell := c.fetch(ctx, healthRequest)
			return object{"server": c.root, "version": whole(version), "healthy": unwell == nil}, nil
		},
	},
	{
		name:  "get_queue_info",
		about: "Show the build queue: what is pending, waiting or running, and whether it is paused. Administrators only.",
		route: "GET /queue/info",
	},
	{
		name:  "get_log_level",
		about: "Show the Woodpecker server's own log level. Administrators only.",
		route: "GET /log-level",
	},
	{
		name:  "pause_queue",
		about: "Stop handing work to agents, for the whole server. Running work goes on. Administrators only. Asks a person.",
		route: "POST /queue/pause", title: "Pause the queue", asks: always,
		warning: "No repository's pipelines start until the queue is resumed.",
		done:    "The queue is paused, until resume_queue is called.", fields: object{"queue_paused": true},
	},
	{
		name:  "resume_queue",
		about: "Hand work to agents again after a pause. Administrators only.",
		route: "POST /queue/resume", title: "Resume the queue",
		done: "The queue was resumed.", fields: object{"queue_paused": false},
	},
	{
		name:  "set_log_level",
		about: "Set the Woodpecker server's own log level. Administrators only. A level that hides errors asks a person.",
		args:  []arg{choice("level", "The usual level is info.", logLevels...).need()},
		route: "POST /log-level", title: "Set the log level", asks: sometimes,
		prepare: func(_ context.Context, c *call) error {
			c.request.body = object{"log-level": c.args["level"]}
			c.escalate(slices.Contains(silentLevels, c.arg("level")),
				"The server's log will no longer record errors or warnings.")
			return nil
		},
	},
}
