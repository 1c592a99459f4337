package aap

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"mime/multipart"
	"net/url"
	"reflect"
	"slices"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/spec"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
	"github.com/aap-mcp/aap-mcp/server/internal/vars"
)

// body joins requestBody and the fields that came at the top level.
func (c *builder) body(given any) (any, error) {
	sent := c.binding.Body
	schema := c.schema.Properties[spec.BodyArg]
	if len(c.fields) > 0 && (sent.Kind == spec.Empty || sent.Kind == spec.Undeclared || schema.Type != "object") {
		return nil, c.unknown(slices.Min(slices.Collect(maps.Keys(c.fields))))
	}
	if sent.Kind == spec.Empty {
		if text, _ := json.Marshal(given); !slices.Contains([]string{"null", "{}", `"{}"`, `""`}, string(text)) {
			return nil, fmt.Errorf("this action takes no %s, and AAP would ignore it. %s", spec.BodyArg, c.accepted())
		}
		return nil, nil
	}
	if schema.Type != "object" || sent.Kind == spec.Undeclared && given == nil {
		return given, nil
	}
	if sent.Kind == spec.Variables && given != nil {
		var err error
		given, err = variables(spec.BodyArg, given)
		if err != nil {
			return nil, err
		}
	}
	inner, ok := given.(map[string]any)
	if !ok && given != nil {
		return nil, fmt.Errorf("%s must be an object, or a JSON object in a string", spec.BodyArg)
	}
	fields, err := c.join(schema, inner)
	if err != nil {
		return nil, err
	}
	if err := c.refuseWrappedResult(fields); err != nil {
		return nil, err
	}
	if sent.Kind == spec.Variables {
		return variableData(fields, given != nil)
	}
	if err := c.checkRequired(fields); err != nil {
		return nil, err
	}
	if c.isSurvey() {
		decodeQuestions(fields["spec"])
	} else if c.service == "controller" {
		if err := checkNarrowing(fields); err != nil {
			return nil, err
		}
	}
	if sent.Kind == spec.Fields && len(sent.Files) > 0 {
		if _, _, err := encoder(sent)(fields); err != nil { // now, rather than after an approval
			return nil, err
		}
	}
	return fields, nil
}

// refuseWrappedResult is for a document that is sent back as it was read from one
// of several instances. AAP would store the wrapper in place of the document.
func (c *builder) refuseWrappedResult(fields map[string]any) error {
	if !c.several {
		return nil
	}
	const advice = `"result" and "aap_instance" only wrap what was read, and AAP would store them as data. ` +
		`Send just what is inside "result"`
	_, hasResult := fields[tool.WrappedResult].(map[string]any)
	if hasResult && c.binding.Body.Kind == spec.Variables {
		// aap_instance may have been taken as the call's own argument, so "result" alone is suspect here.
		return errors.New(advice + `, as requestBody. If a variable really is named "result", ` +
			`give requestBody as {"variables": {all the variables}}`)
	}
	documents := []map[string]any{fields}
	for name, value := range fields {
		if vars.InField(name) {
			document, _ := vars.Read(value) // what cannot be read is no wrapper
			documents = append(documents, document)
		}
	}
	if slices.ContainsFunc(documents, isWrappedResult) {
		return errors.New(advice)
	}
	return nil
}

func isWrappedResult(object map[string]any) bool {
	_, hasResult := object[tool.WrappedResult].(map[string]any)
	return hasResult && object[tool.InstanceArg] != nil
}

// isSurvey reports a body that AAP stores whole, with any keys that it does not know.
func (c *builder) isSurvey() bool { return strings.HasSuffix(c.op.Route, "/survey_spec/") }

// decodeQuestions reads the choices and bounds that came as JSON in a string, as some
// clients send them. They have no one type, so the schema cannot do it.
func decodeQuestions(spec any) {
	questions, _ := spec.([]any)
	for _, item := range questions {
		question, _ := item.(map[string]any)
		decoded := func(field string) any {
			text, _ := question[field].(string)
			return vars.Decode(text)
		}
		if choices, isList := decoded("choices").([]any); isList {
			question["choices"] = choices
		}
		for _, bound := range []string{"min", "max"} {
			if number, isNumber := decoded(bound).(json.Number); isNumber {
				question[bound] = number
			}
		}
	}
}

func (c *builder) join(schema *tool.Schema, inner map[string]any) (map[string]any, error) {
	link := c.binding.Body.Kind == spec.Link
	free := !link && (schema.Open || len(schema.Properties) == 0)
	// An argument such as survey_enabled is meant for the template, not to be stored in its survey.
	for _, name := range slices.Sorted(maps.Keys(c.fields)) {
		if c.isSurvey() && schema.Properties[name] == nil {
			return nil, c.unknown(name)
		}
	}
	fields := map[string]any{}
	for _, source := range []map[string]any{inner, c.fields} {
		for _, name := range slices.Sorted(maps.Keys(source)) {
			value := source[name]
			if field := schema.Properties[name]; field != nil {
				var err error
				value, err = fieldValue(name, field, value)
				if err != nil {
					return nil, err
				}
			} else if !free && (!link || name != "disassociate") {
				return nil, c.unknown(name)
			}
			if earlier, twice := fields[name]; twice && !reflect.DeepEqual(earlier, value) {
				return nil, fmt.Errorf("%.80s is given both at the top level and in %s, with different values; "+
					"give it once", name, spec.BodyArg)
			}
			fields[name] = value
		}
	}
	return fields, nil
}

