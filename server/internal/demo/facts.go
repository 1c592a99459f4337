package demo

import "strings"

func (a *aap) facts(host *row) object {
	facts := merged(a.world.Facts, object{"ansible_hostname": host.name()})
	for part, odd := range a.world.OddFacts {
		if strings.Contains(host.name(), part) {
			facts = merged(facts, odd)
		}
	}
	return facts
}

// hasFact compares as a host_filter does: exactly, and an unquoted number is never equal to text.
func (a *aap) hasFact(host *row, path, want string) bool {
	var fact any = a.facts(host)
	for name := range strings.SplitSeq(path, "__") {
		fact = orEmpty(fact)[name]
	}
	_, isText := fact.(string)
	wantsText := strings.Trim(want, "0123456789.") != ""
	return isText == wantsText && text(fact) == strings.Trim(want, `"`)
}
