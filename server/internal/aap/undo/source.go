package undo

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/api"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/lookup"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
	"github.com/aap-mcp/aap-mcp/server/internal/rest"
)

// source reads AAP's objects as rows of open fields, since an undo must bring back those that we do not know.
type source struct{ reader *lookup.Reader }

func newSource(r *lookup.Reader) source { return source{r.InController()} }

// idsAtOnce keeps the address of a read within what proxies take.
const idsAtOnce = 200

func notFound(err error) bool { return rest.Status(err) == http.StatusNotFound }

// row reads an object. It is nil for one that is gone, or on its way out.
func (s source) row(ref Ref) (fields, error) {
	if ref.Kind == runnables { // which has no path of its own
		found, err := s.byIDs(listPath(runnables), []string{ref.ID})
		return found[ref.ID], err
	}
	row, err := s.reader.Fields(ref.path())
	if notFound(err) || row["pending_deletion"] == true {
		return nil, nil
	}
	return row, err
}

// rows reads a whole list.
func (s source) rows(path string, query ...string) ([]fields, error) {
	values, err := lookup.All[model.Value](s.reader, path, query...)
	return asRows(values), err
}

func asRows(values []model.Value) []fields {
	rows := make([]fields, len(values))
	for i, value := range values {
		rows[i], _ = value.Raw.(fields)
	}
	return rows
}

// byIDs reads some rows of a list. A list that is gone has none.
func (s source) byIDs(path string, ids []string, query ...string) (map[string]fields, error) {
	found := map[string]fields{}
	for some := range slices.Chunk(ids, idsAtOnce) {
		rows, err := s.rows(path, append([]string{"id__in", strings.Join(some, ",")}, query...)...)
		if err != nil && !notFound(err) {
			return nil, err
		}
		for _, row := range rows {
			found[text(row["id"])] = row
		}
	}
	return found, nil
}

// members reads which of the wanted objects are on a list, by Ref.ID.
func (s source) members(owner Ref, list string, wanted []string) (map[string]fields, error) {
	path := owner.path() + list + "/"
	if list != labels {
		return s.byIDs(path, wanted)
	}
	rows, err := s.rows(path)
	if err != nil && !notFound(err) {
		return nil, err
	}
	found := map[string]fields{}
	for _, row := range rows {
		found[labelRef(row).ID] = row
	}
	return found, nil
}

// apartValue reads a survey or an ordered list. An empty one is nil, and so is one that this AAP lacks.
func (s source) apartValue(ref Ref, field string) (any, error) {
	path := ref.path() + field + "/"
	if field == surveyField {
		survey, err := s.reader.Fields(path)
		if len(survey) == 0 {
			return nil, unlessNotFound(err)
		}
		return survey, nil
	}
	page, err := lookup.Get[api.Page[model.Named]](s.reader, path, "page_size", "200") // in its own order
	if page.Count > len(page.Results) {
		return nil, lookup.ErrTooMany
	}
	var ids []any
	for _, member := range page.Results {
		ids = append(ids, json.Number(member.ID))
	}
	return listOrNil(ids), unlessNotFound(err)
}

func listOrNil(ids []any) any {
	if len(ids) == 0 {
		return nil
	}
	return ids
}

func unlessNotFound(err error) error {
	if notFound(err) {
		return nil
	}
	return err
}

// present gives the stored fields of a row, and reads those of wanted that AAP keeps apart.
func (s source) present(ref Ref, row, wanted fields) (values fields, err error) {
	values = stored(ref.Kind, row)
	for field := range wanted {
		if apart(field) && field != approvalField {
			values[field], err = s.apartValue(ref, field)
		}
		if err != nil {
			return nil, err
		}
	}
	return values, nil
}

// highest is the last id of a kind, so that what is made later can be told from what was there.
func (s source) highest(kind string) (string, error) {
	page, err := lookup.Get[api.Page[model.Named]](s.reader, listPath(kind), "order_by", "-id", "page_size", "1")
	if err != nil || len(page.Results) == 0 {
		return "0", err
	}
	return string(page.Results[0].ID), nil
}

// How long, and how often, to look for the end of what AAP does in the background.
const (
	backgroundTime = 15 * time.Second
	backgroundPoll = 250 * time.Millisecond
)

// await repeats some reading until that is satisfied, and reports whether it was in time.
func (s source) await(satisfied func(anew source) bool) bool {
	deadline := time.Now().Add(backgroundTime)
	for !satisfied(source{s.reader.Anew()}) {
		if time.Now().After(deadline) {
			return false
		}
		time.Sleep(backgroundPoll)
	}
	return true
}

// each does some reading for every item, side by side, and gives the first error.
func each[T any](items []T, read func(i int, item T) error) error {
	errs := make([]error, len(items))
	lookup.SideBySide(len(items), func(i int) { errs[i] = read(i, items[i]) })
	return cmp.Or(errs...)
}

func forbidden(err error) bool { return rest.Status(err) == http.StatusForbidden }
