package ui

import (
	"regexp"
	"strings"
	"sync"
)

// rewording turns the words of Go's libraries, or those meant for a model, into ours.
type rewording struct {
	theirs *regexp.Regexp
	ours   string
}

var rewordings = sync.OnceValue(func() (all []rewording) {
	const path = `((?:[/~]|[A-Za-z]:\\)[^:\n]*|[^\s:]+)`
	const onFile = `\b(?:open|openat|read|readdir|readlink|write|mkdir|l?stat|rename|remove|chmod|sync) ` + path + `: `
	const onNetwork = `\b(?:dial|read|write|proxyconnect) (?:tcp|udp|unix)[46]?(?: \S+)?: (?:connect: |read: |write: )?`
	for _, pair := range [][2]string{
		{`\b(?:Get|Post|Put|Patch|Delete|parse) "[^"]*": `, ""},
		{onFile + `no such file or directory`, "$1 does not exist"},
		{onFile + `(?:permission denied|operation not permitted)`, "you have no permission for $1"},
		{onFile + `is a directory`, "$1 is a folder"},
		{onFile + `not a directory`, "a part of $1 is not a folder"},
		{onFile + `no space left on device`, "the disk has no room for $1"},
		{onFile + `read-only file system`, "$1 is on a disk that cannot be written"},
		{`listen tcp (\S+): bind: address already in use`, "another program listens on $1"},
		{`listen tcp (\S+): bind: permission denied`, "you have no permission to listen on $1"},
		{onNetwork + `lookup (\S+?)(?: on \S+)?: [a-z /]+`, "the name $1 could not be found"},
		{onNetwork + `connection refused`, "nothing listens at that address"},
		{onNetwork + `(?:no route to host|network is unreachable)`, "the network has no way there"},
		{onNetwork + `i/o timeout`, "no answer came in time"},
		{onNetwork + `(?:connection reset by peer|broken pipe)`, "the other side hung up"},
		{onNetwork, ""},
		{`(?:http: server gave HTTP response to HTTPS client|tls: first record does not look like a TLS handshake)`,
			"the server does not speak HTTPS"},
		{`x509: certificate signed by unknown authority`,
			"it is signed by an authority that this computer does not know"},
		{`\b(?:tls: failed to verify certificate|x509|yaml|net/http): `, ""},
		{`exec: "([^"]+)": executable file not found in \$PATH`, "the program $1 is not installed"},
		{`Only the user can change that`, "You can switch it on under Tools"},
		{`Only the user can turn write access on`, "You can turn write access on under Home"},
		{`the user has paused aap-mcp for this client\. Only they can resume it`, "you have paused these calls"},
		{`context deadline exceeded`, "it took too long"},
		{`context canceled`, "it was stopped"},
		{`\b(?:unexpected )?EOF\b`, "it ended too soon"},
	} {
		all = append(all, rewording{regexp.MustCompile(pair[0]), pair[1]})
	}
	return all
})

// inPlainWords rewords what Go's libraries have put into an error.
func inPlainWords(text string) string {
	for _, r := range rewordings() {
		text = r.theirs.ReplaceAllString(text, r.ours)
	}
	return text
}

// explanation shows an error as sentences, one a line.
func explanation(text string) object { return sentences(text, plain) }

// cause is an explanation that stands under other words.
func cause(text string) object { return sentences(text, muted) }

func sentences(text string, look style) object {
	const longest = 2000
	text = inPlainWords(strings.TrimSpace(text))
	if len(text) > longest {
		return quoted(text)
	}
	lines := column(4)
	for line := range strings.SplitSeq(text, "\n") {
		// A path, an address or a setting's name keeps its spelling.
		if first, _, _ := strings.Cut(line, " "); !strings.ContainsAny(first, "/._:") {
			line = sentence(line)
		}
		lines.Objects = append(lines.Objects, look.wrap(line))
	}
	return lines
}
