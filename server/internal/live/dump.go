package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"sync"
	"time"
)

// The kinds of object, by their place in a URL.
const (
	organizations = "organizations"
	inventories   = "inventories"
	hosts         = "hosts"
	groups        = "groups"
	sources       = "inventory_sources"
	projects      = "projects"
	credentials   = "credentials"
	labels        = "labels"
	templates     = "job_templates"
	workflows     = "workflow_job_templates"
	nodes         = "workflow_job_template_nodes"
	schedules     = "schedules"
	teams         = "teams"
	grants        = "role_team_assignments"
)

var edges = []string{"success_nodes", "failure_nodes", "always_nodes"}

// linked gives the kind of object on each sub-list.
var linked = map[string]string{
	"hosts": hosts, "children": groups, "credentials": credentials, "labels": labels,
	"success_nodes": nodes, "failure_nodes": nodes, "always_nodes": nodes,
}

// references gives the kinds of object that each field can point to.
var references = map[string][]string{
	"organization": {organizations}, "inventory": {inventories}, "project": {projects}, "source_project": {projects},
	"workflow_job_template": {workflows}, "unified_job_template": {templates, workflows, projects, sources},
	"team": {teams},
}

// unsettable matches the fields that AWX works out from others, or from runs.
var unsettable = regexp.MustCompile(`^(id|url|related|summary_fields|(created|modified)(_by)?|status|` +
	`(last|has|total|next)_.*|.*_with_.*failures|dtstart|dtend|until|timezone|scm_revision|ansible_facts_modified|` +
	`object_id|(success|failure|always)_nodes)$`)

type key struct {
	kind string
	id   int
}

type object struct {
	key
	name    string // unique in its kind, but for hosts and groups, which are so in their inventory
	label   string // what a preview calls it
	fields  fields // with its survey, and a node with its approval
	links   map[string][]int
	nextRun time.Time // of a schedule
}

// A dump is all that the organization holds.
type dump map[key]*object

type named struct {
	ID   int
	Name string
}

// row is what the dump reads of a list's row, beside its plain fields.
type row struct {
	named
	Identifier string
	NextRun    time.Time `json:"next_run"`
	Success    []int     `json:"success_nodes"`
	Failure    []int     `json:"failure_nodes"`
	Always     []int     `json:"always_nodes"`
	Summary    struct {
		Credentials []named
		Labels      struct{ Results []named }
		Survey      *struct{}
		Role        named `json:"role_definition"`
		On          named `json:"content_object"`
		Runs        struct {
			named
			Description string
			Timeout     int
			Type        string `json:"unified_job_type"`
		} `json:"unified_job_template"`
	} `json:"summary_fields"`
}

// dump goes by names, since a deletion can take an object out of the organization.
func (w *world) dump(ctx context.Context) (dump, error) {
	ours := "name__startswith=" + w.prefix
	lists := [][2]string{
		{organizations, ours}, {inventories, ours}, {hosts, "inventory__" + ours}, {groups, "inventory__" + ours},
		{sources, ours}, {projects, ours}, {credentials, ours}, {labels, ours}, {templates, ours}, {workflows, ours},
		{nodes, "workflow_job_template__" + ours}, {schedules, ours}, {teams, ours}, {grants, "team__" + ours},
	}
	parts := make([]dump, len(lists))
	errs := make([]error, len(lists))
	var reads sync.WaitGroup
	for i, l := range lists {
		reads.Go(func() { parts[i], errs[i] = w.read(ctx, l[0], l[1]) })
	}
	reads.Wait()
	d := dump{}
	for _, part := range parts {
		maps.Copy(d, part)
	}
	for _, inventory := range d.all(inventories) {
		errs = append(errs, w.addMembers(ctx, d, inventory))
	}
	return d, cmp.Or(errs...)
}

func (w *world) read(ctx context.Context, kind, query string) (dump, error) {
	d := dump{}
	rows, err := list[json.RawMessage](ctx, w.awx, kind, query)
	for _, data := range rows {
		err = cmp.Or(err, w.add(ctx, d, kind, data))
	}
	return d, err
}

