package restore

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/aap-mcp/aap-mcp/server/internal/jsontree"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
	"github.com/aap-mcp/aap-mcp/server/internal/vars"
)

// check refuses a result that would give a secret away, or lose what a read hid.
func (e *editor) check(stored, result map[string]any) error {
	if err := e.checkDestinations(); err != nil {
		return err
	}
	for _, shown := range e.cleanedAway {
		if path, moved := e.written[shown]; moved {
			return refusal(path, "moves a text whose control or invisible characters a read leaves out, and would lose them")
		}
	}
	if len(e.kept) == 0 {
		return nil
	}
	// Variables can be read as text and as data, and each has its own rules.
	if err := e.checkStillMasked(stored, result); err != nil {
		return err
	}
	return e.checkStillMasked(e.asData(stored), e.asData(result))
}

// checkStillMasked refuses an edit that renames what marks a kept secret. It goes
// by place and never by value, so that it tells nothing about a guess.
func (e *editor) checkStillMasked(stored, result map[string]any) error {
	before, after := e.countMasks(e.rules.View(stored)), e.countMasks(e.rules.View(result))
	for _, secret := range e.kept {
		if after[secret.to.String()] < before[secret.from.String()] {
			return refusal(secret.to, "would leave a masked value where it is no longer masked")
		}
	}
	return nil
}

// asData opens the variables that fields hold as text.
func (e *editor) asData(fields map[string]any) map[string]any {
	opened := maps.Clone(fields)
	for name, value := range fields {
		if text, isText := value.(string); isText && vars.InField(name) {
			if document := e.parse(text); document != nil {
				opened[name] = document
			}
		}
	}
	return opened
}

// countMasks counts the masks at and below each path of a view.
func (e *editor) countMasks(view any) map[string]int {
	counts := map[string]int{}
	e.visitMasks(nil, view, func(path vars.Path, masks int) {
		for depth := range path {
			counts[path[:depth+1].String()] += masks
		}
	})
	return counts
}

// visitMasks tells visit of each text that has masks, also inside documents.
func (e *editor) visitMasks(parent vars.Path, view any, visit func(path vars.Path, masks int)) {
	for inner, leaf := range jsontree.Leaves(view) {
		text, _ := leaf.(string)
		masks := strings.Count(text, scrub.Mask)
		if masks == 0 {
			continue
		}
		path := slices.Concat(parent, inner)
		if document := e.parse(text); document != nil && len(path) < vars.MaxDepth {
			e.visitMasks(path, document, visit)
		} else {
			visit(path, masks)
		}
	}
}

// Repeating this much of a value shows that an edit was made from a read of it.
const repeatLimit = tool.DefaultBudget / 4

// checkNotCut refuses a value that was made from a cut read, even after its marker
// was taken out: one that repeats much of what is shown, and lacks as much as a read cuts.
func checkNotCut(sent, shown any) error {
	shownText := string(scrub.Marshal(shown))
	cut := utf8.RuneCountInString(shownText) - tool.DefaultBudget
	if cut <= 0 {
		return nil
	}
	unused := map[string]int{}
	for _, piece := range pieces(string(scrub.Marshal(sent))) {
		unused[piece]++
	}
	repeated, missing := 0, 0
	for _, piece := range pieces(shownText) {
		if unused[piece] > 0 {
			unused[piece]--
			repeated += len(piece)
		} else {
			missing += len(piece)
		}
	}
	if repeated < repeatLimit || missing < cut {
		return nil
	}
	return fmt.Errorf("the stored value has over %d characters, so a read shows only a part of it, "+
		"and this edit would drop the rest", tool.DefaultBudget)
}

// pieces splits JSON after its commas, and after the line ends inside its strings.
func pieces(text string) []string {
	return strings.Split(strings.NewReplacer(`\n`, "\\n\n", ",", ",\n").Replace(text), "\n")
}
