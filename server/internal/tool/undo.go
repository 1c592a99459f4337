package tool

import (
	"slices"

	"github.com/aap-mcp/aap-mcp/server/approval"
)

// UndoOfAll says how far several steps can be undone together. A step that says nothing cannot be.
func UndoOfAll(steps []approval.Undo) approval.Undo {
	var all approval.Undo
	restored, whole := 0, 0
	for _, step := range steps {
		switch step.Extent {
		case approval.Fully:
			restored++
			whole++
		case approval.Partly:
			restored++
		}
		for _, lost := range step.Lost {
			if !slices.Contains(all.Lost, lost) {
				all.Lost = append(all.Lost, lost)
			}
		}
	}
	switch {
	case restored == 0:
		all.Extent = approval.NotAtAll
	case whole == len(steps):
		all.Extent = approval.Fully
	default:
		all.Extent = approval.Partly
	}
	return all
}
