package demo

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var notFilters = []string{
	"page", "page_size", "format", "order", "order_by", "count_disabled", "no_truncate", "limit", "role_level",
}

// fieldAliases gives the demo's name for what AWX's models call otherwise.
var fieldAliases = map[string]string{"pk": "id", "jobtemplates": "job_templates"}

// lookups are AAP's comparisons, between the texts of a field and of a filter.
var lookups = map[string]func(have, want string) bool{
	"exact":      func(have, want string) bool { return have == want },
	"contains":   strings.Contains,
	"startswith": strings.HasPrefix,
	"endswith":   strings.HasSuffix,
	"regex":      func(have, want string) bool { found, _ := regexp.MatchString(want, have); return found },
	"in":         func(have, want string) bool { return slices.Contains(strings.Split(want, ","), have) },
	"gt":         func(have, want string) bool { return compare(have, want) > 0 },
	"gte":        func(have, want string) bool { return compare(have, want) >= 0 },
	"lt":         func(have, want string) bool { return compare(have, want) < 0 },
	"lte":        func(have, want string) bool { return compare(have, want) <= 0 },
}

// compare orders numbers as numbers. Times are in ISO form, so they sort as text.
func compare(a, b string) int {
	x, errX := strconv.ParseFloat(a, 64)
	y, errY := strconv.ParseFloat(b, 64)
	if errX == nil && errY == nil {
		return cmp.Compare(x, y)
	}
	return cmp.Compare(a, b)
}

// values returns what a path such as inventory__name leads to.
func (a *aap) values(r *row, path string) ([]any, error) {
	field, rest, nested := strings.Cut(path, "__")
	if field == "credentials" && r.is("inventory_sources") {
		field = "credential" // AWX stores a list, and shows its one member
	}
	field = cmp.Or(fieldAliases[field], field)
	if references[strings.TrimSuffix(field, "_id")] != "" {
		field = strings.TrimSuffix(field, "_id")
	}
	value, own := r.fields[field]
	if field == "content_type" && rest == "model" {
		_, model, _ := strings.Cut(text(value), ".")
		return []any{model}, nil
	}
	if own && !nested {
		return []any{value}, nil
	}
	others, found := a.sublist(r, field)
	if references[field] != "" {
		others, found = without([]*row{a.follow(r, field)}, nil), true
	}
	if !found {
		return nil, fmt.Errorf("%s has no field named '%s'", r.kind.model(), field)
	}
	var all []any
	for _, other := range others {
		some, err := a.values(other, cmp.Or(rest, "id"))
		if err != nil {
			return nil, err
		}
		all = append(all, some...)
	}
	return all, nil
}

func (a *aap) matches(r *row, key, want string) (bool, error) {
	if rest, negated := strings.CutPrefix(key, "not__"); negated {
		found, err := a.matches(r, rest, want)
		return !found, err
	}
	switch {
	case key == "search":
		have := strings.ToLower(r.name() + " " + text(r.fields["description"]))
		lacks := func(word string) bool { return !strings.Contains(have, word) }
		return !slices.ContainsFunc(strings.Fields(strings.ToLower(want)), lacks), nil
	case key == "host_filter" && r.is("hosts"):
		return a.matchesHostFilter(r, want)
	case key == "type":
		key = "type__in"
	}
	key = strings.TrimSuffix(strings.TrimPrefix(key, "chain__"), "__int")
	lookup, fold := "exact", false
	if i := strings.LastIndex(key, "__"); i >= 0 {
		if last := key[i+2:]; lookups[last] != nil || last == "isnull" {
			key, lookup = key[:i], last
		} else if lookups[strings.TrimPrefix(last, "i")] != nil {
			key, lookup, fold = key[:i], last[1:], true
		}
	}
	values, err := a.values(r, key)
	values = slices.DeleteFunc(values, func(value any) bool { return value == nil })
	truth, _ := strconv.ParseBool(want)
	if lookup == "isnull" {
		return (len(values) == 0) == truth, err
	}
	isNull := strings.EqualFold(want, "null") || strings.EqualFold(want, "none")
	if isNull && lookup == "exact" && references[key] != "" {
		return len(values) == 0, err
	}
	return slices.ContainsFunc(values, func(value any) bool {
		if flag, isBool := value.(bool); isBool {
			return flag == truth
		}
		if fold {
			return lookups[lookup](strings.ToLower(text(value)), strings.ToLower(want))
		}
		return lookups[lookup](text(value), want)
	}), err
}

