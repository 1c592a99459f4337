package rehearsal

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/internal/jsontree"
)

// filters are a query without what only arranges the rows.
type filters map[string]string

func filtersOf(query url.Values) filters {
	filters := filters{}
	for name := range query {
		if name != "page" && name != "page_size" && name != "order_by" {
			filters[name] = query.Get(name)
		}
	}
	return filters
}

// goBy reports whether any of the fields is filtered on.
func (f filters) goBy(fields object) bool {
	for name := range f {
		if _, has := fields[name]; has {
			return true
		}
	}
	return false
}

func (f filters) excludeID(id string) bool {
	wanted := cmp.Or(f["id"], f["id__in"])
	return wanted != "" && !strings.Contains(","+wanted+",", ","+id+",")
}

// exclude reports a field that has another value than a filter of its name asks for.
func (f filters) exclude(fields object) bool {
	for name, wanted := range f {
		if value, has := fields[name]; has && jsontree.IsLeaf(value) && textOf(value) != wanted {
			return true
		}
	}
	return false
}

// passes follows filters such as inventory__organization__name. An object fails one that is not known here.
func (s *stage) passes(ctx context.Context, r ref, fields object, filters filters) bool {
	for name, wanted := range filters {
		name, isList := strings.CutSuffix(name, "__in")
		path := strings.Split(name, "__")
		holder := fields
		for _, field := range path[:len(path)-1] {
			holder, _ = s.fields(ctx, ref{r.service, references[field], textOf(holder[field])})
		}
		value := textOf(holder[path[len(path)-1]])
		if value != wanted && (!isList || !slices.Contains(strings.Split(wanted, ","), value)) {
			return false
		}
	}
	return true
}
