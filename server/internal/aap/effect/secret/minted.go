package secret

import (
	"encoding/base64"
	"net/http"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/approval"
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

// Minted takes the new secrets out of a reply, and only then has shape make a result of it.
func (s *Set) Minted(reply *rest.Reply, shape func(*rest.Reply) (tool.Result, error)) (tool.Result, error) {
	fields, isObject := vars.Decode(string(reply.Body)).(map[string]any)
	if !isObject {
		fields = map[string]any{}
	}
	secrets := takeMinted(fields)
	switch {
	case s.op.Sub == "install_bundle" && !isObject:
		encoded := base64.StdEncoding.EncodeToString(reply.Body)
		secrets = []approval.Secret{{Label: "Install bundle (a .tar.gz file, in base64)", Value: encoded}}
	case !isObject && len(reply.Body) > 0:
		secrets = []approval.Secret{{Label: "AAP's reply", Value: string(reply.Body)}}
	case len(secrets) == 0:
		secrets = sessionCookies(reply.Header)
	}

	header := http.Header{"Content-Type": {"application/json"}}
	result, err := shape(&rest.Reply{Status: reply.Status, Header: header, Body: scrub.Marshal(fields)})
	if len(secrets) == 0 {
		return result, err
	}
	if err != nil || !isObject {
		// The secret exists now, so nothing may keep it from the person.
		result = tool.Result{Data: []byte(`{"created":true}`), Status: reply.Status}
	}
	const shown = " The new secret was shown to the user in the aap-mcp window. It cannot be read here."
	result.Warning = strings.TrimSpace(result.Warning + shown)
	result.Minted = secrets
	for _, minted := range secrets {
		result.Known = append(result.Known, minted.Value)
	}
	return result, nil
}

// takeMinted leaves a mask in place of each secret that it returns.
func takeMinted(fields map[string]any) (secrets []approval.Secret) {
	for _, minted := range mintedFields {
		value, _ := fields[minted.field].(string)
		if strings.Trim(value, "*") != "" && value != scrub.Encrypted {
			secrets = append(secrets, approval.Secret{Label: minted.label, Value: value})
			fields[minted.field] = scrub.Mask
		}
	}
	return secrets
}

func sessionCookies(header http.Header) (secrets []approval.Secret) {
	for _, cookie := range (&http.Response{Header: header}).Cookies() {
		if strings.Contains(cookie.Name, "session") {
			secrets = append(secrets, approval.Secret{Label: "Session cookie", Value: cookie.Name + "=" + cookie.Value})
		}
	}
	return secrets
}
