package scrub

import (
	_ "embed"
	"math"
	"slices"
	"strings"
)

// phraseTable explains its own notation.
//
//go:embed phrases.txt
var phraseTable string

// phrase is a command or a line of configuration that has a secret in a known place.
type phrase struct {
	startsLine bool
	steps      []step // after the first word
}

// step matches one argument, or several.
type step struct {
	choices  []string // or, for a slot, the texts that may come before it
	firsts   uint32   // the firstBit of each choice
	optional bool     // matches as often as it can, or not at all
	gap      bool     // ...
	end      bool     // $
	slot     string   // secret, guess, random, generated, quoted or shown
	upTo     string   // ends the slot within its argument
}

// phraseBook files phrases by their first word, in lower case.
type phraseBook struct {
	byWord    map[string][]phrase
	afterName []phrase
	// starts rules out most words quickly. It has a bit for the last letter, by
	// first letter and length.
	starts [32][32]uint32
}

var phrases = parsePhrases(phraseTable)

func parsePhrases(table string) *phraseBook {
	book := &phraseBook{byWord: map[string][]phrase{}}
	lists := map[string][]string{"PIPE": {"|"}, "BRACE": {"{"}}
	for line := range strings.Lines(table) {
		fields := strings.Fields(line)
		switch {
		case len(fields) == 0 || fields[0][0] == '#':
		case fields[1] == "=":
			lists[fields[0]] = append(lists[fields[0]], fields[2:]...)
		default:
			book.add(fields, lists)
		}
	}
	return book
}

func (b *phraseBook) add(fields []string, lists map[string][]string) {
	first, startsLine := strings.CutPrefix(fields[0], "^")
	p := phrase{startsLine: startsLine}
	for _, field := range fields[1:] {
		p.steps = append(p.steps, parseStep(field, lists))
	}
	if first == "NAME" {
		b.afterName = append(b.afterName, p)
		return
	}
	for _, word := range parseStep(first, lists).choices {
		b.byWord[word] = append(b.byWord[word], p)
		b.starts[word[0]%32][len(word)%32] |= 1 << (word[len(word)-1] % 32)
	}
}

func parseStep(field string, lists map[string][]string) step {
	s := step{gap: field == "...", end: field == "$", optional: field[0] == '['}
	if s.optional {
		field = strings.Trim(field, "[]")
	}
	if before, rest, ok := strings.Cut(field, "{"); ok {
		field = before
		s.slot, s.upTo, _ = strings.Cut(rest, "}")
	}
	for choice := range strings.SplitSeq(field, "|") {
		if list, ok := lists[choice]; ok {
			s.choices = append(s.choices, list...)
		} else {
			s.choices = append(s.choices, choice)
		}
	}
	for _, choice := range s.choices {
		if choice == "" || choice[0] == '*' {
			s.firsts = math.MaxUint32
		} else {
			s.firsts |= firstBit(choice)
		}
	}
	return s
}

// startingWith returns the phrases whose first word this is.
func (b *phraseBook) startingWith(word string) []phrase {
	if len(word) > 4 && word[len(word)-4] == '.' && strings.EqualFold(word[len(word)-3:], "exe") {
		word = word[:len(word)-4]
	}
	if word == "" || b.starts[word[0]%32][len(word)%32]&(1<<(word[len(word)-1]%32)) == 0 {
		return nil
	}
	return b.byWord[strings.ToLower(word)]
}

// phrases masks the slots of each phrase that goes on from the word at start.
func (t *scanner) phrases(candidates []phrase, start, end int) {
	if len(candidates) == 0 {
		return
	}
	if t.args == nil {
		t.args = new(arguments)
	}
	t.args.reset(t.s, start, end)
	for _, p := range candidates {
		if !p.startsLine || t.startsLine(start) {
			t.match(p.steps, 0)
		}
	}
}

// startsLine reports whether i is at the start of a line, which may be one within a string.
func (t *scanner) startsLine(i int) bool {
	for t.at(i-1) == ' ' || t.at(i-1) == '\t' || t.at(i-1) == '-' || t.at(i-1) == '+' {
		i--
	}
	return t.at(i-1) == '\n' || isQuote(t.at(i-1)) || t.escapedSpace(i-2) || t.has(i-len("item="), "item=")
}

// match reports whether the arguments from index i on fit the steps, and masks their slots if so.
func (t *scanner) match(steps []step, i int) bool {
	if len(steps) == 0 {
		return true
	}
	s, rest := &steps[0], steps[1:]
	exists := t.args.has(i)
	switch {
	case s.end:
		return !exists
	case s.optional:
		for s.accepts(t.args.word(i)) {
			i++
		}
		return t.match(rest, i)
	case !exists:
		return false
	case s.gap:
		return t.matchAnywhere(rest, i)
	case s.slot == "":
		return s.accepts(t.args.word(i)) && t.match(rest, i+1)
	}
	value, ok := t.slotIn(s, i)
	if !ok || !t.match(rest, i+1) {
		return false
	}
	t.fill(s.slot, value)
	return true
}

// matchAnywhere tries the steps at each argument up to a pipe.
func (t *scanner) matchAnywhere(steps []step, i int) bool {
	matched := false
	for ; t.args.has(i); i++ {
		word := t.args.read[i].word
		if steps[0].mayStart(word) && t.match(steps, i) {
			// What follows a second gap is the same from every later place.
			if slices.ContainsFunc(steps, func(s step) bool { return s.gap }) {
				return true
			}
			matched = true
		}
		if word == "|" {
			break
		}
	}
	return matched
}

// mayStart rules out most words quickly, by their first byte.
func (s *step) mayStart(word string) bool { return word != "" && s.firsts&firstBit(word) != 0 }

func firstBit(word string) uint32 { return 1 << (word[0] % 32) }

func (s *step) accepts(word string) bool {
	if !s.mayStart(word) {
		return false
	}
	for _, choice := range s.choices {
		switch last := len(choice) - 1; {
		case choice[last] == '*':
			if hasOption(word, choice[:last]) {
				return true
			}
		case choice[0] == '*':
			if len(word) >= last && strings.EqualFold(word[len(word)-last:], choice[1:]) {
				return true
			}
		case len(word) == len(choice) && hasOption(word, choice):
			return true
		}
	}
	return false
}

// hasOption is HasPrefix in any letter case, except that -p and -P are two options.
func hasOption(word, prefix string) bool {
	if len(prefix) == 2 && prefix[0] == '-' {
		return strings.HasPrefix(word, prefix)
	}
	return hasPrefixFold(word, prefix)
}
