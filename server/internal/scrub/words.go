package scrub

import (
	"slices"
	"strings"
)

// This file tells a value that is made of words from one that is random.

// classes are the sorts of byte in a value.
type classes byte

const (
	smallLetters classes = 1 << iota
	capitals
	digits
	spaces
	pathMarks // and the dot and the colon
	joiners   // - and _
	otherBytes
)

var classOf = func() (table [256]classes) {
	for i := range table {
		switch c := byte(i); {
		case isLower(c):
			table[i] = smallLetters
		case isUpper(c):
			table[i] = capitals
		case isDigit(c):
			table[i] = digits
		case c == ' ':
			table[i] = spaces
		case among(c, `/\.:`):
			table[i] = pathMarks
		case c == '-' || c == '_':
			table[i] = joiners
		default:
			table[i] = otherBytes
		}
	}
	return table
}()

func classesIn(value string) classes {
	var has classes
	for i := range len(value) {
		has |= classOf[value[i]]
	}
	return has
}

// wordKind judges a value that has no spaces.
func wordKind(value string, has classes) kind {
	const telling = 10 // a shorter value can be anything
	hasDigit, onePart := has&digits != 0, has&(pathMarks|joiners) == 0
	mixedCase := has&smallLetters != 0 && has&capitals != 0
	words := madeOfWords(value)
	switch {
	case hasDigit && has&smallLetters == 0 && has&joiners != 0 && ticket.MatchString(value):
		return identifier
	case hasDigit && isFingerprint(value):
		return guessable
	case !words && has&pathMarks != 0 && madeOfWords(strings.Replace(value, "@", ".", 1)): // a mail address
		return guessable
	case !words && len(value) >= telling:
		return random
	case !words && hasDigit && strings.ContainsAny(value, "!@#$%&*"):
		return random
	case !words && hasDigit:
		return guessable
	case !words:
		return freeText
	case has&^joiners == digits && len(value) > 20, inEvenGroups(value):
		return random
	case hasDigit && len(value) >= telling && (mixedCase || soundsSecret(value)):
		return guessable
	case hasDigit && onePart && (len(value) >= 12 || strings.HasSuffix(value, "123")):
		return guessable
	case mixedCase && len(value) >= 12 && (!onePart || !camelWords.MatchString(value)):
		return guessable
	case strings.Count(value, ":") == 1 && !strings.ContainsAny(value, "./"): // user:password
		return guessable
	case resourceWords[value]:
		return identifier
	case onePart || mixedCase:
		return plainWord
	}
	return joinedKind(value)
}

// joinedKind judges words in one letter case with separators between them.
func joinedKind(value string) kind {
	parts := strings.FieldsFunc(value, separatesWords)
	namesResource := slices.ContainsFunc(parts, func(part string) bool { return resourceWords[part] })
	abbreviates := slices.ContainsFunc(parts, func(part string) bool { return len(part) < 4 && !isDigit(part[0]) })
	onlyHyphens := !strings.ContainsAny(value, "_.:")
	switch {
	case len(parts) >= 3 && !abbreviates && !namesResource:
		return passphrase
	case onlyHyphens && (soundsSecret(value) || !namesResource):
		return hyphenated
	case soundsSecret(value):
		return plainWord
	}
	return identifier
}

// isFingerprint reports the id of a PGP key, or the fingerprint of an SSH key.
func isFingerprint(value string) bool {
	hex := strings.TrimPrefix(value, "0x")
	isID := (len(hex) == 8 || len(hex) == 16 || len(hex) == 40) && strings.Trim(hex, "0123456789ABCDEF") == ""
	return isID || strings.HasPrefix(value, "SHA256:")
}

// inEvenGroups reports a value such as ABCDE-FGHIJ-KLMNO-PQRST, as licence keys are written.
func inEvenGroups(value string) bool {
	if len(value) < 20 || strings.Count(value, "-") < 2 {
		return false
	}
	groups := strings.Split(value, "-")
	return !slices.ContainsFunc(groups, func(group string) bool { return len(group) != len(groups[0]) })
}

// soundsSecret reports a value such as my_secret_key, which people do use as one.
func soundsSecret(value string) bool {
	value = strings.ToLower(value)
	return strings.Contains(value, "secret") || strings.Contains(value, "pass") || strings.Contains(value, "change") ||
		strings.Contains(value, "token")
}

// madeOfWords reports whether a value is words and numbers between separators.
// It allows a short odd part, such as k8s, for every two others.
func madeOfWords(value string) bool {
	words, odd := 0, 0
	for part := range strings.FieldsFuncSeq(value, separatesWords) {
		switch {
		case isWordOrNumber(part):
			words++
		case len(part) <= 5 && !strings.ContainsAny(part, "!@#$%^&*+"):
			odd++
		default:
			return false
		}
	}
	return words > 0 && (odd <= 1 || 2*odd <= words) && !strings.HasSuffix(value, "=")
}

func separatesWords(r rune) bool {
	switch r {
	case '-', '_', '.', '/', ':', '~', ',', '[', ']', '?', '=':
		return true
	}
	return false
}

// isWordOrNumber takes shop, SHOP, digitalSignature, web01, 2026 and 30d.
func isWordOrNumber(part string) bool {
	letters := part
	for letters != "" && isDigit(letters[len(letters)-1]) {
		letters = letters[:len(letters)-1]
	}
	if len(part)-len(letters) > len("20260102") {
		return false
	}
	if letters != "" && isDigit(letters[0]) {
		return len(strings.TrimLeft(part, "0123456789")) == 1 && len(part) <= 4
	}
	humps, consonants := 0, 0
	for i := range len(letters) {
		c := letters[i]
		switch {
		case !isLower(c) && !isUpper(c) && c < 0x80:
			return false
		case i > 0 && isUpper(c) && isLower(letters[i-1]):
			humps++
			consonants = 0
		}
		consonants++
		if c >= 0x80 || among(c|' ', "aeiouy") {
			consonants = 0
		}
		if consonants > 5 {
			return false
		}
	}
	if humps == 0 {
		return len(letters) <= 20
	}
	return len(letters) > 4*humps // random letters change case more often
}