// matchesHostFilter knows lookups joined by "and" and "or", with no brackets.
func (a *aap) matchesHostFilter(host *row, filter string) (bool, error) {
	for alternative := range strings.SplitSeq(filter, " or ") {
		all := true
		for term := range strings.SplitSeq(alternative, " and ") {
			key, want, _ := strings.Cut(strings.TrimSpace(term), "=")
			if fact, isFact := strings.CutPrefix(key, "ansible_facts__"); isFact {
				all = all && a.hasFact(host, fact, want)
				continue
			}
			found, err := a.matches(host, key, strings.Trim(want, `"`))
			if err != nil {
				return false, err
			}
			all = all && found
		}
		if all {
			return true, nil
		}
	}
	return false, nil
}

func (a *aap) filter(r request, rows []*row) (kept []*row, failure error) {
	kept = where(rows, func(it *row) bool {
		meetsAll := true
		hasAlternatives := false
		meetsAnAlternative := false
		for key, wants := range r.query {
			if slices.Contains(notFilters, key) {
				continue
			}
			key, isAlternative := strings.CutPrefix(key, "or__")
			for _, want := range wants {
				found, err := a.matches(it, key, want)
				failure = cmp.Or(failure, err)
				if isAlternative {
					hasAlternatives = true
					meetsAnAlternative = meetsAnAlternative || found
				} else {
					meetsAll = meetsAll && found
				}
			}
		}
		return meetsAll && (meetsAnAlternative || !hasAlternatives)
	})
	order := cmp.Or(r.query.Get("order_by"), r.query.Get("order"), usualOrder(r, kept))
	for _, key := range slices.Backward(strings.FieldsFunc(order, func(c rune) bool { return c == ',' })) {
		key, reverse := strings.CutPrefix(key, "-")
		keys := map[*row]string{}
		for _, it := range kept {
			values, err := a.values(it, key)
			failure = cmp.Or(failure, err)
			keys[it] = "\U0010FFFF" // null comes last, as in PostgreSQL
			if len(values) > 0 && values[0] != nil {
				keys[it] = text(values[0])
			}
		}
		slices.SortStableFunc(kept, func(x, y *row) int {
			if reverse {
				x, y = y, x
			}
			return compare(keys[x], keys[y])
		})
	}
	return kept, failure
}

// usualOrder is the order of a list that asks for none. Attached instance groups keep their own.
func usualOrder(r request, rows []*row) string {
	if rows == nil || strings.HasSuffix(r.path, "/instance_groups/") {
		return ""
	}
	if strings.HasPrefix(r.path, "unified_job_templates") {
		return "name"
	}
	return cmp.Or(rows[0].kind.Order, "id")
}

func (a *aap) list(r request, rows []*row) reply { return a.page(r, rows, a.listed) }

// listed is an object without the fields that only its detail has.
func (a *aap) listed(r *row) object {
	out := a.view(r)
	for _, field := range []string{"host_status_counts", "event_processing_finished", "result_traceback"} {
		delete(out, field)
	}
	return out
}

func (a *aap) page(r request, rows []*row, view func(*row) object) reply {
	rows, err := a.filter(r, rows)
	if err != nil {
		return refuse(http.StatusBadRequest, "%v", err)
	}
	if limit := number(r.query.Get("limit")); limit > 0 && strings.HasSuffix(r.path, "job_events/") {
		return ok(object{"results": each(rows[:min(limit, len(rows))], view)})
	}
	size := min(cmp.Or(max(number(r.query.Get("page_size")), 0), 25), 200)
	last := max(1, (len(rows)+size-1)/size)
	page := number(cmp.Or(strings.Replace(r.query.Get("page"), "last", text(last), 1), "1"))
	if page < 1 || page > last {
		return refuse(http.StatusNotFound, "Invalid page.")
	}
	link := func(page int) any {
		if page < 1 || page > last {
			return nil
		}
		query := maps.Clone(r.query)
		query.Set("page", text(page))
		return root + r.path + "?" + query.Encode()
	}
	return ok(object{
		"count": len(rows), "next": link(page + 1), "previous": link(page - 1),
		"results": each(rows[(page-1)*size:min(page*size, len(rows))], view),
	})
}
