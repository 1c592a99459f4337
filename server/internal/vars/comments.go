package vars

import (
	"strings"

	"go.yaml.in/yaml/v3"
)

// LostComments counts the comment lines of one document that another lacks.
func LostComments(before, after string) (lost int) {
	kept := comments(after)
	for comment, times := range comments(before) {
		lost += max(0, times-kept[comment])
	}
	return lost
}

// comments counts each comment line. Only the parser can tell one from a # in a value.
func comments(text string) map[string]int {
	found := map[string]int{}
	add := func(lines string) {
		for _, line := range strings.FieldsFunc(lines, isBreak) {
			if comment, isComment := strings.CutPrefix(strings.TrimSpace(line), "#"); isComment {
				found[strings.TrimSpace(comment)]++
			}
		}
	}
	var walk func(*yaml.Node)
	walk = func(n *yaml.Node) {
		add(n.HeadComment + "\n" + n.LineComment + "\n" + n.FootComment)
		for _, child := range n.Content {
			walk(child)
		}
	}
	if !strings.Contains(text, "#") {
		return found
	}
	var document yaml.Node
	variables, _ := Read(text)
	if len(variables) == 0 || yaml.Unmarshal([]byte(text), &document) != nil {
		add(text) // the parser keeps no comments where there are no values
		return found
	}
	walk(&document)
	return found
}
