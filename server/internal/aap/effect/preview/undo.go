package preview

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/api"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/check"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/lookup"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/operation"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/undo"
	"github.com/aap-mcp/aap-mcp/server/internal/headline"
)

func undoTitle(w *check.Write, action *undo.Action) string {
	object := operation.WithArticle(action.Kind())
	switch {
	case action.Verb == undo.Create:
		return "Bring back " + object
	case action.Verb == undo.Delete:
		return "Delete " + object
	case action.Verb == undo.Link:
		return "Put back a link of " + object
	case action.Verb == undo.Unlink:
		return "Remove a link of " + object
	case w.Op.Method == http.MethodDelete && w.Op.Sub == "":
		return "Remove " + object
	case w.Op.Method == http.MethodDelete:
		return "Remove the survey of " + object
	case w.Op.Is(operation.SurveyEdit):
		return "Put back the survey of " + object
	case w.Op.Sub != "":
		return "Put back the approval of " + object
	}
	return "Put back the values of " + object
}

// UndoPrompt is Prompt for one request of an undo.
func UndoPrompt(w *check.Write, action *undo.Action) string {
	return promptWith(undoTitle(w, action), w)
}

// OfUndoPart is Of for one request of an undo. It reads nothing, so it is the same at the request's turn.
func OfUndoPart(r *lookup.Reader, session *api.Session, w *check.Write, action *undo.Action) approval.Preview {
	v := newView(r, w)
	for _, text := range w.Warnings {
		v.warn(text)
	}
	if action.Verb == undo.Edit {
		changes := v.diff(action.Replaces, w.Fields)
		v.changes(changes)
		if len(changes) == 0 {
			v.fact("Changes", "only comments or layout")
		}
	}
	p := approval.Preview{
		Title: undoTitle(w, action), Target: action.Target, Instance: session.Base,
		Sends: requestLine(r.Context(), session, w), Undo: action.Loses,
	}
	if p.Undo.Extent == "" {
		p.Undo.Extent = approval.Fully
	}
	if w.Request.Body != nil {
		p.Sends += "\n" + v.bodyText()
	}
	p = v.finish(p)
	headline.Titled(&p, operation.Noun(action.Kind()))
	if action.Verb == undo.Link || action.Verb == undo.Unlink {
		verb, _, _ := strings.Cut(p.Title, " a link")
		headline.Of(verb+" the link %s", p.Target).Lead(&p, p.Verb)
	}
	return p
}

// OfUndo completes the preview of all the requests of an undo.
func OfUndo(p approval.Preview, reversal *undo.Reversal) approval.Preview {
	if len(reversal.Lost) > 0 {
		p.Warnings = slices.Insert(p.Warnings, 0, "Some of what the change replaced does not come back.")
		p.Facts = slices.Insert(p.Facts, 0, approval.Fact{Label: "Does not come back", Items: reversal.Lost})
	}
	undoHeadline(reversal.Actions).Lead(&p, "Undo the change")
	return p
}

// undoHeadline counts the objects by what becomes of them. The links of one that comes or goes are not worth a word.
func undoHeadline(actions []*undo.Action) headline.Sentence {
	byVerb := map[undo.Verb][]*undo.Action{}
	counted := map[string]bool{}
	for _, verb := range []undo.Verb{undo.Create, undo.Delete, undo.Edit} {
		for _, action := range actions {
			if action.Verb == verb && !counted[action.Subject()] {
				counted[action.Subject()] = true
				byVerb[verb] = append(byVerb[verb], action)
			}
		}
	}
	linksCount := len(byVerb[undo.Create])+len(byVerb[undo.Delete]) == 0
	for _, action := range actions {
		if linksCount && (action.Verb == undo.Link || action.Verb == undo.Unlink) {
			byVerb[action.Verb] = append(byVerb[action.Verb], action)
		}
	}

	sentence := headline.Of("Undo a change:")
	separator := " "
	for _, verb := range []undo.Verb{undo.Create, undo.Delete, undo.Edit, undo.Link, undo.Unlink} {
		if some := byVerb[verb]; len(some) > 0 {
			words, names := undoPhrase(some, len(byVerb) > 2)
			sentence = sentence.And(separator+undoVerbs[verb]+" "+words, names...)
			separator = ", "
		}
	}
	return sentence
}

var undoVerbs = map[undo.Verb]string{
	undo.Create: "bring back", undo.Delete: "delete", undo.Edit: "restore",
	undo.Link: "put back", undo.Unlink: "remove",
}

// undoPhrase names the objects of some actions that have one verb.
func undoPhrase(actions []*undo.Action, brief bool) (words string, names []string) {
	first := actions[0]
	noun := operation.Noun(first.Kind())
	mixed := slices.ContainsFunc(actions, func(other *undo.Action) bool { return other.Kind() != first.Kind() })
	isLink := first.Verb == undo.Link || first.Verb == undo.Unlink
	switch {
	case isLink && len(actions) == 1 && !brief:
		return "the link %s", []string{strings.ReplaceAll(first.Target, `"`, "")}
	case isLink:
		return headline.Count(len(actions), "link"), nil
	case brief && mixed:
		return headline.Count(len(actions), "object"), nil
	case mixed:
		return "the " + noun + " %s and " + fmt.Sprint(len(actions)-1) + " more", []string{first.Target}
	case len(actions) == 1 && !brief:
		return "the " + noun + " %s", []string{first.Target}
	}
	return headline.Count(len(actions), noun), nil
}
