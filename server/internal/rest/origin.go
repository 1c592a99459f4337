package rest

import (
	"cmp"
	"net/url"
	"strings"
)

// SameOrigin reports whether two addresses have one scheme, host and port.
func SameOrigin(a, b string) bool {
	origin := func(address string) string {
		u, err := url.Parse(address)
		if err != nil || u.Host == "" {
			return ""
		}
		port := cmp.Or(u.Port(), map[string]string{"http": "80", "https": "443"}[u.Scheme])
		return u.Scheme + " " + strings.ToLower(u.Hostname()) + " " + port
	}
	return origin(a) != "" && origin(a) == origin(b)
}
