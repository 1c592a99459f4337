package aap

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/big"
	"regexp"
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
	var root yamlValue
	decoder := yaml.NewDecoder(strings.NewReader(text))
	var node, second yaml.Node
	if err := decoder.Decode(&node); errors.Is(err, io.EOF) {
		return map[string]any{}, nil
	} else if err != nil {
		return nil, err
	}
	if !errors.Is(decoder.Decode(&second), io.EOF) {
		return nil, errors.New("it holds more than one document")
	}
	// A plain decode first, for the library's refusal of cycles and alias bombs.
	if err := node.Decode(new(any)); err != nil {
		return nil, err
	}
	if err := node.Decode(&root); err != nil {
		return nil, err
	}
	if root.value == nil {
		return map[string]any{}, nil
	}
	return root.value, nil
}

// yamlValue decodes to what decoded JSON is made of.
type yamlValue struct{ value any }

func (v *yamlValue) UnmarshalYAML(node *yaml.Node) (err error) {
	if node.Style&yaml.TaggedStyle != 0 && !strings.HasPrefix(node.ShortTag(), "!!") {
		return fmt.Errorf("line %d has the tag %.40s", node.Line, node.Tag)
	}
	switch node.Kind {
	case yaml.MappingNode:
		var decoded map[string]*yamlValue
		err = node.Decode(&decoded)
		fields := make(map[string]any, len(decoded))
		for name, field := range decoded {
			fields[name] = field.get()
		}
		v.value = fields
	case yaml.SequenceNode:
		var decoded []*yamlValue
		err = node.Decode(&decoded)
		items := make([]any, len(decoded))
		for i, item := range decoded {
			items[i] = item.get()
		}
		v.value = items
	default:
		v.value = node.Value
		if node.Style == 0 || node.ShortTag() != "!!str" {
			v.value, err = plainScalar(node.Value)
		}
	}
	return err
}

func (v *yamlValue) get() any {
	if v == nil {
		return nil
	}
	return v.value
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
