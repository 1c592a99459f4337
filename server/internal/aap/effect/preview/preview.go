// Package preview puts a checked write into words: a preview for the window, and
// a prompt for a question that passes through the client.
package preview

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/api"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/check"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/lookup"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/operation"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
)

// Of looks up what a person needs to judge a write. It never fails: what cannot
// be read is named as unknown.
func Of(r *lookup.Reader, session *api.Session, w *check.Write) approval.Preview {
	title, describe := kindOf(w)
	v := newView(r, w)
	for _, text := range w.Warnings {
		v.warn(text)
	}
	describe(v)
	v.inBackground((*view).laterRuns)
	sends := requestLine(r.Context(), session, w)
	if w.Request.Body != nil {
		sends += "\n" + v.bodyText()
	}
	v.add(v.warnOfCiphertext)
	v.add(v.headline)
	return v.finish(approval.Preview{Title: title, Instance: session.Base, Sends: sends})
}

// bodyText is the whole body. Variables that travel as text are shown opened.
func (v *view) bodyText() string {
	var text bytes.Buffer
	visible := v.visible(model.OpenVariables(v.write.Request.Body))
	_ = json.Indent(&text, scrub.Marshal(visible), "", "  ") // it was just encoded
	return text.String()
}

func requestLine(ctx context.Context, session *api.Session, w *check.Write) string {
	target := w.Request.Path
	address, err := session.URL(ctx, w.Request.Path)
	if err == nil {
		_, afterScheme, _ := strings.Cut(address, "://")
		target = afterScheme[max(strings.Index(afterScheme, "/"), 0):]
	}
	if len(w.Request.Query) > 0 {
		target += "?" + w.Request.Query.Encode()
	}
	return w.Op.Method + " " + target
}

// maxPromptIDs bounds the ids that a prompt lists.
const maxPromptIDs = 20

// Prompt passes through the client, so it has only numbers and our own words.
func Prompt(w *check.Write) string {
	title, _ := kindOf(w)
	return promptWith(title, w)
}

func promptWith(title string, w *check.Write) string {
	ids := promptIDs(title, w)
	if len(ids) > maxPromptIDs {
		ids = append(ids[:maxPromptIDs], fmt.Sprintf("and %d more", len(ids)-maxPromptIDs))
	}
	if len(ids) > 0 {
		title += " (" + strings.Join(ids, ", ") + ")"
	}
	sentences := append([]string{title + "."}, w.Warnings...)
	return strings.Join(sentences, " ")
}

func promptIDs(title string, w *check.Write) (ids []string) {
	add := func(what string, id model.ID) {
		if id.Numeric() {
			ids = append(ids, what+" "+string(id))
		}
	}
	sent := w.Sent()
	what := operation.Noun(w.Op.Kind)
	switch {
	case w.Op.Links():
		add(what, w.Op.ID)
		add(operation.Noun(w.Op.Subject()), sent.ID.ID())
	case strings.Contains(title, what):
		add("id", w.Op.ID)
	default:
		add(what, w.Op.ID)
	}
	add("inventory", sent.Inventory.ID())
	add("unified job template", sent.Template.ID())
	add("role definition", sent.RoleDefinition.ID())
	add("user", sent.User.ID())
	add("team", sent.Team.ID())
	add("object id", sent.ObjectID.ID())
	for _, id := range sent.Hosts.IDs() {
		add("host", id)
	}
	for _, job := range sent.Jobs.Rows() {
		add("template", job.Template.ID())
	}
	return ids
}
