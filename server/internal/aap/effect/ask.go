package effect

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/rest"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
	"github.com/aap-mcp/aap-mcp/server/internal/vars"
)

// asked is where in a body the person's secrets go.
//
// Each $ask gets a numbered marker, also inside JSON or YAML text. Parsing that
// text shows which variable a marker is, and the secret later replaces the
// marker as a quoted string, so the rest of the text stays as it was written.
type asked struct {
	body    any               // with markers
	names   map[string]string // marker -> SecretField.Name; empty while it has no place
	fields  []approval.SecretField
	inClear []string // the names of variables, which only our mask protects
	rules   *scrub.Rules
	// complete, when set, turns a body into what will be stored.
	complete func(body any) any
}

var (
	askWord      = pattern(`\$ask\b`)
	askInText    = pattern(`"\$ask"|'\$ask'|\$ask\b`)
	markerInText = pattern(`"\$ask-\d+"`)
	severalLines = pattern(`(?i)(key_data|private_?key|ssh_key|client_key|cert|certificate|pem|keytab|manifest)$`)

	errPartAsk = errors.New("$ask must be the whole value of a field or variable, and any variables around it must be valid JSON or YAML")
)

const maxAsked = 20

func (c checker) asks() error {
	for _, values := range c.request.Query {
		if slices.ContainsFunc(values, askWord().MatchString) {
			return errors.New("$ask works only in a request's body")
		}
	}
	if !askWord().MatchString(encode(expand(c.request.Body))) {
		return nil
	}
	if !c.window {
		return errors.New("$ask has the user type a secret in the aap-mcp desktop window, and this server has no window. Use the desktop app, or have the user enter the secret in AAP itself")
	}
	if err := c.asked.mark(c.request.Body); err != nil {
		return err
	}

	protected := map[string]bool{}
	var problem error
	visit("", expand(c.asked.body), func(path string, text string) {
		name, isMarker := c.asked.names[text]
		switch {
		case askWord().MatchString(path), !isMarker && askWord().MatchString(text):
			problem = errPartAsk
		case isMarker && (name != "" || slices.ContainsFunc(c.asked.fields, func(f approval.SecretField) bool { return f.Name == path })):
			problem = errors.New("each $ask needs a place of its own, with no YAML alias to it")
		case isMarker:
			c.asked.names[text] = path
			input := c.input(path)
			c.asked.fields = append(c.asked.fields, approval.SecretField{Name: path, Multiline: input.Get("multiline").Bool() || severalLines().MatchString(path)})
			// A bulk launch does not encrypt a survey's passwords.
			protected[path] = input.Get("secret").Bool() || c.surveyPassword(path) && !bulkLaunch.has(c.op) || path != "" && path == c.secret
			if !protected[path] && c.isVariable(path) {
				c.asked.inClear = append(c.asked.inClear, path)
			}
		}
	})
	if problem != nil {
		return problem
	}

	// The scrubber itself is asked, so that the two cannot disagree.
	probes := c.asked.probes()
	read := c.asked.read(probes)
	for _, field := range c.asked.fields {
		if c.showsVariable(field.Name) {
			return fmt.Errorf("$ask is not accepted in %.200q: the setting show_names shows that variable to later reads. Use another name, or a credential", field.Name)
		}
		if !protected[field.Name] && bytes.Contains(read, []byte(probes[field.Name])) {
			return fmt.Errorf("$ask is not accepted in %.200q: AAP would store the value in clear and show it to later reads. Use a credential, a survey password, or a variable whose name marks it as a secret, such as db_password", field.Name)
		}
	}
	return nil
}

func (c checker) isVariable(path string) bool {
	return c.op.sub == "variable_data" || slices.ContainsFunc(strings.Split(path, "."), vars.InField)
}

func (c checker) showsVariable(path string) bool {
	return c.isVariable(path) && c.rules.Shows(path[strings.LastIndexByte(path, '.')+1:])
}

func (a *asked) mark(body any) (err error) {
	a.names = map[string]string{}
	next := func() string {
		marker := tool.Ask + "-" + strconv.Itoa(len(a.names))
		a.names[marker] = ""
		return marker
	}
	a.body = rewrite("", body, func(key string, leaf any) any {
		text, _ := leaf.(string)
		switch {
		case text != "" && vars.InField(key):
			return askInText().ReplaceAllStringFunc(text, func(string) string { return `"` + next() + `"` })
		case text == tool.Ask:
			return next()
		case askWord().MatchString(text):
			err = errPartAsk
		}
		return leaf
	})
	if len(a.names) > maxAsked {
		return fmt.Errorf("one call can ask for at most %d secrets", maxAsked)
	}
	return err
}

