package vars

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// The YAML library's own writer is of no use here: it quotes by the rules of YAML 1.2,
// and it can neither continue a line nor follow a document's layout.

// rendered is a value in a YAML block.
type rendered struct {
	head string   // what goes on the line of its key or dash
	body []string // the lines below, indented from that key or dash
}

// blockEntry writes a key and its value.
func (s style) blockEntry(name string, value any) []string {
	r := s.block(value, 0)
	return append([]string{joinWords(yamlString(name, 0, false)+":", r.head)}, r.body...)
}

// blockItem writes an item of a list.
func (s style) blockItem(value any) []string {
	r := s.afterDash(value, 0)
	return append([]string{"- " + r.head}, r.body...)
}

// afterDash is block for an item of a list, where a collection begins on the dash's own line.
func (s style) afterDash(value any, like yaml.Style) rendered {
	if lines := s.collectionLines(value); len(lines) > 0 {
		return rendered{lines[0], indented(lines[1:], len("- "))}
	}
	return s.block(value, like)
}

// block writes the value of a key. A string is quoted like the one it replaces, if it can be.
func (s style) block(value any, like yaml.Style) rendered {
	if lines := s.collectionLines(value); len(lines) > 0 {
		if _, isList := value.([]any); isList {
			return rendered{body: indented(lines, s.listIndent)}
		}
		return rendered{body: indented(lines, s.indent)}
	}
	tag, text, isText := asTagged(value)
	if !isText {
		text, isText = value.(string)
	}
	if !isText {
		return rendered{head: s.flow(value, 0)}
	}
	r, ok := s.blockScalar(text, like)
	if !ok {
		r.head = yamlString(text, taggedLike(tag, like), false)
	}
	r.head = joinWords(tag, r.head)
	return r
}

// taggedLike quotes a tagged string, since Ansible would read `!unsafe 5` as a number.
func taggedLike(tag string, like yaml.Style) yaml.Style {
	if tag != "" && like&yaml.SingleQuotedStyle == 0 {
		return yaml.DoubleQuotedStyle
	}
	return like
}

// collectionLines is empty for anything but a mapping or a list that holds something.
func (s style) collectionLines(value any) (lines []string) {
	fields, _ := asMapping(value)
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		lines = append(lines, s.blockEntry(name, fields[name])...)
	}
	items, _ := value.([]any)
	for _, item := range items {
		lines = append(lines, s.blockItem(item)...)
	}
	return lines
}

// blockScalar writes text after | or >, if it has several lines or replaces text in that style.
func (s style) blockScalar(text string, like yaml.Style) (_ rendered, ok bool) {
	content, endsInBreak := strings.CutSuffix(text, "\n")
	lines := strings.Split(content, "\n")
	wanted := like&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 ||
		len(lines) > 1 && like&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) == 0
	// White space at either end would need indicators that few people can read.
	possible := content != "" && content == strings.TrimSpace(content) &&
		printable(strings.NewReplacer("\n", "", "\t", "").Replace(content))
	if !wanted || !possible || s.noBlockScalars {
		return rendered{}, false
	}
	head := "|"
	if like&yaml.FoldedStyle != 0 && len(lines) == 1 {
		head = ">"
	}
	if !endsInBreak {
		head += "-"
	}
	return rendered{head, indented(lines, s.indent)}, true
}

// flow writes a value on one line, as JSON or as YAML between brackets.
func (s style) flow(value any, like yaml.Style) string {
	if tag, text, ok := asTagged(value); ok && !s.json {
		return tag + " " + yamlString(text, taggedLike(tag, like), true)
	}
	var parts []string
	switch value := value.(type) {
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(value)) {
			parts = append(parts, s.flow(name, like)+":"+s.space+s.flow(value[name], like))
		}
		return "{" + strings.Join(parts, ","+s.space) + "}"
	case []any:
		for _, item := range value {
			parts = append(parts, s.flow(item, like))
		}
		return "[" + strings.Join(parts, ","+s.space) + "]"
	case string:
		if !s.json {
			return yamlString(value, like, true)
		}
	case json.Number:
		if !s.json {
			return yamlNumber(value)
		}
	}
	return encodeJSON(value, "", "")
}

func encodeJSON(value any, prefix, indent string) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent(prefix, indent)
	_ = encoder.Encode(value) // it was decoded from JSON
	return strings.TrimSuffix(text.String(), "\n")
}

// yamlNumber writes 1e3 as 1.0e+3: without the point and the sign, YAML 1.1 reads text.
func yamlNumber(number json.Number) string {
	mantissa, exponent, found := strings.Cut(strings.ToLower(string(number)), "e")
	if !found {
		return mantissa
	}
	if !strings.Contains(mantissa, ".") {
		mantissa += ".0"
	}
	if !strings.ContainsAny(exponent, "+-") {
		exponent = "+" + exponent
	}
	return mantissa + "e" + exponent
}

var (
	// notText matches, generously, what some version of YAML reads as a number, a date or a keyword.
	notText = regexp.MustCompile(`^(?i:[-+]?(0[xob][\da-f_]+|[\d_:]*\.?[\d_]*(e[-+]?\d+)?|\.inf|\.nan)` +
		`|\d{4}-\d\d?-\d\d?([t ].*)?|yes|no|on|off|true|false|null|~|=|<<)$`)
	// hasSyntax matches text of which YAML would take some part for its own punctuation.
	hasSyntax = regexp.MustCompile("^[ ?:,\\[\\]{}#&*!|>'\"%@`]|^(-|---|\\.\\.\\.)( |$)|: | #|[: ]$")
)

// yamlString writes text on one line, with quotes if it needs them or like has them.
func yamlString(text string, like yaml.Style, inFlow bool) string {
	switch {
	case like&yaml.DoubleQuotedStyle != 0, !printable(text):
	case like&yaml.SingleQuotedStyle != 0:
		return "'" + strings.ReplaceAll(text, "'", "''") + "'"
	case inFlow && strings.ContainsAny(text, ",[]{}?:"):
	case !notText.MatchString(text) && !hasSyntax.MatchString(text):
		return text
	}
	return strconv.Quote(text) // each of Go's escapes means the same in YAML
}

func printable(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return !strconv.IsPrint(r) })
}

// joinWords puts a space between two words, either of which may be empty.
func joinWords(first, second string) string {
	if first == "" || second == "" {
		return first + second
	}
	return first + " " + second
}
