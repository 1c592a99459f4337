package vars

import (
	"fmt"

	"go.yaml.in/yaml/v3"
)

// discard notes a value that goes, with the anchors and aliases in it.
func (e *editor) discard(n *node, change Path) {
	if n == nil {
		return
	}
	n.walk(func(inner *node) {
		if inner.Anchor != "" {
			e.altered[inner.Node] = change
		}
		e.dropped[inner.Node] = true
	})
}

// checkAliases refuses an edit of a value that an alias still refers to afterwards.
func (e *editor) checkAliases() (err error) {
	e.root.walk(func(n *node) {
		if change, altered := e.altered[n.Alias]; altered && !e.dropped[n.Node] && err == nil {
			err = fmt.Errorf("the change to %s would spread: the anchor on line %d is used by the alias on line %d; "+
				"set the value where it is used, or replace that alias too", change, n.Alias.Line, n.Line)
		}
	})
	return err
}

// checkMerges refuses what cannot be done to a key that a mapping gets through <<.
func checkMerges(p place, steps *plan, own map[string]int) error {
	for _, merge := range p.value.entries {
		if !merge.isMerge() {
			continue
		}
		alone := &yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{merge.key.Node, merge.value.Node}}
		merged, err := new(yamlReader).mapping(alone)
		if err != nil {
			return err
		}
		for name := range merged {
			step := steps.inside[name]
			_, overridden := own[name]
			switch {
			case step == nil:
			case step.unset:
				return fmt.Errorf("%s cannot be unset, since the merge (<<) on line %d would bring it back; "+
					"set it to another value, such as null", p.path.With(name), merge.key.Line)
			case !step.set && !overridden:
				return fmt.Errorf("%s comes from the merge (<<) on line %d, so a change inside it would spread; "+
					"set the whole of %[1]s", p.path.With(name), merge.key.Line)
			}
		}
	}
	return nil
}
