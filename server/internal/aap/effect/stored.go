package effect

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/internal/fit"
	"github.com/aap-mcp/aap-mcp/server/internal/rest"
	"github.com/aap-mcp/aap-mcp/server/internal/restore"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/vars"
)

var (
	// mergesInputs keeps the inputs that a request leaves out. The controller drops them.
	mergesInputs = anyOf(`eda PATCH eda_credentials/#`)
	// hasVariables are the edits for which edit_variables is another way.
	hasVariables = anyOf(`controller (PUT|PATCH) (hosts|groups|inventories|(workflow_)?job_templates)/#(/variable_data)?`)
)

// bodyText is all the text of the body. Variables are there twice, since a mask
// may stand in a comment, or be written with escapes.
func (p *plan) bodyText() string { return encode([]any{p.request.Body, expand(p.request.Body)}) }

// uncut refuses a body that was copied from a result that was cut.
func (c checker) uncut() error {
	marker := fit.Marker(c.bodyText())
	if marker == "" {
		return nil
	}
	return c.withOtherWays(fmt.Errorf("the request holds %.60q, a note that a result was cut. "+
		"It would be stored in place of what the result left out", marker))
}

// testedInputs warns of a test that would take a stored secret somewhere new.
func (c checker) testedInputs() error {
	if credentialTest.has(c.op) && len(c.sent().Get("inputs").Map()) > 0 {
		c.escalate("The test joins these inputs with the stored secrets, and so may send those to another server.")
	}
	return nil
}

// replacesAll reports a body that is one document, and not fields of an object.
func (o operation) replacesAll() bool { return o.sub == "variable_data" || surveyEdit.has(o) }

func (o operation) replacesStored() bool { return o.edits() || surveyEdit.has(o) }

// restoreStored puts back what a read hid, wherever an edit repeats that read.
func (c checker) restoreStored() error {
	if !c.op.replacesStored() || !hasText(c.request.Body) {
		return nil
	}
	text := c.bodyText()
	keepsSecret := strings.Contains(text, scrub.Mask) || strings.Contains(text, encrypted)
	if _, isObject := c.request.Body.(map[string]any); !isObject && keepsSecret {
		return errors.New("the body of an edit must be an object")
	} else if !isObject {
		return nil
	}

	object, err := c.get(c.op.ownPath(c.request.Path))
	if err != nil {
		if keepsSecret || mergesInputs.has(c.op) || !neverReadable(err) {
			return fmt.Errorf("cannot read the stored values, of which the edit must keep what a read hides: %w", err)
		}
		return nil
	}
	stored, _ := vars.Decode(object.Raw).(map[string]any)
	sent, stored := c.comparable(stored)
	restored, err := restore.Fields(c.rules, sent, stored)
	if err != nil {
		return c.withOtherWays(err)
	}
	c.adopt(restored)
	if keepsSecret {
		c.echoes = echoes{kept: c.rules.Secrets(scrub.Marshal(c.body)), own: text}
	}
	return nil
}

func hasText(body any) bool {
	found := false
	visit("", body, func(_, text string) { found = found || text != "" })
	return found
}

// neverReadable reports an object that no edit can have been copied from.
func neverReadable(err error) bool {
	statuses := []int{http.StatusForbidden, http.StatusNotFound, http.StatusMethodNotAllowed}
	return slices.Contains(statuses, rest.Status(err)) || errors.Is(err, errUnexpected)
}

// comparable gives the body with the secrets that AAP keeps beside it unasked,
// and the stored fields that those replace.
func (c checker) comparable(object map[string]any) (sent, stored map[string]any) {
	if c.op.replacesAll() {
		return c.body, object
	}
	sent, stored = c.op.withMerged(c.body, object), map[string]any{}
	for name, value := range object {
		if _, given := sent[name]; !given && value == encrypted {
			sent[name] = encrypted
		}
		if _, given := sent[name]; given {
			stored[name] = value
		}
	}
	return sent, stored
}

// withMerged copies a body, and adds the stored inputs that the service merges into it.
func (o operation) withMerged(body, stored map[string]any) map[string]any {
	merged := maps.Clone(body)
	given, hasInputs := body["inputs"].(map[string]any)
	kept, _ := stored["inputs"].(map[string]any)
	if hasInputs && len(kept) > 0 && mergesInputs.has(o) {
		inputs := maps.Clone(kept)
		maps.Copy(inputs, given)
		merged["inputs"] = inputs
	}
	return merged
}

// adopt makes restored the body, less what comparable added.
func (c checker) adopt(restored map[string]any) {
	if c.op.replacesAll() {
		clear(c.body) // a name may have changed
		maps.Copy(c.body, restored)
		return
	}
	given, hasInputs := c.body["inputs"].(map[string]any)
	if inputs, ok := restored["inputs"].(map[string]any); ok && hasInputs && mergesInputs.has(c.op) {
		maps.DeleteFunc(inputs, func(name string, _ any) bool {
			_, wasGiven := given[name]
			return !wasGiven
		})
	}
	for name := range c.body {
		c.body[name] = restored[name]
	}
}

// withOtherWays adds to a refusal how else the edit can be made.
func (c checker) withOtherWays(err error) error {
	_, hasField := c.body[variablesField(c.op.kind)]
	if hasVariables.has(c.op) && (hasField || c.op.sub == "variable_data") {
		err = fmt.Errorf("%w. edit_variables changes single variables in a document of any size, and keeps the rest", err)
	}
	return c.withAskAdvice(err)
}

func (c checker) withAskAdvice(err error) error {
	if c.window && errors.Is(err, restore.ErrRefused) {
		return fmt.Errorf("%w. With \"$ask\" as a secret's value, the user types it", err)
	}
	return err
}

// strayMasks refuses a mask where nothing is stored for it to stand for. It comes
// after the checks of a launch, which learn the survey's passwords.
func (c checker) strayMasks() error {
	if c.op.replacesStored() {
		return nil
	}
	const advice = `which stands for a stored value only in an edit. ` +
		`Leave that field out, copy the object, or pass "$ask" to have the user type the secret`
	if strings.Contains(c.bodyText(), scrub.Mask) {
		return fmt.Errorf("the request holds %s, %s", scrub.Mask, advice)
	}
	var problem error
	visit("", expand(c.request.Body), func(path, text string) {
		// AAP takes its own mask for a survey's default, and in a test for the stored input.
		takesMask := probes.has(c.op) || c.surveyPassword(path) && (jobLaunch.has(c.op) || workflowLaunch.has(c.op))
		if (text == encrypted || restore.HasEncryptedPassword(text)) && !takesMask {
			problem = fmt.Errorf("%.100q holds %s, %s", path, encrypted, advice)
		}
	})
	return problem
}
