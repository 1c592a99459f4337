package scrub

import (
	"regexp"
	"slices"
	"strings"
)

// kind is what a value looks like. Kinds are bits, so that they make sets.
type kind int

const (
	pointer  kind = 1 << iota // a public key, an ARN, a system path or an error message
	fullPath                  // from the root or the home folder
	location                  // a file, a path in a folder for keys, or a plain URL
	codedURL                  // a URL with a random part, which may be its key
	count                     // up to three digits
	number
	setting    // enabled, 30d, 1.2.3, web:8080
	identifier // orders.created, customer_id, OPS-1234, prod-keypair
	plainWord  // shop
	hyphenated // lemon-tree
	passphrase // correct-horse-battery
	freeText   // has spaces, or is too short to tell
	guessable  // Summer2024: words and digits, as people make passwords
	random
)

// maxJudged is the longest value whose parts are looked at.
const maxJudged = 256

var (
	publicKeyLine = regexp.MustCompile(`^(?:\S+ )?(?:ssh-(?:rsa|dss|ed25519)|ecdsa-sha2-\S+|sk-\S+@openssh\.com) AAAA`)
	resourceID    = regexp.MustCompile(`^(?:arn:aws[\w-]*:[\w-]+:[\w-]*:\d*:\S+|` +
		`/subscriptions/[\w-]+/\S+|projects/[\w-]+/\S+)$`)
	settingShape = regexp.MustCompile(`^(?:\d+ ?(?:ms|[smhdwy]|min|(?:second|minute|hour|day|week|month|year)s?)|` +
		`[v~^=<>]*\d+(?:\.[\d*x]+)+(?:[-+~:,][\w.<>=]+)?|[a-z0-9.-]+:\d{1,5}|\d{4}-\d\d-\d\d(?:T[\d:.+Z-]+)?)$`)
	ticket    = regexp.MustCompile(`^[A-Z]{2,10}-\d{1,6}$`)
	lowerPath = regexp.MustCompile(`^(?:~|\.{1,2}|/Users/\w+|[a-z]+)?(?:/[a-z0-9_.-]+)+/?$`)
	// camelWords, such as Shop/DbHost, are what base64 seldom looks like.
	camelWords  = regexp.MustCompile(`^/?(?:(?:[A-Z]?[a-z]+(?:[A-Z][a-z]{2,})*|[A-Z]{2,4}|\d)\d*(?:/|$))+$`)
	windowsPath = regexp.MustCompile(`^(?:[A-Za-z]:|HK[A-Z_]+:?|Cert:|\\)\\[\w\\ .$()-]+$`)

	systemFolders = strings.Fields(`/etc/ /run/ /var/ /opt/ /srv/ /usr/ /home/ /root/ /mnt/ /tmp/ ~/ op://`)
	secretStores  = strings.Fields(`secret/ kv/ vault:`)
	keyFolders    = set(`.ssh alias cert certs config files keys pki roles secrets ssh ssl tls`)
	extensions    = set(`asc cer cfg conf crt csv der gpg gz html ini j2 jar jks json key keytab log p12 p8 pem pfx png ppk
		pub sql tar tfstate tgz txt xml yaml yml zip`)
	settingWords = set(`always auto automatic daily default disabled enabled general latest manual monthly never off
		omit on optional required weekly yearly`)
	// resourceWords in a name such as prod-keypair tell it from a pass phrase.
	resourceWords = set(`ansible api app aws bastion ca cert ci db deploy dev ec2 eu keypair kp kv ops prod production qa
		regcred ssh stage staging tls us web`)
	// messages start what a program says about a secret that it could not get or use.
	messages = []string{
		"permission denied", "no such file", "not found", "not set", "not shown", "connection refused",
		"connection reset", "timed out", "access denied", "this field ", "is required",
		"required field", "required but", "must be at least", "must be set", "must not be", "is not set",
		"is not defined", "is not valid", "is not a valid", "cannot be empty", "could not read",
		"unable to read", "failed to read",
		"invalid format", "invalid value", "operation not permitted", "command not found", "unbound variable",
		"all authentication tokens", "authentication token", "authentication fail", "password updated",
		"password unchanged", "password expiry", "files sss", "files systemd", "sss files", "401 unauthorized",
		"403 forbidden",
	}
)

