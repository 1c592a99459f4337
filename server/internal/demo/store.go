package demo

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"
)

// object is a JSON object. The store is generic, so its fields are open.
type object = map[string]any

// kind describes one of the API's collections.
type kind struct {
	name     string
	Type     string            // the singular
	Family   string            // the list of several kinds whose ids this one shares
	Runs     string            // the kind that starting one makes
	Owner    string            // the field that names the object with which it is deleted
	Needs    []string          // further such fields
	Required []string          // none means that the API cannot create one
	Fields   object            // those that can be written, with their defaults
	State    object            // those that cannot
	Roles    []string          // what can be granted on one
	Links    map[string]string // sub-lists that objects are attached to, with their kind
	Lists    []string          // its other sub-lists
	Unique   []string          // the fields in which no two may all agree
	Choices  map[string][]any  // the values that a field may have
	Order    string            // of a list that asks for none
	Hidden   []string          // the fields that its replies lack
	Copied   []string          // the links that a copy keeps; nil means that there is no copy/
}

// model is the kind's name in messages, such as JobTemplate.
func (k *kind) model() string {
	var name string
	for word := range strings.SplitSeq(k.Type, "_") {
		name += strings.ToUpper(word[:1]) + word[1:]
	}
	return name
}

// row is one stored object.
type row struct {
	kind   *kind
	id     int
	fields object
	links  map[string][]*row

	survey object    // of a template
	given  config    // what a run was launched with, which a relaunch repeats
	vars   object    // a run's variables, in which secrets stay secrets
	slice  int       // which slice of a job a node runs, from 1
	hook   string    // a template's webhook key
	secret string    // a token's value
	due    time.Time // when a run moves on by itself, or a schedule is next due
	output []string  // a run's lines, with colour codes
	on     *row      // the object of a role, or the role of an assignment or definition
	about  []*row    // what an activity entry concerns
}

func (r *row) is(kind string) bool { return r.kind.name == kind }
func (r *row) isRun() bool         { return r.kind.Family == "unified_jobs" }
func (r *row) prompts() bool       { return r.fields["survey_enabled"] != nil }
func (r *row) url() string         { return fmt.Sprintf("%s%s/%d/", root, r.kind.name, r.id) }

func (r *row) syncs() bool {
	return r.is("inventory_sources") || r.is("projects") && r.fields["scm_type"] != ""
}

// in reports whether a list holds the row, by its kind or its family.
func (r *row) in(list string) bool {
	return list != "" && (list == r.kind.name || list == r.kind.Family)
}

func (r *row) name() string {
	return cmp.Or(text(r.fields["name"]), text(r.fields["username"]), text(r.fields["hostname"]))
}

func (r *row) active() bool {
	return r.isRun() && (r.fields["status"] == "pending" || r.fields["status"] == "running")
}

type aap struct {
	mu     sync.Mutex
	kinds  map[string]*kind
	world  world
	rows   map[string][]*row // by kind and by family, in the order of their ids
	lastID map[string]int
	clock  func() time.Time
	now    time.Time
	user   int // who makes the current request

	readOnly bool   // that request's token lacks the write scope
	began    string // the stamp at which the history ended
}

// references gives the list that a field's id points into.
var references = map[string]string{
	"organization": "organizations", "inventory": "inventories", "host": "hosts",
	"inventory_source": "inventory_sources",
	"project":          "projects", "source_project": "projects", "job_template": "job_templates", "schedule": "schedules",
	"workflow_job_template": "workflow_job_templates", "workflow_approval_template": "workflow_approval_templates",
	"unified_job_template": "unified_job_templates", "job": "unified_jobs", "last_job": "unified_jobs",
	"current_update": "unified_jobs", "last_update": "unified_jobs",
	"workflow_job": "workflow_jobs", "source_workflow_job": "workflow_jobs",
	"last_job_host_summary": "job_host_summaries",
	"credential":            "credentials", "source_credential": "credentials", "target_credential": "credentials",
	"signature_validation_credential": "credentials", "webhook_credential": "credentials",
	"credential_type": "credential_types", "notification_template": "notification_templates",
	"execution_environment": "execution_environments", "default_environment": "execution_environments",
	"user": "users", "actor": "users", "created_by": "users", "modified_by": "users", "approved_or_denied_by": "users",
	"team": "teams", "role_definition": "role_definitions",
}

func (a *aap) all(list string) []*row { return a.rows[list] }

func (a *aap) find(list string, id any) *row {
	rows := a.rows[list]
	i, found := slices.BinarySearchFunc(rows, number(id), byID)
	if !found {
		return nil
	}
	return rows[i]
}

func byID(r *row, id int) int { return r.id - id }

func (a *aap) exists(r *row) bool { return a.find(r.kind.name, r.id) == r }

// follow returns the object that a field points to, or nil.
func (a *aap) follow(r *row, field string) *row { return a.find(references[field], r.fields[field]) }

// children returns the rows of a list that point to parent.
func (a *aap) children(parent *row, list string) []*row {
	return where(a.all(list), func(r *row) bool { return pointsTo(r, a.parentField(parent, r.kind), parent) })
}

// pointing returns the rows of a list whose field points to target.
func (a *aap) pointing(list, field string, target *row) []*row {
	return where(a.all(list), func(r *row) bool { return pointsTo(r, field, target) })
}

func pointsTo(r *row, field string, target *row) bool {
	return number(r.fields[field]) == target.id && target.in(references[field])
}

// parentField names the field by which a kind points to parent.
func (a *aap) parentField(parent *row, k *kind) string {
	if parent.in(references[k.Owner]) {
		return k.Owner
	}
	return parent.kind.Type
}

func (a *aap) insert(list string, fields object) *row {
	k := a.kinds[list]
	sequence := cmp.Or(k.Family, list)
	id := cmp.Or(number(fields["id"]), a.lastID[sequence]+1)
	a.lastID[sequence] = max(a.lastID[sequence], id)
	r := &row{kind: k, id: id, links: map[string][]*row{}}
	identity := object{"id": id, "type": k.Type, "url": r.url(), "created": a.stamp(), "modified": a.stamp()}
	r.fields = merged(k.Fields, k.State, fields, identity)
	for _, name := range []string{list, k.Family} {
		if name != "" {
			at, _ := slices.BinarySearchFunc(a.rows[name], id, byID)
			a.rows[name] = slices.Insert(a.rows[name], at, r)
		}
	}
	a.addRoles(r)
	return r
}

const stampLayout = "2006-01-02T15:04:05.000000Z"

func (a *aap) stamp() string { return a.now.UTC().Format(stampLayout) }

func where(rows []*row, keep func(*row) bool) (kept []*row) {
	for _, r := range rows {
		if keep(r) {
			kept = append(kept, r)
		}
	}
	return kept
}

func without(rows []*row, gone *row) []*row {
	return where(rows, func(r *row) bool { return r != gone })
}
