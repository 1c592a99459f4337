package woodpecker

import (
	"context"
	"errors"
	"reflect"

	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/woodpecker/model"
)

var (
	agentID      = id("agent_id", "The agent's id, from list_agents.")
	agentOrg     = orgID.optional("For an organization's own agents. Without it the call takes an administrator.")
	agentName    = text("name", 1, 250, "The agent's name.")
	noSchedule   = flag("no_schedule", "True drains the agent: it finishes its work and takes no more.")
	customLabels = stringMap("custom_labels", 100, 500,
		"Ignored by Woodpecker 3.18: an agent reports its own, from WOODPECKER_AGENT_LABELS.")
)

var agentOps = []op{
	{
		name:  "list_agents",
		about: "List the agents (build runners) with their labels, capacity and last contact. Tokens are masked.",
		args:  []arg{agentOrg, page, perPage}, route: "GET {org}/agents?page&per_page", list: "agents",
	},
	{
		name:  "get_agent",
		about: "Get an agent, with its token masked. Administrators only.",
		args:  []arg{agentID}, route: "GET /agents/{agent_id}",
	},
	{
		name:  "list_agent_tasks",
		about: "List the workflows that an agent is running. Administrators only.",
		args:  []arg{agentID}, route: "GET /agents/{agent_id}/tasks", list: "tasks",
	},
	{
		name: "create_agent",
		about: "Register an agent, which makes its token. " +
			"The tray app shows the token to the person only; elsewhere it is in the result. Asks a person.",
		args:  []arg{agentName.need(), agentOrg, noSchedule, customLabels},
		route: "POST {org}/agents", title: "Create an agent", asks: always, run: createAgent,
		warning: "This makes a token with which any machine can take pipelines, and the secrets in them.",
	},
	{
		name:  "update_agent",
		about: "Rename an agent, drain it or put it back to work. What is left out stays.",
		args:  []arg{agentID, agentOrg, agentName, noSchedule, customLabels},
		route: "PATCH {org}/agents/{agent_id}", title: "Change an agent",
		prepare: mergeCurrent,
		run: func(ctx context.Context, c *call) (object, error) {
			agent, err := saveAgent(ctx, c)
			return whole(agent), err
		},
	},
	{
		name:  "delete_agent",
		about: "Delete an idle agent. Drain a busy one first with update_agent. Asks a person.",
		args:  []arg{agentID, agentOrg}, route: "DELETE {org}/agents/{agent_id}", title: "Delete an agent", asks: always,
		warning: "It takes no more work, and a token of its own stops working.",
		done:    "Agent {agent_id} was deleted. If it joined with the server's shared agent secret, that secret still works.",
		fields:  object{"deleted_agent_id": "{agent_id}"},
		hints: map[int]string{
			409: "The agent still has work, and was not deleted. " +
				"Set no_schedule with update_agent, then wait until list_agent_tasks is empty",
		},
	},
}

// agent reads the agent of a call. An organization has no route for a single one.
func (c *call) agent(ctx context.Context) (gjson.Result, error) {
	if !c.has("org_id") {
		return c.get(ctx, "/agents/{agent_id}")
	}
	agents, err := c.all(ctx, "{org}/agents")
	agent, found := find(agents, func(a gjson.Result) bool { return loosely[model.Agent](a).ID == c.id("agent_id") })
	if err == nil && !found {
		err = errors.New(c.say("organization {org_id} has no agent {agent_id}; see list_agents"))
	}
	return agent, err
}

func saveAgent(ctx context.Context, c *call) (gjson.Result, error) {
	agent, err := wantObject(c.send(ctx))
	labels, _ := c.args["custom_labels"].(object)
	if len(labels) > 0 && !reflect.DeepEqual(labels, loosely[model.Agent](agent).CustomLabels) {
		c.note("Woodpecker ignored custom_labels. Set WOODPECKER_AGENT_LABELS on the agent itself.")
	}
	return agent, err
}

// createAgent hands the token to the window. With no window, the result is the only way to the person.
func createAgent(ctx context.Context, c *call) (object, error) {
	agent, err := saveAgent(ctx, c)
	if err != nil {
		return nil, err
	}
	token := loosely[model.Agent](agent).Token
	shown := whole(c.scrubbed(agent))
	if c.window {
		c.result.Minted = []approval.Secret{{Label: "Agent token", Value: token}}
		c.note("The token was shown to the person in the aap-mcp window. It goes into WOODPECKER_AGENT_SECRET on the agent.")
	} else {
		shown["token"] = token
		c.result.Verbatim = true
		c.note("The token is a credential. Put it into WOODPECKER_AGENT_SECRET on the agent, and repeat it nowhere else.")
	}
	return object{"agent": shown}, nil
}
