package questions

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
	"github.com/aap-mcp/aap-mcp/server/internal/fit"
	"github.com/aap-mcp/aap-mcp/server/internal/headline"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
	"github.com/aap-mcp/aap-mcp/server/internal/vars"
)

const recentResults = 8

// mainFacts are shown without their prefix "ansible_".
var mainFacts = strings.Fields(`distribution distribution_version kernel architecture processor_vcpus memtotal_mb
	virtualization_type python_version fqdn`)

// hostReport is the answer of describe_host.
type hostReport struct {
	lead
	ID            int64          `json:"id"`
	Name          string         `json:"name"`
	Description   string         `json:"description,omitempty"`
	Enabled       bool           `json:"enabled"`
	Inventory     named          `json:"inventory"`
	Groups        []string       `json:"groups"`
	ParentGroups  []string       `json:"parent_groups,omitempty"`
	Variables     []source       `json:"variables"`
	Facts         map[string]any `json:"facts,omitempty"`
	FactsGathered string         `json:"facts_gathered,omitempty"`
	Results       []recentResult `json:"recent_results,omitempty"`
	Notes         notes          `json:"notes"`
}

type recentResult struct {
	Job     int64  `json:"job"`
	Name    string `json:"name"`
	Time    string `json:"time"`
	Outcome string `json:"outcome"`
	DryRun  bool   `json:"dry_run,omitempty"`
}

type host struct {
	named
	Description   string      `json:"description"`
	Enabled       bool        `json:"enabled"`
	Inventory     int64       `json:"inventory"`
	Variables     model.Value `json:"variables"`
	FactsModified time.Time   `json:"ansible_facts_modified"`
	Summary       struct {
		Inventory named `json:"inventory"`
	} `json:"summary_fields"`
}

func describeHost(ctx context.Context, rd *reader, call *tool.Call) (answer, error) {
	var args struct{ ID string }
	if err := call.Decode(&args); err != nil {
		return nil, err
	}
	id, err := rd.resolve(ctx, rd.session, "id", "hosts", args.ID)
	if err != nil {
		return nil, err
	}
	path := "hosts/" + id + "/"
	var h host
	if err := rd.session.Get(ctx, path, nil, &h); err != nil {
		return nil, err
	}
	full := hostReport{
		ID: h.ID, Name: rd.name(h.Name), Description: rd.short(h.Description, 200), Enabled: h.Enabled,
		Inventory: named{h.Inventory, rd.name(h.Summary.Inventory.Name)}, Groups: []string{},
		FactsGathered: stamp(h.FactsModified),
	}
	rd.note("These are the inventory's variables, the strongest source first. Playbook and role variables are not " +
		"included, nor a project's group_vars and host_vars, nor extra variables; any of them may override these.")
	var layers []layer
	together(
		func() { layers = rd.inheritedLayers(ctx, h) },
		func() { full.Facts = rd.mainFacts(ctx, path) },
		func() { full.Results = rd.recentResults(ctx, path) },
	)
	for _, l := range layers {
		if l.direct {
			full.Groups = append(full.Groups, rd.name(l.name))
		} else if l.kind == "group" {
			full.ParentGroups = append(full.ParentGroups, rd.name(l.name))
		}
	}
	own, err := vars.Read(h.Variables.Raw)
	if err != nil { // whose text may quote the variables
		rd.note("The host's own variables are not valid YAML or JSON, and are left out; hosts_retrieve has their text.")
	}
	full.Variables = effective(scrubbed(rd.rules, append(layers, layer{kind: "host", name: full.Name, values: own})))
	full.lead = rd.hedged(full.sentences(layers != nil))
	full.Notes = rd.notes
	return full.cut, nil
}

// inheritedLayers is nil if the inventory cannot be read.
func (rd *reader) inheritedLayers(ctx context.Context, h host) []layer {
	var groups script
	// With all=1, a disabled host is in its groups too.
	err := rd.session.Get(ctx, "inventories/"+digits(h.Inventory)+"/script/", filter("all", "1"), &groups)
	if rd.missed("Its groups, and the variables of those and of the inventory,", err) {
		return nil
	}
	return groups.layers(rd.name(h.Summary.Inventory.Name), h.Name)
}

