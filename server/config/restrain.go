package config

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// Restrain returns next without what it allows beyond accepted, and a sentence
// for each such change. The tray app shows these, and waits for a yes.
func Restrain(accepted, next Settings) (Settings, []string) {
	kept := next.clone()
	changes := restrainOptions(options(&accepted, ""), options(&kept, ""))
	changes = append(changes, restrainInstances(accepted, next, &kept)...)
	changes = append(changes, keepSharedMarks(accepted, next, &kept)...)
	return kept, changes
}

// restrainOptions takes the same options of two settings, in the same order.
func restrainOptions(accepted, next []option) []string {
	var changes []string
	for i, o := range next {
		if o.key != "" {
			changes = append(changes, o.loosens.restrain(accepted[i].loosens)...)
		}
	}
	return changes
}

// restrainInstances gives kept the added instances that are accepted.
func restrainInstances(accepted, next Settings, kept *Settings) []string {
	var changes, newAddresses []string
	kept.Instances = nil
	for _, instance := range next.Instances {
		was, known := accepted.added(instance.Name)
		if !known {
			changes = append(changes, addition(next, instance))
			newAddresses = append(newAddresses, serverOf(instance.URL))
		}
		held := restrainOptions(addedInstanceOptions(&was, ""), addedInstanceOptions(&instance, ""))
		changes = append(changes, held...)
		if known {
			kept.Instances = append(kept.Instances, instance)
		}
	}

	// Removing an instance needs no yes. But one that gives way to another stays
	// until the answer, so that undoing the edit can bring it back.
	for _, old := range accepted.Instances {
		_, stays := next.added(old.Name)
		switch {
		case stays:
			continue
		case fold(old.Name) == fold(next.InstanceName):
			kept.InstanceName = accepted.InstanceName
			const taken = "The name %q no longer stands for %q, but for the default instance."
			changes = append(changes, fmt.Sprintf(taken, old.Name, old.URL))
		case slices.Contains(newAddresses, serverOf(old.URL)):
			changes = append(changes, fmt.Sprintf("The instance %q is removed.", old.Name))
		default:
			continue
		}
		kept.Instances = append(kept.Instances, old)
	}
	return changes
}

func addition(next Settings, added InstanceSettings) string {
	mark := "not marked as production"
	if instance, _ := next.FindInstance(added.Name); instance.Production {
		mark = "marked as production"
	}
	return fmt.Sprintf("The instance %q is added at %q, %s.", added.Name, added.URL, mark)
}

// keepSharedMarks finds the instances that lose a production mark which they
// had from another one at their address, and gives them a mark of their own.
func keepSharedMarks(accepted, next Settings, kept *Settings) []string {
	var changes []string
	for _, was := range accepted.AllInstances() {
		asked, stays := next.instanceWithID(was.ID)
		if was.MarkedBy == "" || !stays {
			continue
		}
		inForce, _ := kept.instanceWithID(was.ID)
		if !inForce.Production {
			kept.markProduction(inForce.ID)
		}
		if !inForce.Production || !asked.Production {
			changes = append(changes, unmarked(next.subject(asked.ID)))
		}
	}
	return changes
}

func (s *Settings) markProduction(id string) {
	if id == DefaultInstance {
		s.Production = true
	}
	for i := range s.Instances {
		if s.Instances[i].Name == id {
			s.Instances[i].Production = true
		}
	}
}

// Restrains reports whether Restrain looks at a key, which has a dot for each section on its way.
func Restrains(key string) bool {
	o, found := findOption(options(new(Settings), ""), key)
	return found && o.loosens != never || strings.HasPrefix(fold(key), "instances.")
}

// SaveRestrained changes a file that says have, so that all that Restrain looks
// at is as in want. It leaves the keys in skip as they are.
func SaveRestrained(file string, have, want Settings, skip map[string]string) error {
	// In this order no two instances ever have one name, so each step loads.
	for _, old := range have.Instances {
		if _, stays := want.added(old.Name); stays {
			continue
		}
		if err := Unset(file, "instances", old.Name); err != nil {
			return err
		}
	}
	haves := options(&have, "")
	wants := options(&want, "")
	for _, instance := range want.Instances {
		old, _ := have.added(instance.Name)
		haves = append(haves, addedInstanceOptions(&old, "")...)
		wants = append(wants, addedInstanceOptions(&instance, "")...)
	}
	for i, o := range wants {
		rule := cmp.Or(o.loosens, never)
		if rule == never || skip[o.key] != "" || reflect.DeepEqual(rule.value(), haves[i].loosens.value()) {
			continue
		}
		if err := Set(file, rule.value(), strings.Split(o.key, ".")...); err != nil {
			return err
		}
	}
	return nil
}