func kindOf(value string) kind {
	has := classesIn(value)
	spaced := has&spaces != 0
	switch {
	case spaced && (isPublicKey(value) || isMessage(value)):
		return pointer
	case len(value) > maxJudged && spaced:
		return freeText
	case len(value) > maxJudged:
		return random
	case has&^digits == 0:
		return numberKind(value)
	}
	if has&pathMarks != 0 {
		if k := locationKind(value); k != 0 {
			return k
		}
	}
	switch {
	case has&digits == 0 && settingWords[strings.ToLower(value)], has&digits != 0 && isSetting(value):
		return setting
	case spaced:
		return freeText
	}
	return wordKind(value, has)
}

func isSetting(value string) bool {
	numeric := isDigit(value[0]) || among(value[0], "v~^=<>") || strings.Contains(value, ":")
	return numeric && settingShape.MatchString(value)
}

func numberKind(value string) kind {
	switch {
	case len(value) < minKnown:
		return count
	case len(value) < 12:
		return number
	}
	return guessable
}

func isMessage(value string) bool {
	if len(value) > maxJudged {
		return false
	}
	value = strings.TrimLeft(value, "(<[")
	return strings.HasSuffix(value, " not found") || strings.Contains(value, " not found in ") ||
		slices.ContainsFunc(messages, func(start string) bool { return hasPrefixFold(value, start) })
}

func hasAnyPrefix(s string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(s, prefix) })
}

func hasPrefixFold(s, prefix string) bool {
	return len(s) >= len(prefix) && strings.EqualFold(s[:len(prefix)], prefix)
}

// isPublicKey reports whether value holds public keys or certificates, and nothing else.
func isPublicKey(value string) bool {
	value = strings.TrimSpace(value)
	if blocks, ok := strings.CutPrefix(value, pemBegin); ok {
		for block := range strings.SplitSeq(blocks, pemBegin) {
			label, _, _ := strings.Cut(block, "-")
			if label != " CERTIFICATE" && !strings.Contains(label, "PUBLIC KEY") {
				return false
			}
		}
		return strings.HasSuffix(value, pemDashes)
	}
	for line := range strings.Lines(value) {
		if !strings.Contains(line, " AAAA") || !publicKeyLine.MatchString(strings.TrimSpace(line)) {
			return false
		}
	}
	return value != ""
}

// locationKind judges what may be a path or a URL. It is 0 for anything else.
func locationKind(value string) kind {
	if strings.HasPrefix(value, "{{") { // {{ ssl_dir }}/shop.key
		variable, rest, ok := strings.Cut(value, "}}/")
		if ok && !strings.ContainsAny(variable, `'"`) {
			value = "./" + rest
		}
	}
	scheme, afterScheme, isURL := strings.Cut(value, "://")
	switch {
	case hasAnyPrefix(value, "arn:", "/subscriptions/", "projects/") && resourceID.MatchString(value):
		return pointer
	case strings.Contains(value, `\`) && windowsPath.MatchString(value):
		return location
	case strings.ContainsAny(value, " @\n"), isURL && strings.Trim(scheme, "abcdefghijklmnopqrstuvwxyz3+") != "":
		return 0
	case isURL && !strings.HasPrefix(value, "op:"):
		_, path, _ := strings.Cut(afterScheme, "/")
		if path == "" || madeOfWords(path) {
			return location
		}
		return codedURL
	}
	return pathKind(value)
}

// pathKind judges what may be a path. Words between slashes, as in admin/admin,
// may be a password too, so a path needs another sign.
func pathKind(value string) kind {
	dot := strings.LastIndexByte(value, '.')
	isFile := dot >= 0 && extensions[value[dot+1:]] && !strings.ContainsAny(value, "=+!$#&")
	folder, rest, slash := strings.Cut(value, "/")
	deep := strings.Contains(rest, "/")
	lower := value == strings.ToLower(value)
	readable := madeOfWords(value) || slash && isFile || deep && lowerPath.MatchString(value)
	switch {
	case !slash && !isFile, !readable:
		return 0
	case hasAnyPrefix(value, systemFolders...), lower && hasAnyPrefix(value, secretStores...):
		return pointer
	case !lower && strings.Trim(value, base64Bytes) == "" && !camelWords.MatchString(value):
		return 0
	case hasAnyPrefix(value, "/", "./", "../") && (lower || isFile || deep):
		return fullPath
	case isFile || keyFolders[folder]:
		return location
	case lower || deep:
		return identifier
	}
	return 0
}
