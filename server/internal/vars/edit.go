package vars

import (
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/tailscale/hujson"
)

// Change sets or removes one value.
type Change struct {
	Path  Path
	Value any // decoded JSON, with numbers as json.Number
	Unset bool
}

// ByteOrderMark starts a file that some Windows programs have saved.
const ByteOrderMark = "\uFEFF"

var errUnsure = errors.New("the variables are laid out so that this edit would alter more than was asked; " +
	"set the whole variable that holds the value, or make the edit in AAP")

// Edit applies the changes to JSON or YAML text, and leaves every other byte as it was.
//
// Every path refers to the text as it is given. A mapping or list that is set keeps the text
// of the entries that stay. A string that replaces an !unsafe one keeps the tag. The result is
// read back and compared with the data that it should hold.
//
// Values may be secrets. So no error quotes one, and whether a change is
// refused does not depend on whether its value equals the stored one.
func Edit(text string, changes []Change) (string, error) {
	data, err := Parse(text)
	if err != nil {
		return "", fmt.Errorf("the stored variables cannot be edited until they are corrected: %w", err)
	}
	if data != nil && !isCollection(data) {
		return "", errors.New("the stored variables cannot be edited, since they do not map names to values")
	}
	steps, err := planChanges(data, changes)
	if err != nil {
		return "", err
	}
	if len(steps.inside) == 0 {
		return text, nil
	}
	doc, err := outline(text, data)
	if err != nil {
		return "", err
	}
	// The first pass compares no values, and it alone decides whether to refuse.
	rewritten, err := doc.apply(steps, rewriteAll)
	if err != nil {
		return "", err
	}
	if smaller, err := doc.apply(steps, keepEqual); err == nil {
		return smaller, nil
	}
	return rewritten, nil
}

// document is text that is ready to be edited.
type document struct {
	text  source // without a byte-order mark, and with a line break at the end
	data  any
	root  *node
	style style

	mark     string // the byte-order mark, if there was one
	padded   bool   // the line break at the end is ours
	verified string // the last result that read back as it should
}

// outline takes text that Parse has accepted, and the data that it gave.
func outline(text string, data any) (*document, error) {
	doc := &document{data: data}
	body, marked := strings.CutPrefix(text, ByteOrderMark)
	if marked {
		doc.mark = ByteOrderMark
	}
	if strings.TrimRight(body, lineBreaks) == body {
		doc.padded = true
		body += newlineOf(body)
	}
	doc.text = source(body)
	if data != nil && Valid(text) {
		parsed, err := hujson.Parse([]byte(body))
		if err != nil {
			return nil, errUnsure // the library's error may quote the text
		}
		doc.root = outlineJSON(doc.text, &parsed)
		doc.style = jsonStyle(doc.text, doc.root)
		return doc, nil
	}
	// Python reads these as JSON. Edited as YAML, they would turn into text.
	if data != nil && Valid(strings.NewReplacer("NaN", "0", "Infinity", "0").Replace(text)) {
		return nil, errors.New("the stored variables are JSON with NaN or Infinity in it; make the edit in AAP")
	}
	parsed, err := parseYAML(text)
	if err != nil {
		return nil, err
	}
	doc.root = outlineYAML(doc.text, parsed)
	doc.style = yamlStyle(doc.text, doc.root)
	return doc, nil
}

// apply gives the edited text, if it holds the data that it should.
func (doc *document) apply(steps *plan, mode editMode) (string, error) {
	want := steps.result(doc.data)
	// A new block scalar takes in any comment below it that is indented as far. Quotes do not.
	for _, noBlockScalars := range []bool{false, true} {
		doc.style.noBlockScalars = noBlockScalars
		edited, err := doc.edit(steps, mode)
		if err != nil {
			return "", err
		}
		for _, candidate := range doc.endings(edited) {
			if candidate != "" && candidate == doc.verified || doc.holds(candidate, want) {
				doc.verified = candidate
				return candidate, nil
			}
		}
	}
	return "", errUnsure
}

// holds reports that text reads as the wanted data, also after AAP has trimmed it.
func (doc *document) holds(text string, want any) bool {
	got, err := Parse(text)
	if got == nil {
		got = map[string]any{}
	}
	if err != nil || !Equal(got, want) || doc.style.json && !Valid(text) {
		return false
	}
	trimmed := strings.TrimRightFunc(text, unicode.IsSpace)
	return !doc.padded || trimmed == text || doc.holds(trimmed, want)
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
