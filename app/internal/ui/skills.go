package ui

import (
	"cmp"
	"os"
	"path/filepath"

	"fyne.io/fyne/v2"
	chooser "fyne.io/fyne/v2/dialog"
	"fyne.io/fyne/v2/widget"

	"github.com/aap-mcp/aap-mcp/app/internal/supervisor"
	"github.com/aap-mcp/aap-mcp/server"
)

func (w *window) skills() object {
	const key = supervisor.KeySkillsPath
	s := w.snap
	var own, bundled []object
	for _, skill := range s.Skills {
		if skill.Bundled {
			bundled = append(bundled, w.skillRow(skill))
		} else {
			own = append(own, w.skillRow(skill))
		}
	}
	if len(own) == 0 {
		own = append(own, row("None yet", "Add a folder with a SKILL.md in it. It is picked up at once."))
	}
	folder := cmp.Or(s.Settings.Skills.Path, s.Files.Skills)
	open := func() {
		_ = os.MkdirAll(folder, 0o700) // if this fails, so does opening it
		w.openPath(folder)
	}
	return frame("",
		spread(title.line("Skills"), muted.word(s.SkillCount()),
			newButton("Reload", func() { w.slowly(w.sup.Reload) })),
		muted.wrap("A skill is a written procedure that a client can read and follow."),
		when(s.SkillsErr != "", notice(danger,
			column(3, strong.line("The skills folder cannot be read"), explanation(s.SkillsErr)))),
		section("Your own", card(append([]object{row(folder, w.fixedNote(key, ""),
			newButton("Open", open), newButton("Choose a folder…", w.chooseSkills).enabled(w.free(key)))}, own...)...)),
		when(len(bundled) > 0, section("Bundled", card(bundled...))),
	)
}

func (w *window) skillRow(s server.SkillStatus) object {
	state, t := "Loaded", good
	switch {
	case s.Skipped != "":
		state, t = "Skipped", danger
	case s.Disabled:
		state, t = "Off", neutral
	case s.Warning != "":
		state, t = "Warned", caution
	}
	reason, size := cmp.Or(s.Skipped, s.Warning), dotted(count(len(s.Files), "file"), byteSize(s.Bytes))
	files := newButton(size, func() { w.dialog(s.Name, 560, quotedList(s.Files), "Close") }).as(widget.LowImportance)
	return column(6,
		row(s.Name, shorten(s.Description, 200), when(len(s.Files) > 0, files), badge(state, t),
			newToggle(!s.Disabled && s.Skipped == "", s.Skipped == "",
				func(on bool) { w.act(func() error { return w.sup.SetSkill(s.Name, on) }) })),
		when(reason != "", cause(reason)))
}

func (w *window) chooseSkills() {
	w.choose(chooser.NewFolderOpen(func(folder fyne.ListableURI, err error) {
		if err != nil {
			w.showError(err)
		} else if folder != nil {
			w.set(supervisor.KeySkillsPath, filepath.FromSlash(folder.Path()))
		}
	}, w.Window))
}
