package tool

import (
	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/distinct"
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
			all.Lost = distinct.Append(all.Lost, lost)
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
