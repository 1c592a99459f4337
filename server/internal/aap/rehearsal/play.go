package rehearsal

import (
	"context"
	"encoding/json"
	"net/http"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/operation"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
	"github.com/aap-mcp/aap-mcp/server/internal/plan"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
	"github.com/aap-mcp/aap-mcp/server/internal/vars"
)

// write is the request of a step.
type write struct {
	operation.Operation
	body object
}

func writeOf(step *tool.Step) write {
	var request struct {
		Method, Path string
		Body         json.RawMessage
	}
	_ = json.Unmarshal(step.Request, &request) // a request of another shape has no effect that is known here
	service, _, _ := strings.Cut(strings.TrimPrefix(request.Path, "/api/"), "/")
	body, _ := vars.Decode(string(request.Body)).(map[string]any)
	return write{operation.Parse(service, request.Method, request.Path, request.Path), body}
}

func (w write) attaches() bool { return w.Links() && w.body["id"] != nil }

func (w write) member() ref { return ref{w.Service, w.Collection(), textOf(w.body["id"])} }

var (
	projectOrSourceSync = operation.AnyOf(`controller POST (projects|inventory_sources)/#/update`)
	emptiesSource       = operation.AnyOf(`controller DELETE inventory_sources/#/(hosts|groups)`)
	copying             = operation.AnyOf(`controller POST \w+/#/copy`)
	newApproval         = operation.AnyOf(`controller POST workflow_job_template_nodes/#/create_approval_template`)
)

// player turns one write into events.
type player struct {
	*stage
	newID func() string
	makes []tool.Ref
}

// After implements plan.Stage.
func (s *stage) After(ctx context.Context, step *tool.Step, newID func() string) (plan.Stage, []tool.Ref, error) {
	// Only the latest stage of a plan is ever played on, so the stages can share one list.
	p := &player{stage: &stage{reads: s.reads, events: s.events}, newID: newID}
	err := p.play(ctx, writeOf(step))
	return p.stage, p.makes, err
}

func (p *player) play(ctx context.Context, w write) error {
	subject := subjectOf(w.Operation)
	if w.Is(operation.InventorySync, emptiesSource) {
		p.sync(ctx, subject)
	}
	switch run := runOf(w); {
	case run != "":
		p.make(ctx, event{object: ref{w.Service, run, ""}, fields: object{}, opaque: true})
	case w.Is(operation.BulkCreate):
		for _, host := range model.ValueOf(w.body["hosts"]).Items() {
			fields, _ := host.Raw.(map[string]any)
			p.create(ctx, ref{w.Service, "hosts", ""}, fields, object{"inventory": w.body["inventory"]})
		}
	case w.Is(operation.BulkDelete):
		for _, host := range w.named() {
			p.add(ctx, event{verb: gone, object: host})
		}
	case !isRehearsed(w.Operation):
	case w.Sub == "survey_spec":
		p.add(ctx, event{verb: surveyed, object: subject, fields: model.StoredSurvey(w.body)})
	case w.Method == http.MethodDelete && w.Sub == "":
		p.add(ctx, event{verb: gone, object: subject, cascades: true})
	case w.Edits() && w.Object != "":
		return p.edit(ctx, w)
	case w.Is(copying):
		p.copy(ctx, subject, w.body)
	case w.Is(newApproval):
		approval := p.create(ctx, ref{w.Service, approvals, ""}, w.body, nil)
		p.add(ctx, event{verb: edited, object: subject, fields: object{"unified_job_template": json.Number(approval.id)}})
	case w.attaches():
		p.attach(ctx, w)
	case w.Creates():
		p.createBelow(ctx, w)
	}
	return nil
}

// runOf is the collection of the run that a write starts, or empty.
func runOf(w write) string {
	switch {
	case w.Is(operation.JobLaunch, operation.JobRelaunch):
		return "jobs"
	case w.Is(operation.WorkflowLaunch, operation.WorkflowRelaunch, operation.BulkLaunch):
		return "workflow_jobs"
	case w.Is(operation.AdHoc):
		return "ad_hoc_commands"
	case w.Is(projectOrSourceSync), w.Is(operation.Cleanup) && w.Sub == "launch":
		return runTypes[w.Kind] + "s"
	}
	return ""
}

// add appends an event. That of a host or a group gets the names that these have before it.
func (p *player) add(ctx context.Context, e event) {
	if e.object.service == "controller" && (e.object.collection == "hosts" || e.object.collection == "groups") {
		stored := e.fields
		if e.verb != made {
			stored, _ = p.fields(ctx, e.object) // with no inventory, the event makes every script unknown
		}
		e.inventory = textOf(stored["inventory"])
		e.name = textOf(stored["name"])
		if e.isLink() {
			member, _ := p.fields(ctx, e.member)
			e.memberName = textOf(member["name"])
		}
	}
	p.events = append(p.events, e)
}

func (p *player) sync(ctx context.Context, subject ref) {
	if subject.collection == model.InventorySources {
		source, _ := p.fields(ctx, subject) // the step's own preview says so if this fails
		subject = ref{subject.service, "inventories", textOf(source["inventory"])}
	}
	p.add(ctx, event{verb: synced, object: subject})
}

func (p *player) attach(ctx context.Context, w write) {
	switch detaches := w.body["disassociate"] == true; {
	case detaches && w.Is(operation.OwningList):
		p.add(ctx, event{verb: gone, object: w.member()})
	case detaches:
		p.link(ctx, unlinked, w, w.member())
	default:
		p.link(ctx, linked, w, w.member())
	}
}

// link keeps a host's membership of a group with the group, from whichever side it is written.
func (p *player) link(ctx context.Context, v verb, w write, member ref) {
	e := event{verb: v, object: subjectOf(w.Operation), list: w.Sub, member: member}
	if w.Kind == "hosts" && w.Sub == "groups" {
		e = event{verb: v, object: member, list: "hosts", member: e.object}
	}
	p.add(ctx, e)
}
