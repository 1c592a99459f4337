package restore

import (
	"encoding/json"
	"net/url"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/vars"
)

// text returns what to store for a string: a mask, a document, or plain text.
func (e *editor) text(path vars.Path, sent string, old original) (any, error) {
	stored, isText := old.stored.(string)
	masked := strings.Contains(sent, scrub.Mask)
	whole := strings.TrimSpace(sent)
	switch {
	case whole == scrub.Mask || whole == scrub.Encrypted:
		if old.stored == nil || isText && stored == "" {
			return nil, refusal(path, "holds "+whole+", but no stored value is there to keep")
		}
		e.keep(path, old)
		return old.stored, nil
	case isText && (sent == old.shown || masked && sent == e.rules.Text(stored)):
		if hasPlaceholder(sent) {
			e.keep(path, old)
		}
		return stored, nil
	}

	if hasPlaceholder(sent) || isText && stored != old.shown {
		if document := e.parse(sent); document != nil {
			return e.document(path, sent, document, old)
		}
	}
	e.replaceText(path, sent, old)
	if HasEncryptedPassword(sent) && !strings.Contains(stored, scrub.Encrypted) {
		sent = strings.ReplaceAll(sent, scrub.Encrypted, scrub.Mask)
		masked = true
	}
	switch {
	case masked && stored == "":
		return nil, refusal(path, "holds a mask, but no stored value is there to keep")
	case masked:
		return e.address(path, sent, old)
	case hasPlaceholder(sent) && hasPlaceholder(stored):
		e.keep(path, old)
	}
	return e.restoreLines(sent, old, true), nil
}

func hasPlaceholder(text string) bool {
	return strings.Contains(text, scrub.Mask) || strings.Contains(text, scrub.Encrypted)
}

// HasEncryptedPassword reports AAP's mask in the place of a URL's password.
func HasEncryptedPassword(text string) bool { return strings.Contains(text, scrub.Encrypted+"@") }

func (e *editor) keep(path vars.Path, old original) {
	e.kept = append(e.kept, keptSecret{from: old.path, to: path})
}

// replaceText notes that sent takes the place of old. It looks only at what a
// read shows, so that a refusal never tells whether a guess at a secret is right.
func (e *editor) replaceText(path vars.Path, sent string, old original) {
	shown, _ := old.shown.(string)
	if number, isNumber := old.shown.(json.Number); isNumber && number.String() == sent {
		return
	}
	if isDestination(path) && origin(sent) != origin(shown) {
		e.destinations = append(e.destinations, path)
	}
	if shown != "" && shown != old.stored && !strings.Contains(shown, scrub.Mask) {
		e.cleanedAway = append(e.cleanedAway, shown)
	}
	e.written[sent] = path
}

// address restores the secrets in a changed URL. In any other changed text, such
// as a command, nothing tells where the secret would now go.
func (e *editor) address(path vars.Path, sent string, old original) (string, error) {
	stored, _ := old.stored.(string)
	stored = scrub.Clean(stored)
	secrets := e.rules.Hidden(stored)
	shownParts := strings.Split(e.rules.Text(stored), scrub.Mask)
	sentParts := strings.Split(sent, scrub.Mask)

	uncertain := refusal(path, "changes the text around a mask, so what the mask stands for is not certain")
	sameMasks := len(sentParts) == len(shownParts) && len(sentParts) == len(secrets)+1
	if !sameMasks || !strings.Contains(stored, "://") || strings.ContainsAny(sent, " \n") {
		return "", uncertain
	}
	var restored strings.Builder
	for i, secret := range secrets {
		// The word before a mask is the user or the parameter that it belongs to.
		if lastWord(sentParts[i]) != lastWord(shownParts[i]) {
			return "", uncertain
		}
		restored.WriteString(sentParts[i] + secret)
	}
	restored.WriteString(sentParts[len(secrets)])

	// A database's address takes another host in its query.
	result := restored.String()
	_, query, _ := strings.Cut(sent, "?")
	_, shownQuery, _ := strings.Cut(e.rules.Text(stored), "?")
	sameAddresses := strings.Count(result, "://") == strings.Count(stored, "://")
	if origin(result) != origin(stored) || query != shownQuery || !sameAddresses {
		return "", refusal(path, "keeps a masked secret and also changes the host or the query of its URL")
	}
	e.keep(path, old)
	return result, nil
}

func lastWord(text string) string { return text[strings.LastIndexAny(text, "/?&;")+1:] }

// origin is the part of a destination that decides who receives a secret.
func origin(destination string) string {
	address, err := url.Parse(destination)
	if err != nil || address.Host == "" {
		return destination
	}
	return address.Scheme + "://" + strings.ToLower(address.Host)
}
