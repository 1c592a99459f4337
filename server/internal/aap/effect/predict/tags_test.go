package predict

import "testing"

func TestTagsThatLetMoreTasksRun(t *testing.T) {
	for _, c := range []struct {
		before, after         string
		picksMore, skipsFewer bool
	}{
		{"web,db", " db , web,", false, false},
		{"web,db", "web", false, true},
		{"web", "web,db", true, false},
		{"web", "", true, true},
		{"", "web", false, false},
		{"web server", "web", true, true}, // a space is part of a tag
	} {
		if got := PicksMoreTasks(c.before, c.after); got != c.picksMore {
			t.Errorf("job tags from %q to %q pick more tasks: %v", c.before, c.after, got)
		}
		if got := SkipsFewerTasks(c.before, c.after); got != c.skipsFewer {
			t.Errorf("skip tags from %q to %q skip fewer tasks: %v", c.before, c.after, got)
		}
	}
}
