package preview

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/lookup"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/predict"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
	"github.com/aap-mcp/aap-mcp/server/internal/headline"
)

var deleteWarnings = map[string]string{
	"hosts":       "Its variables and facts are deleted with it.",
	"credentials": "Its secrets cannot be read back, so they would have to be entered again.",
	"users":       "The user loses every role and token.",
	"teams":       "Its members lose every role that they have through it.",
	"tokens":      "Whatever uses this token stops working.",
	"jobs":        "Its output and events are deleted with it.",
	"organizations": "Its inventories, credentials, teams, notification templates, labels, " +
		"execution environments and applications are deleted with it, and so is all that is in those inventories. " +
		"Whatever uses one of these objects loses it, and the roles on them end.",
}

var fates = map[predict.Fate]string{
	predict.Deleted:    " deleted with it",
	predict.Uses:       " that use it",
	predict.Orphaned:   " left without an organization",
	predict.LoseStep:   " that lose a step",
	predict.Members:    " in it",
	predict.OfType:     " of this type",
	predict.Emptied:    "Deleted",
	predict.LoseInput:  " that look up a secret through it",
	predict.Unverified: " that it verifies",
	predict.NotCopied:  " not copied",
}

// fateWarnings are for when any object meets the fate.
var fateWarnings = map[predict.Fate]string{
	predict.LoseStep: "A workflow step that ran it will count as failed, " +
		"so its failure and always paths run at once.",
	predict.LoseInput:  "Credentials that look up a secret through it lose that input.",
	predict.Unverified: "Projects whose signatures it verifies will sync with no such check.",
}

const sourcesWarning = "The schedules of its sources are deleted too, and workflow steps that sync one will fail."

// dependentWarnings are for when a list has any object, by the deleted object's collection and the list's label.
var dependentWarnings = map[[2]string]string{
	{model.Projects, "Job templates that use it"}:         "Its job templates lose their playbook, and cannot start.",
	{model.Projects, "Inventory sources deleted with it"}: sourcesWarning,
	{"inventories", "Sources deleted with it"}:            sourcesWarning,

	{model.Projects, "Activations that use it"}: "Its activations are left with no project and no rulebook, " +
		"so no later change to their rules can reach them.",
	{"decision_environments", "Activations that use it"}:     needsForce + "its activations cannot start again.",
	{"eda_credentials", "Activations that use it"}:           needsForce + "its activations may fail to start.",
	{"eda_credentials", "Projects that use it"}:              needsForce + "its projects sync without it.",
	{"eda_credentials", "Decision environments that use it"}: needsForce + "their images are pulled without it.",
	{"eda_credentials", "Event streams that use it"}:         "EDA refuses this while an event stream uses it.",
	{"event_streams", "Activations that use it"}:             "EDA refuses this while an activation uses it.",
}

func (v *view) deletion() {
	object, found := subject[model.Object](v)
	v.place(object)
	switch {
	case !found:
	case v.op.Sub == "":
		v.losses(v.op.Kind, object)
	case v.op.Sub == "survey_spec":
		questions, err := v.reader.Survey(v.op.Object)
		v.known(err, "The survey's questions")
		var variables []string
		for _, question := range questions {
			variables = append(variables, question.Variable)
		}
		v.list("Questions deleted", "", variables)
	case v.op.Kind == "inventory_sources":
		v.dependents(predict.SourceDeletion(v.op.Sub), object)
	}
}

