package rehearsal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/api"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/lookup"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/operation"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
	"github.com/aap-mcp/aap-mcp/server/internal/rest"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

// Check implements plan.Stage. An object that cannot be read for another reason is left for AAP to judge.
func (s *stage) Check(ctx context.Context, step *tool.Step) error {
	w := writeOf(step)
	// AAP adds a host of that name to a group, and After needs to know. Only here are reads made side by side.
	if len(s.namesakes(ctx, w)) > 0 && w.Pattern != "groups/#/hosts" {
		return fmt.Errorf("there is already %s named %.80q in that place, or an earlier step makes one. "+
			"Use that one, or choose another name", operation.WithArticle(w.Collection()), textOf(w.body["name"]))
	}
	named := w.named()
	errs := make([]error, len(named))
	lookup.SideBySide(len(named), func(i int) {
		_, err := s.fields(ctx, named[i])
		what := operation.Noun(named[i].collection) + " " + named[i].id
		if errors.Is(err, errGone) {
			errs[i] = fmt.Errorf("an earlier step deletes the %s", what)
		} else if rest.Status(err) == http.StatusNotFound {
			errs[i] = fmt.Errorf("AAP has no %s that this user can see", what)
		}
	})
	return cmp.Or(errs...)
}

// named lists the objects that a write needs.
func (w write) named() (named []ref) {
	if w.Service != "controller" && w.Service != "gateway" || !isRehearsed(w.Operation) && !w.Is(operation.BulkDelete) {
		return nil
	}
	named = append(named, subjectOf(w.Operation))
	if w.attaches() {
		named = append(named, w.member())
	}
	if w.Is(operation.BulkDelete) {
		for _, id := range model.ValueOf(w.body["hosts"]).IDs() {
			named = append(named, ref{w.Service, "hosts", string(id)})
		}
	}
	for _, reference := range model.References {
		if !w.ReplacesDocument() {
			named = append(named, ref{w.Service, reference.Collection, textOf(w.body[reference.Field])})
		}
	}
	return slices.DeleteFunc(named, func(r ref) bool {
		return !model.ID(r.id).Numeric() || operation.Noun(r.collection) == operation.Noun("")
	})
}

// uniqueWithin has, by collection, the reference within which the controller allows a name only once.
var uniqueWithin = map[string]string{
	"hosts": "inventory", "groups": "inventory", "schedules": "unified_job_template", "inventories": "organization",
	model.Projects: "organization", model.JobTemplates: "organization", model.WorkflowTemplates: "organization",
}

// namesakes are the objects that have the name of the one that a write creates. What cannot be read is AAP's to judge.
func (s *stage) namesakes(ctx context.Context, w write) []object {
	field := uniqueWithin[w.Collection()]
	if w.Service != "controller" || field == "" || !w.Creates() || w.attaches() || w.Is(copying) {
		return nil
	}
	holder := w.body
	switch {
	case w.Pattern == "groups/#/hosts":
		holder, _ = s.fields(ctx, subjectOf(w.Operation))
	case w.Collection() == model.JobTemplates:
		holder, _ = s.fields(ctx, ref{w.Service, model.Projects, textOf(w.body["project"])})
	case ownerField(w.Operation) == field:
		holder = object{field: string(w.ID)}
	case w.Object != "":
		return nil
	}
	name := textOf(w.body["name"])
	if name == "" || !model.ID(textOf(holder[field])).Numeric() {
		return nil
	}
	query := url.Values{"name": {name}, field: {textOf(holder[field])}}
	query.Set("order_by", "id") // as the snapshot asks, so that one read serves both
	query.Set("page_size", strconv.Itoa(pageSize))
	rows, _ := s.rows(ctx, api.Request{Service: w.Service, Path: api.Controller + w.Collection() + "/", Query: query})
	return rows
}
