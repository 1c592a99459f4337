package skills_test

import (
	"encoding/json"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
)

func TestABadSkillIsSkippedWithItsReason(t *testing.T) {
	for name, c := range map[string]struct{ file, text, reason string }{
		"no file":        {"notes.md", "", "bad/SKILL.md: the file is missing"},
		"a folder":       {"SKILL.md/x", "", "bad/SKILL.md: the file is missing"},
		"letter case":    {"skill.md", good("bad"), "bad/skill.md: the file must be named exactly SKILL.md"},
		"hidden ending":  {"SKILL.md.txt", good("bad"), "bad/SKILL.md.txt: the file must be named"},
		"empty":          {"SKILL.md", "", "bad/SKILL.md: line 1: the frontmatter is missing"},
		"no frontmatter": {"SKILL.md", "# Title\n", "line 1: the frontmatter is missing"},
		"not closed":     {"SKILL.md", "---\nname: bad\n", "line 1: the frontmatter has no end"},
		"nothing in it":  {"SKILL.md", "---\n---\n", "line 2: the frontmatter must be a mapping"},
		"a list":         {"SKILL.md", "---\n- bad\n---\n", "line 2: the frontmatter must be a mapping"},
		"broken":         {"SKILL.md", "---\nname: bad\ndescription: Use when: ever\n---\n", "line 3: mapping values are not allowed"},
		"a key twice":    {"SKILL.md", "---\nname: bad\ndescription: a\nname: bad\n---\n", `line 4: mapping key "name" already defined`},
		"a cycle":        {"SKILL.md", "---\nname: bad\ndescription: a\nx: &x [*x]\n---\n", "expand too far"},
		"a control code": {"SKILL.md", "---\nname: bad\nx: 1\ndescription: \x1b[1ma\n---\n", "line 4: it holds the invisible character U+001B"},
		"a pasted space": {"SKILL.md", "---\nname: bad\ndescription:\u00a0a\n---\n", "line 3: it holds the invisible character U+00A0"},
		"repeated text":  {"SKILL.md", "---\nname: bad\ndescription: a\nx: &x " + strings.Repeat("x", 1<<16) + "\ny: [" + strings.Repeat("*x,", 900) + "]\n---\n", "expand too far"},
		"a huge header":  {"SKILL.md", "---\nname: bad\ndescription: a\nx: [" + strings.Repeat("1,", 1<<19) + "]\n---\n", "line 2: the frontmatter is over 1 MiB"},
		"no name":        {"SKILL.md", "---\ndescription: a\n---\n", "line 2: the frontmatter needs a name"},
		"another name":   {"SKILL.md", "---\ndescription: a\nname: other\n---\n", `line 3: the name "other" differs`},
		"no description": {"SKILL.md", "---\nname: bad\ndescription: [a]\n---\n", "line 3: the frontmatter needs a description"},
		"too much":       {"SKILL.md", "---\nname: bad\ndescription: " + strings.Repeat("é", 1025) + "\n---\n", "line 3: the description is over 1024"},
		"BOM":            {"SKILL.md", "\ufeff" + good("bad"), "line 1: the file starts with a byte-order mark"},
		"UTF-16":         {"SKILL.md", "\xff\xfe-\x00-\x00-\x00", "line 1: the file is in UTF-16"},
		"Windows-1252":   {"SKILL.md", good("bad") + "caf\xe9\n", "line 7: the text is not UTF-8"},
		"bare CR":        {"SKILL.md", strings.ReplaceAll(good("bad"), "\n", "\r"), "line 1: lines end in a bare CR"},
	} {
		t.Run(name, func(t *testing.T) {
			s := serve(t, at(folder(t, map[string]string{"bad/" + c.file: c.text, "fine/SKILL.md": good("fine")})), false)
			contains(t, s.status("bad").Skipped, c.reason)
			contains(t, s.log.String(), "skill skipped", "bad/")
			equal(t, "served", s.names(), `["fine"]`)
		})
	}
}

