package undo

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
)

func (k *Keeper) isLinkList() bool {
	_, mirrored := mirrors[relation{k.op.Kind, k.op.Sub}]
	return mirrored || hasList(k.op.Kind, k.op.Sub)
}

// linkTo is the link between the object in the path and a member, as the list that undo goes by has it.
func (k *Keeper) linkTo(id string) *link {
	key := linkKey{k.target(), k.op.Sub, Ref{references[k.op.Sub], id}}
	if other, mirrored := mirrors[relation{k.op.Kind, k.op.Sub}]; mirrored {
		key = linkKey{Ref{other.kind, id}, other.field, k.target()}
	}
	return &link{linkKey: key, After: !k.write.Detaches()}
}

// linking reads the list first, since AAP answers alike whether or not the link was there.
func (k *Keeper) linking(s source) (*snapshot, error) {
	if k.op.Sub == labels {
		return k.labeling(s)
	}
	id, err := k.linkedID(s)
	if err != nil {
		return nil, err
	}
	l := k.linkTo(id)
	switch {
	case id == "" && !ordered(l.List):
		return k.creation(l)
	case !model.ID(id).Numeric():
		return cannot("AAP has no request that reverses this one.")
	case ordered(l.List):
		return orderedLinking(s, l)
	}
	member, err := s.name(l)
	if err != nil {
		return nil, err
	}
	kept, err := s.linkChanges(l)
	if err == nil && slices.Contains(kinds[l.Owner.Kind].grantLists, l.List) {
		return granting(s, kept, l, member)
	}
	return &snapshot{record: kept}, err
}

// linkedID is the object that the body names, or "" for one that the write makes.
// A group takes the name of a host that exists for its id.
func (k *Keeper) linkedID(s source) (string, error) {
	if k.write.Attaches() || k.op.Sub != hosts {
		return text(k.write.Fields["id"]), nil
	}
	group, err := s.existing(k.target())
	if err != nil {
		return "", err
	}
	named, err := s.rows(listPath(hosts), "inventory", text(group["inventory"]), "name", text(k.write.Fields["name"]))
	if len(named) == 0 {
		return "", err
	}
	return text(named[0]["id"]), nil
}

// name fills in the names of a link's ends, and gives the member's row. Only a role's row must be read.
func (s source) name(l *link) (member fields, err error) {
	owner, _ := s.row(l.Owner)
	member, err = s.row(l.Member)
	l.OwnerName = nameOf(owner)
	l.MemberName = nameOf(member)
	if l.List != "roles" {
		return member, nil
	}
	summaries, _ := member["summary_fields"].(fields)
	if on := text(summaries["resource_name"]); on != "" {
		l.MemberName += " of " + on
	}
	return member, err
}

// linkChanges keeps those of the links that are not yet as the write leaves them.
func (s source) linkChanges(links ...*link) (*record, error) {
	present, err := s.linked(links)
	kept := &record{}
	for _, l := range links {
		l.Before = present[l.linkKey] != nil
		if l.Before != l.After {
			kept.Links = append(kept.Links, l)
		}
	}
	return kept, err
}

func orderedLinking(s source, l *link) (*snapshot, error) {
	before, err := s.apartValue(l.Owner, l.List)
	owner, _ := s.row(l.Owner) // only for its name
	ids, _ := before.([]any)
	id := json.Number(l.Member.ID)
	after := before
	if !l.After {
		after = without(before, l.Member.ID)
	} else if !slices.Contains(ids, any(id)) {
		after = append(slices.Clone(ids), id)
	}
	edited := object{Ref: l.Owner, Name: nameOf(owner), Before: fields{l.List: before}, After: fields{l.List: after}}
	return &snapshot{record: &record{Objects: changed(edited)}}, err
}

func (k *Keeper) labeling(s source) (*snapshot, error) {
	label := k.write.Fields
	query := []string{"name", text(label["name"]), "organization", text(label["organization"])}
	if k.write.Attaches() {
		query = []string{"id", text(label["id"])}
	}
	known, err := s.rows(listPath(labels), query...)
	switch {
	case err != nil:
		return nil, err
	case len(known) > 0:
		label = known[0]
	case k.write.Attaches():
		return nil, errGone
	}
	owner, _ := s.row(k.target()) // only for its name
	l := k.linkTo(labelRef(label).ID)
	l.OwnerName = nameOf(owner)
	l.MemberName = strings.TrimSpace(nameOf(label))
	kept, err := s.linkChanges(l)
	if err != nil || len(known) == 0 || l.Before || !l.After || k.action != nil {
		return &snapshot{record: kept}, err
	}
	users, err := s.rows(listPath(runnables), labels, text(label["id"]))
	if err != nil || len(users) == 0 {
		kept.lose("The " + describe(l.Member, l.MemberName) + " itself, if nothing else uses it: " +
			"AAP deletes a label with its last use.")
	}
	return &snapshot{record: kept}, nil
}

// granting is for a link of the older API for roles, which AAP mirrors as a role assignment. It does not
// mirror the other way, and access goes by the assignment. So the link counts only if an assignment changes.
func granting(s source, kept *record, l *link, member fields) (*snapshot, error) {
	holder := l.Member
	on := l.Owner
	if l.List == "roles" {
		summaries, _ := member["summary_fields"].(fields)
		holder = l.Owner
		on = Ref{kindOfModel(text(summaries["resource_type"])), text(summaries["resource_id"])}
	}
	if on.Kind == "" {
		return &snapshot{record: kept}, nil
	}
	field := strings.TrimSuffix(holder.Kind, "s")
	kind := "role_" + field + "_assignments"
	read := func(s source) ([]fields, error) {
		return s.rows(listPath(kind), field, holder.ID, grantField, on.ID, "content_type__model", kinds[on.Kind].model)
	}
	before, err := read(s)
	if err != nil {
		return &snapshot{record: kept}, unlessNotFound(err)
	}
	return &snapshot{record: kept, complete: func(s source, _ fields) *record {
		after, err := read(s)
		if err != nil {
			return nil
		}
		differing := lacking(before, after)
		if l.After {
			differing = lacking(after, before)
		}
		left := &record{}
		if len(differing) > 0 || l.After && len(before) == 0 {
			left.Links = kept.Links
		}
		for _, row := range differing {
			o := &object{Ref: Ref{kind, text(row["id"])}, Name: nameOf(row), Indirect: l.Before != l.After}
			if l.After {
				o.After = stored(kind, row)
			} else {
				o.Before = stored(kind, row)
			}
			left.Objects = append(left.Objects, o)
		}
		return left
	}}, nil
}

// lacking gives the rows that others lack.
func lacking(rows, others []fields) []fields {
	return slices.DeleteFunc(slices.Clone(rows), func(row fields) bool {
		return slices.ContainsFunc(others, func(other fields) bool { return other["id"] == row["id"] })
	})
}

// association is the gateway's way to link, which takes several members at once.
func (k *Keeper) association(s source) (*snapshot, error) {
	list, verb, _ := strings.Cut(k.op.Sub, "/")
	var links []*link
	for _, id := range k.write.Sent().Instances.IDs() {
		if !id.Numeric() {
			return nil, errGone
		}
		key := linkKey{k.target(), list, k.ref("users", string(id))}
		links = append(links, &link{linkKey: key, After: verb == "associate"})
	}
	kept, err := s.linkChanges(links...)
	return &snapshot{record: kept}, err
}
