package predict

import (
	"slices"
	"strings"
)

// PicksMoreTasks reports job tags that may let tasks run which the earlier ones left out.
func PicksMoreTasks(before, after string) bool {
	only, onlyAfter := tagsOf(before), tagsOf(after)
	return len(only) > 0 && (len(onlyAfter) == 0 || !within(onlyAfter, only))
}

// SkipsFewerTasks reports skip tags that lack one of the earlier ones.
func SkipsFewerTasks(before, after string) bool { return !within(tagsOf(before), tagsOf(after)) }

// tagsOf splits a list as Ansible does, at commas alone, and sorts it.
func tagsOf(list string) (tags []string) {
	for part := range strings.SplitSeq(list, ",") {
		if tag := strings.TrimSpace(part); tag != "" {
			tags = append(tags, tag)
		}
	}
	slices.Sort(tags)
	return tags
}
