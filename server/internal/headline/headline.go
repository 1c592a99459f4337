// Package headline builds the one sentence that leads a preview.
package headline

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/fit"
)

const (
	maxLength = 160
	leastName = 12 // what a name keeps, however long the rest is
)

// Sentence is our own words, with names from outside among them.
type Sentence []approval.Phrase

// Of makes a Sentence of words in which each %s stands for the next name.
func Of(words string, names ...string) Sentence { return Sentence{}.And(words, names...) }

// And adds to the sentence, as Of does.
func (s Sentence) And(words string, names ...string) Sentence {
	s = slices.Clone(s)
	for i, own := range strings.Split(words, "%s") {
		if i > 0 && i <= len(names) {
			s = append(s, approval.Phrase{Text: names[i-1], Outside: true, Whole: names[i-1]})
		}
		if own != "" {
			s = append(s, approval.Phrase{Text: own})
		}
	}
	return s
}

// Lead makes the sentence the headline of p. verb is for the button that allows it, such as "Run on 4 hosts".
// Long names are cut, so that they cannot push a count or the mode out of sight.
func (s Sentence) Lead(p *approval.Preview, verb string) {
	p.Verb = s.withObject(verb)
	for limit := maxLength; ; limit-- {
		p.Phrases = s.cut(limit)
		p.Headline = plain(p.Phrases)
		if utf8.RuneCountInString(p.Headline) <= maxLength || limit == leastName {
			return
		}
	}
}

// objectEnd is where the object of a sentence's verb has ended.
var objectEnd = regexp.MustCompile(`[,:]| (of|in|on|to|from|for) `)

// withObject gives a bare verb its object from the sentence. A button that said only "Cancel" would read as a no.
func (s Sentence) withObject(verb string) string {
	const longest = 28
	if len(s) == 0 || s[0].Outside || strings.Contains(verb, " ") || !strings.HasPrefix(s[0].Text, verb+" ") {
		return verb
	}
	words := strings.TrimSpace(objectEnd.Split(s[0].Text, 2)[0])
	if len(words) > longest {
		return verb
	}
	return words
}

// Masked is the headline of p for a record. Each name is masked before it is cut, or half a secret would be left.
func Masked(p approval.Preview, mask func(string) string) string {
	if p.Phrases == nil {
		return mask(p.Headline)
	}
	masked := slices.Clone(Sentence(p.Phrases))
	for i, phrase := range masked {
		if phrase.Outside {
			masked[i].Text = mask(phrase.Whole)
		}
	}
	masked.Lead(&p, p.Verb)
	return p.Headline
}

func (s Sentence) cut(limit int) []approval.Phrase {
	phrases := slices.Clone(s)
	for i, phrase := range phrases {
		if phrase.Outside {
			phrases[i].Text = fit.Phrase(phrase.Text, limit)
		}
	}
	return phrases
}

// plain quotes each name, so that none can pass for our words or break the line.
func plain(phrases []approval.Phrase) string {
	var text strings.Builder
	for _, phrase := range phrases {
		if phrase.Outside {
			text.WriteString(strconv.Quote(phrase.Text))
		} else {
			text.WriteString(phrase.Text)
		}
	}
	return text.String()
}

// Titled leads p with its title and its target, where nothing more is to be said.
// noun is what the title calls the target, as in "Delete a secret", and may be empty.
func Titled(p *approval.Preview, noun string) {
	verb, _, _ := strings.Cut(p.Title, " ")
	Naming(p.Title, noun, p.Target).Lead(p, verb)
}

// Naming puts a name into a title: "Delete a host" becomes "Delete the host NAME".
func Naming(title, noun, name string) Sentence {
	if name == "" {
		return Of(title)
	}
	for _, article := range []string{" a ", " an "} {
		if before, after, found := strings.Cut(title+" ", article+noun+" "); found && noun != "" {
			return Of(strings.TrimSpace(before+" the "+noun+" %s "+after), name)
		}
	}
	return Of(title+": %s", name)
}
