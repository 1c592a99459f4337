package woodpecker

import (
	"context"
	"errors"
	"net/mail"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/internal/rest"
	"github.com/aap-mcp/aap-mcp/server/internal/woodpecker/model"
)

const (
	userRoute   = "/users/{login}?forge_id"
	adminDanger = "An administrator controls the whole server: every repository, secret, agent and user."
)

var (
	login = plainName("login", 200, "The user's login at the forge.").need()
	email = text("email", 1, 500, "The user's e-mail address.").like("an e-mail address", func(s string) bool {
		parsed, err := mail.ParseAddress(s)
		return err == nil && parsed.Address == s
	})
	admin       = flag("admin", "Whether the user administers the whole server.")
	userSummary = only("id", "login", "email", "admin", "org_id", "forge_id")
)

var organizationOps = []op{
	{
		name:  "list_organizations",
		about: "List organizations, without personal accounts. Administrators only.",
		args:  []arg{page, perPage}, route: "GET /orgs?page&per_page", list: "organizations",
		note: "Personal accounts are not listed; lookup_organization finds them by login.",
	},
	{
		name:  "get_organization",
		about: "Get an organization or personal account by id.",
		args:  []arg{orgID}, route: "GET /orgs/{org_id}",
		run: func(_ context.Context, c *call) (object, error) { return c.present(c.org) },
	},
	{
		name:  "lookup_organization",
		about: "Find an organization or personal account, and so its org_id, by name.",
		args:  []arg{plainName("name", 200, "Its name at the forge.").need()}, route: "GET /orgs/lookup/{name}",
		hints: map[int]string{
			404: "Woodpecker knows no organization of that name",
			500: "A bad token gives this too; check it with get_current_user",
		},
	},
	{
		name:  "get_organization_permissions",
		about: "Show whether this account is a member or an admin of an organization.",
		args:  []arg{orgID}, route: "GET /orgs/{org_id}/permissions",
	},
	{
		name: "delete_organization",
		about: "Delete an organization from Woodpecker, and all its repositories with it. Administrators only. " +
			"Asks a person.",
		args: []arg{orgID}, route: "DELETE /orgs/{org_id}", title: "Delete an organization", asks: always,
		warning: "All its repositories are deleted from Woodpecker too, with their pipelines, logs and secrets. " +
			"Its agents stay, and their tokens keep working.",
		done:   "Organization {org_id} was deleted, and its repositories with it. Its agents and their tokens remain.",
		fields: object{"deleted_org_id": "{org_id}"},
		hints: map[int]string{
			404: "The organization vanished just before the delete, " +
				"and Woodpecker may then erase repository and global secrets. Check list_secrets, and tell the person",
		},
		takes: func(ctx context.Context, p *preview) {
			p.listRepositoriesOf(ctx, p.call.id("org_id"))
			listNames[model.Secret](ctx, p, "Secrets deleted", "/orgs/{org_id}/secrets", nil)
			listNames[model.Agent](ctx, p, "Agents that stay", "/orgs/{org_id}/agents", nil)
		},
	},
}

var userOps = []op{
	{
		name:  "get_current_user",
		about: "Show whose Woodpecker token is in use, and whether that account is an administrator.",
		route: "GET /user", keep: userSummary,
	},
	{
		name:  "list_users",
		about: "List Woodpecker's users. Administrators only.",
		args:  []arg{page, perPage}, route: "GET /users?page&per_page", list: "users", keep: userSummary,
	},
	{
		name:  "get_user",
		about: "Get a user by login. Administrators only.",
		args: []arg{
			login, forgeID,
			text("forge_remote_id", 1, 200, "The forge's own id for this same user. Rarely needed.").orNumber(),
		},
		route: "GET " + userRoute + "&forge_remote_id", keep: userSummary,
		run: func(ctx context.Context, c *call) (object, error) {
			user, err := wantObject(c.send(ctx))
			if err != nil {
				return nil, err
			}
			if c.has("forge_remote_id") && !strings.EqualFold(loosely[model.User](user).Login, c.arg("login")) {
				return nil, errors.New(c.say("that forge_remote_id belongs to another user, not to {login}; " +
					"Woodpecker goes by it and ignores the login, so leave it out"))
			}
			return c.present(user)
		},
	},
	{
		name:  "create_user",
		about: "Add a user before their first sign-in. Administrators only. Making an administrator asks a person.",
		args:  []arg{login, email, admin}, route: "POST /users", title: "Create a user", asks: sometimes, key: "user",
		keep: userSummary,
		hints: map[int]string{
			500: "If it speaks of a duplicate, the user exists, or another added user has not signed in yet: " +
				"Woodpecker holds only one of those at a time",
		},
		prepare: func(_ context.Context, c *call) error {
			c.escalate(c.arg("admin") == "true", adminDanger+" Woodpecker takes a second request to grant that.")
			return nil
		},
		run: createUser,
	},
	{
		name:  "update_user",
		about: "Change a user's e-mail address or admin rights. Administrators only. Granting admin asks a person.",
		args:  []arg{login, forgeID, email, admin}, route: "PATCH /users/{login}", title: "Change a user",
		asks: sometimes, key: "user", keep: userSummary,
		prepare: func(ctx context.Context, c *call) error {
			c.escalate(c.arg("admin") == "true", adminDanger)
			return mergeCurrent(ctx, c) // without forge_remote_id, Woodpecker answers 200 and changes nothing
		},
		run: updateUser,
	},
	{
		name: "delete_user",
		about: "Delete a user from Woodpecker, and the repositories of their personal account with them. " +
			"Administrators only. Asks a person.",
		args: []arg{login, forgeID}, route: "DELETE " + userRoute, title: "Delete a user", asks: always,
		warning: "The repositories of their personal account are deleted from Woodpecker too, with their pipelines, " +
			"logs and secrets. Others that they activated need chown_repository.",
		done:   "The user {login} was deleted, and the repositories of their personal account with them.",
		fields: object{"deleted": true},
		takes: func(ctx context.Context, p *preview) {
			if p.user.OrgID != 0 {
				p.listRepositoriesOf(ctx, p.user.OrgID)
			}
		},
	},
}

// createUser follows up with an update, because Woodpecker ignores admin on a create.
func createUser(ctx context.Context, c *call) (object, error) {
	reply, err := wantObject(c.send(ctx))
	if err != nil {
		return nil, err
	}
	user := loosely[model.User](reply)
	if c.arg("admin") != "true" || user.Admin {
		return c.present(reply)
	}
	c.args["forge_id"] = user.ForgeID
	c.request = c.build("PATCH /users/{login}")
	c.set("admin", true)
	c.merge(reply)
	data, err := updateUser(ctx, c)
	const finding = "The user was created, but making them an administrator failed; see get_user, then use update_user."
	return data, explain(err, finding)
}

func updateUser(ctx context.Context, c *call) (object, error) {
	reply, err := wantObject(c.send(ctx))
	if err != nil {
		return nil, err
	}
	if loosely[model.User](reply).ID == 0 {
		const message = "Woodpecker matched no stored user to the update, and changed nothing"
		return nil, &rest.Error{Status: c.result.Status, Message: message}
	}
	if stored, err := c.get(ctx, userRoute); err == nil {
		reply = stored
	}
	user := loosely[model.User](reply)
	adminDiffers := c.has("admin") && user.Admin != (c.arg("admin") == "true")
	emailDiffers := c.has("email") && user.Email != c.arg("email")
	if adminDiffers || emailDiffers {
		c.note("Woodpecker accepted the change, but the stored user, shown here, does not have it.")
	}
	return c.present(reply)
}
