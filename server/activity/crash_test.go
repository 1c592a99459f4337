//go:build unix

package activity

import (
	"strings"
	"testing"

	"github.com/aap-mcp/aap-mcp/server/internal/crashtest"
)

func TestKillsLeaveTheChainWhole(t *testing.T) {
	log, steps := &Log{rotateAt: 1500}, 0 // so small that many kills meet a rotation
	crashtest.Kill(t, func(string) {}, func(file string) error {
		log.path = file
		steps++
		return log.Append(stored()[steps%2])
	}, func(file string, done int) {
		verified(t, file)
		s, err := takeSnapshot(file)
		check(t, err)
		defer s.close()
		last, err := lastLink(file, s.parts[len(s.parts)-1])
		if err != nil || last.Seq < int64(done) {
			t.Errorf("%d records were reported written, but the log ends at %d: %v", done, last.Seq, err)
		}
	})
}

func TestFullDiskLosesNothing(t *testing.T) {
	crashtest.FullDisk(t, func(full func(int, func())) {
		file := tempFile(t)
		log := Open(file)
		defer log.Close()
		check(t, log.Append(call("before")))
		before := content(t, file)
		full(len(before)+50, func() {
			for _, r := range stored() {
				if err := log.Append(r); err == nil || !strings.Contains(err.Error(), "free space") {
					t.Errorf("got %v", err)
				}
			}
		})
		same(t, before, content(t, file))
		check(t, log.Append(call("after")))
		same(t, 2, verified(t, file))
		same(t, "after before", ids(t, file, Filter{}, 0))
	})
}
