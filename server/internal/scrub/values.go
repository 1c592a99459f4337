package scrub

import (
	"regexp"
	"strings"
)

// Encrypted is AAP's own mask.
const Encrypted = "$encrypted$"

// CiphertextStart begins a value as AAP stores it. AAP shows one where it has forgotten that it is a password.
const CiphertextStart = Encrypted + "UTF8$"

// showing has the kinds of value that are no secret under a name of each level.
var showing = [...]kind{
	hint:       ^random,
	about:      ^(random | guessable | codedURL),
	maybe:      ^(random | guessable | codedURL),
	secretName: pointer | fullPath | location | count | identifier | hyphenated,
	someKey:    pointer | fullPath | location | codedURL | count | setting | identifier,
	related:    pointer | fullPath | location | count | setting,
	plural:     pointer | fullPath | location | count | number,
	likely:     pointer | fullPath | location | codedURL | count,
	unlisted:   pointer | fullPath | count,
	secretKey:  pointer | fullPath | location | codedURL,
	sure:       pointer,
}

// secretValue reports whether value is to be masked under a name of this level.
func secretValue(level secrecy, value string) bool {
	switch {
	case level == chosen:
		return !isPlaceholder(value)
	case level == public, level <= maybe && len(value) < 8, standsIn(value):
		return false
	case level == faint:
		return looksGenerated(value) && !strings.Contains(value, "++") // AAP joins names so
	case level == sure && classesIn(value)&(spaces|pathMarks) == 0: // no pointer, so there is no need to look closer
		return true
	}
	return showing[level]&kindOf(value) == 0
}

// worthSeeking reports whether a value that was masked at this level is to be
// masked wherever else it stands. A plain word on a weak sign is not: it may
// well be the name of a job or a host too.
func worthSeeking(level secrecy, value string) bool {
	if standsIn(value) { // mask_names masks even "true"
		return false
	}
	const longestWord = 15
	return level > someKey || len(value) > longestWord || classesIn(value)&digits != 0 ||
		kindOf(value)&(plainWord|hyphenated|identifier) == 0
}

// isPlaceholder reports whether a value is empty, or stands for one that AAP or
// this server withholds.
func isPlaceholder(value string) bool {
	switch value {
	case "", "null", Mask, Encrypted, "ASK", "$ask":
		return true
	}
	return false
}

// reference matches a value that only names a variable or a lookup.
var reference = regexp.MustCompile(`^(?:(?:Bearer|Basic|Token) )?(?:` +
	`\$?\{\{(?:[^'"{}]|\[['"]+[\w.-]+['"]+\])*\}\}|\{\{ *(?:lookup|query)\([^|{}]*\)[\w.]* *\}\}|` +
	`\$\$?\{\w+\}|\$\$?[A-Z_]+|\$env:\w+|\$\(.*)$`)

// standsIn reports whether a value under a secret's name is not the secret.
func standsIn(value string) bool {
	if len(value) > maxJudged {
		return false
	}
	switch value {
	case Mask, Encrypted, "ASK", "$ask", "hidden", "VALUE_SPECIFIED_IN_NO_LOG_PARAMETER", "NOT_LOGGING_PARAMETER",
		"NOT_LOGGING_PASSWORD", "~", "{}", "[]", "!", "!!", "[REDACTED]", "(sensitive value)",
		"<redacted>", "<sensitive>", "<hidden>", "<none>", "<password>", "<token>", "<secret>",
		"expired", "invalid", "missing", "undefined":
		return true
	}
	if len(value) <= len("false") {
		switch strings.ToLower(value) {
		case "true", "false", "yes", "no", "null", "none":
			return true
		}
	}
	if strings.HasPrefix(value, "__omit_place_holder__") {
		return true
	}
	if strings.Trim(value, "* ") == "" || strings.HasPrefix(value, "/api/") && strings.HasSuffix(value, "/") {
		return true
	}
	return (strings.Contains(value, "{{") || strings.Contains(value, "$")) && reference.MatchString(value)
}

var address = regexp.MustCompile(`^[a-z0-9-]+(?:\.[a-z0-9-]+)+(?::\d+)?$`)

// looksRandom tells a word that may be a password from one of a sentence.
func looksRandom(word string) bool {
	if len(word) < 6 || standsIn(word) || strings.HasPrefix(word, "[success=") { // PAM's
		return false
	}
	var digit, symbol, lower, innerUpper bool
	for i := range len(word) {
		c := word[i]
		digit = digit || isDigit(c)
		lower = lower || isLower(c)
		innerUpper = innerUpper || i > 0 && isUpper(c)
		symbol = symbol || among(c, "!@#$%^&*+=")
	}
	if !digit && !symbol && (!lower || !innerUpper) {
		return false
	}
	if len(word) > maxJudged || !strings.ContainsAny(word, "./-") {
		return true
	}
	return kindOf(word)&(pointer|fullPath|location|setting) == 0 && !address.MatchString(word)
}

// looksGenerated reports a word that a password generator would make, and that
// no name, path, id or digest looks like.
func looksGenerated(word string) bool {
	const mixture = smallLetters | capitals | digits
	has := classesIn(word)
	if has&mixture != mixture || has&(pathMarks|spaces) != 0 || strings.HasPrefix(word, "AAAA") { // a public key
		return false
	}
	return !isCode(word) && secretValue(hint, word)
}

func isCode(word string) bool { return strings.ContainsAny(strings.TrimRight(word, "="), "\"'`=(;") }

// sentenceWords are common where a command or a setting is talked about, and
// not written out, as in "enable secret on all routers".
var sentenceWords = set(`a accepted after again all already an and are argument as at be been before but by can
	cannot changed completed config configuration configured could denied did does done empty exists expired failed
	failure first for from given has have here if in incorrect instead into invalid is it its may mismatch missing
	must no not of ok on only or provided rejected removed requires revoked set settings should specified string
	strings succeeded success successful successfully supplied support than that the then this times to too
	unauthorized unchanged undefined unknown updated using value values via was were when which while will with
	without would wrong`)

func ofASentence(word string) bool {
	word = strings.ToLower(strings.TrimRight(word, ".,:!?)]"))
	switch word {
	case "public", "manager", "secure", "user", "server": // people do choose these
		return false
	}
	return sentenceWords[word] || describing[word] || topics[word]
}
