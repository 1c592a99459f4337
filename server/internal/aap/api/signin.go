package api

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/internal/rest"
)

// tokenDescription marks our tokens on the instance's token page.
const tokenDescription = "aap-mcp"

// SignIn makes a personal token. It sends the password in one request, whatever
// the reply. No error quotes that reply, since it could repeat the password.
func (in *Instance) SignIn(ctx context.Context, user, password, scope string) (Token, error) {
	if strings.Contains(user, ":") {
		return Token{}, errors.New("a user name with a colon cannot sign in this way; paste a token instead")
	}
	layout, err := in.Layout(ctx)
	if err != nil {
		return Token{}, err
	}
	if in.lacksTokens(ctx) {
		return Token{}, ErrNoTokens
	}
	list := layout.account("tokens/")
	address, err := in.URL(ctx, list.Path)
	if err != nil {
		return Token{}, err
	}
	body, _ := json.Marshal(map[string]string{"description": tokenDescription, "scope": scope})
	reply, err := in.Client.Do(ctx, rest.Request{
		Method: http.MethodPost, URL: address, Body: body, Basic: url.UserPassword(user, password),
		Service: list.Service, Route: list.Path,
	})
	page := in.TokenPage(ctx, 0)
	if rest.IsMaybeSent(err) { // its own advice is about objects and runs
		return Token{}, fmt.Errorf("no whole reply came to the request for a token. "+mayBeMade, page)
	}
	if err != nil {
		return Token{}, err
	}
	var token Token
	if reply.OK() && json.Unmarshal(reply.Body, &token) == nil && token.ID > 0 && token.Secret != "" {
		return token, nil
	}
	return Token{}, &rest.Error{Status: reply.Status, Message: signInFailure(layout, reply, page)}
}

const (
	mayBeMade = "If a token was made all the same, it is described as " + tokenDescription +
		"; delete it under your user at %s"
	makeByHand = "You can make a token under your user at %s, and paste it instead"
)

func signInFailure(layout *Layout, reply *rest.Reply, page string) string {
	answered := fmt.Sprintf("AAP answered %d %s", reply.Status, http.StatusText(reply.Status))
	switch {
	case reply.Status == http.StatusUnauthorized:
		return loginRefused(layout, reply) + ". The password was not tried again. " + fmt.Sprintf(makeByHand, page)
	case reply.Status == http.StatusForbidden && bytes.Contains(reply.Body, []byte("(access_denied)")):
		// That code is the same in every language, and only this setting gives it.
		return "AAP makes no tokens for users from LDAP or single sign-on while its setting " +
			"ALLOW_OAUTH2_FOR_EXTERNAL_USERS is off. Ask an administrator to turn it on, or use a local account. " +
			"Tokens are under your user at " + page
	case reply.Status/100 == 3:
		return answered + ", and a password follows no redirect. Single sign-on may stand in front of it. " +
			fmt.Sprintf(makeByHand, page)
	case reply.OK() || reply.Status >= http.StatusInternalServerError:
		return answered + ", but gave no token. " + fmt.Sprintf(mayBeMade, page)
	}
	return answered + " to the request for a token. " + fmt.Sprintf(makeByHand, page)
}

// loginRefused names both causes of a 401, unless the reply rules one out. AWX's never does.
func loginRefused(layout *Layout, reply *rest.Reply) string {
	if bytes.Contains(reply.Body, []byte("Invalid username/password")) {
		return "the user name or password is wrong, or the account signs in only by single sign-on"
	}
	setting := "AUTH_BASIC_ENABLED"
	if layout.Gateway {
		setting = "gateway_basic_auth_enabled"
	}
	return "either the user name or password is wrong, or AAP takes no passwords because its setting " +
		setting + " is off"
}
