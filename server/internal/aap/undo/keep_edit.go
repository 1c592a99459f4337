package undo

import (
	"cmp"
	"maps"
	"net/http"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/operation"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

// edit needs only the object, which the write's plan has read as a rule.
func (k *Keeper) edit(s source) (*snapshot, error) {
	ref := k.target()
	row, err := s.existing(ref)
	if err != nil {
		return nil, err
	}
	have := stored(ref.Kind, row)
	sent := k.sentFields(have)
	edited := object{Ref: ref, Name: nameOf(row), Modified: text(row["modified"])}
	edited.Before = pick(have, sortedKeys(sent)...)
	edited.After = sent

	kept := &record{}
	k.hideReplaced(kept, &edited)
	if k.action == nil {
		loseOneWayEdits(kept, &edited, have)
	}
	kept.Objects = changed(edited)
	if k.op.Sub == "variable_data" {
		return &snapshot{record: kept}, nil
	}
	// AAP trims and converts what it is sent, so its reply is what an undo compares with.
	return &snapshot{record: kept, complete: func(_ source, reply fields) *record {
		left := edited
		left.After = pick(stored(ref.Kind, reply), sortedKeys(edited.Before)...)
		left.Name = cmp.Or(nameOf(reply), left.Name)
		left.Modified = text(reply["modified"])
		if len(left.After) < len(left.Before) {
			return nil
		}
		return &record{Objects: changed(left)}
	}}, nil
}

// sentFields are those that the edit may change, with the values that it is meant to leave.
func (k *Keeper) sentFields(have fields) fields {
	if k.op.Sub == "variable_data" {
		return fields{"variables": string(scrub.Marshal(k.write.Request.Body))}
	}
	sent := pick(k.write.Fields, sortedKeys(have)...)
	delete(sent, approvalField)
	if _, repointed := sent[runsField]; repointed && k.op.Kind == nodes {
		sent[approvalField] = nil
	}
	implied := fields{}
	if k.op.Method == http.MethodPut { // which may reset any field
		implied = maps.Clone(have)
	} else if k.op.Kind == hosts && strings.Contains(text(sent["name"]), ":") { // a port moves into the variables
		implied = pick(have, "variables")
	}
	maps.Copy(implied, sent)
	if k.op.Kind == templates {
		delete(implied, "organization") // it follows the project
	}
	return implied
}

// changed gives the edit of an object with only the fields that differ, or nothing.
func changed(o object) []*object {
	names := differing(o.Before, o.After)
	if len(names) == 0 {
		return nil
	}
	o.Before = pick(o.Before, names...)
	o.After = pick(o.After, names...)
	return []*object{&o}
}

// loseOneWayEdits names what AAP lets an edit do, but not take back.
func loseOneWayEdits(kept *record, o *object, have fields) {
	service, switched := o.After["webhook_service"]
	if switched && text(have["webhook_service"]) != "" && service != have["webhook_service"] {
		kept.lose("The webhook key of " + o.String() + ": AAP makes a new one.")
	}
	if field := cannotEmpty(o.Kind, have); field != "" && o.After[field] != nil {
		kept.lose("The empty " + field + " of " + o.String() + ": AAP takes no request that empties it again.")
	}
}

// cannotEmpty gives the reference that is empty in values although AAP lets no request empty it, or "".
func cannotEmpty(kind string, values fields) string {
	empty := func(field string) bool {
		value, has := values[field]
		return has && value == nil
	}
	switch {
	case kind == nodes && empty(runsField) && values[approvalField] == nil:
		return runsField
	case kind == templates && empty("project"):
		return "project"
	case kind == templates && empty("inventory") && values["ask_inventory_on_launch"] != true:
		return "inventory"
	}
	return ""
}

func (k *Keeper) surveyEdit(s source) (*snapshot, error) {
	before, err := s.reader.Fields(k.op.Path)
	if err != nil {
		return nil, err
	}
	row, _ := s.row(k.target()) // only for its name
	o := object{Ref: k.target(), Name: nameOf(row), Before: fields{surveyField: nil}, After: fields{surveyField: nil}}
	var sent fields
	if k.op.Is(operation.SurveyEdit) {
		sent = k.write.Fields
		o.After[surveyField] = model.StoredSurvey(sent)
	}
	kept := &record{}
	if len(before) > 0 {
		o.Before[surveyField] = withoutLostDefaults(kept, &o, before, sent)
	}
	kept.Objects = changed(o)
	return &snapshot{record: kept}, nil
}

// approvalEdit is for the request that makes a node an approval, in place of whatever it ran.
func (k *Keeper) approvalEdit(s source) (*snapshot, error) {
	row, err := s.existing(k.target())
	if err != nil {
		return nil, err
	}
	leaves := func(approval fields) *record {
		return &record{Objects: changed(object{
			Ref: k.target(), Name: text(approval["name"]),
			Before: pick(stored(nodes, row), runsField, approvalField),
			After:  fields{runsField: nil, approvalField: pick(approval, "name", "description", "timeout")},
		})}
	}
	return &snapshot{
		record:   leaves(k.write.Fields),
		complete: func(_ source, reply fields) *record { return leaves(reply) },
	}, nil
}

// OfVariables is the snapshot of an edit of the text of an object's variables.
func OfVariables(ref Ref, name, field, before, after string) tool.Snapshot {
	if after != before {
		after = strings.TrimSpace(after) // as AAP stores it
	}
	kept := &record{
		Objects: changed(object{Ref: ref, Name: name, Before: fields{field: before}, After: fields{field: after}}),
	}
	if err := kept.withinLimits(); err != nil {
		return tool.Snapshot{Undo: (&snapshot{cannot: whyNoSnapshot(err)}).extent()}
	}
	return tool.Snapshot{Undo: approval.Undo{Extent: approval.Fully}, Before: kept.encode()}
}
