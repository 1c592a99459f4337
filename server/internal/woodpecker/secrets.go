package woodpecker

import (
	"context"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/woodpecker/model"
)

const (
	secretRoute   = "{scope}/secrets/{name}"
	registryRoute = "{scope}/registries/{address}"
)

var (
	secretName   = plainName("name", 100, "The secret's name. Letter case matters.").need()
	secretValue  = secret("value", 100_000, "The value, which can never be read back.")
	secretEvents = listOf(choice("events",
		"All events whose pipelines get the secret. A pull_request event includes forks.", events...), 1, len(events))
	secretImages = listOf(text("images", 1, 200, "All plugin images that may use it. Empty means any step."), 0, 50)
	secretNote   = text("note", 0, 500, "A remark for people.")

	address = word("address", 200, `[\w.:-]+(/[\w.-]+)*`, "a host with an optional port and path, and no scheme",
		"The registry's host, with any port or path, such as docker.io.").need()
	username = text("username", 1, 2000, "The user name at the registry.")
	password = secret("password", 100_000, "The password or access token, which can never be read back.")

	taken = map[int]string{
		500: "If it speaks of a duplicate, one of that name exists at this scope already; update that instead",
	}
)

func scoped(args ...arg) []arg {
	return append([]arg{
		choice("scope", "The level. A pipeline sees all three. Changing a global one takes an administrator.",
			"repository", "organization", "global").need(),
		repoID.optional("Needed for scope repository."),
		orgID.optional("Needed for scope organization."),
	}, args...)
}

var secretOps = []op{
	{
		name:  "list_secrets",
		about: "List the secrets of a repository, an organization or the whole server, without their values.",
		args:  scoped(page, perPage), route: "GET {scope}/secrets?page&per_page", list: "secrets", keep: withoutValue,
	},
	{
		name:  "get_secret",
		about: "Show which events and images a secret is open to. Its value is never returned.",
		args:  scoped(secretName), route: "GET " + secretRoute, keep: withoutValue,
	},
	{
		name:  "create_secret",
		about: "Add a secret for pipelines to use.",
		args:  scoped(secretName, secretValue.need(), secretEvents.need(), secretImages, secretNote),
		route: "POST {scope}/secrets", title: "Create a secret", key: "secret", keep: withoutValue,
		note: "It was created for {scope}.", hints: taken,
	},
	{
		name: "update_secret",
		about: "Rotate or edit a secret. A list replaces the old one. " +
			"A new value, a new pull_request event or lifting the image limit asks a person.",
		args:  scoped(secretName, secretValue, secretEvents, secretImages, secretNote),
		route: "PATCH " + secretRoute, title: "Change a secret", asks: sometimes, key: "secret", keep: withoutValue,
		prepare: prepareSecretUpdate,
	},
	{
		name:  "delete_secret",
		about: "Delete a secret. Asks a person.",
		args:  scoped(secretName), route: "DELETE " + secretRoute, title: "Delete a secret", asks: always,
		warning: "Its value cannot be recovered.",
		prepare: findsStandIn("/secrets/{name}", "secret of that name", "Pipelines that name it"),
		done:    `The secret "{name}" of {scope} was deleted.`, fields: object{"deleted": true},
	},
}

var registryOps = []op{
	{
		name:  "list_registries",
		about: "List the container registry logins with which pipelines pull private images, without passwords.",
		args:  scoped(page, perPage), route: "GET {scope}/registries?page&per_page", list: "registries",
	},
	{
		name:  "get_registry",
		about: "Show a container registry login, without its password.",
		args:  scoped(address), route: "GET " + registryRoute,
	},
	{
		name:  "create_registry",
		about: "Add a container registry login, so that pipelines can pull private images.",
		args:  scoped(address, username.need(), password.need()),
		route: "POST {scope}/registries", title: "Add a registry login", key: "registry", run: saveRegistry,
		note: "It was created for {scope}.", hints: taken,
	},
	{
		name:  "update_registry",
		about: "Change a registry login's user name or password. A new password asks a person.",
		args:  scoped(address, username, password),
		route: "PATCH " + registryRoute, title: "Change a registry login", asks: sometimes, key: "registry",
		run: saveRegistry,
		prepare: func(_ context.Context, c *call) error {
			c.escalate(c.has("password"), "The old password is overwritten and cannot be recovered.")
			return nil
		},
	},
	{
		name:  "delete_registry",
		about: "Delete a container registry login. Asks a person.",
		args:  scoped(address), route: "DELETE " + registryRoute, title: "Delete a registry login", asks: always,
		warning: "Its password cannot be recovered.",
		prepare: findsStandIn("/registries/{address}", "login for that address", "Pulls of private images there"),
		done:    "The login for {address} of {scope} was deleted.", fields: object{"deleted": true},
	},
}

// withoutValue does not count on Woodpecker to leave the value out: its key alone would not get it masked.
func withoutValue(v gjson.Result) object {
	fields := whole(v)
	if v.Get("value").String() != "" {
		fields["value"] = scrub.Mask
	}
	return fields
}

func prepareSecretUpdate(ctx context.Context, c *call) error {
	c.escalate(c.has("value"), "The old value is overwritten and cannot be recovered.")
	if !c.has("events") && !c.has("images") {
		return nil
	}
	stored, err := readCurrentAs[model.Secret](ctx, c)
	if err != nil {
		return err
	}
	wanted, _ := c.args["events"].([]any)
	opensToForks := slices.ContainsFunc(wanted, func(v any) bool {
		event, _ := v.(string)
		return strings.HasPrefix(event, "pull_request") && !slices.Contains(stored.Events, event)
	})
	c.escalate(opensToForks, "Pull requests will get the secret, including those from forks.")
	images, given := c.args["images"].([]any)
	opensToAnyStep := given && len(images) == 0 && len(stored.Images) > 0
	c.escalate(opensToAnyStep, "Any step will be able to read the secret, not only the listed images.")
	return nil
}

// saveRegistry reads back where Woodpecker only echoes the request, as it does for a repository.
func saveRegistry(ctx context.Context, c *call) (object, error) {
	saved, err := c.send(ctx)
	if err != nil {
		return nil, err
	}
	if loosely[model.Registry](saved).ID == 0 {
		if stored, err := c.get(ctx, registryRoute); err == nil {
			saved = stored
			c.accepted = &stored
		} else {
			c.note("It was saved but could not be read back, so this shows only what was sent.")
		}
	}
	return c.present(saved)
}
