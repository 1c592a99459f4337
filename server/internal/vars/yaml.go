package vars

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// parseYAML gives the root of a text's one document, which is safe to expand.
func parseYAML(text string) (*yaml.Node, error) {
	var document, second yaml.Node
	decoder := yaml.NewDecoder(strings.NewReader(text))
	if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
		return &yaml.Node{}, nil
	} else if err != nil {
		return nil, withoutQuote(err)
	}
	if room := roomFor(text); !fits(document.Content[0], 0, &room) {
		return nil, ErrTooComplex
	}
	if !errors.Is(decoder.Decode(&second), io.EOF) {
		return nil, errors.New("it holds more than one document")
	}
	return document.Content[0], nil
}

// withoutQuote rewords the one error of the library's parser that quotes the text,
// which is what an unquoted password that begins with * gets.
func withoutQuote(err error) error {
	if strings.Contains(err.Error(), "unknown anchor") {
		return errors.New("a value begins with *, but no anchor has that name; quote the value")
	}
	return err
}

// roomFor is how much work a text of its size may cause.
func roomFor(text string) int { return min(64*len(text), 20*len(text)+4<<20) }

// comparisons is what the library's own decoding spends on comparing every key of
// a mapping with every other. Read has no such cost. The node must be one that fits.
func comparisons(node *yaml.Node) (cost int64) {
	switch node.Kind {
	case yaml.AliasNode:
		return comparisons(node.Alias)
	case yaml.MappingNode:
		size := int64(len(node.Content) / 8)
		cost = size * size
	}
	for _, child := range node.Content {
		cost += comparisons(child)
	}
	return cost
}

// fits takes what a node costs, once its aliases are followed, out of room.
func fits(node *yaml.Node, depth int, room *int) bool {
	*room -= 16 + len(node.Value)
	switch node.Kind {
	case yaml.AliasNode:
		return fits(node.Alias, depth, room)
	case yaml.MappingNode, yaml.SequenceNode:
		depth++
	}
	return *room >= 0 && depth <= MaxDepth &&
		!slices.ContainsFunc(node.Content, func(child *yaml.Node) bool { return !fits(child, depth, room) })
}

// yamlReader turns nodes into what decoded JSON is made of, with the meaning
// that AAP's own parser, of YAML 1.1, gives them.
type yamlReader struct {
	inexact error // the first value that JSON cannot stand for
}

func (r *yamlReader) noteInexact(node *yaml.Node, why error) {
	if r.inexact == nil && why != nil {
		r.inexact = fmt.Errorf("line %d: %w", node.Line, why)
	}
}

func (r *yamlReader) value(node *yaml.Node) (any, error) {
	tagged := node.Style&yaml.TaggedStyle != 0 && !strings.HasPrefix(node.ShortTag(), "!!")
	if tagged {
		r.noteInexact(node, errors.New("JSON has no tags, such as !vault; if the ! is part of the value, quote it"))
	}
	switch {
	case node.Kind == yaml.AliasNode:
		return r.value(node.Alias)
	case node.Kind == yaml.MappingNode:
		return r.mapping(node)
	case node.Kind == yaml.SequenceNode:
		items := make([]any, len(node.Content))
		for i, item := range node.Content {
			var err error
			items[i], err = r.value(item)
			if err != nil {
				return nil, err
			}
		}
		return items, nil
	case node.ShortTag() == "!!null":
		return nil, nil
	case node.Tag == "!vault":
		return map[string]any{vaultKey: node.Value}, nil
	case node.Tag == "!unsafe":
		return map[string]any{unsafeKey: node.Value}, nil
	case tagged, node.Style != 0 && node.ShortTag() == "!!str":
		return node.Value, nil
	}
	value, inexact := plainScalar(node.Value)
	r.noteInexact(node, inexact)
	return value, nil
}

func (r *yamlReader) mapping(node *yaml.Node) (map[string]any, error) {
	fields := map[string]any{}
	var merged []any
	for pair := range slices.Chunk(node.Content, 2) {
		key := pair[0]
		value, err := r.value(pair[1])
		if _, repeated := fields[key.Value]; repeated {
			r.noteInexact(key, errors.New("a key is repeated"))
		}
		list, isList := value.([]any)
		switch {
		case err != nil:
			return nil, err
		case key.Kind != yaml.ScalarNode:
			return nil, fmt.Errorf("line %d has a key that is not a plain name", key.Line)
		case key.ShortTag() != "!!merge":
			fields[key.Value] = value
		case isList:
			merged = append(merged, list...)
		default:
			merged = append(merged, value)
		}
	}
	for _, source := range merged {
		inherited, ok := source.(map[string]any)
		if !ok {
			return nil, fmt.Errorf("line %d merges something that is not a mapping", node.Line)
		}
		for name, value := range inherited {
			if _, own := fields[name]; !own {
				fields[name] = value
			}
		}
	}
	return fields, nil
}

var (
	yamlTrue  = regexp.MustCompile(`^(yes|Yes|YES|on|On|ON|true|True|TRUE)$`)
	yamlFalse = regexp.MustCompile(`^(no|No|NO|off|Off|OFF|false|False|FALSE)$`)
	yamlInt   = regexp.MustCompile(`^[-+]?(0b[01_]+|0[0-7_]*|[1-9][\d_]*|0x[\da-fA-F_]+)$`)
	yamlClock = regexp.MustCompile(`^[-+]?[1-9][\d_]*(:[0-5]?\d)+$`)
	yamlTimer = regexp.MustCompile(`^[-+]?\d[\d_]*(:[0-5]?\d)+\.[\d_]*$`)
	yamlFloat = regexp.MustCompile(`^([-+]?\d[\d_]*\.[\d_]*|\.\d[\d_]*)([eE][-+]\d+)?$`)
	yamlInf   = regexp.MustCompile(`^([-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN))$`)
)

// maxDigits is the length of the longest integer that Python reads.
const maxDigits = 4300

// plainScalar reads an unquoted value. The library's version of YAML differs:
// to it, yes is text and the commit 1e10234 is a number.
func plainScalar(text string) (value any, inexact error) {
	digits := strings.ReplaceAll(text, "_", "")
	switch {
	case len(text) > maxDigits: // stays text, since the arithmetic below is quadratic
	case yamlTrue.MatchString(text), yamlFalse.MatchString(text):
		return yamlTrue.MatchString(text), nil
	case yamlInt.MatchString(text):
		if n, ok := new(big.Int).SetString(digits, 0); ok {
			return json.Number(n.String()), nil
		}
	case yamlClock.MatchString(text):
		n := new(big.Int)
		for part := range strings.SplitSeq(strings.TrimLeft(digits, "+-"), ":") {
			place, _ := new(big.Int).SetString(part, 10) // the pattern admits only digits
			n.Add(n.Mul(n, big.NewInt(60)), place)
		}
		if text[0] == '-' {
			n.Neg(n)
		}
		return json.Number(n.String()), errors.New("an unquoted value such as 1:30 would be read as the number 90; quote it")
	case yamlTimer.MatchString(text):
		return text, errors.New("an unquoted value such as 1:30.5 would be read as the number 90.5; quote it")
	case yamlInf.MatchString(text):
		return text, errors.New("JSON has no .inf or .nan")
	case yamlFloat.MatchString(text):
		f, err := strconv.ParseFloat(digits, 64)
		if err != nil {
			return text, errors.New("a number is too large")
		}
		number := strconv.FormatFloat(f, 'g', -1, 64)
		if !strings.ContainsAny(number, ".e") {
			number += ".0" // so that release 2.0 does not become 2
		}
		return json.Number(number), nil
	}
	return text, nil
}
