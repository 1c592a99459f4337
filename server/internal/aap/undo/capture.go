package undo

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"sync"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
	"github.com/aap-mcp/aap-mcp/server/internal/rest"
)

// capture reads all that the deletion of some objects takes away: the objects with their
// parts, their links, and the references to them. It is safe for concurrent use.
type capture struct {
	source

	mu       sync.Mutex
	objects  map[Ref]*object
	rows     map[Ref]fields // of the objects that go
	links    map[linkKey]*link
	noGrants bool // this AAP does not list role assignments
}

func newCapture(s source) *capture {
	return &capture{
		source: s, objects: map[Ref]*object{}, rows: map[Ref]fields{}, links: map[linkKey]*link{},
	}
}

// record has what was found, in an order that does not depend on which read came back first.
func (c *capture) record() *record {
	found := &record{}
	for _, o := range c.objects {
		found.Objects = append(found.Objects, o)
	}
	for _, l := range c.links {
		found.Links = append(found.Links, l)
	}
	slices.SortFunc(found.Objects, func(a, b *object) int { return compareRefs(a.Ref, b.Ref) })
	slices.SortFunc(found.Links, func(a, b *link) int {
		return cmp.Or(compareRefs(a.Owner, b.Owner), cmp.Compare(a.List, b.List), compareRefs(a.Member, b.Member))
	})
	return found
}

func compareRefs(a, b Ref) int {
	return cmp.Or(cmp.Compare(a.Kind, b.Kind), model.CompareIDs(a.ID, b.ID))
}

// take captures an object. If it goes as a part, its owner reads the links between the parts.
func (c *capture) take(kindName string, row fields, isPart bool) error {
	o := &object{
		Ref: Ref{kindName, text(row["id"])}, Name: nameOf(row),
		Before: stored(kindName, row), Modified: text(row["modified"]),
	}
	if err := c.add(o, row); err != nil {
		return err
	}
	if isPart && (kindName == hosts || kindName == groups) {
		return nil
	}

	kind := kinds[kindName]
	var reads []func() error
	for _, list := range kind.lists {
		if !model.IsEdge(list) {
			reads = append(reads, func() error { return c.takeList(o, list) })
		}
	}
	if kind.survey {
		reads = append(reads, func() error { return c.takeList(o, surveyField) })
	}
	for _, parts := range kind.parts {
		reads = append(reads, func() error { return c.takeParts(o, parts, row) })
	}
	for _, users := range kind.users {
		reads = append(reads, func() error { return c.takeUsers(o, users) })
	}
	reads = append(reads,
		func() error { return c.takeGrants(o) },
		func() error { return c.takeStructure(o, row) },
	)
	return each(reads, func(_ int, read func() error) error { return read() })
}

var errTooLarge = fmt.Errorf("its snapshot would pass the limit of %s", sizeLimit)

func (c *capture) add(o *object, row fields) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.objects[o.Ref] = o // in place of a mere reference, if it points to another object that goes
	c.rows[o.Ref] = row
	if len(c.objects)+len(c.links) > maxEntries {
		return errTooLarge
	}
	return nil
}

func (c *capture) addLink(list string, owner Ref, ownerName string, member Ref, memberName string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	key := linkKey{owner, list, member}
	c.links[key] = &link{linkKey: key, OwnerName: ownerName, MemberName: memberName, Before: true}
}

func (c *capture) takeList(o *object, list string) error {
	if apart(list) {
		value, err := c.apartValue(o.Ref, list)
		c.mu.Lock()
		defer c.mu.Unlock()
		o.Before[list] = value
		return err
	}
	rows, err := c.source.rows(o.path() + list + "/")
	for _, row := range rows {
		c.addLink(list, o.Ref, o.Name, memberRef(list, row), nameOf(row))
	}
	return unlessNotFound(err) // not every version has every list
}

func memberRef(list string, row fields) Ref {
	if list == labels {
		return labelRef(row)
	}
	return Ref{references[list], text(row["id"])}
}

func (c *capture) related(o *object, to relation) ([]fields, error) {
	filter := to.field
	if to == (relation{sources, "credential"}) {
		filter = credentials
	}
	rows, err := c.source.rows(listPath(to.kind), filter, o.ID)
	if to.field == "input_inventories" && rest.Status(err) == http.StatusBadRequest {
		return nil, nil // this AAP has no constructed inventories
	}
	return rows, unlessNotFound(err)
}

func (c *capture) takeParts(o *object, parts relation, row fields) error {
	if row["kind"] == "smart" {
		return nil // it only points to the hosts of others
	}
	rows, err := c.related(o, parts)
	if err != nil {
		return err
	}
	return each(rows, func(_ int, part fields) error { return c.take(parts.kind, part, true) })
}

// takeUsers captures the links to an object, and the references that AAP empties.
func (c *capture) takeUsers(o *object, users relation) error {
	rows, err := c.related(o, users)
	if err != nil {
		return err
	}
	return each(rows, func(_ int, row fields) error {
		user := Ref{users.kind, text(row["id"])}
		switch {
		case ordered(users.field):
			before, err := c.apartValue(user, users.field)
			c.addReference(user, row, users.field, before, without(before, o.ID))
			return err
		case hasList(users.kind, users.field):
			c.addLink(users.field, user, nameOf(row), o.Ref, o.Name)
		default:
			c.addReference(user, row, users.field, row[users.field], nil)
		}
		return nil
	})
}

// without is an ordered list less one member.
func without(list any, id string) any {
	ids, _ := list.([]any)
	return listOrNil(slices.DeleteFunc(slices.Clone(ids), func(member any) bool { return text(member) == id }))
}

func (c *capture) addReference(user Ref, row fields, field string, before, after any) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.objects[user] == nil {
		c.objects[user] = &object{Ref: user, Name: nameOf(row), Before: fields{}, After: fields{}, Indirect: true}
	}
	if o := c.objects[user]; o.Indirect {
		o.Before[field] = before
		o.After[field] = after
		if field == runsField {
			o.Prompts = pick(row, append(runnable{}.ignored(row), answersField)...)
		}
	}
}

// takeGrants captures the roles that users and teams hold on an object.
func (c *capture) takeGrants(o *object) error {
	kind := kinds[o.Kind]
	if kind.model == "" {
		return nil
	}
	err := each([]string{teamGrants, userGrants}, func(_ int, grants string) error {
		rows, err := c.source.rows(listPath(grants), grantField, o.ID, "content_type__model", kind.model)
		return cmp.Or(err, each(rows, func(_ int, row fields) error { return c.take(grants, row, true) }))
	})
	if !notFound(err) {
		return err
	}
	c.mu.Lock()
	c.noGrants = true
	c.mu.Unlock()
	return each(kind.grantLists, func(_ int, list string) error { return c.takeList(o, list) })
}
