package skills

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

// pageBytes keeps a page within a result's budget, so that nothing is cut from it.
const pageBytes = 30_000

var toolSchema = tool.Object(map[string]*tool.Schema{
	"name": {Type: "string", Description: "The skill; leave out to list them"},
	"file": {Type: "string", Description: "Another of its files than SKILL.md"},
	"page": {Type: "integer", Minimum: new(int64(1))},
}).JSON()

// Tool returns read_skill, for clients that do not know the extension. It is nil while skills are off.
func (l *Library) Tool() *tool.Tool {
	now := l.current.Load()
	if !now.on {
		return nil
	}
	return &tool.Tool{
		Service: "skills", Name: "read_skill", Risk: approval.Read, Schema: toolSchema,
		Description: now.index("Read a skill, the procedure to follow for a task, before starting on that task.",
			func(it *skill) string { return it.Name }),
		Plan: tool.Reading(l.readSkill),
	}
}

func (l *Library) readSkill(_ context.Context, call *tool.Call) (tool.Result, error) {
	var args struct {
		Name string `json:"name"`
		File string `json:"file"`
		Page int    `json:"page"`
	}
	if err := call.Decode(&args); err != nil {
		return tool.Result{}, err
	}
	now := l.current.Load()
	if args.Name == "" && args.File == "" {
		return page(now.contents(), args.Page)
	}
	it, name := now.locate(args.Name) // instructions name skills by URI
	if it == nil {
		it = now.named(args.Name)
	}
	if it == nil {
		return tool.Result{}, fmt.Errorf("no skill is named %.80q; read_skill with no arguments lists them", args.Name)
	}
	f := it.file(cmp.Or(strings.TrimPrefix(args.File, "./"), name, mainFile))
	switch {
	case f == nil:
		return tool.Result{}, fmt.Errorf("%s has no such file; it has %s",
			it.Name, shorten(strings.Join(it.Files, ", "), 2000))
	case !f.isText():
		return tool.Result{}, fmt.Errorf("this file is not text; a client can read it as the resource %s",
			now.uri(it, f.name))
	}
	return page(string(f.data), args.Page)
}

// contents lists the skills with their files.
func (s *shelf) contents() string {
	var text strings.Builder
	for _, it := range s.served {
		fmt.Fprintf(&text, "%s: %s\n  files: %s\n",
			it.Name, shorten(it.Description, maxDescription), strings.Join(it.Files, ", "))
	}
	return cmp.Or(text.String(), "No skill is served.")
}

// page gives one part of a text. The parts, joined, are the text exactly.
func page(text string, number int) (tool.Result, error) {
	number, last := max(number, 1), max(1, (len(text)+pageBytes-1)/pageBytes)
	if number > last {
		return tool.Result{}, fmt.Errorf("the last page is %d", last)
	}
	edge := func(page int) int {
		at := min(page*pageBytes, len(text))
		for at < len(text) && !utf8.RuneStart(text[at]) {
			at--
		}
		return at
	}
	out := tool.Result{Text: cmp.Or(text[edge(number-1):edge(number)], "(The file is empty.)"), Verbatim: true}
	if number < last {
		out.Warning = fmt.Sprintf("Page %d of %d; call again with page %d for more.", number, last, number+1)
	}
	return out, nil
}
