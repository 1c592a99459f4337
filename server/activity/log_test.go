package activity

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/aap-mcp/aap-mcp/server/approval"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func same(t testing.TB, want, got any) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

func call(id any) Record {
	return Record{ID: fmt.Sprint(id), Time: time.Unix(1e9, 0).UTC(), Client: "Cursor", Service: "controller", Tool: "jobs_list",
		Arguments: json.RawMessage(`{"status":"failed"}`), Risk: "read", Outcome: OK, Status: 200, Bytes: 900, Duration: time.Millisecond}
}

// fill appends records to file, as one run of the program.
func fill(t testing.TB, file string, rotateAt int64, records ...Record) string {
	t.Helper()
	log := &Log{path: file, rotateAt: rotateAt}
	for _, r := range records {
		check(t, log.Append(r))
	}
	check(t, log.Close())
	return file
}

func calls(n int) (records []Record) {
	for i := range n {
		records = append(records, call(i))
	}
	return records
}

func tempFile(t testing.TB) string { return filepath.Join(t.TempDir(), "logs", "audit.jsonl") }

func content(t testing.TB, file string) []byte {
	t.Helper()
	data, err := os.ReadFile(file)
	check(t, err)
	return data
}

func verified(t testing.TB, file string) int {
	t.Helper()
	n, err := Verify(file)
	check(t, err)
	return n
}

func ids(t testing.TB, file string, f Filter, limit int) string {
	t.Helper()
	records, err := Read(file, f, limit)
	check(t, err)
	var ids []string
	for _, r := range records {
		ids = append(ids, r.ID)
	}
	return strings.Join(ids, " ")
}

// stored is what testdata/format-1.jsonl holds.
func stored() []Record {
	done := Record{ID: "delete", Time: time.Unix(1e9, 5).UTC(), Client: "Claude Desktop", Service: "controller", Tool: "hosts_destroy",
		Arguments: json.RawMessage(`{"id":1}`), Risk: "destructive", Decision: Allowed, DecidedBy: "window",
		Preview: &approval.Preview{Title: "Delete a host", Target: `Wéb "01" <a&b>`, Instance: "https://aap.example.com", Warnings: []string{"This cannot be undone."},
			Facts: []approval.Fact{{Label: "Groups", Value: "1", Items: []string{"web"}}}, Changes: []approval.Change{{Field: "a", Old: "b", New: "c"}}, Unknown: []string{"jobs"}, Sends: "DELETE /hosts/1/"},
		Outcome: Sending}
	sending := done
	done.Outcome, done.Status, done.Error, done.Link, done.Bytes, done.Duration = Failed, 409, "in use\nby job 4", "https://aap.example.com/#/jobs/4", 40, time.Second
	return []Record{sending, call("list"), done}
}

func TestStoredFormatOpens(t *testing.T) {
	const fixture = "testdata/format-1.jsonl"
	same(t, 3, verified(t, fixture))
	got, err := Read(fixture, Filter{}, 0)
	check(t, err)
	same(t, []Record{stored()[2], stored()[1]}, got)
	same(t, string(content(t, fixture)), string(content(t, fill(t, tempFile(t), rotateSize, stored()...))))
}

// storedChange is what testdata/changes.jsonl holds: a plan, and a call that joined it.
func storedChange() []Record {
	launch := approval.Preview{
		Title: "Launch", Mode: approval.RealRun,
		DryRun: &approval.DryRunReport{ID: "43", Finished: time.Unix(2e9, 0).UTC(), Summary: "1 task would change."},
	}
	plan := call("plan")
	plan.Instance = "https://awx.example.com"
	plan.InstanceName = "staging"
	plan.Change = "chg-abcdefghij"
	plan.Unexpected = []string{"limit is empty"}
	plan.Preview = &approval.Preview{
		Title: "Plan", Headline: "Launch Deploy on 4 hosts.",
		Undo: approval.Undo{Extent: approval.Partly, Lost: []string{"the run"}},
		Rows: []approval.Row{{Steps: "1", Risk: approval.Write, Targets: []string{"Deploy"}, Waits: true, Preview: launch}},
	}
	repeat := call("repeat")
	repeat.Change = plan.Change
	repeat.Joined = true
	return []Record{plan, repeat}
}

func TestStoredChangesOpen(t *testing.T) {
	const fixture = "testdata/changes.jsonl"
	same(t, 2, verified(t, fixture))
	got, err := Read(fixture, Filter{}, 0)
	check(t, err)
	slices.Reverse(got)
	same(t, storedChange(), got)
}

