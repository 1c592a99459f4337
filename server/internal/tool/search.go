package tool

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/aap-mcp/aap-mcp/server/approval"
)

// How much a word counts, by where a tool has it and how the request says it.
const (
	inName        = 2.0
	inDescription = 1.6
	inKeywords    = 1.0
	asSynonym     = 0.8
	maxTerms      = 40
)

// Search returns the n tools that best fit a request in plain words, best
// first. It keeps no index: a thousand tools take a few milliseconds.
func Search(tools []*Tool, request string, n int) []*Tool {
	request = strings.ToLower(strings.TrimSpace(request))
	terms := termsOf(request)
	candidates := make([]candidate, len(tools))
	having := map[string]int{} // how many tools have each wanted word
	for _, term := range terms {
		for _, word := range term {
			having[word] = 0
		}
	}
	for i, t := range tools {
		candidates[i] = read(t, having)
	}
	first, _, _ := strings.Cut(request, " ")
	asks, orders := slices.Contains(questions, strings.TrimSuffix(first, "'s")), slices.Contains(commands, first)
	for i := range candidates {
		c := &candidates[i]
		c.rate(terms, having, len(tools))
		if reads := c.Risk == approval.Read; asks && !reads || orders && reads {
			c.score *= 0.6
		}
		if request == c.Name || request == c.ConfigName() || slices.Contains(c.Aliases, request) {
			c.score = math.Inf(1)
		}
	}
	candidates = slices.DeleteFunc(candidates, func(c candidate) bool { return c.score == 0 })
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(b.score, a.score) })
	best := make([]*Tool, min(max(n, 0), len(candidates)))
	for i := range best {
		best[i] = candidates[i].Tool
	}
	return best
}

type candidate struct {
	*Tool
	name    []string
	weights map[string]float64 // of the wanted words that it has
	score   float64
}

// read finds the wanted words in a tool, and counts it in having.
func read(t *Tool, having map[string]int) candidate {
	c := candidate{Tool: t, name: words(t.Name), weights: map[string]float64{}}
	note := func(found []string, weight float64) {
		for _, word := range found {
			if _, wanted := having[word]; wanted && c.weights[word] == 0 {
				c.weights[word] = weight
				having[word]++
			}
		}
	}
	note(c.name, inName)
	note(words(t.Description), inDescription)
	note(words(t.Service+" "+t.Keywords), inKeywords)
	return c
}

// rate adds up each term's best match, counting a rare word for more. Then it
// favours a name that the request covers, so that hosts_list goes before
// inventories_hosts_list.
func (c *candidate) rate(terms [][]string, having map[string]int, tools int) {
	for _, term := range terms {
		best := 0.0
		for i, word := range term {
			weight := c.weights[word] * math.Log(1+float64(tools)/float64(1+having[word]))
			if i > 0 {
				weight *= asSynonym
			}
			best = max(best, weight)
		}
		c.score += best
	}
	for _, word := range c.name {
		if c.weights[word] == 0 && !slices.Contains(actions, word) {
			c.score *= 0.85
		}
	}
}

// termsOf gives each distinct word of a request, followed by its synonyms.
func termsOf(request string) (terms [][]string) {
	var seen []string
	for _, word := range words(request) {
		if slices.Contains(seen, word) || len(seen) == maxTerms {
			continue
		}
		seen = append(seen, word)
		terms = append(terms, append([]string{word}, synonyms()[word]...))
	}
	return terms
}

// words splits text into stems, without those that say nothing.
func words(text string) (stems []string) {
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) }) {
		if len(word) > 1 && !slices.Contains(fillers, word) {
			stems = append(stems, stem(word))
		}
	}
	return stems
}

// stem makes the forms of an English word meet, well enough for names of things.
func stem(word string) string {
	if word == "running" { // a status, where "run" is an order
		return word
	}
	for _, suffix := range []string{"ies", "ied", "ing", "ed", "s"} {
		if root, ok := strings.CutSuffix(word, suffix); ok && len(root) >= 3 && !strings.HasSuffix(word, "ss") {
			word = root
			break
		}
	}
	if last := len(word) - 1; last >= 3 && (word[last] == 'e' || word[last] == 'y' || word[last] == word[last-1]) {
		word = word[:last]
	}
	return word
}
