package config

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// otherLineBreaks end a line for the YAML parser alone, whose line numbers then do not fit the text.
const otherLineBreaks = "\u0085\u2028\u2029"

// edit applies change to one top-level key of text, which must load. Only that
// key's own lines pass through the encoder, since it would restyle the rest.
func edit(text, key string, change func(*yaml.Node)) (string, error) {
	newline := "\n"
	if strings.Contains(text, "\r\n") {
		newline = "\r\n"
	}
	text = unixLines.Replace(text)
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	root, err := parse("", text)
	if err != nil {
		return "", err
	}
	lines := slices.Collect(strings.Lines(text))
	from, to := 0, len(lines)
	if !strings.ContainsAny(text, otherLineBreaks) {
		from, to = span(root, lines, key)
	}

	var doc yaml.Node
	if err := yaml.Unmarshal([]byte(strings.Join(lines[from:to], "")), &doc); err != nil {
		return "", err
	}
	if doc.IsZero() {
		doc = yaml.Node{Kind: yaml.DocumentNode, Content: []*yaml.Node{{}}}
	}
	expand(&doc)
	change(doc.Content[0])
	keepLineComments(&doc)
	encoded, err := encode(&doc)
	if err != nil {
		return "", err
	}
	return strings.ReplaceAll(strings.Join(slices.Replace(lines, from, to, encoded), ""), "\n", newline), nil
}

func encode(doc *yaml.Node) (string, error) {
	var out strings.Builder
	if len(doc.Content[0].Content) == 0 { // the encoder would write {}
		for _, comment := range commentsIn(doc) {
			out.WriteString(comment + "\n")
		}
		return out.String(), nil
	}
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	err := cmp.Or(encoder.Encode(doc), encoder.Close())
	return out.String(), err
}

// span returns the lines that hold key, or where it is to be added. It returns
// all of them where the top-level entries do not each stand alone.
func span(root *yaml.Node, lines []string, key string) (from, to int) {
	if isNull(root) {
		return len(lines), len(lines)
	}
	if root.Style == yaml.FlowStyle || root.Column != 1 || hasAlias(root) {
		return 0, len(lines)
	}
	to = len(lines)
	if i := slices.IndexFunc(lines[root.Line:], isDocumentMark); i >= 0 {
		to = root.Line + i
	}
	for _, e := range slices.Backward(entries(root)) {
		if fold(e.key.Value) == fold(key) {
			from = e.key.Line - 1
			for to > from+1 && isFiller(lines[to-1]) {
				to--
			}
			return from, to
		}
		from, to = max(from, to), e.key.Line-1
	}
	return from, from
}

func isDocumentMark(line string) bool {
	return strings.HasPrefix(line, "---") || strings.HasPrefix(line, "...")
}

func isFiller(line string) bool {
	line = strings.TrimSpace(line)
	return line == "" || line[0] == '#'
}

func hasAlias(n *yaml.Node) bool {
	return n.Kind == yaml.AliasNode || slices.ContainsFunc(n.Content, hasAlias)
}

// expand replaces each alias with a copy, so that an edit alters one setting only.
func expand(n *yaml.Node) {
	if n.Kind == yaml.AliasNode {
		assign(n, n.Alias)
	}
	if n.ShortTag() == "!!merge" {
		n.Tag = "" // the encoder would write the tag out
	}
	n.Content = slices.Clone(n.Content)
	for i, item := range n.Content {
		n.Content[i] = new(*item)
		expand(n.Content[i])
	}
}

// keepLineComments moves each to where the encoder looks for it: to the key of a
// block, and to the value otherwise. A value that changed its form would lose it.
func keepLineComments(n *yaml.Node) {
	for i, value := range n.Content {
		keepLineComments(value)
		if n.Kind != yaml.MappingNode || i%2 == 0 {
			continue
		}
		from, to := n.Content[i-1], value
		if len(value.Content) > 0 && value.Style != yaml.FlowStyle {
			from, to = to, from
		}
		from.LineComment, to.LineComment = "", strings.TrimSpace(to.LineComment+" "+from.LineComment)
	}
}

// child returns the value of name in the mapping n, making either if need be.
func child(n *yaml.Node, name string) *yaml.Node {
	if n.Kind != yaml.MappingNode {
		assign(n, &yaml.Node{Kind: yaml.MappingNode})
	}
	for pair := range slices.Chunk(n.Content, 2) {
		if fold(pair[0].Value) == fold(name) {
			return pair[1]
		}
	}
	key, value := &yaml.Node{}, &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!null"}
	key.SetString(name)
	n.Content = append(n.Content, key, value)
	return value
}

// descend returns the value at the end of key, making what is missing on the way.
func descend(n *yaml.Node, key []string) *yaml.Node {
	for _, name := range key {
		n = child(n, name)
	}
	return n
}

// remove deletes key from the mapping n, and each section that this leaves empty.
// It returns the lines of comment that were in them.
func remove(n *yaml.Node, key []string) []string {
	for i := 0; n.Kind == yaml.MappingNode && i < len(n.Content); i += 2 {
		if fold(n.Content[i].Value) != fold(key[0]) {
			continue
		}
		var comments []string
		value := n.Content[i+1]
		if len(key) > 1 {
			comments = remove(value, key[1:])
		}
		if len(key) == 1 || len(value.Content) == 0 {
			comments = slices.Concat(comments, commentsIn(n.Content[i]), commentsIn(value))
			n.Content = slices.Delete(n.Content, i, i+2)
		}
		return comments
	}
	return nil
}

func commentsIn(n *yaml.Node) []string {
	comments := commentLines(n.HeadComment)
	for _, inner := range n.Content {
		comments = append(comments, commentsIn(inner)...)
	}
	return append(comments, commentLines(n.FootComment)...)
}

func commentLines(comment string) []string { return split(comment, false) }

// assign gives n another value. Its comments stay, as do those of list items that remain.
func assign(n, value *yaml.Node) {
	content := slices.Clone(value.Content)
	if n.Kind == yaml.SequenceNode && value.Kind == yaml.SequenceNode {
		for i, item := range content {
			if j := slices.IndexFunc(n.Content, func(old *yaml.Node) bool { return old.Value != "" && old.Value == item.Value }); j >= 0 {
				content[i] = n.Content[j]
			}
		}
	}
	n.Kind, n.Tag, n.Style, n.Value, n.Alias, n.Content = value.Kind, value.Tag, value.Style, value.Value, nil, content
}

// serviceEntry returns the list's entry for a service, adding it if need be.
func serviceEntry(list *yaml.Node, name string) *yaml.Node {
	for _, item := range list.Content {
		if slices.ContainsFunc(entries(item), func(e entry) bool { return fold(e.key.Value) == "name" && fold(e.value.Value) == name }) {
			return item
		}
	}
	item := &yaml.Node{}
	child(item, "name").SetString(name)
	list.Content = append(list.Content, item)
	return item
}