func TestMissingLogIsEmptyAndStaysMissing(t *testing.T) {
	file := tempFile(t)
	check(t, Open(file).Close())
	same(t, 0, verified(t, file))
	same(t, "", ids(t, file, Filter{}, 0))
	if _, err := os.Stat(filepath.Dir(file)); err == nil {
		t.Error("the folder was made")
	}
}

func TestOwnerOnly(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no file modes")
	}
	file := fill(t, tempFile(t), 1, calls(2)...)
	check(t, os.Chmod(file, 0o644))
	fill(t, file, rotateSize, call(2))
	for _, name := range []string{filepath.Dir(file), file, file + headSuffix, rotatedName(file, 1)} {
		info, err := os.Stat(name)
		check(t, err)
		same(t, os.FileMode(0), info.Mode()&0o077)
	}
}

func TestTamperingIsFoundAndStaysFound(t *testing.T) {
	for want, tamper := range map[string]func(lines []string) []string{
		"line 2: the line was edited":        func(l []string) []string { l[1] = strings.Replace(l[1], "Cursor", "Codex", 1); return l },
		"line 5: the line was edited":        func(l []string) []string { l[4] = strings.Replace(l[4], "200", "500", 1); return l },
		"line 5: the line was":               func(l []string) []string { l[4] = strings.Replace(l[4][:len(l[4])-1], "200", "500", 1); return l },
		"line 3: the line was edited":        func(l []string) []string { l[2] = l[2][:50] + "\n"; return l },
		"line 3: record 4 does not follow":   func(l []string) []string { return slices.Delete(l, 2, 3) },
		"line 2: record 3 does not follow":   func(l []string) []string { l[1], l[2] = l[2], l[1]; return l },
		"line 3: record 2 does not follow":   func(l []string) []string { return slices.Insert(l, 1, l[1]) },
		"line 1: the log starts at record 2": func(l []string) []string { return l[1:] },
		"its last lines were removed":        func(l []string) []string { return l[:4] },
		"line 1: format 2 is from a newer":   func(l []string) []string { l[0] = strings.Replace(l[0], `"v":1`, `"v":2`, 1); return l },
	} {
		file := fill(t, tempFile(t), rotateSize, calls(5)...)
		lines := tamper(slices.Collect(strings.Lines(string(content(t, file)))))
		check(t, os.WriteFile(file, []byte(strings.Join(lines, "")), 0o600))
		if _, err := Verify(file); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
		if _, err := Verify(fill(t, file, rotateSize, call("later"))); err == nil {
			t.Errorf("%s: a later record hid it", want)
		}
		same(t, "later", ids(t, file, Filter{}, 1))
	}
}

func TestTornLastLineIsNoTampering(t *testing.T) {
	for _, before := range []int{0, 2} {
		source := fill(t, tempFile(t), rotateSize, calls(before+1)...)
		whole, head := content(t, source), content(t, source+headSuffix)
		start := bytes.LastIndexByte(whole[:len(whole)-1], '\n') + 1
		for _, torn := range [][]byte{
			whole[:start+1], whole[:start+40], whole[:len(whole)-2], whole[:len(whole)-1],
			slices.Concat(whole[:start], make([]byte, 9000)), slices.Concat(whole[:start+9], make([]byte, 99)),
		} {
			file, sound := filepath.Join(t.TempDir(), "audit.jsonl"), before
			if len(torn) == len(whole)-1 { // only the newline is lost
				sound++
			}
			check(t, os.WriteFile(file, torn, 0o600))
			check(t, os.WriteFile(file+headSuffix, head, 0o600))
			same(t, sound, verified(t, file))
			same(t, sound, len(strings.Fields(ids(t, file, Filter{}, 0))))
			same(t, sound+1, verified(t, fill(t, file, rotateSize, call("later"))))
		}
	}
}

func TestSomeoneElsesFileIsNotCut(t *testing.T) {
	file := filepath.Join(t.TempDir(), "notes.txt")
	check(t, os.WriteFile(file, []byte("my notes"), 0o600))
	if got := content(t, fill(t, file, rotateSize, call(1))); !bytes.HasPrefix(got, []byte("my notes\n{")) {
		t.Errorf("got %s", got)
	}
}

