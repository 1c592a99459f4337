package headline

import (
	"fmt"
	"slices"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/approval"
)

// Noun is what the headline of p calls its target, such as "host". It is empty if the headline has no such word.
func Noun(p approval.Preview) string {
	_, _, noun := findTarget(p)
	return noun
}

// findTarget finds "the NOUN TARGET" in the headline. at is the phrase that ends with the noun,
// and before is its start.
func findTarget(p approval.Preview) (at int, before, noun string) {
	isTarget := func(phrase approval.Phrase) bool { return phrase.Outside && phrase.Whole == p.Target }
	at = slices.IndexFunc(p.Phrases, isTarget) - 1
	if at < 0 || p.Phrases[at].Outside {
		return 0, "", ""
	}
	words := p.Phrases[at].Text
	article := strings.LastIndex(words, " the ")
	if article < 0 {
		return 0, "", ""
	}
	return at, words[:article], strings.TrimSpace(words[article+len(" the "):])
}

// Several leads p with a count in place of its target: "Disable the host NAME" becomes "Disable 40 hosts".
// A headline that does not name its target so gives way to the title.
func Several(p *approval.Preview, n int) {
	at, before, noun := findTarget(*p)
	if noun == "" {
		Of(fmt.Sprintf("%s, %d times", p.Title, n)).Lead(p, p.Verb)
		return
	}
	counted := approval.Phrase{Text: before + " " + Count(n, noun)}
	sentence := Sentence(slices.Replace(slices.Clone(p.Phrases), at, at+2, counted))
	// What goes with one of them is not the sum.
	if last := &sentence[len(sentence)-1]; !last.Outside && strings.HasSuffix(last.Text, " with it") {
		last.Text = strings.TrimSuffix(last.Text, "it") + "each"
	}
	sentence.Lead(p, p.Verb)
}

// Count writes "1 host" or "2 inventories".
func Count(n int, noun string) string {
	stem, endsInY := strings.CutSuffix(noun, "y")
	switch {
	case n == 1:
	case endsInY && strings.TrimRight(stem, "aeou") == stem: // not "key" or "day"
		noun = stem + "ies"
	default:
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
