package ui

import (
	"fmt"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"

	"github.com/aap-mcp/aap-mcp/app/internal/supervisor"
	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/config"
)

// manyTools is where some clients stop listing, and models start to choose badly.
const manyTools = 40

var (
	modes      = []config.Mode{config.Listed, config.OnDemand, config.Off}
	modeLabels = []string{"Listed", "On demand", "Off"}
	riskTones  = map[approval.Risk]tone{approval.Read: neutral, approval.Write: caution, approval.Destructive: danger}
)

var presetWords = []struct{ name, about string }{
	supervisor.Essentials: {"The essentials", "Find, launch, follow and diagnose jobs, and look at inventories."},
	supervisor.Everyday: {"Everyday work",
		"Also hosts, groups, templates, schedules, workflows and access. The model finds these by search."},
	supervisor.Everything: {"Everything", "Every operation that your servers have, found by search."},
}

func (w *window) tools() object {
	if len(w.snap.Toolsets) == 0 {
		return frame("Tools", empty("No tools yet", "They appear once a service is connected and switched on.",
			newButton("Open Instances", func() { w.goTo("Instances") })))
	}
	chosen, matched := w.snap.Preset()
	var presets []object
	for i := range presetWords {
		presets = append(presets, w.presetRow(supervisor.Preset(i), matched && chosen == supervisor.Preset(i)))
	}
	advanced := newLink("Advanced", func() {
		w.advanced = !w.advanced
		w.render()
	})
	advanced.Icon = theme.MenuExpandIcon()
	var each object
	if w.advanced {
		advanced.Icon = theme.MenuDropDownIcon()
		each = w.toolsets()
	}
	const tooMany = "More than %d tools are listed. Some clients drop the rest, and models choose worse. " +
		"Put some toolsets on demand."
	return frame("Tools",
		muted.wrap("Choose how much a client can reach. Write access is a switch of its own, and so is each approval."),
		keyed("presets", card(presets...)),
		keyed("advanced", column(6,
			spread(flush(advanced), when(!matched, badge("Your own mix", info)),
				muted.word(count(w.snap.Listed, "tool")+" listed")),
			each)),
		when(w.snap.Listed > manyTools, notice(caution, plain.wrap(fmt.Sprintf(tooMany, manyTools)))),
	)
}

func (w *window) presetRow(preset supervisor.Preset, chosen bool) object {
	words := presetWords[preset]
	mark := container.NewCenter(atLeast(16, 16, newFill("", colorMuted, 8)))
	if chosen {
		mark = container.NewCenter(atLeast(16, 16, newFill(info.ink, "", 8)), atLeast(6, 6, newFill(colorCard, "", 3)))
	}
	choose := newArea(words.name, func() {
		w.switching(words.name)
		w.setPreset(preset)
	})
	face := container.NewBorder(nil, nil, padSides(0, 8, mark), nil,
		row(words.name, words.about))
	return column(8, pad(-5, -6, choose.over(face)), w.restartNotice(words.name))
}

func (w *window) toolsets() object {
	var rows []object
	for _, set := range w.snap.Toolsets {
		words := column(2, strong.line(toolsetName(set)), when(set.Description != "", plain.wrap(set.Description)),
			caption.wrap(dotted(toolsetFigures(set), set.Name)))
		place := "toolset " + set.Name
		mode := choice(modeLabels, slices.Index(modes, set.Mode), true, func(i int) {
			w.switching(place)
			w.setToolset(set.Name, modes[i])
		})
		list := newLink("Its tools…", func() { w.showTools(set) }).enabled(len(set.Tools) > 0)
		rows = append(rows, keyed(set.Name, column(8, spread(words, list, mode), w.restartNotice(place))))
	}
	const meaning = "A listed tool takes room in every chat. " +
		"One on demand is found by search, and one that is off is refused."
	return column(10, muted.wrap(meaning), card(rows...))
}

// toolsetName is a toolset's name in plain words.
func toolsetName(set server.ToolsetStatus) string {
	if set.Usual == config.Off {
		return sentence(set.Name) + " else"
	}
	return sentence(strings.ReplaceAll(set.Name, "_", " "))
}

// toolItems are the presets, and a tick for each toolset that has any tools here.
func (u *UI) toolItems() (items []*fyne.MenuItem) {
	chosen, matched := u.snap.Preset()
	for i, words := range presetWords {
		preset := supervisor.Preset(i)
		items = append(items, item(words.name, matched && chosen == preset, func() { u.setPreset(preset) }))
	}
	var ticks []*fyne.MenuItem
	for _, set := range u.snap.Toolsets {
		to := config.Off
		if set.Mode == config.Off {
			to = supervisor.Everything.Mode(set)
		}
		if len(set.Tools) > 0 {
			ticks = append(ticks, item(toolsetName(set), set.Mode != config.Off, func() { u.setToolset(set.Name, to) }))
		}
	}
	return append(items, fyne.NewMenuItemSeparator(), submenu("Toolsets", ticks...))
}

func (u *UI) setPreset(preset supervisor.Preset) {
	u.act(func() error { return u.sup.SetPreset(preset) })
}

func (u *UI) setToolset(name string, mode config.Mode) {
	u.act(func() error { return u.sup.SetToolset(name, mode) })
}

func toolsetFigures(set server.ToolsetStatus) string {
	if len(set.Tools) == 0 {
		return "None of its tools is on this instance"
	}
	byRisk := map[approval.Risk]int{}
	for _, t := range set.Tools {
		byRisk[t.Risk]++
	}
	var risks []string
	for risk := approval.Read; risk <= approval.Destructive; risk++ {
		if byRisk[risk] > 0 {
			risks = append(risks, english.Sprintf("%d %s", byRisk[risk], risk))
		}
	}
	return dotted(strings.Join(risks, ", "), byteSize(int64(set.Bytes))+" when listed")
}

func (w *window) showTools(set server.ToolsetStatus) {
	tools := newList(func() int { return len(set.Tools) },
		func() object { return pad(3, 6, column(1, strong.line(""), caption.line(""), caption.line(""))) },
		func(i int, o object) {
			t, lines := set.Tools[i], texts(o)
			risk := sentence(t.Risk.String())
			if !t.Offered {
				risk += "; not offered while write access is off"
			}
			summary, _, _ := strings.Cut(t.Description, "\n")
			strong.set(lines[0], t.Name)
			caption.set(lines[1], shorten(summary, 160))
			caption.in(riskTones[t.Risk]).set(lines[2], risk)
		})
	w.dialog(dotted(toolsetName(set), count(len(set.Tools), "tool")), 680, atLeast(0, 330, tools), "Close")
}
