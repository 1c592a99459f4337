package woodpecker

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/aap-mcp/aap-mcp/server/internal/fit"
	"github.com/aap-mcp/aap-mcp/server/internal/woodpecker/model"
)

// silentAfter is when an agent counts as gone. A connected one reports every ten seconds.
const silentAfter = 5 * time.Minute

// whyWaiting gives further sentences for a verdict, about the workflows that no agent has taken.
func (c *call) whyWaiting(ctx context.Context, pipeline model.Pipeline) string {
	if !slices.ContainsFunc(pipeline.Workflows, func(w model.Workflow) bool { return w.State == "pending" }) {
		return ""
	}
	queue, err := read[model.Queue](ctx, c, "/queue/info")
	if err != nil && pipeline.Status == "running" {
		return ""
	}
	if err != nil {
		return " Why is not known, since the queue could not be read, which takes an administrator. " +
			"get_pipeline_config shows the labels that it asks of an agent."
	}
	if queue.Paused {
		return " The queue is paused; resume_queue starts it again."
	}
	tasks := slices.DeleteFunc(queue.Pending, func(t model.Task) bool {
		return t.RepoID != c.id("repo_id") || t.Pipeline != pipeline.Number
	})
	if len(tasks) == 0 {
		return ""
	}
	agents, err := readAll[model.Agent](ctx, c, "/agents")
	if err != nil {
		return " It is in the queue, but the agents could not be read."
	}
	var sentences []string
	for _, task := range tasks {
		sentence := fmt.Sprintf(" The workflow %.60q waits: %s.", c.rules.Text(task.Name), c.obstacle(task, agents))
		if !slices.Contains(sentences, sentence) { // the legs of a matrix are often alike
			sentences = append(sentences, sentence)
		}
	}
	return strings.Join(fit.Items(sentences, 3, fit.Head), "")
}

// obstacle says why none of the agents has taken a task.
func (c *call) obstacle(task model.Task, agents []model.Agent) string {
	if len(agents) == 0 {
		return "the server has no agent"
	}
	lacking := func(a model.Agent) int { return len(mismatches(task, a)) }
	nearest := slices.MinFunc(agents, func(a, b model.Agent) int { return lacking(a) - lacking(b) })
	if labels := mismatches(task, nearest); len(labels) > 0 {
		return fmt.Sprintf("no agent matches its labels. The nearest, %.60q, differs in %.200q",
			c.rules.Text(nearest.Name), c.rules.Text(strings.Join(labels, ", ")))
	}
	agents = slices.DeleteFunc(slices.Clone(agents), func(a model.Agent) bool { return lacking(a) > 0 || a.NoSchedule })
	connected := func(a model.Agent) bool { return time.Since(time.Unix(a.LastContact, 0)) < silentAfter }
	switch {
	case len(agents) == 0:
		return "each agent that matches its labels is drained, with no_schedule"
	case !slices.ContainsFunc(agents, connected):
		return "no agent that could take it has been heard from for five minutes"
	}
	return "an agent matches its labels, so it only waits for its turn"
}

// mismatches lists the labels that keep a task from an agent, by the rules of Woodpecker's scheduler.
func mismatches(task model.Task, agent model.Agent) (labels []string) {
	offered := map[string]string{
		"hostname": agent.Name, "platform": agent.Platform, "backend": agent.Backend, "repo": "*", "org-id": "*",
	}
	for name, value := range agent.CustomLabels {
		name, insists := strings.CutPrefix(name, "!")
		offered[name] = fmt.Sprint(value)
		if insists && task.Labels[name] != offered[name] {
			labels = append(labels, "!"+name+"="+offered[name])
		}
	}
	if agent.OrgID > 0 {
		offered["org-id"] = strconv.FormatInt(agent.OrgID, 10)
	}
	for name, value := range task.Labels {
		internal := strings.HasPrefix(name, "woodpecker-ci.org")
		if !internal && value != "" && offered[name] != "*" && offered[name] != value {
			labels = append(labels, name+"="+value)
		}
	}
	slices.Sort(labels)
	return labels
}
