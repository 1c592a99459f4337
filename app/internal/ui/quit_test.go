package ui

import (
	"slices"
	"testing"

	"fyne.io/fyne/v2"

	"github.com/aap-mcp/aap-mcp/server/approval"
)

// Once Fyne has stopped, it still runs what it is handed, and a window would then crash it.
func TestNothingOpensAfterQuit(t *testing.T) {
	s := newScreen(t, true)
	s.Open()
	s.Reveal(approval.Request{}, []approval.Secret{{Value: "new"}})
	s.Quit()
	for len(s.posted) > 0 {
		(<-s.posted)()
	}
	for _, label := range []string{"Open " + Name, "Skills: " + s.snap.SkillCount()} {
		i := slices.IndexFunc(s.menu.Items, func(item *fyne.MenuItem) bool { return item.Label == label })
		s.menu.Items[i].Action()
	}
	if s.window.visible || s.top != nil {
		t.Errorf("the main window is open: %v; another is: %v", s.window.visible, s.top != nil)
	}
}