// losses says what the deletion of an object takes with it.
func (v *view) losses(collection string, object model.Object) {
	if v.op.Service == "eda" {
		v.edaLosses(collection, object)
		return
	}
	shared := slices.Contains([]string{"organizations", "users", "teams", "tokens"}, collection)
	reachesController := v.op.Service == "controller" || v.op.Service == "gateway" && shared
	if !reachesController {
		return
	}
	if text := deleteWarnings[collection]; text != "" {
		v.warn(text)
	}
	if collection == "groups" {
		v.inBackground(func(v *view) { v.groupLoss(object) })
	}
	if collection == model.JobTemplates || collection == model.WorkflowTemplates {
		v.names("Labels deleted unless something else has them", "", model.Labels(object.Summary.Labels.First))
	}
	v.inBackground(func(v *view) { v.grants(collection, object) })
	v.names("In groups", "", model.Labels(object.Summary.Groups.First))
	if collection == "workflow_job_template_nodes" && object.Summary.Template.RunType == "workflow_approval" {
		v.warn("Its approvals that are waiting now are denied.")
	}
	if collection == "schedules" {
		v.fact("Runs", object.Summary.Template.Label())
	}
	v.allDependents(predict.Deletion(v.op.Service, collection, object), object)
}

func (v *view) groupLoss(group model.Object) {
	recursive := !v.write.DeletesMember()
	if recursive {
		v.warn("Hosts and child groups that are in no other group are deleted with it.")
	}
	loss, err := predict.GroupDeletion(v.reader, group, recursive)
	if !v.known(err, "Which hosts and groups are deleted or move") {
		return
	}
	v.forHeadline(func(l *lead) { l.deleted += len(loss.Deleted.Hosts) + len(loss.Deleted.Children) })
	v.names("Hosts deleted with it", strconv.Itoa(len(loss.Deleted.Hosts)), loss.Deleted.Hosts)
	v.names("Child groups deleted with it", strconv.Itoa(len(loss.Deleted.Children)), loss.Deleted.Children)
	v.names("Hosts that move up", "to "+strings.Join(loss.Parents, ", "), loss.Moved.Hosts)
	v.names("Child groups that move up", "to "+strings.Join(loss.Parents, ", "), loss.Moved.Children)
}

func (v *view) grants(collection string, object model.Object) {
	const label = "Role assignments deleted with it"
	all, err := predict.Grants(v.reader, collection, object.ID)
	if !v.known(err, label) {
		return
	}
	var lines []string
	for _, grant := range all {
		holder := cmp.Or(grant.Summary.Team.Label(), grant.Summary.User.Label())
		lines = append(lines, holder+": "+grant.Summary.RoleDefinition.Label())
	}
	v.names(label, strconv.Itoa(len(lines)), lines)
}

func (v *view) allDependents(all []predict.Dependents, object model.Object) {
	for _, dependents := range all {
		v.inBackground(func(v *view) { v.dependents(dependents, object) })
	}
}

func (v *view) dependents(dependents predict.Dependents, object model.Object) {
	label := dependents.What + fates[dependents.Fate]
	first, total, err := dependents.Find(v.reader, object)
	if !v.known(err, label) {
		return
	}
	if text := fateWarnings[dependents.Fate]; text != "" && total > 0 {
		v.warn(text)
	}
	if dependents.Fate == predict.Deleted {
		v.forHeadline(func(l *lead) { l.deleted += total })
	}
	if text := dependentWarnings[[2]string{v.op.Kind, label}]; text != "" && total > 0 {
		v.warn(text)
	}
	amount := strconv.Itoa(total)
	if total > len(first) {
		amount += fmt.Sprintf(", of which the first %d are named", len(first))
	}
	v.names(label, amount, model.Labels(first))
}

func (v *view) bulkDelete() {
	var ids []string
	for _, id := range v.sent.Hosts.IDs() {
		ids = append(ids, string(id))
	}
	v.target(headline.Count(len(ids), "host"))
	v.warn("Their variables and facts are deleted with them.")
	rows, err := lookup.All[model.Object](v.reader, "hosts/", "id__in", strings.Join(ids, ","))
	v.known(err, "The hosts' names")
	found := map[string]string{}
	for _, host := range rows {
		found[string(host.ID)] = host.Label() + " (" + host.Summary.Inventory.Label() + ")"
	}
	names := make([]string, len(ids))
	for i, id := range ids {
		names[i] = cmp.Or(found[id], "id "+id)
	}
	v.names("Hosts", strconv.Itoa(len(names)), names)
}
