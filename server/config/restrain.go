package config

import (
	"cmp"
	"reflect"
	"strings"
)

// Restrain returns next without what it allows beyond accepted, and a sentence
// for each such change. The tray app shows these, and waits for a yes.
func Restrain(accepted, next Settings) (Settings, []string) {
	kept := next.clone()
	changes := restrainOptions(options(&accepted, ""), options(&kept, ""))
	changes = append(changes, restrainInstances(accepted, next, &kept)...)
	changes = append(changes, keepMarks(accepted, next, &kept)...)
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
