package skills_test

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/internal/servertest"
)

func link(t *testing.T, dir, name, target string) {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("a symlink needs a privilege there")
	}
	must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
	must(t, os.Symlink(target, filepath.Join(dir, name)))
}

func TestTheTrayFollowsLinksBetweenSkills(t *testing.T) {
	dir := folder(t, map[string]string{
		"a/SKILL.md": good("a"), "a/docs/of-a.md": "from a",
		"b/SKILL.md": good("b"), "b/docs/of-b.md": "from b",
		"c/SKILL.md": good("c"),
	})
	link(t, dir, "a/docs/of-b.md", "../../b/docs/of-b.md")
	link(t, dir, "b/docs/of-a.md", "../../a/docs/of-a.md")
	link(t, dir, "c/absolute.md", filepath.Join(dir, "a/docs/of-a.md"))
	link(t, dir, "c/chain.md", "../a/docs/of-b.md")
	shelf := t.TempDir()
	link(t, shelf, "skills", dir) // the folder itself is often a link

	s := serve(t, at(filepath.Join(shelf, "skills")), true)
	files := s.verify(modern)
	for name, want := range map[string]string{
		"a/docs/of-b.md": "from b", "b/docs/of-a.md": "from a", "c/absolute.md": "from a", "c/chain.md": "from b",
	} {
		equal(t, name, files["skill://aap/"+name], want)
	}

	if t.Failed() {
		return
	}

	write(t, filepath.Join(dir, "b/docs/of-b.md"), "edited since")
	<-s.changes
	equal(t, "after an edit", s.verify(legacy)["skill://aap/a/docs/of-b.md"], "edited since")

	equal(t, "served with no tray", serve(t, at(dir), false).names(), `[]`)
}

func TestALinkReachesNothingThatIsNotServed(t *testing.T) {
	outside := folder(t, map[string]string{"notes.md": "private"})
	targets := map[string]string{
		"outside":   filepath.Join(outside, "notes.md"),
		"loose":     "../loose.md",
		"hidden":    "../.hidden/notes.md",
		"git":       "../fine/.git/config",
		"no-skill":  "../plain/notes.md",
		"skipped":   "../broken/notes.md",
		"disabled":  "../off/notes.md",
		"directory": "../fine/docs",
		"dangling":  "../fine/absent.md",
		"loop":      "link.md",
		"own":       "SKILL.md",
		"depends":   "../outside/SKILL.md", // on a skill that its own link has skipped
	}
	files := map[string]string{
		"fine/SKILL.md": good("fine"), "fine/docs/a.md": "", "off/SKILL.md": good("off"), "broken/SKILL.md": "no header",
	}
	for name := range strings.FieldsSeq(
		"loose.md .hidden/notes.md fine/.git/config plain/notes.md broken/notes.md off/notes.md") {
		files[name] = "private"
	}
	for name := range targets {
		files[name+"/SKILL.md"] = good(name)
	}
	dir := folder(t, files)
	for name, target := range targets {
		link(t, dir, name+"/link.md", target)
	}
	link(t, dir, "main/SKILL.md", "../fine/SKILL.md")

	settings := at(dir)
	settings.Disabled = []string{"off"}
	s := serve(t, settings, true)
	for name := range targets {
		contains(t, s.status(name).Skipped, name+"/link.md: it is a symlink")
	}
	contains(t, s.status("main").Skipped, "main/SKILL.md: it is a symlink")
	contains(t, s.names(), `"fine"`)
	for uri, text := range s.verify(modern) {
		if text == "private" {
			t.Errorf("%s is served", uri)
		}
	}
}

func TestTheTrayOffersASkillWithALongDescription(t *testing.T) {
	text := strings.Replace(good("wordy"), "Does", strings.Repeat("Much. ", 200), 1)
	settings := servertest.Settings("")
	settings.Skills.Path = folder(t, map[string]string{"wordy/SKILL.md": text})

	tray := servertest.Start(t, server.Options{Settings: settings, Demo: true, Approver: &servertest.Window{}})
	client := tray.Connect("/mcp", servertest.Key)
	contains(t, client.Listed()["read_skill"].Description, "wordy: Much.")
	equal(t, "read_skill", client.OK("read_skill", `{"name":"wordy"}`), text)

	// A client that checks the extension's rules must not meet it there.
	s := serve(t, settings.Skills, true)
	contains(t, s.status("wordy").Warning, "1024 characters", "read_skill")
	for _, reply := range []string{
		s.ask(modern, "skills/list", "").Raw,
		s.ask(modern, "skills/get", `"uri":"skill://aap/wordy/SKILL.md"`).Get("result").Raw,
		s.ask(modern, "resources/directory/read", `"uri":"skill://aap"`).Raw,
		s.ask(modern, "resources/list", "").Raw,
	} {
		if strings.Contains(reply, "wordy") {
			t.Errorf("it is in %.200s", reply)
		}
	}

	contains(t, serve(t, settings.Skills, false).status("wordy").Skipped, "line 3", "over 1024 characters")
}
