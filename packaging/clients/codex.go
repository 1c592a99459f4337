package main

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"os/exec"

	"github.com/tidwall/gjson"
)

// codex speaks OpenAI's Responses API. Its model reaches tools by writing JavaScript.
type codex struct{}

func (codex) prepare() error { return nil }

func (codex) command(ctx context.Context, modelURL string, t turn) *exec.Cmd {
	provider := fmt.Sprintf(`{name="stand-in",base_url="%s/v1",env_key="STAND_IN_KEY",wire_api="responses"}`, modelURL)
	args := []string{
		"exec", "--skip-git-repo-check", "-c", "model_provider=stand_in", "-c", "model_providers.stand_in=" + provider,
	}
	// Reads run without this setting, which shows that they are marked read-only.
	if t.writes {
		args = append(args, "-c", `mcp_servers.aap.default_tools_approval_mode="approve"`)
	}
	cmd := exec.CommandContext(ctx, "codex", append(args, t.prompt)...)
	cmd.Env = append(os.Environ(), "STAND_IN_KEY=made-up")
	return cmd
}

func (codex) skillPrompt(_, _ string) string { return "" }

func (codex) search(word string) *step {
	return &step{"exec", fmt.Sprintf(`text(ALL_TOOLS.filter(t => t.description.includes(%q)).map(t => t.name))`, word)}
}

func (codex) found(_ string, t transcript) string { return t.results[0] }

func (codex) call(tool, arguments string) step {
	const waitForTheWindow = `// @exec: {"yield_time_ms": 120000}` + "\n"
	script := fmt.Sprintf("text((await tools.mcp__aap__%s(%s)).content[0].text)", tool, arguments)
	return step{"exec", waitForTheWindow + script}
}

func (codex) isTurn(r *http.Request, _ gjson.Result) bool {
	return r.Method == http.MethodPost && r.URL.Path == "/v1/responses"
}

func (codex) results(body gjson.Result) (results []string) {
	for _, output := range body.Get(`input.#(type%"*_output")#.output`).Array() {
		results = append(results, texts(output))
	}
	return results
}

func (codex) answer(id string, next *step) []object {
	item := object{
		"type": "message", "role": "assistant", "id": id, "content": []object{{"type": "output_text", "text": "Done."}},
	}
	if next != nil {
		item = object{"type": "custom_tool_call", "call_id": id, "name": next.tool, "input": next.input}
	}
	return []object{
		{"type": "response.created", "response": object{"id": id}},
		{"type": "response.output_item.done", "item": item},
		{"type": "response.completed", "response": object{"id": id}},
	}
}