func TestRotationKeepsTheChain(t *testing.T) {
	file := fill(t, tempFile(t), 500, calls(40)...) // two lines to a file
	old := rotated(file)
	same(t, keepFiles, len(old))
	same(t, 22, verified(t, file))
	same(t, "39 38 37 36 35", ids(t, file, Filter{}, 5))

	// A crash just after the rename leaves no current file.
	check(t, os.Rename(file, rotatedName(file, 40)))
	check(t, os.Remove(file+headSuffix))
	same(t, 23, verified(t, fill(t, file, 500, call(40))))

	check(t, os.Remove(old[0]))
	same(t, 21, verified(t, file))
	check(t, os.Remove(old[3]))
	if _, err := Verify(file); err == nil || !strings.HasPrefix(err.Error(), old[4]+" line 1") {
		t.Errorf("a missing file gave %v", err)
	}
}

func TestWritersShareOneChain(t *testing.T) {
	file := tempFile(t)
	var wg sync.WaitGroup
	for w := range 3 {
		log := &Log{path: file, rotateAt: 20_000}
		defer log.Close()
		for g := range 2 {
			wg.Go(func() {
				for i := range 50 {
					if err := log.Append(call(fmt.Sprint(w, "-", g, "-", i))); err != nil {
						t.Error(err)
					}
				}
			})
		}
	}
	for range 10 {
		verified(t, file)
	}
	wg.Wait()
	same(t, 300, verified(t, file))
}

func TestAppendRecoversWhenItCan(t *testing.T) {
	file := tempFile(t)
	log := Open(file)
	defer log.Close()
	check(t, os.MkdirAll(file, 0o700))
	if err := log.Append(call(0)); err == nil || !strings.Contains(err.Error(), "ordinary file") {
		t.Errorf("got %v", err)
	}
	for range 2 { // the second time, under an open log
		check(t, os.RemoveAll(filepath.Dir(file)))
		check(t, log.Append(call(1)))
		same(t, 1, verified(t, file))
	}
}

func TestLongRecord(t *testing.T) {
	long := call("long")
	long.Error = strings.Repeat("x", 1<<20)
	file := fill(t, fill(t, tempFile(t), rotateSize, call(0), long), rotateSize, call(1))
	same(t, 3, verified(t, file))
	same(t, "1 long 0", ids(t, file, Filter{}, 0))
}

func TestFilters(t *testing.T) {
	file := fill(t, tempFile(t), 1, stored()...)
	for f, want := range map[Filter]string{
		{}:                            "delete list",
		{Client: "Cursor"}:            "list",
		{Outcome: Failed}:             "delete",
		{Outcome: Sending}:            "",
		{WritesOnly: true}:            "delete",
		{Text: "HOSTS_ 409"}:          "delete",
		{Text: `wÉb "01" <a&b>`}:      "delete",
		{Text: "status"}:              "list", // an argument's name, but no field's
		{Text: "hash"}:                "",
		{Text: "hosts_ jobs_list"}:    "",
		{Text: "cursor", Client: "x"}: "",
	} {
		if got := ids(t, file, f, 0); got != want {
			t.Errorf("%+v: got %q, want %q", f, got, want)
		}
	}
}

func TestExport(t *testing.T) {
	file := fill(t, tempFile(t), 1, stored()...)
	var all, writes bytes.Buffer
	check(t, Export(&all, file, Filter{}))
	check(t, Export(&writes, file, Filter{Outcome: Failed}))
	lines := strings.SplitAfter(all.String(), "\n")
	same(t, lines[0]+lines[2], writes.String())

	copied := filepath.Join(t.TempDir(), "export.jsonl")
	check(t, os.WriteFile(copied, all.Bytes(), 0o600))
	same(t, 3, verified(t, copied))
}

// Whatever follows the last record, the earlier ones stay, the next is written
// and found, and a chain that was sound still is.
func FuzzDamagedTail(f *testing.F) {
	for _, tail := range []string{"", `{"v":1,"seq":3,"pr`, "\x00\x00", "not a record\n", `{"v":2}`} {
		f.Add([]byte(tail))
	}
	sound := content(f, fill(f, tempFile(f), rotateSize, calls(2)...))
	f.Fuzz(func(t *testing.T, tail []byte) {
		file := filepath.Join(t.TempDir(), "audit.jsonl")
		check(t, os.WriteFile(file, slices.Concat(sound, tail), 0o600))
		_, before := Verify(file)
		fill(t, file, rotateSize, call("next"))
		if _, after := Verify(file); (before == nil) != (after == nil) {
			t.Errorf("the chain gave %v, and after another record %v", before, after)
		}
		records, err := Read(file, Filter{Text: "jobs_list"}, 0)
		check(t, err)
		if len(records) < 3 || records[0].ID != "next" || !bytes.HasPrefix(content(t, file), sound) {
			t.Errorf("the log became %q", content(t, file))
		}
	})
}
