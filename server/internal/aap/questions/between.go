package questions

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/edits"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/lookup"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
)

// maxActivityPages is for each object's history.
const maxActivityPages = 2

// notEdits are the kinds whose entries tell of a launch or of access, and not of how a run goes.
const notEdits = "job,workflow_job,ad_hoc_command,project_update,inventory_update,user,team"

// edit is an activity entry as the answer shows it.
type edit struct {
	Entry     int64             `json:"entry"`
	Time      string            `json:"time"`
	Actor     string            `json:"actor"`
	Operation string            `json:"operation"`
	Kind      string            `json:"kind"`
	Name      string            `json:"name,omitempty"`
	Other     string            `json:"other,omitempty"` // what was attached or detached
	Changes   []approval.Change `json:"changes,omitempty"`
	More      int               `json:"more_changes,omitempty"`
}

type activity struct {
	ID        int64                      `json:"id"`
	Time      time.Time                  `json:"timestamp"`
	Operation string                     `json:"operation"`
	Kind      string                     `json:"object1"`
	OtherKind string                     `json:"object2"`
	Changes   map[string]model.Value     `json:"changes"`
	Summary   map[string]json.RawMessage `json:"summary_fields"` // the actor, and a list of objects for each kind
}

// history is a list of activity entries.
type history struct {
	what, path string
	query      url.Values
	keep       func(activity) bool // nil keeps all
}

// editsBetween lists, oldest first, the edits to what the two runs used.
func (rd *reader) editsBetween(ctx context.Context, a, b *detailedRun) []edit {
	if a.ID > b.ID {
		a, b = b, a
	}
	// A run takes its template's settings when it is created, and its inventory when it starts.
	between := func(until time.Time, more ...string) url.Values {
		pairs := []string{"timestamp__gt", exact(a.Created), "timestamp__lte", exact(until), "order_by", "-id"}
		return filter(append(pairs, more...)...)
	}
	started := cmp.Or(b.Started, b.Created)
	var histories []history
	add := func(what, collection string, id int64, until time.Time) {
		path := fmt.Sprintf("%s/%d/activity_stream/", collection, id)
		if id != 0 && collection != "" && !slices.ContainsFunc(histories, func(h history) bool { return h.path == path }) {
			histories = append(histories, history{what: what, path: path, query: between(until, "not__object1__in", notEdits)})
		}
	}
	for _, r := range []*detailedRun{b, a} {
		add("The template's edits", r.templateCollection(), r.Template, b.Created)
		add("The edits of the inventory, its groups and its hosts", "inventories", r.Inventory, started)
		add("The project's edits", model.Projects, r.Project, started)
	}
	if b.Inventory != 0 {
		// A deleted host is in no inventory's history. Its entry has the inventory as "name-id".
		histories = append(histories, history{
			what: "The deletes of hosts and groups", path: "activity_stream/",
			query: between(started, "operation", "delete", "object1__in", "host,group"),
			keep: func(entry activity) bool {
				return strings.HasSuffix(entry.Changes["inventory"].Text(), "-"+digits(b.Inventory))
			},
		})
	}

	found := make([][]activity, len(histories))
	lookup.SideBySide(len(histories), func(i int) { found[i] = rd.readHistory(ctx, histories[i]) })
	entries := slices.Concat(found...)
	slices.SortFunc(entries, func(x, y activity) int { return cmp.Compare(x.ID, y.ID) })
	return each(slices.CompactFunc(entries, func(x, y activity) bool { return x.ID == y.ID }), rd.edit)
}

func (r *detailedRun) templateCollection() string {
	// A sliced job is a workflow whose template is a job template.
	if workflow, _ := model.Decode[model.WorkflowJob](r.raw); workflow.Sliced {
		return model.JobTemplates
	}
	return model.Object{Type: r.Type}.Runnable().Collection
}

func (rd *reader) readHistory(ctx context.Context, h history) []activity {
	entries, total, err := list[activity](ctx, rd, h.path, h.query, maxActivityPages)
	if !rd.missed(h.what, err) && len(entries) < total {
		rd.note("%s: only the last %d of %d were read; activity_stream_list has them all.", h.what, len(entries), total)
	}
	if h.keep != nil {
		return where(entries, h.keep)
	}
	return entries
}

func (rd *reader) edit(entry activity) edit {
	actor, _ := model.Decode[model.Named](entry.Summary["actor"])
	e := edit{
		Entry: entry.ID, Time: stamp(entry.Time), Actor: cmp.Or(rd.name(actor.Username), "AAP itself"),
		Operation: entry.Operation, Kind: entry.Kind, Name: rd.name(entry.nameOf(entry.Kind, "object1_pk")),
	}
	if entry.OtherKind != "" {
		e.Other = rd.name(entry.OtherKind + " " + entry.nameOf(entry.OtherKind, "object2_pk"))
	}
	if entry.Operation != "update" {
		return e
	}
	for _, field := range slices.Sorted(maps.Keys(entry.Changes)) {
		pair := entry.Changes[field].Items()
		if len(pair) != 2 { // AAP writes "hidden"
			e.Changes = append(e.Changes, approval.Change{Field: field, New: "a hidden value"})
			continue
		}
		for _, change := range edits.Field(rd.rules, field, pair[0].Raw, pair[1].Raw) {
			if edits.IsDocument(field) {
				change.Field = field + "." + change.Field
			}
			e.Changes = append(e.Changes, change)
		}
	}
	return e
}

// nameOf names an object of an entry. One that is deleted is no longer in the summary.
func (a activity) nameOf(kind, idField string) string {
	var objects []model.Named
	_ = json.Unmarshal(a.Summary[kind], &objects) // with none, the changes must do
	id := a.Changes[idField].ID()
	for _, object := range objects {
		if id == "" || id == object.ID {
			return object.Label()
		}
	}
	if name, isText := a.Changes["name"].Raw.(string); isText {
		return name
	}
	return model.Named{ID: id}.Label()
}

// cutEdits first gives up the edits of hosts whose outcome is not shown to have changed, and then the oldest.
func cutEdits(all []edit, hosts []outcomeChange, size int, to *notes) []edit {
	rank := func(e edit) int {
		shown := slices.ContainsFunc(hosts, func(c outcomeChange) bool { return slices.Contains(c.Names, e.Name) })
		if (e.Kind == "host" || strings.HasPrefix(e.Other, "host ")) && !shown {
			return 1
		}
		return 0
	}
	kept := slices.SortedFunc(slices.Values(all), func(a, b edit) int {
		return cmp.Or(rank(a)-rank(b), cmp.Compare(b.Entry, a.Entry))
	})
	kept = first(kept, size, to, "%d more edits are left out; activity_stream_list has them, by timestamp__gte.")
	slices.SortFunc(kept, func(a, b edit) int { return cmp.Compare(a.Entry, b.Entry) })
	shown := size/2 + 1
	for i, e := range kept {
		kept[i].Changes = edits.Cut(e.Changes, shown, width(size))
		kept[i].More = max(len(e.Changes)-shown, 0)
	}
	if slices.ContainsFunc(kept, func(e edit) bool { return e.More > 0 }) {
		to.add("activity_stream_retrieve has more of an entry's changes.")
	}
	return kept
}
