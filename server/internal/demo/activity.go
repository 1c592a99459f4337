package demo

import (
	"fmt"
	"reflect"
)

// record adds an entry to the activity stream.
func (a *aap) record(operation string, changes object, about ...*row) *row {
	fields := object{"timestamp": a.stamp(), "operation": operation, "changes": changes, "actor": a.user}
	fields["object1"] = "setting"
	if len(about) > 0 {
		fields["object1"] = about[0].kind.Type
	}
	entry := a.insert("activity_stream", fields)
	entry.about = about
	return entry
}

func (a *aap) recordLink(detach bool, association string, about ...*row) {
	operation := "associate"
	if detach {
		operation = "disassociate"
	}
	one, two := about[0], about[1]
	entry := a.record(operation, object{
		"action":  operation,
		"object1": one.kind.Type, "object1_pk": one.id, "object2": two.kind.Type, "object2_pk": two.id,
	}, about...)
	entry.fields["object2"] = two.kind.Type
	entry.fields["object_association"] = association
}

// logged is an object as the entry for its creation or deletion has it.
func (a *aap) logged(r *row) object {
	fields := merged(writable(r), object{"id": r.id})
	for name, value := range fields {
		fields[name] = a.loggedValue(name, value)
	}
	return fields
}

// changes gives the old and new value of each field that an edit changed.
func (a *aap) changes(r *row, before object) object {
	changes := object{}
	for name, value := range writable(r) {
		if !reflect.DeepEqual(value, before[name]) {
			changes[name] = []any{a.loggedValue(name, before[name]), a.loggedValue(name, value)}
		}
	}
	return changes
}

// loggedValue is a value as the stream has it: a reference as Name-id, and an object as text.
func (a *aap) loggedValue(name string, value any) any {
	other := a.find(references[name], value)
	_, isObject := value.(object)
	switch {
	case name == "password" || name == "inputs":
		return "hidden"
	case other != nil:
		return fmt.Sprintf("%s-%d", other.name(), other.id)
	case isObject:
		return asJSON(value)
	}
	return value
}
