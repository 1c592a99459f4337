package rehearsal

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/operation"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
	"github.com/aap-mcp/aap-mcp/server/internal/jsontree"
	"github.com/aap-mcp/aap-mcp/server/internal/restore"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
	"github.com/aap-mcp/aap-mcp/server/internal/vars"
)

func (p *player) edit(ctx context.Context, w write) error {
	subject := subjectOf(w.Operation)
	before, _ := p.fields(ctx, subject) // Check has read it, or this user may not
	body := w.body
	switch {
	case w.Sub == "variable_data":
		body = object{"variables": string(scrub.Marshal(body))}
	case w.Sub != "":
		return nil
	case body["set"] != nil || body["unset"] != nil: // no object has such fields; they are those of edit_variables
		text, err := editVariables(scrub.RulesOf(ctx), textOf(before[w.VariablesField()]), body)
		if err != nil {
			return err
		}
		body = object{w.VariablesField(): text}
	}
	fields := object{}
	if w.Method == http.MethodPut && w.Sub == "" {
		fields = defaultsOf(subject)
		maps.DeleteFunc(fields, func(name string, _ any) bool { return isReference(name) || model.IsEdge(name) })
	}
	maps.Copy(fields, p.stored(ctx, subject, body, before))
	p.add(ctx, event{verb: edited, object: subject, fields: fields})
	return nil
}

func editVariables(rules *scrub.Rules, text string, body object) (string, error) {
	stored, err := vars.Read(text)
	if err != nil {
		return "", err
	}
	set, _ := body["set"].(map[string]any)
	names := slices.Sorted(maps.Keys(set))
	for _, name := range model.ValueOf(body["unset"]).Items() {
		names = append(names, name.Text())
	}
	var changes []vars.Change
	for i, name := range names {
		place, err := vars.Locate(stored, name)
		if err != nil {
			return "", err
		}
		changes = append(changes, vars.Change{Path: place, Value: set[name], Unset: i >= len(set)})
	}
	return restore.Variables(rules, text, changes)
}

// typedSecret stands for what a person will type. It is only ever in a place that reads mask.
const typedSecret = "typed-in-the-window"

// stored gives the fields of a body as a later read gives them. before has what else is known of the object.
func (p *player) stored(ctx context.Context, r ref, body, before object) object {
	fields := object{}
	for name, value := range body {
		if text, isText := value.(string); isText {
			value = strings.TrimSpace(text)
		}
		if r.service != "controller" || !operation.ReadOnly(name) {
			fields[name] = jsontree.RewriteStrings(value, func(text string) string {
				return strings.ReplaceAll(text, tool.Ask, typedSecret)
			})
		}
	}
	if r.collection == model.JobTemplates && fields["project"] != nil {
		project, _ := p.fields(ctx, ref{r.service, model.Projects, textOf(fields["project"])}) // as far as it is known
		fields["organization"] = project["organization"]
	}
	if r.collection == "credentials" {
		p.typeCredential(ctx, fields, cmp.Or(textOf(fields["credential_type"]), textOf(before["credential_type"])))
	}
	return fields
}

// typeCredential gives a credential the kind of its type, and hides its secret inputs, as AAP does.
func (p *player) typeCredential(ctx context.Context, credential object, typeID string) {
	fields, _ := p.fields(ctx, ref{"controller", "credential_types", typeID}) // if this fails, none is known as one
	credential["kind"] = cmp.Or(textOf(fields["namespace"]), textOf(fields["kind"]))
	inputs, _ := credential["inputs"].(map[string]any)
	credentialType, _ := model.Decode[model.CredentialType](scrub.Marshal(fields))
	for _, input := range credentialType.Inputs.Fields {
		if value := textOf(inputs[input.ID]); input.Secret && value != "" && value != "ASK" {
			inputs[input.ID] = scrub.Encrypted
		}
	}
}
