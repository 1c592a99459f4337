package activity

import (
	"fmt"

	"github.com/tidwall/gjson"
)

// Verify checks the hash chain through a log and its rotated files, and counts
// the sound records. The error names the first line that is not as it was
// written. A missing log is sound, and so is a last line torn by a crash.
func Verify(file string) (records int, err error) {
	s, err := takeSnapshot(file)
	if err != nil {
		return 0, err
	}
	defer s.close()
	var last link
	var torn bool
	for i, p := range s.parts {
		number := 0
		err := p.forward(func(line []byte, ended bool) error {
			number++
			torn = !ended && i == len(s.parts)-1 && isTorn(line)
			if torn {
				return nil
			}
			next, fault := follow(last, line)
			if fault != "" {
				return fmt.Errorf("%s line %d: %s", p.file.Name(), number, fault)
			}
			last = next
			records++
			return nil
		})
		if err != nil {
			return records, err
		}
	}
	if s.head.missedBy(last, torn) {
		return records, fmt.Errorf("%s ends at record %d, but %d were written: its last lines were removed", file, last.Seq, s.head.Seq)
	}
	return records, nil
}

// follow returns a line's link, or why the line cannot come after last.
func follow(last link, line []byte) (next link, fault string) {
	if v := gjson.GetBytes(line, "v").Int(); v > formatVersion {
		return next, fmt.Sprintf("format %d is from a newer aap-mcp; check the log with that one", v)
	}
	next, ok := unseal(line)
	switch {
	case !ok:
		fault = "the line was edited, or is not a record"
	case last.Seq == 0 && !gjson.GetBytes(line, "first").Bool():
		fault = fmt.Sprintf("the log starts at record %d: lines before it were removed or moved", next.Seq)
	case last.Seq > 0 && gjson.GetBytes(line, "prev").Str != last.Hash:
		fault = fmt.Sprintf("record %d does not follow from record %d: lines were removed, moved or replaced", next.Seq, last.Seq)
	}
	return next, fault
}
