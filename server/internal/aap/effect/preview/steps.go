package preview

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/check"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/lookup"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/predict"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
)

// A level is the workflow or the bulk launch that holds some steps.
type level struct {
	prefix string         // the number of the step that it is, if any, such as "2."
	first  string         // the words for when its first steps run, or for the workflow that they follow
	outer  predict.Values // what it hands to its steps
	opens  bool           // the steps of a workflow in it are listed, and not only named
}

var edgeWords = map[predict.Edge]string{
	predict.OnSuccess: "if %s succeeds", predict.OnFailure: "if %s fails", predict.Always: "after %s",
}

func (l level) when(step predict.Step) string {
	words := make([]string, len(step.When))
	for i, trigger := range step.When {
		switch {
		case trigger.Edge == predict.First:
			words[i] = l.first
		case trigger.After == predict.Inner:
			words[i] = fmt.Sprintf(edgeWords[trigger.Edge], l.first)
		default:
			words[i] = fmt.Sprintf(edgeWords[trigger.Edge], l.prefix+strconv.Itoa(trigger.After+1))
		}
	}
	if step.Converges {
		return strings.Join(words, " and ")
	}
	return strings.Join(words, ", ")
}

func (v *view) listSteps(label, first string, steps []predict.Step, outer predict.Values) {
	lines, err := v.numbered(steps, level{first: first, outer: outer, opens: true})
	v.list(label, "", lines)
	v.lead.steps.unknownIf(err != nil)
	v.known(err, "Where or with what some of the steps run")
	if slices.ContainsFunc(steps, func(s predict.Step) bool { return s.Runs.Collection == model.CleanupTemplates }) {
		v.warn(check.CleanupWarning)
	}
}

func (v *view) numbered(steps []predict.Step, in level) ([]string, error) {
	lines := make([][]string, len(steps))
	errs := make([]error, len(steps))
	lookup.SideBySide(len(steps), func(i int) {
		number := fmt.Sprintf("%s%d.", in.prefix, i+1)
		lines[i], errs[i] = v.stepLines(steps[i], number, in)
		if when := in.when(steps[i]); when != "" {
			lines[i][0] = when + ": " + lines[i][0]
		}
		lines[i][0] = number + " " + lines[i][0]
	})
	return slices.Concat(lines...), cmp.Or(errs...)
}

var stepKinds = map[string]string{
	model.CleanupTemplates: "cleanup job", model.Projects: "project sync",
	model.InventorySources: "inventory sync", model.Approvals: "approval", "": "unknown kind",
}

// stepLines describes a step in its first line. Any others are the steps inside it.
func (v *view) stepLines(step predict.Step, number string, in level) ([]string, error) {
	name := step.Runs.Name
	if name == "" {
		return []string{"nothing (it has no template)"}, nil
	}
	variables := note("variables", v.pairs(step.Own().Variables)...)
	tally := &v.lead.steps
	if step.Runs.Collection != model.WorkflowTemplates || !in.opens {
		tally.add(func() { tally.count++ })
	}
	if !step.Runs.TakesOptions() {
		if step.Runs.Collection != model.Approvals {
			tally.add(func() { tally.other++ })
		}
		tally.unknownIf(step.Runs.Collection == "")
		syncs, err := v.syncNote(step.Runs)
		return []string{name + " (" + stepKinds[step.Runs.Collection] + ")" + syncs + variables}, err
	}
	template, run, err := predict.StepStart(v.reader, step, in.outer)
	if err != nil {
		return []string{name + variables}, err
	}
	notes := startNotes(run)
	variables = note("variables", v.pairs(run.OwnVariables)...)

	if step.Runs.Collection == model.WorkflowTemplates {
		// It hands all of its variables to its steps, so those that are not shown further up are shown here.
		inner := maps.Clone(run.Variables)
		maps.DeleteFunc(inner, func(name string, _ any) bool {
			_, isOuter := in.outer.Variables[name]
			return isOuter && !slices.Contains(run.IgnoredVariables, name)
		})
		variables = note("variables", v.pairs(inner)...)
		nodes, err := v.reader.Nodes(step.Runs.Path())
		members := strings.Join(model.Labels(nodes), ", ")
		lines := []string{fmt.Sprintf("%s (workflow of %s)%s", name, members, notes+variables)}
		if err != nil || !in.opens {
			tally.unknownIf(true)
			lines[0] += v.ciphertextNote(run)
			return lines, err
		}
		nested := level{prefix: number, first: "at its start", outer: run.Values}
		innerLines, err := v.numbered(predict.Steps(nodes), nested)
		return append(lines, innerLines...), err
	}

	tally.add(func() {
		tally.unknown = tally.unknown || !run.KnowsHosts()
		if run.JobType.Text == "check" && run.Knows("job_type") {
			tally.dry++
		} else {
			tally.other++
		}
	})
	where := unknownHosts
	if run.KnowsHosts() {
		where, err = v.whereItRuns(run.Options, step.Runs.Path())
	}
	credentials, credentialsErr := v.credentialNotes(template.Template, step)
	notes += v.ciphertextNote(run) + credentials + variables
	line := fmt.Sprintf("%s (%s), %s on %s%s", name, template.Playbook, modeOf(run.Options), where, notes)
	return []string{line}, cmp.Or(err, credentialsErr)
}

