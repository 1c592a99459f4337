package undo

import (
	"cmp"
	"slices"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/operation"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
	"github.com/aap-mcp/aap-mcp/server/internal/distinct"
)

func (k *Keeper) deletion(s source, ref Ref) (*snapshot, error) {
	if ref.Kind == "workflow_approval_templates" {
		return k.approvalDeletion(s, ref)
	}
	if why := whyNotRestored(ref, nil); why != "" {
		return cannot(why)
	}
	row, err := s.existing(ref)
	if err != nil {
		return nil, err
	}
	if why := whyNotRestored(ref, row); why != "" {
		return cannot(why)
	}
	c := newCapture(s)
	if ref.Kind == groups && !k.write.DeletesMember() { // taken off its inventory, a group goes alone
		err = c.takeGroupTree(row)
	} else {
		err = c.take(ref.Kind, row, false)
	}
	if err != nil {
		return nil, err
	}
	taken, err := k.deleted(c)
	if err == nil {
		taken.cannot = cmp.Or(whyUnfit(c.objects[ref]), taken.cannot)
	}
	return taken, err
}

// whyNotRestored is for a kind of object that undo does not bring back, and otherwise "". row may be nil.
func whyNotRestored(ref Ref, row fields) string {
	switch {
	case !kinds[ref.Kind].restorable:
		return "Undo cannot bring back " + operation.WithArticle(ref.collection()) + "."
	case row["kind"] == "constructed" || row["source"] == "constructed":
		return "Undo cannot bring back a constructed inventory."
	}
	return ""
}

// whyUnfit says why AAP would not take a deleted object as it was, or gives "".
func whyUnfit(o *object) string {
	if field := cannotEmpty(o.Kind, o.Before); field != "" && o.Kind == templates {
		return "AAP cannot make " + o.String() + " again, since it has no " + field + "."
	}
	return ""
}

func (k *Keeper) hostsDeletion(s source) (*snapshot, error) {
	var ids []string
	for _, id := range k.write.Sent().Hosts.IDs() {
		ids = append(ids, string(id))
	}
	if len(ids) > maxEntries {
		return nil, errTooLarge
	}
	rows, err := s.byIDs(listPath(hosts), ids)
	if err != nil {
		return nil, err
	}
	c := newCapture(s)
	err = each(distinct.Sorted(ids), func(_ int, id string) error {
		if rows[id] == nil {
			return errGone
		}
		return c.take(hosts, rows[id], false)
	})
	if err != nil {
		return nil, err
	}
	return k.deleted(c)
}

// approvalDeletion leaves the approval's node empty.
func (k *Keeper) approvalDeletion(s source, ref Ref) (*snapshot, error) {
	rows, err := s.rows(listPath(nodes), runsField, ref.ID)
	kept := &record{}
	for _, row := range rows {
		kept.Objects = append(kept.Objects, &object{
			Ref: Ref{nodes, text(row["id"])}, Name: nameOf(row),
			Before: pick(stored(nodes, row), approvalField), After: fields{approvalField: nil},
		})
	}
	return &snapshot{record: kept}, err
}

// deleted makes a snapshot of a capture, less what cannot come back.
func (k *Keeper) deleted(c *capture) (*snapshot, error) {
	kept := c.record()
	adopted, err := c.adoptions(kept)
	if err != nil {
		return nil, err
	}
	kept.Links = append(kept.Links, adopted...)
	if c.noGrants {
		kept.lose("The roles that were granted on it, which this AAP does not list by object.")
	}

	var launches []*object
	for _, o := range kept.Objects {
		if o.deleted() && (o.Kind == schedules || o.Kind == nodes) {
			launches = append(launches, o)
		}
		if o.deleted() {
			loseUnrestorable(kept, o, c.rows[o.Ref])
		}
		if o.deleted() && c.hidesInstanceGroups(o) {
			kept.lose("The instance groups of " + o.String() + ", which this user may not see.")
		}
	}
	runs := make([]runnable, len(launches))
	err = each(launches, func(i int, o *object) (err error) {
		runs[i], err = c.runnableOf(o, c.rows[o.Ref])
		return err
	})
	if err != nil {
		return nil, err
	}
	taken := &snapshot{record: kept}
	for i, o := range launches {
		o.Unused = runs[i].unused(o.Before, kept.hasCredentials(o.Ref))
		if len(o.Unused) > 0 {
			taken.atRisk = append(taken.atRisk, lostOptions(o, o.Unused))
		}
		k.hideAnswers(kept, o, runs[i])
	}
	for _, u := range c.refused(kept.uses()) {
		taken.atRisk = append(taken.atRisk, u.lost())
		if u.isEssential() {
			taken.cannot = "This user could not make it again, with no Use role on " + describe(u.target, "") + "."
		}
	}
	return taken, nil
}

// loseUnrestorable names what a new object cannot be given.
func loseUnrestorable(kept *record, o *object, row fields) {
	if row["ansible_facts_modified"] != nil {
		kept.lose("The hosts' stored facts, until a job gathers them again.")
	}
	ran := row["last_job"] != nil || row["last_job_run"] != nil
	if ran {
		kept.lose("The links from past runs. The runs themselves stay.")
	}
	if ran && o.Kind == sources || o.Kind == hosts && row["has_inventory_sources"] == true {
		kept.lose("Which inventory source brought in which host or group, until the next sync.")
	}
	if text(row["webhook_service"]) != "" {
		kept.lose("The webhook key and address of " + o.String() + ": AAP makes new ones.")
	}
	if text(row["host_config_key"]) != "" {
		kept.lose("The callback address of " + o.String() + ", which holds its id.")
	}
	if survey, has := o.Before[surveyField].(fields); has {
		o.Before[surveyField] = withoutLostDefaults(kept, o, survey, nil)
	}

	summaries, _ := row["summary_fields"].(fields)
	for _, credential := range asRows(model.ValueOf(summaries[credentials]).Items()) {
		key := linkKey{o.Ref, credentials, Ref{credentials, text(credential["id"])}}
		listed := slices.ContainsFunc(kept.Links, func(l *link) bool { return l.linkKey == key })
		if o.Kind == templates && !listed {
			kept.lose("The " + describe(key.Member, nameOf(credential)) + ", which this user may not use.")
		}
	}
}
