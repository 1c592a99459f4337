package vars

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// editor follows a plan through a document, and collects the pieces of text to replace.
type editor struct {
	*document
	mode    editMode
	splices []splice
	altered map[*yaml.Node]Path // anchored values that change or go, and the change to blame
	dropped map[*yaml.Node]bool // values that go
}

// editMode says what becomes of the parts of a set value that equal the stored ones.
type editMode int

const (
	rewriteAll editMode = iota
	keepEqual
)

// splice replaces the bytes from start up to end.
type splice struct {
	start, end int
	text       string
}

// place is a value that is being edited.
type place struct {
	entry        // for the whole document, only value is filled in
	parent *node // nil for the whole document
	path   Path
	old    any
}

// addition is a new key and its value, or a new item of a list.
type addition struct {
	before int // the index of the old entry that it goes before
	name   string
	value  any
}

// regrouping is how the entries of one collection come and go.
type regrouping struct {
	removed   []bool // by index
	kept      []int  // the other indexes
	additions []addition
}

func (doc *document) edit(steps *plan, mode editMode) (string, error) {
	e := &editor{document: doc, mode: mode, altered: map[*yaml.Node]Path{}, dropped: map[*yaml.Node]bool{}}
	if doc.data != nil {
		if err := e.editInside(place{entry: entry{value: doc.root}, old: doc.data}, steps); err != nil {
			return "", err
		}
	} else {
		e.fillEmptyDocument(steps)
	}
	if err := e.checkAliases(); err != nil {
		return "", err
	}
	// Of two insertions at one offset, the inner was made first and stays first.
	slices.SortStableFunc(e.splices, func(a, b splice) int { return cmp.Or(a.start-b.start, a.end-b.end) })
	var edited strings.Builder
	copied := 0
	for _, s := range e.splices {
		edited.WriteString(string(doc.text[copied:max(copied, s.start)]))
		edited.WriteString(s.text)
		copied = max(copied, s.end)
	}
	return edited.String() + string(doc.text[copied:]), nil
}

func (e *editor) replace(start, end int, text string) {
	e.splices = append(e.splices, splice{start, end, text})
}

func (e *editor) insert(at int, text string) { e.replace(at, at, text) }

func (e *editor) remove(start, end int) { e.replace(start, end, "") }

// editValue carries out a plan for a value that stays in its collection.
func (e *editor) editValue(p place, steps *plan) error {
	n := p.value
	switch {
	case e.isUnchanged(p.old, steps):
		return nil
	case n.Kind == yaml.AliasNode && !steps.set:
		return fmt.Errorf("%s is an alias (line %d) of the value on line %d, so a change inside it would spread; "+
			"set the whole of %s", p.path, n.Line, n.Alias.Line, p.path)
	case p.old == nil, steps.set && e.mode == rewriteAll:
		return e.replaceValue(p, steps.result(nil))
	case !steps.set:
		return e.editInside(p, steps)
	}
	inner := difference(p.old, steps.value)
	if inner != nil && n.Kind != yaml.AliasNode && checkMerges(p, inner, ownEntries(n)) == nil {
		return e.editInside(p, inner)
	}
	return e.replaceValue(p, steps.value)
}

func (e *editor) isUnchanged(old any, steps *plan) bool {
	return e.mode == keepEqual && steps.set && Equal(old, steps.value)
}

func (e *editor) replaceValue(p place, value any) error {
	properties, err := keptProperties(p, value)
	if err != nil {
		return err
	}
	e.discard(p.value, p.path)
	if p.parent.isFlow() {
		e.replaceInFlow(p, properties, value)
	} else {
		e.replaceInBlock(p, properties, value)
	}
	return nil
}

// editInside carries out a plan for the entries of a mapping or a list.
func (e *editor) editInside(p place, steps *plan) error {
	n := p.value
	if n.Anchor != "" {
		e.altered[n.Node] = p.path
	}
	own := ownEntries(n)
	if err := checkMerges(p, steps, own); err != nil {
		return err
	}
	group := regrouping{removed: make([]bool, len(n.entries))}
	for i, entry := range n.entries {
		step := steps.inside[entry.name]
		switch {
		case step == nil || entry.isMerge():
		case step.unset:
			group.removed[i] = true
			e.discard(entry.key, p.path.With(entry.name))
			e.discard(entry.value, p.path.With(entry.name))
			continue
		case own[entry.name] == i:
			old, _ := child(p.old, entry.name)
			if err := e.editValue(place{entry, n, p.path.With(entry.name), old}, step); err != nil {
				return err
			}
		}
		group.kept = append(group.kept, i)
	}
	group.additions = e.additions(p, steps, own)
	switch {
	case len(group.additions) == 0 && len(group.kept) == len(n.entries):
	case n.isFlow():
		e.regroupFlow(p, group)
	default:
		e.regroupBlock(p, group)
	}
	return nil
}

// ownEntries gives the index of each name. Of a repeated key, the last one counts.
func ownEntries(n *node) map[string]int {
	own := make(map[string]int, len(n.entries))
	for i, entry := range n.entries {
		if !entry.isMerge() {
			own[entry.name] = i
		}
	}
	return own
}

func (e *editor) additions(p place, steps *plan, own map[string]int) (added []addition) {
	end := len(p.value.entries)
	for _, name := range steps.names {
		step := steps.inside[name]
		old, found := child(p.old, name) // it may be found through a merge
		if _, isOwn := own[name]; !isOwn && (!found || !e.isUnchanged(old, step)) {
			added = append(added, addition{end, name, step.result(nil)})
		}
	}
	for i := range end + 1 {
		for _, item := range steps.insert[i] {
			added = append(added, addition{before: i, value: item})
		}
	}
	return added
}
