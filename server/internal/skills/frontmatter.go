package skills

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/aap-mcp/aap-mcp/server/internal/vars"
)

const (
	maxName        = 64
	maxDescription = 1024
	maxHeader      = 1 << 20 // bytes; parsed YAML takes a hundred times its size
)

var (
	opening   = regexp.MustCompile(`\A---[ \t]*\r?\n`)
	closing   = regexp.MustCompile(`(?m)^---[ \t]*\r?$`)
	validName = regexp.MustCompile(`^[a-z0-9]+(-[a-z0-9]+)*$`)
	// decimal and based are the numbers of YAML 1.2 that JSON can hold.
	decimal = regexp.MustCompile(`^([-+]?)0*(\.[0-9]+|[0-9]+(?:\.[0-9]*)?)([eE][-+]?[0-9]+)?$`)
	based   = regexp.MustCompile(`^(0o[0-7]+|0x[0-9a-fA-F]+)$`)
)

// errLongDescription is the last thing that frontmatter checks, and the only
// error with which its other results are good.
var errLongDescription = fmt.Errorf("the description is over %d characters; shorten it", maxDescription)

func atLine(line int, format string, args ...any) error {
	return fmt.Errorf("line %d: %s", line, fmt.Sprintf(format, args...))
}

// header returns a SKILL.md up to its second ---. The first stays, so that YAML counts the file's lines.
func header(data []byte) ([]byte, error) {
	switch {
	case bytes.HasPrefix(data, []byte("\xef\xbb\xbf")):
		// Clients verify the raw bytes and want --- first, so the mark can be neither dropped nor served.
		return nil, atLine(1, "the file starts with a byte-order mark; save it as UTF-8 without BOM")
	case bytes.HasPrefix(data, []byte("\xff\xfe")), bytes.HasPrefix(data, []byte("\xfe\xff")),
		bytes.IndexByte(data[:min(2, len(data))], 0) >= 0:
		return nil, atLine(1, "the file is in UTF-16; save it as UTF-8 without BOM")
	case bytes.HasPrefix(data, []byte("---\r")) && !opening.Match(data):
		return nil, atLine(1, "lines end in a bare CR; save the file with LF or CRLF")
	case !opening.Match(data):
		return nil, atLine(1, "the frontmatter is missing; start the file with a line of ---, then name and description")
	}
	line := 0
	for text := range bytes.Lines(data) {
		line++
		if !utf8.Valid(text) {
			return nil, atLine(line, "the text is not UTF-8; save the file as UTF-8 without BOM")
		}
	}
	end := closing.FindIndex(data[len("---"):])
	if end == nil {
		return nil, atLine(1, "the frontmatter has no end; close it with a line of ---")
	}
	if end[0] > maxHeader {
		return nil, atLine(2, "the frontmatter is over %d MiB; move the rest below it", maxHeader>>20)
	}
	return data[:len("---")+end[0]], nil
}

// frontmatter checks the SKILL.md of a folder, and returns its whole header as JSON.
func frontmatter(folder string, data []byte) (whole json.RawMessage, description string, err error) {
	source, err := header(data)
	if err != nil {
		return nil, "", err
	}
	var document yaml.Node
	if err := yaml.Unmarshal(source, &document); err != nil {
		return nil, "", cmp.Or(invisible(source), badYAML(err))
	}
	if err := vars.Check(string(source)); err != nil {
		return nil, "", atLine(2, "the frontmatter is too complex: %v", err)
	}
	mapping := document.Content[0]
	if mapping.Kind != yaml.MappingNode {
		return nil, "", atLine(2, "the frontmatter must be a mapping with name and description")
	}
	asYAML12(mapping)
	var fields map[string]any
	if err := mapping.Decode(&fields); err != nil {
		return nil, "", badYAML(err)
	}
	whole, err = json.Marshal(fields)
	if err != nil {
		return nil, "", atLine(2, "the frontmatter cannot be sent as JSON: %v", err)
	}

	lines := map[string]int{"name": 2, "description": 2}
	for i := 0; i < len(mapping.Content); i += 2 {
		lines[mapping.Content[i].Value] = mapping.Content[i].Line
	}
	name, _ := fields["name"].(string)
	description, _ = fields["description"].(string)
	switch {
	case name == "":
		err = atLine(lines["name"], "the frontmatter needs a name, as text: name: %q", folder)
	case name != folder:
		err = atLine(lines["name"], "the name %.80q differs from the folder's, %q; make them the same", name, folder)
	case len(name) > maxName || !validName.MatchString(name):
		err = atLine(lines["name"],
			"the name must be at most %d lower-case letters and digits, with single hyphens between words", maxName)
	case strings.TrimSpace(description) == "":
		err = atLine(lines["description"], "the frontmatter needs a description, as text")
	case utf8.RuneCountInString(description) > maxDescription:
		err = fmt.Errorf("line %d: %w", lines["description"], errLongDescription)
	}
	return whole, description, err
}

// invisible finds what may have broken a header that looks right in an editor.
// The library reports neither the character nor its line.
func invisible(source []byte) error {
	i := bytes.IndexFunc(source, func(r rune) bool { return r == '\u00a0' || unicode.IsControl(r) && !unicode.IsSpace(r) })
	if i < 0 {
		return nil
	}
	r, _ := utf8.DecodeRune(source[i:])
	return atLine(1+bytes.Count(source[:i], []byte("\n")),
		"it holds the invisible character %U; remove it, or type a plain space (the frontmatter is not valid YAML)", r)
}

func badYAML(err error) error {
	reason := strings.TrimPrefix(err.Error(), "yaml: ")
	if wrong, ok := errors.AsType[*yaml.TypeError](err); ok {
		reason = wrong.Errors[0]
	}
	if !strings.HasPrefix(reason, "line ") {
		reason = "line 2: " + reason
	}
	return fmt.Errorf("%s (the frontmatter is not valid YAML)", reason)
}

// asYAML12 undoes the library's YAML 1.1 habits, such as dates, 1_000 and 010
// as octal. Clients parse the file themselves and compare it with our listing.
func asYAML12(node *yaml.Node) {
	for i, child := range node.Content {
		asYAML12(child)
		if node.Kind == yaml.MappingNode && i%2 == 0 && child.Kind == yaml.ScalarNode {
			child.Tag = "!!str" // as every key in JSON
		}
	}
	isNumber := node.Tag == "!!int" || node.Tag == "!!float"
	switch {
	case isNumber && decimal.MatchString(node.Value):
		node.Value = decimal.ReplaceAllString(node.Value, "$1$2$3")
		node.Tag = ""
	case isNumber && !based.MatchString(node.Value), node.Tag == "!!timestamp", node.Tag == "!!merge":
		node.Tag = "!!str"
	}
}
