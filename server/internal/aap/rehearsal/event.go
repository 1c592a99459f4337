package rehearsal

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/api"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/operation"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
)

// object is one of AAP's, of any kind.
type object = map[string]any

// ref names an object.
type ref struct{ service, collection, id string }

func subjectOf(op operation.Operation) ref { return ref{op.Service, op.Kind, string(op.ID)} }

var roots = map[string]string{"controller": api.Controller, "gateway": "/api/gateway/v1/", "eda": "/api/eda/v1/"}

// request reads the object, or with a sub such as "launch" what is below it.
func (r ref) request(sub string) api.Request {
	collection := r.collection
	if r.service == "eda" && !strings.HasPrefix(collection, "role_") {
		collection = strings.ReplaceAll(collection, "_", "-")
	}
	path := strings.TrimSuffix(roots[r.service]+collection+"/"+r.id+"/"+sub, "/") + "/"
	return api.Request{Service: r.service, Path: path}
}

const (
	nodes     = "workflow_job_template_nodes"
	approvals = "workflow_approval_templates"
	runnables = "unified_job_templates"
)

// runTypes are the collections that share the ids of runnables, each with the type of its runs.
var runTypes = map[string]string{
	model.JobTemplates: "job", model.WorkflowTemplates: "workflow_job", model.Projects: "project_update",
	model.InventorySources: "inventory_update", model.CleanupTemplates: "system_job", approvals: "workflow_approval",
}

// Holds reports whether an object of one collection is also in another, or that is the same one.
func Holds(outer, collection string) bool {
	return outer == collection || outer == runnables && runTypes[collection] != "" ||
		outer == "inventories" && collection == "constructed_inventories"
}

// names reports whether r is a name for the other.
func (r ref) names(other ref) bool {
	return r.id == other.id && r.service == other.service && Holds(r.collection, other.collection)
}

// verb is what happens to an object.
type verb int

const (
	made verb = iota
	edited
	gone
	linked
	unlinked
	surveyed // fields is the whole survey
	synced   // an inventory's hosts and groups change in ways that cannot be known
)

// event is one effect of a write.
type event struct {
	verb   verb
	object ref
	fields object

	list   string // of a link: the object's sub-list
	member ref

	opaque   bool // of what is made: nothing is known of what lies below it
	cascades bool // of a group that is gone: so is what was in no other

	// Of a host or a group, which an inventory's script knows only by name.
	inventory, name, memberName string
}

func (e event) isLink() bool { return e.verb == linked || e.verb == unlinked }

// last gives the latest event of one verb for an object, or nil.
func (s *stage) last(v verb, r ref) *event {
	for i := len(s.events) - 1; i >= 0; i-- {
		if e := &s.events[i]; e.verb == v && r.names(e.object) {
			return e
		}
	}
	return nil
}

// origin is the event that makes an object, or nil if AAP has it already.
func (s *stage) origin(r ref) *event { return s.last(made, r) }

func (s *stage) isGone(r ref) bool { return s.last(gone, r) != nil }

// changes reports whether anything happens to any object of a collection.
func (s *stage) changes(collection string) bool {
	return slices.ContainsFunc(s.events, func(e event) bool { return e.object.collection == collection })
}

func textOf(value any) string {
	if number, isNumber := value.(json.Number); isNumber { // most are ids, and each is compared with many
		return string(number)
	}
	return model.ValueOf(value).Text()
}
