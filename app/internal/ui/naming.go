package ui

import (
	"strings"

	"fyne.io/fyne/v2"

	"github.com/aap-mcp/aap-mcp/server/config"
)

// This file adds, renames and removes instances.

const nameHint = "One word. Approvals lead with it, and clients use it to say which instance they mean."

func (w *window) nameRow(i instance) object {
	if !i.Kind.Several {
		return nil
	}
	free := w.free(i.Key(config.FieldURL))
	return row("Name and address", "Clients know this instance as “"+i.Name+"”.",
		newButton("Rename…", func() { w.renameInstance(i) }),
		when(i.URL != "" && !w.snap.Demo, newButton("Change address…", func() { w.enterToken(i.ID) }).enabled(free)),
		when(i.URL != "", newButton("Remove…", func() { w.removeInstance(i) }).enabled(free)))
}

// addInstance saves a name and an address, then asks for the token.
func (w *window) addInstance() {
	name, address := newEntry("staging"), newEntry("https://aap.example.com")
	production := newCheck(func(bool) {})
	body := column(12,
		field("Name", name, nameHint),
		field("Address", address, ""),
		row("Production", productionMeaning, production))
	w.form("Add an instance", "Add", body, func() submission {
		id, url, marked := strings.TrimSpace(name.Text), address.Text, production.on
		return submission{
			save: func() error {
				err := w.sup.AddInstance(id, url)
				if err != nil || !marked {
					return err
				}
				return w.sup.SetField(id, config.FieldProduction, true)
			},
			then: func() {
				if !w.snap.Demo {
					w.enterToken(id)
				}
			},
		}
	})
}

func (w *window) renameInstance(i instance) {
	name := newEntry("")
	name.Text = i.Name
	w.form("Rename "+i.Label, "Rename", field("Name", name, nameHint), func() submission {
		to := strings.TrimSpace(name.Text)
		return submission{
			save: func() error { return w.sup.RenameInstance(i.ID, to) },
			then: func() {
				w.unfolded[to] = true // an added instance's ID is its name
				w.render()
			},
		}
	})
	name.TypedShortcut(&fyne.ShortcutSelectAll{})
}

func (w *window) removeInstance(i instance) {
	marked := w.markedBy(i)
	body := column(10,
		plain.wrap("Clients can no longer reach "+i.URL+" by this name. Its records in Activity stay."),
		when(i.HasToken && !w.snap.Demo, plain.wrap(fateOfToken(i))),
		when(len(marked) > 0, plain.wrap("The production mark stays on "+labels(marked)+", at the same address.")))
	w.confirm("Remove "+i.Label+"?", body, "Remove", func() {
		delete(w.unfolded, i.ID)
		w.slowly(func() error { return w.sup.RemoveInstance(i.ID) })
	})
}
