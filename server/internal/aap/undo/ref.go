package undo

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/api"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
)

// gateway starts the kinds of that service, whose ids are not the controller's.
const (
	gateway     = "gateway."
	gatewayRoot = "/api/gateway/v1/"
)

// Ref names an object. A label's ID is its organization and name, since AAP
// deletes a label with its last use and gives it a new id on the next.
type Ref struct {
	Kind string `json:"kind"`
	ID   string `json:"id"`
}

func labelRef(label fields) Ref {
	return Ref{labels, text(label["organization"]) + "/" + text(label["name"])}
}

// key is the same for every name of an object: what can be run shares one series of ids.
func (r Ref) key() Ref {
	switch r.Kind {
	case templates, workflows, sources, model.Projects:
		return Ref{runnables, r.ID}
	}
	return r
}

func (r Ref) collection() string { return strings.TrimPrefix(r.Kind, gateway) }

// beside names an object of the same service.
func (r Ref) beside(collection, id string) Ref {
	if strings.HasPrefix(r.Kind, gateway) {
		collection = gateway + collection
	}
	return Ref{collection, id}
}

// path is as a lookup.Reader of the controller takes it.
func (r Ref) path() string { return listPath(r.Kind) + r.ID + "/" }

func listPath(kind string) string {
	if collection, inGateway := strings.CutPrefix(kind, gateway); inGateway {
		return gatewayRoot + collection + "/"
	}
	return kind + "/"
}

func absolute(path string) string {
	if strings.HasPrefix(path, "/") {
		return path
	}
	return api.Controller + path
}

// text gives text as it is, null as empty and anything else as JSON.
func text(value any) string { return model.ValueOf(value).Text() }

// targetKind is the kind that a field of an object points to, or "".
func targetKind(kind, field string, values fields) string {
	if field == grantField {
		contentType := text(values["content_type"])
		if strings.HasPrefix(kind, gateway) && !strings.HasPrefix(contentType, "awx.") {
			return ""
		}
		return kindOfModel(contentType)
	}
	if references[field] == "" {
		return ""
	}
	return Ref{Kind: kind}.beside(references[field], "").Kind
}

// withRefs copies fields, and gives each reference the id that replace returns for it.
func withRefs(kind string, values fields, replace func(Ref) string) fields {
	copied := maps.Clone(values)
	for _, field := range slices.Sorted(maps.Keys(values)) {
		target := targetKind(kind, field, values)
		if target == "" {
			continue
		}
		one := func(value any) any {
			id := text(value)
			switch {
			case !model.ID(id).Numeric():
				return value
			case field == grantField:
				return replace(Ref{target, id})
			}
			return json.Number(replace(Ref{target, id}))
		}
		list, isList := values[field].([]any)
		if !isList {
			copied[field] = one(values[field])
			continue
		}
		list = slices.Clone(list)
		for i, member := range list {
			list[i] = one(member)
		}
		copied[field] = list
	}
	return copied
}

// targetsIn lists what fields point to.
func targetsIn(kind string, values fields) (targets []Ref) {
	withRefs(kind, values, func(ref Ref) string {
		targets = append(targets, ref)
		return ref.ID
	})
	return targets
}

// refsIn lists the keys of what fields point to.
func refsIn(kind string, values fields) []Ref {
	refs := targetsIn(kind, values)
	for i, ref := range refs {
		refs[i] = ref.key()
	}
	return refs
}

// ownerOf is what an object is deleted with, or zero.
func ownerOf(kind string, values fields) Ref {
	field := kinds[kind].owner
	if values[field] == nil {
		return Ref{}
	}
	return Ref{targetKind(kind, field, values), text(values[field])}
}
