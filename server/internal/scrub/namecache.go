package scrub

import (
	"math"

	"github.com/aap-mcp/aap-mcp/server/internal/memo"
)

// fieldName is what the built-in rules make of the name of a field or a variable.
type fieldName struct {
	snaked string
	level  secrecy
}

// recentFields spares most of the judging, since one reply has much the same fields as the last.
var recentFields = memo.Of(4096, classifyField)

func classifyField(written string) fieldName {
	snaked := snake(written)
	return fieldName{snaked, classify(written, snaked)}
}

func fieldNamed(written string) fieldName {
	if len(written) > maxName {
		return classifyField(written)
	}
	return recentFields(written)
}

// cachedFrom is the size of text from which remembering names pays.
const cachedFrom = 8 << 10

// nameInfo is what a word means as a name.
type nameInfo struct {
	word     string
	level    secrecy
	isLabel  bool // one of labelNames
	isValue  bool // one of valueNames
	isClosed bool // one of closedNames
}

// nameCache holds the names last judged, since a log repeats a few of them.
type nameCache [256]nameInfo

func (t *scanner) name(word string) nameInfo {
	if t.names == nil || word == "" {
		return t.rules.nameInfo(word)
	}
	slot := &t.names[byte(len(word))*31+word[0]*7+word[len(word)/2]*3+word[len(word)-1]]
	if slot.word != word {
		*slot = t.rules.nameInfo(word)
	}
	return *slot
}

func (r *Rules) nameInfo(word string) nameInfo {
	name := snake(word)
	return nameInfo{
		word: word, level: r.levelOf(word, classify(word, name)),
		isLabel: labelNames[name], isValue: valueNames[name], isClosed: closedNames[name],
	}
}

// endings is a set of words that is quick to ask, since it compares only their
// last two or three letters. It takes some other words for its own.
type endings [32][32]uint32

func (e *endings) add(word string) {
	n := len(word)
	letterBefore := uint32(math.MaxUint32)
	if n > 2 {
		letterBefore = 1 << (word[n-3] % 32)
	}
	e[word[n-1]%32][word[n-2]%32] |= letterBefore
}

func (e *endings) has(word string) bool {
	n := len(word)
	return n >= 2 && e[word[n-1]%32][word[n-2]%32]&(1<<(word[max(n-3, 0)]%32)) != 0
}

// nounEndings has every word that classifyWord may take for a noun.
var nounEndings = func() *endings {
	var e endings
	for noun := range nouns {
		e.add(noun)
	}
	for noun := range qualifiers {
		e.add(noun)
		e.add(noun + "s")
	}
	for carrier := range carriers {
		e.add("d" + carrier)
	}
	return &e
}()

// nameEndings has the words that end the name of a secret in a sentence.
var nameEndings = func() *endings {
	var e endings
	for noun, level := range nouns {
		if level >= someKey {
			e.add(noun)
		}
	}
	e.add("hash")
	return &e
}()

// mayEndName rules out most words of a sentence quickly.
func mayEndName(word string) bool { return nameEndings.has(word) }