// fieldValue gives a value the form that AAP takes for its field.
func fieldValue(name string, field *tool.Schema, value any) (any, error) {
	value, err := field.Check(name, value)
	if err != nil || value == nil {
		return value, err
	}
	if field.Type == "object" && vars.InField(name) {
		return variables(name, value)
	}
	// A bulk request has variables in each of its rows.
	rows, _ := value.([]any)
	for i, row := range rows {
		fields, _ := row.(map[string]any)
		for key, inner := range fields {
			if field.Items != nil && field.Items.Properties[key] != nil {
				fields[key], err = fieldValue(key, field.Items.Properties[key], inner)
				if err != nil {
					return nil, fmt.Errorf("%s[%d].%w", name, i, err)
				}
			}
		}
	}
	return value, nil
}

// variables makes an object of variables that came as one, or as text.
func variables(name string, value any) (any, error) {
	fields, err := vars.Exact(value)
	if err != nil {
		return nil, fmt.Errorf("%s cannot be read: %w", name, err)
	}
	return fields, nil
}

// variableData is the body of a variable_data/ edit: the variables themselves.
// The controller's document wraps them in a "variables" field, which AAP would
// store as a variable of that name, so such a wrapper is taken off.
func variableData(fields map[string]any, given bool) (any, error) {
	if len(fields) == 0 && !given {
		return nil, fmt.Errorf("missing argument %q: all the variables to store. "+
			"Give {} to remove every one", spec.BodyArg)
	}
	if wrapped := fields["variables"]; wrapped != nil && len(fields) == 1 {
		return variables("variables", wrapped)
	}
	return fields, nil
}

func (c *builder) checkRequired(fields map[string]any) error {
	required := c.binding.Body.Required
	if c.binding.Body.Kind == spec.Link {
		_, detach := fields["disassociate"]
		switch {
		case fields["id"] == nil && (detach || len(fields) == 0):
			return fmt.Errorf(`missing argument "%s.id", the object to attach or detach; `+
				"the id at the top level is its parent's. %s", spec.BodyArg, c.accepted())
		case fields["id"] == nil:
		case len(fields) > 2 || len(fields) == 2 && !detach:
			return errors.New("with an id, AAP attaches that object and ignores every other field; " +
				"give either the id, or a new object's fields")
		default:
			required = nil
		}
	}
	for _, name := range required {
		if _, ok := fields[name]; !ok {
			return fmt.Errorf("missing body field %q; "+
				"required are %s. %s", name, strings.Join(required, ", "), c.accepted())
		}
	}
	return nil
}

// encoder is nil for a JSON body.
func encoder(sent *spec.Body) func(any) ([]byte, string, error) {
	if sent.Media == "" {
		return nil
	}
	return func(body any) ([]byte, string, error) {
		fields, ok := body.(map[string]any)
		if !ok {
			return []byte(formText(body)), sent.Media, nil
		}
		values := url.Values{}
		for name, value := range fields {
			list, ok := value.([]any)
			if !ok {
				list = []any{value}
			}
			for _, item := range list {
				values.Add(name, formText(item))
			}
		}
		if sent.Media == spec.Form {
			return []byte(values.Encode()), sent.Media, nil
		}
		return multipartBody(values, sent.Files)
	}
}

func formText(value any) string {
	if text, ok := value.(string); ok || value == nil {
		return text
	}
	data, _ := json.Marshal(value) // it was decoded from JSON
	return string(data)
}

// multipartBody takes a file's content from its argument, and never from the disk.
func multipartBody(values url.Values, files []string) ([]byte, string, error) {
	var body bytes.Buffer
	form := multipart.NewWriter(&body) // its writes go to memory, and cannot fail
	for _, name := range files {
		if !values.Has(name) {
			continue
		}
		content := []byte(values.Get(name))
		if encoded, ok := strings.CutPrefix(values.Get(name), "base64:"); ok {
			var err error
			content, err = base64.StdEncoding.DecodeString(encoded)
			if err != nil {
				return nil, "", fmt.Errorf("%s is not valid base64: %w", name, err)
			}
		}
		part, _ := form.CreateFormFile(name, cmp.Or(values.Get(name+"_name"), name))
		_, _ = part.Write(content)
		values.Del(name)
		values.Del(name + "_name")
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		for _, value := range values[name] {
			_ = form.WriteField(name, value)
		}
	}
	err := form.Close()
	return body.Bytes(), form.FormDataContentType(), err
}
