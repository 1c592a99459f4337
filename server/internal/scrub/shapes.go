package scrub

import (
	"encoding/base64"
	"regexp"
	"strings"
)

// This file finds secrets by their own shape, whatever names them.

// ownPrefix starts our own client keys.
const ownPrefix = "aapmcp_"

// tokenPrefixes start the tokens of well-known issuers. They are filed by their first byte.
var tokenPrefixes = func() (byFirst [256][]string) {
	const prefixes = ownPrefix + ` ghp_ gho_ ghs_ ghu_ ghr_ github_pat_ glpat- glrt- gldt- glptt- glcbt- glsa_ glc_
		xoxb- xoxp- xoxa- xoxs- xapp- sk- sk_live_ sk_test_ rk_live_ whsec_ hvs. hvb. hvr. npm_ pypi- dckr_pat_ AIza
		ya29. GOCSPX- SWMTKN- SWMKEY- tskey- dop_v1_ shpat_ SG. ATATT AKCp squ_ sqp_ sqa_ NRAK- PMAK- AGE-SECRET-KEY-`
	for prefix := range strings.FieldsSeq(prefixes) {
		byFirst[prefix[0]] = append(byFirst[prefix[0]], prefix)
	}
	return byFirst
}()

// foreignToken reports whether a word is a well-known token, but not one of ours.
func foreignToken(word string) bool {
	return issuedToken(word) && !strings.Contains(word, ownPrefix)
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
	for _, prefix := range tokenPrefixes[word[0]] {
		if strings.HasPrefix(word, prefix) {
			return strings.ContainsAny(word[len(prefix):], "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ") &&
				!strings.HasPrefix(word, "sk-ssh-") && !strings.HasPrefix(word, "sk-ecdsa-") // types of public key
		}
	}
	return false
}

// encodedKey reports whether a word starts a private key in base64.
func encodedKey(word string) bool {
	if !strings.HasPrefix(word, "LS0tLS1CRUdJTi") { // -----BEGIN
		return strings.HasPrefix(word, "b3BlbnNzaC1rZXktdjE") // openssh-key-v1
	}
	label, _ := base64.StdEncoding.DecodeString(word[:min(len(word), 48)&^3]) // what decodes is enough
	return strings.Contains(string(label), "PRIVATE")
}

const (
	alphanumeric = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	base64Bytes  = alphanumeric + "+/="
)

var (
	cryptSchemes = set(`1 2a 2b 2y 5 6 7 8 9 y gy apr1 argon2i argon2d argon2id pbkdf2 pbkdf2-sha256 pbkdf2-sha512 scrypt`)
	ldapSchemes  = set(`SHA SSHA SSHA256 SSHA512 MD5 SMD5 PBKDF2 PBKDF2_SHA256`)
	// pgpassRest is what follows the port in a line of .pgpass.
	pgpassRest = regexp.MustCompile(`^:[\w*-]+:[\w*.@-]+:([^\s:"']+)(?:$|[\s"'])`)
)

// shape masks a secret that the word starts or announces. It returns how far it read, or 0.
func (t *scanner) shape(start, end int) int {
	word := t.s[start:end]
	if len(word) >= 20 {
		switch {
		case issuedToken(word):
			t.mask(start, start+len(strings.TrimRight(word, ".")))
			return end
		case encodedKey(word):
			return t.maskIfSecret(sure, start, t.skip(end, base64Bytes))
		}
	}
	switch after := t.at(end); {
	case after == '$' && t.at(start-1) == '$' && cryptSchemes[word] && !t.has(start-len(Mask), Mask) && !t.has(end, Mask):
		stop := t.skip(end, alphanumeric+"./$=,+-")
		if stop-end > 8 {
			return t.maskIfSecret(sure, start-1, start+len(strings.TrimRight(t.s[start:stop], ",")))
		}
	case after == '$' && t.at(start-1) == '$' && t.has(start-1, CiphertextStart):
		return t.maskIfSecret(sure, start-1, t.skip(end, base64Bytes+"$"))
	case after == '}' && t.at(start-1) == '{' && ldapSchemes[word]:
		return t.maskIfSecret(maybe, end+1, t.skip(end+1, base64Bytes))
	case after == '~' && word == "sha256": // OpenShift
		return t.maskIfSecret(hint, end+1, t.wordEnd(end+1))
	case after == ':' && t.at(start-1) == ':' && len(word) == 4 && (word[:3] == "543" || word == "6432"):
		found := pgpassRest.FindStringSubmatchIndex(t.s[end:min(end+maxJudged, len(t.s))])
		if found != nil {
			return t.maskIfSecret(sure, end+found[2], end+found[3])
		}
	case after == ':' && t.has(end, ":AA") && strings.Trim(strings.TrimPrefix(word, "bot"), "0123456789") == "":
		// A Telegram bot's token.
		if stop := t.wordEnd(end + 1); stop-end > 30 {
			return t.maskIfSecret(sure, start, stop)
		}
	}
	return 0
}

