package undo

import (
	"maps"
	"slices"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/api"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/lookup"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/operation"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
)

// creation is for a write that makes objects. If it attaches them too, attached is that link without their id.
func (k *Keeper) creation(attached *link) (*snapshot, error) {
	find := &sought{Kind: k.ref(k.op.Collection(), "").Kind, Sent: []fields{k.write.Fields}}
	find.Path = k.op.Root + k.op.Path
	switch {
	case k.op.Is(operation.BulkCreate):
		find.Kind = hosts
		find.Path = Ref{inventories, text(k.write.Fields["inventory"])}.path() + "hosts/"
		find.Sent = asRows(k.write.Sent().Hosts.Items())
	case k.op.Subject() == "admins":
		find.Kind = "users"
	case k.op.Subject() == "input_sources":
		find.Kind = "credential_input_sources"
	}
	if _, known := kinds[find.Kind]; !known {
		return cannot("Undo cannot remove " + operation.WithArticle(k.op.Subject()) + ".")
	}
	if k.action != nil {
		find.Was = k.action.subject.ID
	}
	kept := &record{Sought: find}
	if attached != nil {
		kept.Links = []*link{attached}
	}
	return &snapshot{record: kept, complete: func(s source, reply fields) *record {
		rows := []fields{reply}
		if k.op.Is(operation.BulkCreate) {
			rows = asRows(model.ValueOf(reply[hosts]).Items())
			rows = slices.DeleteFunc(rows, func(row fields) bool { return row == nil })
			for _, row := range rows {
				row["inventory"] = k.write.Fields["inventory"] // the reply has its address
			}
		}
		if len(rows) == 0 || rows[0]["id"] == nil {
			return nil
		}
		left := kept.with(rows)
		if find.Kind == "users" && attached != nil { // AAP mirrors that link as a role assignment
			left.addContents(s, find.Kind, reply)
		}
		return left
	}}, nil
}

// with gives the record of a creation that made these rows.
func (r *record) with(rows []fields) *record {
	left := &record{Lost: r.Lost}
	for _, row := range rows {
		ref := Ref{r.Sought.Kind, text(row["id"])}
		if model.CompareIDs(ref.ID, r.Sought.Highest) <= 0 {
			continue // a grant that was there already
		}
		left.Objects = append(left.Objects, &object{
			Ref: ref, Name: nameOf(row), After: stored(ref.Kind, row),
			Was: r.Sought.Was, Modified: text(row["modified"]), Admins: firstAdmins(row),
		})
		for _, attached := range r.Links {
			l := *attached
			if l.Member.ID == "" {
				l.Member = ref
				l.MemberName = nameOf(row)
			} else {
				l.Owner = ref
				l.OwnerName = nameOf(row)
			}
			left.Links = append(left.Links, &l)
		}
	}
	return left
}

// firstAdmins are those whom AAP makes administrators of a new object: its creator, and a credential's owner.
func firstAdmins(row fields) []Ref {
	admins := []Ref{{"users", text(summary(row, "created_by")["id"])}}
	summaries, _ := row["summary_fields"].(fields)
	for _, owner := range asRows(model.ValueOf(summaries["owners"]).Items()) {
		admins = append(admins, Ref{text(owner["type"]) + "s", text(owner["id"])})
	}
	return admins
}

// addContents adds what a new object has come with. After a failed read it
// adds nothing, and an undo then refuses to delete what it does not know.
func (r *record) addContents(s source, kind string, row fields) {
	c := newCapture(s)
	if err := c.take(kind, row, false); err != nil {
		return
	}
	found := c.record()
	if len(r.Objects) == 0 || found.withinLimits() != nil {
		return
	}
	for _, o := range found.Objects {
		if o.Ref == r.Objects[0].Ref {
			r.Objects[0].After = o.Before
		} else if o.deleted() {
			r.Objects = append(r.Objects, &object{
				Ref: o.Ref, Name: o.Name, After: o.Before, Modified: o.Modified, Indirect: isGrant(o.Kind),
			})
		}
	}
	for _, l := range found.Links {
		l.Before = false
		l.After = true
		r.Links = append(r.Links, l)
	}
}

func (k *Keeper) copying(s source) (*snapshot, error) {
	kind := k.op.Kind
	if _, known := kinds[kind]; !known {
		return cannot("Undo cannot remove " + operation.WithArticle(kind) + ".")
	}
	original, err := s.existing(k.target())
	if err != nil {
		return nil, err
	}
	parts, err := s.countParts(k.target())
	if err != nil {
		return nil, err
	}
	if parts > maxEntries {
		return nil, errTooLarge
	}
	sent := stored(kind, original)
	maps.Copy(sent, pick(k.write.Fields, "name"))
	kept := &record{Sought: &sought{Kind: kind, Path: listPath(kind), Sent: []fields{sent}}}
	return &snapshot{record: kept, complete: func(s source, reply fields) *record {
		if reply["id"] == nil {
			return nil
		}
		if parts > 0 { // AAP fills the copy of a workflow or an inventory in the background, all at once
			s.await(func(anew source) bool {
				count, err := anew.countParts(Ref{kind, text(reply["id"])})
				return count > 0 || err != nil
			})
		}
		left := kept.with([]fields{reply})
		left.addContents(s, kind, reply)
		return left
	}}, nil
}

// countParts counts what AAP copies in the background.
func (s source) countParts(ref Ref) (int, error) {
	count := 0
	for _, parts := range kinds[ref.Kind].parts {
		if !slices.Contains([]string{hosts, groups, nodes}, parts.kind) {
			continue
		}
		page, err := lookup.Get[api.Page[model.Named]](s.reader, listPath(parts.kind),
			parts.field, ref.ID, "page_size", "1")
		if err != nil {
			return 0, err
		}
		count += page.Count
	}
	return count, nil
}
