package predict

import (
	"cmp"
	"maps"
	"slices"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/lookup"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/operation"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/vars"
)

// MergesInputs keeps the inputs that a request leaves out. The controller drops them.
var MergesInputs = operation.AnyOf(`eda PATCH eda_credentials/#`)

// WithMerged copies a body, and adds the stored inputs that the service merges into it.
func WithMerged(op operation.Operation, body, stored map[string]any) map[string]any {
	merged := maps.Clone(body)
	given, hasInputs := body["inputs"].(map[string]any)
	kept, _ := stored["inputs"].(map[string]any)
	if hasInputs && len(kept) > 0 && op.Is(MergesInputs) {
		inputs := maps.Clone(kept)
		maps.Copy(inputs, given)
		merged["inputs"] = inputs
	}
	return merged
}

// Edit is what a write does to the fields of one object, or to one document.
type Edit struct {
	Before, After map[string]any // only what the write gives
	Omitted       []string       // the other fields that hold something, which a PUT may reset
}

// EditOf compares a body with what is stored, which is nil if that is not known.
func EditOf(op operation.Operation, body, stored map[string]any) Edit {
	if op.ReplacesDocument() {
		return Edit{Before: stored, After: body}
	}
	edit := Edit{Before: map[string]any{}, After: WithMerged(op, body, stored)}
	if op.Service == "controller" {
		maps.DeleteFunc(edit.After, func(field string, _ any) bool { return operation.ReadOnly(field) })
	}
	if op.Service == "eda" {
		stored = withIDs(stored, body)
	}
	for _, field := range slices.Sorted(maps.Keys(stored)) {
		if _, sent := edit.After[field]; sent {
			edit.Before[field] = stored[field]
		} else if !operation.ReadOnly(field) && !isEmpty(stored[field]) {
			edit.Omitted = append(edit.Omitted, field)
		}
	}
	return edit
}

// LostComments counts those in an object's variables that an edit does not send back.
func LostComments(r *lookup.Reader, op operation.Operation, body map[string]any) (lost int, err error) {
	if op.Sub == "variable_data" {
		body = map[string]any{"variables": ""} // AAP stores these as JSON
	} else if op.Sub != "" {
		return 0, nil
	}
	stored, err := r.Fields(cmp.Or(op.Object, op.Path))
	for field, sent := range body {
		if before, isText := stored[field].(string); isText && vars.InField(field) {
			after, _ := sent.(string)
			lost += vars.LostComments(before, after)
		}
	}
	return lost, err
}

func isEmpty(value any) bool {
	return slices.Contains([]string{"null", "false", "0", `""`, "{}", "[]"}, string(scrub.Marshal(value)))
}
