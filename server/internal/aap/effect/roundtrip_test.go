package effect_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.yaml.in/yaml/v3"

	"github.com/aap-mcp/aap-mcp/server/internal/vars"
)

// documents makes variables with secrets, lists and characters that a read drops.
// Each visible value that may be changed is a tag such as <7>, found once.
type documents struct {
	*rand.Rand
	tags int
}

func (d *documents) pick(from ...string) string { return from[d.IntN(len(from))] }

func (d *documents) tag() string {
	d.tags++
	return fmt.Sprintf("v<%d>", d.tags)
}

func (d *documents) secret() string {
	secret := fmt.Sprint(d.pick("", "!", "*", "{", " ", "'", `"`, "- ", "#"), "FAKE", d.IntN(1000))
	for range d.IntN(3) {
		secret += d.pick(" ", ": ", " #", `"`, "'", `\`, "\n", ", ", "}", "é", "\t", "\u200b", "\x1b[0m") + "FAKE"
	}
	return secret
}

func (d *documents) hiddenText() string {
	return "one" + d.pick("\x1b[1m", "\r\n", "\r", "\u200d", "\u202e", "\a", "\x7f", "\ufeff") + d.pick("two", "two\nthree")
}

func (d *documents) variables(depth int) map[string]any {
	variables := map[string]any{"release": d.tag()}
	for range 1 + d.IntN(4) {
		switch d.IntN(5 + min(depth, 1)) {
		case 0:
			variables[d.pick("password", "db_password", "API_TOKEN", "clientSecret")] = d.secret()
		case 1:
			variables[d.pick("motd", "banner", "no\u200bte")] = d.hiddenText()
		case 2:
			variables["passwords"] = []any{d.secret(), d.secret()}
		case 3:
			variables["mirror"] = fmt.Sprintf("https://deploy:FAKE%d@git.example/a", d.IntN(1000))
		case 4:
			var users []any
			naming := d.pick("name", "login", "who")
			for i := range 1 + d.IntN(4) {
				users = append(users, map[string]any{
					naming: fmt.Sprint("user", i), "shell": d.tag(), "password": d.secret(), "gecos": d.hiddenText(),
				})
			}
			variables["users"] = users
		default:
			variables[d.pick("app", "web")] = d.variables(depth - 1)
		}
	}
	return variables
}

func (d *documents) write(v any) string {
	var out bytes.Buffer
	if d.IntN(3) == 0 {
		encoder := json.NewEncoder(&out)
		encoder.SetEscapeHTML(false)
		encoder.SetIndent("", d.pick("", "  "))
		_ = encoder.Encode(v)
	} else {
		encoder := yaml.NewEncoder(&out)
		encoder.SetIndent(2 + 2*d.IntN(2))
		_ = encoder.Encode(v)
		out.WriteString(d.pick("", "# old_password: FAKE0\n", "# see \u200bthe wiki\n"))
	}
	return strings.ReplaceAll(out.String(), "\n", d.pick("\n", "\n", "\r\n"))
}

// document returns text that the YAML library can read back, which is not all that it writes.
func (d *documents) document() string {
	for {
		d.tags = 0
		text := d.write(d.variables(2))
		if _, err := vars.Read(text); err == nil {
			return text
		}
	}
}

// someTag is a tag that the text has.
func (d *documents) someTag(text string) string {
	for {
		if tag := fmt.Sprintf("v<%d>", 1+d.IntN(d.tags)); strings.Contains(text, tag) {
			return tag
		}
	}
}

// reverseUsers reverses each list of users, at any depth.
func reverseUsers(variables map[string]any) {
	for name, value := range variables {
		if inner, isObject := value.(map[string]any); isObject {
			reverseUsers(inner)
		}
		if users, isList := value.([]any); isList && name == "users" {
			for i, j := 0, len(users)-1; i < j; i, j = i+1, j-1 {
				users[i], users[j] = users[j], users[i]
			}
		}
	}
}

func TestChangingOneVisibleValueChangesOnlyThat(t *testing.T) {
	s, d := startStore(t), &documents{Rand: rand.New(rand.NewPCG(13, 1))}
	for i := range 60 {
		stored := d.document()
		if i%20 == 0 && !json.Valid([]byte(stored)) {
			stored = bigDocument(600) + stored
		}
		s.put(stored)
		read, tag := s.read(), d.someTag(stored)
		contains(t, "the read", read, "!FAKE")
		want := strings.Replace(stored, tag, "changed", 1)

		result := s.write(strings.Replace(read, tag, "changed", 1))
		if diff := cmp.Diff(want, s.stored()); result.IsError || diff != "" {
			t.Fatalf("changing %s gave the reply %.300s\n%s", tag, result.Text, diff)
		}

		// The model writes the data out again, in its own way and another order.
		s.put(stored)
		sent, wantData := parsed(t, strings.Replace(read, tag, "changed", 1)), parsed(t, want)
		reverseUsers(sent)
		reverseUsers(wantData)
		rewritten, _ := yaml.Marshal(sent)
		result = s.write(string(rewritten))
		if diff := cmp.Diff(wantData, parsed(t, s.stored())); result.IsError || diff != "" {
			t.Fatalf("sending\n%s\nover\n%q\ngave the reply %.500s\n%s", rewritten, stored, result.Text, diff)
		}
	}
}

func TestABigDocumentIsKeptWholeOrRefused(t *testing.T) {
	s, d := startStore(t), &documents{Rand: rand.New(rand.NewPCG(13, 2))}
	refusals := 0
	const rounds = 6
	for range rounds {
		stored := "release: old\ndb_password: " + asJSON(d.secret()) + "\n" + bigDocument(900+d.IntN(900))
		want := strings.Replace(stored, "old", "new", 1)
		s.put(stored)
		if s.write(strings.Replace(s.read(), "old", "new", 1)).IsError {
			refusals++
			if s.stored() != stored {
				t.Fatal("a refused edit changed the document")
			}
			s.OK("edit_variables", `{"kind":"host","id":1,"set":{"release":"new"}}`)
		}
		if s.stored() != want {
			t.Fatalf("a document of %d bytes now has %d", len(want), len(s.stored()))
		}
	}
	if refusals == 0 || refusals == rounds {
		t.Errorf("%d of %d were refused, so the sizes do not lie on both sides of the limit", refusals, rounds)
	}
}
