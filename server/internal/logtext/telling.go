package logtext

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/aap-mcp/aap-mcp/server/internal/fit"
)

var (
	// troubleWords mark a line that says what went wrong. Each ends a word, as in KeyError.
	troubleWords = []string{
		"error", "errors", "fatal", "fail", "failed", "failure", "exception", "panic", "emerg", "critical",
		"denied", "refused", "forbidden", "unauthorized", "cannot", "can't", "could not", "couldn't", "unable",
		"invalid", "undefined", "missing", "no such", "not found", "no space", "timed out", "killed", "out of memory",
	}
	// allClear takes the sting out of those words.
	allClear = []string{" 0 error", " no error", " 0 fail", " no fail", "errors: 0", "errors=0", "failed: 0", "failed=0"}
	// noiseStarts begin a line that is rarely the reason.
	noiseStarts = []string{
		"warn", "deprecat", "debug", "info", "notice", "shared connection to", `file "`, "raise ", "traceback",
	}
	// passStarts begin the line of a test that passes, whose name may well speak of errors.
	passStarts = []string{"ok ", "pass:", "--- pass:", "=== run ", "✓", "✔"}
)

// Weight is how likely a line is to say what went wrong.
type Weight int

// The weights, the least first.
const (
	Noise Weight = iota
	Plain
	Trouble
)

// Weigh judges one line.
func Weigh(line string) Weight {
	lower := strings.ToLower(line)
	words := strings.TrimLeftFunc(lower, func(r rune) bool { return !unicode.IsLetter(r) })
	starts := func(start string) bool { return strings.HasPrefix(words, start) }
	switch {
	case words == "", slices.ContainsFunc(noiseStarts, starts):
		return Noise
	case passes(lower):
		return Plain
	case troubleAt(lower) >= 0 && !ContainsAny(" "+lower, allClear), strings.HasPrefix(line, "E: "):
		return Trouble
	}
	return Plain
}

func passes(lower string) bool {
	lower = strings.TrimSpace(lower)
	inPytest := strings.Contains(lower, "::") && strings.Contains(lower, " passed ")
	return inPytest || strings.HasSuffix(lower, " ... ok") ||
		slices.ContainsFunc(passStarts, func(start string) bool { return strings.HasPrefix(lower, start) })
}

// announces reports a line that is set up as a complaint, and does not just mention one.
func announces(line string) bool {
	return ContainsAny(line, []string{"ERROR", "FATAL", "FAIL", "error["}) ||
		ContainsAny(strings.ToLower(line), []string{"error:", "fatal:", "failed:", "panic:", "exception:"})
}

// troubleAt is where a text in lower case has one of troubleWords, or -1. A name such as error_log.c is none.
func troubleAt(lower string) int {
	for _, word := range troubleWords {
		for from := 0; ; {
			i := strings.Index(lower[from:], word)
			if i < 0 {
				break
			}
			from += i + len(word)
			if !continuesName(lower[from:]) {
				return from - len(word)
			}
		}
	}
	return -1
}

func continuesName(rest string) bool {
	next, _ := utf8.DecodeRuneInString(strings.TrimPrefix(rest, "."))
	return unicode.IsLetter(next) || unicode.IsDigit(next) || strings.ContainsRune("_-/", next)
}

// ContainsAny reports whether a text holds one of the parts.
func ContainsAny(text string, parts []string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

// Heaviest is the weight of a text's most telling line.
func Heaviest(text string) Weight {
	most := Noise
	for line := range strings.Lines(text) {
		most = max(most, Weigh(line))
	}
	return most
}

// Telling cuts a text to about limit characters, and keeps the lines that are likeliest to say what went wrong.
func Telling(text string, limit int) string {
	if utf8.RuneCountInString(text) <= limit {
		return text
	}
	const leastPart = 80 // a shorter part of a line says nothing
	lines := distinctLines(text)
	kept := make([]string, len(lines))
	room := limit
	for _, i := range byWeight(lines) {
		size := utf8.RuneCountInString(lines[i])
		if size > room && room < min(leastPart, limit) {
			break
		}
		kept[i] = AroundTrouble(lines[i], room)
		room -= size + 1
	}
	return strings.Join(slices.DeleteFunc(kept, func(line string) bool { return line == "" }), "\n")
}

// Pick gives at most n of the lines, those likeliest to say what went wrong, in their order.
func Pick(lines []string, n int) (picked []string) {
	lines = distinctLines(strings.Join(lines, "\n"))
	for _, i := range slices.Sorted(slices.Values(fit.Items(byWeight(lines), n, fit.Head))) {
		picked = append(picked, lines[i])
	}
	return picked
}

// distinctLines leaves out empty lines, and those that repeat an earlier one but for their digits.
func distinctLines(text string) (lines []string) {
	seen := map[string]bool{}
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		shape := strings.Join(strings.FieldsFunc(line, unicode.IsDigit), "#")
		if line != "" && !seen[shape] {
			seen[shape] = true
			lines = append(lines, line)
		}
	}
	return lines
}

// byWeight gives the indexes of the lines worth keeping, the best first. The first
// trouble is often the root of the rest, and the last its summary.
func byWeight(lines []string) []int {
	classes := map[Weight][]int{}
	for i, line := range lines {
		class := Weigh(line)
		classes[class] = append(classes[class], i)
	}
	for _, class := range classes {
		slices.Reverse(class[1:])
	}
	if len(classes[Trouble]) > 0 {
		later := classes[Trouble][1:]
		loud := slices.DeleteFunc(slices.Clone(later), func(i int) bool { return !announces(lines[i]) })
		quiet := slices.DeleteFunc(slices.Clone(later), func(i int) bool { return announces(lines[i]) })
		copy(later, append(loud, quiet...))
	}
	const besideTrouble = 3
	switch {
	case len(classes[Trouble]) > 0:
		return append(classes[Trouble], fit.Items(classes[Plain], besideTrouble, fit.Head)...)
	case len(classes[Plain]) > 0:
		return classes[Plain]
	}
	return classes[Noise]
}

// AroundTrouble cuts one line. It keeps both ends, unless the trouble is named only between them.
func AroundTrouble(line string, limit int) string {
	ends := fit.Phrase(line, limit)
	lower := strings.ToLower(line)
	at := troubleAt(lower)
	if ends == line || at < 0 || len(lower) != len(line) || troubleAt(strings.ToLower(ends)) >= 0 {
		return ends
	}
	return "… " + fit.Lines(line[max(at-limit/4, 0):], limit, fit.Head) + " …"
}
