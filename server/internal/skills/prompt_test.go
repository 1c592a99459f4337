package skills_test

import (
	"strings"
	"testing"
)

// Gemini CLI reads only a prompt's first message, and Claude Code passes only
// the first word of what the user typed after its name.
func TestAPromptIsOneMessageThatDoesNotTrustItsArgument(t *testing.T) {
	s := serve(t, at(folder(t, awkward)), false)
	for arguments, words := range map[string][]string{
		`{}`:                {"Follow the skill above", "read_skill"},
		`{"request":"why"}`: {"Follow the skill above", `"why"`, "first word"},
	} {
		messages := s.ask(legacy, "prompts/get", `"name":"odd","arguments":`+arguments).Get("result.messages").Array()
		if len(messages) != 1 {
			t.Fatalf("%d messages", len(messages))
		}
		task, whole := strings.CutPrefix(messages[0].Get("content.text").Str, awkward["odd/SKILL.md"])
		equal(t, "it starts with the skill", whole, true)
		contains(t, task, words...)
	}
}

// Codex repeats the instructions under every tool.
func TestTheTrayNamesItsSkillsBriefly(t *testing.T) {
	ownHome(t)
	instructions := serve(t, at(""), true).hello(modern).Get("instructions").Str
	contains(t, instructions, "read_skill", "skill://aap/triage-failed-job/SKILL.md")
	if len(instructions) > 400 {
		t.Errorf("%d bytes: %s", len(instructions), instructions)
	}
}
