package aap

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

	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

// variables makes an object of variables that came as one, or as JSON or YAML text.
func variables(name string, value any) (any, error) {
	value, _ = (&tool.Schema{Type: "object"}).Check(name, value) // reads JSON text, and refuses nothing
	if text, ok := value.(string); ok {
		var err error
		if value, err = fromYAML(text); err != nil {
			return nil, fmt.Errorf("%s is neither JSON nor YAML that AAP takes: %w", name, err)
		}
	}
	if _, ok := value.(map[string]any); !ok {
		return nil, fmt.Errorf(`%s must map names to values, such as {"release": "1.2"}`, name)
	}
	return value, nil
}

// fromYAML gives text the meaning that AAP's own parser, of YAML 1.1, would.
func fromYAML(text string) (any, error) {
	var document, second yaml.Node
	decoder := yaml.NewDecoder(strings.NewReader(text))
	if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
		return map[string]any{}, nil
	} else if err != nil {
		return nil, err
	}
	if !errors.Is(decoder.Decode(&second), io.EOF) {
		return nil, errors.New("it holds more than one document")
	}
	reader := yamlReader{room: 4*len(text) + 1<<16}
	value, err := reader.value(document.Content[0], 0)
	if value == nil {
		value = map[string]any{}
	}
	return value, err
}

// yamlReader turns nodes into what decoded JSON is made of. The library's own
// decoding would do, but it takes quadratic time in a mapping's keys.
type yamlReader struct {
	room int // bytes that aliases may still expand to
}

const maxNesting = 200

func (r *yamlReader) value(node *yaml.Node, depth int) (any, error) {
	if r.room -= len(node.Value) + 1; r.room < 0 || depth > maxNesting {
		return nil, errors.New("its aliases or nesting expand too far")
	}
	if node.Style&yaml.TaggedStyle != 0 && !strings.HasPrefix(node.ShortTag(), "!!") {
		return nil, fmt.Errorf("line %d has the tag %.40s", node.Line, node.Tag)
	}
	switch {
	case node.Kind == yaml.AliasNode:
		return r.value(node.Alias, depth+1)
	case node.Kind == yaml.MappingNode:
		return r.mapping(node, depth+1)
	case node.Kind == yaml.SequenceNode:
		items := make([]any, len(node.Content))
		for i, item := range node.Content {
			var err error
			if items[i], err = r.value(item, depth+1); err != nil {
				return nil, err
			}
		}
		return items, nil
	case node.ShortTag() == "!!null":
		return nil, nil
	case node.Style != 0 && node.ShortTag() == "!!str":
		return node.Value, nil
	}
	value, err := plainScalar(node.Value)
	if err != nil {
		return nil, fmt.Errorf("line %d: %w", node.Line, err)
	}
	return value, nil
}

func (r *yamlReader) mapping(node *yaml.Node, depth int) (any, error) {
	fields := map[string]any{}
	var merged []any
	for pair := range slices.Chunk(node.Content, 2) {
		key := pair[0]
		r.room -= len(key.Value)
		value, err := r.value(pair[1], depth)
		_, repeated := fields[key.Value]
		list, isList := value.([]any)
		switch {
		case err != nil:
			return nil, err
		case key.Kind != yaml.ScalarNode || repeated:
			return nil, fmt.Errorf("line %d has a key that is repeated, or is not a plain name", key.Line)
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
	yamlFloat = regexp.MustCompile(`^([-+]?\d[\d_]*\.[\d_]*|\.\d[\d_]*)([eE][-+]\d+)?$`)
	yamlInf   = regexp.MustCompile(`^([-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN))$`)
)

// plainScalar reads an unquoted value. The library's version of YAML differs:
// to it, yes is text and the commit 1e10234 is a number.
func plainScalar(text string) (any, error) {
	digits := strings.ReplaceAll(text, "_", "")
	switch {
	case len(text) > 100:
	case yamlTrue.MatchString(text), yamlFalse.MatchString(text):
		return yamlTrue.MatchString(text), nil
	case yamlInt.MatchString(text):
		if n, ok := new(big.Int).SetString(digits, 0); ok {
			return json.Number(n.String()), nil
		}
	case yamlClock.MatchString(text):
		return nil, errors.New("an unquoted value such as 1:30 would be read as the number 90; quote it")
	case yamlInf.MatchString(text):
		return nil, errors.New("JSON has no .inf or .nan")
	case yamlFloat.MatchString(text):
		f, err := strconv.ParseFloat(digits, 64)
		if err != nil {
			return nil, errors.New("a number is too large")
		}
		number := strconv.FormatFloat(f, 'g', -1, 64)
		if !strings.ContainsAny(number, ".e") {
			number += ".0" // so that release 2.0 does not become 2
		}
		return json.Number(number), nil
	}
	return text, nil
}
