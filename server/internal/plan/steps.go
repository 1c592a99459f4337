package plan

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
	"github.com/aap-mcp/aap-mcp/server/internal/vars"
)

const (
	maxWrites = 500
	// maxBytes is the limit of a request. It holds for a plan with its repeats written out, too.
	maxBytes = 4 << 20
)

var (
	errTooMany  = fmt.Errorf("a plan has at most %d writes, and this one has more; make several", maxWrites)
	errTooLarge = fmt.Errorf("the arguments of a plan's writes, with every repeat counted, are at most %d MiB, "+
		"and these are more; make several plans", maxBytes>>20)
	errNoObject = errors.New(`a step, its "arguments" and every item of its "each" must be objects`)

	validName = regexp.MustCompile(`^[\w-]{1,64}$`)
)

// givenStep is a step as a model hands it in.
type givenStep struct {
	tool, name string
	wait       bool
	arguments  map[string]any
	each       []map[string]any // nil if it is not repeated
}

// ToolsOf names the tools of a call's steps, each once. args need not have been checked.
func ToolsOf(args map[string]any) (names []string) {
	steps, _ := (&tool.Schema{Type: "array", Items: &tool.Schema{Type: "object"}}).Check("", args["steps"])
	list, _ := steps.([]any)
	for _, step := range list[:min(len(list), maxWrites)] {
		fields, _ := step.(map[string]any)
		checked, _ := stepSchema.Properties["tool"].Check("", fields["tool"]) // readStep says what is wrong
		if name, isText := checked.(string); isText && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// readSteps gives a part for each write. A step that cannot be read gives one that fails.
func readSteps(steps any) (parts []Part, _ error) {
	list, _ := steps.([]any)
	size := 0
	for i, given := range list {
		step, err := readStep(given)
		isNamesake := func(earlier Part) bool { return earlier.Name == step.name }
		if err == nil && step.name != "" && slices.ContainsFunc(parts, isNamesake) {
			err = fmt.Errorf("an earlier step is named %q too; give each a name of its own", step.name)
		}
		// Before the repeats are written out, which could take far more memory than the call did.
		writes := max(len(step.each), 1)
		size += writes*len(scrub.Marshal(step.arguments)) + len(scrub.Marshal(step.each))
		switch {
		case len(parts)+writes > maxWrites:
			return nil, errTooMany
		case size > maxBytes:
			return nil, errTooLarge
		case err != nil:
			fail := func(context.Context, *tool.Call) (*tool.Step, error) { return nil, err }
			parts = append(parts, Part{Step: i + 1, Name: step.name, Plan: fail})
		default:
			parts = append(parts, step.parts(i+1)...)
		}
	}
	return parts, nil
}

// readStep gives the step's name with an error too, so that a later step that uses it is not told that there is none.
func readStep(given any) (step givenStep, _ error) {
	fields, _ := given.(map[string]any)
	step.name, _ = fields["name"].(string)
	checked, err := stepSchema.Check("step", given)
	if err != nil {
		return step, err
	}
	fields, _ = checked.(map[string]any)
	step.name, _ = fields["name"].(string)
	step.tool, _ = fields["tool"].(string)
	step.wait = fields["wait"] == true
	step.arguments, _ = fields["arguments"].(map[string]any)
	each, repeats := fields["each"].([]any)
	switch {
	case fields == nil, step.arguments == nil && fields["arguments"] != nil:
		return step, errNoObject
	case step.name != "" && !validName.MatchString(step.name):
		return step, fmt.Errorf("the name %.80q must be at most 64 letters, digits, _ and -", step.name)
	case repeats && len(each) == 0:
		return step, errors.New(`"each" is empty, so the step would do nothing; leave out "each" or the step`)
	}
	for _, item := range each {
		further, isObject := item.(map[string]any)
		if !isObject {
			return step, errNoObject
		}
		step.each = append(step.each, further)
	}
	return step, nil
}

func (s givenStep) parts(number int) (parts []Part) {
	part := Part{Step: number, Name: s.name, Tool: s.tool, Wait: s.wait, Plan: calling(s.tool, s.arguments)}
	if s.each == nil {
		return []Part{part}
	}
	unsent := variableTexts(s.arguments)
	for i, further := range s.each {
		args := merge(s.arguments, further)
		for text := range variableTexts(args) {
			delete(unsent, text)
		}
		part.Repeat = i + 1
		part.Plan = calling(s.tool, args)
		parts = append(parts, part)
	}
	// No tool sees a variable that every repeat replaces, so none can say that it answers a password question.
	plan := parts[0].Plan
	parts[0].Plan = func(ctx context.Context, call *tool.Call) (*tool.Step, error) {
		for text := range unsent {
			tool.Hide(ctx, text)
		}
		return plan(ctx, call)
	}
	return parts
}

// variableTexts gives the texts that a step's arguments have as the values of variables.
func variableTexts(args map[string]any) map[string]bool {
	texts := map[string]bool{}
	for _, fields := range []map[string]any{args, objectIn(args["requestBody"])} {
		for _, field := range []string{"extra_vars", "extra_data"} {
			variables, _ := vars.Read(fields[field]) // what cannot be read has none
			for _, value := range variables {
				if text, isText := value.(string); isText {
					texts[text] = true
				}
			}
		}
	}
	return texts
}

// merge joins objects that both have, such as requestBody. Of any other value, the further one counts.
func merge(common, further map[string]any) map[string]any {
	merged := map[string]any{}
	maps.Copy(merged, common)
	for name, value := range further {
		outer, inner := objectIn(merged[name]), objectIn(value)
		if outer != nil && inner != nil {
			value = merge(outer, inner)
		}
		merged[name] = value
	}
	return merged
}

// objectIn also takes JSON in a string, as a tool does. Otherwise a repeat would drop what the steps have in common.
func objectIn(value any) map[string]any {
	checked, _ := (&tool.Schema{Type: "object"}).Check("", value) // the tool itself says what is wrong
	object, _ := checked.(map[string]any)
	return object
}
