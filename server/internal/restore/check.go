package restore

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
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
	return e.checkStillMasked(asData(stored), asData(result))
}

// checkStillMasked refuses an edit that renames what marks a kept secret. It goes
// by place and never by value, so that it tells nothing about a guess.
func (e *editor) checkStillMasked(stored, result map[string]any) error {
	before, after := countMasks(e.view(stored)), countMasks(e.view(result))
	for _, secret := range e.kept {
		if after[secret.to.String()] < before[secret.from.String()] {
			return refusal(secret.to, "would leave a masked value where it is no longer masked")
		}
	}
	return nil
}

// asData opens the variables that fields hold as text.
func asData(fields map[string]any) map[string]any {
	opened := maps.Clone(fields)
	for name, value := range fields {
		if text, isText := value.(string); isText && vars.InField(name) {
			if document := parseDocument(text); document != nil {
				opened[name] = document
			}
		}
	}
	return opened
}

// countMasks counts the masks at and below each path of a view.
func countMasks(view any) map[string]int {
	counts := map[string]int{}
	visitMasks(nil, view, func(path vars.Path, masks int) {
		for depth := range path {
			counts[path[:depth+1].String()] += masks
		}
	})
	return counts
}

// visitMasks tells visit of each text that has masks, also inside documents.
func visitMasks(path vars.Path, view any, visit func(path vars.Path, masks int)) {
	walk(path, view, func(path vars.Path, leaf any) {
		text, _ := leaf.(string)
		masks := strings.Count(text, scrub.Mask)
		if masks == 0 {
			return
		}
		if document := parseDocument(text); document != nil && len(path) < vars.MaxDepth {
			visitMasks(path, document, visit)
		} else {
			visit(path, masks)
		}
	})
}

const (
	// resultLimit is the most characters that a read gives.
	resultLimit = 40_000
	// Repeating this much of a value shows that an edit was made from a read of it.
	repeatLimit = resultLimit / 4
)

// checkNotCut refuses a value that was made from a cut read, even after its
// marker was taken out: one that repeats much of a value too big to be read whole.
func checkNotCut(sent, stored map[string]any) error {
	sentText, storedText := string(scrub.Marshal(sent)), string(scrub.Marshal(stored))
	if utf8.RuneCountInString(storedText) <= resultLimit || utf8.RuneCountInString(sentText) > resultLimit {
		return nil
	}
	storedPieces := pieces(storedText)
	slices.Sort(storedPieces)
	repeated := 0
	for _, piece := range pieces(sentText) {
		if _, found := slices.BinarySearch(storedPieces, piece); found {
			repeated += len(piece)
		}
	}
	if repeated < repeatLimit {
		return nil
	}
	return fmt.Errorf("the stored value has over %d characters, so a read shows only a part of it, "+
		"and this edit would drop the rest. Nothing was changed", resultLimit)
}

// pieces splits JSON at its commas, and at the line ends inside its strings.
func pieces(text string) []string {
	return strings.Split(strings.NewReplacer(`\r\n`, ",", `\n`, ",").Replace(text), ",")
}