// visit tells f of every leaf in order, with its dotted path and any text.
func visit(path string, v any, f func(path, text string)) {
	switch v := v.(type) {
	case map[string]any:
		for _, name := range keys(v) {
			visit(join(path, name), v[name], f)
		}
	case []any:
		for i, item := range v {
			visit(join(path, strconv.Itoa(i)), item, f)
		}
	default:
		text, _ := v.(string)
		f(path, text)
	}
}

// input is how a credential's type declares the input at a path. Where the type
// cannot be read, only the input's name is left to judge by.
func (c checker) input(path string) gjson.Result {
	name, isInput := strings.CutPrefix(path, "inputs.")
	if !isInput || c.op.service != "controller" || c.op.subject() != "credentials" {
		return gjson.Result{}
	}
	id := c.sent().Get("credential_type").String()
	if c.op.kind == "credential_types" {
		id = c.op.id
	} else if id == "" && c.op.edits() {
		credential, _ := c.get(c.op.object)
		id = credential.Get("credential_type").String()
	}
	kind, _ := c.byID("credential_types", id)
	for _, field := range kind.Get("inputs.fields").Array() {
		if field.Get("id").Str == name {
			return field
		}
	}
	return gjson.Result{}
}

// surveyPassword reports a path that answers a survey's password question.
func (p *plan) surveyPassword(path string) bool {
	field, name, _ := strings.Cut(path, ".")
	return vars.InField(field) && p.survey[name]
}

// probes are stand-ins for the secrets, which nothing but their place marks.
func (a *asked) probes() map[string]string {
	values := map[string]string{}
	for i, field := range a.fields {
		values[field.Name] = fmt.Sprintf("typed-%d-here", i)
	}
	return values
}

// read is what later reads would show, of variables as text and as objects.
func (a *asked) read(values map[string]string) []byte {
	body := a.with(values)
	if a.complete != nil {
		body = a.complete(body)
	}
	// How a masked value is quoted, or that it is a block of lines, shows nothing of it.
	shown := expand(a.rules.View([]any{body, expand(body)}))
	return scrub.Marshal(rewrite("", shown, func(_ string, leaf any) any {
		if text, isText := leaf.(string); isText {
			return strings.TrimSpace(text)
		}
		return leaf
	}))
}

func (a *asked) with(values map[string]string) any {
	return rewrite("", a.body, func(key string, leaf any) any {
		text, _ := leaf.(string)
		if name := a.names[text]; name != "" {
			return values[name]
		}
		if text == "" || !vars.InField(key) {
			return leaf
		}
		return markerInText().ReplaceAllStringFunc(text, func(quoted string) string {
			if name := a.names[strings.Trim(quoted, `"`)]; name != "" {
				return quote(values[name])
			}
			return tool.Ask // it stood in a comment
		})
	})
}

// fill returns the body to send, and the typed secrets in each form that they take.
func (a *asked) fill(body any, typed map[string]string) (filled any, known []string, err error) {
	if len(a.fields) == 0 {
		return body, nil, nil
	}
	for _, field := range a.fields {
		secret := typed[field.Name]
		if secret == "" {
			return nil, nil, rest.NotSent(fmt.Errorf("no value was typed for %.200q. Nothing was sent", field.Name))
		}
		known = appendNew(appendNew(known, secret), strings.TrimSuffix(quote(secret)[1:], `"`))
	}
	// Some values, such as a path, are not masked under every name.
	for _, name := range a.inClear {
		values := a.probes()
		hidden := a.read(values)
		values[name] = typed[name]
		if !bytes.Equal(hidden, a.read(values)) {
			return nil, nil, rest.NotSent(fmt.Errorf("the value typed for %.200q would not be masked on later reads; keep it in a credential. Nothing was sent", name))
		}
	}
	return a.with(typed), known, nil
}

// unprintable are characters that JSON allows in a string and YAML does not.
var unprintable = pattern(`[\x{7f}-\x{9f}\x{feff}\x{fffe}\x{ffff}]`)

// quote writes a string that JSON and YAML read alike.
func quote(s string) string {
	return unprintable().ReplaceAllStringFunc(encode(s), func(c string) string { return fmt.Sprintf(`\u%04x`, []rune(c)[0]) })
}