func TestNamesThatClientsRefuseAreSkipped(t *testing.T) {
	long := strings.Repeat("a", 65)
	s := serve(t, at(folder(t, map[string]string{"My_Skill/SKILL.md": good("My_Skill"), long + "/SKILL.md": good(long),
		"SKILL.md": good("loose"), "README.md": "", ".git/config": ""})), false)
	contains(t, s.status("My_Skill").Skipped, "lower-case")
	contains(t, s.status(long).Skipped, "at most 64")
	contains(t, s.status("SKILL.md").Skipped, "the folder above")
	all, _ := s.Status()
	equal(t, "statuses", len(all), 3)
}

func TestOddFilesAreSkipped(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("other systems refuse some of these files")
	}
	files := map[string]string{"newline/a\nb": "", "latin/caf\xe9": "", "slash/a\\b": ""}
	for _, name := range []string{"inner", "outer", "newline", "latin", "slash", "socket", "fine"} {
		files[name+"/SKILL.md"] = good(name)
	}
	dir, outside := folder(t, files), folder(t, map[string]string{"linked/SKILL.md": good("linked")})
	must(t, os.Symlink("SKILL.md", filepath.Join(dir, "inner/copy.md")))
	must(t, os.Symlink(outside, filepath.Join(dir, "outer/more")))
	must(t, os.Symlink(filepath.Join(outside, "linked"), filepath.Join(dir, "linked")))
	t.Chdir(dir)
	socket, err := net.Listen("unix", "socket/s")
	must(t, err)
	defer socket.Close()

	s := serve(t, at(dir), false)
	equal(t, "served", s.names(), `["fine"]`)
	for name, reason := range map[string]string{
		"inner": "inner/copy.md: it is a symlink", "outer": "outer/more: it is a symlink", "linked": "linked: it is a symlink",
		"newline": `"newline/a\nb": no URI`, "latin": `"latin/caf\xe9": no URI`, "slash": "no URI", "socket": "socket/s: it is not an ordinary file",
	} {
		contains(t, s.status(name).Skipped, reason)
	}
}

func TestLimits(t *testing.T) {
	files := map[string]string{}
	for name, extra := range map[string]int{"at-files": 511, "over-files": 512, "at-size": 1, "over-size": 1, "huge": 1} {
		files[name+"/SKILL.md"] = good(name)
		for i := range extra {
			files[fmt.Sprintf("%s/%d", name, i)] = ""
		}
	}
	dir := folder(t, files)
	for name, total := range map[string]int{"at-size": 16 << 20, "over-size": 16<<20 + 1, "huge": 256<<20 + 1} {
		must(t, os.Truncate(filepath.Join(dir, name, "0"), int64(total-len(good(name)))))
	}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	s := serve(t, at(dir), false)
	runtime.ReadMemStats(&after)
	if after.TotalAlloc-before.TotalAlloc > 200<<20 {
		t.Error("the huge skill was read")
	}
	equal(t, "served", s.names(), `["at-files","at-size","over-files","over-size"]`)
	equal(t, "warnings at the limits", s.status("at-files").Warning+s.status("at-size").Warning, "")
	contains(t, s.status("over-files").Warning, "513 files")
	contains(t, s.status("over-size").Warning, "16.0 MiB")
	contains(t, s.status("huge").Skipped, "256 MiB")
}

func TestFrontmatterKeepsItsTypes(t *testing.T) {
	header := `---
name: types
description: >
  Folded
  text.
quoted: "1.0"
numbers: [1.5, 010, 0o10, 0x10, -007, 1e3, .5, 0, 9007199254740993, !!str 7]
texts: [yes, off, 2026-01-02, 1_000, 0b11, .inf, 12:30]
tools: [
  a,
  b]
first: &shared {1: one, true: ~}
second: *shared
merged: {<<: *shared}
last: |
  --- kept
---
`
	want := `{"name":"types","description":"Folded text.\n","quoted":"1.0","numbers":[1.5,10,8,16,-7,1000,0.5,0,9007199254740993,"7"],
		"texts":["yes","off","2026-01-02","1_000","0b11",".inf","12:30"],"tools":["a","b"],"first":{"1":"one","true":null},
		"second":{"1":"one","true":null},"merged":{"<<":{"1":"one","true":null}},"last":"--- kept\n"}`
	decode := func(text string) (value any) {
		decoder := json.NewDecoder(strings.NewReader(text))
		decoder.UseNumber()
		must(t, decoder.Decode(&value))
		return value
	}
	for _, ending := range []string{"\n", "\r\n"} {
		s := serve(t, at(folder(t, map[string]string{"types/SKILL.md": strings.ReplaceAll(header, "\n", ending)})), false)
		equal(t, "skipped", s.status("types").Skipped, "")
		if diff := cmp.Diff(decode(want), decode(s.ask(modern, "skills/list", "").Get("result.skills.0.frontmatter").Raw)); diff != "" {
			t.Error(diff)
		}
	}
}

