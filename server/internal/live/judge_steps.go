package main

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/approval"
)

// A step is one line of a workflow's preview, such as
// "2.1. if 1 succeeds: Deploy (deploy.yml), real run on 2 of 5 hosts in Lab: a, b; variables size: 1".
type step struct {
	number    string
	when      string
	name      string // a template is in a workflow of this world only once
	isJob     bool
	ignored   []string // variables
	encrypted []string // the variables of which it gets the ciphertext
	promise
}

var (
	stepLine  = regexp.MustCompile(`^([\d.]+)\. ([^:]+): (\S+)(.*)$`)
	stepJob   = regexp.MustCompile(`^ \(\S*\), (.*?) on (?:(.*?) hosts in ([^:; ]+)([^:;]*)(?:: ([^;]*))?|hosts that)`)
	moreHosts = regexp.MustCompile(` and \d+ more.*`)
	trigger   = regexp.MustCompile(`^(if|after) ([\d.]+|the inner workflow)(?: (succeeds|fails))?$`)
)

func parseSteps(lines []string) (steps []step) {
	for _, line := range lines {
		parts := stepLine.FindStringSubmatch(line)
		if parts == nil {
			continue // a run of it then counts as not shown
		}
		s := step{number: parts[1], when: parts[2], name: parts[3]}
		s.inherits = true
		s.variables = map[string]string{}
		s.options = map[string]string{"job_tags": "", "skip_tags": ""}
		if job := stepJob.FindStringSubmatch(parts[4]); job != nil {
			s.isJob = true
			s.mode = modeIn(job[1])
			s.amount = job[2] + job[4]
			s.options["inventory"] = job[3]
			s.more = moreHosts.MatchString(job[5])
			s.hosts = strings.Fields(strings.ReplaceAll(moreHosts.ReplaceAllString(job[5], ""), ",", ""))
		}
		for note := range strings.SplitSeq(parts[4], "; ") {
			s.addNote(note)
		}
		steps = append(steps, s)
	}
	return steps
}

func (s *step) addNote(note string) {
	label, values, _ := strings.Cut(note, " ")
	switch {
	case label == "job_tags", label == "skip_tags":
		s.options[label] = values
	case label == "variables":
		addPairs(s.variables, strings.Split(values, ", "))
	case strings.HasPrefix(note, "not known: "):
		s.unsure = append(s.unsure, strings.Split(strings.TrimPrefix(note, "not known: "), ", ")...)
	case strings.HasPrefix(note, "GETS ONLY THE CIPHERTEXT OF "):
		s.encrypted = strings.Split(strings.TrimPrefix(note, "GETS ONLY THE CIPHERTEXT OF "), ", ")
	case strings.HasPrefix(note, "IGNORES THE VARIABLES "):
		s.ignored = strings.Split(strings.TrimPrefix(note, "IGNORES THE VARIABLES "), ", ")
	}
}

var stepNumbers = regexp.MustCompile(`(^|if |after )(\d)`)

// numberedBelow makes the lines of a schedule's workflow those of a step with the number 1.
func numberedBelow(lines []string) (renumbered []string) {
	for _, line := range lines {
		renumbered = append(renumbered, stepNumbers.ReplaceAllString(line, "${1}1.$2"))
	}
	return renumbered
}

// steps judges the runs of a workflow by the lines whose numbers follow prefix. With
// whole, the lines are all its steps. Otherwise they are those that follow an approval.
func (j *judge) steps(all []step, prefix string, workflow *record, outer promise, whole bool) {
	lines := where(all, func(s step) bool {
		rest, below := strings.CutPrefix(s.number, prefix)
		return below && !strings.Contains(rest, ".")
	})
	ran := map[string]*record{}
	for _, run := range workflow.steps {
		at := slices.IndexFunc(lines, func(s step) bool { return s.name == run.Name })
		if at >= 0 {
			ran[lines[at].number] = run
			j.step(all, lines[at], run, outer)
		} else if whole {
			j.fault("not shown: %s ran in %s", run.Name, workflow.Name)
		}
	}
	for _, line := range lines {
		due, isKnown := isDue(line.when, lines, ran)
		started := ran[line.number] != nil
		if isKnown && line.name != "nothing" && due != started && (whole || due) {
			j.fault("step %s (%s: %s) was due: %t, but ran: %t", line.number, line.when, line.name, due, started)
		}
	}
}

func (j *judge) step(all []step, line step, run *record, outer promise) {
	p := line.promise
	p.variables = map[string]string{}
	maps.Copy(p.variables, outer.variables)
	maps.DeleteFunc(p.variables, func(name, _ string) bool { return slices.Contains(line.ignored, name) })
	maps.Copy(p.variables, line.variables)
	p.unsure = slices.Concat(p.unsure, outer.unsure, line.encrypted)
	opened := slices.ContainsFunc(all, func(s step) bool { return strings.HasPrefix(s.number, line.number+".") })
	switch {
	case run.isWorkflow() && opened:
		j.steps(all, line.number+".", run, p, true)
	case line.isJob && !run.couldNotStart():
		j.job(run, p)
		j.ciphertext(run, line.encrypted)
	}
}

// ciphertext judges which variables a job got still encrypted. AWX masks those that it will decrypt.
func (j *judge) ciphertext(job *record, shown []string) {
	var real []string
	for name, value := range variablesIn(job.ExtraVars) {
		if strings.HasPrefix(show(value), "$encrypted$UTF8$") {
			real = append(real, name)
		}
	}
	j.sameNames("the encrypted variables of "+job.Name, shown, real)
}

// isDue works out whether a step had to run, from how the others ended.
func isDue(when string, lines []step, ran map[string]*record) (due, isKnown bool) {
	all := strings.Contains(when, " and ")
	conditions := strings.Split(strings.ReplaceAll(when, " and ", ", "), ", ")
	met := 0
	for _, condition := range conditions {
		parts := trigger.FindStringSubmatch(condition)
		if parts == nil { // such as "at the start"
			met++
			continue
		}
		at := slices.IndexFunc(lines, func(s step) bool { return s.number == parts[2] })
		if at < 0 || lines[at].name == "nothing" {
			return false, false
		}
		earlier := ran[parts[2]]
		if earlier != nil && (parts[3] == "" || parts[3] == "succeeds" == (earlier.Status == "successful")) {
			met++
		}
	}
	return met == len(conditions) || met > 0 && !all, true
}

// A decision is an approval that was given or denied.
type decision struct {
	question approval.Request
	around   []*record // the workflows that hold it, outermost first
}

// decided judges what ran after an approval, once the whole workflow has ended.
func (j *judge) decided(d decision) {
	p := d.question.Preview
	inner := d.around[len(d.around)-1]
	j.steps(parseSteps(factOf(p, "Runs next").Items), "", inner, promise{variables: variablesShown(p, "Variables")}, false)
	if len(d.around) == 1 {
		return
	}
	if factOf(p, "Outer workflow").Value == "" {
		j.fault("not shown: the approval in %s is inside another workflow", inner.Name)
	}
	outer := promise{variables: variablesShown(p, "Its variables")}
	j.steps(parseSteps(factOf(p, "Then it runs").Items), "", d.around[len(d.around)-2], outer, false)
}
