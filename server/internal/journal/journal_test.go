package journal

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

const before = `{"variables":"password: made-up-secret # kept"}`

func fixedKey(secret string) KeyFunc { return func(bool) (string, error) { return secret, nil } }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// record journals a change of one step that went well.
func record(t *testing.T, j *Journal, change Change) {
	t.Helper()
	if change.Time.IsZero() {
		change.Time = time.Now()
	}
	step := Step{Title: "Edit a host", Undo: approval.Undo{Extent: approval.Fully}}
	must(t, j.Begin(change))
	sending := step
	sending.Before = json.RawMessage(before)
	must(t, j.SetStep(change.ID, 0, sending))
	step.Status = tool.Done
	must(t, j.SetStep(change.ID, 0, step))
	must(t, j.End(change.ID, Done))
}

func reopened(dir, secret string) *Journal {
	j := Open(dir, fixedKey(secret))
	j.Load()
	return j
}

func ids(j *Journal) (ids []string) {
	for _, change := range j.Recent(1000, nil) {
		ids = append(ids, change.ID)
	}
	return ids
}

func TestAChangeComesBackWholeAndOnlyFindHasItsSecrets(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "journal")
	first := Open(dir, fixedKey("key"))
	memory := New()
	record(t, first, Change{ID: "one", Summary: "Edit web01"})
	record(t, memory, Change{ID: "one", Summary: "Edit web01"})

	for name, j := range map[string]*Journal{"open": first, "reopened": reopened(dir, "key"), "memory": memory} {
		change, err := j.Find("one")
		must(t, err)
		if change.State != Done || string(change.Steps[0].Before) != before || change.Undo().Extent != approval.Fully {
			t.Errorf("%s: found %+v", name, change)
		}
		if listed := j.Recent(1, nil)[0]; listed.Summary != "Edit web01" || listed.Steps[0].Before != nil {
			t.Errorf("%s: listed %+v", name, listed)
		}
	}

	stored, err := os.ReadFile(filepath.Join(dir, "one.change"))
	must(t, err)
	if bytes.Contains(stored, []byte("made-up")) || bytes.Contains(stored, []byte("web01")) {
		t.Errorf("the file is in clear: %s", stored)
	}
	if other := reopened(dir, "another key"); len(ids(other)) != 0 {
		t.Error("another key opened the file")
	}
	for path, want := range map[string]os.FileMode{dir: 0o700, filepath.Join(dir, "one.change"): 0o600} {
		info, err := os.Stat(path)
		must(t, err)
		if runtime.GOOS != "windows" && info.Mode().Perm() != want {
			t.Errorf("%s has the mode %v", path, info.Mode())
		}
	}
}

