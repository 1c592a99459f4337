package rehearsal

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/api"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
	"github.com/aap-mcp/aap-mcp/server/internal/jsontree"
	"github.com/aap-mcp/aap-mcp/server/internal/vars"
)

// references are the fields that hold the id of another object, with its collection.
var references = func() map[string]string {
	all := map[string]string{"unified_job_template": runnables}
	for _, reference := range model.References {
		all[reference.Field] = reference.Collection
	}
	return all
}()

// owners are the references whose deletion takes an object along. Any other is emptied.
var owners = map[string]string{
	"hosts": "inventory", "groups": "inventory", model.InventorySources: "inventory",
	"schedules": "unified_job_template", nodes: "workflow_job_template",
}

func isReference(field string) bool { return references[field] != "" }

// fromAAP reads what AAP itself has. The caller may change it.
func (s *stage) fromAAP(ctx context.Context, request api.Request) (object, error) {
	reply, err := s.reads.get(ctx, request)
	if err != nil {
		return nil, err
	}
	fields, isObject := vars.Decode(string(reply.Body)).(map[string]any)
	if !isObject {
		return nil, errUnaltered
	}
	return fields, nil
}

// object is the answer to the read of one.
func (s *stage) object(ctx context.Context, r ref) (object, error) {
	fields, err := s.fields(ctx, r)
	if err != nil {
		return nil, err
	}
	s.summarize(ctx, r, fields)
	return fields, nil
}

// fields gives an object whose summary may be out of date. The caller may change it.
func (s *stage) fields(ctx context.Context, r ref) (fields object, err error) {
	switch origin := s.origin(r); {
	case origin != nil:
		r = origin.object
		fields, _ = jsontree.Clone(origin.fields).(map[string]any)
	case !model.ID(r.id).Numeric():
		err = model.ErrUnexpected
	case r.collection == runnables:
		fields, err = s.runnable(ctx, r)
	default:
		fields, err = s.fromAAP(ctx, r.request(""))
	}
	if err != nil {
		return nil, err
	}
	return fields, s.apply(r, fields)
}

// runnable reads a template of any kind. Only the list of them all takes such an id.
func (s *stage) runnable(ctx context.Context, r ref) (object, error) {
	query := url.Values{"id": {r.id}, "order_by": {"id"}, "page_size": {"200"}}
	page, err := s.fromAAP(ctx, api.Request{Service: r.service, Path: api.Controller + runnables + "/", Query: query})
	if rows := rowsOf(page); len(rows) == 1 {
		return rows[0], nil
	}
	return nil, cmp.Or(err, model.ErrUnexpected)
}

// apply plays the events on an object's own fields. It fails if the object is gone.
func (s *stage) apply(r ref, fields object) error {
	for _, e := range s.events {
		own := r.names(e.object)
		switch {
		case own && e.verb == gone:
			return errGone
		case own && e.verb == edited:
			edits, _ := jsontree.Clone(e.fields).(map[string]any)
			maps.Copy(fields, edits)
			forgetCapability(fields, edits)
		case own && e.verb == synced:
			delete(fields, "total_hosts")
		case own && e.isLink() && model.IsEdge(e.list):
			setEdge(fields, e.list, e.member.id, e.verb == linked)
		case e.verb == made && e.object.collection == model.InventorySources:
			if r.collection == "inventories" && textOf(e.fields["inventory"]) == r.id {
				fields["has_inventory_sources"] = true
			}
		case e.verb == gone && e.object.service == r.service:
			if !forget(r, fields, e.object) {
				return errGone
			}
		}
	}
	return nil
}

// forget takes a deleted object out of another's fields, and reports whether that one outlasts it.
func forget(r ref, fields object, deleted ref) bool {
	for field, value := range fields {
		switch {
		case model.IsEdge(field) && deleted.collection == nodes:
			setEdge(fields, field, deleted.id, false)
		case !Holds(references[field], deleted.collection) || textOf(value) != deleted.id:
		case owners[r.collection] == field:
			return false
		default:
			fields[field] = nil
		}
	}
	return true
}

func setEdge(fields object, list, child string, present bool) {
	children, _ := fields[list].([]any)
	children = slices.DeleteFunc(children, func(id any) bool { return textOf(id) == child })
	if present {
		children = append(children, json.Number(child))
	}
	fields[list] = children
}

// forgetCapability is for an edit that may give a template what it lacked to be started.
func forgetCapability(fields, edits object) {
	summary, _ := fields["summary_fields"].(map[string]any)
	capabilities, _ := summary["user_capabilities"].(map[string]any)
	for field := range edits {
		if field == "project" || strings.Contains(field, "inventory") || field == "scm_type" {
			delete(capabilities, "start")
		}
	}
}

// summarize brings up to date the names that an object has of others.
func (s *stage) summarize(ctx context.Context, r ref, fields object) {
	summary, _ := fields["summary_fields"].(map[string]any)
	if summary == nil {
		summary = object{}
		fields["summary_fields"] = summary
	}
	for field, collection := range references {
		value, has := fields[field]
		target := ref{r.service, collection, textOf(value)}
		known, _ := summary[field].(map[string]any)
		switch {
		case !has:
		case value == nil:
			delete(summary, field)
		case !model.ID(target.id).Numeric():
		case textOf(known["id"]) != target.id || s.last(edited, target) != nil || s.last(synced, target) != nil:
			summary[field] = s.brief(ctx, target)
		}
	}
	switch r.collection {
	case model.JobTemplates:
		summary["credentials"] = s.members(ctx, r, "credentials", nil, objectsIn(summary["credentials"]))
	case "schedules": // one with no inventory of its own names that of its template
		template := ref{r.service, runnables, textOf(fields["unified_job_template"])}
		if fields["inventory"] == nil {
			s.summarizeInventoryOf(ctx, template, summary)
		}
	case "hosts":
		const named = 5
		listed, _ := summary["groups"].(map[string]any)
		before := rowsOf(listed)
		groups := s.members(ctx, r, "groups", nil, before)
		count, _ := strconv.Atoi(textOf(listed["count"]))
		summary["groups"] = object{"count": count + len(groups) - len(before), "results": groups[:min(len(groups), named)]}
	}
}

func (s *stage) summarizeInventoryOf(ctx context.Context, template ref, summary object) {
	fields, _ := s.fields(ctx, template) // a failure shows as a difference at the step's turn
	if id := textOf(fields["inventory"]); model.ID(id).Numeric() {
		summary["inventory"] = s.brief(ctx, ref{template.service, "inventories", id})
	}
}

// brief is an object as another's summary has it.
func (s *stage) brief(ctx context.Context, r ref) object {
	fields, _ := s.fields(ctx, r) // one that cannot be read goes by its id
	brief := object{"id": json.Number(r.id), "organization_id": fields["organization"]}
	for _, field := range []string{"name", "username", "description", "kind", "has_inventory_sources", "total_hosts"} {
		if fields[field] != nil {
			brief[field] = fields[field]
		}
	}
	if r.collection == runnables {
		brief["unified_job_type"] = runTypes[textOf(fields["type"])+"s"]
	}
	return brief
}

func (s *stage) variables(ctx context.Context, r ref) (object, error) {
	if s.origin(r) == nil && s.last(edited, r) == nil {
		return nil, errUnaltered
	}
	fields, err := s.fields(ctx, r)
	variables := object{}
	maps.Copy(variables, model.ValueOf(fields["variables"]).Variables())
	return variables, err
}
