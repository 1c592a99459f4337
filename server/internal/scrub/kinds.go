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
	location                  // any other path, or a plain URL
	codedURL                  // a URL with a random part, which may be its key
	count                     // up to three digits
	number
	setting    // enabled, 30d, 1.2.3, web:8080
	identifier // orders.created, customer_id, OPS-1234, prod-keypair
	plainWord  // shop, lemon-tree
	freeText   // has spaces, or is too short to tell
	guessable  // Summer2024: words and digits, as people make passwords
	random
)

// maxJudged is the longest value whose parts are looked at.
const maxJudged = 256

var (
	publicKeyLine = regexp.MustCompile(`^(?:\S+ )?(?:ssh-(?:rsa|dss|ed25519)|ecdsa-sha2-\S+|sk-\S+@openssh\.com) AAAA`)
	resourceID    = regexp.MustCompile(`^(?:arn:aws[\w-]*:[\w-]+:[\w-]*:\d*:\S+|/subscriptions/[\w-]+/\S+|projects/[\w-]+/\S+)$`)
	settingShape  = regexp.MustCompile(`^(?:\d+ ?(?:ms|[smhdwy]|min|(?:second|minute|hour|day|week|month|year)s?)|` +
		`[v~^=<>]*\d+(?:\.[\d*x]+)+(?:[-+~:,][\w.<>=]+)?|[a-z0-9.-]+:\d{1,5}|\d{4}-\d\d-\d\d(?:T[\d:.+Z-]+)?)$`)
	ticket      = regexp.MustCompile(`^[A-Z]{2,10}-\d{1,6}$`)
	fingerprint = regexp.MustCompile(`^(?:0x)?(?:[0-9A-F]{8}|[0-9A-F]{16}|[0-9A-F]{40})$|^SHA256:`)
	windowsPath = regexp.MustCompile(`^(?:[A-Za-z]:|HK[A-Z_]+:?|Cert:|\\)\\[\w\\ .$()-]+$`)

	systemFolders = strings.Fields(`/etc/ /run/ /var/ /opt/ /srv/ /usr/ /home/ /root/ /mnt/ /tmp/ ~/ secret/ kv/ op:// vault:`)
	extensions    = set(`asc cer cfg conf crt csv der gpg gz html ini j2 jar jks json key keytab log p12 p8 pem pfx png ppk
		pub sql tar tfstate tgz txt xml yaml yml zip`)
	settingWords = set(`always auto automatic daily default disabled enabled general latest manual monthly never off omit on optional
		required weekly yearly`)
	// resourceWords in a name such as prod-keypair tell it from a pass phrase.
	resourceWords = set(`ansible api app aws bastion ca cert ci db deploy dev ec2 eu keypair kp kv ops prod production qa
		ssh stage staging tls us web`)
	// messages start what a program says about a secret that it could not get or use.
	messages = []string{
		"permission denied", "no such file", "not found", "not set", "not shown", "connection refused",
		"connection reset", "timed out", "access denied", "this field ", "must be ", "must not ", "is required",
		"required field", "required but", "is not ", "cannot be ", "could not ", "unable to ", "failed to ",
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
	return strings.Contains(value, " not found") ||
		slices.ContainsFunc(messages, func(start string) bool { return hasPrefixFold(value, start) })
}

func hasPrefixFold(s, prefix string) bool {
	return len(s) >= len(prefix) && strings.EqualFold(s[:len(prefix)], prefix)
}

// isPublicKey reports whether value holds public keys or certificates, and nothing else.
func isPublicKey(value string) bool {
	value = strings.TrimSpace(value)
	if label, ok := strings.CutPrefix(value, "-----BEGIN "); ok {
		label, _, _ = strings.Cut(label, "-")
		isPublic := label == "CERTIFICATE" || strings.Contains(label, "PUBLIC KEY")
		return isPublic && strings.HasSuffix(value, "-----") && !strings.Contains(value, "PRIVATE KEY")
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
	slash := strings.Contains(value, "/")
	extension := value[strings.LastIndexByte(value, '.')+1:]
	scheme, afterScheme, isURL := strings.Cut(value, "://")
	switch {
	case among(value[0], "a/p") && (slash || strings.HasPrefix(value, "arn:")) && resourceID.MatchString(value):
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
	isFile := extension != value && extensions[extension] && !strings.ContainsAny(value, "=+!$#&")
	rooted := slash && among(value[0], "/~.")
	switch {
	case !slash && !isFile:
		return 0
	case !madeOfWords(value) && (!slash || !isFile && !lowerPath.MatchString(value)):
		return 0
	case slices.ContainsFunc(systemFolders, func(folder string) bool { return strings.HasPrefix(value, folder) }):
		return pointer
	case rooted:
		return fullPath
	case isFile || value == strings.ToLower(value):
		return location
	}
	return identifier
}

var lowerPath = regexp.MustCompile(`^(?:~|\.{1,2}|/Users/\w+|[a-z]+)?(?:/[a-z0-9_.-]+)+/?$`)
