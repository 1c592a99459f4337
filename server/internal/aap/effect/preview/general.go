package preview

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/lookup"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/operation"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
)

// general names what the request is about. The rest is in its body.
func (v *view) general() {
	if v.op.Kind == "settings" {
		v.target(strings.Trim(v.op.Object, "/"))
	} else {
		object, _ := subject[model.Object](v)
		v.place(object)
	}
	if v.op.Sub == "webhook_key" {
		v.warn("The present key stops working.")
	}
	v.details()
}

func (v *view) creation() {
	v.target(v.sent.Label())
	if v.op.Object != "" {
		v.inBackground(func(v *view) { v.fact("Organization", v.parent().Summary.Organization.Label()) })
	}
	if v.op.Is(operation.StoresLaunch) {
		v.storedLaunch(model.Schedule{})
	}
	v.details()
}

// parent names the object whose sub-list the request goes to.
func (v *view) parent() model.Object {
	parent, err := lookup.Get[model.Object](v.reader, v.op.Object)
	v.known(err, "The name of the "+operation.Noun(v.op.Kind))
	v.fact(capital(operation.Noun(v.op.Kind)), labelOrID(parent, v.op.ID))
	v.forHeadline(func(l *lead) { l.parent = labelOrID(parent, v.op.ID) })
	return parent
}

// referenceLabels are for the fields that their collection's noun does not describe.
var referenceLabels = map[string]string{
	"webhook_credential": "Webhook credential", "workflow_job_template": "Workflow",
	"source_credential": "Source credential", "target_credential": "Target credential",
	"signature_validation_credential_id": "Signature credential", "rule_engine_credential_id": "Rule engine credential",
}

// details puts names to the ids in a body.
func (v *view) details() {
	for _, reference := range model.ReferencesOf(v.op.Service) {
		id := model.ValueOf(v.write.Fields[reference.Field]).ID()
		shownWithItsRun := reference.Field == "inventory" && v.op.Is(operation.StoresLaunch)
		if id.Numeric() && !shownWithItsRun {
			label := cmp.Or(referenceLabels[reference.Field], capital(operation.Noun(reference.Collection)))
			v.lookUp(label, reference.Collection, id)
		}
		if id.Numeric() && reference.Field == "inventory" {
			v.inBackground(func(v *view) {
				inventory, _ := lookup.ByID[model.Object](v.reader, reference.Collection, id) // only for its name
				v.forHeadline(func(l *lead) { l.inventory = inventory.Label() })
			})
		}
	}
	var newHosts []string
	for _, host := range v.sent.Hosts.Rows() {
		if host.Name.Present {
			newHosts = append(newHosts, host.Name.Text())
		}
	}
	v.names("Hosts", strconv.Itoa(len(newHosts)), newHosts)
	v.fact("Scope", v.sent.Scope.Text())
	v.fact("Days of data kept", model.ValueOf(v.sent.ExtraVars.Variables()["days"]).Text())
	v.privileges(model.User{})
}

// link previews a POST of an id to a sub-list.
func (v *view) link() {
	v.inBackground(func(v *view) { v.place(v.parent()) })
	member, err := lookup.ByID[model.Object](v.reader, v.op.Collection(), v.sent.ID.ID())
	v.target(cmp.Or(member.Label(), nounAndID(v.op.Subject(), v.sent.ID.ID())))
	if v.write.Detaches() && v.op.Collection() == "labels" {
		v.warn("The label is deleted if nothing else has it.")
	}
	if v.known(err, "The name of the "+operation.Noun(v.op.Subject())) && v.write.DeletesMember() {
		v.losses(v.op.Collection(), member)
	}
}
