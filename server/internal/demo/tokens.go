package demo

import (
	"net/http"
	"strings"
	"time"
)

// The demo's administrator, who can make further tokens with this password.
const (
	User     = "demo-admin"
	Password = "demo-password"
)

// scopeOf returns what a request's credentials allow: read, write, or nothing if they are wrong.
func (a *aap) scopeOf(r *http.Request) string {
	if user, password, _ := r.BasicAuth(); user == User && password == Password {
		return "write"
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, token := range a.all("tokens") {
		if r.Header.Get("Authorization") == "Bearer "+token.secret {
			return text(token.fields["scope"])
		}
	}
	return ""
}

func (a *aap) addToken(secret string, fields object) *row {
	expires := a.now.AddDate(1000, 0, 0).UTC().Format(time.RFC3339) // as AWX does
	token := a.insert("tokens", merged(fields, object{"user": 1, "expires": expires}))
	token.secret = secret
	return token
}

// writeToken answers a POST or DELETE at or below tokens/.
func (a *aap) writeToken(r request, id string) reply {
	if r.method == http.MethodPost && id == "" {
		fields := merged(a.kinds["tokens"].State, r.body)
		if fields["scope"] != "read" && fields["scope"] != "write" {
			return invalid("scope", "The demo knows the scopes read and write.")
		}
		token := a.addToken(newKey(), pick(fields, "description", "scope"))
		return reply{http.StatusCreated, merged(a.view(token), object{"token": token.secret})}
	}
	token := a.find("tokens", strings.TrimSuffix(id, "/"))
	switch {
	case r.method != http.MethodDelete:
		return r.notAllowed()
	case token == nil:
		return refuse(http.StatusNotFound, "No token matches the given query.")
	}
	a.remove(token)
	return noContent
}
