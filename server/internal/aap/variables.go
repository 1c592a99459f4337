package aap

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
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
			return nil, fmt.Errorf("%s is neither JSON nor YAML: %w", name, err)
		}
	}
	if _, ok := value.(map[string]any); !ok {
		return nil, fmt.Errorf(`%s must map names to values, such as {"release": "1.2"}`, name)
	}
	return value, nil
}

// fromYAML gives text the meaning that AAP's own parser, of YAML 1.1, would.
func fromYAML(text string) (any, error) {
	var root, second yaml.Node
	decoder := yaml.NewDecoder(strings.NewReader(text))
	if err := decoder.Decode(&root); errors.Is(err, io.EOF) {
		return map[string]any{}, nil
	} else if err != nil {
		return nil, err
	}
	if !errors.Is(decoder.Decode(&second), io.EOF) {
		return nil, errors.New("it holds more than one document")
	}
	if err := retag(&root, false); err != nil {
		return nil, err
	}
	var value any
	if err := root.Decode(&value); err != nil {
		return nil, err
	}
	if value == nil {
		return map[string]any{}, nil
	}
	data, err := json.Marshal(value)
	if err != nil {
		return nil, errors.New("it holds a value that JSON cannot, such as .inf")
	}
	return (&tool.Schema{Type: "object"}).Check("", string(data))
}

var (
	oldBool  = regexp.MustCompile(`^(yes|Yes|YES|on|On|ON|(no|No|NO|off|Off|OFF))$`)
	oldFloat = regexp.MustCompile(`^[-+]?[\d_]*\.[\d_]*([eE][-+]\d+)?$|^[-+]?\.[a-zA-Z]+$`)
	integer  = regexp.MustCompile(`^[-+]?[1-9][\d_]*$`)
)

// retag settles the plain values that the two versions of YAML read differently.
func retag(node *yaml.Node, key bool) error {
	tag := node.ShortTag()
	if node.Style&yaml.TaggedStyle != 0 && !strings.HasPrefix(tag, "!!") {
		return fmt.Errorf("line %d has the tag %.40s, which AAP does not take here", node.Line, tag)
	}
	if node.Kind == yaml.ScalarNode && node.Style == 0 && tag != "!!merge" {
		switch word := oldBool.FindStringSubmatch(node.Value); {
		case key, tag == "!!timestamp":
			node.Tag = "!!str"
		case word != nil:
			node.Tag, node.Value = "!!bool", fmt.Sprint(word[2] == "")
		case tag == "!!float" && integer.MatchString(node.Value):
			return fmt.Errorf("line %d has a number too large to keep exactly; quote it, or send JSON", node.Line)
		case tag == "!!float" && !oldFloat.MatchString(node.Value), strings.HasPrefix(node.Value, "0o"):
			node.Tag = "!!str" // such as the commit 1e10234
		}
	}
	for i, child := range node.Content {
		if err := retag(child, node.Kind == yaml.MappingNode && i%2 == 0); err != nil {
			return err
		}
	}
	return nil
}
