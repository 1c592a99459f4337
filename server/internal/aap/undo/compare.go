package undo

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
)

// conflicts are what others have changed or added since, a phrase each. They name fields, never values.
type conflicts []string

const maxNamed = 10

// err is nil if there are none.
func (c conflicts) err() error {
	if len(c) == 0 {
		return nil
	}
	named := slices.Clone(c[:min(len(c), maxNamed)])
	if len(c) > maxNamed {
		named = append(named, fmt.Sprintf("and %d more", len(c)-maxNamed))
	}
	return fmt.Errorf("the undo is refused, since it would overwrite or delete what has changed since: %s. "+
		"Ask the user whether to put that back first, or to make the change by hand", strings.Join(named, "; "))
}

// changedSince compares what an object has now with what a change left. A secret
// reads the same after it is replaced, so where one is at stake the timestamp counts.
func changedSince(o *object, left, target, have, row fields) conflicts {
	if changed := differing(left, have); len(changed) > 0 {
		return conflicts{fmt.Sprintf("%s has a changed %s", o, strings.Join(changed, ", "))}
	}
	replaced := pick(have, sortedKeys(left)...)
	delete(replaced, surveyField) // a new survey leaves the timestamp as it is
	atStake := overwritesSecret(replaced, target)
	if atStake && o.Modified != "" && o.Modified != text(row["modified"]) {
		return conflicts{fmt.Sprintf("%s was edited, and AAP does not show whether its secret was replaced", o)}
	}
	return nil
}

// additions lists what the deletion of an object that the change made would take from others. Before the
// undo starts, anything of the change's own is in order. At the deletion's turn, only what goes with it is.
func (p *planner) additions(s source, made *object, row fields, atTurn bool) (conflicts, approval.Undo, error) {
	c := newCapture(s)
	if err := c.take(made.Kind, row, false); err != nil {
		return nil, approval.Undo{}, fmt.Errorf("cannot read what would go with %s: %w", made, err)
	}
	found := c.record()
	isAdmin := func(holder Ref) bool { return slices.Contains(made.Admins, holder) }
	var added conflicts
	for _, o := range found.Objects {
		own := p.objects[o.key()]
		switch {
		case o.Indirect:
			ours := own != nil && len(differing(o.Before, own.After)) == 0
			if !ours || atTurn && !own.made() && !p.emptied[o.key()] {
				added = append(added, fmt.Sprintf("%s uses %s", o, made))
			}
		case own != nil && own.made():
			left := fields{}
			for field := range o.Before {
				if apart(field) {
					left[field] = nil
				}
			}
			maps.Copy(left, own.After)
			added = append(added, changedSince(own, left, nil, o.Before, c.rows[o.Ref])...)
		case isGrant(o.Kind) && slices.ContainsFunc(refsIn(o.Kind, o.Before), isAdmin):
		default:
			added = append(added, fmt.Sprintf("%s was added to %s", o, made))
		}
	}
	for _, l := range found.Links {
		own := p.links[l.linkKey]
		if own == nil || !own.After || atTurn && !p.absorbed[l.linkKey] {
			added = append(added, fmt.Sprintf("%s was added", l))
		}
	}
	return added, c.extent(made, found), nil
}

// extent says how far the deletion of a captured object could be undone in its turn.
func (c *capture) extent(root *object, found *record) approval.Undo {
	if why := cmp.Or(whyNotRestored(root.Ref, c.rows[root.Ref]), whyUnfit(c.objects[root.Ref])); why != "" {
		return (&snapshot{cannot: why}).extent()
	}
	for _, o := range found.Objects {
		if o.deleted() {
			loseUnrestorable(found, o, c.rows[o.Ref])
		}
		if holds(o.Before, scrub.Encrypted) {
			found.lose("The password answers of " + o.String() + ", which AAP does not reveal.")
		}
	}
	return (&snapshot{record: found}).extent()
}

// uniqueName is a name that only one object can have.
type uniqueName struct{ kind, scope, name string }

// uniqueNameOf is zero for an object with no name.
func uniqueNameOf(kind string, values fields) uniqueName {
	name := text(values[nameField(kind)])
	if name == "" || kind == credentials { // whose names may repeat
		return uniqueName{}
	}
	return uniqueName{kind, text(values[kinds[kind].scope]), name}
}

// namesAtOnce keeps the address of a read within what proxies take.
const namesAtOnce = 25

// takenNames lists the objects of others that have a name which the undo needs.
func (p *planner) takenNames() (conflicts, error) {
	wanted := map[uniqueName][]string{} // by kind and scope
	for _, a := range p.actions {
		scope := Ref{references[kinds[a.claims.kind].scope], a.claims.scope}
		if _, known := kinds[a.claims.kind]; known && p.holders[a.claims] == nil && !p.restores(scope) {
			within := uniqueName{kind: a.claims.kind, scope: a.claims.scope}
			wanted[within] = append(wanted[within], a.claims.name)
		}
	}
	var taken conflicts
	scopes := slices.SortedFunc(maps.Keys(wanted), func(a, b uniqueName) int {
		return cmp.Or(cmp.Compare(a.kind, b.kind), cmp.Compare(a.scope, b.scope))
	})
	for _, within := range scopes {
		for names := range slices.Chunk(wanted[within], namesAtOnce) {
			query := []string{nameField(within.kind) + "__in", strings.Join(names, ",")}
			if len(names) == 1 {
				query[0] = nameField(within.kind)
			}
			if within.scope != "" {
				query = append(query, kinds[within.kind].scope, within.scope)
			}
			rows, err := p.rows(listPath(within.kind), query...)
			if err != nil {
				return nil, err
			}
			for _, row := range rows {
				held := uniqueNameOf(within.kind, row)
				if held.scope != within.scope || !slices.Contains(names, held.name) {
					continue
				}
				holder := describe(Ref{within.kind, ""}, held.name)
				if row["pending_deletion"] == true {
					return nil, errStillDeleting(holder)
				}
				taken = append(taken, fmt.Sprintf("there is a new %s (id %s)", holder, scrub.Marshal(row["id"])))
			}
		}
	}
	return taken, nil
}
