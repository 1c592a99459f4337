package main

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"strings"

	"github.com/tidwall/gjson"
)

// gemini speaks Google's generateContent API.
type gemini struct{}

func (gemini) prepare() error {
	if err := os.Mkdir(".gemini", 0o700); err != nil {
		return err
	}
	const settings = `{"security": {"auth": {"selectedType": "gemini-api-key"}}}`
	return os.WriteFile(".gemini/settings.json", []byte(settings), 0o600)
}

func (gemini) command(ctx context.Context, modelURL string, t turn) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "gemini", "-m", "gemini-2.5-pro", "--yolo", "-p", t.prompt)
	cmd.Env = append(os.Environ(),
		"GOOGLE_GEMINI_BASE_URL="+modelURL, "GEMINI_API_KEY=made-up", "GEMINI_CLI_TRUST_WORKSPACE=true")
	return cmd
}

func (gemini) skillPrompt(skill, request string) string {
	return fmt.Sprintf("/%s --request=%q", skill, request)
}

func (gemini) search(string) *step { return nil }

func (gemini) found(word string, t transcript) string {
	return t.first.Get(`tools.0.functionDeclarations.#(description%"*` + word + `*")#.name`).Raw
}

// call sets the argument that Gemini CLI adds to every tool's schema, as its model does.
func (gemini) call(tool, arguments string) step {
	return step{"mcp_aap_" + tool, `{"wait_for_previous":true,` + strings.TrimPrefix(arguments, "{")}
}

func (gemini) isTurn(r *http.Request, body gjson.Result) bool {
	return strings.HasSuffix(r.URL.Path, ":streamGenerateContent") && body.Get("tools.0").Exists()
}

func (gemini) results(body gjson.Result) (results []string) {
	for _, response := range body.Get("contents.#.parts.#.functionResponse.response|@flatten").Array() {
		results = append(results, texts(response))
	}
	return results
}

func (gemini) answer(_ string, next *step) []object {
	part := object{"text": "Done."}
	if next != nil {
		part = object{"functionCall": object{"name": next.tool, "args": json.RawMessage(next.input)}}
	}
	return []object{{
		"candidates":    []object{{"content": object{"role": "model", "parts": []object{part}}, "finishReason": "STOP"}},
		"usageMetadata": object{"promptTokenCount": 1, "candidatesTokenCount": 1, "totalTokenCount": 2},
	}}
}
