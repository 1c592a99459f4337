package scrub

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/aap-mcp/aap-mcp/server/internal/testenv"
)

// labelled is a variable or a piece of output, with the secrets in it.
type labelled struct {
	Variable map[string]any
	Line     string
	secrets  []string
}

// forms are the JSON documents in which a result may hold the case.
func (c labelled) forms(t *testing.T) map[string]any {
	if c.Variable == nil {
		forms := map[string]any{"a line": c.Line, "a log": "TASK [a] ***\n" + c.Line + "\nok: [web01]\n"}
		if len(c.secrets) > 0 {
			forms["a task's result"] = `changed: [web01] => {"cmd": ` + Quote(c.Line) + `, "rc": 0}`
		}
		return forms
	}
	text, err := yaml.Marshal(c.Variable)
	if err != nil {
		t.Fatal(err)
	}
	return map[string]any{
		"JSON":          c.Variable,
		"JSON as text":  string(Marshal(c.Variable)),
		"YAML":          string(text),
		"JSON in a log": "ok: [web01] => " + string(Marshal(c.Variable)),
	}
}

func (c labelled) check(t *testing.T) {
	t.Helper()
	for form, value := range c.forms(t) {
		raw := Marshal(map[string]any{"content": value})
		got := builtIn.JSON(raw)
		right := len(c.secrets) > 0 || bytes.Equal(got, raw)
		for _, secret := range c.secrets {
			right = right && !bytes.Contains(got, []byte(secret))
		}
		if !right {
			t.Errorf("as %s: %s", form, got)
			return
		}
	}
}

var shorthand = strings.NewReplacer("§", "‹Hq4FAKEw7Tn8Kd›", "⏎", "\n")

// readCase reads a line in the notation of testdata/cases/README.md.
func readCase(t *testing.T, line string, variable bool) labelled {
	line = strings.ReplaceAll(shorthand.Replace(line), "›", "‹")
	var c labelled
	for i, part := range strings.Split(line, "‹") {
		c.Line += part
		if i%2 == 1 {
			c.secrets = append(c.secrets, part)
		}
	}
	if variable {
		if err := yaml.Unmarshal([]byte(c.Line), &c.Variable); err != nil {
			t.Fatalf("%s: %v", c.Line, err)
		}
	}
	return c
}

func TestLabelledCases(t *testing.T) {
	for _, file := range caseFiles(t) {
		name := filepath.Base(file)
		t.Run(name, func(t *testing.T) {
			for _, line := range readLines(t, file) {
				if !strings.HasPrefix(line, "## ") {
					readCase(t, line, strings.HasPrefix(name, "variables")).check(t)
				}
			}
		})
	}
}

func TestSharedCases(t *testing.T) {
	for _, line := range readLines(t, testenv.Shared(t, "masks.jsonl")) {
		var c struct {
			labelled
			Want string
		}
		if err := json.Unmarshal([]byte(line), &c); err != nil {
			t.Fatal(err)
		}
		if c.Want == "hide" {
			c.secrets = []string{"Zx9FAKEq7Lm2Pw"}
		}
		c.check(t)
	}
}

// caseLines are all the labelled cases as text, with each secret between ‹ and ›.
func caseLines(t *testing.T) []string {
	var lines []string
	for _, file := range caseFiles(t) {
		for _, line := range readLines(t, file) {
			lines = append(lines, shorthand.Replace(line))
		}
	}
	return lines
}

func caseFiles(t *testing.T) []string {
	files, err := filepath.Glob("testdata/cases/*.txt")
	if err != nil || len(files) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	return files
}

func readLines(t *testing.T, file string) []string {
	data, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(strings.TrimRight(strings.ReplaceAll(string(data), "\r\n", "\n"), "\n"), "\n")
}
