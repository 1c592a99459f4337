package demo

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

const encrypted = "$encrypted$"

// secret stands for a password. The demo keeps only enough of one to check it and to see it change.
type secret struct {
	length int
	sum    [sha256.Size]byte
}

func (secret) String() string               { return encrypted }
func (secret) MarshalText() ([]byte, error) { return []byte(encrypted), nil }

// conceal turns a text into a secret. Any other value is left as it is.
func conceal(value any) any {
	password, isText := value.(string)
	if !isText {
		return value
	}
	return secret{utf8.RuneCountInString(password), sha256.Sum256([]byte(password))}
}

func newKey() string { return "demo-secret-" + rand.Text() }

func text(value any) string {
	switch value := value.(type) {
	case nil:
		return ""
	case string:
		return value
	}
	return fmt.Sprint(value)
}

func number(value any) int {
	n, isInt := value.(int)
	if !isInt && value != nil {
		n, _ = strconv.Atoi(text(value)) // no object has the id 0
	}
	return n
}

func asJSON(value any) string {
	data, _ := json.Marshal(value) // what is stored came from JSON, or was checked to fit it
	return string(data)
}

// settleNumbers gives decoded JSON the ints and floats that YAML has, so that values compare.
func settleNumbers(value any) any {
	switch value := value.(type) {
	case object:
		for name, item := range value {
			value[name] = settleNumbers(item)
		}
	case []any:
		for i, item := range value {
			value[i] = settleNumbers(item)
		}
	case json.Number:
		whole, err := strconv.Atoi(value.String())
		if err == nil {
			return whole
		}
		fraction, err := value.Float64()
		if err == nil && strings.ContainsAny(value.String(), ".eE") {
			return fraction
		}
	}
	return value
}

func merged(objects ...object) object {
	all := object{}
	for _, o := range objects {
		maps.Copy(all, o)
	}
	return all
}

func pick(from object, names ...string) object {
	picked := object{}
	for _, name := range names {
		if value, found := from[name]; found {
			picked[name] = value
		}
	}
	return picked
}

func orEmpty(value any) object {
	o, _ := value.(object)
	return merged(o)
}

func objects(value any) (all []object) {
	items, _ := value.([]any)
	for _, item := range items {
		all = append(all, orEmpty(item))
	}
	return all
}

// parseVariables reads variables given as an object, or as JSON or YAML in a string.
func parseVariables(value any) (object, error) {
	switch value := value.(type) {
	case nil, object:
		return orEmpty(value), nil
	case string:
		return parseDocument(value)
	}
	return object{}, errors.New("variables must be an object or a text")
}

func parseDocument(source string) (object, error) {
	var vars object
	if json.Valid([]byte(source)) {
		decoder := json.NewDecoder(strings.NewReader(source))
		decoder.UseNumber()
		err := decoder.Decode(&vars)
		return orEmpty(settleNumbers(vars)), err
	}
	var document yaml.Node
	err := yaml.Unmarshal([]byte(source), &document)
	if err != nil {
		return object{}, err
	}
	readAsPython(&document)
	err = document.Decode(&vars)
	return merged(vars), err
}

// readAsPython retags a document where AWX's older YAML reads it otherwise, and makes its keys fit JSON.
func readAsPython(node *yaml.Node) {
	if node.Kind == yaml.ScalarNode && node.Style == 0 {
		switch node.Value {
		case "yes", "Yes", "YES", "on", "On", "ON":
			node.SetString("true")
			node.Tag = "!!bool"
		case "no", "No", "NO", "off", "Off", "OFF":
			node.SetString("false")
			node.Tag = "!!bool"
		}
	}
	for i, child := range node.Content {
		readAsPython(child)
		isKey := node.Kind == yaml.MappingNode && i%2 == 0 && child.Kind == yaml.ScalarNode
		if isKey && child.Tag != "!!merge" || child.Tag == "!!timestamp" {
			child.Tag = "!!str"
		}
	}
}

// variables is parseVariables for a value that was checked when it was stored.
func variables(value any) object {
	vars, _ := parseVariables(value)
	return vars
}
