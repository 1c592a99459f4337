package ui

import (
	"fmt"
	"slices"
	"strings"

	"fyne.io/fyne/v2/widget"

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

func (w *window) toolsets() object {
	var rows []object
	for _, set := range w.snap.Toolsets {
		words := column(2, strong.line(set.Name), when(set.Description != "", plain.wrap(set.Description)), caption.wrap(toolsetFigures(set)))
		rows = append(rows, spread(words,
			newButton("Tools", func() { w.showTools(set) }).as(widget.LowImportance).enabled(len(set.Tools) > 0),
			choice(modeLabels, slices.Index(modes, set.Mode), true, func(i int) { w.setToolset(set.Name, modes[i]) })))
	}
	if len(rows) == 0 {
		return w.scrolling("Toolsets", empty("No tools yet", "They appear once a service is connected and switched on.",
			newButton("Open Instances", func() { w.goTo("Instances") })))
	}
	return w.scrolling("Toolsets",
		muted.wrap(count(w.snap.Listed, "tool")+" listed. A listed tool takes room in every chat. One on demand is found by search, and one that is off is refused."),
		when(w.snap.Listed > manyTools, notice(caution, plain.wrap(fmt.Sprintf(
			"More than %d tools are listed. Some clients drop the rest, and models choose worse. Put some toolsets on demand.", manyTools)))),
		card(rows...),
		w.restartNotice(),
	)
}

func (u *UI) setToolset(name string, mode config.Mode) {
	u.act(func() error { return u.sup.SetToolset(name, mode) })
}

func toolsetFigures(set server.ToolsetStatus) string {
	if len(set.Tools) == 0 {
		return "None of its tools is on this instance."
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
	w.dialog(dotted(set.Name, count(len(set.Tools), "tool")), 680, atLeast(0, 330, tools), "Close")
}