func (w *world) add(ctx context.Context, d dump, kind string, data []byte) error {
	var r row
	o := &object{}
	if err := cmp.Or(json.Unmarshal(data, &r), json.Unmarshal(data, &o.fields)); err != nil {
		return err
	}
	maps.DeleteFunc(o.fields, func(field string, _ any) bool { return unsettable.MatchString(field) })
	o.key = key{kind, r.ID}
	o.name = cmp.Or(r.Name, r.Identifier)
	o.label = cmp.Or(r.Name, r.Summary.Runs.Name, r.Identifier)
	o.nextRun = r.NextRun
	o.links = map[string][]int{
		"credentials": ids(r.Summary.Credentials), "labels": ids(r.Summary.Labels.Results),
		"success_nodes": r.Success, "failure_nodes": r.Failure, "always_nodes": r.Always,
	}
	d[o.key] = o
	switch runs := r.Summary.Runs; {
	case kind == grants:
		o.fields["role"] = r.Summary.Role.Name
		o.fields["on"] = r.Summary.On.Name
		o.name = r.Summary.Role.Name + " on " + r.Summary.On.Name
	case runs.Type == "workflow_approval":
		o.fields["unified_job_template"] = nil
		o.fields["approval"] = fields{"name": runs.Name, "description": runs.Description, "timeout": runs.Timeout}
	case r.Summary.Survey != nil:
		var survey fields
		err := w.awx.get(ctx, o.path()+"survey_spec/", &survey)
		o.fields["survey"] = survey
		return err
	}
	return nil
}

// addMembers reads the hosts and the children of all an inventory's groups at once.
func (w *world) addMembers(ctx context.Context, d dump, inventory *object) error {
	var script map[string]struct{ Hosts, Children []string }
	err := w.awx.get(ctx, inventory.path()+"script/?all=1", &script)
	for _, group := range d.within(groups, "inventory", inventory) {
		for sublist, names := range map[string][]string{
			"hosts": script[group.name].Hosts, "children": script[group.name].Children,
		} {
			for _, member := range d.within(linked[sublist], "inventory", inventory) {
				if slices.Contains(names, member.name) {
					group.links[sublist] = append(group.links[sublist], member.id)
				}
			}
		}
	}
	return err
}

func ids(all []named) (list []int) {
	for _, one := range all {
		list = append(list, one.ID)
	}
	return list
}

func (k key) path() string { return fmt.Sprintf("%s/%d/", k.kind, k.id) }

func (o *object) String() string { return o.kind + " " + o.name }

// all lists the objects of some kinds, in an order that ids have no part in.
func (d dump) all(kinds ...string) (found []*object) {
	for _, o := range d {
		if slices.Contains(kinds, o.kind) {
			found = append(found, o)
		}
	}
	slices.SortFunc(found, func(a, b *object) int { return cmp.Compare(d.fullName(a), d.fullName(b)) })
	return found
}

// fullName tells an object from all others without its id.
func (d dump) fullName(o *object) string {
	if inventory := d.follow(o, "inventory"); inventory != nil && (o.kind == hosts || o.kind == groups) {
		return o.String() + " in " + inventory.name
	}
	return o.String()
}

// within lists the objects whose field points to the owner.
func (d dump) within(kind, field string, owner *object) []*object {
	return where(d.all(kind), func(o *object) bool { return d.follow(o, field) == owner })
}

// follow gives what a field points to, or nil.
func (d dump) follow(o *object, field string) *object { return d.find(field, o.fields[field]) }

func (d dump) find(field string, value any) *object {
	for _, kind := range references[field] {
		if other := d[key{kind, number(value)}]; other != nil {
			return other
		}
	}
	return nil
}

func number(value any) int {
	if decoded, isDecoded := value.(float64); isDecoded {
		return int(decoded)
	}
	given, _ := value.(int)
	return given
}

func where[T any](all []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(one T) bool { return !keep(one) })
}
