package supervisor

import (
	"errors"
	"net/url"
	"strings"
)

// ShownProxy returns a proxy setting without its user name and password.
func ShownProxy(proxy string) string {
	u, err := url.Parse(proxy)
	if err != nil || u.Host == "" {
		return ""
	}
	return u.Scheme + "://" + u.Host
}

// JoinProxy makes the proxy setting from what a person typed. The user name and
// the password may be empty, and need no escapes.
func JoinProxy(address, user, password string) (string, error) {
	address = strings.TrimSpace(address)
	user = strings.TrimSpace(user)
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	u, err := url.Parse(address)
	if err != nil || u.Host == "" || strings.Trim(u.Path, "/") != "" {
		return "", errors.New("enter a host and a port, such as proxy.example.com:3128; a PAC file cannot be used")
	}
	if user != "" || password != "" {
		u.User = url.UserPassword(user, password)
	}
	return u.String(), nil
}
