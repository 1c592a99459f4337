package journal

import (
	"bytes"
	"os"
	"strings"
	"testing"
)

// FuzzFile seals its events, since no change to a sealed line would get past the cipher.
func FuzzFile(f *testing.F) {
	const begin = `{"begin":{"id":"chg-a","time":"2200-01-01T00:00:00Z"}}` + "\n"
	f.Add(begin+`{"step":{"status":"done","before":{"a":1}}}`+"\n"+`{"end":"done"}`, []byte("AAAA\n"))
	f.Add(begin+`{"index":-1,"step":{"undo":{}}}`+"\nnull", []byte("AA"))
	f.Fuzz(func(t *testing.T, events string, tail []byte) {
		dir := t.TempDir()
		j := Open(dir, fixedKey("key"))
		record(t, j, Change{ID: "chg-whole"})
		file := []byte(header)
		for event := range strings.Lines(events) {
			file = j.disk.appendLine(file, "chg-a", []byte(event))
		}
		must(t, os.WriteFile(j.disk.path("chg-a"), append(file, tail...), 0o600))

		j = reopened(dir, "key")
		for _, listed := range j.Recent(2, nil) {
			found, err := j.Find(listed.ID)
			if err != nil || found.Sent() != listed.Sent() || found.Undo().Extent != listed.Undo().Extent {
				t.Errorf("listed as %+v, but found as %+v, %v", listed, found, err)
			}
		}
		if whole, err := j.Find("chg-whole"); err != nil || !bytes.Equal(whole.Steps[0].Before, []byte(before)) {
			t.Errorf("the other change became %+v, %v", whole, err)
		}
	})
}
