package vars

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"
	"go.yaml.in/yaml/v3"
)

// node is a parsed value, with the bytes that it takes up in the text.
type node struct {
	*yaml.Node // of JSON, only Kind and Style are filled in

	start    int // of its anchor or tag, if it has one
	propsEnd int // after its anchor and tag; start if it has neither
	body     int // of the value itself
	end      int
	entries  []entry
}

// entry is a key and its value, or an item of a list.
type entry struct {
	name     string // the key, or the index
	key      *node  // nil in a list
	value    *node
	start    int // of the key or the dash
	afterKey int // after the colon or the dash
	comma    int // of the comma that follows it between brackets, or 0
}

func (n *node) isFlow() bool { return n.Style&yaml.FlowStyle != 0 }

func (n *node) isBlockScalar() bool { return n.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 }

func (n *node) isBlockCollection() bool { return len(n.entries) > 0 && !n.isFlow() }

// lastInBlock is the value with which n ends: n itself, unless it is a block collection.
func (n *node) lastInBlock() *node {
	for n.isBlockCollection() {
		n = n.entries[len(n.entries)-1].value
	}
	return n
}

func (e entry) isMerge() bool { return e.key != nil && e.key.Tag == "!!merge" }

// walk visits n and every key and value inside it, in the order of the text.
func (n *node) walk(visit func(*node)) {
	visit(n)
	for _, e := range n.entries {
		if e.key != nil {
			e.key.walk(visit)
		}
		e.value.walk(visit)
	}
}

var (
	jsonScalar = &yaml.Node{Kind: yaml.ScalarNode}
	jsonObject = &yaml.Node{Kind: yaml.MappingNode, Style: yaml.FlowStyle}
	jsonArray  = &yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle}
)

func outlineJSON(text source, value *hujson.Value) *node {
	n := &node{Node: jsonScalar, start: value.StartOffset, end: value.EndOffset}
	n.propsEnd, n.body = n.start, n.start
	add := func(e entry) {
		if next := text.skipWhite(e.value.end); text.has(next, ",") {
			e.comma = next
		}
		n.entries = append(n.entries, e)
	}
	switch parsed := value.Value.(type) {
	case *hujson.Object:
		n.Node = jsonObject
		for _, member := range parsed.Members {
			key := outlineJSON(text, &member.Name)
			name, _ := member.Name.Value.(hujson.Literal)
			add(entry{
				name: name.String(), key: key, value: outlineJSON(text, &member.Value),
				start: key.start, afterKey: text.skipWhite(key.end) + 1,
			})
		}
	case *hujson.Array:
		n.Node = jsonArray
		for i, element := range parsed.Elements {
			item := outlineJSON(text, &element)
			add(entry{name: strconv.Itoa(i), value: item, start: item.start, afterKey: item.start})
		}
	}
	return n
}

// outliner finds where YAML nodes end, which the library does not say. It decides nothing
// about the document: it steps over the tokens that the parsed nodes say come next.
type outliner struct {
	text source
	at   int // after the last token
}

var documentStart = regexp.MustCompile(`^---[` + whiteSpace + `]`)

func outlineYAML(text source, root *yaml.Node) *node {
	o := outliner{text: text}
	for text.has(o.next(), "%") {
		o.at = text.lineEnd(o.next())
	}
	if documentStart.MatchString(string(text[o.next():])) {
		o.take("---")
	}
	return o.node(root)
}

func (o *outliner) next() int { return o.text.nextToken(o.at) }

// take steps over a token if it comes next.
func (o *outliner) take(token string) bool {
	next := o.next()
	if !o.text.has(next, token) {
		return false
	}
	o.at = next + len(token)
	return true
}

func (o *outliner) node(parsed *yaml.Node) *node {
	n := &node{Node: parsed, start: o.next()}
	before := o.at
	empty := len(parsed.Content) == 0 && parsed.Value == "" && parsed.Style&^yaml.TaggedStyle == 0
	o.anchorAndTag(parsed, empty)
	if o.at == before && empty {
		n.start = before
	}
	n.propsEnd = max(n.start, o.at)
	n.body = o.next()
	switch {
	case empty:
		n.body = o.at
	case parsed.Kind == yaml.AliasNode:
		o.take("*" + parsed.Value)
	case parsed.Kind == yaml.ScalarNode:
		o.scalar(n)
	default:
		o.collection(n)
	}
	n.end = max(n.body, o.at)
	return n
}

func (o *outliner) anchorAndTag(parsed *yaml.Node, empty bool) {
	anchorFirst := parsed.Anchor != "" && o.take("&"+parsed.Anchor)
	// The library does not record the tag that is a lone "!".
	mayHaveTag := parsed.Style&yaml.TaggedStyle != 0 || parsed.Kind == yaml.ScalarNode && !empty
	if mayHaveTag && o.take("!") {
		o.at = o.text.find(o.at, isWhite)
	}
	if parsed.Anchor != "" && !anchorFirst {
		o.take("&" + parsed.Anchor)
	}
}

var (
	quotedScalar = regexp.MustCompile(`^(?s:"(?:[^"\\]|\\.)*"|'(?:[^']|'')*')`)
	blockHeader  = regexp.MustCompile(`^[|>][-+0-9]*`)
)

func (o *outliner) scalar(n *node) {
	o.at = n.body
	if n.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0 {
		o.at += len(quotedScalar.FindString(string(o.text[o.at:])))
		return
	}
	if n.isBlockScalar() {
		o.at = o.text.lineEnd(o.at)
	}
	// Without quotes there are no escapes, so the text has the value's own words.
	for word := range strings.FieldsFuncSeq(n.Value, isWhite) {
		o.at = min(o.text.skipWhite(o.at)+len(word), len(o.text))
	}
	if !n.isBlockScalar() {
		return
	}
	// Blank lines at the end may belong to the value too.
	words := strings.TrimRight(n.Value, whiteSpace)
	blankLines := strings.Count(strings.TrimSuffix(n.Value[len(words):], "\n"), "\n")
	if words == "" && n.Value != "" {
		blankLines++
	}
	for range blankLines {
		o.at = o.text.nextLine(o.at)
	}
	o.at = o.text.lineEnd(o.at)
}

func (o *outliner) collection(n *node) {
	opening, closing, step := "[", "]", 1
	if n.Kind == yaml.MappingNode {
		opening, closing, step = "{", "}", 2
	}
	bracketed := n.isFlow() && o.take(opening) // the mapping in [a: 1] has no brackets
	n.entries = make([]entry, 0, len(n.Content)/step)
	for i := 0; i < len(n.Content); i += step {
		e := entry{start: o.next()}
		if n.Kind == yaml.MappingNode {
			o.key(&e, n.Content[i])
		} else {
			e.name = strconv.Itoa(i)
			if !n.isFlow() {
				o.take("-")
			}
		}
		e.afterKey = max(o.at, e.start)
		e.value = o.node(n.Content[i+step-1])
		if bracketed && o.take(",") {
			e.comma = o.at - 1
		}
		n.entries = append(n.entries, e)
	}
	if bracketed {
		o.take(closing)
	}
}

func (o *outliner) key(e *entry, parsed *yaml.Node) {
	if parsed.Style != 0 || !strings.HasPrefix(parsed.Value, "?") {
		o.take("?") // the mark of an explicit key
	}
	e.name = parsed.Value
	e.key = o.node(parsed)
	o.take(":")
}
