package config

import (
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/gofrs/flock"
)

const (
	shared  = "AppData/Roaming/aap-mcp/"
	private = "AppData/Local/Packages/Claude_abc/LocalCache/Roaming/aap-mcp/"
)

// profile is a made-up Windows profile folder.
type profile struct {
	*testing.T
	root string
}

func (p profile) path(name string) string { return filepath.Join(p.root, name) }
func (p profile) dir() string             { return windowsDir(p.root, p.path("AppData/Roaming")) }

func (p profile) check(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

func (p profile) put(name, text string, age time.Duration) {
	p.check(os.MkdirAll(filepath.Dir(p.path(name)), 0o700))
	p.check(os.WriteFile(p.path(name), []byte(text), 0o600))
	p.check(os.Chtimes(p.path(name), time.Time{}, time.Now().Add(-age)))
}

func TestTheWindowsFolderIsOutsideAppData(t *testing.T) {
	p := profile{t, t.TempDir()}
	same(t, p.path(".aap-mcp"), p.dir())
	same(t, p.path("portable/aap-mcp"), windowsDir(p.root, p.path("portable")))
}

func TestWhatWasInAppDataOpensWhole(t *testing.T) {
	p := profile{t, t.TempDir()}
	p.put(shared+FileName, "port: 1", time.Hour)
	p.put(private+FileName, "port: 2", time.Minute)
	p.put(shared+"client-keys.json", "newer keys", time.Minute)
	p.put(private+"client-keys.json", "older keys", time.Hour)
	p.put(shared+"logs/audit.jsonl", "records", time.Hour)
	p.put(private+"accepted.yaml", "answers", time.Hour)
	p.put(shared+"run/app.json", "a process that has ended", time.Hour)
	p.put("checkout/mine/SKILL.md", "a skill", time.Hour)
	p.check(os.Symlink("../../../checkout", p.path(shared+"skills")))

	var starts sync.WaitGroup // Claude Desktop starts several bridges at once
	for range 4 {
		starts.Go(func() { same(t, p.path(".aap-mcp"), p.dir()) })
	}
	starts.Wait()
	p.put("checkout/mine/SKILL.md", "an edited skill", 0)
	p.put(shared+FileName, "port: 3", 0) // the copy is made only once
	for name, want := range map[string]string{
		FileName: "port: 2", "client-keys.json": "newer keys", "logs/audit.jsonl": "records",
		"accepted.yaml": "answers", "skills/mine/SKILL.md": "an edited skill",
	} {
		same(t, want, read(t, filepath.Join(p.dir(), name)))
	}
	same(t, "older keys", read(t, p.path(private+"client-keys.json")))
	if drafts, _ := filepath.Glob(p.path(".aap-mcp-*")); len(drafts) > 0 || isDir(p.path(".aap-mcp/run")) {
		t.Errorf("the run folder was copied, or these were left: %q", drafts)
	}
}

func TestAppDataStaysInUseUntilItCanBeCopied(t *testing.T) {
	p := profile{t, t.TempDir()}
	p.put(shared+FileName, "port: 1", 0)
	p.put(shared+"run/app.lock", "", 0)
	app := flock.New(p.path(shared + "run/app.lock"))
	p.check(app.Lock())
	same(t, p.path(shared), p.dir())
	p.check(app.Close())

	p.put(".aap-mcp", "a file in the way", 0)
	same(t, p.path(shared), p.dir())
	p.check(os.Remove(p.path(".aap-mcp")))
	same(t, "port: 1", read(t, filepath.Join(p.dir(), FileName)))
	same(t, p.path(".aap-mcp"), p.dir())
}
