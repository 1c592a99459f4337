package activity

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server/approval"
)

// Filter selects calls by their latest record. The zero value selects all.
type Filter struct {
	Text       string // words that must all occur in the record's values, in any letter case
	Client     string
	Outcome    string
	WritesOnly bool
}

// Read returns the latest record of each call that f selects, newest first,
// from the log and its rotated files. A limit of 0 is none. It passes over
// damaged lines, which Verify reports.
func Read(file string, f Filter, limit int) ([]Record, error) {
	s, err := takeSnapshot(file)
	if err != nil {
		return nil, err
	}
	defer s.close()
	var records []Record
	err = s.calls(f, func(_ string, line []byte) bool {
		var r Record
		if json.Unmarshal(line, &r) == nil {
			records = append(records, r)
		}
		return limit <= 0 || len(records) < limit
	})
	return records, err
}

// Export writes every line of the calls that f selects, oldest first and as
// stored. So an export with no filter passes Verify just when the log does.
func Export(w io.Writer, file string, f Filter) error {
	s, err := takeSnapshot(file)
	if err != nil {
		return err
	}
	defer s.close()
	selected := map[string]bool{}
	if err := s.calls(f, func(id string, _ []byte) bool { selected[id] = true; return true }); err != nil {
		return err
	}
	out := bufio.NewWriter(w)
	for _, p := range s.parts {
		err := p.forward(func(line []byte, ended bool) (err error) {
			if (ended || !isTorn(line)) && (f == Filter{} || selected[callID(line)]) {
				_, err = out.Write(append(line, '\n'))
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return out.Flush()
}

// calls visits the latest line of each call that f selects, newest first.
func (s snapshot) calls(f Filter, visit func(id string, line []byte) bool) error {
	words := strings.Fields(strings.ToLower(f.Text))
	seen := map[string]bool{}
	more := true
	for _, p := range slices.Backward(s.parts) {
		tail := true
		err := p.backward(func(line []byte) bool {
			torn := tail && isTorn(line)
			tail = false
			if id := callID(line); !torn && id != "" && !seen[id] {
				seen[id] = true
				more = !f.selects(line, words) || visit(id, line)
			}
			return more
		})
		if err != nil || !more {
			return err
		}
	}
	return nil
}

// callID is what joins a call's lines. A record with no ID stands alone.
func callID(line []byte) string {
	if id := gjson.GetBytes(line, "id").Str; id != "" {
		return id
	}
	return gjson.GetBytes(line, "hash").Raw
}

// selects works on the stored line, since decoding each would take ten times as long.
func (f Filter) selects(line []byte, words []string) bool {
	field := func(name string) string { return gjson.GetBytes(line, name).Str }
	if f.Client != "" && field("client") != f.Client || f.Outcome != "" && field("outcome") != f.Outcome {
		return false
	}
	if f.WritesOnly {
		if risk := field("risk"); risk != approval.Write.String() && risk != approval.Destructive.String() {
			return false
		}
	}
	if len(words) == 0 {
		return true
	}
	lower := bytes.ToLower(line)
	escaped := bytes.IndexByte(lower, '\\') >= 0
	for _, word := range words {
		if !escaped && !bytes.Contains(lower, []byte(word)) || !mentions(gjson.ParseBytes(line), word) {
			return false
		}
	}
	return true
}

// mentions looks in a record's values, and in its arguments' names.
func mentions(record gjson.Result, word string) (found bool) {
	record.ForEach(func(key, value gjson.Result) bool {
		switch key.Str {
		case "v", "seq", "prev", "first", "hash", "bytes", "duration_ns":
		case "id": // a random one would match by chance
			found = strings.EqualFold(value.Str, word)
		default:
			found = holds(value, word, key.Str == "arguments")
		}
		return !found
	})
	return found
}

func holds(v gjson.Result, word string, names bool) (found bool) {
	if v.Type != gjson.JSON {
		return strings.Contains(strings.ToLower(v.String()), word)
	}
	v.ForEach(func(key, value gjson.Result) bool {
		found = names && strings.Contains(strings.ToLower(key.Str), word) || holds(value, word, names)
		return !found
	})
	return found
}
