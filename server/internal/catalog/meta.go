package catalog

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

// The tools through which on-demand tools are reached. View.bind plans the
// first two. The other two have no plan: Find unwraps them before the guard sees them.
var (
	searchTool = &tool.Tool{
		Service: "aap", Name: "search_tools", Risk: approval.Read,
		Description: "Find Ansible (AAP, AWX) and other tools for a task, also ones that are not listed. " +
			"Then use discover for a tool's arguments.",
		Schema: tool.Object(map[string]*tool.Schema{
			"query": {Type: "string", Description: "The task in plain words", MaxLength: 1000},
			"limit": {Type: "integer", Minimum: new(int64(1)), Maximum: new(int64(25))},
		}, "query").JSON(),
	}
	discoverTool = &tool.Tool{
		Service: "aap", Name: "discover", Risk: approval.Read,
		Description: "Give one tool's whole schema, or one toolset's tools, or with no argument the toolsets.",
		Schema: tool.Object(map[string]*tool.Schema{
			"tool_name":    {Type: "string"},
			"toolset_name": {Type: "string"},
		}).JSON(),
	}
	callTool = &tool.Tool{
		Service: "aap", Name: "call_tool", Risk: approval.Read,
		Description: "Run a tool that search_tools or discover named. The same checks and approvals apply.",
		Schema: tool.Object(map[string]*tool.Schema{
			"tool_name":       {Type: "string"},
			"arguments":       {Type: "object"},
			"toolset_name":    {Type: "string"},
			tool.ConfirmToken: {Type: "string"},
		}, "tool_name").JSON(),
	}
	// callReadTool can be marked read-only, so that a client runs it without asking.
	callReadTool = &tool.Tool{
		Service: "aap", Name: "call_read_tool", Risk: approval.Read,
		Description: "Run a tool that search_tools or discover named, if it only reads. Prefer it to call_tool.",
		Schema: tool.Object(map[string]*tool.Schema{
			"tool_name":    {Type: "string"},
			"arguments":    {Type: "object"},
			"toolset_name": {Type: "string"},
		}, "tool_name").JSON(),
	}
	metaTools = []*tool.Tool{searchTool, discoverTool, callTool, callReadTool}
)

func (e *Entry) isMeta() bool { return slices.Contains(metaTools, e.Tool) }

// maxDefinitions keeps a toolset's definitions within a result's budget.
const maxDefinitions = 38_000

type target struct {
	Tool    string `json:"tool_name"`
	Toolset string `json:"toolset_name"`
}

func (v View) toolset(name string) (*Set, error) {
	v.Route = name
	if err := v.Check(); err != nil {
		return nil, err
	}
	if set := v.Set(name); set != nil {
		return set, nil
	}
	return nil, fmt.Errorf("%q is an endpoint, not a toolset; leave toolset_name out", name)
}

func (v View) target(t target) (*Entry, error) {
	if t.Toolset == "" {
		return v.lookup(t.Tool, v.reachable)
	}
	set, err := v.toolset(t.Toolset)
	if err != nil {
		return nil, err
	}
	e, err := v.lookup(t.Tool, set.Entries)
	if err == nil && !slices.Contains(set.Entries, e) && !slices.Contains(set.unlisted, e) {
		return nil, fmt.Errorf("%s is not in the toolset %s", e.Name, set.Name)
	}
	return e, err
}

type summary struct {
	Name        string   `json:"name"`
	Description string   `json:"description,omitempty"`
	Risk        string   `json:"risk,omitempty"`
	Listed      bool     `json:"listed,omitempty"`
	OnlyOn      []string `json:"only_on,omitempty"` // set if some instance does not offer it
}

type summaries struct {
	Results []summary `json:"results"`
	Off     []offTool `json:"off,omitempty"`
	Note    string    `json:"note"`
}

