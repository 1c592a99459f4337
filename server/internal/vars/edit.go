package vars

import (
	"errors"
	"fmt"
	"strings"

	"github.com/tailscale/hujson"
)

// Change sets or removes one value.
type Change struct {
	Path  Path
	Value any // decoded JSON, with numbers as json.Number
	Unset bool
}

const byteOrderMark = "\uFEFF"

var errUnsure = errors.New("the variables are laid out so that this edit would alter more than was asked; " +
	"set the whole variable that holds the value, or make the edit in AAP")

// Edit applies the changes to JSON or YAML text, and leaves every other byte as it was.
//
// Every path refers to the text as it is given. A mapping or list that is set keeps the text
// of the entries that stay. A string that replaces an !unsafe one keeps the tag. The result is
// read back and compared with the data that it should hold. No error quotes a value.
func Edit(text string, changes []Change) (string, error) {
	variables, err := Read(text)
	if err != nil {
		return "", fmt.Errorf("the stored variables cannot be edited until they are corrected: %w", err)
	}
	steps, err := planChanges(variables, changes)
	if err != nil {
		return "", err
	}
	if len(steps.inside) == 0 {
		return text, nil
	}
	doc, err := outline(text)
	if err != nil {
		return "", err
	}
	want := steps.result(variables)
	// A new block scalar takes in any comment below it that is indented as far. Quotes do not.
	for _, noBlockScalars := range []bool{false, true} {
		doc.style.noBlockScalars = noBlockScalars
		edited, err := doc.edit(variables, steps)
		if err != nil {
			return "", err
		}
		for _, candidate := range doc.endings(edited) {
			got, err := Read(candidate)
			if err == nil && Equal(got, want) && (!doc.style.json || Valid(candidate)) {
				return candidate, nil
			}
		}
	}
	return "", errUnsure
}

// document is text that is ready to be edited.
type document struct {
	text  source // without a byte-order mark, and with a line break at the end
	root  *node
	style style

	mark   string // the byte-order mark, if there was one
	padded bool   // the line break at the end is ours
}

// outline takes text that Read has accepted.
func outline(text string) (*document, error) {
	doc := &document{}
	body, marked := strings.CutPrefix(text, byteOrderMark)
	if marked {
		doc.mark = byteOrderMark
	}
	if strings.TrimRight(body, lineBreaks) == body {
		doc.padded = true
		body += newlineOf(body)
	}
	doc.text = source(body)
	if _, isJSON := Decode(text).(map[string]any); isJSON {
		parsed, err := hujson.Parse([]byte(body))
		if err != nil {
			return nil, errUnsure // the library's error may quote the text
		}
		doc.root = outlineJSON(doc.text, &parsed)
		doc.style = jsonStyle(doc.text, doc.root)
		return doc, nil
	}
	parsed, err := parseYAML(text)
	if err != nil {
		return nil, err
	}
	doc.root = outlineYAML(doc.text, parsed)
	doc.style = yamlStyle(doc.text, doc.root)
	return doc, nil
}

// endings gives the ways to finish edited text, best first.
//
// AAP stores variables without the white space at their end, so text that came without a final
// line break goes back without one. Where that break belongs to a block scalar, YAML's
// end marker protects it.
func (doc *document) endings(edited string) []string {
	if !doc.padded {
		return []string{doc.mark + edited}
	}
	return []string{doc.mark + strings.TrimRight(edited, lineBreaks), doc.mark + edited + "..."}
}
