package ui

import (
	"fyne.io/fyne/v2/container"

	"github.com/aap-mcp/aap-mcp/server/approval"
)

// preview shows all of p but its title and its instance. Fields to fill in go after the warnings.
func preview(p approval.Preview, fields object) object {
	warnings := column(6)
	for _, warning := range p.Warnings {
		warnings.Objects = append(warnings.Objects, notice(danger, plain.wrap(warning)))
	}
	for _, unknown := range p.Unknown {
		warnings.Objects = append(warnings.Objects, notice(caution, column(2, strong.line("Not known"), plain.wrap(unknown))))
	}
	facts := column(6)
	for _, fact := range p.Facts {
		facts.Objects = append(facts.Objects, labelled(fact.Label, column(3,
			when(fact.Value != "" || len(fact.Items) == 0, quoted(fact.Value)),
			when(len(fact.Items) > 0, quotedList(fact.Items).brief()))))
	}
	changes := column(10, container.NewGridWithColumns(2, caption.line("Now"), caption.line("Becomes")))
	for _, change := range p.Changes {
		changes.Objects = append(changes.Objects, column(3, quotedList([]string{change.Field}),
			container.NewGridWithColumns(2, changedValue(change.Old, danger), changedValue(change.New, good))))
	}
	return column(14,
		target(p),
		when(len(warnings.Objects) > 0, warnings),
		fields,
		when(len(p.Changes) > 0, section(count(len(p.Changes), "change"), changes)),
		when(len(p.Facts) > 0, facts),
		when(p.Sends != "", section("What is sent", quoted(p.Sends))),
	)
}

func target(p approval.Preview) object {
	return when(p.Target != "", labelled("Target", quotedList([]string{p.Target})))
}

func changedValue(value string, t tone) object {
	if value == "" {
		return column(0, pad(quotePad, quoteSide, muted.line("nothing")))
	}
	return column(0, quoted(value).tinted(t))
}
