package scrub

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// secrecy is what a name says about its value. The table showing has the kinds
// of value that each level leaves alone.
type secrecy int

const (
	public     secrecy = iota
	faint              // credential: a secret only if a generator made the value
	hint               // project_key, license: a secret only if the value is random
	about              // password_store, user_key: as maybe, and so are the values below it
	maybe              // key or auth alone: a secret if the value could be a password
	secretName         // password_secret: a secret, or the name of a Kubernetes Secret
	someKey            // a key that may open something, or only name it
	related            // password_x, where x is a word that we do not know
	plural             // holds secrets, or counts them
	likely             // db_pass, tacacs_key
	unlisted           // not known to be harmless, in a place for secrets
	secretKey          // api_key: a secret, unless it says where the key is
	sure               // db_password
	chosen             // named in mask_names: masked whatever it looks like
)

// maxName is how much of the end of a name is judged.
const maxName = 128

// knownHarmless takes a name in snake case.
func knownHarmless(name string) bool {
	return harmless[name] || strings.HasPrefix(name, "ansible_base_")
}

// classify judges a name by its last noun and the words around that. It takes
// the name both as it was written and in snake case.
func classify(written, name string) secrecy {
	if namesSecretInOtherScript(written) {
		return sure
	}
	if level, ok := wholeNames[name]; ok {
		return level
	}
	level, previous := public, ""
	var after []string
	for word := range strings.SplitSeq(name, "_") {
		for word != "" && isDigit(word[len(word)-1]) {
			word = word[:len(word)-1]
		}
		if word == "" {
			continue
		}
		// A mere hint does not outweigh an earlier noun, as in password_login.
		own, isNoun := classifyWord(previous, word)
		outweighed := own != public && own <= hint && level > hint && !strings.HasPrefix(word, "key")
		if isNoun && !outweighed {
			level, after = own, after[:0]
		} else if level != public {
			after = append(after, word)
		}
		previous = word
	}
	if level == likely && strings.HasSuffix(name, "signing_key") && signsPackages(name) {
		return hint
	}
	if strings.HasSuffix(name, "captcha_site_key") { // every visitor gets it
		return public
	}
	if level == public || len(after) == 0 {
		return level
	}
	return classifyEnding(name, level, after)
}

// signsPackages reports a name whose signing key is a public one, or its fingerprint.
func signsPackages(name string) bool {
	return slices.ContainsFunc(strings.Split(name, "_"), func(word string) bool { return packageSigners[word] })
}

// classifyEnding judges a name in which other words come after a noun of this level.
func classifyEnding(name string, level secrecy, after []string) secrecy {
	last := after[len(after)-1]
	switch {
	case strings.Contains(name, "webhook") && last == "url":
		return sure
	case strings.HasSuffix(name, "secret_id"): // Vault's is a secret, and AWS's is a name
		return someKey
	case namesPrivateKey(name) && level > hint:
		return secretKey
	case describing[last]:
		return public
	case !slices.ContainsFunc(after, func(word string) bool { return !carriers[word] }):
		return min(level, likely)
	case level == about:
		return hint
	case level <= maybe:
		return public
	case strings.HasPrefix(name, "pass_"):
		return about
	case accounts[last] && strings.Contains(name, "pass"):
		return min(level, related)
	case slices.ContainsFunc(after, func(word string) bool { return topics[word] }):
		return about
	}
	return min(level, related)
}

// classifyWord judges one word of a name, and reports whether it is a noun.
func classifyWord(previous, word string) (secrecy, bool) {
	if !nounEndings.has(word) {
		return public, false
	}
	if level, ok := qualified(previous, word); ok {
		return level, true
	}
	if level, ok := nouns[word]; ok {
		if previous == "" && strings.HasPrefix(word, "key") {
			return hint, true
		}
		return level, true
	}
	if len(word) < len("dbpw") || ordinaryWords[word] {
		return public, false
	}
	return classifyJoined(word)
}

func qualified(previous, noun string) (secrecy, bool) {
	if previous == "" {
		return public, false
	}
	singular, many := strings.CutSuffix(noun, "s")
	if !many || noun == "pass" {
		singular, many = noun, false
	}
	level, ok := qualifiers[singular][previous]
	switch {
	case many && level == hint:
		return about, ok
	case many:
		return min(level, plural), ok
	}
	return level, ok
}

var sureWords = strings.Fields(sureEndings)

// classifyJoined judges words that were run together, such as licensekey.
func classifyJoined(word string) (secrecy, bool) {
	for _, noun := range sureWords {
		if len(word) <= len(noun) {
			continue
		}
		if word[len(word)-1] == noun[len(noun)-1] && strings.HasSuffix(word, noun) {
			return classifyWord(strings.TrimSuffix(word, noun), noun)
		}
		if word[0] == noun[0] && strings.HasPrefix(word, noun) && carriers[word[len(noun):]] {
			return likely, true
		}
	}
	for _, noun := range joinedEndings {
		if word[len(word)-1] != noun[len(noun)-1] || !strings.HasSuffix(word, noun) {
			continue
		}
		// The longest qualifier decides, as "access" does in awsaccesskey.
		stem := strings.TrimSuffix(word, noun)
		stem = stem[max(len(stem)-len("instrumentation"), 0):]
		for from := 0; from == 0 || len(stem)-from >= len("api"); from++ {
			if level, ok := qualified(stem[from:], noun); ok {
				return level, true
			}
		}
		if nouns[noun] == someKey {
			return maybe, true
		}
		return nouns[noun], true
	}
	return public, false
}

func namesSecretInOtherScript(name string) bool {
	for i := range len(name) {
		if name[i] >= utf8.RuneSelf {
			lower := strings.ToLower(name[max(len(name)-maxName, 0):])
			return slices.ContainsFunc(otherScripts, func(noun string) bool {
				return strings.HasSuffix(lower, noun) || strings.HasPrefix(lower, noun+"_")
			})
		}
	}
	return false
}

// snake writes apiKey, API-KEY and api.key as api_key.
func snake(name string) string {
	i := 0
	for i < len(name) && (isLower(name[i]) || isDigit(name[i]) || name[i] == '_') {
		i++
	}
	if i == len(name) {
		return name
	}
	out := append(make([]byte, 0, 64), name[:i]...)
	for ; i < len(name); i++ {
		switch c := name[i]; {
		case isUpper(c):
			if i > 0 && isLower(name[i-1]) && !strings.EqualFold(name[max(i-4, 0):min(i+4, len(name))], "password") {
				out = append(out, '_')
			}
			out = append(out, c+'a'-'A')
		case isLower(c) || isDigit(c):
			out = append(out, c)
		case len(out) > 0:
			out = append(out, '_')
		}
	}
	return string(out)
}

func isLower(c byte) bool { return c >= 'a' && c <= 'z' }
func isUpper(c byte) bool { return c >= 'A' && c <= 'Z' }
func isDigit(c byte) bool { return c >= '0' && c <= '9' }
