package server

import (
	"context"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server/config"
	"github.com/aap-mcp/aap-mcp/server/internal/rest"
)

// CheckWoodpecker tests the Woodpecker address in settings with a token, once.
func CheckWoodpecker(ctx context.Context, settings config.Settings, token string) Connection {
	c := Connection{URL: settings.Woodpecker.URL}
	client, err := newClient(settings, nil)
	if err != nil {
		return judge(c, token, err)
	}
	reply, err := client.Do(ctx, rest.Request{URL: strings.TrimSuffix(c.URL, "/api") + "/api/user", Token: token})
	if err == nil {
		if c.User = gjson.GetBytes(reply.Body, "login").Str; c.User == "" {
			err = &rest.Error{Status: reply.Status, Message: fmt.Sprintf("Woodpecker answered %d and named no user", reply.Status)}
		}
	}
	return judge(c, token, err)
}
