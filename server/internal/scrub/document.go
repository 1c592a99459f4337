package scrub

import (
	"encoding/json"
	"strings"

	"go.yaml.in/yaml/v3"
)

// parseDocument reads JSON or YAML as decoded JSON. It is nil for anything but
// an object or a list.
func parseDocument(text string) any {
	var v any
	if !isDocument(text) {
		var root yaml.Node
		if yaml.Unmarshal([]byte(text), &root) != nil {
			return nil
		}
		toJSONTypes(&root)
		if root.Decode(&v) != nil {
			return nil
		}
		if text = string(Marshal(v)); text[0] != '{' && text[0] != '[' {
			return nil
		}
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	if decoder.Decode(&v) != nil {
		return nil
	}
	return v
}

// tagged are Ansible's YAML tags, and the keys that stand for them in JSON.
var tagged = map[string]string{"!vault": "__ansible_vault", "!unsafe": "__ansible_unsafe"}

// toJSONTypes makes keys and dates strings, and writes Ansible's tags as JSON does.
func toJSONTypes(n *yaml.Node) {
	for i, child := range n.Content {
		toJSONTypes(child)
		if n.Kind == yaml.MappingNode && i%2 == 0 && child.Kind == yaml.ScalarNode && child.Tag != "!!merge" {
			child.Tag = "!!str"
		}
	}
	if n.Tag == "!!timestamp" {
		n.Tag = "!!str"
	}
	if key := tagged[n.Tag]; key != "" && n.Kind == yaml.ScalarNode {
		*n = yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{
			{Kind: yaml.ScalarNode, Tag: "!!str", Value: key},
			{Kind: yaml.ScalarNode, Tag: "!!str", Value: n.Value},
		}}
	}
}

// unmask replaces each mask in sent that follows the same word as one in the
// masked form of stored. Its caller checks the outcome.
func unmask(sent, stored string) string {
	const maxMisses = 100
	stored = Clean(stored)
	var out strings.Builder
	misses, previous := 0, 0
	for _, e := range New().edits(stored, open, 0) {
		from := e.start
		for from > previous && !wordByte[stored[from-1]] {
			from--
		}
		for from > previous && wordByte[stored[from-1]] {
			from--
		}
		lead := stored[from:e.start]
		if before, after, ok := strings.Cut(sent, lead+e.with); ok {
			out.WriteString(before + lead + stored[e.start:e.end])
			sent = after
		} else if misses++; misses == maxMisses {
			break
		}
		previous = e.end
	}
	return out.String() + sent
}

// rewrite writes want, the restored data, as JSON, which is YAML too. It refuses
// where that would drop a masked value that was in a comment.
func rewrite(field, sent string, want any) (any, error) {
	for line := range strings.Lines(sent) {
		if _, comment, ok := strings.Cut(" "+line, " #"); ok && strings.Contains(comment, Mask) && !isDocument(sent) {
			return nil, refusal(field, "has a mask in a comment that cannot be matched with the stored text")
		}
	}
	return string(Marshal(want)), nil
}
