package undo

import (
	"slices"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/operation"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
)

func (k *Keeper) deletion(s source, ref Ref) (*snapshot, error) {
	if ref.Kind == "workflow_approval_templates" {
		return k.approvalDeletion(s, ref)
	}
	if !kinds[ref.Kind].restorable {
		return cannot("Undo cannot bring back " + operation.WithArticle(ref.collection()) + ".")
	}
	row, err := s.existing(ref)
	if err != nil {
		return nil, err
	}
	if row["kind"] == "constructed" || row["source"] == "constructed" {
		return cannot("Undo cannot bring back a constructed inventory.")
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
		taken.cannot = whyUnfit(c.objects[ref])
	}
	return taken, err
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
	err = each(slices.Compact(slices.Sorted(slices.Values(ids))), func(_ int, id string) error {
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
	}
	runs := make([]runnable, len(launches))
	err = each(launches, func(i int, o *object) (err error) {
		runs[i], err = c.runnableOf(c.rows[o.Ref])
		return err
	})
	if err != nil {
		return nil, err
	}
	for i, o := range launches {
		dropIgnoredPrompts(kept, o, runs[i])
		k.hideAnswers(kept, o, runs[i])
	}
	return &snapshot{record: kept}, nil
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

// runnable is what a schedule or a node runs.
type runnable struct {
	template fields // nil for what takes no prompts
	survey   fields // nil unless it is turned on
	hidden   bool   // this user cannot read it
}

func (s source) runnableOf(launch fields) (found runnable, err error) {
	kind := map[string]string{"job": templates, "workflow_job": workflows}
	ref := Ref{kind[text(summary(launch, runsField)["unified_job_type"])], text(launch[runsField])}
	if ref.Kind == "" {
		// A cleanup job's schedule takes variables with no prompt for them.
		return runnable{hidden: launch["type"] == "schedule"}, nil
	}
	found.template, err = s.row(ref)
	if forbidden(err) {
		return runnable{hidden: true}, nil
	}
	if found.template["survey_enabled"] == true {
		found.survey, err = s.reader.Fields(ref.path() + surveyField + "/")
	}
	return found, err
}

// prompts has the switch of a template that lets a schedule or a node set each option.
var prompts = map[string]string{
	"inventory": "inventory", "limit": "limit", "scm_branch": "scm_branch", "job_type": "job_type",
	"job_tags": "tags", "skip_tags": "skip_tags", "diff_mode": "diff_mode", "verbosity": "verbosity",
	"execution_environment": "execution_environment", "forks": "forks", "job_slice_count": "job_slice_count",
	"timeout": "timeout", "instance_groups": "instance_groups", credentials: "credential", labels: "labels",
}

// dropIgnoredPrompts takes out the options that a template has stopped prompting for.
// AAP still shows them, but runs without them, and refuses them in a new object.
func dropIgnoredPrompts(kept *record, o *object, runs runnable) {
	if runs.hidden {
		return
	}
	ignored := func(option string) bool {
		return prompts[option] != "" && runs.template["ask_"+prompts[option]+"_on_launch"] != true
	}
	var dropped []string
	for _, field := range sortedKeys(o.Before) {
		value := o.Before[field]
		if value != nil && ignored(field) && !same(field, value, runs.template[field]) {
			o.Before[field] = nil
			dropped = append(dropped, field)
		}
	}
	kept.Links = slices.DeleteFunc(kept.Links, func(l *link) bool {
		refused := l.Owner == o.Ref && l.List == credentials && ignored(l.List)
		if refused && !slices.Contains(dropped, l.List) {
			dropped = append(dropped, l.List)
		}
		return refused
	})
	if answers, _ := o.Before["extra_data"].(fields); runs.template["ask_variables_on_launch"] != true {
		taken := pick(answers, surveyVariables(runs.survey)...)
		if len(taken) < len(answers) {
			o.Before["extra_data"] = taken
			dropped = append(dropped, "variables")
		}
	}
	if len(dropped) > 0 {
		kept.lose("The " + strings.Join(dropped, ", ") + " of " + o.String() + ", which its runs do not use.")
	}
}
