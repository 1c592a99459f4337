package skills_test

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var awkward = map[string]string{
	"odd/SKILL.md":            strings.ReplaceAll(good("odd"), "\n", "\r\n"),
	"odd/empty.txt":           "",
	"odd/image.png":           "\x89PNG\x00\xff",
	"odd/my notes/50% é#1.md": "text \u2028 <b>",
	"odd/my notes/deep/a+b":   "deep",
	"odd/.git/config":         "never served",
	"beside.txt":              "never served",
}

// verify reads every listed file as a client would, and returns those that match their digests.
func (s *served) verify(revision string) map[string]string {
	files := map[string]string{}
	for _, listed := range s.ask(revision, "skills/list", "").Get("result.skills.#.resources|@flatten").Array() {
		contents := s.ask(revision, "resources/read", `"uri":`+listed.Get("uri").Raw).Get("result.contents.0")
		data, err := base64.StdEncoding.DecodeString(contents.Get("blob").String())
		data = append(data, contents.Get("text").String()...)
		if err != nil || contents.Get("blob").Exists() == contents.Get("text").Exists() ||
			listed.Get("digest").String() != fmt.Sprintf("sha256:%x", sha256.Sum256(data)) || listed.Get("size").Int() != int64(len(data)) {
			s.t.Errorf("%s was read as %s", listed, contents)
		}
		files[listed.Get("uri").String()] = string(data)
	}
	return files
}

func TestTheExtensionInBothGenerations(t *testing.T) {
	s := serve(t, at(folder(t, awkward)), false)
	for _, revision := range []string{legacy, modern} {
		if diff := cmp.Diff(map[string]string{
			"skill://aap/odd/SKILL.md":                         awkward["odd/SKILL.md"],
			"skill://aap/odd/empty.txt":                        "",
			"skill://aap/odd/image.png":                        awkward["odd/image.png"],
			"skill://aap/odd/my%20notes/50%25%20%C3%A9%231.md": awkward["odd/my notes/50% é#1.md"],
			"skill://aap/odd/my%20notes/deep/a+b":              "deep",
		}, s.verify(revision)); diff != "" {
			t.Error(diff)
		}
		hello := s.hello(revision)
		equal(t, "extension", hello.Get("capabilities.extensions").Raw, `{"io.modelcontextprotocol/skills":{"directoryRead":true}}`)
		contains(t, hello.Get("instructions").String(), "skill://aap/odd/SKILL.md: Does odd.")

		for _, c := range [][4]string{
			{"skills/list", "", "result.[resultType,ttlMs,cacheScope]", `["complete",0,"private"]`},
			{"skills/list", `"cursor":"x"`, "error.code", "-32602"},
			{"skills/get", `"uri":"skill://aap/odd/SKILL.md"`, "result.skill.[frontmatter.name,resources.#]", `["odd",5]`},
			{"skills/get", `"uri":"skill://aap/odd/empty.txt"`, "error.code", "-32602"},
			{"skills/get", "", "error.code", "-32602"},
			{"resources/list", "", "result.resources.#.uri", `["skill://aap/odd/SKILL.md"]`},
			{"resources/directory/read", `"uri":"skill://aap"`, "result.resources.#.uri", `["skill://aap/odd"]`},
			{"resources/directory/read", `"uri":"skill://aap/odd"`, "result.resources.#.mimeType", `["text/markdown","text/plain","image/png","inode/directory"]`},
			{"resources/directory/read", `"uri":"skill://aap/odd/my%20notes"`, "result.resources.#.name", `["50% é#1.md","deep"]`},
			{"resources/directory/read", `"uri":"skill://aap/odd/"`, "error.code", "-32602"},
			{"resources/directory/read", `"uri":"skill://aap/odd/SKILL.md"`, "error.code", "-32602"},
			{"resources/directory/read", `"uri":"skill://aap/odd/my"`, "error.code", "-32602"},
			{"prompts/list", "", "result.prompts.#.name", `["odd"]`},
		} {
			equal(t, revision+" "+c[0]+" "+c[1], s.ask(revision, c[0], c[1]).Get(c[2]).String(), c[3])
		}
		for _, uri := range []string{"odd/../beside.txt", "odd/%2e%2e/beside.txt", "odd/..%2Fbeside.txt", "beside.txt", "odd/.git/config", "odd", "odd//SKILL.md", "odd/%zz"} {
			equal(t, uri, s.ask(revision, "resources/read", `"uri":"skill://aap/`+uri+`"`).Get("error.code").Int(), -32602)
		}
	}
}

func TestSettingsActAtOnce(t *testing.T) {
	settings := at(folder(t, awkward))
	s := serve(t, settings, false)
	settings.URIPrefix, settings.Instructions = "acme.example/ops", false
	s.Configure(settings, false)
	equal(t, "resources", s.ask(modern, "resources/list", "").Get("result.resources.#.uri").Raw, `["skill://acme.example/ops/odd/SKILL.md"]`)
	equal(t, "files", len(s.verify(modern)), 5)
	equal(t, "instructions", s.hello(modern).Get("instructions").String(), "")

	s.Configure(at(""), false)
	equal(t, "read_skill", s.Tool(), nil)
	for _, revision := range []string{legacy, modern} {
		equal(t, "advertised", s.hello(revision).Get("[instructions,capabilities.extensions]").Raw, "[]")
		for _, method := range []string{"skills/list", "skills/get", "resources/directory/read"} {
			equal(t, method, s.ask(revision, method, "").Get("error.code").Int(), -32601)
		}
		equal(t, "templates", s.ask(revision, "resources/templates/list", "").Get("result.resourceTemplates").Raw, "[]")
	}
}

func TestManySkillsFitTheClientsLimit(t *testing.T) {
	for count, want := range map[int]string{1: "end", 10: "skill-009/SKILL.md: wörd", 40: "skill-039/SKILL.md", 300: " more: read_skill"} {
		files := map[string]string{}
		for i := range count {
			name := fmt.Sprintf("skill-%03d", i)
			files[name+"/SKILL.md"] = strings.Replace(good(name), "Does", strings.Repeat("wörd ", 190)+"end", 1)
		}
		s := serve(t, at(folder(t, files)), false)
		instructions := s.hello(modern).Get("instructions").String()
		contains(t, instructions, want)
		contains(t, s.Tool().Description, "skill-000")
		if longest := max(len(instructions), len(s.Tool().Description)); longest > 2000 {
			t.Errorf("%d skills take %d bytes", count, longest)
		}
	}
}