func TestAfterACrashTheJournalSaysWhichStepsWereSent(t *testing.T) {
	dir := t.TempDir()
	j := Open(dir, fixedKey("key"))
	must(t, j.Begin(Change{ID: "plan", Time: time.Now(), Planned: 3}))
	must(t, j.SetStep("plan", 0, Step{}))
	must(t, j.SetStep("plan", 0, Step{Status: tool.Done}))
	must(t, j.SetStep("plan", 1, Step{}))
	whole, err := os.ReadFile(filepath.Join(dir, "plan.change"))
	must(t, err)

	// A crash may cut the file anywhere. What is left never claims more than had been stored.
	var seen []string
	for length := range len(whole) + 1 {
		must(t, os.WriteFile(filepath.Join(dir, "plan.change"), whole[:length], 0o600))
		state := "none"
		if change, err := reopened(dir, "key").Find("plan"); err == nil {
			state = fmt.Sprint(change.State, " ", change.Damaged)
			for _, step := range change.Steps {
				name, _ := step.Status.MarshalText()
				state += " " + string(name)
			}
		}
		seen = append(seen, state)
	}
	want := []string{"none", "interrupted false unknown", "interrupted false done", "interrupted false done unknown"}
	if got := slices.Compact(seen); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestADamagedEntryLosesOnlyItself(t *testing.T) {
	for line := range 5 {
		dir := t.TempDir()
		j := Open(dir, fixedKey("key"))
		for _, id := range []string{"a", "b", "c"} {
			record(t, j, Change{ID: id})
		}
		path := filepath.Join(dir, "b.change")
		stored, err := os.ReadFile(path)
		must(t, err)
		lines := strings.Split(string(stored), "\n")
		lines[line] = "AAAA" + lines[line][4:]
		must(t, os.WriteFile(path, []byte(strings.Join(lines, "\n")), 0o600))

		j = reopened(dir, "key")
		for id, want := range map[string]bool{"a": true, "b": false, "c": true} {
			change, err := j.Find(id)
			if got := err == nil && change.Undo().Extent == approval.Fully; got != want {
				t.Errorf("with line %d of b damaged, %s can be undone: %v", line, id, got)
			}
		}
	}
}

func TestOldChangesAndThosePastTheSizeGo(t *testing.T) {
	dir := t.TempDir()
	j := Open(dir, fixedKey("key"))
	record(t, j, Change{ID: "old", Time: time.Now().Add(-maxAge - time.Hour)})
	for _, id := range []string{"a", "b"} {
		record(t, j, Change{ID: id})
	}
	j.entryOf("b").size = maxDiskBytes
	record(t, j, Change{ID: "c"})
	if got := ids(reopened(dir, "key")); !slices.Equal(got, []string{"c"}) {
		t.Errorf("the disk has %q", got)
	}

	memory := New()
	must(t, memory.Begin(Change{ID: "running", Time: time.Now()}))
	record(t, memory, Change{ID: "large"})
	memory.entryOf("large").size = maxMemoryBytes + 1
	if got := ids(memory); !slices.Equal(got, []string{"large", "running"}) {
		t.Errorf("at first memory has %q", got)
	}
	record(t, memory, Change{ID: "new"})
	if got := ids(memory); !slices.Equal(got, []string{"new", "running"}) {
		t.Errorf("memory has %q", got)
	}
}

func TestAChangeExpiresWhileNothingIsWritten(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		j := Open(dir, fixedKey("key"))
		record(t, j, Change{ID: "a"})
		time.Sleep(30 * 24 * time.Hour)
		_, err := j.Find("a")
		must(t, err)
		time.Sleep(time.Second)
		listed := ids(j)
		if files, _ := os.ReadDir(dir); len(files)+len(listed) != 0 {
			t.Errorf("left %v and %q", files, listed)
		}
	})
}

func TestAChangeThatSentNothingIsForgotten(t *testing.T) {
	dir := t.TempDir()
	j := Open(dir, fixedKey("key"))
	must(t, j.Begin(Change{ID: "a", Time: time.Now()}))
	must(t, j.SetStep("a", 0, Step{}))
	must(t, j.SetStep("a", 0, Step{Status: tool.NotSent}))
	must(t, j.End("a", Failed))
	if files, _ := os.ReadDir(dir); len(files)+len(ids(j)) != 0 {
		t.Errorf("left %v and %q", files, ids(j))
	}
}

func TestAnUndoThatIsUndoneNoLongerCounts(t *testing.T) {
	j := New()
	undoneBy := func(id string) string {
		change, err := j.Find(id)
		must(t, err)
		return change.UndoneBy
	}
	record(t, j, Change{ID: "edit"})
	record(t, j, Change{ID: "undo", Undoes: "edit"})
	if got := undoneBy("edit"); got != "undo" {
		t.Errorf("undone by %q", got)
	}
	record(t, j, Change{ID: "redo", Undoes: "undo"})
	if undoneBy("edit") != "" || undoneBy("undo") != "redo" {
		t.Errorf("undone by %q and %q", undoneBy("edit"), undoneBy("undo"))
	}
}

func TestWithNoKeyChangesStayInMemoryAndTheJournalSaysSo(t *testing.T) {
	dir := t.TempDir()
	locked := errors.New("the keychain is locked")
	keyErr := locked
	j := Open(dir, func(bool) (string, error) { return "key", keyErr })
	record(t, j, Change{ID: "a"})
	if files, _ := os.ReadDir(dir); len(files) != 0 || !errors.Is(j.Problem(), locked) {
		t.Errorf("wrote %v, with the problem %v", files, j.Problem())
	}
	keyErr = nil
	j.Load()
	if !slices.Equal(ids(j), []string{"a"}) || j.Problem() != nil {
		t.Errorf("has %q, with the problem %v", ids(j), j.Problem())
	}
	if change, err := reopened(dir, "key").Find("a"); err != nil || change.State != Done || string(change.Steps[0].Before) != before {
		t.Errorf("once there is a key, the disk has %+v, %v", change, err)
	}
}

func TestAFolderThatCannotBeWrittenRefusesTheChange(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	must(t, os.WriteFile(file, nil, 0o600))
	err := Open(file, fixedKey("key")).Begin(Change{ID: "a"})
	if err == nil || !strings.Contains(err.Error(), "cannot be written") {
		t.Errorf("got %v", err)
	}
}
