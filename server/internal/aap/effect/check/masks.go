package check

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/operation"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/predict"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/secret"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
	"github.com/aap-mcp/aap-mcp/server/internal/fit"
	"github.com/aap-mcp/aap-mcp/server/internal/jsontree"
	"github.com/aap-mcp/aap-mcp/server/internal/rest"
	"github.com/aap-mcp/aap-mcp/server/internal/restore"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
)

// hasVariables are the edits for which edit_variables is another way.
var hasVariables = operation.AnyOf(
	`controller (PUT|PATCH) (hosts|groups|inventories|(workflow_)?job_templates)/#(/variable_data)?`,
)

// holdsMask reports our mask or AAP's.
func holdsMask(text string) bool {
	return strings.Contains(text, scrub.Mask) || strings.Contains(text, scrub.Encrypted)
}

// uncut refuses a body that was copied from a result that was cut.
func (c checker) uncut() error {
	marker := fit.Marker(c.write.BodyText())
	if marker == "" {
		return nil
	}
	return c.withOtherWays(fmt.Errorf("the request holds %.60q, a note that a result was cut. "+
		"It would be stored in place of what the result left out", marker))
}

// restoreStored puts back what a read hid, wherever an edit repeats that read.
func (c checker) restoreStored() error {
	if !c.op.Replaces() || !hasText(c.write.Request.Body) {
		return nil
	}
	text := c.write.BodyText()
	keepsSecret := holdsMask(text)
	if _, isObject := c.write.Request.Body.(map[string]any); !isObject {
		if keepsSecret {
			return errors.New("the body of an edit must be an object")
		}
		return nil
	}

	object, err := c.reader.Fields(c.op.Path)
	if err != nil {
		if keepsSecret || c.op.Is(predict.MergesInputs) || !c.neverReadable(err) {
			return fmt.Errorf("cannot read the stored values, of which the edit must keep what a read hides: %w", err)
		}
		return nil
	}
	sent, stored := c.comparable(object)
	restored, err := restore.Fields(c.rules, sent, stored)
	if err != nil {
		return c.withOtherWays(err)
	}
	c.adopt(restored)
	if keepsSecret {
		c.write.Echoes = secret.Echoes{Kept: c.rules.Secrets(scrub.Marshal(c.body)), CallerText: text}
	}
	return nil
}

func hasText(body any) bool {
	return jsontree.Contains(body, func(value any, _ int) bool {
		text, _ := value.(string)
		return text != ""
	})
}

// neverReadable reports, from the error of reading it, a path that no edit can
// have been copied from. An object that is broken off does not count as one.
func (c checker) neverReadable(err error) bool {
	if errors.Is(err, model.ErrUnexpected) {
		return !bytes.HasPrefix(bytes.TrimSpace(c.reader.Known(c.op.Path)), []byte("{"))
	}
	return isBarred(err)
}

// isBarred reports a read that would fail in the same way if it were tried again.
func isBarred(err error) bool {
	statuses := []int{http.StatusForbidden, http.StatusNotFound, http.StatusMethodNotAllowed}
	return slices.Contains(statuses, rest.Status(err))
}

// comparable gives the body with the secrets that AAP keeps beside it unasked,
// and the stored fields that those replace.
func (c checker) comparable(object map[string]any) (sent, stored map[string]any) {
	if c.op.ReplacesDocument() {
		return c.body, object
	}
	sent = predict.WithMerged(c.op, c.body, object)
	stored = map[string]any{}
	for name, value := range object {
		if _, given := sent[name]; !given && value == scrub.Encrypted {
			sent[name] = scrub.Encrypted
		}
		if _, given := sent[name]; given {
			stored[name] = value
		}
	}
	return sent, stored
}

// adopt makes restored the body, less what comparable added.
func (c checker) adopt(restored map[string]any) {
	if c.op.ReplacesDocument() {
		clear(c.body) // a name may have changed
		maps.Copy(c.body, restored)
		return
	}
	given, hasInputs := c.body["inputs"].(map[string]any)
	if inputs, ok := restored["inputs"].(map[string]any); ok && hasInputs && c.op.Is(predict.MergesInputs) {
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
	_, hasField := c.body[c.op.VariablesField()]
	if c.op.Is(hasVariables) && (hasField || c.op.Sub == "variable_data") {
		err = fmt.Errorf("%w. edit_variables changes single variables in a document of any size, "+
			"and keeps the rest", err)
	}
	return WithAskAdvice(err, c.window)
}

// WithAskAdvice adds, to a refusal to keep a secret, that a person can type it.
func WithAskAdvice(err error, window bool) error {
	if window && errors.Is(err, restore.ErrRefused) {
		return fmt.Errorf(`%w. With "$ask" as a secret's value, the user types it`, err)
	}
	return err
}

// strayMasks refuses a mask where nothing is stored for it to stand for. It comes
// after the checks of a launch, which learn the survey's passwords.
func (c checker) strayMasks() error {
	if c.op.Replaces() {
		return nil
	}
	const advice = `which stands for a stored value only in an edit. ` +
		`Leave that field out, copy the object, or pass "$ask" to have the user type the secret`
	if strings.Contains(c.write.BodyText(), scrub.Mask) {
		return fmt.Errorf("the request holds %s, %s", scrub.Mask, advice)
	}
	// AAP takes its own mask in a test for the stored input, and at launch for a survey's default.
	if c.op.Is(operation.Probe) {
		return nil
	}
	launches := c.op.Is(operation.JobLaunch, operation.WorkflowLaunch)
	for steps, leaf := range jsontree.Leaves(model.OpenVariables(c.write.Request.Body)) {
		text, _ := leaf.(string)
		if text != scrub.Encrypted && !restore.HasEncryptedPassword(text) {
			continue
		}
		if dotted := secret.Dotted(steps); !launches || !c.write.Secrets.IsSurveyPassword(dotted) {
			return fmt.Errorf("%.100q holds %s, %s", dotted, scrub.Encrypted, advice)
		}
	}
	return nil
}
