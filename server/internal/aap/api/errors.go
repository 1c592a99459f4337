package api

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server/internal/rest"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
)

const maxReason = 2000

var hints = map[int]string{
	http.StatusUnauthorized:       "AAP rejected the token: it is wrong, expired or revoked",
	http.StatusForbidden:          "The user lacks a role for this, or the token is read-only",
	http.StatusNotFound:           "The id may be wrong, or this instance lacks that API",
	http.StatusMethodNotAllowed:   "The object's state may not allow this, such as canceling a finished job",
	http.StatusTooManyRequests:    "AAP is limiting requests; wait before the next call",
	http.StatusBadGateway:         "AAP is down or restarting behind its proxy",
	http.StatusServiceUnavailable: "AAP is down, overloaded or in maintenance",
	http.StatusGatewayTimeout:     "AAP is too slow for its proxy, or is down",
}

// replyError is nil only for a 2xx reply that is not a web page.
func replyError(r rest.Request, path string, reply *rest.Reply) error {
	if reply.OK() && !isHTML(reply) {
		return nil
	}
	parts := []string{fmt.Sprintf("AAP answered %d %s to %s %s",
		reply.Status, http.StatusText(reply.Status), r.Method, strings.TrimPrefix(path, Controller))}
	if reason := reason(reply); reason != "" {
		parts[0] += ": " + strings.TrimSuffix(reason, ".")
	}
	switch {
	case reply.OK():
		parts = append(parts, "The reply is a web page, likely a login page: a proxy or single sign-on may stand in front of AAP, or the address is wrong")
	case reply.Status/100 == 3:
		to, _, _ := strings.Cut(reply.Header.Get("Location"), "?")
		parts = append(parts, fmt.Sprintf("It redirects to %.200q, which is not followed: likely a login page, or the address needs https or another host name", to))
	case hints[reply.Status] != "":
		parts = append(parts, hints[reply.Status])
	}
	failure := &rest.Error{Status: reply.Status, Message: strings.Join(parts, ". ")}
	if r.Writes() && (reply.OK() || reply.Status >= http.StatusInternalServerError) {
		return rest.MaybeSent(failure)
	}
	return failure
}

func isHTML(reply *rest.Reply) bool {
	return reply.Status != http.StatusNoContent && reply.Header.Get("Content-Length") != "0" &&
		strings.Contains(reply.Header.Get("Content-Type"), "html")
}

// reason is AAP's own explanation. It is scrubbed here because cutting it
// afterwards could part a secret from the key that marks it.
func reason(reply *rest.Reply) string {
	if isHTML(reply) {
		return ""
	}
	text := strings.TrimSpace(string(reply.Body))
	// Not gjson.Valid, which has no limit on depth and can overflow the stack.
	if body := gjson.Parse(text); body.IsObject() && json.Valid(reply.Body) {
		text = strings.Join(flatten("", body, 6), "; ")
	}
	return fmt.Sprintf("%.*s", maxReason, scrub.Text(text))
}

// flatten turns AAP's many shapes of error body into "field - message" phrases.
// A colon there would make the complaint about a password look like the password.
func flatten(field string, v gjson.Result, levels int) (phrases []string) {
	if levels == 0 || !v.IsObject() && !v.IsArray() {
		if field == "" {
			return []string{v.String()}
		}
		return []string{field + " - " + v.String()}
	}
	v.ForEach(func(key, value gjson.Result) bool {
		name := field
		switch strings.ToLower(key.Str) {
		case "", "detail", "error", "__all__":
		default:
			name = strings.TrimPrefix(field+"."+key.Str, ".")
		}
		phrases = append(phrases, flatten(name, value, levels-1)...)
		return true
	})
	return phrases
}
