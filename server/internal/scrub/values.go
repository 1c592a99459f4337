package scrub

import (
	"regexp"
	"strings"
)

// encrypted is AAP's own mask.
const encrypted = "$encrypted$"

var (
	// reference matches a value that only names a variable or a lookup.
	reference = regexp.MustCompile(`^(?:(?:Bearer|Basic|Token) )?(?:` +
		`\{\{[^'"{}]*\}\}|\$\{\{[^'"{}]*\}\}|\{\{ *(?:lookup|query)\([^|={}]*\) *\}\}|\$\$?\{\w+\}|\$\$?[A-Z_]+|\$\(.*)$`)
	filePath = regexp.MustCompile(`^(?:~|\.{1,2}|/Users/\w+)?(?:/[a-z0-9_.-]+)+/?$`)
	address  = regexp.MustCompile(`^[a-z0-9-]+(?:\.[a-z0-9-]+)+(?::\d+)?$`)
)

// maxJudged is the longest value that is looked at before it is masked.
const maxJudged = 256

// secretValue reports whether value is to be masked under a name of this level.
func secretValue(level secrecy, value string) bool {
	switch {
	case level == chosen:
		return !isPlaceholder(value)
	case level == public || standsIn(value):
		return false
	case level == maybe:
		return len(value) >= 12 && !strings.Contains(value, " ") && looksRandom(value)
	case level == sure || len(value) > maxJudged:
		return true
	case strings.Trim(value, "0123456789") == "":
		return level == likely && len(value) >= minKnown
	}
	return strings.IndexByte("/~.", value[0]) < 0 || !filePath.MatchString(value)
}

// isPlaceholder reports whether a value is empty, or stands for one that AAP or
// this server withholds.
func isPlaceholder(value string) bool {
	switch value {
	case "", "null", Mask, encrypted, "ASK", "$ask":
		return true
	}
	return false
}

// standsIn reports whether a value under a secret's name is not the secret.
func standsIn(value string) bool {
	if len(value) > maxJudged {
		return false
	}
	switch value {
	case Mask, encrypted, "ASK", "$ask", "hidden", "VALUE_SPECIFIED_IN_NO_LOG_PARAMETER", "~", "{}", "[]":
		return true
	}
	if len(value) <= len("false") {
		switch strings.ToLower(value) {
		case "true", "false", "yes", "no", "null", "none":
			return true
		}
	}
	if strings.Trim(value, "* ") == "" || strings.HasPrefix(value, "/api/") && strings.HasSuffix(value, "/") {
		return true
	}
	return (strings.Contains(value, "{{") || strings.Contains(value, "$")) && reference.MatchString(value)
}

// looksRandom tells a word that may be a secret from one of a sentence.
func looksRandom(word string) bool {
	if len(word) < 6 || standsIn(word) {
		return false
	}
	var digit, symbol, lower, innerUpper bool
	for i := range len(word) {
		c := word[i]
		digit = digit || isDigit(c)
		lower = lower || isLower(c)
		innerUpper = innerUpper || i > 0 && isUpper(c)
		symbol = symbol || strings.IndexByte("!@#$%^&*+=", c) >= 0
	}
	return (digit || symbol || lower && innerUpper) && (len(word) > maxJudged || !filePath.MatchString(word) && !address.MatchString(word))
}

// tokenPrefixes start the tokens of well-known issuers, and our own client keys.
var tokenPrefixes = []string{
	"aapmcp_", "ghp_", "gho_", "ghs_", "ghu_", "ghr_", "github_pat_", "glpat-", "glrt-", "xoxb-", "xoxp-", "xoxa-", "xapp-",
	"sk-", "sk_live_", "rk_live_", "hvs.", "hvb.", "npm_", "pypi-", "dckr_pat_", "AIza", "ya29.",
}

// foreignToken reports whether a word is a well-known token, but not one of ours.
func foreignToken(word string) bool {
	return issuedToken(word) && !strings.Contains(word, "aapmcp_")
}

// issuedToken reports whether a word has the shape of a well-known token.
func issuedToken(word string) bool {
	if len(word) < 20 {
		return false
	}
	if strings.HasPrefix(word, "eyJ") {
		return strings.Count(word, ".") >= 2
	}
	if strings.HasPrefix(word, "AKIA") || strings.HasPrefix(word, "ASIA") {
		return len(word) == 20 && word == strings.ToUpper(word)
	}
	for _, prefix := range tokenPrefixes {
		if word[0] == prefix[0] && strings.HasPrefix(word, prefix) {
			return strings.ContainsAny(word[len(prefix):], "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ")
		}
	}
	return false
}

// webhook reports whether a URL, less its scheme, is one whose path is its key.
func webhook(url string) bool {
	host, path, _ := strings.Cut(url, "/")
	if strings.HasPrefix(host, "hooks.") || strings.Contains(host, "webhook.") {
		return len(path) >= 8
	}
	for _, marker := range []string{"hook/", "hooks/"} {
		if _, key, ok := strings.Cut(path, marker); ok && len(key) >= 8 && strings.Trim(key, "abcdefghijklmnopqrstuvwxyz-_/.#") != "" {
			return true
		}
	}
	return false
}
