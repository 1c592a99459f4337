package clients

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// tomlFormat is Codex's config.
type tomlFormat struct{}

const tomlKey = "mcp_servers"

func (tomlFormat) lenient() bool { return false }

func (tomlFormat) read(text []byte) (entry, error) {
	var doc map[string]any
	if err := toml.Unmarshal(text, &doc); err != nil {
		reason := strings.TrimPrefix(err.Error(), "toml: ")
		if decode, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ := decode.Position()
			reason = fmt.Sprintf("line %d: %s", line, reason)
		}
		return nil, errors.New(reason)
	}
	servers, _ := doc[tomlKey].(map[string]any)
	if servers[entryName] == nil {
		return nil, nil
	}
	if e, _ := servers[entryName].(map[string]any); e != nil {
		return e, nil
	}
	return entry{}, nil
}

// write cuts the lines of our entry out, in whatever form it was written, and puts one table in their place.
func (f tomlFormat) write(text []byte, e entry) ([]byte, error) {
	end := newline(text)
	var table []byte
	if e != nil {
		fresh := bytes.NewBufferString("[" + tomlKey + "." + entryName + "]\n")
		for _, name := range e.fields() {
			if err := toml.NewEncoder(fresh).SetTablesInline(true).Encode(entry{name: e[name]}); err != nil {
				return nil, err
			}
		}
		table = bytes.ReplaceAll(fresh.Bytes(), []byte("\n"), []byte(end))
	}
	var out []byte
	for _, s := range statements(text) {
		switch {
		case !s.ours:
			out = append(out, s.text...)
			continue
		case s.header && table != nil:
			out, table = append(out, table...), nil
		case s.header && bytes.HasSuffix(out, []byte(end+end)):
			out = out[:len(out)-len(end)]
		}
		out = append(out, s.text[len(s.text)-s.blank:]...)
	}
	if len(out) > 0 && table != nil {
		if !bytes.HasSuffix(out, []byte("\n")) {
			out = append(out, end...)
		}
		out = append(out, end...)
	}
	out = append(out, table...)
	if got, err := f.read(out); err != nil || (got == nil) != (e == nil) {
		return nil, fmt.Errorf("%s is written in a form that cannot be extended; give each server a [%[1]s.NAME] table", tomlKey)
	}
	return out, nil
}

// statement is a table header, a key with its value, or a comment, in whole lines.
type statement struct {
	text         []byte
	blank        int // the length of the blank lines that end text
	header, ours bool
}

// statements splits a valid document without losing a byte.
func statements(text []byte) []statement {
	list := []statement{{text: text}}
	parser := unstable.Parser{KeepComments: true}
	parser.Reset(text)
	var table []string
	for parser.NextExpression() {
		node := parser.Expression()
		next := statement{header: node.Kind == unstable.Table || node.Kind == unstable.ArrayTable}
		offset := node.Raw.Offset
		if node.Kind != unstable.Comment {
			var path []string
			for keys := node.Key(); keys.Next(); {
				path, offset = append(path, string(keys.Node().Data)), keys.Node().Raw.Offset
			}
			if next.header {
				table = path
			} else {
				path = slices.Concat(table, path)
			}
			next.ours = len(path) >= 2 && path[0] == tomlKey && path[1] == entryName
		}
		next.text = text[bytes.LastIndexByte(text[:offset], '\n')+1:]
		last := &list[len(list)-1]
		last.text = last.text[:len(last.text)-len(next.text)]
		list = append(list, next)
	}
	for i, s := range list {
		_, blank, _ := bytes.Cut(s.text[len(bytes.TrimRight(s.text, space)):], []byte("\n"))
		list[i].blank = len(blank)
	}
	return list
}
