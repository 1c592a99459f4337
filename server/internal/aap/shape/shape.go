// Package shape makes AAP's replies small: rows for lists, an object's own
// fields for details, and tails for logs.
package shape

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"path"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/api"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/eda"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/runlog"
	"github.com/aap-mcp/aap-mcp/server/internal/rest"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

// Read sends a read and shapes its reply. selected names the fields wanted.
func Read(ctx context.Context, s *api.Session, r api.Request, selected []string) (tool.Result, error) {
	rules := scrub.RulesOf(ctx)
	if err := Check(rules, r); err != nil {
		return tool.Result{}, err
	}
	controller := strings.HasPrefix(r.Path, api.Controller)
	if run, ok := strings.CutSuffix(r.Path, "/stdout/"); ok && controller {
		return readOutput(ctx, s, run+"/", r.Query)
	}
	if eda.WantsExcerpt(r) {
		return readActivationLog(ctx, s, r)
	}
	reply, err := s.Do(ctx, withoutMaxPageSize(r))
	if err != nil {
		return tool.Result{}, err
	}
	body := withLinks(s.Base, r, reply.Body)
	switch {
	case controller && strings.Contains(r.Path, "events/"):
		body, err = scrubEvents(ctx, s, body)
	case eda.IsLog(r.Route):
		body, err = scrubLogRows(ctx, s, r, body)
	}
	if err != nil {
		return tool.Result{}, err
	}
	data := shape(rules, r, reply.Status, body, selected).json()
	return tool.Result{Data: data, Status: reply.Status, Document: isDocument(r)}, nil
}

// isDocument reports a reply whose names are the user's own, and which an edit sends back whole.
func isDocument(r api.Request) bool {
	last := path.Base(r.Path)
	return last == "variable_data" || last == "script" || last == "survey_spec"
}

// Reply shapes the reply to a write.
func Reply(
	rules *scrub.Rules, s *api.Session, r api.Request, reply *rest.Reply, selected []string,
) (tool.Result, error) {
	doc := gjson.ParseBytes(reply.Body)
	result := tool.Result{Status: reply.Status, Document: isDocument(r) && doc.IsObject()} // not our words for no reply
	var remarks object
	if ignored := doc.Get("ignored_fields"); len(ignored.Map()) > 0 {
		var names []string
		for _, field := range members(ignored) {
			names = append(names, field.name)
		}
		remarks.set("warning", "AAP ignored "+strings.Join(names, ", ")+
			", which the template does not prompt for, and started the run without that. "+
			"Tell the user; cancel the run if it is unsafe.")
	}
	// The layout is known by now, since a request was sent.
	result.Link = runlog.Link(context.Background(), s.Instance, doc.Get("type").Str, doc.Get("id").Int())
	if result.Link != "" {
		remarks.set("link", result.Link)
	}
	if result.Link != "" && len(selected) == 0 && json.Valid(reply.Body) {
		result.Data = append(remarks, started(members(doc))...).json()
	} else {
		body := withLinks(s.Base, r, reply.Body)
		result.Data = append(remarks, shape(rules, r, reply.Status, body, selected)...).json()
	}
	return result, nil
}

func shape(rules *scrub.Rules, r api.Request, status int, body []byte, selected []string) (out object) {
	text := strings.TrimSpace(string(body))
	doc, valid := gjson.Parse(text), isJSON(body)
	switch {
	case text == "" || text == "null" || text == `""`:
		out.set("result", outcome(r, status))
		out.set("http_status", status)
		return out
	case !valid && !utf8.ValidString(text):
		out.set("result", fmt.Sprintf("AAP sent a file of %d bytes that is not text. Download it in AAP's web interface.",
			len(body)))
		return out
	case !valid:
		out.set("content", text)
		return out.marked()
	case doc.IsArray():
		return page(rules, r, object{{"results", text}}, selected).marked()
	case !doc.IsObject():
		return object{{"result", text}}
	}

	fields := members(doc)
	switch {
	case path.Base(r.Path) == "ansible_facts":
		return pick(rules, fields, selected).marked()
	case isDocument(r):
		return pick(rules, fields, selected)
	case fields.get("results").IsArray() && !fields.get("id").Exists(),
		fields.get("data").IsArray() && fields.get("links").Exists():
		return page(rules, r, fields, selected).marked()
	case len(selected) > 0:
		out = pick(rules, fields, selected)
	default:
		out = detail(withDiffs(rules, fields, detailDiffSize))
	}
	if fields.get("id").Exists() || r.Service != "controller" && r.Service != "gateway" {
		return out.marked()
	}
	return out
}

