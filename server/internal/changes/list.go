package changes

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/config"
	"github.com/aap-mcp/aap-mcp/server/internal/journal"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

const (
	maxListed  = 25
	maxLost    = 5
	maxTargets = 20
)

// ListTool is list_changes.
func (i Instance) ListTool() *tool.Tool {
	return &tool.Tool{
		Service: i.Service, Name: "list_changes", Risk: approval.Read,
		Description: "List recent changes made through this server, and how far each can be undone. " +
			"With an id, wait for that one and give its result or its steps.",
		Keywords: "history journal undo revert recent did what pending approval progress",
		Schema:   tool.Object(map[string]*tool.Schema{"id": {Type: "string"}}).JSON(),
		Plan:     tool.Reading(i.list),
	}
}

type listing struct {
	Results []row  `json:"results"`
	Note    string `json:"note,omitempty"`
}

// row is a change as a model may see it. It has no member that could hold what a write replaced.
type row struct {
	ID         string          `json:"id"`
	Time       time.Time       `json:"time"`
	Summary    string          `json:"summary"`
	State      string          `json:"state"`
	Undo       approval.Extent `json:"undo,omitempty"`
	Lost       []string        `json:"not_restored,omitempty"`
	Client     string          `json:"client"`
	Instance   string          `json:"instance,omitempty"` // only if it is not the one that was asked
	Sent       int             `json:"writes_sent,omitempty"`
	Planned    int             `json:"writes_planned,omitempty"`
	Undoes     string          `json:"undoes,omitempty"`
	UndoneBy   string          `json:"undone_by,omitempty"`
	Unexpected []string        `json:"unexpected,omitempty"`
	Steps      []steps         `json:"steps,omitempty"`
}

// steps are writes in a row that differ only in their targets.
type steps struct {
	Did     string      `json:"did"`
	Status  tool.Status `json:"status"`
	Count   int         `json:"count"`
	Targets []string    `json:"targets,omitempty"` // the first few
	Made    []tool.Ref  `json:"made,omitempty"`
	Error   string      `json:"error,omitempty"`
}

func (i Instance) list(ctx context.Context, call *tool.Call) (tool.Result, error) {
	id, _ := call.Args["id"].(string)
	id = strings.TrimSpace(id)
	if id != "" {
		return i.one(ctx, call, id)
	}

	i.Journal.Load()
	out := listing{Results: []row{}}
	elsewhere := false
	recent := i.Journal.Recent(maxListed+1, func(change journal.Change) bool {
		visible := i.sees(call.Caller, change)
		elsewhere = elsewhere || visible && !i.lists(change)
		return visible && i.lists(change)
	})
	for _, change := range recent {
		out.Results = append(out.Results, i.rowOf(change))
	}
	// What waits for a person has sent nothing, so the journal does not have it.
	for _, open := range call.Changes.Open() {
		isListed := slices.ContainsFunc(out.Results, func(r row) bool { return r.ID == open.ID })
		if !isListed && open.State != tool.Ended {
			out.Results = append(out.Results, rowOfOpen(open))
		}
	}
	slices.SortStableFunc(out.Results, func(a, b row) int { return b.Time.Compare(a.Time) })
	for at := range out.Results {
		out.Results[at].Time = out.Results[at].Time.UTC().Truncate(time.Second)
	}
	if len(out.Results) > maxListed {
		out.Results = out.Results[:maxListed]
		out.Note = fmt.Sprintf("These are the newest %d. An older change can still be named by its id. ", maxListed)
	}
	if elsewhere && call.Named {
		out.Note += "Other instances have changes too."
	}
	out.Note = strings.TrimSpace(out.Note)
	return tool.JSON(out)
}

// lists reports whether a change belongs in this instance's list. The
// default instance also has those of the services with one instance, whose ID is their name.
func (i Instance) lists(change journal.Change) bool {
	return change.Instance == i.ID || i.ID == config.DefaultInstance && change.Instance == change.Service
}

func (i Instance) one(ctx context.Context, call *tool.Call, id string) (tool.Result, error) {
	if result, found := call.Changes.Collect(ctx, id); found {
		return result, nil
	}
	change, err := i.find(call.Caller, id)
	if err != nil {
		return tool.Result{}, err
	}
	r := i.rowOf(change)
	r.Time = r.Time.UTC().Truncate(time.Second)
	r.Steps = stepsOf(change)
	return tool.JSON(listing{Results: []row{r}})
}

func (i Instance) rowOf(change journal.Change) row {
	undo := change.Undo()
	r := row{
		ID: change.ID, Time: change.Time, Summary: change.Summary, State: string(change.State),
		Undo: undo.Extent, Lost: undo.Lost[:min(len(undo.Lost), maxLost)],
		Client: change.Client, Undoes: change.Undoes, UndoneBy: change.UndoneBy,
	}
	if change.UndoneBy != "" {
		r.State = "undone"
	}
	if change.Instance != i.ID {
		r.Instance = change.InstanceName
	}
	if change.Planned > 1 {
		r.Sent = change.Sent()
		r.Planned = change.Planned
	}
	for _, step := range change.Steps {
		r.Unexpected = append(r.Unexpected, step.Unexpected...)
	}
	return r
}

func rowOfOpen(open tool.Change) row {
	summary := strings.TrimSuffix(cmp.Or(open.Title, open.Tool)+": "+open.Target, ": ")
	return row{ID: open.ID, Time: open.Started, Summary: summary, State: string(open.State), Client: open.Client}
}

func stepsOf(change journal.Change) (all []steps) {
	for _, step := range change.Steps {
		last := len(all) - 1
		if last < 0 || all[last].Did != step.Title || all[last].Status != step.Status || step.Error != "" {
			all = append(all, steps{Did: step.Title, Status: step.Status, Error: step.Error})
			last++
		}
		like := &all[last]
		like.Count++
		if like.Count > maxTargets {
			continue
		}
		if step.Target != "" {
			like.Targets = append(like.Targets, step.Target)
		}
		like.Made = append(like.Made, step.Made[:min(len(step.Made), maxTargets)]...)
		if step.Run != nil {
			like.Made = append(like.Made, *step.Run)
		}
	}
	return all
}