func (v View) summarize(entries []*Entry) summaries {
	direct := v.direct()
	out := summaries{Results: []summary{}}
	out.Note = "discover {tool_name} gives a tool's arguments. Run one that is not listed through call_tool."
	if slices.Contains(v.visible(direct), v.entry(callReadTool)) {
		out.Note += " If its risk is read, use call_read_tool instead."
	}
	for _, e := range entries {
		description, _, _ := strings.Cut(e.Description, "\n") // read_skill's goes on to list every skill
		out.Results = append(out.Results, summary{
			Name: e.WireName(), Description: description, Risk: e.Risk.String(),
			Listed: slices.Contains(direct, e), OnlyOn: v.onlyOn(e),
		})
	}
	if slices.ContainsFunc(v.reachable, func(e *Entry) bool { return v.admits(e) && !e.Offered() }) {
		out.Note += " Tools that change things are left out where writes are off."
	}
	return out
}

func (v View) search(_ context.Context, call *tool.Call) (tool.Result, error) {
	var args struct {
		Query string `json:"query"`
		Limit int    `json:"limit"`
	}
	if err := call.Decode(&args); err != nil {
		return tool.Result{}, err
	}
	limit := cmp.Or(args.Limit, 8)
	found := v.summarize(v.best(v.reachable, args.Query, limit))
	found.Off = v.offAmong(v.best(v.all, args.Query, limit))
	if len(found.Off) > 0 {
		found.Note += " The tools under off match too, but only the user can switch their toolset on."
	}
	return tool.JSON(found)
}

// best gives the entries that match a query best, of those that the caller is shown.
func (v View) best(entries []*Entry, query string, limit int) (best []*Entry) {
	var tools []*tool.Tool
	for _, e := range v.visible(entries) {
		if !e.isMeta() {
			tools = append(tools, e.Tool)
		}
	}
	for _, t := range tool.Search(tools, query, limit) {
		best = append(best, v.entries[t.ConfigName()])
	}
	return best
}

type offTool struct {
	Name    string `json:"name"`
	Toolset string `json:"toolset"`
}

// offAmong names the entries that no toolset leads to, each with the first that holds it.
func (v View) offAmong(entries []*Entry) (off []offTool) {
	for _, e := range entries {
		at := slices.IndexFunc(v.Sets, func(set *Set) bool { return slices.Contains(set.Entries, e) })
		if at >= 0 && !slices.Contains(v.reachable, e) {
			clashes := slices.ContainsFunc(v.all, func(other *Entry) bool { return other != e && other.Name == e.Name })
			off = append(off, offTool{Name: e.wireName(clashes), Toolset: v.Sets[at].Name})
		}
	}
	return off
}

func (v View) discover(_ context.Context, call *tool.Call) (tool.Result, error) {
	var args target
	if err := call.Decode(&args); err != nil {
		return tool.Result{}, err
	}
	switch {
	case args.Tool != "":
		return v.discoverTool(args)
	case args.Toolset != "":
		return v.discoverSet(args.Toolset)
	}
	type row struct {
		Name        string `json:"name"`
		Description string `json:"description"`
		Endpoint    string `json:"endpoint"`
		Tools       int    `json:"tool_count"`
	}
	rows := []row{}
	for _, name := range v.Routes() {
		set := v.Set(name)
		if n := len(v.visible(set.Entries)); n > 0 {
			rows = append(rows, row{name, set.Description, "/mcp/" + name, n})
		}
	}
	return tool.JSON(rows)
}

func (v View) discoverTool(t target) (tool.Result, error) {
	e, err := v.target(t)
	if err == nil && (!e.Offered() || !slices.Contains(v.reachable, e)) {
		err = v.reaches(e)
	}
	if err == nil && v.narrowed {
		_, err = v.versionOf(e)
	}
	if err != nil {
		return tool.Result{}, err
	}
	return definitions(v.define(e, e.WireName(), true))
}

// discoverSet gives definitions while they fit in a result, and else summaries.
func (v View) discoverSet(name string) (tool.Result, error) {
	set, err := v.toolset(name)
	if err != nil {
		return tool.Result{}, err
	}
	entries := v.visible(set.Entries)
	list := []Definition{}
	for _, e := range entries {
		list = append(list, v.define(e, e.WireName(), false))
	}
	result, err := definitions(list)
	if err == nil && len(result.Data) > maxDefinitions {
		return tool.JSON(v.summarize(entries))
	}
	return result, err
}

// definitions are not scrubbed: a property named password is no password.
func definitions[T Definition | []Definition](d T) (tool.Result, error) {
	data, err := json.Marshal(d)
	return tool.Result{Data: data, Verbatim: true}, err
}
