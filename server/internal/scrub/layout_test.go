package scrub

import (
	"fmt"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

const pastedKey = "-----BEGIN OPENSSH PRIVATE KEY-----\nSECRETb3BlbnNz\nSECRET+/AAAA==\n-----END OPENSSH PRIVATE KEY-----"

func TestQuotedSecretOnLinesThatAreNotIndented(t *testing.T) {
	for _, layout := range []string{
		"a: 1\nssh_private_key: %s\nz: \"2\"\n",
		"a: 1\nssh_private_key: %s  # pasted\nz: '2'",
		"a: 1\napp:\n  users:\n    - password: %s\n      name: ann\nz: 2\n",
		"a: 1\npasswords:\n- %s\nz: 2\n",
		"a: 1\ntoken:\n  %s\nz: 2\n",
		"a: 1\ndb: {password: %s, port: 5}\nz: 2\n",
	} {
		for _, secret := range []string{pastedKey, pastedKey + "\n", "\n" + pastedKey, "SECRET\n\nSECRET: two\n# SECRET"} {
			for _, quote := range []string{`"`, `'`} {
				want := fmt.Sprintf(layout, quote+Mask+quote)
				raw := fmt.Sprintf(layout, quote+secret+quote)
				for _, text := range []string{raw, strings.ReplaceAll(raw, "\n", "\r\n")} {
					if got := Text(text); got != want {
						t.Errorf("Text(%q)\n got %q\nwant %q", text, got, want)
					}
				}
			}
		}
	}
}

func TestPrivateKeyAfterAName(t *testing.T) {
	cut, _, _ := strings.Cut(pastedKey, "\n-----END")
	for _, text := range []string{
		"ssh_private_key: " + pastedKey + "\n(PUBLIC)",
		"ssh_private_key: \"" + pastedKey + "\n(PUBLIC)",
		"ssh_private_key: \"" + cut + "\n(PUBLIC)",
		"ssh_private_key: |\n" + pastedKey + "\n(PUBLIC)",
		"export DEPLOY_KEY=" + pastedKey + "\n(PUBLIC)",
		"export DEPLOY_KEY='" + pastedKey + "' && echo PUBLIC",
		"private_key = " + pastedKey + "\n(PUBLIC)",
		"12:00 INFO ssh_private_key: " + pastedKey + "\n(PUBLIC)",
		"run --private-key \"" + pastedKey + "\" PUBLIC",
		"echo \"" + pastedKey + "\" | docker secret create PUBLIC -",
		`ok => {"msg": "ssh_private_key: ` + strings.ReplaceAll(pastedKey, "\n", `\n`) + `", "a": "PUBLIC"}`,
		`ok => {"variables": ` + Quote("ssh_private_key: \""+pastedKey+"\"\na: PUBLIC") + "}",
		"Private-Lines: 2\nSECRET\nSECRET\nPrivate-MAC: PUBLIC",
		"password: \"SECRET was cut\nok: [PUBLIC] => {\"msg\": \"PUBLIC\"}",
	} {
		got := Text(text)
		if strings.Contains(got, "SECRET") || strings.Count(got, "PUBLIC") != strings.Count(text, "PUBLIC") {
			t.Errorf("Text(%q) = %q", text, got)
		}
	}
}

func TestPrivateKeyAcrossTwoBlocksOfAStream(t *testing.T) {
	for before := 10; before < len(pastedKey)+30; before += 20 {
		log := strings.Repeat("x\n", (streamBlock-before)/2) + "DEPLOY_KEY=" + pastedKey + "\ndone\n"
		var got strings.Builder
		err := builtIn.Stream(strings.NewReader(log), nil, func(piece string) { got.WriteString(piece) })
		if err != nil || strings.Contains(got.String(), "SECRET") || strings.Count(got.String(), "\n") != strings.Count(log, "\n") {
			t.Errorf("with %d bytes in the first block, the log ends %q (%v)", before, got.String()[got.Len()-150:], err)
		}
	}
}

// outline is data with every scalar left out.
func outline(v any) any {
	switch v := v.(type) {
	case map[string]any:
		fields := map[string]any{}
		for name, value := range v {
			fields[name] = outline(value)
		}
		return fields
	case []any:
		items := make([]any, len(v))
		for i, item := range v {
			items[i] = outline(item)
		}
		return items
	}
	return nil
}

// An edit pairs what was read with what is stored, so masks must leave a document's outline alone.
func TestMaskedDocumentsKeepTheirOutline(t *testing.T) {
	var cases []any
	for _, file := range caseFiles(t) {
		for _, line := range readLines(t, file) {
			c := readCase(t, line, strings.HasPrefix(filepath.Base(file), "variables"))
			if c.Variable != nil {
				cases = append(cases, c.Variable)
			} else {
				cases = append(cases, c.Line)
			}
		}
	}
	g := seeded()
	for i := range 3 * len(cases) {
		c := cases[i%len(cases)]
		text := g.written(map[string]any{"a": c, "b": []any{c, "next"}, "c": g.variables(1), "d": cases[g.IntN(len(cases))]})
		var want, got any
		if yaml.Unmarshal([]byte(text), &want) != nil { // the library cannot read back all that it writes
			continue
		}
		err := yaml.Unmarshal([]byte(Text(text)), &got)
		if err != nil || !reflect.DeepEqual(outline(got), outline(want)) {
			t.Errorf("from\n%s\ncame\n%s\n%v", text, Text(text), err)
		}
	}
}

func TestAPlainWordOnAWeakSignIsNotSought(t *testing.T) {
	variables := "jira_project_key: shop\nteam_key: north\npassword_whatever: monthly\nteam_keys: {a: south}\n" +
		"db_password: orange\ndb_pass: lemon\nstripe_key: q8ZkT3vw9Xb1\ntacacs_key: cisco\n" +
		"password_mysql: plum\ncluster_key: correct-horse-battery\ninputs:\n  stage: production"
	got := builtIn.Secrets(Marshal(map[string]string{"extra_vars": variables}))
	if want := []string{"cisco", "correct-horse-battery", "lemon", "orange", "plum", "q8ZkT3vw9Xb1"}; !reflect.DeepEqual(got, want) {
		t.Errorf("Secrets = %q, want %q", got, want)
	}
}

// A random key must not pass for a path or a name by chance, under a name that says little.
func TestRandomKeysAreMasked(t *testing.T) {
	g := seeded()
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	for _, alphabet := range []string{letters, letters + "+/", letters + "-_", letters + "!#%*.:-_/~", "0123456789abcdef"} {
		for range 3000 {
			key := make([]byte, 20+g.IntN(30))
			for i := range key {
				key[i] = alphabet[g.IntN(len(alphabet))]
			}
			name := g.pick("stripe_key", "api_key", "db_pass", "auth", "password")
			if got := builtIn.JSON(Marshal(map[string]string{name: string(key)})); !strings.Contains(string(got), `"`+Mask+`"`) {
				t.Errorf("%s shows", got)
			}
		}
	}
}
