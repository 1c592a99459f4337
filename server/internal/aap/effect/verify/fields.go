package verify

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/operation"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/vars"
)

// Object is what an object that was made or edited should have.
type Object struct {
	Sent   map[string]any // the fields that the write gave
	Stored map[string]any // all of them as they were, if that is known
	Keeps  bool           // the write leaves alone the fields that it does not give
	New    bool
}

// follows matches the fields that AAP works out from others.
var follows = operation.Lazy(`^(organization|local_path|custom_virtualenv|webhook_key|timezone|until|` +
	`kind|cloud|kubernetes|identifier|external_account|auth|\w+_nodes|` +
	`scm_(url|branch|refspec|update_on_launch|update_cache_timeout)|source_(path|vars))$`)

// Differences compares the object with its fields in AAP's reply. A field that the reply lacks cannot be compared.
func (o Object) Differences(rules *scrub.Rules, found map[string]any) (differences []string) {
	sent, stored, found := tidied(o.Sent), tidied(o.Stored), tidied(found)
	if name, hasPort := nameWithoutPort(sent); hasPort && found["name"] == name {
		tidiedHost(sent)
		delete(stored, "variables")
	}
	for _, field := range slices.Sorted(maps.Keys(sent)) {
		value, given := found[field]
		was, isKnown := stored[field]
		switch {
		case !given, operation.ChangesByItself(field):
		case o.New && isEmpty(sent[field]): // for nothing, a new object gets a default
		case isKnown && follows().MatchString(field) && same(sent[field], was): // it was read, and only sent back
		default:
			differences = append(differences, compareField(rules, field, sent[field], value)...)
		}
	}
	for _, field := range slices.Sorted(maps.Keys(stored)) {
		_, wasSent := sent[field]
		value, given := found[field]
		byItself := operation.ReadOnly(field) || operation.ChangesByItself(field) || follows().MatchString(field)
		if o.Keeps && given && !wasSent && !byItself {
			for _, difference := range compareField(rules, field, stored[field], value) {
				differences = append(differences, difference+" The write did not name it.")
			}
		}
	}
	return differences
}

// Document compares variables that were stored whole.
func Document(sent, found map[string]any) []string {
	return variables("the object", sent, found, false)
}

func compareField(rules *scrub.Rules, field string, expected, found any) []string {
	if vars.InField(field) && !isHidden(expected, found) {
		expectedVariables, errExpected := vars.Read(expected)
		foundVariables, errFound := vars.Read(found)
		if errExpected == nil && errFound == nil {
			return variables(field, expectedVariables, foundVariables, false)
		}
	}
	if same(expected, found) {
		return nil
	}
	expectedObject, isObject := expected.(map[string]any)
	if foundObject, _ := found.(map[string]any); isObject && foundObject != nil {
		keys := strings.Join(differingKeys(expectedObject, foundObject), ", ")
		return []string{fmt.Sprintf("The field %.80q differs in %.200q.", field, keys)}
	}
	is, showsFound := shown(rules, field, found)
	want, showsExpected := shown(rules, field, expected)
	if !showsFound || !showsExpected {
		return []string{fmt.Sprintf("The field %.80q has another value than was expected.", field)}
	}
	return []string{fmt.Sprintf("The field %.80q is %s, not %s.", field, is, want)}
}

const maxShown = 120

// shown words a value that is short and plainly no secret.
func shown(rules *scrub.Rules, field string, value any) (string, bool) {
	if isEmpty(value) {
		return "empty", true
	}
	if _, isObject := value.(map[string]any); isObject { // which of its members is a secret may depend on other fields
		return "", false
	}
	encoded := scrub.Marshal(map[string]any{field: value})
	text := model.ValueOf(value).Text()
	if len(text) > maxShown || vars.InField(field) || string(rules.ForAudit().JSON(encoded)) != string(encoded) {
		return "", false
	}
	return string(scrub.Marshal(value)), true
}
