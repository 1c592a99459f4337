package rehearsal

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/api"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/operation"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
	"github.com/aap-mcp/aap-mcp/server/internal/plan"
)

// list is the answer to the read of a collection or a sub-list.
func (s *stage) list(ctx context.Context, op operation.Operation, request api.Request) (object, error) {
	filters := filtersOf(request.Query)
	page, err := s.pageFromAAP(ctx, op, request)
	if err != nil {
		return nil, err
	}
	in := ref{op.Service, strings.TrimPrefix(op.Collection(), "all_"), ""}
	before := rowsOf(page)
	rows := s.stillThere(in, before)
	if owner := ownerField(op); owner != "" {
		filters[owner] = string(op.ID)
	}
	rows = slices.DeleteFunc(rows, filters.exclude)

	// What the events add is on the last page.
	if page["next"] == nil || page["next"] == "" {
		switch {
		case op.Object != "" && ownerField(op) == "":
			rows = s.members(ctx, subjectOf(op), strings.TrimPrefix(op.Sub, "all_"), filters, rows)
		case filters["credentials"] != "":
			rows = s.members(ctx, ref{op.Service, "credentials", filters["credentials"]}, in.collection, nil, rows)
		default:
			rows = s.withNewcomers(ctx, in, filters, rows)
		}
		count, _ := strconv.Atoi(textOf(page["count"]))
		page["count"] = count + len(rows) - len(before)
	}
	for _, row := range rows {
		s.summarize(ctx, ref{in.service, in.collection, textOf(row["id"])}, row)
	}
	page["results"] = rows
	return page, nil
}

// pageFromAAP does not ask about what AAP cannot know yet.
func (s *stage) pageFromAAP(ctx context.Context, op operation.Operation, request api.Request) (object, error) {
	empty := object{"count": json.Number("0"), "results": []any{}}
	if plan.IsPlaceholder(string(op.ID)) {
		return empty, nil
	}
	query := url.Values{}
	for name, values := range request.Query {
		ids := strings.Split(values[0], ",")
		known := slices.DeleteFunc(slices.Clone(ids), plan.IsPlaceholder)
		switch len(known) {
		case 0:
			return empty, nil
		case len(ids):
			query[name] = values
		default:
			query.Set(name, strings.Join(known, ","))
		}
	}
	request.Query = query
	page, err := s.fromAAP(ctx, request)
	if _, isList := page["results"].([]any); err == nil && !isList {
		return nil, errUnaltered
	}
	return page, err
}

// rows reads the first page of a list on this stage.
func (s *stage) rows(ctx context.Context, request api.Request) ([]object, error) {
	page, err := s.list(ctx, operation.Parse(request.Service, http.MethodGet, request.Path, request.Path), request)
	rows, _ := page["results"].([]object)
	return rows, err
}

func rowsOf(page object) []object { return objectsIn(page["results"]) }

func objectsIn(list any) []object {
	items, _ := list.([]any)
	objects := []object{}
	for _, item := range items {
		if fields, isObject := item.(map[string]any); isObject {
			objects = append(objects, fields)
		}
	}
	return objects
}

// stillThere plays the events on some rows, and leaves out those that are gone.
func (s *stage) stillThere(in ref, rows []object) []object {
	return slices.DeleteFunc(slices.Clone(rows), func(row object) bool {
		return s.apply(ref{in.service, in.collection, textOf(row["id"])}, row) != nil
	})
}

// members plays the links of an object's sub-list on its rows. A link is also on its member's list.
func (s *stage) members(ctx context.Context, r ref, list string, filters filters, rows []object) []object {
	rows = s.stillThere(ref{r.service, list, ""}, rows)
	for _, e := range s.events {
		var other ref
		switch {
		case !e.isLink():
			continue
		case e.object == r && e.list == list:
			other = e.member
		case e.member == r && e.object.collection == list && e.list == r.collection:
			other = e.object
		default:
			continue
		}
		rows = slices.DeleteFunc(rows, func(row object) bool { return textOf(row["id"]) == other.id })
		if e.verb == unlinked || filters.excludeID(other.id) {
			continue
		}
		if fields, err := s.fields(ctx, other); err == nil && !filters.exclude(fields) {
			rows = append(rows, fields)
		}
	}
	if list != "instance_groups" { // whose order is the user's
		slices.SortStableFunc(rows, byID)
	}
	return rows
}

func byID(a, b object) int {
	return model.CompareIDs(textOf(a["id"]), textOf(b["id"]))
}

// withNewcomers adds the objects that are made, or so edited, that they pass the filters.
func (s *stage) withNewcomers(ctx context.Context, in ref, filters filters, rows []object) []object {
	seen := map[string]bool{}
	for _, row := range rows {
		seen[textOf(row["id"])] = true
	}
	for _, e := range s.events {
		inList := e.object.service == in.service && Holds(in.collection, e.object.collection)
		mayEnter := inList && (e.verb == made || e.verb == edited && filters.goBy(e.fields))
		if !mayEnter || seen[e.object.id] || filters.excludeID(e.object.id) || filters.exclude(e.fields) {
			continue
		}
		seen[e.object.id] = true
		if fields, err := s.fields(ctx, e.object); err == nil && s.passes(ctx, e.object, fields, filters) {
			rows = append(rows, fields)
		}
	}
	return rows
}
