package vars

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
)

// difference gives the changes inside old that make value of it, so that what the two
// share keeps its text and comments. It is nil unless both are mappings or both are lists.
func difference(old, value any) *plan {
	oldFields, wasMapping := asMapping(old)
	if fields, ok := asMapping(value); ok && wasMapping {
		return mappingDifference(oldFields, fields)
	}
	oldItems, wasList := old.([]any)
	if items, ok := value.([]any); ok && wasList {
		return listDifference(oldItems, items)
	}
	return nil
}

func mappingDifference(old, fields map[string]any) *plan {
	p := &plan{}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if was, found := old[name]; !found || !Equal(was, fields[name]) {
			*p.at(name) = plan{set: true, value: fields[name]}
		}
	}
	for name := range old {
		if _, stays := fields[name]; !stays {
			p.at(name).unset = true
		}
	}
	return p
}

// listDifference keeps each old item that comes again in the same order.
func listDifference(old, items []any) *plan {
	fingerprint := func(item any) string {
		encoded, _ := json.Marshal(item) // it was decoded from JSON or YAML
		return string(encoded)
	}
	// A common end is set aside, so that an item changed to equal a later one is not taken for it.
	for len(old) > 0 && len(items) > 0 && Equal(old[len(old)-1], items[len(items)-1]) {
		old, items = old[:len(old)-1], items[:len(items)-1]
	}
	indexes := map[string][]int{}
	for i, item := range old {
		key := fingerprint(item)
		indexes[key] = append(indexes[key], i)
	}
	p := &plan{insert: map[int][]any{}}
	nextOld, nextNew := 0, 0
	for i, item := range items {
		same := indexes[fingerprint(item)]
		if k, _ := slices.BinarySearch(same, nextOld); k < len(same) {
			p.replaceItems(old, nextOld, same[k], items[nextNew:i])
			nextOld, nextNew = same[k]+1, i+1
		}
	}
	p.replaceItems(old, nextOld, len(old), items[nextNew:])
	return p
}

// replaceItems puts items in the place of old[from:to], one for one if there are as many.
func (p *plan) replaceItems(old []any, from, to int, items []any) {
	if len(items) != to-from {
		p.insert[from] = items
		for i := from; i < to; i++ {
			p.at(strconv.Itoa(i)).unset = true
		}
		return
	}
	for i, item := range items {
		if !Equal(old[from+i], item) {
			*p.at(strconv.Itoa(from + i)) = plan{set: true, value: item}
		}
	}
}
