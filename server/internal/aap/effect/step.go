package effect

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/api"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/check"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/lookup"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/operation"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/predict"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/vars"
)

// requestOf is Step.Request. The path is in the gateway's layout.
func requestOf(r api.Request) json.RawMessage {
	return scrub.Marshal(struct {
		Method string     `json:"method"`
		Path   string     `json:"path"`
		Query  url.Values `json:"query,omitempty"`
		Body   any        `json:"body,omitempty"`
	}{r.Method, r.Path, r.Query, r.Body})
}

// replacedPath is where the object that a write edits or deletes can be read, or empty.
func replacedPath(w *check.Write) string {
	op := w.Op
	deletes := op.Method == http.MethodDelete && op.Object != "" && op.Kind != "settings"
	switch {
	case op.Replaces(), deletes && (op.Sub == "" || op.Sub == "survey_spec"):
		return op.Path
	case w.DeletesMember():
		return op.Collection() + "/" + w.Sent().ID.Text() + "/"
	}
	return ""
}

// before is Step.Before: the stored values that a write replaces, or nil if they
// were not read. It leaves out what changes by itself, since an approval is bound to it.
func before(r *lookup.Reader, w *check.Write) json.RawMessage {
	replaced := replacedPath(w)
	if replaced == "" {
		return nil
	}
	stored, isObject := vars.Decode(string(r.Known(replaced))).(map[string]any)
	if !isObject {
		return nil
	}
	edit := predict.EditOf(w.Op, w.Fields, stored)
	if w.Op.KeepsOmitted() || w.Op.ReplacesDocument() {
		return scrub.Marshal(edit.Before)
	}
	// A PUT may reset any field, and a deletion takes them all.
	maps.DeleteFunc(stored, func(field string, _ any) bool {
		if _, sent := edit.Before[field]; sent && w.Op.Edits() {
			return false
		}
		return operation.ReadOnly(field) || operation.ChangesByItself(field)
	})
	for _, field := range model.Edges {
		children, _ := stored[field].([]any) // AAP gives them in no fixed order
		slices.SortFunc(children, func(a, b any) int { return strings.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
	}
	return scrub.Marshal(stored)
}
