package undo

import (
	"fmt"
	"maps"
	"slices"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/lookup"
	"github.com/aap-mcp/aap-mcp/server/internal/distinct"
)

// use is a reference of a deleted object that AAP takes only from a user with the Use role on
// its target. Deleting the object needs no such role: an organization's admin has none on instance groups.
type use struct {
	by     *object
	field  string
	target Ref
}

// isEssential reports that the object cannot be made without it.
func (u use) isEssential() bool { return u.field != credentials && u.field != "instance_groups" }

func (u use) lost() string {
	return fmt.Sprintf("The %s of %s, which this user may not use.", describe(u.target, ""), u.by)
}

func (r *record) uses() (uses []use) {
	deleted := map[Ref]*object{}
	for _, o := range r.Objects {
		if !o.deleted() {
			continue
		}
		deleted[o.Ref] = o
		guarded := []string{"instance_groups"}
		if o.Kind == templates {
			guarded = append(guarded, "project", "inventory")
		}
		for _, field := range guarded {
			for _, target := range targetsIn(o.Kind, pick(o.Before, field)) {
				uses = append(uses, use{o, field, target})
			}
		}
	}
	for _, l := range r.Links {
		if l.Before && l.List == credentials && deleted[l.Owner] != nil {
			uses = append(uses, use{deleted[l.Owner], l.List, l.Member})
		}
	}
	return uses
}

// refused gives the uses that this user has no role for. Where AAP does not say, it is the judge at their turn.
func (s source) refused(uses []use) []use {
	ids := map[string][]string{}
	for _, u := range uses {
		ids[u.target.Kind] = append(ids[u.target.Kind], u.target.ID)
	}
	kindNames := slices.Sorted(maps.Keys(ids))
	usable := make([]map[string]fields, len(kindNames))
	lookup.SideBySide(len(kindNames), func(i int) {
		wanted := distinct.Sorted(ids[kindNames[i]])
		usable[i], _ = s.byIDs(listPath(kindNames[i]), wanted, "role_level", "use_role")
	})
	return slices.DeleteFunc(uses, func(u use) bool {
		rows := usable[slices.Index(kindNames, u.target.Kind)]
		return rows == nil || rows[u.target.ID] != nil
	})
}

// leaveOutRefused spares the undo a request at which it would stop on every try.
func (p *planner) leaveOutRefused() error {
	uses := slices.DeleteFunc(p.uses(), func(u use) bool { return p.isGone(u.target) || p.restores(u.target) })
	for _, u := range p.refused(uses) {
		switch {
		case u.isEssential():
			return fmt.Errorf("%s cannot come back until this user has the Use role on %s", u.by, describe(u.target, ""))
		case u.field == credentials:
			p.Links = slices.DeleteFunc(p.Links, func(l *link) bool {
				return l.linkKey == linkKey{u.by.Ref, u.field, u.target}
			})
		default:
			u.by.Before[u.field] = without(u.by.Before[u.field], u.target.ID)
		}
		p.lose(u.lost())
	}
	return nil
}

// hidesInstanceGroups reports an inventory that has instance groups although its list shows this user none.
func (s source) hidesInstanceGroups(o *object) bool {
	if o.Kind != inventories || o.Before["instance_groups"] != nil {
		return false
	}
	rows, _ := s.byIDs(listPath(inventories), []string{o.ID}, "instance_groups__isnull", "false")
	return len(rows) > 0
}
