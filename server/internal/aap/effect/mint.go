package effect

import (
	"encoding/base64"
	"errors"
	"net/http"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/api"
	"github.com/aap-mcp/aap-mcp/server/internal/rest"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
	"github.com/aap-mcp/aap-mcp/server/internal/vars"
)

var mintedFields = []struct{ field, label string }{
	{"token", "Token"}, {"access", "Access token"}, {"access_token", "Access token"},
	{"refresh", "Refresh token"}, {"refresh_token", "Refresh token"},
	{"client_secret", "Client secret"}, {"secret", "Secret"}, {"webhook_key", "Webhook key"},
}

func (c checker) minting() error {
	if !minting.has(c.op) {
		return nil
	}
	if !c.window {
		return errors.New("this makes a new secret, which is shown only in the aap-mcp desktop window and never in the chat, and this server has no window. Use the desktop app, or make it in AAP itself")
	}
	c.warnings = append(c.warnings, "This makes a new secret. It is shown to you once, and never to the model.")
	return nil
}

// minted takes the new secrets out of a reply before anything else reads it.
func minted(op operation, r api.Request, reply *rest.Reply, finish func(api.Request, *rest.Reply) (tool.Result, error)) (tool.Result, error) {
	var secrets []approval.Secret
	fields, isObject := vars.Decode(string(reply.Body)).(map[string]any)
	if !isObject {
		fields = map[string]any{}
	}
	for _, m := range mintedFields {
		if value, _ := fields[m.field].(string); strings.Trim(value, "*") != "" && value != encrypted {
			secrets = append(secrets, approval.Secret{Label: m.label, Value: value})
			fields[m.field] = scrub.Mask
		}
	}
	switch {
	case op.sub == "install_bundle" && !isObject:
		secrets = append(secrets, approval.Secret{Label: "Install bundle (a .tar.gz file, in base64)", Value: base64.StdEncoding.EncodeToString(reply.Body)})
	case !isObject && len(reply.Body) > 0:
		secrets = append(secrets, approval.Secret{Label: "AAP's reply", Value: string(reply.Body)})
	case len(secrets) == 0:
		for _, cookie := range (&http.Response{Header: reply.Header}).Cookies() {
			if strings.Contains(cookie.Name, "session") {
				secrets = append(secrets, approval.Secret{Label: "Session cookie", Value: cookie.Name + "=" + cookie.Value})
			}
		}
	}

	result, err := finish(r, &rest.Reply{Status: reply.Status, Header: http.Header{"Content-Type": {"application/json"}}, Body: scrub.Marshal(fields)})
	if len(secrets) == 0 {
		return result, err
	}
	if err != nil || !isObject {
		// The secret exists now, so nothing may keep it from the person.
		result = tool.Result{Data: []byte(`{"created":true}`), Status: reply.Status}
	}
	result.Minted = secrets
	result.Warning = strings.TrimSpace(result.Warning + " The new secret was shown to the user in the aap-mcp window. It cannot be read here.")
	for _, secret := range secrets {
		result.Known = append(result.Known, secret.Value)
	}
	return result, nil
}