// ciphertextNote names the passwords that reach a step still encrypted.
func (v *view) ciphertextNote(run predict.Started) string {
	tally := &v.lead.steps
	tally.add(func() { tally.ciphertext = tally.ciphertext || len(run.Ciphertext) > 0 })
	return note("GETS ONLY THE CIPHERTEXT OF", run.Ciphertext...)
}

// warnOfCiphertext comes after all the steps.
func (v *view) warnOfCiphertext(p *approval.Preview) {
	if v.lead.steps.ciphertext {
		p.Warnings = append(p.Warnings, "A survey's password reaches a nested workflow still encrypted, so its "+
			"playbooks get the wrong value. To mend that, add the password to that workflow's own survey.")
	}
}

// startNotes says what a step goes by, and what it was given in vain.
func startNotes(run predict.Started) string {
	var notes string
	for _, name := range run.Ignored {
		notes += "; IGNORES THE " + strings.ToUpper(model.OptionWords[name])
	}
	return notes + note("IGNORES THE VARIABLES", run.IgnoredVariables...) +
		note("the workflow replaces its own", run.Replaced...) + note("not known:", run.Unsure...) +
		note("scm_branch", run.Branch.Text) + note("job_tags", run.JobTags.Text) + note("skip_tags", run.SkipTags.Text)
}

func (v *view) credentialNotes(template model.Template, step predict.Step) (string, error) {
	notes := note("credentials", slices.Sorted(slices.Values(model.Labels(template.Summary.Credentials)))...)
	if !template.AskCredentials {
		return notes, nil
	}
	own, err := v.ownCredentials(step)
	return notes + note("its own credentials", own...), err
}

func (v *view) ownCredentials(step predict.Step) (names []string, err error) {
	if step.CredentialsPath != "" {
		rows, err := lookup.All[model.Object](v.reader, step.CredentialsPath)
		return model.Labels(rows), err
	}
	for _, id := range step.Credentials {
		credential, failure := lookup.ByID[model.Object](v.reader, "credentials", id)
		names = append(names, labelOrID(credential, id))
		err = cmp.Or(err, failure)
	}
	return names, err
}

func note(label string, values ...string) string {
	if text := strings.Join(values, ", "); text != "" {
		return "; " + label + " " + text
	}
	return ""
}

// sample names a few hosts. The checksum makes a change among the rest show.
func sample(names []string) string {
	const few = 5
	if len(names) > few {
		first := strings.Join(names[:few], ", ")
		return fmt.Sprintf(": %s and %d more (checksum %x)", first, len(names)-few, checksum(names)[:4])
	}
	return strings.TrimSuffix(": "+strings.Join(names, ", "), ": ")
}
