package supervisor

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/aap-mcp/aap-mcp/app/internal/keychain"
)

// webPages start the paths of AAP's web interface. Any other path may be where a server is installed.
var webPages = []string{
	"overview", "execution", "decisions", "content", "access", "analytics", "settings",
	"quickstarts", "login", "ui_next",
}

// CleanAddress accepts an address as people paste it from a browser.
func CleanAddress(text string) (string, error) {
	text = strings.TrimSpace(text)
	if !strings.Contains(text, "://") {
		text = "https://" + text
	}
	u, err := url.Parse(text)
	if err != nil || u.Host == "" || u.User != nil || u.Scheme != "https" && u.Scheme != "http" {
		return "", errors.New("enter an address such as https://aap.example.com, with no user or password in it")
	}
	path, _, _ := strings.Cut(u.EscapedPath()+"/", "/api/")
	if first, _, _ := strings.Cut(strings.TrimPrefix(path, "/"), "/"); slices.Contains(webPages, first) {
		path = ""
	}
	origin := url.URL{Scheme: u.Scheme, Host: strings.ToLower(u.Host)}
	return origin.String() + strings.TrimRight(path, "/"), nil
}

// CleanToken accepts a token as people paste it from a header or a script.
func CleanToken(text string) (string, error) {
	token := strings.TrimPrefix(strings.Trim(strings.TrimSpace(text), `"'`), "Bearer ")
	switch {
	case token == "":
		return "", errors.New("no token was given")
	case len(token) > keychain.MaxToken:
		return "", fmt.Errorf("the token is longer than the %d characters that a keychain holds", keychain.MaxToken)
	case strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' }):
		return "", errors.New("give the token alone: one line, with no spaces or special characters")
	}
	return token, nil
}
