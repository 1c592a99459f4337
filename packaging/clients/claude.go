package main

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"os/exec"

	"github.com/tidwall/gjson"
)

// claudeCode speaks Anthropic's Messages API.
type claudeCode struct{}

func (claudeCode) prepare() error { return nil }

func (claudeCode) command(ctx context.Context, modelURL string, t turn) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "claude", "-p", t.prompt, "--allowedTools", "mcp__aap")
	cmd.Env = append(os.Environ(),
		"ANTHROPIC_BASE_URL="+modelURL, "ANTHROPIC_API_KEY=made-up", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1")
	return cmd
}

func (claudeCode) skillPrompt(skill, request string) string {
	return "/mcp__aap__" + skill + " " + request
}

func (claudeCode) search(word string) *step {
	return &step{"ToolSearch", fmt.Sprintf(`{"query":%q,"max_results":15}`, word)}
}

func (claudeCode) found(_ string, t transcript) string { return t.results[0] }

func (claudeCode) call(tool, arguments string) step { return step{"mcp__aap__" + tool, arguments} }

func (claudeCode) isTurn(r *http.Request, body gjson.Result) bool {
	return r.URL.Path == "/v1/messages" && body.Get("tools.0").Exists()
}

func (claudeCode) results(body gjson.Result) (results []string) {
	for _, message := range body.Get("messages").Array() {
		for _, content := range message.Get(`content.#(type=="tool_result")#.content`).Array() {
			results = append(results, texts(content))
		}
	}
	return results
}

func (claudeCode) answer(id string, next *step) []object {
	block := object{"type": "text", "text": ""}
	delta := object{"type": "text_delta", "text": "Done."}
	reason := "end_turn"
	if next != nil {
		block = object{"type": "tool_use", "id": id, "name": next.tool, "input": object{}}
		delta = object{"type": "input_json_delta", "partial_json": next.input}
		reason = "tool_use"
	}
	usage := object{"input_tokens": 1, "output_tokens": 1}
	return []object{
		{"type": "message_start", "message": object{
			"id": "message_" + id, "type": "message", "role": "assistant", "model": "stand-in",
			"content": []object{}, "usage": usage,
		}},
		{"type": "content_block_start", "index": 0, "content_block": block},
		{"type": "content_block_delta", "index": 0, "delta": delta},
		{"type": "content_block_stop", "index": 0},
		{"type": "message_delta", "delta": object{"stop_reason": reason}, "usage": usage},
		{"type": "message_stop"},
	}
}