func TestWhichFoldersAreServed(t *testing.T) {
	own := ownHome(t)
	s := serve(t, at(""), true)
	all, err := s.Status()
	must(t, err)
	equal(t, "bundled skills", len(all), 7)

	write(t, filepath.Join(own, "mine/SKILL.md"), good("mine"))
	write(t, filepath.Join(own, "launch-safely/SKILL.md"), good("launch-safely"))
	write(t, filepath.Join(own, "review-access/SKILL.md"), "broken")
	settings := at("")
	settings.Disabled = []string{"find-what-changed"}
	s.Configure(settings, true)
	equal(t, "the tray", s.names(), `["check-platform-health","onboard-an-app","review-access","take-hosts-out","triage-failed-job","launch-safely","mine"]`)
	equal(t, "the user's replaces ours", s.status("launch-safely").Bundled, false)
	equal(t, "switched off", s.status("find-what-changed").Disabled, true)

	s.Configure(at(folder(t, map[string]string{"only/SKILL.md": good("only")})), false)
	equal(t, "serve", s.names(), `["only"]`)

	for _, bad := range []string{filepath.Join(own, "absent"), filepath.Join(own, "mine/SKILL.md")} {
		for _, bundled := range []bool{false, true} {
			s.Configure(at(bad), bundled)
			if _, err := s.Status(); err == nil || !strings.Contains(err.Error(), "skills_path") {
				t.Errorf("%s: %v", bad, err)
			}
			equal(t, "on", s.Tool() != nil, bundled)
		}
	}
}

func TestEditsArePickedUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := filepath.Join(t.TempDir(), "later")
		s := serve(t, at(dir), false)
		settle := func(changes int) {
			t.Helper()
			time.Sleep(time.Minute)
			synctest.Wait()
			equal(t, "changes", len(s.changes), changes)
		}
		settle(0)

		write(t, filepath.Join(dir, "a/SKILL.md"), good("a"))
		settle(1)
		equal(t, "a new folder", s.names(), `["a"]`)

		write(t, filepath.Join(dir, "a/SKILL.md"), good("a")+"More.\n")
		equal(t, "until the next look", s.verify(modern)["skill://aap/a/SKILL.md"], good("a"))
		settle(2)
		equal(t, "after it", s.verify(modern)["skill://aap/a/SKILL.md"], good("a")+"More.\n")

		must(t, os.RemoveAll(filepath.Join(dir, "a")))
		settle(3)
		for method, list := range map[string]string{"skills/list": "skills", "resources/list": "resources", "prompts/list": "prompts"} {
			equal(t, method, s.ask(modern, method, "").Get("result."+list).Raw, "[]")
		}
	})
}

func TestReloadSeesAnEditThatKeepsSizeAndTime(t *testing.T) {
	dir := folder(t, map[string]string{"a/SKILL.md": good("a")})
	file := filepath.Join(dir, "a/SKILL.md")
	must(t, os.Chtimes(file, time.Time{}, time.Unix(1e9, 0)))
	s := serve(t, at(dir), false)
	write(t, file, strings.Replace(good("a"), "Does", "Runs", 1))
	must(t, os.Chtimes(file, time.Time{}, time.Unix(1e9, 0)))
	s.Reload()
	equal(t, "description", s.status("a").Description, "Runs a.")
}
