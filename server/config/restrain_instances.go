package config

import (
	"fmt"
	"slices"
)

// This file holds back the changes that no single option shows: instances that
// come and go, and production marks, which instances at one address share.

// restrainInstances gives kept the instances that are accepted.
func restrainInstances(accepted, next Settings, kept *Settings) []string {
	var changes []string
	if accepted.BaseURL == "" && next.BaseURL != "" && len(accepted.Instances) > 0 {
		kept.BaseURL = "" // beside other instances, it is not the first address
		changes = append(changes, addition(next, DefaultInstance))
	}
	kept.Instances = nil
	for _, instance := range next.Instances {
		was, known := accepted.added(instance.Name)
		if !known {
			changes = append(changes, addition(next, instance.Name))
		}
		held := restrainOptions(addedInstanceOptions(&was, ""), addedInstanceOptions(&instance, ""))
		changes = append(changes, held...)
		if known {
			kept.Instances = append(kept.Instances, instance)
		}
	}
	if rearranges(next, *kept) {
		changes = append(changes, keepRemoved(accepted, next, kept)...)
	}
	return changes
}

func addition(next Settings, id string) string {
	instance, _ := next.instanceWithID(id)
	mark := "not marked as production"
	if instance.Production {
		mark = "marked as production"
	}
	return fmt.Sprintf("The instance %q is added at %q, %s.", instance.Name, instance.URL, mark)
}

// rearranges reports whether a new instance, address or name is held back.
func rearranges(next, kept Settings) bool {
	sameAddress := func(a, b InstanceSettings) bool { return a.URL == b.URL }
	return next.BaseURL != kept.BaseURL || next.InstanceName != kept.InstanceName ||
		!slices.EqualFunc(next.Instances, kept.Instances, sameAddress)
}

// keepRemoved puts back the instances that an edit removes. Alone, that needs no
// yes. But beside a held change it may be half of a rename or a swap, and undoing
// the other half must not lose both.
func keepRemoved(accepted, next Settings, kept *Settings) []string {
	var changes []string
	if accepted.BaseURL != "" || len(accepted.Instances) > 0 {
		kept.InstanceName = accepted.InstanceName // the new one may be that of an instance that stays
	}
	if next.BaseURL == "" && accepted.BaseURL != "" {
		kept.BaseURL = accepted.BaseURL
		kept.AllowWrites = accepted.AllowWrites
		kept.CAFile = accepted.CAFile
		kept.Proxy = accepted.Proxy
		changes = append(changes, removal(accepted, DefaultInstance))
	}
	for _, old := range accepted.Instances {
		if _, stays := next.added(old.Name); !stays {
			kept.Instances = append(kept.Instances, old)
			changes = append(changes, removal(accepted, old.Name))
		}
	}
	return changes
}

func removal(accepted Settings, id string) string {
	instance, _ := accepted.instanceWithID(id)
	if instance.Production {
		return fmt.Sprintf("The production instance %q is removed.", instance.Name)
	}
	return fmt.Sprintf("The instance %q is removed.", instance.Name)
}

// keepMarks leaves every instance marked as production that was, or that is to be
// at its present address. One that would lack a mark to share gets its own.
func keepMarks(accepted, next Settings, kept *Settings) []string {
	var changes, sharing []string
	for _, inForce := range kept.AllInstances() {
		was, _ := accepted.instanceWithID(inForce.ID)
		asked, stays := next.instanceWithID(inForce.ID)
		ownMark := was.Production && was.MarkedBy == ""
		sharedMark := was.MarkedBy != "" && inForce.URL != ""
		if (ownMark || sharedMark) && stays && !asked.Production {
			changes = append(changes, "The production mark is taken off "+next.subject(asked.ID)+".")
		}
		switch {
		case ownMark && !asked.Production:
			kept.markProduction(inForce.ID)
		case ownMark, sharedMark, asked.Production && asked.URL == inForce.URL:
			sharing = append(sharing, inForce.ID)
		}
	}
	for _, id := range sharing {
		if inForce, _ := kept.instanceWithID(id); !inForce.Production {
			kept.markProduction(id)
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
