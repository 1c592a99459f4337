package preview

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/operation"
	"github.com/aap-mcp/aap-mcp/server/internal/headline"
)

// lead gathers what the headline says, beside the title and the target.
type lead struct {
	inventory string // where a run goes, or an object lives
	parent    string // the object whose sub-list the write goes to

	hosts    string // such as "all 12 hosts", in our own words
	module   string
	login    string // the user that a run acts as
	elevated bool

	role, scope string
	everywhere  bool // the role has no scope
	deleted     int  // objects that go with the target

	steps stepTally
}

// forHeadline changes the lead in the order of the preview's parts.
func (v *view) forHeadline(note func(*lead)) { v.add(func(*approval.Preview) { note(v.lead) }) }

func (v *view) headline(p *approval.Preview) {
	verb, _, _ := strings.Cut(p.Title, " ")
	switch op := v.op; {
	case op.Is(operation.JobLaunch, operation.JobRelaunch, operation.AdHoc),
		op.Is(operation.WorkflowLaunch, operation.WorkflowRelaunch, operation.BulkLaunch):
		v.runHeadline(p)
	case v.lead.role != "":
		v.accessHeadline(p).Lead(p, p.Title)
	case op.Is(operation.BulkDelete):
		headline.Of("Delete "+p.Target).Lead(p, "Delete "+p.Target)
	case op.Is(operation.BulkCreate):
		hosts := headline.Count(len(v.sent.Hosts.Items()), "host")
		v.lead.placed(headline.Of("Create "+hosts)).Lead(p, "Create "+hosts)
	case op.Edits() && op.Sub == "" && op.Kind != "settings" && len(p.Changes) > 0:
		sentence, verb := v.editHeadline(p)
		v.lead.placed(sentence).Lead(p, verb)
	case op.Is(operation.Approve) && v.lead.steps.count > 0:
		p.Mode = v.lead.steps.mode()
		steps := headline.Count(v.lead.steps.count, "step")
		if p.Mode == approval.DryRun {
			steps = "a dry run of " + steps
		}
		words := fmt.Sprintf(", which starts %s on %s", steps, v.lead.steps.hostWords())
		headline.Naming(p.Title, "workflow step", p.Target).And(words).Lead(p, verb)
	default:
		v.objectHeadline(p).Lead(p, verb)
	}
}

func (l *lead) placed(s headline.Sentence) headline.Sentence {
	if l.inventory == "" {
		return s
	}
	return s.And(" in %s", l.inventory)
}

func (v *view) objectHeadline(p *approval.Preview) headline.Sentence {
	l := v.lead
	kind := operation.Noun(v.op.Kind)
	noun := operation.Noun(v.op.Subject())
	if !strings.Contains(p.Title, operation.WithArticle(v.op.Subject())) {
		noun = kind
	}
	if v.op.Sub == "survey_spec" {
		return headline.Of(strings.Replace(p.Title, "a survey", "the survey of the "+kind+" %s", 1), p.Target)
	}

	var sentence headline.Sentence
	title, namesParent := strings.CutSuffix(p.Title, " "+operation.WithArticle(v.op.Kind))
	switch {
	case l.parent == "":
		sentence = headline.Naming(p.Title, noun, p.Target)
	case namesParent && v.write.Attaches() && !v.write.DeletesMember():
		sentence = headline.Naming(title, noun, p.Target).And(" the "+kind+" %s", l.parent)
	default:
		sentence = headline.Naming(p.Title, noun, p.Target).And(" in the "+kind+" %s", l.parent)
	}
	if v.op.Kind != "inventories" {
		sentence = l.placed(sentence)
	}
	if l.deleted > 0 && (v.op.Method == http.MethodDelete || v.write.DeletesMember()) {
		sentence = sentence.And(", and " + headline.Count(l.deleted, "object") + " with it")
	}
	return sentence
}

func (v *view) editHeadline(p *approval.Preview) (_ headline.Sentence, verb string) {
	object := "the " + operation.Noun(v.op.Kind) + " %s"
	switch first := p.Changes[0]; {
	case len(p.Changes) > 1:
		return headline.Of("Change "+headline.Count(len(p.Changes), "value")+" of "+object, p.Target), "Change"
	case first.Field == "enabled" && v.sent.Enabled.IsTrue():
		return headline.Of("Enable "+object, p.Target), "Enable"
	case first.Field == "enabled":
		return headline.Of("Disable "+object, p.Target), "Disable"
	case first.Field == "rrule":
		return headline.Of("Change the times of "+object, p.Target), "Change"
	default:
		return headline.Of("Change %s of "+object, first.Field, p.Target), "Change"
	}
}

func (v *view) accessHeadline(p *approval.Preview) headline.Sentence {
	l := v.lead
	sentence := headline.Of("Give %s the role %s", p.Target, l.role)
	if revokes(v.write) {
		sentence = headline.Of("Take from %s the role %s", p.Target, l.role)
	}
	if l.everywhere {
		return sentence.And(" on " + wholePlatform)
	}
	if l.scope != "" {
		return sentence.And(" on %s", l.scope)
	}
	return sentence
}

func (v *view) runHeadline(p *approval.Preview) {
	l := v.lead
	hasSteps := l.steps.count > 0
	p.Mode = cmp.Or(p.Mode, approval.RealRun) // whatever could not be read
	if hasSteps {
		p.Mode = l.steps.mode()
	}
	verb := "Run"
	if p.Mode == approval.DryRun {
		verb = "Dry run"
	}

	var sentence headline.Sentence
	switch {
	case l.module != "":
		sentence = headline.Of(verb+" the module %s", l.module)
	case v.op.Is(operation.BulkLaunch):
		sentence = headline.Of(verb + " " + p.Target)
	case hasSteps || v.op.Is(operation.WorkflowLaunch):
		sentence = headline.Of(verb+" the workflow %s", p.Target)
	default:
		sentence = headline.Of(verb+" %s", p.Target)
	}
	if v.op.Sub == "relaunch" || v.write.First != nil {
		sentence = sentence.And(" again")
	}

	hosts := cmp.Or(l.hosts, unknownHosts)
	if hasSteps {
		hosts = l.steps.hostWords()
		l.inventory = l.steps.soleInventory()
		if !v.op.Is(operation.BulkLaunch) {
			sentence = sentence.And(", " + headline.Count(l.steps.count, "step") + ",")
		}
	}
	sentence = l.placed(sentence.And(" on " + hosts))
	switch {
	case l.elevated && l.login == "":
		sentence = sentence.And(", as root")
	case l.login != "":
		sentence = sentence.And(", as %s", l.login)
	}
	if hosts != unknownHosts {
		size, _, _ := strings.Cut(strings.TrimPrefix(hosts, "all "), " in ") // a button has no room for the inventories
		verb += " on " + size
	}
	sentence.Lead(p, verb)
}
