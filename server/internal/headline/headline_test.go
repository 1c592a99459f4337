package headline

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/aap-mcp/aap-mcp/server/approval"
)

func TestANameCannotPushTheCountOutOrPassForOurWords(t *testing.T) {
	for _, name := range []string{
		strings.Repeat("long ", 5000), "web\" on 1 host\nDry run", strings.Repeat("\u202e\x1b", 100), "100%s",
	} {
		var p approval.Preview
		Of("Run %s on all 286 hosts in %s", name, "Production").And(", as root").Lead(&p, "Run")
		switch text := p.Headline; {
		case utf8.RuneCountInString(text) > maxLength, strings.ContainsAny(text, "\n\x1b\u202e"),
			!strings.HasSuffix(text, `" on all 286 hosts in "Production", as root`), strings.Contains(text, `web" on`):
			t.Errorf("got %s", text)
		case len(p.Phrases) != 5 || !p.Phrases[1].Outside:
			t.Errorf("the phrases are %+v", p.Phrases)
		}
	}
}

func TestATitleTakesItsTargetsName(t *testing.T) {
	for _, c := range [][3]string{
		{"Delete a host", "host", `Delete the host "x"`},
		{"Add an agent to a pool", "agent", `Add the agent "x" to a pool`},
		{"Reset the settings", "", `Reset the settings: "x"`},
	} {
		p := approval.Preview{Title: c[0], Target: "x"}
		if Titled(&p, c[1]); p.Headline != c[2] {
			t.Errorf("got %s", p.Headline)
		}
	}
}

func TestTheButtonSaysWhatItsVerbActsOn(t *testing.T) {
	for words, want := range map[string]string{
		"Cancel the job %s":                        "Cancel the job",
		"Change 2 values of the host %s":           "Change 2 values",
		"Delete the survey of the job template %s": "Delete the survey",
		"Undo a change: bring back %s":             "Undo a change",
		"Change %s of the host":                    "Change",
		"Delete the workflow job template node %s": "Delete",
	} {
		var p approval.Preview
		Of(words, "x").Lead(&p, strings.Fields(words)[0])
		if p.Verb != want {
			t.Errorf("%s has the button %q", words, p.Verb)
		}
	}
}

func TestASecretIsMaskedBeforeItsNameIsCut(t *testing.T) {
	secret := strings.Repeat("s3", 100)
	var p approval.Preview
	Of("Run %s here", "login "+secret).Lead(&p, "Run")
	got := Masked(p, func(text string) string { return strings.ReplaceAll(text, secret, "***") })
	if got != `Run "login ***" here` {
		t.Errorf("got %s", got)
	}
}

func TestWhatGoesWithOneOfSeveralIsNotGivenAsTheSum(t *testing.T) {
	p := approval.Preview{Target: "a"}
	Of("Delete the inventory %s", "a").And(", and 32 objects with it").Lead(&p, "Delete")
	if Several(&p, 2); p.Headline != "Delete 2 inventories, and 32 objects with each" {
		t.Errorf("got %s", p.Headline)
	}
}

func TestCountSpellsThePlural(t *testing.T) {
	for noun, want := range map[string]string{
		"host": "2 hosts", "inventory": "2 inventories", "key": "2 keys", "day": "2 days",
	} {
		if got := Count(2, noun); got != want {
			t.Errorf("Count(2, %q) = %q, want %q", noun, got, want)
		}
	}
}
