package effect

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/check"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/lookup"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/operation"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/verify"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
	"github.com/aap-mcp/aap-mcp/server/internal/rest"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

// refOf names an object by its collection. Each service has ids of its own, so
// outside the controller the kind starts with the service, as in "gateway.teams".
func refOf(service, collection string, id model.ID, name string) tool.Ref {
	if service != "controller" {
		collection = service + "." + strings.ReplaceAll(collection, "-", "_")
	}
	return tool.Ref{Kind: collection, ID: string(id), Name: name}
}

// touches is Step.Touches: the object in the path, and then those that the body
// names. It makes no request, so only what the plan has read has a name.
func touches(r *lookup.Reader, w *check.Write, run *verify.Run) []tool.Ref {
	op := w.Op
	sent := w.Sent()
	launch := knownLaunch(r, op)
	var refs []tool.Ref
	seen := map[tool.Ref]bool{}
	add := func(collection string, ids ...model.ID) {
		for _, id := range ids {
			ref := refOf(op.Service, collection, id, "")
			if !id.Numeric() || seen[ref] {
				continue
			}
			seen[ref] = true
			object, _ := model.Decode[model.Object](r.Known(collection + "/" + string(id) + "/"))
			ref.Name = object.Label()
			refs = append(refs, ref)
		}
	}

	if op.Object != "" {
		object, _ := model.Decode[model.Object](r.Known(op.Object))
		ref := refOf(op.Service, op.Kind, op.ID, "")
		seen[ref] = true
		ref.Name = cmp.Or(object.Label(), launch.JobTemplate.Name, launch.Workflow.Name)
		refs = append(refs, ref)
	}
	if op.ReplacesDocument() {
		return refs // the names in the body are the user's own
	}
	if w.Attaches() {
		add(op.Collection(), sent.ID.ID())
	}
	if run != nil {
		add("inventories", run.Inventory)
		add("credentials", run.Credentials...)
	}
	for _, reference := range model.ReferencesOf(op.Service) {
		add(reference.Collection, model.ValueOf(w.Fields[reference.Field]).ID())
	}
	add("role_definitions", sent.RoleDefinition.ID())
	add("hosts", sent.Hosts.IDs()...)
	add("unified_job_templates", sent.Template.ID())
	for _, job := range sent.Jobs.Rows() {
		add("unified_job_templates", job.Template.ID())
		add("inventories", job.Inventory.ID())
	}
	return refs
}

// made reads from the reply to a write what it created, or the run that it started.
func made(op operation.Operation, reply *rest.Reply) (objects []tool.Ref, run *tool.Ref) {
	if op.Is(operation.BulkCreate) {
		created, _ := model.Decode[model.CreatedHosts](reply.Body)
		for _, host := range created.Hosts {
			objects = append(objects, refOf(op.Service, "hosts", host.ID, host.Name))
		}
		return objects, nil
	}
	created, err := model.Decode[model.Created](reply.Body)
	switch {
	case err != nil, op.Method != http.MethodPost, created.ID == "":
	case op.Service == "controller" && created.IsRun():
		run = new(refOf(op.Service, created.Type+"s", created.ID, created.Name))
	case reply.Status == http.StatusCreated:
		objects = []tool.Ref{refOf(op.Service, collectionOf(op, created), created.ID, created.Label())}
	}
	return objects, run
}

func collectionOf(op operation.Operation, created model.Created) string {
	if strings.HasPrefix(created.URL, "/api/") {
		return operation.Parse(op.Service, http.MethodGet, created.URL, created.URL).Kind
	}
	if op.Sub == "copy" {
		return op.Kind
	}
	return op.Collection()
}