// webhook reports whether a URL, less its scheme, is one whose path is its key.
func webhook(url string) bool {
	host, path, _ := strings.Cut(url, "/")
	if strings.HasPrefix(host, "hooks.") || strings.Contains(host, "webhook.") {
		return len(path) >= 8
	}
	for _, marker := range []string{"hook/", "hooks/"} {
		_, key, ok := strings.Cut(path, marker)
		if ok && len(key) >= 8 && !plainPath(key) {
			return true
		}
	}
	return false
}

// plainPath reports whether each part of a path is a word or an id in digits.
func plainPath(path string) bool {
	for part := range strings.SplitSeq(path, "/") {
		isID := len(part) <= 12 && strings.Trim(part, "0123456789") == ""
		if !isID && strings.Trim(part, "abcdefghijklmnopqrstuvwxyz-_.#") != "" {
			return false
		}
	}
	return true
}

// url masks a webhook's address whole, and the password in any other. Its query
// is left to the rule for assignments.
func (t *scanner) url(start, host int) int {
	end := host
	for end < len(t.s) && t.s[end] > ' ' && !among(t.s[end], "\"<>\\`") && !t.has(end, "://") {
		end++
	}
	rest := strings.TrimRight(t.s[host:end], "'),.;]}")
	if webhook(rest) {
		t.mask(start, host+len(rest))
		return end
	}
	authority := t.s[host:min(end, t.until(host, "/?# \n"))]
	at := strings.LastIndexByte(authority, '@')
	_, port, hasColon := strings.Cut(authority, ":")
	if at < 0 && hasColon && authority[0] != '[' && strings.Trim(port, "0123456789"+CutMark) != "" {
		// No port, so a password: one with a slash in it, or one that was cut.
		at = strings.LastIndexByte(rest, '@')
		if at < 0 && host+len(authority) == len(t.s) {
			at = strings.LastIndex(authority, CutMark)
		}
	}
	if at < 0 {
		return host
	}
	user, _, hasPassword := strings.Cut(t.s[host:host+at], ":")
	if len(user) >= 16 && looksRandom(user) && !strings.ContainsAny(user, "@%") {
		t.mask(host, host+len(user))
	}
	if hasPassword {
		t.maskIfSecret(sure, host+len(user)+1, host+at)
	}
	return host + at
}

// databaseAddress is what follows the @ in the DSNs of Go's MySQL driver, of Oracle and the like.
var databaseAddress = regexp.MustCompile(`^@(?:(?:tcp[46]?|unix)?\(|/|[\w.-]+:\d{2,5}(?:$|[/:\s"']))`)

// login masks the password in user:password@host or user/password@host, which
// have no scheme to announce them. The @ is at i.
func (t *scanner) login(i int) {
	const longest = 128
	start := i
	for start > i-longest && t.at(start-1) > ' ' && !among(t.s[start-1], "\"'\\@") {
		start--
	}
	login := t.s[start:i]
	_, oracle, isOracle := strings.Cut(login, "jdbc:oracle:")
	separator := strings.IndexByte(login, ':')
	switch {
	case strings.Contains(login, "://") || t.has(i, "@sha256:") || strings.Contains(login, "mailto:"):
		return
	case isOracle && strings.Contains(oracle, "/"):
		t.maskIfSecret(sure, i-len(oracle)+strings.IndexByte(oracle, '/')+1, i)
		return
	case separator < 0 && strings.Count(login, "/") == 1 && !t.has(i, "@latest"):
		separator = strings.IndexByte(login, '/')
	}
	if isOracle || separator <= 0 || !wordByte[login[separator-1]] {
		return
	}
	level := hint
	if databaseAddress.MatchString(t.s[i:min(i+longest, len(t.s))]) {
		level = likely
	}
	t.maskIfSecret(level, start+separator+1, i)
}
