package undo

import (
	"fmt"
	"slices"
)

// awaitDeletions waits for AAP to finish deleting the inventories that are to come back. Until then the
// schedules and nodes that name one look untouched, and the undo would not point them at the new one.
func (p *planner) awaitDeletions() error {
	for _, o := range p.Objects {
		if o.Kind != inventories || !o.deleted() {
			continue
		}
		finished := p.await(func(anew source) bool {
			row, _ := anew.reader.Fields(o.path()) // whatever else fails this read fails the next ones too
			return row["pending_deletion"] != true
		})
		if !finished {
			return errStillDeleting(o.String())
		}
	}
	return nil
}

func errStillDeleting(object string) error {
	return fmt.Errorf("AAP is still deleting the %s; call again in a moment", object)
}

func (p *planner) readPresent() (err error) {
	var refs []Ref
	for _, o := range p.Objects {
		refs = append(refs, o.Ref)
		refs = append(refs, targetsIn(o.Kind, o.Before)...)
	}
	for _, l := range p.Links {
		if l.Before {
			refs = append(refs, l.Owner, l.Member)
		}
	}
	refs = slices.DeleteFunc(refs, func(ref Ref) bool { return p.restores(ref) || ref.Kind == labels })
	p.now, err = p.readAll(refs)
	return err
}

// isGone reports an object that neither exists nor comes back.
func (p *planner) isGone(ref Ref) bool {
	row, wasRead := p.now[ref.key()]
	return wasRead && row == nil
}

// manyRows is the number of objects from which a list is the quicker read.
const manyRows = 8

// readAll reads objects by their keys. One that is gone is nil, and one that this user cannot read is empty.
func (s source) readAll(refs []Ref) (map[Ref]fields, error) {
	slices.SortFunc(refs, compareRefs)
	refs = slices.Compact(refs)
	ids := map[string][]string{}
	for _, ref := range refs {
		ids[ref.Kind] = append(ids[ref.Kind], ref.ID)
	}
	listed := map[string]map[string]fields{}
	for kind, some := range ids {
		if len(some) > manyRows && kind != inventories {
			listed[kind], _ = s.byIDs(listPath(kind), some) // what it lacks is read by itself
		}
	}
	rows := make([]fields, len(refs))
	err := each(refs, func(i int, ref Ref) (err error) {
		rows[i] = listed[ref.Kind][ref.ID]
		if rows[i] == nil {
			rows[i], err = s.row(ref)
		}
		if forbidden(err) {
			rows[i] = fields{}
			return nil
		}
		return err
	})
	found := map[Ref]fields{}
	for i, ref := range refs {
		if found[ref.key()] == nil {
			found[ref.key()] = rows[i]
		}
	}
	return found, err
}
