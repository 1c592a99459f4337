package questions

import (
	"cmp"
	"maps"
	"slices"

	"github.com/aap-mcp/aap-mcp/server/internal/diff"
	"github.com/aap-mcp/aap-mcp/server/internal/fit"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/vars"
)

// source is the variables whose effective value comes from one object.
type source struct {
	Source    string         `json:"source"`
	Values    map[string]any `json:"values"`
	Overrides []overridden   `json:"overrides,omitempty"`
	LeftOut   int            `json:"left_out,omitempty"`
}

// overridden is a value that lost.
type overridden struct {
	Name   string `json:"name"`
	Value  any    `json:"value"`
	Source string `json:"source"`
}

// scrubbed masks each layer as a whole, and one layer's secrets in the others too.
func scrubbed(rules *scrub.Rules, layers []layer) []layer {
	documents := each(layers, func(l layer) []byte { return scrub.Marshal(map[string]any{"variables": l.values}) })
	scrubber := rules.New(slices.Concat(each(documents, rules.Secrets)...)...)
	out := slices.Clone(layers)
	for i, l := range layers {
		shown := diff.ShownField(vars.Decode(string(scrubber.JSON(documents[i]))), "variables")
		out[i].values = map[string]any{}
		for name := range l.values {
			out[i].values[name] = diff.ShownField(shown, name)
		}
	}
	return out
}

// effective gives the sources that win a variable, the strongest first. layers has the weakest first.
func effective(layers []layer) []source {
	sources := make([]source, len(layers))
	winners := map[string]*source{}
	for i, l := range slices.Backward(layers) {
		own := &sources[len(layers)-1-i]
		*own = source{Source: l.source(), Values: map[string]any{}}
		for _, name := range slices.Sorted(maps.Keys(l.values)) {
			if winner := winners[name]; winner != nil {
				winner.Overrides = append(winner.Overrides, overridden{name, l.values[name], l.source()})
			} else {
				winners[name] = own
				own.Values[name] = l.values[name]
			}
		}
	}
	return where(sources, func(s source) bool { return len(s.Values) > 0 })
}

// cut keeps size variables: those that override another, and then the shortest.
func (s source) cut(size int) source {
	weights := map[string]int{}
	for name, value := range s.Values {
		weights[name] = len(name) + len(scrub.Marshal(value))
	}
	for _, lost := range s.Overrides {
		weights[lost.Name] = 0
	}
	names := slices.SortedFunc(maps.Keys(s.Values), func(a, b string) int {
		return cmp.Or(weights[a]-weights[b], cmp.Compare(a, b))
	})
	kept := source{Source: s.Source, Values: map[string]any{}, LeftOut: max(len(names)-size, 0)}
	for _, name := range fit.Items(names, size, fit.Head) {
		kept.Values[name] = shortValue(s.Values[name], max(width(size), 4*size))
	}
	for _, lost := range s.Overrides {
		if _, shown := kept.Values[lost.Name]; shown {
			lost.Value = shortValue(lost.Value, width(size)/2)
			kept.Overrides = append(kept.Overrides, lost)
		}
	}
	return kept
}

// shortValue gives a scrubbed value, or the start of its text with a note that an edit will not store.
func shortValue(value any, width int) any {
	text := diff.Show(value)
	if start := fit.Start(text, width); start != text {
		return start
	}
	return value
}