func (rd *reader) mainFacts(ctx context.Context, path string) map[string]any {
	var all map[string]model.Value
	if rd.missed("Its facts", rd.session.Get(ctx, path+"ansible_facts/", nil, &all)) {
		return nil
	}
	if len(all) == 0 {
		rd.note("AAP has no facts for it. A template stores them only with use_fact_cache.")
		return nil
	}
	facts := map[string]any{}
	for _, name := range mainFacts {
		if fact := all["ansible_"+name]; fact.Raw != nil && !rd.rules.SecretKey("ansible_"+name) {
			facts[name] = shortValue(vars.Decode(string(rd.rules.JSON(scrub.Marshal(fact.Raw)))), nameWidth)
		}
	}
	if more := len(all) - len(facts); more > 0 {
		rd.note("hosts_ansible_facts_retrieve has %s.", headline.Count(more, "more fact"))
	}
	return facts
}

func (rd *reader) recentResults(ctx context.Context, path string) []recentResult {
	query := filter("order_by", "-id", "page_size", digits(recentResults))
	results, total, err := list[hostResult](ctx, rd, path+"job_host_summaries/", query, 1)
	if rd.missed("Its results", err) || total == 0 {
		return nil
	}
	if total > len(results) {
		rd.note("hosts_job_host_summaries_list has %s.", headline.Count(total-len(results), "older result"))
	}
	ids := each(results, func(result hostResult) int64 { return result.Job })
	dry, _, err := list[run](ctx, rd, "jobs/", filter("id__in", joined(ids), "job_type", "check"), 1)
	rd.missed("Which of its runs were dry runs", err)
	return each(results, func(result hostResult) recentResult {
		return recentResult{
			Job: result.Job, Name: rd.name(result.Summary.Job.Name), Time: stamp(result.Created), Outcome: result.outcome(),
			DryRun: slices.ContainsFunc(dry, func(r run) bool { return r.ID == result.Job }),
		}
	})
}

func (h hostReport) sentences(groupsKnown bool) lead {
	variables := 0
	for _, s := range h.Variables {
		variables += len(s.Values)
	}
	state := "an enabled"
	if !h.Enabled {
		state = "a disabled"
	}
	groups := len(h.Groups) + len(h.ParentGroups)
	has := fmt.Sprintf("in %s, with %s", headline.Count(groups, "group"), headline.Count(variables, "variable"))
	if !groupsKnown {
		has = "whose groups and inherited variables could not be read"
	}
	var last string
	if len(h.Results) > 0 {
		r := h.Results[0]
		kind := "job"
		if r.DryRun {
			kind = "the dry run"
		}
		last = fmt.Sprintf("Its last result was %s, in %s %d (%q) at %s.", r.Outcome, kind, r.Job, r.Name, r.Time)
	}
	return leadWith(fmt.Sprintf("%s is %s host of %q, %s.", h.Name, state, h.Inventory.Name, has), last)
}

func (h hostReport) cut(size int) any {
	h.Groups = some(h.Groups, size+5)
	h.ParentGroups = some(h.ParentGroups, size+5)
	h.Variables = first(h.Variables, 2*size+1, &h.Notes, "The %d weakest sources are left out; see hosts_all_groups_list.")
	h.Variables = each(h.Variables, func(s source) source { return s.cut(size) })
	leftOut := slices.ContainsFunc(h.Variables, func(s source) bool { return s.LeftOut > 0 })
	if leftOut || bytes.Contains(scrub.Marshal(h.Variables), []byte("characters left out")) {
		h.Notes.add("Some variables are left out or cut. For a source's own, call hosts_variable_data_retrieve, " +
			"groups_variable_data_retrieve or inventories_variable_data_retrieve; select picks single ones.")
	}
	h.Results = fit.Items(h.Results, size+1, fit.Head)
	return h
}
