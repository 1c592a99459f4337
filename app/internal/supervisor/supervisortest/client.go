package supervisortest

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/aap-mcp/aap-mcp/app/internal/keys"
	"github.com/aap-mcp/aap-mcp/server/approval"
)

// Send posts one MCP request as a registered client. It returns the whole reply, or the text of an error.
func (r *Rig) Send(method, params string) string {
	key, err := keys.Open(r.Dir).Create("a test's client")
	if err != nil {
		return err.Error()
	}
	body := fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":%q,"params":%s}`, method, params)
	url := fmt.Sprintf("http://127.0.0.1:%d/mcp", r.Port())
	request, err := http.NewRequestWithContext(r.t.Context(), http.MethodPost, url, strings.NewReader(body))
	if err != nil {
		return err.Error()
	}
	request.Header.Set("Authorization", "Bearer "+key.Secret)
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json, text/event-stream")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err.Error()
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	if err != nil {
		return err.Error()
	}
	return string(reply)
}

// Call is Send for a tool, whose arguments are given as JSON.
func (r *Rig) Call(tool, arguments string) string {
	return r.Send("tools/call", fmt.Sprintf(`{"name":%q,"arguments":%s}`, tool, arguments))
}

// Denier is a window in which every question is denied.
type Denier struct{}

// Ask denies.
func (Denier) Ask(context.Context, approval.Request) approval.Decision { return approval.Decision{} }

// Reveal does nothing.
func (Denier) Reveal(approval.Request, []approval.Secret) {}