// isJSON takes the quicker check where it is safe: gjson has no limit on nesting, and would overflow the stack.
func isJSON(body []byte) bool {
	if bytes.Count(body, []byte("{"))+bytes.Count(body, []byte("[")) < 1000 {
		return gjson.ValidBytes(body)
	}
	return json.Valid(body)
}

// outcome says what a success with no body did.
func outcome(r api.Request, status int) string {
	body, _ := r.Body.(map[string]any)
	_, unlinks := body["disassociate"]
	target := strings.TrimPrefix(r.Path, api.Controller)
	switch action := path.Base(r.Path); {
	case cmp.Or(r.Method, http.MethodGet) == http.MethodGet:
		return "AAP has nothing at " + target
	case r.Method == http.MethodDelete && status == http.StatusAccepted:
		return "AAP is deleting " + target + " in the background. It may stay readable for a moment."
	case r.Method == http.MethodDelete:
		return "Deleted " + target
	case action == "cancel":
		return "AAP accepted the cancel. The run may still show as running for a moment; wait_for_job gives its final status."
	case action == "approve":
		return "Approved. The workflow goes on."
	case action == "deny":
		return "Denied. The workflow takes its failure path, if it has one."
	case body["id"] != nil && unlinks:
		return fmt.Sprintf("Removed %v from %s", body["id"], target)
	case body["id"] != nil && r.Method == http.MethodPost:
		return fmt.Sprintf("Added %v to %s", body["id"], target)
	case status == http.StatusAccepted:
		return fmt.Sprintf("AAP accepted %s %s and carries it out in the background.", r.Method, target)
	}
	return fmt.Sprintf("AAP carried out %s %s", r.Method, target)
}

// object is a JSON object in order. Its values stay as AAP wrote them, so that
// no number is rounded.
type object []member

type member struct{ name, raw string }

func members(v gjson.Result) (o object) {
	if v.IsObject() {
		o = make(object, 0, min(len(v.Raw)/64, 128)) // about as many as it has
		v.ForEach(func(name, value gjson.Result) bool {
			o = append(o, member{name.Str, value.Raw})
			return true
		})
	}
	return o
}

func (o object) get(name string) gjson.Result {
	for _, m := range o {
		if m.name == name {
			return gjson.Parse(m.raw)
		}
	}
	return gjson.Result{}
}

func (o *object) set(name string, v any) { *o = append(*o, member{name, string(scrub.Marshal(v))}) }

// marked puts the warning about outside text first, in place of any field of its name.
func (o object) marked() object {
	out := append(make(object, 0, len(o)+1), member{"untrusted", `"` + runlog.Untrusted + `"`})
	for _, m := range o {
		if m.name != "untrusted" {
			out = append(out, m)
		}
	}
	return out
}

func (o object) json() []byte {
	size := len("{}")
	for _, m := range o {
		size += len(m.name) + len(m.raw) + len(`"":,`)
	}
	out := append(make([]byte, 0, size), '{')
	for i, m := range o {
		if i > 0 {
			out = append(out, ',')
		}
		out = append(append(gjson.AppendJSONString(out, m.name), ':'), m.raw...)
	}
	return append(out, '}')
}

func (o object) raw() string { return string(o.json()) }

func list(items []string) string { return "[" + strings.Join(items, ",") + "]" }
