package clients

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// jsonFormat is a JSON config that keeps its servers under key.
type jsonFormat struct {
	key      string
	comments bool // the client accepts them
}

const space = " \t\r\n"

func (f jsonFormat) lenient() bool { return f.comments }

// parse returns the document and its root object. A text of only space and comments is an empty object.
func (f jsonFormat) parse(text []byte) (*hujson.Value, *hujson.Object, error) {
	if end := newline(text); hujson.Extra(string(text) + end).IsValid() {
		text = []byte(strings.TrimLeft(strings.TrimRight(string(text), space)+end+"{"+end+"}"+end, space))
	}
	doc, err := hujson.Parse(text)
	if err != nil {
		return nil, nil, errors.New(strings.TrimPrefix(err.Error(), "hujson: "))
	}
	var syntax *json.SyntaxError
	if !f.comments && !doc.IsStandard() && errors.As(json.Unmarshal(text, new(any)), &syntax) {
		return nil, nil, fmt.Errorf("line %d: this client reads neither comments nor trailing commas", lineOf(text, int(syntax.Offset)))
	}
	root, ok := doc.Value.(*hujson.Object)
	if !ok {
		return nil, nil, fmt.Errorf("line %d: the file must hold an object", lineOf(text, doc.StartOffset))
	}
	if servers := member(root, f.key); servers != nil && servers.Value.Kind() != '{' && servers.Value.Kind() != 'n' {
		return nil, nil, fmt.Errorf("line %d: %s must be an object", lineOf(text, servers.StartOffset), f.key)
	}
	return &doc, root, nil
}

func (f jsonFormat) read(text []byte) (entry, error) {
	_, root, err := f.parse(text)
	if err != nil {
		return nil, err
	}
	value := member(object(member(root, f.key)), entryName)
	if value == nil {
		return nil, nil
	}
	e := entry{}
	if object(value) != nil {
		standard := value.Clone()
		standard.Standardize()
		decoder := json.NewDecoder(bytes.NewReader(standard.Pack()))
		decoder.UseNumber()
		err = decoder.Decode(&e)
	}
	return e, err
}

func (f jsonFormat) write(text []byte, e entry) ([]byte, error) {
	doc, root, err := f.parse(text)
	if err != nil {
		return nil, err
	}
	if e == nil {
		remove(object(member(root, f.key)), entryName)
		return doc.Pack(), nil
	}
	style := layoutOf(root, newline(text))
	servers := style.place(root, f.key, 1)
	if object(servers) == nil {
		servers.Value = &hujson.Object{}
	}
	fields := &hujson.Object{}
	for _, name := range e.fields() {
		data, err := json.Marshal(e[name])
		if err != nil {
			return nil, err
		}
		style.place(fields, name, 3).Value = hujson.Literal(data)
	}
	style.place(object(servers), entryName, 2).Value = fields
	return doc.Pack(), nil
}

func lineOf(text []byte, offset int) int {
	return 1 + bytes.Count(text[:min(offset, len(text))], []byte("\n"))
}

func object(v *hujson.Value) *hujson.Object {
	if v == nil {
		return nil
	}
	o, _ := v.Value.(*hujson.Object)
	return o
}

// index finds the last member with a name, which is the one that clients use.
func index(o *hujson.Object, name string) int {
	if o != nil {
		for i, m := range slices.Backward(o.Members) {
			if m.Name.Value.(hujson.Literal).String() == name {
				return i
			}
		}
	}
	return -1
}

func member(o *hujson.Object, name string) *hujson.Value {
	if i := index(o, name); i >= 0 {
		return &o.Members[i].Value
	}
	return nil
}

// layout is how a file is spaced. It is empty for a file on one line.
type layout struct{ newline, indent, colon string }

func layoutOf(root *hujson.Object, newline string) layout {
	if len(root.Members) == 0 {
		return layout{newline, "  ", " "}
	}
	before := root.Members[0].Name.BeforeExtra
	end := bytes.LastIndexByte(before, '\n')
	if end < 0 {
		return layout{}
	}
	last := before[end+1:]
	return layout{newline, string(last[:len(last)-len(bytes.TrimLeft(last, space))]), " "}
}

func (l layout) line(depth int) string { return l.newline + strings.Repeat(l.indent, depth) }

// place returns a member's value, and adds the member at the end if it is missing.
func (l layout) place(o *hujson.Object, name string, depth int) *hujson.Value {
	if value := member(o, name); value != nil {
		return value
	}
	added := hujson.ObjectMember{
		Name:  hujson.Value{Value: hujson.String(name)},
		Value: hujson.Value{BeforeExtra: hujson.Extra(l.colon)},
	}
	if n := len(o.Members); n > 0 && o.Members[n-1].Value.AfterExtra != nil {
		added.Value.AfterExtra = hujson.Extra{} // the file uses trailing commas
	}
	// A comment after the last member stays beside that member.
	comments := strings.TrimRight(string(o.AfterExtra), space)
	closing := string(o.AfterExtra[len(comments):])
	added.Name.BeforeExtra = hujson.Extra(comments + l.line(depth))
	if !added.Name.BeforeExtra.IsValid() {
		added.Name.BeforeExtra = o.AfterExtra
	}
	if len(o.Members) == 0 {
		closing = cmp.Or(closing, l.line(depth-1))
	}
	o.Members, o.AfterExtra = append(o.Members, added), hujson.Extra(closing)
	return &o.Members[len(o.Members)-1].Value
}

// remove drops every member with a name, and keeps the comments around it.
func remove(o *hujson.Object, name string) {
	for i := index(o, name); i >= 0; i = index(o, name) {
		gone := o.Members[i]
		o.Members = slices.Delete(o.Members, i, i+1)
		following := &o.AfterExtra
		switch {
		case i < len(o.Members):
			following = &o.Members[i].Name.BeforeExtra
		case i > 0 && gone.Value.AfterExtra == nil:
			// No trailing comma may be left behind.
			previous := &o.Members[i-1].Value
			gone.Name.BeforeExtra = slices.Concat(previous.AfterExtra, gone.Name.BeforeExtra)
			previous.AfterExtra = nil
		case i > 0 && o.Members[i-1].Value.AfterExtra == nil:
			o.Members[i-1].Value.AfterExtra = hujson.Extra{}
		}
		around := slices.Concat(gone.Name.BeforeExtra, gone.Value.AfterExtra)
		// The member's own line goes with it, unless a line comment needs that line break.
		comments := hujson.Extra(bytes.TrimRight(around, space))
		if comments.IsValid() || bytes.HasPrefix(bytes.TrimLeft(*following, " \t\r"), []byte("\n")) {
			around = comments
		}
		*following = slices.Concat(around, *following)
		if len(o.Members) == 0 && o.AfterExtra.IsStandard() {
			o.AfterExtra = nil
		}
	}
}
